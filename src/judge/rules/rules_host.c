/* The link to the host: how it trained, and what it delivers. */
#include <math.h>

#include "judge/rules/cohort.h"
#include "judge/rules/finding.h"

/* Under this share of what other GPUs get, a slow transfer is this GPU's and not the host's. */
#define OWN_FAULT_SHARE 0.75
/* Fewer replays in a run say nothing of why it was slow. */
#define MANY_REPLAYS 8
/* Boards have slots of half the width by design, but hardly of a quarter. */
#define SLOT_LANES_RATIO 4
/* Of every card that has a profile. */
#define PROFILED_LANES 16

/* Speed and width are judged alike. */
struct aspect {
	enum fact_id own, capable, card, path, bridge;
	enum cause cause;
};

/* What the card can do. Where nothing says, it is the most that another of its model does. */
static double card_best(const struct subject *subject, const struct aspect *aspect,
			double by_profile)
{
	const struct gpu_facts *gpu = subject->gpu;

	if (is_known(gpu, aspect->card))
		return value_of(gpu, aspect->card);
	return fmax(by_profile, cohort_most(subject->node, gpu, aspect->capable, NULL));
}

static void judge_training(const struct subject *subject, struct finding *finding,
			   const struct aspect *aspect, double by_profile)
{
	const struct gpu_facts *gpu = subject->gpu;
	const char *prefix = subject->rule->prefix;
	double own = value_of(gpu, aspect->own);
	double path = value_of(gpu, aspect->path);
	double value = fmin(own, path);
	double capable = value_of(gpu, aspect->capable);
	double card = fmax(card_best(subject, aspect, by_profile), capable);
	bool bridge_degraded = path < own && path < value_of(gpu, aspect->bridge);
	bool degraded = bridge_degraded || own < capable;

	if (!finding->limit.given && !is_known(gpu, aspect->capable)) {
		found_nothing(finding, "no result for the link", CAUSE_NO_SENSORS,
			      "neither NVML nor sysfs says what the link can do");
		return;
	}
	capable = bridge_degraded ? value_of(gpu, aspect->bridge) : capable;
	if (!finding->limit.given) {
		finding->limit.fail = degraded ? capable : NAN;
		finding->limit.warn = card;
	}
	found(finding, value, "the link runs at %s%g", prefix, value);
	if (bridge_degraded || (degraded && !(finding->limit.given && path < own)))
		because(finding, aspect->cause,
			"under load the link%s%s runs at %s%g, where its ends can do %s%g",
			bridge_degraded ? " above bridge " : "", bridge_degraded ? gpu->bridge : "",
			prefix, bridge_degraded ? path : own, prefix, capable);
	else
		because(finding, CAUSE_SLOT, "%s%s allows no more; the card can do %s%g",
			*gpu->limited_by ? "port " : "the slot", gpu->limited_by, prefix, card);
}

void judge_pcie_speed(const struct subject *subject, struct finding *finding)
{
	static const struct aspect speed = { FACT_SPEED,      FACT_CAPABLE_SPEED, FACT_CARD_SPEED,
					     FACT_PATH_SPEED, FACT_BRIDGE_SPEED,  CAUSE_SLOW_LINK };

	judge_training(subject, finding, &speed, subject->gpu->profile->pcie_generation);
}

void judge_pcie_width(const struct subject *subject, struct finding *finding)
{
	static const struct aspect width = {
		FACT_WIDTH,      FACT_CAPABLE_WIDTH, FACT_CARD_WIDTH,
		FACT_PATH_WIDTH, FACT_BRIDGE_WIDTH,  CAUSE_NARROW_LINK
	};
	const struct gpu_facts *gpu = subject->gpu;
	double others = cohort_most(subject->node, gpu, FACT_WIDTH, NULL);

	judge_training(subject, finding, &width,
		       gpu->profile->figures == FIGURES_NONE ? 0 : PROFILED_LANES);
	if (!finding->limit.given && SLOT_LANES_RATIO * finding->value <= others)
		finding->limit.fail = others;
	/* NVML's maximum can be the card's, so only the port or a sibling proves that lanes were
	 * lost. */
	if (!finding->limit.given && finding->value == 8 && value_of(gpu, FACT_WIDTH) == 8 &&
	    !is_known(gpu, FACT_SLOT_WIDTH) && others <= 8) {
		finding->warns_only = true;
		if (finding->cause == CAUSE_NARROW_LINK)
			because(finding, CAUSE_NARROW_LINK,
				"the card has more lanes, and nothing says how many its slot has");
	}
}

