/* Asks every rule about every subject. */
#include "judge/engine/engine.h"

#include <math.h>

#include "base/alloc.h"
#include "judge/engine/blame.h"
#include "judge/engine/steps.h"
#include "judge/rules/answer.h"
#include "judge/rules/busy.h"

struct cell *cell_of(const struct judgement *judgement, const struct run *run,
		     const struct gpu_facts *gpu, const struct rule *rule)
{
	size_t row = gpu ? gpu->number : judgement->fleet.gpu_count + run->number;

	return &judgement->cells[row * rule_count + (size_t)(rule - rules)];
}

static void lay_to(struct fault *fault, const struct gpu_facts *gpu)
{
	fault->gpu = gpu;
	fault->card = gpu->card;
	fault->index = gpu->index;
}

struct fault *add_fault(struct judgement *judgement, const struct subject *subject,
			const struct decision *decision)
{
	const struct answer *answer = &decision->answer;
	struct fleet *fleet = &judgement->fleet;

	if (decision->cell.state != CELL_JUDGED || decision->cell.verdict == VERDICT_PASS)
		return NULL;

	struct fault fault = {
		.rule = subject->rule,
		.host = (size_t)(subject->host - fleet->hosts),
		.card = subject->card ? (size_t)(subject->card - fleet->cards) : NOBODY,
		.index = subject->card ? subject->card->runs[0]->index : NAN,
		.run = subject->run,
		.partner = subject->pair ? subject->pair->peer : NULL,
		.rate = subject->rate,
		.standard = subject->standard,
		.verdict = decision->cell.verdict,
		.value = answer->is_gravity ? NAN : answer->value,
		.limit = decision->limit,
		.cause = answer->cause,
		.code = answer->code,
		.text = store_copy(&fleet->store, answer->text),
		.evidence = store_copy(&fleet->store, answer->evidence),
		.stands = true,
	};

	if (subject->gpu)
		lay_to(&fault, subject->gpu);
	array_append(judgement->faults, judgement->fault_count, fault);
	return &judgement->faults[judgement->fault_count - 1];
}

void keep_worse(struct cell *cell, struct cell other, enum sense sense)
{
	bool worse = sense == BAD_UNDER ? other.value < cell->value : other.value > cell->value;

	if (isnan(other.value) || isnan(cell->value))
		worse = isnan(cell->value) == (other.verdict == VERDICT_PASS);
	if (other.verdict != cell->verdict)
		worse = other.verdict > cell->verdict;
	if (cell->state != CELL_JUDGED || (other.state == CELL_JUDGED && worse))
		*cell = other;
}

/* A GPU that could not be tested has a score of unknown cells. In a fleet, one says it all. */
static unsigned same_gap(const struct judgement *judgement, const struct subject *subject,
			 const struct decision *decision)
{
	if (judgement->purpose != FOR_FLEET || decision->cell.verdict != VERDICT_UNKNOWN ||
	    !isnan(decision->cell.value) || decision->cell.state != CELL_JUDGED)
		return 0;
	for (const struct rule *rule = rules; rule <= subject->rule; rule++) {
		unsigned number = cell_of(judgement, subject->run, subject->gpu, rule)->fault;
		const struct fault *fault = fault_numbered(judgement, number);

		if (fault && fault->verdict == VERDICT_UNKNOWN &&
		    fault->cause == decision->answer.cause)
			return number;
	}
	return 0;
}

/* The fault of a pair gets into no cell until it is known whose it is. */
static void judge(struct judgement *judgement, const struct subject *subject)
{
	const struct rule *rule = subject->rule;
	struct decision decision;

	decide(subject, &decision);
	decision.cell.fault = same_gap(judgement, subject, &decision);
	if (!decision.cell.fault && add_fault(judgement, subject, &decision)) {
		decision.cell.fault = (unsigned)judgement->fault_count;
		if (subject->pair)
			return;
	}
	keep_worse(cell_of(judgement, subject->run, subject->gpu, rule), decision.cell,
		   rule->sense);
	if (subject->pair && !decision.cell.fault)
		keep_worse(cell_of(judgement, subject->run, subject->pair->peer, rule),
			   decision.cell, rule->sense);
}

