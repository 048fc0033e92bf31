/* From a rule's answer to a verdict. Only this file knows of holes, busy GPUs and second tries. */
#include <math.h>

#include "base/alloc.h"
#include "base/terms.h"
#include "judge/engine/steps.h"
#include "judge/rules/answer.h"
#include "judge/rules/busy.h"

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
	return subject->rule->needs_ports && subject->run->port_list.state == state;
}

static bool is_whole(const struct subject *subject)
{
	const struct pair *pair = subject->pair;

	if (subject->rate || !subject->run)
		return true;
	if (pair)
		return !pair->push.partial && pair->pulled &&
		       (!pair->failure || pair->failure->status == STATUS_SKIPPED);
	if (subject->rule->needs_ports)
		return subject->run->port_list.state == FACT_KNOWN &&
		       !subject->run->port_list.partial;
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
	return subject->run ? subject->run->failure : NULL;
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
		.readings = subject->rate   ? subject->rate->readings
			    : subject->pair ? subject->pair->push.readings
			    : gpu           ? gpu->facts[rule->needs[0]].readings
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
	struct pair pair;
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

/* Some rates are measured once by design. Beside others, those of a measuring command suffice. */
static bool is_once_by_design(const struct subject *subject)
{
	return subject->run->kind == RUN_OTHER || (subject->rate && !subject->rate->fact);
}

/* A node is drained for a fail, so one must not be bad luck or another's doing. */
static enum verdict confirm(const struct subject *subject, struct answer *answer)
{
	bool timed = subject->rule->timed && subject->gpu;
	bool once = timed && answer->readings < 2 &&
		    !(subject->rate && !(subject->run->kind & RUN_CHECK));

	if (once && is_once_by_design(subject) && !subject->strict)
		return VERDICT_WARN;
	if (once && !is_once_by_design(subject))
		because(answer, CAUSE_NOT_TESTED, "it was not measured again");
	else if (timed && !subject->gpu->seen_idle)
		because(answer, CAUSE_ANOTHER_PROCESS,
			"nothing shows whether one was there; --limit busy=off takes it that none "
			"was");
	else if (!answer->excused)
		return VERDICT_FAIL;
	return VERDICT_UNKNOWN;
}

/* A measuring command does not wait for an idle GPU, and passes however slow that is. */
static enum verdict remark(const struct subject *subject, struct answer *answer)
{
	const struct gpu_facts *gpu = subject->gpu;
	bool unexplained = answer->cause == CAUSE_SLOW_MEMORY || answer->cause == CAUSE_HOST ||
			   answer->cause == CAUSE_IOMMU || answer->cause == CAUSE_BAD_SM;

	if (gpu && unexplained && busy_from_start(gpu, NULL))
		because(answer, CAUSE_ANOTHER_PROCESS, "one was on the GPU before the run");
	else if (gpu && unexplained && value_of(gpu, FACT_LOAD_BEFORE) > 0)
		because(answer, CAUSE_ANOTHER_PROCESS, "the GPU was %g%% busy just before the run",
			value_of(gpu, FACT_LOAD_BEFORE));
	return VERDICT_WARN;
}

static enum verdict weigh(const struct subject *subject, struct answer *answer)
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
	/* What the noise can explain gets the next milder verdict. */
	if (subject->rate && answer->value <= subject->standard.noise_pct)
		verdict = verdict == VERDICT_FAIL ? VERDICT_WARN : VERDICT_PASS;
	if (verdict != VERDICT_PASS && subject->purpose == FOR_CLOSING &&
	    subject->rule->closes == CLOSES_AS_REMARK)
		return remark(subject, answer);
	if (verdict == VERDICT_FAIL || (verdict == VERDICT_WARN && subject->strict))
		return confirm(subject, answer);
	if (subject->rule->timed && subject->gpu && !subject->rate &&
	    has_just_fallen(subject, answer))
		return VERDICT_UNKNOWN;
	return is_whole(subject) ? verdict : lacks_evidence(subject, answer);
}

