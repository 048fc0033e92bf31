/* The arithmetic: its results, its work in each clock, and the clock that it sustains. */
#include <math.h>

#include "base/alloc.h"
#include "judge/rules/answer.h"

static void report_wrong_results(const struct gpu_facts *gpu, const struct failure *first,
				 struct answer *answer)
{
	autofree char *others = xstrdup("");
	double wrong = 0;
	unsigned count = 0;

	for (const struct failure *failure = first; failure < gpu->failures + gpu->failure_count;
	     failure++) {
		if (failure->source != SOURCE_ARITHMETIC)
			continue;
		wrong += fmax((double)failure->code, 1);
		if (count++ && count <= 4)
			text_add(&others, "", "; then %s", failure->reason);
	}
	found(answer, wrong, "%s", first->reason);
	because(answer, CAUSE_BAD_SM, "%.0f wrong result%s in all%s", wrong, plural(wrong), others);
}

void judge_arithmetic(const struct subject *subject, struct answer *answer)
{
	const struct gpu_facts *gpu = subject->gpu;
	const struct failure *failure = failure_from(gpu, SOURCE_ARITHMETIC, 0);

	if (failure) {
		report_wrong_results(gpu, failure, answer);
	} else if (gpu->facts[FACT_TESTED_SMS].state == FACT_NOT_GATHERED) {
		answer->inapplicable = "the run did not test it";
	} else if (value_of(gpu, FACT_MISSED_SMS) > 0) {
		found(answer, NAN, "%g of its SMs could not be reached",
		      value_of(gpu, FACT_MISSED_SMS));
		because(answer, CAUSE_NOT_TESTED,
			"the others computed rightly; MPS can keep a process off some");
	} else {
		found(answer, 0, "no wrong result");
	}
}

void judge_slow_sm(const struct subject *subject, struct answer *answer)
{
	const struct gpu_facts *gpu = subject->gpu;

	found(answer, value_of(gpu, FACT_SLOWEST_SM_PCT),
	      "SM %g takes %.1f%% more cycles than the median for %s",
	      value_of(gpu, FACT_SLOWEST_SM), value_of(gpu, FACT_SLOWEST_SM_PCT), gpu->slow_kind);
	because(answer, CAUSE_BAD_SM, "all SMs do the same work, and this was its best run");
}

bool is_calibrated(const struct subject *subject)
{
	return subject->gpu->profile->figures == FIGURES_OURS;
}

void judge_compute_rate(const struct subject *subject, struct answer *answer)
{
	enum fact_id share = subject->rule->needs[0];
	double pct = value_of(subject->gpu, share);

	found(answer, pct, "%s gets %.1f%% of the peak at its clock",
	      subject->gpu->weak_kinds[share == FACT_TENSOR_PCT], pct);
	diagnose_arithmetic(answer);
}

void judge_compute_clock(const struct subject *subject, struct answer *answer)
{
	found_sm_clock(subject, answer, "at full arithmetic");
}
