/* A rate against that of other GPUs of its model, or against its own past. */
#include <math.h>

#include "base/alloc.h"
#include "judge/rules/answer.h"

const char *unless_no_baseline(const struct subject *subject)
{
	return subject->rate || subject->run->criteria.baseline ? NULL : "there is no baseline";
}

/* A slice shares its card's clocks and power with its neighbours. */
bool is_slice(const struct subject *subject)
{
	return subject->gpu && subject->gpu->slice;
}

/* A kernel's copy of the same memory is judged too. */
bool may_be_the_driver(const struct subject *subject)
{
	return subject->rate && subject->rate->of->by_driver && is_known(subject->gpu, FACT_COPY);
}

/* Each driver's compiler assigns the registers of fma in its own way. */
bool may_be_the_compiler(const struct subject *subject)
{
	enum basis basis = subject->standard.basis;

	return subject->rate && strstr(subject->rate->of->label, " fma") &&
	       (basis == BASIS_BASELINE ||
		(basis != BASIS_NODE && subject->fleet->several_drivers));
}

/* Hosts differ, and so does a virtual one from day to day. Its own run may also accept its link. */
bool may_be_the_host(const struct subject *subject)
{
	const struct gpu_facts *gpu = subject->gpu;

	if (!gpu || subject->standard.basis == BASIS_NODE ||
	    subject->standard.basis == BASIS_BASELINE)
		return false;
	if (subject->pair)
		return value_of(gpu, FACT_CONFIDENTIAL) > 0 ||
		       (gpu->profile->bridged && is_known(gpu, FACT_NVLINKS) &&
			value_of(gpu, FACT_NVLINKS) == 0 && subject->standard.basis == BASIS_FLEET);
	for (const char *const *item = KEYS("pcie-speed", "pcie-width", "upload", "download");
	     *item; item++)
		if (limits_given(subject->limits, *item).given)
			return true;
	return subject->standard.top || unless_confidential(subject) || may_be_encrypted(subject);
}

/* At the power limit, healthy chips differ in their clocks by a tenth or so. */
bool is_of_heavy_load(const struct subject *subject)
{
	return subject->rate && subject->rate->fact != FACT_SM_CLOCK;
}

static void diagnose(const struct subject *subject, struct answer *answer)
{
	const struct measurement *of = subject->rate->of;

	if (subject->link)
		diagnose_session(subject, answer);
	else if (subject->pair)
		diagnose_pair(subject, answer);
	else if (of->kind == RATE_COMPUTE)
		diagnose_arithmetic(answer);
	else if (of->kind == RATE_CLOCK)
		diagnose_clock(subject->gpu, answer);
	else if (!strncmp(of->table, "host", 4))
		diagnose_link(subject, answer);
	else
		diagnose_device(subject->gpu, answer);
}

static const char *whose(struct standard standard)
{
	static const char *const names[][2] = {
		[BASIS_NODE] = { "other GPUs of its model", "the best GPU of its model" },
		[BASIS_FLEET] = { "the fleet's median", "the best of the fleet" },
		[BASIS_EARLIER] = { "its run before", "its best earlier run" },
		[BASIS_BASELINE] = { "the baseline", "the baseline" },
	};

	return names[standard.basis][standard.top];
}

void judge_against(const struct subject *subject, struct answer *answer)
{
	const struct rate *rate = subject->rate;
	const struct pair *pair = subject->pair;
	double below = fmax(pct_below(rate->value, subject->standard.value), 0);

	if (pair)
		found(answer, below, "GPU %g to GPU %g is %.1f%% below %s", pair->gpu->index,
		      pair->peer->index, below,
		      subject->standard.basis == BASIS_NODE ? "pairs of its kind"
							    : whose(subject->standard));
	else
		found(answer, below, "'%s%s' is %.1f%% %s %s", rate->of->table, rate->of->label,
		      below, rate->of->lower_is_better ? "worse than" : "below",
		      whose(subject->standard));
	diagnose(subject, answer);
}

/* Many machines share uplinks by design, so only a GPU that loses more than others is named. */
void judge_uplink(const struct subject *subject, struct answer *answer)
{
	const struct rate *rate = subject->rate;
	double alone =
		is_known(subject->gpu, FACT_UPLOAD) ? value_of(subject->gpu, FACT_UPLOAD) : NAN;
	double below = fmax(pct_below(rate->value, fmin(subject->standard.value, alone)), 0);

	if (subject->run->kind & RUN_CHECK && !rate->fact)
		answer->inapplicable = "only its uploads are judged";
	found(answer, below, "when all GPUs copy at once it is %.1f%% below %s", below,
	      whose(subject->standard));
	because(answer, CAUSE_SHARED_UPLINK, "it gets %.1f GB/s then", rate->value);
}

/* A baseline that has nothing of a GPU must not seem to have been met. */
void judge_against_past(const struct subject *subject, struct answer *answer)
{
	if (subject->rate) {
		judge_against(subject, answer);
		return;
	}
	for (enum fact_id rate = FACT_COPY; rate <= FACT_DOWNLOAD; rate++)
		if (baseline_rate(subject->gpu, rate) > 0)
			answer->inapplicable = "the baseline has no such rate";
	found_nothing(answer, "it cannot be set against the baseline", CAUSE_UNLIKE_BASELINE,
		      "the baseline has no GPU of this model that was measured at the same size");
}
