/* A pass must say what it does not cover. */
#include <math.h>

#include "base/alloc.h"
#include "base/text.h"
#include "judge/findings/findings.h"

/* Of a fleet's gaps. Each host's own row has all of its own. */
#define MOST_GAPS 8

/* Wrong bytes are looked for in every run, but not in all of the memory. */
static const char *why_untested(const struct judgement *judgement, struct subject *subject)
{
	const struct cell *cell = latest_cell(judgement, subject);
	bool covered = subject->rule->uses[0] != FACT_WRONG_BYTES;

	for (size_t i = 0; !covered && subject->card && i < subject->card->count; i++)
		covered = is_known(subject->card->runs[i], FACT_COVERED_BYTES);
	if (has_verdict(judgement, cell))
		return covered ? NULL : why_left_out(subject->run);
	if (cell->state == CELL_JUDGED)
		return "no verdict";
	if (cell->state == CELL_EXEMPT && subject->rule->subjects == OF_PAIR &&
	    subject->host->present == 1)
		return "one GPU";
	return cell->state == CELL_LACKING ? "" : cell->why_not;
}

/* A part counts as tested if it was on some GPU, and as a gap if it was not on all. */
static void sort_part(const struct judgement *judgement, struct subject subject, char **tested,
		      json_t *gaps)
{
	json_auto_t *untested = json_array();
	const char *why = NULL;
	bool some = false;

	while (next_subject(&judgement->fleet, &subject)) {
		const char *own = why_untested(judgement, &subject);

		some |= !own;
		if (!own || !*own)
			continue;
		why = own;
		json_array_append_new(
			untested, json_pack("{so}", "gpu",
					    number_value(subject.gpu ? subject.gpu->index : NAN)));
	}
	if (some)
		text_add(tested, ", ", "%s", subject.rule->part);
	if (!why)
		return;

	autofree char *reason = some ? rows_name_gpus(untested) : NULL;

	text_add(&reason, ": ", "%s", why);
	put_textf(gaps, reason, "%s%s%s", get_text(gaps, reason), get(gaps, reason) ? ", " : "",
		  subject.rule->part);
}

struct coverage coverage_of(const struct judgement *judgement, const struct host *host)
{
	struct coverage coverage = { 0 };
	json_auto_t *gaps = json_object();
	const char *reason;
	json_t *parts;

	for (const struct rule *rule = rules; rule->name; rule++)
		if (rule->part && (host->present || !rule_is_of_gpus(rule)))
			sort_part(judgement, (struct subject){ .rule = rule, .host = host },
				  &coverage.tested, gaps);
	json_object_foreach(gaps, reason, parts) {
		autofree char *gap = xasprintf("%s (%s)", json_string_value(parts), reason);

		list_add(&coverage.gaps, gap);
	}
	return coverage;
}

void coverage_free(struct coverage *coverage)
{
	free(coverage->tested);
	list_free(&coverage->gaps);
}

static void note_items(const struct judgement *judgement, json_t *note)
{
	const struct run *run = judgement->fleet.runs[0];
	autofree char *lacking = NULL;
	autofree char *waived = NULL;
	struct limits limits = { 0 };

	limits_of_run(&limits, run, &(struct error){ 0 });
	for (const struct rule *rule = rules; rule->name; rule++) {
		bool lacks = false;

		array_each(gpu, run->gpus, run->count)
			lacks |= cell_of(judgement, run, gpu, rule)->state == CELL_LACKING;
		if (lacks)
			text_add(&lacking, ", ", "%s", rule->name);
		if (rule_is_off(rule, &limits))
			text_add(&waived, ", ", "%s", rule->name);
	}
	if (lacking)
		note_add_line(note, NULL, "Not judged, for lack of a figure to go by: %s.",
			      lacking);
	if (waived)
		note_add_line(note, NULL, "Turned off by --limit: %s.", waived);
}

void coverage_note(const struct judgement *judgement, json_t *note)
{
	const struct run *run = judgement->fleet.runs[0];
	scoped(coverage_free) struct coverage coverage =
		coverage_of(judgement, &judgement->fleet.hosts[run->host]);
	const char *untested = "";
	const char *unprofiled = "";

	note_add_line(note, "Tested", "%s.", coverage.tested ? coverage.tested : "nothing");
	array_each(gap, coverage.gaps.items, coverage.gaps.count)
		note_add_line(note, gap == coverage.gaps.items ? "Not tested" : NULL, "%s.", *gap);
	if (run->visible.state == FACT_KNOWN && run->on_bus.value > run->visible.value)
		note_add_line(note, NULL, "The PCI bus has %g GPUs, and CUDA shows %g.",
			      run->on_bus.value, run->visible.value);
	if (run->node.log_wrapped)
		note_add_line(note, NULL, "The kernel's log no longer has the start of the boot.");
	array_each(gpu, run->gpus, run->count) {
		untested = *untested ? untested : gpu->untested;
		unprofiled = *unprofiled || gpu->profile->figures != FIGURES_NONE ? unprofiled
										  : gpu->name;
	}
	if (*untested)
		note_add_line(note, NULL, "It did not test %s.", untested);
	if (*unprofiled)
		note_add_line(note, NULL,
			      "There is no profile for %s, so the limits for its memory are loose "
			      "and uncalibrated.",
			      unprofiled);
	note_items(judgement, note);
}

static void note_gap(json_t *note, bool first, const char *gap, const json_t *names, size_t all)
{
	scoped(list_free) struct list hosts = { 0 };

	json_each(name, names)
		list_add(&hosts, json_string_value(name));

	autofree char *list = hosts.count == all ? NULL : hosts_brief(&hosts, HOSTS_WIDTH);

	note_add_line(note, first ? "Not tested" : NULL, "%s%s%s.", gap, list ? " on " : "",
		      list ? list : "");
}

void coverage_note_fleet(const struct judgement *judgement, json_t *note)
{
	const struct fleet *fleet = &judgement->fleet;
	json_auto_t *gaps = json_object();
	size_t count = 0;
	const char *text;
	json_t *names;

	array_each(host, fleet->hosts, fleet->host_count) {
		scoped(coverage_free) struct coverage coverage = coverage_of(judgement, host);

		array_each(gap, coverage.gaps.items, coverage.gaps.count) {
			if (!get(gaps, *gap))
				put(gaps, *gap, json_array());
			json_array_append_new(get(gaps, *gap), text_value(host->name));
		}
	}
	json_object_foreach(gaps, text, names)
		if (count++ < MOST_GAPS)
			note_gap(note, count == 1, text, names, fleet->host_count);
	if (count > MOST_GAPS)
		note_add_line(note, NULL, "The table hosts has %zu more gaps.", count - MOST_GAPS);
}
