#include "judge/findings/findings.h"

#include <math.h>

#include "base/alloc.h"
#include "base/hostlist.h"
#include "base/text.h"

/* The tables have every fault. More than this would not be read. */
#define MOST_FINDINGS 40
#define MOST_SYMPTOMS 8
#define MOST_GPUS 8
#define MOST_HOSTS 3

/* The faults of one GPU, node or port that have one cause. The first is the gravest. */
struct symptoms {
	const struct fault **faults;
	size_t count;
};

static int compare_subjects(const struct fault *a, const struct fault *b)
{
	int order = ORDER(a->host, b->host);

	order = order ? order : ORDER(fmin(a->index, INFINITY), fmin(b->index, INFINITY));
	return order ? order : ORDER(a->card, b->card);
}

const struct fault *gravest_fault(const struct judgement *judgement, const struct gpu_facts *gpu)
{
	const struct fault *gravest = NULL;

	array_each(fault, judgement->faults, judgement->fault_count)
		if (fault->stands && (!gpu || fault->gpu == gpu) &&
		    (!gravest || fault->verdict > gravest->verdict ||
		     (fault->verdict == gravest->verdict && compare_subjects(fault, gravest) < 0)))
			gravest = fault;
	return gravest;
}

/* That one wrong byte is too many goes without saying. */
static bool limit_is_news(const struct fault *fault)
{
	const struct rule *rule = fault->rule;

	return !isnan(limit_shown(fault->limit, fault->value)) &&
	       (rule->unit || rule->sense == BAD_UNDER || rule->bounds[0].fail != 1);
}

char *fault_describe(const struct fault *fault)
{
	const char *unit = fault->rule->unit ? fault->rule->unit : "";

	if (!limit_is_news(fault))
		return xstrdup(fault->text);
	return xasprintf("%s (limit %s%g%.1s)", fault->text,
			 fault->rule->prefix ? fault->rule->prefix : "",
			 limit_shown(fault->limit, fault->value), strchr("%x", *unit) ? unit : "");
}

char *fault_item(const struct fault *fault)
{
	return !fault->port ? xstrdup(fault->rule->name)
			    : xasprintf("net%s%s", *fault->port ? " port " : "", fault->port);
}

char *hosts_brief(const struct list *hosts, size_t width)
{
	autofree char *list = hostlist_write((const char *const *)hosts->items, hosts->count);
	const char *comma = strlen(list) > width ? strchr(list + width, ',') : NULL;

	return comma ? xasprintf("%.*s,...", (int)(comma - list), list) : xstrdup(list);
}

json_t *verdict_note(json_t *report, enum verdict verdict, bool partial, const char *rest)
{
	json_t *note = report_note(report, NULL, NOTE_SUMMARY, "Verdict: %s%s.",
				   verdict_name(verdict), rest);

	for (json_t *object = note; object; object = object == note ? report : NULL) {
		put_text(object, "verdict", verdict_name(verdict));
		put_flag(object, "partial", partial);
	}
	put_flag(note, "leads", true);
	return note;
}

static int compare_faults(const void *left, const void *right)
{
	const struct fault *a = *(const struct fault *const *)left;
	const struct fault *b = *(const struct fault *const *)right;
	int order = compare_subjects(a, b);

	order = order ? order : ORDER(a->cause, b->cause);
	order = order ? order : ORDER(b->verdict, a->verdict);
	order = order ? order : ORDER(a->rule, b->rule);
	order = order || !a->rate ? order : ORDER(b->value, a->value);
	return order ? order : ORDER(a, b);
}

static int compare_kinds(const struct fault *a, const struct fault *b)
{
	int order = ORDER(b->verdict, a->verdict);

	order = order ? order : ORDER(a->rule, b->rule);
	order = order ? order : ORDER(a->cause, b->cause);
	order = order ? order : ORDER(a->code, b->code);
	order = order ? order : ORDER(a->scope == SCOPE_SLOT, b->scope == SCOPE_SLOT);
	order = order ? order : ORDER(a->earlier, b->earlier);
	return order ? order : ORDER(isnan(a->index), isnan(b->index));
}

static int compare_symptoms(const void *left, const void *right)
{
	const struct fault *a = ((const struct symptoms *)left)->faults[0];
	const struct fault *b = ((const struct symptoms *)right)->faults[0];

	return compare_kinds(a, b) ? compare_kinds(a, b) : compare_subjects(a, b);
}

static bool lacks_result(const struct fault *fault)
{
	return fault->verdict == VERDICT_UNKNOWN && isnan(fault->value);
}

