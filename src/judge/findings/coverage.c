/* A pass must say what it does not cover. */
#include "base/alloc.h"
#include "base/text.h"
#include "judge/findings/findings.h"

/* Parts of the machine that went untested for one reason. */
struct gap {
	char *reason;
	char *parts;
};

struct coverage {
	char *tested;
	struct gap gaps[RULE_LIMIT];
	size_t count;
};

bool rule_is_listed(const struct rule *rule, bool for_gpu)
{
	return rule->runs & RUN_CHECK &&
	       (for_gpu ? rule->subjects & (OF_GPU | OF_PAIR) || rule->rates
			: rule->subjects & (OF_NODE | OF_PORT));
}

/* A part counts as tested if it was on some GPU, and as a gap if it was not on all. */
static void sort_part(const struct judgement *judgement, const struct rule *rule,
		      struct coverage *coverage)
{
	const struct run *run = judgement->fleet.runs[0];
	const bool of_gpus = rule_is_listed(rule, true);
	json_auto_t *untested = json_array();
	const char *why = NULL;
	bool tested = false;

	for (size_t i = 0; i < (of_gpus ? run->count : 1); i++) {
		const struct cell *cell =
			cell_of(judgement, run, of_gpus ? &run->gpus[i] : NULL, rule);

		if (cell->state == CELL_JUDGED && cell->verdict != VERDICT_UNKNOWN) {
			tested = true;
		} else if (cell->state != CELL_LACKING) {
			why = cell->state == CELL_JUDGED                     ? "no verdict"
			      : rule->subjects == OF_PAIR && run->count == 1 ? "one GPU"
									     : cell->why_not;
			json_array_append_new(
				untested,
				json_pack("{so}", "gpu",
					  number_value(of_gpus ? run->gpus[i].index : 0)));
		}
	}
	if (tested)
		text_add(&coverage->tested, ", ", "%s", rule->part);
	if (!why)
		return;

	char *reason = tested ? rows_name_gpus(untested) : NULL;
	struct gap *gap = coverage->gaps;

	text_add(&reason, ": ", "%s", why);
	while (gap->reason && strcmp(gap->reason, reason) != 0)
		gap++;
	coverage->count += !gap->reason;
	free(gap->reason);
	gap->reason = reason;
	text_add(&gap->parts, ", ", "%s", rule->part);
}

static void note_parts(const struct judgement *judgement, json_t *note)
{
	const bool quick = judgement->fleet.runs[0]->kind == RUN_QUICK;
	struct coverage coverage = { 0 };

	for (const struct rule *rule = rules; rule->name; rule++)
		if (rule->part &&
		    (!quick || (rule->runs & RUN_QUICK && rule != rule_named("data"))))
			sort_part(judgement, rule, &coverage);
	note_add_line(note, "Tested", "%s.", coverage.tested ? coverage.tested : "nothing");
	free(coverage.tested);
	if (quick)
		note_add_line(note, "Not tested",
			      "A quick check leaves out the whole-memory test, the arithmetic and "
			      "the peers.");
	array_each(gap, coverage.gaps, coverage.count) {
		note_add_line(note, quick || gap > coverage.gaps ? NULL : "Not tested", "%s (%s).",
			      gap->parts, gap->reason);
		free(gap->parts);
		free(gap->reason);
	}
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
	const char *untested = "";
	const char *unprofiled = "";

	note_parts(judgement, note);
	if (run->visible.state == FACT_KNOWN && run->on_bus.value > run->visible.value)
		note_add_line(note, NULL, "The PCI bus has %g GPUs, and CUDA shows %g.",
			      run->on_bus.value, run->visible.value);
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
