#include "judge/rules/answer.h"

#include <math.h>
#include <stdio.h>

#include "base/alloc.h"

/* Even a little is enough to set a GPU apart from others. */
#define LOW_CLOCK_SHARE 0.99

void found(struct answer *answer, double value, const char *format, ...)
{
	va_list args;

	answer->value = isfinite(value) ? value : NAN;
	answer->is_gravity = false;
	va_start(args, format);
	vsnprintf(answer->text, sizeof(answer->text), format, args);
	va_end(args);
}

void found_fault(struct answer *answer, enum gravity gravity, const char *format, ...)
{
	va_list args;

	answer->value = gravity;
	answer->is_gravity = true;
	va_start(args, format);
	vsnprintf(answer->text, sizeof(answer->text), format, args);
	va_end(args);
}

void because(struct answer *answer, enum cause cause, const char *format, ...)
{
	va_list args;

	answer->cause = cause;
	va_start(args, format);
	vsnprintf(answer->evidence, sizeof(answer->evidence), format, args);
	va_end(args);
}

void found_nothing(struct answer *answer, const char *text, enum cause cause, const char *evidence)
{
	found(answer, NAN, "%s", text);
	because(answer, cause, "%s", evidence);
}

double count_demanded(const struct subject *subject, const char *item, double by_option)
{
	struct limit limit = limits_given(subject->limits, item);

	return limit.demanded && limit.fail > 0 ? limit.fail : by_option;
}

static void diagnose_slowdown(const struct gpu_facts *gpu, struct answer *answer)
{
	/* A hardware slowdown that names no reason is the board's signal, like the brake. */
	enum cause cause = gpu->too_hot ? CAUSE_HEAT : CAUSE_POWER_BRAKE;

	if (is_known(gpu, FACT_TEMPERATURE))
		because(answer, cause, "under load it is at %g C and throttled by %s",
			value_of(gpu, FACT_TEMPERATURE), gpu->throttle);
	else
		because(answer, cause, "under load it is throttled by %s", gpu->throttle);
}

double rated_memory_clock(const struct gpu_facts *gpu)
{
	return fmax(value_of(gpu, FACT_RATED_CLOCK), gpu->profile->memory_mhz);
}

void diagnose_device(const struct gpu_facts *gpu, struct answer *answer)
{
	double mhz = value_of(gpu, FACT_MEMORY_CLOCK);
	double rated = rated_memory_clock(gpu);

	if (value_of(gpu, FACT_SLOWDOWN) > 0)
		diagnose_slowdown(gpu, answer);
	else if (mhz > 0 && mhz < (gpu->profile->gddr ? 0.95 : LOW_CLOCK_SHARE) * rated)
		because(answer, CAUSE_LOW_CLOCK,
			"the memory runs at %g MHz under load, where %g MHz is rated", mhz, rated);
	else if (gpu->clocks_set)
		because(answer, CAUSE_LOW_CLOCK, "its clocks are held down by a setting");
	else if (value_of(gpu, FACT_POWER_CAPPED) > 0)
		because(answer, CAUSE_POWER_CAP,
			"under load its power limit holds the SM clock down");
	else if (mhz > 0)
		because(answer, CAUSE_SLOW_MEMORY,
			"the memory runs at %g MHz and nothing throttles it", mhz);
	else
		because(answer, CAUSE_SLOW_MEMORY, "its clock could not be read");
}

void diagnose_clock(const struct gpu_facts *gpu, struct answer *answer)
{
	diagnose_device(gpu, answer);
	if (answer->cause == CAUSE_SLOW_MEMORY)
		because(answer, CAUSE_LOW_CLOCK, "NVML gives no reason");
}

void diagnose_arithmetic(struct answer *answer)
{
	because(answer, CAUSE_BAD_SM, "the work in each clock does not depend on heat or power");
}

const char *unless_not_measured(const struct subject *subject)
{
	return subject->run->kind & RUN_CHECK || is_known(subject->gpu, subject->rule->needs[0])
		       ? NULL
		       : "this run did not measure it";
}

void diagnose_settings(const struct subject *subject, struct answer *answer, bool over_network)
{
	const struct node_facts *node = &subject->run->node;
	autofree char *evidence = xstrdup(answer->evidence);

	if (over_network && node->lacks_gpudirect)
		because(answer, CAUSE_NO_GPUDIRECT,
			"%s; there is neither nvidia_peermem nor dma-buf", evidence);
	else if (*node->acs_bridges)
		because(answer, CAUSE_ACS, "%s; ACS on %s sends it through the CPU%s", evidence,
			node->acs_bridges, node->is_virtual ? ", in a virtual machine" : "");
	else if (node->iommu_translates)
		because(answer, CAUSE_IOMMU, "%s; the IOMMU translates every address", evidence);
}

void diagnose_link(const struct subject *subject, struct answer *answer)
{
	const struct gpu_facts *gpu = subject->gpu;
	bool located = is_known(gpu, FACT_PAGES_LOCAL);
	/* Only a share of the link allows for how it has trained. */
	bool in_gbps = (subject->rule->on_demand ||
			(subject->rate && subject->standard.basis != BASIS_NODE)) &&
		       is_known(gpu, FACT_WIDTH) && is_known(gpu, FACT_SPEED);

	if (in_gbps && value_of(gpu, FACT_WIDTH) < value_of(gpu, FACT_CARD_WIDTH))
		because(answer, CAUSE_NARROW_LINK, "the link runs at %s", gpu->link);
	else if (in_gbps && value_of(gpu, FACT_SPEED) < value_of(gpu, FACT_CAPABLE_SPEED))
		because(answer, CAUSE_SLOW_LINK, "the link runs at %s", gpu->link);
	else if (located && value_of(gpu, FACT_PAGES_LOCAL) == 0)
		because(answer, CAUSE_REMOTE_MEMORY,
			"the host's pages were on node %g, which is not near the GPU",
			value_of(gpu, FACT_PAGES_NODE));
	else if (value_of(gpu, FACT_NEW_REPLAYS) > 0)
		because(answer, CAUSE_LINK_ERRORS, "the link had to send packets again");
	else if (value_of(gpu, FACT_SLOWDOWN) > 0)
		diagnose_slowdown(gpu, answer);
	else if (subject->others_may_run)
		because(answer, CAUSE_SHARED_UPLINK,
			"GPUs that were busy or outside this run may share its way to the host");
	else if (subject->run->node.iommu_translates)
		because(answer, CAUSE_IOMMU,
			"the link has no errors, and the IOMMU translates every address");
	else
		because(answer, CAUSE_HOST, "the link has no errors, and the pages were %s",
			located ? "near the GPU" : "at an unknown distance");
	answer->excused =
		answer->cause == CAUSE_REMOTE_MEMORY || answer->cause == CAUSE_SHARED_UPLINK;
}