static bool has_bad_memory(const struct gpu_facts *gpu)
{
	return failure_of_data(gpu, false) ||
	       failure_from(gpu, SOURCE_CUDA, CUDA_ECC_UNCORRECTABLE);
}

/* One bad GPU spoils its pairs with all the good ones. With nothing to choose by, it is the doer.
 */
static void lay_pairs(struct judgement *judgement, const struct run *run, size_t first)
{
	scoped(graph_free) struct graph graph = graph_new(run->count);
	struct fault *faults = judgement->faults;

	for (size_t i = 0; i < run->count; i++)
		graph.ends[i].doubted = has_bad_memory(&run->gpus[i]);
	array_each(pair, run->pairs, run->pair_count)
		graph_add(&graph, (size_t)(pair->gpu - run->gpus), (size_t)(pair->peer - run->gpus),
			  false);
	for (size_t i = first; i < judgement->fault_count; i++)
		if (faults[i].partner)
			graph.edges[run_pair(run, faults[i].gpu, faults[i].partner) - run->pairs]
				.bad = true;
	blame(&graph);
	for (size_t i = first; i < judgement->fault_count; i++) {
		struct fault *fault = &faults[i];
		const struct gpu_facts *doer = fault->gpu;

		if (!fault->partner)
			continue;
		if (blame_prefers(&graph, (size_t)(doer - run->gpus),
				  (size_t)(fault->partner - run->gpus))) {
			lay_to(fault, fault->partner);
			fault->partner = doer;
		}
		keep_worse(cell_of(judgement, run, fault->gpu, fault->rule),
			   (struct cell){ .value = (float)fault->value,
					  .limit = (float)limit_shown(fault->limit, fault->value),
					  .fault = (unsigned)i + 1,
					  .verdict = (unsigned char)fault->verdict,
					  .uncalibrated = fault->limit.uncalibrated },
			   fault->rule->sense);
	}
}

static void judge_gpu(struct judgement *judgement, struct subject subject)
{
	const struct rule *rule = subject.rule;
	const struct gpu_facts *gpu = subject.gpu;
	struct standard standards[STANDARD_LIMIT];

	if (rule->subjects & OF_GPU)
		judge(judgement, &subject);
	for (size_t i = 0; rule->subjects & OF_PAIR && i < subject.run->count; i++) {
		subject.pair = run_pair(subject.run, gpu, &subject.run->gpus[i]);
		if (subject.pair &&
		    (!rule->timed || (is_paired(gpu) && is_paired(subject.pair->peer))))
			judge(judgement, &subject);
	}
	for (size_t i = 0; rule->rates && i < gpu->rate_count; i++) {
		subject.rate = &gpu->rates[i];
		subject.pair = subject.rate->pair;

		size_t count =
			rule->rates & subject.rate->of->kind ? reference(&subject, standards) : 0;

		array_each(standard, standards, count) {
			subject.standard = *standard;
			judge(judgement, &subject);
		}
	}
}

static void judge_run(struct judgement *judgement, struct subject subject)
{
	const struct run *run = subject.run;
	const size_t first = judgement->fault_count;
	struct cell before = cell_before(&subject);

	*cell_of(judgement, run, NULL, subject.rule) = before;
	array_each(gpu, run->gpus, run->count)
		*cell_of(judgement, run, gpu, subject.rule) = before;
	if (before.state == CELL_LEFT_OUT)
		return;
	if (subject.rule->subjects & OF_NODE ||
	    (subject.rule->subjects & OF_PORT && !run->port_count))
		judge(judgement, &subject);
	for (size_t i = 0; subject.rule->subjects & OF_PORT && i < run->port_count; i++) {
		subject.port = &run->ports[i];
		judge(judgement, &subject);
	}
	for (size_t i = 0; i < run->count; i++) {
		subject.gpu = &run->gpus[i];
		judge_gpu(judgement, subject);
	}
	if (run->pair_count && judgement->fault_count > first)
		lay_pairs(judgement, run, first);
}

struct limits limits_in_force(const struct judgement *judgement, const struct run *run)
{
	struct limits limits = { 0 };

