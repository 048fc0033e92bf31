/* A thousand nodes on one screen: a line for each outlier, and a sentence for each other problem.
 */
#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "judge/compare/comparison.h"

#define MOST_OUTLIERS 20
#define MOST_PROBLEMS 40

/* Findings with one subject, of which the first is the worst. */
struct topic {
	const struct fleet_finding *worst;
	struct host_set hosts;
	bool varied; /* in their GPUs or their causes */
};

struct topics {
	struct topic *items;
	size_t count;
};

static void topics_free(struct topics *topics)
{
	for (size_t i = 0; i < topics->count; i++)
		host_set_free(&topics->items[i].hosts);
	free(topics->items);
}

static int compare_findings(const void *left, const void *right)
{
	const struct fleet_finding *a = left;
	const struct fleet_finding *b = right;
	double a_pct = fmin(a->deviation_pct, 0);
	double b_pct = fmin(b->deviation_pct, 0);

	if (a->verdict != b->verdict)
		return a->verdict > b->verdict ? -1 : 1;
	if (a_pct != b_pct)
		return a_pct < b_pct ? -1 : 1;
	if (a->host != b->host)
		return a->host < b->host ? -1 : 1;
	return (fmin(a->gpu, INFINITY) > fmin(b->gpu, INFINITY)) -
	       (fmin(a->gpu, INFINITY) < fmin(b->gpu, INFINITY));
}

static char *subject_of(const struct fleet_finding *finding)
{
	if (finding->scope == SCOPE_REPORT)
		return xasprintf("%s %s", verdict_name(finding->verdict),
				 get_text(finding->row, "metric"));
	return xasprintf("%s %zu %g", scope_name(finding->scope),
			 finding->scope == SCOPE_SLOT ? 0 : finding->host,
			 finding->scope == SCOPE_NODE ? 0 : finding->gpu);
}

static struct topics gather(const struct comparison *comparison, bool problems)
{
	json_auto_t *numbers = json_object();
	struct topics topics = { 0 };

	for (size_t i = 0; i < comparison->finding_count; i++) {
		const struct fleet_finding *finding = &comparison->findings[i];

		if ((finding->scope == SCOPE_REPORT) != problems)
			continue;

		autofree char *subject = subject_of(finding);
		size_t number = number_for(numbers, subject, topics.count);

		if (number >= topics.count)
			array_append(topics.items, topics.count,
				     ((struct topic){ .worst = finding }));

		struct topic *topic = &topics.items[number];

		host_set_add(&topic->hosts, comparison->fleet->hosts[finding->host].name);
		topic->varied |= finding->gpu != topic->worst->gpu && !isnan(finding->gpu);
		topic->varied |=
			!same_value(get(finding->row, "cause"), get(topic->worst->row, "cause"));
	}
	return topics;
}

static void add_outlier(json_t *report, const struct topic *topic)
{
	const struct fleet_finding *worst = topic->worst;
	json_auto_t *row = json_deep_copy(worst->row);
	autofree char *hosts = host_set_brief(&topic->hosts, SENTENCE_HOSTS_WIDTH);

	put_text(row, "scope", scope_name(worst->scope));
	if (worst->scope == SCOPE_NODE)
		put(row, "gpu", json_null());
	if (worst->scope == SCOPE_SLOT) {
		put(row, "host", json_null());
		report_note(
			report, NULL, NOTE_SUMMARY,
			"GPU %g is slow in nearly every host (%s). Look at what they share: that "
			"slot's cooling, riser or switch, or a firmware setting. No host fails for "
			"this alone.",
			worst->gpu, hosts);
	}
	table_append(report_table(report, &findings_table), row);
}

/* The table of outliers comes after others, which may be long. */
static void note_worst_outlier(json_t *report, const struct fleet_finding *worst)
{
	const json_t *row = worst->row;
	autofree char *gpu =
		worst->scope == SCOPE_NODE ? xstrdup("") : xasprintf(", GPU %g", worst->gpu);

	report_note(report, NULL, NOTE_SUMMARY,
		    "The worst outlier (%s) is %s%s: '%s' is %.1f%% worse than %s%s%s.",
		    verdict_name(worst->verdict), get_text(row, "host"), gpu,
		    get_text(row, "metric"), -worst->deviation_pct,
		    worst->scope == SCOPE_CHANGE ? "before" : "the median",
		    get(row, "cause") ? "; " : "", get_text(row, "cause"));
}

