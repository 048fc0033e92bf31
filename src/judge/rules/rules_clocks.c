/* The SMs and the clocks, and what holds them down. */
#include <math.h>
#include <stdio.h>

#include "judge/rules/cohort.h"
#include "judge/rules/finding.h"

/* Of the clock of other GPUs. Cards at their power limit may differ by more. */
#define SIBLING_CLOCK_SHARE 0.85
#define CAPPED_CLOCK_SHARE 0.75
#define FULL_POWER_CLOCK_SHARE 0.6
/* Of its rating. NVML's watts are a second old, so a card at its limit can show less than all. */
#define FULL_POWER_SHARE 0.75
/* A module that shares its power with a CPU moves the limit a little. */
#define POWER_LIMIT_SHARE 0.98

void judge_sm_count(const struct subject *subject, struct finding *finding)
{
	const struct gpu_facts *gpu = subject->gpu;
	double expected = fmax(gpu->profile->sms, gpu->usual_sms);

	if (!finding->limit.given)
		finding->limit.warn = expected;
	found(finding, value_of(gpu, FACT_SM_COUNT), "it has %g SMs", value_of(gpu, FACT_SM_COUNT));
	because(finding, CAUSE_FEWER_SMS,
		"GPUs of its model have %g; if MPS hides the rest, those are untested", expected);
}

void judge_memory_clock(const struct subject *subject, struct finding *finding)
{
	const struct gpu_facts *gpu = subject->gpu;
	double mhz = value_of(gpu, FACT_MEMORY_CLOCK);
	bool sagged =
		is_known(gpu, FACT_BURN_IN_MEMORY) && value_of(gpu, FACT_BURN_IN_MEMORY) < mhz;
	double pct =
		100 * (sagged ? value_of(gpu, FACT_BURN_IN_MEMORY) : mhz) / rated_memory_clock(gpu);

	found(finding, pct, "the memory clock is %.1f%% of its rating", pct);
	diagnose_device(gpu, finding);
	if (sagged && finding->cause == CAUSE_SLOW_MEMORY)
		because(finding, CAUSE_LOW_CLOCK, "it fell during the burn-in");
}

void judge_slowdown(const struct subject *subject, struct finding *finding)
{
	double pct = value_of(subject->gpu, FACT_SLOWDOWN);

	/* A window of a burn-in can last minutes, in which a sound card never slows down. */
	if (!finding->limit.given && is_known(subject->gpu, FACT_BURN_IN_SECONDS))
		finding->limit.warn = 1;
	found(finding, pct, "it slows down in %.1f%% of the readings", pct);
	diagnose_device(subject->gpu, finding);
}

/* `threshold` is the card's own, which takes the place of the usual limit. */
static void judge_heat(const struct subject *subject, struct finding *finding, const char *what,
		       double threshold)
{
	double celsius = value_of(subject->gpu, subject->rule->needs[0]);

	if (!finding->limit.given && threshold > 0)
		finding->limit.warn = threshold;
	found(finding, celsius, "under load %s at %g C", what, celsius);
	because(finding, CAUSE_HEAT, "the card slows itself down at about that");
}

void judge_temperature(const struct subject *subject, struct finding *finding)
{
	judge_heat(subject, finding, "it is", value_of(subject->gpu, FACT_SLOWDOWN_AT) - 1);
}

void judge_memory_temperature(const struct subject *subject, struct finding *finding)
{
	judge_heat(subject, finding, "its memory is", value_of(subject->gpu, FACT_MEMORY_HOT_AT));
}

