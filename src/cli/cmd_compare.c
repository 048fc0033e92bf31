#include <malloc.h>
#include <string.h>

#include "base/hostlist.h"
#include "base/message.h"
#include "cli/output.h"
#include "cli/saved.h"
#include "judge/findings/compare.h"
#include "judge/rules/contract.h"

struct compare_settings {
	struct limits limits;
	bool strict;
	struct list expected; /* hosts */
	json_t *cleared;
	const char *contract_path;
	unsigned bad_verdicts; /* a bit for each; none without --bad-hosts */
};

static void release(void *memory)
{
	struct compare_settings *settings = memory;

	list_free(&settings->expected);
	json_decref(settings->cleared);
}

static int read_cleared(const struct given *given)
{
	json_t **cleared = given->to;

	*cleared = *cleared ? *cleared : json_object();
	return cleared_read(given->text, *cleared, given->err);
}

static int read_hosts(const struct given *given)
{
	return hostlist_read(given->text, given->to, given->err);
}

static int read_verdict(const struct given *item)
{
	enum verdict verdict = verdict_named(item->text);

	if (verdict == VERDICT_PASS || strcmp(verdict_name(verdict), item->text) != 0)
		return reject(item, "'%s' is none of: fail unknown warn", item->text);
	*(unsigned *)item->to |= 1U << verdict;
	return 0;
}

static int read_limit(const struct given *given)
{
	struct limits *limits = given->to;

	if (limits_parse(limits, given->text, given->err) < 0)
		return -1;
	for (const struct rule *rule = rules; rule->name; rule++) {
		struct limit limit = limits->items[rule - rules];

		if (limit.given && !rule->rates && !limit_is_off(limit))
			return reject(given,
				      "compare can only turn %s off; 'gpusol check --from' "
				      "judges a report under a new limit",
				      rule->name);
	}
	return 0;
}

static void render_returns(const json_t *report, const struct canvas *canvas)
{
	json_auto_t *part = json_pack("{s[O]}", "tables", report_find_table(report, "returns"));

	format_csv.render(part, canvas);
}

static int read_returns(const struct given *given)
{
	static const struct format format = { .name = "returns", .render = render_returns };

	return output_add(given, &format);
}

#define OWN(member) SETTING(compare_settings, member)

static const struct option_row options[] = {
	{ OPTION("--spec", "FILE", read_text), OWN(contract_path), .input = true,
	  .help = "Hold every host to this contract" },
	{ OPTION("--returns", "FILE", read_returns),
	  .help = "Save the list of cards and nodes to send back, as CSV" },
	{ OPTION("--expect-hosts", "FILE", read_hosts), OWN(expected), .input = true,
	  .help = "Name those of these hosts that sent no report; lines such as node[01-16]" },
	{ OPTION("--cleared", "FILE", read_cleared), OWN(cleared), .input = true,
	  .help = "Lines of a card's UUID or serial number and a date, up to which its faults no "
		  "longer count" },
	{ OPTION("--bad-hosts", "VERDICTS", read_verdict), OWN(bad_verdicts), .each = true,
	  .implied = "fail",
	  .help = "Print only the hosts with these verdicts, as a list for scontrol: fail "
		  "(default), unknown or warn" },
	{ OPTION("--limit", "ITEM=VALUE", read_limit), OWN(limits),
	  .help = "Change the limit of an item that compares, such as like-memory, or turn any "
		  "item of check off" },
	{ OPTION("--strict", NULL, read_on), OWN(strict), .help = "Fail on warnings" },
	{ 0 },
};

struct gathering {
	struct fleet *fleet;
	struct list contract;
	const char *contract_path;
	size_t flaws;
};

static void gathering_free(struct gathering *gathering)
{
	list_free(&gathering->contract);
}

static void complain(const struct error *flaw, void *context)
{
	message("%s", flaw->text);
	((struct gathering *)context)->flaws++;
}

static bool take(json_t *report, const char *file, void *context)
{
	struct gathering *gathering = context;
	struct error flaw = { 0 };

	/* It is natural to save a comparison beside its reports, and to compare again. */
	if (has_text(report, "subcommand", "compare")) {
		message("%s: passing over an earlier comparison", file);
		return true;
	}

	struct run *run = run_decode(report, &gathering->fleet->store);

	if (gathering->contract_path) {
		list_free(&run->criteria.contract);
		run->criteria.contract_file = gathering->contract_path;
	}
	array_each(line, gathering->contract.items, gathering->contract.count)
		list_add(&run->criteria.contract, *line);
	if (!*run->host_name)
		error_set(&flaw, STATUS_USAGE, "a report names no host");
	if (limits_of_run(&(struct limits){ 0 }, run, &flaw) == 0 && *run->host_name) {
		fleet_add(gathering->fleet, run);
		return true;
	}
	message("%s: %s", file, flaw.text);
	gathering->flaws++;
	run_free(run);
	return true;
}

