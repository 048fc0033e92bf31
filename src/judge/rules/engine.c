#include "judge/rules/engine.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/terms.h"
#include "judge/rules/answer.h"
#include "judge/rules/busy.h"
#include "judge/rules/cohort.h"

static bool has_hole(const struct gpu_facts *gpu, enum fact_id id)
{
	return gpu->facts[id].state == FACT_MISSING || gpu->facts[id].partial;
}

/* The first fact of the rule that is not whole, or FACT_NONE. */
static enum fact_id first_hole(const struct subject *subject)
{
	const struct rule *rule = subject->rule;

	for (size_t i = 0; subject->gpu && i < 2 * (size_t)NEEDS_LIMIT; i++) {
		enum fact_id id = i < NEEDS_LIMIT ? rule->needs[i] : rule->uses[i - NEEDS_LIMIT];

		if (id && has_hole(subject->gpu, id))
			return id;
	}
	return FACT_NONE;
}

static bool needs_one_that_is(const struct subject *subject, enum fact_state state)
{
	for (const enum fact_id *id = subject->rule->needs; subject->gpu && *id; id++)
		if (subject->gpu->facts[*id].state == state)
			return true;
	return subject->rule->needs_ports && subject->node->port_list.state == state;
}

static bool is_whole(const struct subject *subject)
{
	const struct pair_facts *pair = subject->pair;

	if (pair)
		return !pair->push.partial && pair->pulled &&
		       (!pair->failure || pair->failure->status == STATUS_SKIPPED);
	if (subject->rule->needs_ports)
		return subject->node->port_list.state == FACT_KNOWN &&
		       !subject->node->port_list.partial;
	return !first_hole(subject);
}

/* The failure that best explains why evidence is missing, or NULL. */
static const struct failure *failure_behind(const struct subject *subject, enum fact_id hole)
{
	const struct gpu_facts *gpu = subject->gpu;

	if (subject->pair && subject->pair->failure)
		return subject->pair->failure;
	for (size_t i = 0; gpu && hole && i < gpu->failure_count; i++)
		if (gpu->failures[i].rows == fact_rows(hole))
			return &gpu->failures[i];
	if (gpu && failure_of_test(gpu))
		return failure_of_test(gpu);
	if (gpu && gpu->failure_count && !gpu->finished)
		return gpu->failures;
	return subject->node->failure;
}

static enum verdict lacks_evidence(const struct subject *subject, struct answer *answer)
{
	const struct gpu_facts *gpu = subject->gpu;
	enum fact_id hole = first_hole(subject);
	const struct failure *failure = failure_behind(subject, hole);

	found(answer, NAN, "no result for %s", subject->rule->name);
	answer->code = failure ? failure->code : 0;
	if (gpu && *gpu->busy)
		because(answer, CAUSE_ANOTHER_PROCESS, "%s", gpu->busy);
	else if (gpu && gpu->flaw)
		because(answer, CAUSE_BAD_REPORT, "%s", gpu->flaw);
	else if (failure)
		because(answer,
			failure->source == SOURCE_NVML && failure->status != STATUS_TIMEOUT
				? CAUSE_NO_SENSORS
				: CAUSE_NOT_TESTED,
			"%s", failure->reason);
	else if (gpu && hole && fact_rows(hole) == ROWS_LINK && gpu->finished)
		because(answer, CAUSE_NO_SENSORS,
			"the link carries more than it could, or nothing describes it");
	else if (subject->rule->needs_ports)
		because(answer, CAUSE_NOT_TESTED,
			"a network port could not be read before the run and after it");
	else if (gpu && hole && gpu->finished)
		because(answer, CAUSE_NOT_TESTED, "a reading of %s is missing", fact_key(hole));
	else
		because(answer, CAUSE_NOT_TESTED, "the run did not get that far");
	return VERDICT_UNKNOWN;
}