/* Lost lanes count as 2. A lower speed counts as 1: a link with little to carry may slow down. */
void judge_burn_in_link(const struct subject *subject, struct finding *finding)
{
	const struct gpu_facts *gpu = subject->gpu;
	double speed = value_of(gpu, FACT_BURN_IN_SPEED);
	double width = value_of(gpu, FACT_BURN_IN_WIDTH);
	bool narrower = width < value_of(gpu, FACT_WIDTH);

	if (!is_known(gpu, FACT_WIDTH) || speed == 0 || width == 0)
		finding->inapplicable = "nothing describes its PCIe link";
	found_fault(finding, speed < value_of(gpu, FACT_SPEED),
		    "in the burn-in the link fell to Gen%g x%g", speed, width);
	because(finding, CAUSE_LINK_ERRORS, "before that it ran at Gen%g x%g",
		value_of(gpu, FACT_SPEED), value_of(gpu, FACT_WIDTH));
	if (narrower)
		finding->value = 2;
}

void judge_replays(const struct subject *subject, struct finding *finding)
{
	double rise = value_of(subject->gpu, FACT_NEW_REPLAYS);

	found(finding, rise, "PCIe replays rose by %g", rise);
	because(finding, CAUSE_LINK_ERRORS, "NVML has counted %g in all",
		value_of(subject->gpu, FACT_REPLAYS));
}

const char *unless_confidential(const struct subject *subject)
{
	return value_of(subject->gpu, FACT_CONFIDENTIAL) > 0
		       ? "confidential computing encrypts every copy"
		       : NULL;
}

/* Against the link as it trained: how it trained is for the two rules above. */
void judge_transfer(const struct subject *subject, struct finding *finding)
{
	const struct gpu_facts *gpu = subject->gpu;
	enum fact_id rate = subject->rule->needs[0];
	double gbps = value_of(gpu, rate);
	double ceiling = gpu->c2c ? gpu->profile->c2c_gbps : value_of(gpu, FACT_LINK_GBPS);

	if (gpu->integrated || (gpu->c2c && ceiling == 0)) {
		finding->inapplicable = "its link to the host has no known rate";
		return;
	}
	if (ceiling == 0)
		return;
	/* A healthy GH200 downloads at 66% of NVLink-C2C. */
	if (gpu->c2c && !finding->limit.given)
		finding->limit = (struct limit){ .warn = 55, .fail = 40 };
	found(finding, 100 * gbps / ceiling, "%s gets %.1f GB/s, or %.1f%% of the link",
	      subject->rule->name, gbps, 100 * gbps / ceiling);
	diagnose_link(subject, finding);
	repeat_rate(finding, gpu, rate);

	double widest = fmax(cohort_most(subject->node, gpu, FACT_LINK_GBPS, NULL), ceiling);
	double best = cohort_most(subject->node, gpu, rate, NULL) * ceiling / widest;
	bool sound =
		finding->cause == CAUSE_HOST || (finding->cause == CAUSE_LINK_ERRORS &&
						 value_of(gpu, FACT_NEW_REPLAYS) < MANY_REPLAYS);

	finding->warns_only = !finding->limit.given && sound && gbps >= OWN_FAULT_SHARE * best;
}

static bool has_same_uplink(const struct gpu_facts *gpu, const struct gpu_facts *other)
{
	return has_same_link(gpu, other) &&
	       value_of(gpu, FACT_UPLINK_SHARERS) == value_of(other, FACT_UPLINK_SHARERS);
}

/* Many machines share uplinks by design, so only a GPU that loses more than others is named. */
void judge_uplink(const struct subject *subject, struct finding *finding)
{
	const struct gpu_facts *gpu = subject->gpu;
	double together = value_of(gpu, FACT_UPLOAD_TOGETHER);
	double alone = value_of(gpu, FACT_UPLOAD);
	double others = cohort_median(subject->node, gpu, FACT_UPLOAD_TOGETHER, has_same_uplink);
	double below = fmax(100 * (1 - together / fmin(others, alone)), 0);

	if (others == 0)
		finding->inapplicable = "no other GPU has the same way to the host";
	found(finding, below, "when all GPUs upload at once it is %.1f%% below others of its model",
	      below);
	because(finding, CAUSE_SHARED_UPLINK, "it gets %.1f GB/s then, and %.1f alone", together,
		alone);
	finding->everyone = true;
}