/* Slurm knows a node by its name without the domain, unless the list of hosts says otherwise. */
static char *bad_hosts(const struct fleet *fleet, unsigned verdicts)
{
	scoped(list_free) struct list names = { 0 };

	for (size_t i = 0; i < fleet->host_count; i++) {
		const struct host *host = &fleet->hosts[i];

		if (!(verdicts & 1U << host->verdict))
			continue;

		autofree char *name =
			host->listed_as ? xstrdup(host->listed_as)
					: allocated(strndup(host->name, strcspn(host->name, ".")));

		if (hostlist_allows(name))
			list_add(&names, name);
		else
			message("host '%s' is left out: Slurm would misread its name", host->name);
	}
	return hostlist_write((const char *const *)names.items, names.count);
}

/* The list says nothing of the other hosts, so the verdict goes to standard error. */
static enum exit_status deliver_list(const struct request *request, const json_t *report,
				     const char *list, enum exit_status status)
{
	const json_t *notes = get(report, "notes");
	struct request silent = *request;

	silent.format = NULL;
	if (*list)
		puts(list);
	json_each(note, status == EXIT_OK ? NULL : notes)
		if (get_flag(note, "leads"))
			message("%s", get_text(note, "text"));
	return output_deliver(&silent, report, status);
}

static enum exit_status run(const struct request *request)
{
	const struct compare_settings *settings = request->plan.settings;
	scoped(judgement_free) struct judgement judgement = { .purpose = FOR_FLEET,
							      .limits = settings->limits,
							      .strict = settings->strict };
	scoped(gathering_free) struct gathering gathering = { .fleet = &judgement.fleet,
							      .contract_path =
								      settings->contract_path };
	struct error err = { 0 };
	struct limit *of_pairs = &judgement.limits.items[rule_named("peer") - rules];

	if (!request->arguments.count)
		usage_error(
			"compare takes files or directories of reports, or - for standard input");
	if (settings->bad_verdicts && request->format != &format_table)
		usage_error("--bad-hosts takes the place of --format; --output saves the report");
	if (settings->contract_path &&
	    contract_read(settings->contract_path, &gathering.contract, &err) < 0)
		return error_exit_status(&err);
	array_each(line, gathering.contract.items, gathering.contract.count)
		contract_apply(&judgement.limits, *line, &err);
	saved_read((const char *const *)request->arguments.items, request->arguments.count,
		   &(struct report_reader){ .parallel = true,
					    .take = take,
					    .complain = complain,
					    .context = &gathering });
	if (!judgement.fleet.run_count && !settings->expected.count) {
		if (!gathering.flaws)
			message("there is no report to compare");
		return EXIT_USAGE;
	}

	json_auto_t *report = request_new_report(request);

	if (gathering.flaws) {
		put_flag(report, "complete", false);
		report_note(report, NULL, NOTE_ERROR,
			    "not all of the input could be read, so hosts may be missing");
	}
	/* Here like-link is the limit of every link. */
	*of_pairs = of_pairs->given ? *of_pairs : limits_given(&settings->limits, "like-link");
	fleet_arrange(&judgement.fleet, &settings->expected, settings->cleared);
	engine_judge(&judgement);
	compare_tabulate(&judgement,
			 request->format == &format_table && !request->output_count &&
				 !request->details,
			 !gathering.flaws, report);

	enum exit_status status = status_graver(verdict_status(judgement.verdict),
						gathering.flaws ? EXIT_USAGE : EXIT_OK);
	autofree char *list =
		settings->bad_verdicts ? bad_hosts(&judgement.fleet, settings->bad_verdicts) : NULL;

	/* Rendering a large fleet needs the room. */
	judgement_free(&judgement);
	malloc_trim(0);
	return list ? deliver_list(request, report, list, status)
		    : output_deliver(request, report, status);
}

const struct command command_compare = {
	.name = "compare",
	.summary = "Find the outliers or the changes in reports; needs no driver",
	.arguments = "FILE|DIR...",
	.own = { .rows = options },
	.shared = { &options_output },
	.settings_size = sizeof(struct compare_settings),
	.release = release,
	.compares = true,
	.run = run,
};