static struct limit limit_of(const struct subject *subject, const struct answer *answer)
{
	static const struct limit of_gravity = { FAULT_MINOR, FAULT_MAJOR, .sense = BAD_FROM };

	return answer->is_gravity ? of_gravity : subject->limit;
}

/* What the rule's function says, before anything is asked of its evidence. */
static enum verdict ask(const struct subject *subject, struct answer *answer)
{
	const struct rule *rule = subject->rule;
	const struct gpu_facts *gpu = subject->gpu;

	*answer = (struct answer){
		.value = NAN,
		.readings = subject->pair ? subject->pair->push.readings
			    : gpu         ? gpu->facts[rule->needs[0]].readings
					  : 0,
	};
	if (needs_one_that_is(subject, FACT_MISSING) ||
	    (rule->timed && gpu && (*gpu->busy || gpu->flaw)))
		return VERDICT_UNKNOWN;
	rule->judge(subject, answer);
	return limit_judge(limit_of(subject, answer), answer->value);
}

/* A rate is measured a third time only after a fall that is more than noise. */
static bool has_fallen(struct fact fact, bool in_memory)
{
	double share = fact.bytes == 0 ? 1 : in_memory ? FALL_SHARE : LINK_FALL_SHARE;

	return fact.latest < share * fact.value;
}

/* Asks again with the last reading of each fact, if any has fallen. True if that would fail. */
static bool has_just_fallen(const struct subject *subject, struct answer *answer)
{
	struct subject later = *subject;
	struct answer second;
	struct gpu_facts gpu;
	struct pair_facts pair;
	bool fell = subject->pair && has_fallen(subject->pair->push, false);

	for (const enum fact_id *id = subject->rule->needs; *id; id++)
		fell |= has_fallen(subject->gpu->facts[*id], *id <= FACT_DRIVER_COPY);
	if (!fell)
		return false;
	if (subject->pair) {
		pair = *subject->pair;
		pair.push.value = pair.push.latest;
		later.pair = &pair;
	} else {
		gpu = *subject->gpu;
		for (size_t i = 0; i < FACT_COUNT; i++)
			gpu.facts[i].value = gpu.facts[i].latest;
		later.gpu = &gpu;
	}
	later.limit = limit_for(&later);
	if (ask(&later, &second) != VERDICT_FAIL || second.inapplicable)
		return false;
	*answer = second;
	because(answer, CAUSE_NOT_TESTED, "it fell during the run, and was not measured again");
	return true;
}

/* A node is drained for a fail, so one must not be bad luck or another's doing. */
static enum verdict confirm(const struct subject *subject, struct answer *answer)
{
	if (subject->rule->timed && answer->readings < 2)
		because(answer, CAUSE_NOT_TESTED, "it was not measured again");
	else if (subject->rule->timed && !subject->gpu->seen_idle)
		because(answer, CAUSE_ANOTHER_PROCESS,
			"nothing shows whether one was there; --limit busy=off takes it that none "
			"was");
	else if (!answer->excused)
		return VERDICT_FAIL;
	return VERDICT_UNKNOWN;
}

/* The only way to a pass. */
static enum verdict decide(const struct subject *subject, struct answer *answer)
{
	enum verdict verdict = ask(subject, answer);

	/* Even to be let off takes whole evidence. */
	if (answer->inapplicable && !is_whole(subject)) {
		answer->inapplicable = NULL;
		return lacks_evidence(subject, answer);
	}
	if (answer->inapplicable)
		return VERDICT_UNKNOWN;
	if (verdict == VERDICT_UNKNOWN)
		return *answer->evidence && *answer->text ? verdict
							  : lacks_evidence(subject, answer);
	if (verdict == VERDICT_FAIL || (verdict == VERDICT_WARN && subject->criteria->strict))
		return confirm(subject, answer);
	if (subject->rule->timed && has_just_fallen(subject, answer))
		return VERDICT_UNKNOWN;
	return is_whole(subject) ? verdict : lacks_evidence(subject, answer);
}