void judge_power_limit(const struct subject *subject, struct finding *finding)
{
	const struct gpu_facts *gpu = subject->gpu;
	bool fell = is_known(gpu, FACT_BURN_IN_LIMIT) &&
		    value_of(gpu, FACT_BURN_IN_LIMIT) < value_of(gpu, FACT_POWER_LIMIT);
	double watts = value_of(gpu, fell ? FACT_BURN_IN_LIMIT : FACT_POWER_LIMIT);
	double usual = value_of(gpu, FACT_DEFAULT_POWER);
	double others = cohort_median(subject->node, gpu, FACT_POWER_LIMIT, NULL);

	if (!finding->limit.given)
		finding->limit.warn = floor(POWER_LIMIT_SHARE * fmax(usual, others));
	found(finding, watts, "its power limit is %g W, and %s %g W", watts,
	      others > usual ? "that of the other GPUs" : "the default", fmax(usual, others));
	because(finding, CAUSE_POWER_LIMIT, "something %s, and it holds back heavy work",
		fell ? "lowered it during the burn-in" : "has lowered it");
	if (fell)
		snprintf(finding->command, sizeof(finding->command), "check --duration %.15g",
			 value_of(gpu, FACT_BURN_IN_SECONDS));
}

/* Of what the profile and NVML say, the lesser. 0 if neither says. */
static double rating(const struct gpu_facts *gpu, double by_profile, enum fact_id by_nvml)
{
	return by_profile > 0 && is_known(gpu, by_nvml) ? fmin(by_profile, value_of(gpu, by_nvml))
							: fmax(by_profile, value_of(gpu, by_nvml));
}

static double rated_watts(const struct gpu_facts *gpu)
{
	return rating(gpu, gpu->profile->watts, FACT_DEFAULT_POWER);
}

/* NVML's watts are a second old, so only a draw that is far too low tells of a low limit. */
void judge_power(const struct subject *subject, struct finding *finding)
{
	const struct gpu_facts *gpu = subject->gpu;
	double rated = rated_watts(gpu);
	double watts = value_of(gpu, FACT_POWER);

	if (value_of(gpu, FACT_POWER_CAPPED) < 1) {
		finding->limit = (struct limit){ .warn = NAN, .fail = NAN };
		found_fault(finding, false, "its power limit does not hold it down");
	} else if (rated > 0) {
		found(finding, 100 * watts / rated,
		      "its power is capped while it draws %g W, or %.0f%% of its rating", watts,
		      100 * watts / rated);
		because(finding, CAUSE_POWER_CAP, "its model may draw %g W", rated);
	} else {
		finding->inapplicable = "its rated power is unknown";
	}
}

double highest_sm_clock(const struct gpu_facts *gpu)
{
	return rating(gpu, gpu->profile->sm_mhz, FACT_MAX_SM_CLOCK);
}

void judge_sm_clock(const struct subject *subject, struct finding *finding)
{
	const struct gpu_facts *gpu = subject->gpu;
	double most = highest_sm_clock(gpu);
	double others = cohort_median(subject->node, gpu, FACT_SM_CLOCK, NULL);
	double mhz = value_of(gpu, FACT_SM_CLOCK);
	bool capped = value_of(gpu, FACT_POWER_CAPPED) > 0;
	bool at_full_power =
		capped && value_of(gpu, FACT_POWER) >= FULL_POWER_SHARE * rated_watts(gpu);
	double share = at_full_power ? FULL_POWER_CLOCK_SHARE
		       : capped      ? CAPPED_CLOCK_SHARE
				     : SIBLING_CLOCK_SHARE;

	most = most > 0 ? most : others;
	if (!(most > 0) || gpu->integrated) {
		finding->inapplicable = "its highest SM clock is unknown";
		return;
	}
	/* A small card that draws all that it may is meant to drop its clock that far. */
	if (!finding->limit.given && at_full_power)
		finding->limit = (struct limit){ .warn = 30, .fail = 20 };
	if (!finding->limit.given)
		finding->limit.warn = fmax(finding->limit.warn, round(100 * share * others / most));
	found(finding, 100 * mhz / most, "under load its SMs run at %g MHz, or %.0f%% of %g", mhz,
	      100 * mhz / most, most);
	diagnose_device(gpu, finding);
	if (finding->cause == CAUSE_SLOW_MEMORY)
		because(finding, CAUSE_LOW_CLOCK, "NVML gives no reason");
}