	limits_of_run(&limits, run, &(struct error){ 0 });
	for (size_t i = 0; i < RULE_LIMIT; i++)
		if (judgement->limits.items[i].given && !limits.items[i].in_contract)
			limits.items[i] = judgement->limits.items[i];
	return limits;
}

static void judge_runs(struct judgement *judgement, struct subject subject)
{
	const struct fleet *fleet = &judgement->fleet;

	for (size_t i = 0; i < fleet->run_count; i++) {
		struct limits limits = limits_in_force(judgement, fleet->runs[i]);

		busy_assess(fleet->runs[i], &limits);
	}
	survey_rates(judgement);
	for (size_t i = 0; i < fleet->run_count; i++) {
		const struct run *run = subject.run = fleet->runs[i];
		struct limits limits = limits_in_force(judgement, run);

		subject.limits = &limits;
		subject.host = &fleet->hosts[run->host];
		subject.strict = judgement->strict || run->criteria.strict;
		subject.others_may_run = run_gpu_total(run) > (double)run->count;
		array_each(gpu, run->gpus, run->count)
			subject.others_may_run |= *gpu->busy != '\0';
		for (subject.rule = rules; subject.rule->name; subject.rule++)
			judge_run(judgement, subject);
	}
}

static void judge_whole(struct judgement *judgement, struct subject subject, enum subject_kind kind)
{
	struct decision decision;

	for (subject.rule = rules; subject.rule->name; subject.rule++) {
		if (!(subject.rule->subjects & kind))
			continue;
		decide(&subject, &decision);
		add_fault(judgement, &subject, &decision);
	}
}

static void judge_fleet(struct judgement *judgement, struct subject subject)
{
	struct fleet *fleet = &judgement->fleet;
	size_t silent = 0;

	array_each(host, fleet->hosts, fleet->host_count) {
		subject.host = host;
		if (host->run_count || silent++ < SILENT_HOST_LIMIT)
			judge_whole(judgement, subject, OF_HOST);
		else
			host->verdict = VERDICT_UNKNOWN;
	}
	array_each(card, fleet->cards, fleet->card_count) {
		subject.card = card;
		subject.host = &fleet->hosts[card->host];
		judge_whole(judgement, subject, OF_CARD);
	}
}

static void sum_up(struct judgement *judgement)
{
	struct fleet *fleet = &judgement->fleet;

	array_each(fault, judgement->faults, judgement->fault_count) {
		enum verdict own = fault_weight(fault);
		struct host *host = &fleet->hosts[fault->host];

		if (!fault->stands)
			continue;
		judgement->verdict = verdict_worse(judgement->verdict, fault->verdict);
		host->verdict = verdict_worse(host->verdict, own);
		if (fault->card != NOBODY)
			fleet->cards[fault->card].verdict =
				verdict_worse(fleet->cards[fault->card].verdict, own);
	}
}

void engine_judge(struct judgement *judgement)
{
	const struct fleet *fleet = &judgement->fleet;
	struct subject subject = { .fleet = fleet,
				   .purpose = judgement->purpose,
				   .limits = &judgement->limits,
				   .strict = judgement->strict };

	judgement->cells =
		xcalloc((fleet->gpu_count + fleet->run_count) * rule_count, sizeof(struct cell));
	judge_runs(judgement, subject);
	apply_history(judgement);
	explain_outliers(judgement);
	sum_up(judgement);
	judge_network(judgement, subject);
	judge_groups(judgement, subject);
	judge_demands(judgement, subject);
	find_shared(judgement);
	sum_up(judgement);
	if (judgement->purpose == FOR_FLEET)
		judge_fleet(judgement, subject);
	sum_up(judgement);
}

int engine_judge_report(struct judgement *judgement, const json_t *report, struct error *err)
{
	struct run *run = run_decode(report, &judgement->fleet.store);

	fleet_add(&judgement->fleet, run);
	if (limits_of_run(&(struct limits){ 0 }, run, err) < 0)
		return -1;
	fleet_arrange(&judgement->fleet, NULL, NULL);
	engine_judge(judgement);
	return 0;
}

void judgement_free(struct judgement *judgement)
{
	fleet_free(&judgement->fleet);
	free(judgement->cells);
	free(judgement->faults);
	free(judgement->rates);
	*judgement = (struct judgement){ 0 };
}
