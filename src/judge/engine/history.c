/* A fault stands until that item is tested as hard again on that card. */
#include <math.h>

#include "base/alloc.h"
#include "judge/engine/steps.h"
#include "judge/rules/reference.h"

/* Of the memory or the time of an earlier test, which no two runs match exactly. */
#define SAME_EFFORT_SHARE 0.95

static bool does_as_much(const struct gpu_facts *gpu, const struct gpu_facts *before,
			 enum fact_id id)
{
	return value_of(gpu, id) >= SAME_EFFORT_SHARE * value_of(before, id);
}

/* Whether the later run gave the fault as much room to show. `gpu` is NULL for the node. */
static bool tests_as_hard(const struct run *later, const struct gpu_facts *gpu,
			  const struct fault *fault)
{
	const struct rule *rule = fault->rule;
	const struct run *run = fault->run;

	if (later->command != run->command && !(later->kind & RUN_CHECK && run->kind != RUN_OTHER))
		return false;
	if (gpu && rule_needs_time(rule) && !does_as_much(gpu, fault->gpu, FACT_SOAK_SECONDS))
		return false;
	if (!rule->thorough)
		return true;
	if (later->kind < run->kind)
		return false;
	if (gpu)
		return does_as_much(gpu, fault->gpu, FACT_COVERED_BYTES);
	return (double)later->count >=
	       fmin(run->count ? (double)run->count : INFINITY, later->visible.value);
}

/* A looser limit is a waiver, so the later value is held to the earlier run's. */
static bool has_mended(const struct fault *fault, double value)
{
	return isnan(value) || isnan(fault->value) ||
	       limit_judge(fault->limit, value) < limit_judge(fault->limit, fault->value);
}

/* `gpu` is the card in the later run, or NULL for the node. */
static bool clears(const struct judgement *judgement, const struct run *later,
		   const struct gpu_facts *gpu, const struct fault *fault)
{
	const struct rule *rule = fault->rule;
	const struct cell *cell = cell_of(judgement, later, gpu, rule);
	double count =
		rule->needs_ports ? later->criteria.expect_nics : later->criteria.expect_gpus;

	if (!run_is_later(later, fault->run) || !tests_as_hard(later, gpu, fault) ||
	    (fault->partner && !judgement->fleet.cards[fault->partner->card].gone &&
	     !run_find_card(later, fault->partner->card)))
		return false;
	/* If it is still unknown, the later run says so itself. */
	if (fault->verdict == VERDICT_UNKNOWN)
		return cell->state != CELL_LEFT_OUT;
	if (cell->state != CELL_JUDGED || cell->verdict == VERDICT_UNKNOWN)
		return false;
	return cell->verdict >= fault->verdict || (rule->option && count > 0) ||
	       has_mended(fault, cell->value);
}

/* A rate gives way to a newer one that reaches what it was held to, or has a fault of its own. */
static bool is_superseded(const struct judgement *judgement, const struct fault *fault)
{
	const struct rate *newest = fault->rate->newest;

	if (!run_is_later(newest->gpu->run, fault->run))
		return false;

	const struct fault *own =
		fault_numbered(judgement, newest->faults[fault->rule->looks_back]);

	return fault->verdict == VERDICT_UNKNOWN || (own && own->verdict >= fault->verdict) ||
	       has_mended(fault, pct_below(newest->value, fault->standard.value));
}

/* Wrong results and fatal errors come and go, so no number of passes says that one is over. */
static bool is_cleared_on(const struct judgement *judgement, const struct card *card,
			  const struct fault *fault)
{
	if (fault->rate)
		return is_superseded(judgement, fault);
	if (fault->rule->lasting && fault->verdict == VERDICT_FAIL)
		return false;
	for (size_t i = 0; i < card->count && card->runs[i] != fault->gpu; i++)
		if (clears(judgement, card->runs[i]->run, card->runs[i], fault))
			return true;
	return false;
}

static void apply_to_node(const struct judgement *judgement, struct fault *fault)
{
	const struct host *host = &judgement->fleet.hosts[fault->host];

	for (size_t i = 0; fault->stands && host->runs[i] != fault->run; i++)
		fault->stands = !clears(judgement, host->runs[i], NULL, fault) ||
				!runs_share_machine(host->runs[i], fault->run);
	fault->earlier = run_is_later(host->runs[0], fault->run);
}

/* The failures of a card that has moved go with it. A pass after an operator's word is still due.
 */
static void apply_to_card(struct judgement *judgement, struct fault *fault)
{
	struct card *card = &judgement->fleet.cards[fault->card];
	bool cleared = fault->run->started < card->cleared_until;

	fault->stands = !is_cleared_on(judgement, card, fault);
	if (card->gone) {
		if (fault->stands && fault->verdict == VERDICT_FAIL && !card->failed)
			card->failed = fault->text;
		fault->stands &=
			fault->verdict == VERDICT_FAIL && card->heir != NOBODY && !fault->rate;
		if (!fault->stands)
			return;
		fault->card = card->heir;
		card = &judgement->fleet.cards[card->heir];
		fault->host = card->host;
		fault->index = card->runs[0]->index;
		fault->stands = !is_cleared_on(judgement, card, fault);
	}
	fault->earlier = run_is_later(card->runs[0]->run, fault->run);
	fault->stands &= !(cleared && fault->earlier);
	if (cleared && fault->verdict == VERDICT_FAIL) {
		fault->verdict = VERDICT_UNKNOWN;
		fault->cause = CAUSE_NOT_TESTED;
		fault->evidence = "the card was cleared, and has not been tested since";
	}
}

/* The engine owns the rates, which a fault only points to. */
static void note_on_rate(const struct judgement *judgement, const struct fault *fault)
{
	struct rate *rate = &fault->rate->gpu->rates[fault->rate - fault->rate->gpu->rates];
	unsigned *number = &rate->faults[fault->rule->looks_back];

	if (!*number || fault->verdict >= fault_numbered(judgement, *number)->verdict)
		*number = (unsigned)(fault - judgement->faults) + 1;
}

void apply_history(struct judgement *judgement)
{
	array_each(fault, judgement->faults, judgement->fault_count)
		if (fault->rate)
			note_on_rate(judgement, fault);
	array_each(fault, judgement->faults, judgement->fault_count)
		if (fault->gpu)
			apply_to_card(judgement, fault);
		else
			apply_to_node(judgement, fault);
}
