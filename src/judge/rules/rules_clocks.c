/* The SMs and the clocks, and what holds them down. */
#include <math.h>

#include "judge/rules/answer.h"

/* Of its rating. NVML's watts are a second old, so a card at its limit can show far less. */
#define FULL_POWER_SHARE 0.75
#define FULL_LOAD_SHARE 0.25

double expected_sms(const struct subject *subject)
{
	return fmax(subject->gpu->profile->sms, others_most(subject, FACT_SM_COUNT));
}

void judge_sm_count(const struct subject *subject, struct answer *answer)
{
	double sms = value_of(subject->gpu, FACT_SM_COUNT);

	found(answer, sms, "it has %g SMs", sms);
	because(answer, CAUSE_FEWER_SMS,
		"GPUs of its model have %g; if MPS hides the rest, those are untested",
		expected_sms(subject));
}

bool has_gddr(const struct subject *subject)
{
	return subject->gpu->profile->gddr;
}

void judge_memory_clock(const struct subject *subject, struct answer *answer)
{
	const struct gpu_facts *gpu = subject->gpu;
	double mhz = value_of(gpu, FACT_MEMORY_CLOCK);
	bool sagged =
		is_known(gpu, FACT_BURN_IN_MEMORY) && value_of(gpu, FACT_BURN_IN_MEMORY) < mhz;
	double pct =
		100 * (sagged ? value_of(gpu, FACT_BURN_IN_MEMORY) : mhz) / rated_memory_clock(gpu);

	found(answer, pct, "the memory clock is %.1f%% of its rating", pct);
	diagnose_device(gpu, answer);
	if (sagged && answer->cause == CAUSE_SLOW_MEMORY)
		because(answer, CAUSE_LOW_CLOCK, "it fell during the burn-in");
}

void judge_slowdown(const struct subject *subject, struct answer *answer)
{
	double pct = value_of(subject->gpu, FACT_SLOWDOWN);

	found(answer, pct, "it slows down in %.1f%% of the readings", pct);
	diagnose_device(subject->gpu, answer);
}

double hottest_gpu(const struct subject *subject)
{
	return value_of(subject->gpu, FACT_SLOWDOWN_AT) - 1;
}

double hottest_memory(const struct subject *subject)
{
	return value_of(subject->gpu, FACT_MEMORY_HOT_AT);
}

void judge_heat(const struct subject *subject, struct answer *answer)
{
	enum fact_id sensor = subject->rule->needs[0];
	double celsius = value_of(subject->gpu, sensor);

	found(answer, celsius, "under load %s is at %g C",
	      sensor == FACT_MEMORY_HEAT ? "its memory" : "it", celsius);
	because(answer, CAUSE_HEAT, "the card slows itself down at about that");
}

double usual_power_limit(const struct subject *subject)
{
	return fmax(value_of(subject->gpu, FACT_DEFAULT_POWER),
		    others_median(subject, FACT_POWER_LIMIT));
}

void judge_power_limit(const struct subject *subject, struct answer *answer)
{
	const struct gpu_facts *gpu = subject->gpu;
	bool fell = is_known(gpu, FACT_BURN_IN_LIMIT) &&
		    value_of(gpu, FACT_BURN_IN_LIMIT) < value_of(gpu, FACT_POWER_LIMIT);
	double watts = value_of(gpu, fell ? FACT_BURN_IN_LIMIT : FACT_POWER_LIMIT);
	double usual = usual_power_limit(subject);

	found(answer, watts, "its power limit is %g W, and %s %g W", watts,
	      usual > value_of(gpu, FACT_DEFAULT_POWER) ? "that of the other GPUs" : "the default",
	      usual);
	because(answer, CAUSE_POWER_LIMIT, "something %s, and it holds back heavy work",
		fell ? "lowered it during the burn-in" : "has lowered it");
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

bool is_capped(const struct subject *subject)
{
	return value_of(subject->gpu, FACT_POWER_CAPPED) > 0;
}

static bool is_capped_at(const struct subject *subject, double share)
{
	return is_capped(subject) &&
	       (!is_known(subject->gpu, FACT_POWER) ||
		value_of(subject->gpu, FACT_POWER) >= share * rated_watts(subject->gpu));
}

bool draws_full_power(const struct subject *subject)
{
	return is_capped_at(subject, FULL_POWER_SHARE);
}

/* A sound card that runs into the limit that it was given loses some of its rates. */
bool is_capped_at_full_load(const struct subject *subject)
{
	return is_capped_at(subject, FULL_LOAD_SHARE) && value_of(subject->gpu, FACT_SLOWDOWN) == 0;
}

/* NVML's watts are a second old, so only a draw that is far too low tells of a low limit. */
void judge_power(const struct subject *subject, struct answer *answer)
{
	const struct gpu_facts *gpu = subject->gpu;
	double rated = rated_watts(gpu);
	double watts = value_of(gpu, FACT_POWER);

	if (value_of(gpu, FACT_POWER_CAPPED) < 1) {
		found_fault(answer, FAULT_NONE, "its power limit does not hold it down");
	} else if (rated > 0) {
		found(answer, 100 * watts / rated,
		      "its power is capped while it draws %g W, or %.0f%% of its rating", watts,
		      100 * watts / rated);
		because(answer, CAUSE_POWER_CAP, "its model may draw %g W", rated);
	} else {
		answer->inapplicable = "its rated power is unknown";
	}
}

double highest_sm_clock(const struct gpu_facts *gpu)
{
	return rating(gpu, gpu->profile->sm_mhz, FACT_MAX_SM_CLOCK);
}

void found_sm_clock(const struct subject *subject, struct answer *answer, const char *when)
{
	const struct gpu_facts *gpu = subject->gpu;
	double most = highest_sm_clock(gpu);
	double mhz = value_of(gpu, subject->rule->needs[0]);

	if (!(most > 0) || (gpu->integrated && !gpu->profile->integrated))
		answer->inapplicable = "its highest SM clock is unknown";
	found(answer, 100 * mhz / most, "%s its SMs run at %.0f MHz, or %.0f%% of %g", when, mhz,
	      100 * mhz / most, most);
	diagnose_clock(gpu, answer);
}

void judge_sm_clock(const struct subject *subject, struct answer *answer)
{
	found_sm_clock(subject, answer, "under load");
}