/* Says how many topics there are after the first `shown`, and where. */
static void note_rest(json_t *report, const struct topics *topics, size_t shown, const char *what)
{
	scoped(host_set_free) struct host_set set = { 0 };

	if (topics->count <= shown)
		return;
	for (size_t i = shown; i < topics->count; i++)
		for (size_t j = 0; j < topics->items[i].hosts.count; j++)
			host_set_add(&set, topics->items[i].hosts.names[j]);

	autofree char *hosts = host_set_brief(&set, SENTENCE_HOSTS_WIDTH);

	report_note(report, NULL, NOTE_SUMMARY,
		    "There are %zu more %s, on %s. JSON and CSV have every row.",
		    topics->count - shown, what, hosts);
}

/* What a problem's cause has in brackets at its end, or "". */
static const char *evidence_of(const struct topic *topic)
{
	const char *start = strrchr(get_text(topic->worst->row, "cause"), '(');

	return start ? start : "";
}

static bool is_symptom_of(const struct topic *topic, const struct topic *lead)
{
	return *evidence_of(lead) && !strcmp(evidence_of(topic), evidence_of(lead)) &&
	       topic->worst->gpu == lead->worst->gpu && topic->hosts.count == lead->hosts.count &&
	       !memcmp(topic->hosts.names, lead->hosts.names, lead->hosts.count * sizeof(char *));
}

/* Programs get a note for each item. People get one for the items that have one cause. */
static void note_problem(json_t *report, const struct topics *topics, const struct topic *topic)
{
	const json_t *row = topic->worst->row;
	autofree char *hosts = host_set_brief(&topic->hosts, SENTENCE_HOSTS_WIDTH);
	autofree char *example = topic->varied && topic->hosts.count > 1
					 ? xasprintf(", such as %s", get_text(row, "host"))
					 : xstrdup("");
	autofree char *gpu =
		get(row, "gpu") ? xasprintf(", GPU %g", get_number(row, "gpu")) : xstrdup("");
	autofree char *where = xasprintf("%s%s%s", hosts, example, gpu);
	json_t *note = report_note(report, NULL, NOTE_SUMMARY, "%s (%s) on %s",
				   get_text(row, "verdict"), get_text(row, "metric"), where);

	put_text(note, "verdict", get_text(row, "verdict"));
	array_each(other, topics->items, topics->count) {
		const char *cause = get_text(other->worst->row, "cause");

		if (other != topic && !is_symptom_of(other, topic))
			continue;
		if (other < topic) {
			put_flag(note, "folded", true);
			break;
		}
		note_add_line(note, other == topic ? "What" : NULL, "%.*s",
			      (int)(strlen(cause) -
				    (other == topic ? 0 : strlen(evidence_of(other)) + 1)),
			      cause);
	}
	put_textf(note, "text", "%s (%s) on %s: %s", get_text(row, "verdict"),
		  get_text(row, "metric"), where,
		  get(row, "cause") ? get_text(row, "cause") : "no cause is given");
}

static void note_changes(const struct comparison *comparison)
{
	const struct fleet *fleet = comparison->fleet;
	json_t *report = comparison->report;
	const json_t *rows = report_rows(report, changes_table.name);
	size_t better = 0;
	size_t worse = 0;

	json_each(row, rows) {
		better += has_text(row, "change", "better");
		worse += has_text(row, "change", "worse");
	}
	if (json_array_size(rows))
		report_note(
			report, NULL, NOTE_SUMMARY,
			"Against earlier reports of the same hosts: %zu better, %zu worse, and %zu "
			"within the noise or too small to matter.",
			better, worse, json_array_size(rows) - better - worse);
	else if (fleet->gpu_run_count > fleet->card_count)
		report_note(report, NULL, NOTE_REMARK,
			    "There is no before and after: no GPU has the same measurement, of the "
			    "same size and method, in two reports.");
}

/* A median cannot show that most of a fleet is slow, but a few GPUs far ahead of it can. */
static void note_slow_majority(struct comparison *comparison)
{
	for (size_t i = 0; i < comparison->fleet->series_count; i++) {
		if (!comparison->fleet->series[i].ahead)
			continue;
		report_note(comparison->report, NULL, NOTE_REMARK,
			    "In '%s' the best GPU is far ahead of the median, so most of the fleet "
			    "may be slow.",
			    comparison_metric(comparison, &comparison->fleet->series[i]));
		return;
	}
}