/* Whether it only lacks a result, after a fault of its GPU or a test that broke off. */
static bool is_aftermath(const struct fault *lead, const struct fault *const *faults, size_t count)
{
	for (size_t i = 0; lead->gpu && lacks_result(lead) && i < count; i++)
		if (lead->cause == CAUSE_NOT_TESTED || lead->cause == CAUSE_NOT_MEASURED
			    ? faults[i]->verdict == VERDICT_FAIL
			    : faults[i]->rule == rule_named("tested") &&
				      faults[i]->cause != lead->cause)
			return true;
	return false;
}

/* As in "n1, GPU 3: ". */
static char *whose(const struct judgement *judgement, const struct fault *fault, bool with_host)
{
	char *text = xstrdup(with_host ? judgement->fleet.hosts[fault->host].name : "");

	if (!isnan(fault->index))
		text_add(&text, ", ", "GPU %g", fault->index);
	text_add(&text, "", "%s", *text ? ": " : "");
	return text;
}

static char *heading_of(const struct judgement *judgement, const struct symptoms *all, size_t count)
{
	const struct fault *lead = all->faults[0];
	const char *verdict = verdict_name(lead->verdict);
	scoped(list_free) struct list hosts = { 0 };
	json_auto_t *indices = json_array();

	array_each(one, all, count) {
		if (one == all || one->faults[0]->host != one[-1].faults[0]->host)
			list_add(&hosts, judgement->fleet.hosts[one->faults[0]->host].name);
		json_array_append_new(
			indices, json_pack("{so}", "gpu", number_value(one->faults[0]->index)));
	}

	autofree char *gpus = rows_name_gpus(indices);
	autofree char *names = hosts_brief(&hosts, HOSTS_WIDTH);
	autofree char *item = fault_item(lead);
	char *heading = NULL;

	if (judgement->purpose == FOR_FLEET) {
		text_add(&heading, "", "%s (%s) on %s", verdict, item, names);
		if (*gpus &&
		    (lead->scope == SCOPE_SLOT || (hosts.count == 1 && lead->scope == SCOPE_OWN)))
			text_add(&heading, ", ", "%s", gpus);
	} else if (lead->scope == SCOPE_NODE) {
		text_add(&heading, "", "Node (%s): %s", gpus, verdict);
	} else if (count == 1 && lead->gpu && *lead->gpu->pci) {
		text_add(&heading, "", "%s (%s): %s", gpus, lead->gpu->pci, verdict);
	} else {
		text_add(&heading, "", "%s: %s",
			 *gpus                       ? gpus
			 : lead->scope == SCOPE_SLOT ? "All nodes"
						     : "Node",
			 verdict);
	}
	if (judgement->purpose == FOR_CLOSING && lead->rule->lasting &&
	    lead->verdict == VERDICT_FAIL)
		text_add(&heading, "; ", "do not trust this GPU");
	return heading;
}

/* Why there is no result says it all. Of a rule's many rates and pairs, the worst does. */
static void add_symptoms(json_t *note, const struct symptoms *symptoms, const char *who,
			 char **limits)
{
	bool told[RULE_LIMIT] = { false };
	size_t lines = 0;

	for (size_t i = 0; i < symptoms->count && lines < MOST_SYMPTOMS; i++) {
		const struct fault *fault = symptoms->faults[i];
		const struct rule *rule = fault->rule;
		const char *unit = rule->unit && !rule->prefix ? rule->unit : "";

		if ((i && lacks_result(fault)) || (told[rule - rules] && !rule->needs_ports))
			continue;
		note_add_line(note, lines++ ? NULL : "What", "%s%s%s", who,
			      fault->earlier ? "in an earlier run, " : "", fault->text);
		if (limit_is_news(fault) && !told[rule - rules])
			text_add(limits, ", ", "%s %s %s%g%s%s", rule->name,
				 rule->sense == BAD_UNDER ? "at least" : "under",
				 rule->prefix ? rule->prefix : "",
				 limit_shown(fault->limit, fault->value),
				 strchr("%x", *unit) ? "" : " ", unit);
		told[rule - rules] = true;
	}
}

