#include "judge/check/check_summary.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "judge/check/coverage.h"
#include "judge/check/findings.h"

#define BRIEF_FINDING_LIMIT 100

static enum verdict verdict_of(const json_t *object)
{
	return verdict_named(get_text(object, "verdict"));
}

/* The first of the gravest rows. NULL if there is none. */
static const json_t *gravest(const json_t *report)
{
	const json_t *found = NULL;

	json_each(row, report_rows(report, "check"))
		if (!found || verdict_of(row) > verdict_of(found))
			found = row;
	return found;
}

/* The name of a card that is held only to the loose limits, or NULL. */
static const char *without_profile(const json_t *report)
{
	json_each(gpu, get(report, "gpus"))
		if (has_text(gpu, "profile_figures", figures_name(FIGURES_NONE)))
			return get_text(gpu, "name");
	return NULL;
}

/* Such as "7 GPUs pass, 1 fails". */
static char *tally_gpus(const json_t *report)
{
	static const char *const verbs[][2] = {
		[VERDICT_PASS] = { "passes", "pass" },
		[VERDICT_WARN] = { "passes with a warning", "pass with warnings" },
		[VERDICT_UNKNOWN] = { "is unknown", "are unknown" },
		[VERDICT_FAIL] = { "fails", "fail" },
	};
	size_t counts[ARRAY_SIZE(verbs)] = { 0 };
	char *text = NULL;

	json_each(gpu, get(report, "gpus"))
		counts[verdict_of(gpu)]++;
	for (size_t i = ARRAY_SIZE(verbs); i-- > 0;) {
		bool many = counts[i] > 1;

		if (!counts[i])
			continue;

		autofree char *before = text;

		text = before ? xasprintf("%s, %zu %s", before, counts[i], verbs[i][many])
			      : xasprintf("%zu GPU%s %s", counts[i], many ? "s" : "",
					  verbs[i][many]);
	}
	return text ? text : xstrdup("no GPU was tested");
}

static void list_items(json_t *note, const char *lead, const bool *listed)
{
	char names[1024] = "";

	for (const struct rule *rule = rules; rule->name; rule++)
		if (listed[rule - rules])
			snprintf(names + strlen(names), sizeof(names) - strlen(names), "%s%s",
				 *names ? ", " : "", rule->name);
	if (*names)
		note_add_line(note, NULL, "%s: %s.", lead, names);
}

/* A pass must say what it does not cover. */
static void note_verdict(json_t *report, const struct node_facts *node,
			 const struct criteria *criteria, const struct cells *cells)
{
	autofree char *tally = tally_gpus(report);
	json_t *note = report_note(report, NULL, NOTE_SUMMARY, "Verdict: %s; %s.",
				   get_text(report, "verdict"), tally);
	bool waived[RULE_LIMIT];
	bool lacking[RULE_LIMIT] = { false };

	for (size_t i = 0; i < RULE_LIMIT; i++)
		waived[i] = limit_is_off(criteria->limits.items[i]);
	for (size_t i = 0; i < cells->count; i++)
		lacking[cells->items[i].rule - rules] |= cells->items[i].lacking;
	put_text(note, "verdict", get_text(report, "verdict"));
	put_flag(note, "leads", true);
	/* Among several reports, this is the line that parts one from the next. */
	if (get(get(report, "host"), "name"))
		put_textf(note, "heading", "%s (%s)", get_text(note, "text"),
			  get_text(get(report, "host"), "name"));
	coverage_note(note, node, cells);
	if (node->visible.state == FACT_KNOWN && node->on_bus.value > node->visible.value)
		note_add_line(note, NULL, "The PCI bus has %g GPUs, and CUDA shows %g.",
			      node->on_bus.value, node->visible.value);
	json_each(row, report_rows(report, "compute"))
		if (has_text(row, "status", status_name(STATUS_SKIPPED)) &&
		    !strstr(get_text(note, "text"), get_text(row, "reason")))
			note_add_line(note, NULL, "It did not test %s: %s.", get_text(row, "kind"),
				      get_text(row, "reason"));
	if (without_profile(report))
		note_add_line(note, NULL,
			      "There is no profile for %s, so the limits for its memory are loose "
			      "and uncalibrated.",
			      without_profile(report));
	if (node->count)
		list_items(note, "Not judged, for lack of a figure to go by", lacking);
	list_items(note, "Turned off by --limit", waived);
}

void check_summarise(json_t *report, const struct node_facts *node, const struct criteria *criteria,
		     const struct cells *cells)
{
	note_verdict(report, node, criteria, cells);
	findings_note(report);
}

/* Cuts a long text after a word, if it has one that fits. */
static char *shortened(const char *text)
{
	if (strlen(text) <= BRIEF_FINDING_LIMIT)
		return xstrdup(text);

	const char *space = memrchr(text, ' ', BRIEF_FINDING_LIMIT);
	int length = space ? (int)(space - text) : BRIEF_FINDING_LIMIT;

	while (length && strchr(" ,;:.", text[length - 1]))
		length--;
	return xasprintf("%.*s...", length, text);
}

char *check_brief(const json_t *report)
{
	const json_t *row = gravest(report);
	const json_t *gpu = report_gpu(report, get_number(row, "gpu"));
	autofree char *gpus = tally_gpus(report);
	autofree char *tally = xasprintf(
		"%s%s", gpus, without_profile(report) ? "; no profile for this card" : "");

	if (verdict_of(row) == VERDICT_PASS)
		return xasprintf("pass: %s", tally);

	/* Where there is no value, the evidence is the news. */
	bool bare = verdict_of(row) == VERDICT_UNKNOWN;
	autofree char *found = bare ? xstrdup(get_text(row, "evidence")) : finding_describe(row);
	autofree char *news = shortened(found);
	autofree char *who =
		gpu ? xasprintf("GPU %g (%.16s)", get_number(gpu, "index"), get_text(gpu, "pci"))
		    : xstrdup("node");
	autofree char *line = xasprintf("%s: %s: %s: %s; %s", get_text(row, "verdict"), who,
					get_text(row, "cause"), news, tally);

	return text_printable(line);
}