static const char *exemption(const struct subject *subject, bool *lacking)
{
	const struct rule *rule = subject->rule;

	if (rule_is_off(rule, &subject->criteria->limits))
		return "turned off by --limit";
	if (!(rule->runs & subject->node->kind))
		return subject->node->kind == RUN_QUICK ? "a quick check leaves it out"
							: "this run does not test it";
	if (rule->unless && rule->unless(subject))
		return rule->unless(subject);
	if (needs_one_that_is(subject, FACT_NOT_GATHERED))
		return "the version that wrote the report did not gather it";
	*lacking = needs_one_that_is(subject, FACT_ABSENT);
	return *lacking ? "this GPU or its driver has no figure for it" : NULL;
}

static struct cell judge_cell(struct subject subject)
{
	struct cell cell = { .rule = subject.rule,
			     .gpu = subject.gpu,
			     .verdict = VERDICT_UNKNOWN,
			     .value = NAN,
			     .limit = NAN };
	struct answer answer;

	cell.not_judged = exemption(&subject, &cell.lacking);
	if (cell.not_judged)
		return cell;
	subject.limit = limit_for(&subject);
	cell.verdict = decide(&subject, &answer);
	cell.not_judged = answer.inapplicable;
	cell.lacking = answer.inapplicable && !subject.rule->unless && !subject.pair &&
		       subject.rule->freedom != FIXED;
	if (cell.not_judged)
		return cell;
	cell.bounds = subject.limit;
	cell.value = answer.is_gravity ? NAN : answer.value;
	cell.limit = isnan(cell.value) ? NAN
		     : limit_judge(subject.limit, cell.value) == VERDICT_FAIL ||
				     isnan(subject.limit.warn)
			     ? subject.limit.fail
			     : subject.limit.warn;
	cell.uncalibrated = subject.limit.uncalibrated;
	if (cell.verdict != VERDICT_PASS)
		cell.finding = memcpy(xcalloc(1, sizeof(answer)), &answer, sizeof(answer));
	return cell;
}

/* A fault has no value, and is graver than any. */
static bool is_worse(const struct cell *cell, const struct cell *than)
{
	if (cell->not_judged || than->not_judged)
		return than->not_judged;
	if (cell->verdict != than->verdict)
		return cell->verdict > than->verdict;
	if (isnan(cell->value) || isnan(than->value))
		return isnan(than->value) == (cell->verdict == VERDICT_PASS);
	return cell->rule->sense == BAD_UNDER ? cell->value < than->value
					      : cell->value > than->value;
}

static void lay_to(struct cell *own, const struct cell *of_pair, const struct gpu_facts *other)
{
	const struct gpu_facts *gpu = own->gpu;

	if (!is_worse(of_pair, own))
		return;
	free(own->finding);
	*own = *of_pair;
	own->gpu = gpu;
	if (!of_pair->finding)
		return;
	own->finding =
		memcpy(xcalloc(1, sizeof(*own->finding)), of_pair->finding, sizeof(*own->finding));
	own->finding->partner = other;
}

/* The cell of each GPU, at `stride` from the next, becomes that of its worst pair. */
static void judge_pairs(struct subject subject, struct cell *cells, size_t stride)
{
	const struct node_facts *node = subject.node;
	autofree unsigned *bad = xcalloc(node->count, sizeof(*bad));

	/* The first time round only counts the bad pairs, for the second to lay the blame by. */
	for (size_t i = 0; i < 2 * node->pair_count; i++) {
		const struct pair_facts *pair = &node->pairs[i % node->pair_count];
		size_t own = (size_t)(pair->gpu - node->gpus);
		size_t other = (size_t)(pair->peer - node->gpus);

		if (!is_paired(pair->gpu) || !is_paired(pair->peer))
			continue;
		subject.gpu = pair->gpu;
		subject.pair = pair;

		struct cell cell = judge_cell(subject);
		bool good = cell.verdict == VERDICT_PASS || cell.not_judged;

		if (i < node->pair_count) {
			bad[own] += !good;
			bad[other] += !good;
		} else {
			bool doer = pair_culprit(pair, bad[own], bad[other]) == pair->gpu;

			if (good || doer)
				lay_to(&cells[own * stride], &cell, pair->peer);
			if (good || !doer)
				lay_to(&cells[other * stride], &cell, pair->gpu);
		}
		free(cell.finding);
	}
}