static void note_unexpected(const struct comparison *comparison)
{
	const struct fleet *fleet = comparison->fleet;
	scoped(host_set_free) struct host_set set = { 0 };

	for (size_t i = 0; i < fleet->host_count; i++)
		if (!fleet->hosts[i].listed_as)
			host_set_add(&set, fleet->hosts[i].name);

	autofree char *hosts = host_set_brief(&set, SENTENCE_HOSTS_WIDTH);

	if (set.count && set.count < fleet->host_count)
		report_note(comparison->report, NULL, NOTE_REMARK,
			    "Not among the expected hosts, but compared all the same: %s.", hosts);
}

static void note_shared_names(const struct comparison *comparison)
{
	const struct fleet *fleet = comparison->fleet;
	scoped(host_set_free) struct host_set set = { 0 };

	for (size_t i = 0; i < fleet->host_count; i++)
		if (fleet->hosts[i].shared)
			host_set_add(&set, fleet->hosts[i].name);

	autofree char *hosts = host_set_brief(&set, SENTENCE_HOSTS_WIDTH);

	if (set.count)
		report_note(comparison->report, NULL, NOTE_REMARK,
			    "The reports of %s have different cards, so several machines seem to "
			    "share a name, and all are judged. If the cards were replaced, remove "
			    "the older reports.",
			    hosts);
}

static const char *predicate(enum verdict verdict, size_t hosts)
{
	static const char *const words[][2] = {
		[VERDICT_PASS] = { "host passes", "hosts pass" },
		[VERDICT_WARN] = { "host has a warning", "hosts have warnings" },
		[VERDICT_UNKNOWN] = { "host is unknown", "hosts are unknown" },
		[VERDICT_FAIL] = { "host fails", "hosts fail" },
	};

	return words[verdict][hosts != 1];
}

static void note_verdict(const struct comparison *comparison)
{
	const struct fleet *fleet = comparison->fleet;
	size_t gpus = 0;

	for (size_t i = 0; i < fleet->host_count; i++)
		gpus += fleet->hosts[i].present;

	json_t *note = report_note(comparison->report, NULL, NOTE_SUMMARY,
				   "Verdict: %s, for %zu GPU%s in %zu host%s.",
				   verdict_name(comparison->verdict), gpus, gpus == 1 ? "" : "s",
				   fleet->host_count, fleet->host_count == 1 ? "" : "s");

	put_text(note, "verdict", verdict_name(comparison->verdict));
	put_flag(note, "leads", true);
	put_textf(comparison->report, "title", "GPU fleet: %zu host%s", fleet->host_count,
		  fleet->host_count == 1 ? "" : "s");
	for (int verdict = VERDICT_FAIL; verdict >= VERDICT_PASS; verdict--) {
		scoped(host_set_free) struct host_set set = { 0 };

		for (size_t i = 0; i < fleet->host_count; i++)
			if ((int)fleet->hosts[i].verdict == verdict)
				host_set_add(&set, fleet->hosts[i].name);

		autofree char *hosts = host_set_brief(&set, SENTENCE_HOSTS_WIDTH);

		if (set.count && verdict == VERDICT_PASS)
			note_add_line(note, NULL, "%zu %s.", set.count,
				      predicate(VERDICT_PASS, set.count));
		else if (set.count)
			note_add_line(note, NULL, "%zu %s: %s.", set.count,
				      predicate((enum verdict)verdict, set.count), hosts);
	}
}

void compare_summarise(struct comparison *comparison)
{
	json_t *report = comparison->report;

	if (comparison->finding_count)
		qsort(comparison->findings, comparison->finding_count,
		      sizeof(*comparison->findings), compare_findings);

	scoped(topics_free) struct topics outliers = gather(comparison, false);
	scoped(topics_free) struct topics problems = gather(comparison, true);

	note_verdict(comparison);
	if (outliers.count && outliers.items->worst->scope != SCOPE_SLOT)
		note_worst_outlier(report, outliers.items->worst);
	for (size_t i = 0; i < outliers.count && i < MOST_OUTLIERS; i++)
		add_outlier(report, &outliers.items[i]);
	note_rest(report, &outliers, MOST_OUTLIERS, "outliers");
	for (size_t i = 0; i < problems.count && i < MOST_PROBLEMS; i++)
		note_problem(report, &problems, &problems.items[i]);
	note_rest(report, &problems, MOST_PROBLEMS, "kinds of problem");
	note_changes(comparison);
	note_slow_majority(comparison);
	note_unexpected(comparison);
	note_shared_names(comparison);
}
