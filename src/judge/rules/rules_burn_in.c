/* The burn-in: whether it loaded the GPU, and what the GPU lost in it. */
#include <math.h>

#include "judge/rules/answer.h"

/* The copies of a burn-in take about 13% of the SMs' time, and a slow host starts fewer. */
#define LOST_WORK_PCT 15
/* Of its limit, which a card that is capped draws nearly all of. */
#define AT_LIMIT_PCT 90

bool had_burn_in(const struct subject *subject)
{
	return is_known(subject->gpu, FACT_BURN_IN_SECONDS);
}

const char *unless_no_burn_in(const struct subject *subject)
{
	return had_burn_in(subject) ? NULL : "there was no --duration";
}

/* By how much its work in each clock fell. */
static double lost_work_pct(const struct gpu_facts *gpu)
{
	double rate = value_of(gpu, FACT_BURN_IN_WORST) / value_of(gpu, FACT_BURN_IN_BEST);
	double clock = value_of(gpu, FACT_BURN_IN_CLOCK) / value_of(gpu, FACT_BURN_IN_TOP_CLOCK);

	return 100 * (1 - rate / clock);
}

bool lost_work(const struct subject *subject)
{
	return lost_work_pct(subject->gpu) >= LOST_WORK_PCT;
}

static double power_limit(const struct gpu_facts *gpu)
{
	return value_of(gpu,
			is_known(gpu, FACT_BURN_IN_LIMIT) ? FACT_BURN_IN_LIMIT : FACT_POWER_LIMIT);
}

static double power_pct(const struct gpu_facts *gpu)
{
	return 100 * value_of(gpu, FACT_BURN_IN_WATTS) / power_limit(gpu);
}

bool was_capped_in_burn_in(const struct subject *subject)
{
	return value_of(subject->gpu, FACT_BURN_IN_CAPPED) >= 1;
}

bool burns_at_its_limit(const struct subject *subject)
{
	return was_capped_in_burn_in(subject) && power_pct(subject->gpu) >= AT_LIMIT_PCT &&
	       value_of(subject->gpu, FACT_SLOWDOWN) == 0;
}

void judge_burn_in(const struct subject *subject, struct answer *answer)
{
	const struct gpu_facts *gpu = subject->gpu;
	double own = value_of(gpu, FACT_BURN_IN_BEST);
	double others = value_of(gpu, FACT_BURN_IN_PARTIAL) > 0
				? 0
				: others_median(subject, FACT_BURN_IN_BEST);
	double below = 100 * (1 - value_of(gpu, FACT_BURN_IN_WORST) / fmax(own, others));

	found(answer, below, "in the burn-in its rate fell to %.0f TFLOP/s, %.0f%% below %s",
	      value_of(gpu, FACT_BURN_IN_WORST), below,
	      others > own ? "other GPUs of its model" : "its best");
	diagnose_device(gpu, answer);
	if (lost_work(subject))
		because(answer, CAUSE_BAD_SM, "its work in each clock fell by %.0f%%",
			lost_work_pct(gpu));
	else if (answer->cause == CAUSE_SLOW_MEMORY)
		because(answer, CAUSE_LOW_CLOCK, "its SMs ran at %.0f MHz at the least",
			value_of(gpu, FACT_BURN_IN_CLOCK));
}

void judge_burn_in_power(const struct subject *subject, struct answer *answer)
{
	const struct gpu_facts *gpu = subject->gpu;

	if (gpu->slice || gpu->integrated)
		answer->inapplicable = "it shares its power limit";
	found(answer, power_pct(gpu),
	      "the burn-in drew %.0f W, or %.0f%% of its power limit of %g W",
	      value_of(gpu, FACT_BURN_IN_WATTS), power_pct(gpu), power_limit(gpu));
	if (was_capped_in_burn_in(subject))
		because(answer, CAUSE_POWER_BRAKE, "its power was capped well below that limit");
	else
		because(answer, CAUSE_LIGHT_LOAD, "that is no test of its power or its cooling");
	answer->excused = true;
}

void judge_burn_in_load(const struct subject *subject, struct answer *answer)
{
	found_fault(answer, minor_if(value_of(subject->gpu, FACT_BURN_IN_PARTIAL) > 0),
		    "the burn-in's load was partial");
	because(answer, CAUSE_PARTIAL_LOAD, "gpusol's own kernels fall short of this card's rate");
}

void judge_burn_in_memory(const struct subject *subject, struct answer *answer)
{
	const struct gpu_facts *gpu = subject->gpu;
	double worst = value_of(gpu, FACT_BURN_IN_COPY);
	double best = fmax(value_of(gpu, FACT_BURN_IN_TOP_COPY), value_of(gpu, FACT_MEDIAN_REGION));

	found(answer, 100 * (1 - worst / best),
	      "in the burn-in its copies fell from %.0f GB/s to %.0f", best, worst);
	diagnose_device(gpu, answer);
}

/* A link with little to carry may slow down, but it keeps its lanes. */
void judge_burn_in_link(const struct subject *subject, struct answer *answer)
{
	const struct gpu_facts *gpu = subject->gpu;
	double speed = value_of(gpu, FACT_BURN_IN_SPEED);
	double width = value_of(gpu, FACT_BURN_IN_WIDTH);

	if (!is_known(gpu, FACT_WIDTH) || speed == 0 || width == 0)
		answer->inapplicable = "nothing describes its PCIe link";
	found_fault(answer,
		    width < value_of(gpu, FACT_WIDTH) ? FAULT_MAJOR
						      : minor_if(speed < value_of(gpu, FACT_SPEED)),
		    "in the burn-in the link fell to Gen%g x%g", speed, width);
	because(answer, CAUSE_LINK_ERRORS, "before that it ran at Gen%g x%g",
		value_of(gpu, FACT_SPEED), value_of(gpu, FACT_WIDTH));
}