static struct cell first_cell(const struct subject *subject)
{
	struct cell cell = { .rule = subject->rule,
			     .gpu = subject->gpu,
			     .verdict = VERDICT_UNKNOWN };

	if (subject->rule->subjects & (OF_GPU | OF_NODE) ||
	    (subject->rule->subjects & OF_PORT && !subject->node->port_count))
		return judge_cell(*subject);
	cell.not_judged = exemption(subject, &cell.lacking);
	if (!cell.not_judged)
		cell.not_judged = "it is in no pair of idle GPUs that it answers for";
	for (size_t i = 0; subject->rule->subjects & OF_PORT && i < subject->node->port_count;
	     i++) {
		struct subject one = *subject;

		one.port = &subject->node->ports[i];

		struct cell of_port = judge_cell(one);

		lay_to(&cell, &of_port, NULL);
		free(of_port.finding);
	}
	return cell;
}

static bool prepare(struct node_facts *node, const struct criteria *criteria)
{
	size_t count = node->count + criteria->baseline.count;
	autofree struct gpu_facts **gpus = xcalloc(count, sizeof(void *));
	bool shared = node_gpu_total(node) > (double)node->count;

	busy_assess(node, &criteria->limits);
	for (size_t i = 0; i < count; i++) {
		gpus[i] = i < node->count ? &node->gpus[i]
					  : &criteria->baseline.gpus[i - node->count];
		shared |= *gpus[i]->busy != '\0';
	}
	cohort_survey(gpus, count, 0);
	cohort_survey_pairs(node);
	return shared;
}

struct cells engine_judge(struct node_facts *node, const struct criteria *criteria)
{
	struct subject subject = { .criteria = criteria,
				   .node = node,
				   .others_may_run = prepare(node, criteria) };
	struct cells cells = { 0 };

	for (size_t i = 0; i < node->count; i++) {
		subject.gpu = &node->gpus[i];
		for (subject.rule = rules; subject.rule->name; subject.rule++)
			if (subject.rule->subjects & (OF_GPU | OF_PAIR))
				array_append(cells.items, cells.count, first_cell(&subject));
	}
	for (size_t i = 0; node->count && i < cells.count / node->count; i++) {
		subject.rule = cells.items[i].rule;
		if (subject.rule->subjects & OF_PAIR)
			judge_pairs(subject, &cells.items[i], cells.count / node->count);
	}
	subject.gpu = NULL;
	for (subject.rule = rules; subject.rule->name; subject.rule++)
		if (subject.rule->subjects & (OF_NODE | OF_PORT))
			array_append(cells.items, cells.count, first_cell(&subject));
	return cells;
}

void cells_free(struct cells *cells)
{
	for (size_t i = 0; i < cells->count; i++)
		free(cells->items[i].finding);
	free(cells->items);
}

const struct cell *cells_gravest(const struct cells *cells, const struct gpu_facts *gpu)
{
	const struct cell *gravest = NULL;

	array_each(cell, cells->items, cells->count)
		if (!cell->not_judged && (!gpu || cell->gpu == gpu) &&
		    (!gravest || cell->verdict > gravest->verdict))
			gravest = cell;
	return gravest;
}

enum verdict cells_verdict(const struct cells *cells, const struct gpu_facts *gpu)
{
	const struct cell *gravest = cells_gravest(cells, gpu);

	return gravest ? gravest->verdict : VERDICT_UNKNOWN;
}
