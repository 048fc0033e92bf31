/* The contract, line by line: what was demanded, what was found, and the verdict. */
#include <math.h>

#include "base/alloc.h"
#include "base/text.h"
#include "judge/findings/findings.h"
#include "judge/rules/contract.h"

#define MOST_TEXTS 4
#define CELL_HOSTS_WIDTH 40

const struct table contract_table = {
	.name = "contract",
	.title = "The contract",
	.columns = (const struct column[]){ { .key = "term", .heading = "Line" },
					    { .key = "demanded", .heading = "Demanded" },
					    { .key = "found", .heading = "Found" },
					    { .key = "verdict", .heading = "Verdict" },
					    { .key = "some_hosts", .heading = "Not met by" },
					    { .key = "hostlist" },
					    { .key = "item" },
					    { 0 } },
};

/* What all hosts that have one line show of it. */
struct showing {
	double least, most;
	json_t *texts;
	struct list hosts; /* that do not pass */
	enum verdict verdict;
};

static void showing_free(struct showing *showing)
{
	json_decref(showing->texts);
	list_free(&showing->hosts);
}

/* A host that sent no report would have had it. */
static bool has_line(const struct host *host, const char *line)
{
	const struct run *run = demanding_run(host);

	for (size_t i = 0; run && i < run->criteria.contract.count; i++)
		if (!strcmp(run->criteria.contract.items[i], line))
			return true;
	return !run;
}

static enum verdict show_host(const struct judgement *judgement, struct subject subject,
			      struct showing *showing)
{
	enum verdict verdict = subject.host->run_count ? VERDICT_PASS : VERDICT_UNKNOWN;

	while (next_subject(&judgement->fleet, &subject)) {
		const struct cell *cell = latest_cell(judgement, &subject);
		const struct fault *fault = fault_numbered(judgement, cell->fault);
		const bool known = has_verdict(judgement, cell);
		const char *text = !known               ? "not measured"
				   : subject.rule->text ? subject.rule->text(&subject)
				   : fault              ? fault->text
							: "no fault";

		if (isnan(cell->value) || !known)
			json_object_set_nocheck(showing->texts, text, json_true());
		showing->least = fmin(showing->least, known ? cell->value : NAN);
		showing->most = fmax(showing->most, known ? cell->value : NAN);
		verdict = verdict_worse(verdict, known ? VERDICT_PASS : VERDICT_UNKNOWN);
	}
	return verdict;
}

static void show_hosts(const struct judgement *judgement, const char *line, const struct rule *rule,
		       struct showing *showing)
{
	const struct fleet *fleet = &judgement->fleet;
	autofree enum verdict *verdicts = xcalloc(fleet->host_count, sizeof(*verdicts));

	array_each(fault, judgement->faults, judgement->fault_count)
		if (fault->stands && fault->rule == rule)
			verdicts[fault->host] =
				verdict_worse(verdicts[fault->host], fault->verdict);
	array_each(host, fleet->hosts, fleet->host_count) {
		if (!has_line(host, line))
			continue;

		enum verdict verdict = verdict_worse(
			verdicts[host - fleet->hosts],
			show_host(judgement, (struct subject){ .rule = rule, .host = host },
				  showing));

		showing->verdict = verdict_worse(showing->verdict, verdict);
		if (verdict != VERDICT_PASS && judgement->purpose == FOR_FLEET)
			list_add(&showing->hosts, host->name);
	}
}

static char *found_text(const struct showing *showing, const struct rule *rule)
{
	const char *prefix = rule->prefix ? rule->prefix : "";
	const char *unit = rule->unit && !rule->prefix ? rule->unit : "";
	char *text = NULL;
	size_t count = 0;
	const char *key;
	json_t *unused;

	if (!isnan(showing->least))
		text_add(&text, "", "%s%s", prefix, format_number(showing->least, 3).text);
	if (text && strcmp(format_number(showing->most, 3).text, text + strlen(prefix)) != 0)
		text_add(&text, " to ", "%s%s", prefix, format_number(showing->most, 3).text);
	if (text)
		text_add(&text, strchr("%x", *unit) ? "" : " ", "%s", unit);
	json_object_foreach(showing->texts, key, unused)
		if (count++ <= MOST_TEXTS)
			text_add(&text, "; ", "%s", count > MOST_TEXTS ? "..." : key);
	return text;
}

static void add_line(const struct judgement *judgement, json_t *report, const char *line)
{
	struct limits limits = { 0 };
	const struct rule *rule = contract_apply(&limits, line, &(struct error){ 0 });
	scoped(showing_free) struct showing showing = { NAN, NAN, .texts = json_object() };
	json_auto_t *row = json_object();

	put_textf(row, "term", "%.*s", (int)strcspn(line, " "), line);
	put_text(row, "demanded", limits.items[rule - rules].in_contract);
	put_text(row, "item", rule->name);
	put_text(row, "found", "not judged");
	if (limits.items[rule - rules].demanded) {
		show_hosts(judgement, line, rule, &showing);

		autofree char *found = found_text(&showing, rule);
		autofree char *some = hosts_brief(&showing.hosts, CELL_HOSTS_WIDTH);
		autofree char *all = hosts_brief(&showing.hosts, SIZE_MAX);

		put_text(row, "found", found ? found : "not measured");
		put_text(row, "verdict", verdict_name(showing.verdict));
		put_text(row, "some_hosts", some);
		put_text(row, "hostlist", all);
	}
	table_append(report_table(report, &contract_table), row);
	put_flag(report_table(report, &contract_table), "leads", true);
}

void contract_tabulate(const struct judgement *judgement, json_t *report)
{
	json_auto_t *listed = json_object();

	array_each(host, judgement->fleet.hosts, judgement->fleet.host_count) {
		const struct run *run = demanding_run(host);

		for (size_t i = 0; run && i < run->criteria.contract.count; i++) {
			const char *line = run->criteria.contract.items[i];
			size_t next = json_object_size(listed);

			if (next < RULE_LIMIT && number_for(listed, line, next) == next)
				add_line(judgement, report, line);
		}
	}
}