static bool is_in_closing(const struct subject *subject)
{
	const struct run *run = subject->run;

	return subject->rule->closes == CLOSES_HEALTH_TESTS
		       ? run->kind == RUN_MEMORY || !strcmp(run->command, "compute")
		       : subject->rule->closes != CLOSES_NOTHING;
}

static struct cell unjudged(enum cell_state state, const char *why)
{
	return (struct cell){ .why_not = why,
			      .value = NAN,
			      .limit = NAN,
			      .state = (unsigned char)state,
			      .verdict = VERDICT_UNKNOWN };
}

const char *why_left_out(const struct run *run)
{
	return run && run->kind == RUN_QUICK ? "a quick check leaves it out"
					     : "this run does not test it";
}

struct cell cell_before(const struct subject *subject)
{
	const struct rule *rule = subject->rule;

	if (rule_is_off(rule, subject->limits))
		return unjudged(CELL_LEFT_OUT, "turned off by --limit");
	if (rule->on_demand && !subject->limits->items[rule - rules].given)
		return unjudged(CELL_LEFT_OUT, "nothing demands it");
	if (subject->run && (!(rule->runs & subject->run->kind) ||
			     (subject->purpose == FOR_CLOSING && !is_in_closing(subject))))
		return unjudged(CELL_LEFT_OUT, why_left_out(subject->run));
	return unjudged(
		CELL_EXEMPT,
		rule->subjects & (OF_PAIR | OF_PORT)
			? "it is in no pair of idle GPUs that it answers for"
			: "no other sound and idle GPU of its model has the same measurement");
}

double limit_shown(struct limit limit, double value)
{
	if (isnan(value))
		return NAN;
	return limit_judge(limit, value) == VERDICT_FAIL || isnan(limit.warn) ? limit.fail
									      : limit.warn;
}

static struct cell judge_cell(struct subject subject, struct decision *decision)
{
	const struct rule *rule = subject.rule;
	const struct answer *answer = &decision->answer;
	struct cell cell = cell_before(&subject);

	if (cell.state == CELL_LEFT_OUT)
		return cell;
	if (rule->unless && rule->unless(&subject))
		return unjudged(CELL_EXEMPT, rule->unless(&subject));
	if (needs_one_that_is(&subject, FACT_NOT_GATHERED))
		return unjudged(CELL_EXEMPT, "the version that wrote the report did not gather it");
	if (needs_one_that_is(&subject, FACT_ABSENT))
		return unjudged(CELL_LACKING, "this GPU or its driver has no figure for it");
	decision->limit = subject.limit = limit_for(&subject);

	enum verdict verdict = weigh(&subject, &decision->answer);
	double value = answer->is_gravity ? NAN : answer->value;

	if (verdict == VERDICT_WARN && subject.purpose == FOR_CLOSING && !isnan(subject.limit.warn))
		decision->limit.fail = subject.limit.fail = NAN;
	if (answer->inapplicable)
		return unjudged(rule->unless || rule->freedom == FIXED || rule->subjects != OF_GPU
					? CELL_EXEMPT
					: CELL_LACKING,
				answer->inapplicable);
	/* A measuring command needs no sensor, though a test of the memory needs its counters. */
	if (verdict == VERDICT_UNKNOWN && subject.purpose == FOR_CLOSING &&
	    rule->freedom != FIXED && rule->closes != CLOSES_ALL &&
	    !(subject.run->kind == RUN_MEMORY && rule->closes == CLOSES_HEALTH_TESTS))
		return unjudged(CELL_EXEMPT, "it has no result");
	return (struct cell){ .value = (float)value,
			      .limit = (float)limit_shown(subject.limit, value),
			      .verdict = (unsigned char)verdict,
			      .uncalibrated = subject.limit.uncalibrated };
}

void decide(const struct subject *subject, struct decision *decision)
{
	decision->cell = judge_cell(*subject, decision);
}