/* All have one kind of fault. The first is told in full, and the others as far as they differ. */
static void tell_finding(const struct judgement *judgement, json_t *note,
			 const struct symptoms *all, size_t count)
{
	const struct fault *lead = all->faults[0];
	const bool with_host = lead->host != all[count - 1].faults[0]->host;
	const size_t most = with_host ? MOST_HOSTS : MOST_GPUS;
	autofree char *repeat = judgement->purpose == FOR_CLOSING ? NULL : fault_repeat(lead);
	autofree char *limits = NULL;
	bool differ = false;

	array_each(one, all, count)
		differ |= one->faults[0]->text != lead->text ||
			  one->faults[0]->evidence != lead->evidence;

	autofree char *who = differ ? whose(judgement, lead, with_host) : xstrdup("");

	put_text(note, "verdict", verdict_name(lead->verdict));
	put_number(note, "gpu", count == 1 && judgement->purpose != FOR_FLEET ? lead->index : NAN);
	add_symptoms(note, all, who, &limits);
	for (size_t i = 1; differ && i < count && i < most; i++) {
		autofree char *other = whose(judgement, all[i].faults[0], with_host);

		note_add_line(note, NULL, "%s%s", other, all[i].faults[0]->text);
	}
	if (differ && count > most)
		note_add_line(note, NULL, "and %zu more", count - most);
	if (limits)
		note_add_line(note, "Limit", "%s", limits);
	note_add_line(note, "Cause", "%s (%s%s)", cause_name(lead->cause), who, lead->evidence);
	if (lead->scope == SCOPE_SLOT && lead->gpu)
		note_add_line(
			note, "Next",
			"Nearly every host has this, so none fails for it alone. Look at what they "
			"share: that slot's cooling, riser or switch, or a firmware setting.");
	else
		note_add_line(note, "Next", "%s", cause_advice(lead->cause));
	if (lead->earlier && lead->rule->lasting && lead->verdict == VERDICT_FAIL)
		note_add_line(
			note, NULL,
			"Such a fault comes and goes, so it stays with the card until --cleared.");
	if (repeat)
		note_add_line(note, "Repeat", "%s", repeat);
}

/* The rows of a measuring command already say what could not be measured, and where. */
static bool is_told(const struct judgement *judgement, const struct fault *fault)
{
	return fault->stands && (judgement->purpose != FOR_CLOSING ||
				 (fault->verdict != VERDICT_UNKNOWN &&
				  (!fault->port || fault->host == judgement->fleet.runs[0]->host)));
}

/* The faults that are to be told, by subject and cause. */
struct telling {
	const struct fault **faults;
	struct symptoms *all;
	size_t count;
};

static void telling_free(struct telling *telling)
{
	free(telling->faults);
	free(telling->all);
}

static struct telling telling_of(const struct judgement *judgement)
{
	const struct fault **faults = xcalloc(judgement->fault_count, sizeof(void *));
	struct telling telling = { faults, xcalloc(judgement->fault_count, sizeof(*telling.all)),
				   0 };
	size_t count = 0;

	array_each(fault, judgement->faults, judgement->fault_count)
		if (is_told(judgement, fault))
			faults[count++] = fault;
	qsort(faults, count, sizeof(void *), compare_faults);
	each_group(start, stop, count, !compare_subjects(faults[start], faults[stop])) {
		const struct fault **own = faults + start;

		each_group(first, end, stop - start, own[first]->cause == own[end]->cause)
			if (!is_aftermath(own[first], own, stop - start))
				telling.all[telling.count++] =
					(struct symptoms){ own + first, end - first };
	}
	return telling;
}

void findings_note(const struct judgement *judgement, json_t *report)
{
	scoped(telling_free) struct telling telling = telling_of(judgement);
	struct symptoms *all = telling.all;
	size_t findings = 0;

	qsort(all, telling.count, sizeof(*all), compare_symptoms);
	each_group(first, end, telling.count,
		   !compare_kinds(all[first].faults[0], all[end].faults[0])) {
		if (findings++ >= MOST_FINDINGS)
			continue;

		autofree char *heading = heading_of(judgement, all + first, end - first);

		tell_finding(judgement, report_note(report, NULL, NOTE_SUMMARY, "%s", heading),
			     all + first, end - first);
	}
	if (findings > MOST_FINDINGS)
		report_note(report, NULL, NOTE_SUMMARY,
			    "There are %zu more findings. JSON and CSV have every row.",
			    findings - MOST_FINDINGS);
}

/* Each label of the note becomes a column. */
static void add_finding(const struct judgement *judgement, json_t *table,
			const struct symptoms *all, size_t count)
{
	autofree char *heading = heading_of(judgement, all, count);
	autofree char *key = NULL;
	json_auto_t *row = json_object();

	tell_finding(judgement, row, all, count);
	json_each(line, get(row, "lines")) {
		if (get(line, "label")) {
			free(key);
			key = text_lower(get_text(line, "label"));
		}
		put_textf(row, key, "%s%s%s", get_text(row, key), get(row, key) ? LINE_BREAK : "",
			  get_text(line, "text"));
	}
	put_text(row, "host", judgement->fleet.hosts[all->faults[0]->host].name);
	put_text(row, "finding", heading);
	table_append(table, row);
}

void findings_tabulate(const struct judgement *judgement, json_t *table)
{
	scoped(telling_free) struct telling telling = telling_of(judgement);
	struct symptoms *all = telling.all;

	each_group(start, stop, telling.count,
		   all[start].faults[0]->host == all[stop].faults[0]->host) {
		struct symptoms *own = all + start;

		qsort(own, stop - start, sizeof(*own), compare_symptoms);
		each_group(first, end, stop - start,
			   !compare_kinds(own[first].faults[0], own[end].faults[0]))
			add_finding(judgement, table, own + first, end - first);
	}
}
