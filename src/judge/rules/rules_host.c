/* The link to the host: how it trained, and what it delivers. */
#include <math.h>

#include "judge/rules/answer.h"

/* Under this share of what other GPUs get, a slow transfer is this GPU's and not the host's. */
#define OWN_FAULT_SHARE 0.75
/* Fewer replays in a run say nothing of why it was slow. */
#define MANY_REPLAYS 8
/* Boards have slots of half the width by design, but hardly of a quarter. */
#define SLOT_LANES_RATIO 4
/* Of every card that has a profile. */
#define PROFILED_LANES 16
/* Hardly a host has more, so a card that can do more is not held to that. */
#define USUAL_GENERATION 5
#define FULL_RATE_BYTES (16 * MIB)

/* Speed and width are judged alike. */
struct aspect {
	enum fact_id own, capable, card, path, bridge;
	enum cause cause;
};

static const struct aspect speed = { FACT_SPEED,      FACT_CAPABLE_SPEED, FACT_CARD_SPEED,
				     FACT_PATH_SPEED, FACT_BRIDGE_SPEED,  CAUSE_SLOW_LINK };
static const struct aspect width = { FACT_WIDTH,      FACT_CAPABLE_WIDTH, FACT_CARD_WIDTH,
				     FACT_PATH_WIDTH, FACT_BRIDGE_WIDTH,  CAUSE_NARROW_LINK };

static double trained(const struct gpu_facts *gpu, const struct aspect *aspect)
{
	return fmin(value_of(gpu, aspect->own), value_of(gpu, aspect->path));
}

static bool is_bridge_degraded(const struct gpu_facts *gpu, const struct aspect *aspect)
{
	return value_of(gpu, aspect->path) <
	       fmin(value_of(gpu, aspect->own), value_of(gpu, aspect->bridge));
}

/* What the ends of a link on the way can do, if it has trained to less. Otherwise 0. */
static double lost(const struct gpu_facts *gpu, const struct aspect *aspect)
{
	double capable = value_of(gpu, aspect->capable);

	if (is_bridge_degraded(gpu, aspect))
		return value_of(gpu, aspect->bridge);
	return value_of(gpu, aspect->own) < capable ? capable : 0;
}

/* What the card should get: what it can do, up to `usual`, or what another of its model gets. */
static double card_best(const struct subject *subject, const struct aspect *aspect,
			double by_profile, double usual)
{
	const struct gpu_facts *gpu = subject->gpu;
	double card = is_known(gpu, aspect->card) ? value_of(gpu, aspect->card) : by_profile;
	double others = others_most(subject, aspect->capable);

	return fmax(fmin(card, usual), fmax(others, value_of(gpu, aspect->capable)));
}

double lost_speed(const struct subject *subject)
{
	return lost(subject->gpu, &speed);
}

double card_speed(const struct subject *subject)
{
	return card_best(subject, &speed, subject->gpu->profile->pcie_generation, USUAL_GENERATION);
}

double lost_width(const struct subject *subject)
{
	double others = others_most(subject, FACT_WIDTH);

	return SLOT_LANES_RATIO * trained(subject->gpu, &width) <= others
		       ? others
		       : lost(subject->gpu, &width);
}

double card_width(const struct subject *subject)
{
	bool profiled = subject->gpu->profile->figures != FIGURES_NONE;

	return card_best(subject, &width, profiled ? PROFILED_LANES : 0, INFINITY);
}

/* NVML's maximum can be the card's, so only the port or a sibling proves that lanes were lost. */
bool may_have_half_a_slot(const struct subject *subject)
{
	const struct gpu_facts *gpu = subject->gpu;

	return trained(gpu, &width) == 8 && value_of(gpu, FACT_WIDTH) == 8 &&
	       !is_known(gpu, FACT_SLOT_WIDTH) && others_most(subject, FACT_WIDTH) <= 8;
}

static void judge_training(const struct subject *subject, struct answer *answer,
			   const struct aspect *aspect, double card)
{
	const struct gpu_facts *gpu = subject->gpu;
	const char *prefix = subject->rule->prefix;
	double own = value_of(gpu, aspect->own);
	bool above = is_bridge_degraded(gpu, aspect);

	if (!subject->limit.given && !is_known(gpu, aspect->capable)) {
		found_nothing(answer, "no result for the link", CAUSE_NO_SENSORS,
			      "neither NVML nor sysfs says what the link can do");
		return;
	}
	found(answer, trained(gpu, aspect), "the link runs at %s%g", prefix, trained(gpu, aspect));
	if (above || (lost(gpu, aspect) > 0 && !(subject->limit.given && answer->value < own)))
		because(answer, aspect->cause,
			"under load the link%s%s runs at %s%g, where its ends can do %s%g",
			above ? " above bridge " : "", above ? gpu->bridge : "", prefix,
			above ? answer->value : own, prefix, lost(gpu, aspect));
	else
		because(answer, CAUSE_SLOT, "%s%s allows no more; the card can do %s%g",
			*gpu->limited_by ? "port " : "the slot", gpu->limited_by, prefix, card);
}

void judge_pcie_speed(const struct subject *subject, struct answer *answer)
{
	judge_training(subject, answer, &speed, card_speed(subject));
}

void judge_pcie_width(const struct subject *subject, struct answer *answer)
{
	judge_training(subject, answer, &width, card_width(subject));
	if (answer->cause == CAUSE_NARROW_LINK && may_have_half_a_slot(subject))
		because(answer, CAUSE_NARROW_LINK,
			"the card has more lanes, and nothing says how many its slot has");
}

void judge_replays(const struct subject *subject, struct answer *answer)
{
	double rise = value_of(subject->gpu, FACT_NEW_REPLAYS);

	found(answer, rise, "PCIe replays rose by %.0f", rise);
	because(answer, CAUSE_LINK_ERRORS, "NVML has counted %.0f in all",
		value_of(subject->gpu, FACT_REPLAYS));
}

const char *unless_confidential(const struct subject *subject)
{
	return value_of(subject->gpu, FACT_CONFIDENTIAL) > 0
		       ? "confidential computing encrypts every copy"
		       : NULL;
}

/* Smaller transfers are held back by their start and end. A check never makes them by choice. */
const char *unless_not_the_link(const struct subject *subject)
{
	const struct gpu_facts *gpu = subject->gpu;

	if (subject->run->kind == RUN_OTHER &&
	    (gpu->facts[subject->rule->needs[0]].bytes < FULL_RATE_BYTES ||
	     !(gpu->c2c || is_known(gpu, FACT_LINK_GBPS))))
		return "this run did not measure it";
	return unless_confidential(subject);
}

/* Where NVML does not tell of that mode, the driver shows it by refusing to pin memory. */
bool may_be_encrypted(const struct subject *subject)
{
	return value_of(subject->gpu, FACT_PINNING_REFUSED) > 0;
}

bool has_c2c(const struct subject *subject)
{
	return subject->gpu->c2c;
}

static double link_ceiling(const struct gpu_facts *gpu)
{
	return gpu->c2c ? gpu->profile->c2c_gbps : value_of(gpu, FACT_LINK_GBPS);
}

/* The link is sound, and no other GPU gets much more of its own. */
bool is_host_at_fault(const struct subject *subject)
{
	const struct gpu_facts *gpu = subject->gpu;
	enum fact_id rate = subject->rule->needs[0];
	double ceiling = link_ceiling(gpu);
	double widest = fmax(others_most(subject, FACT_LINK_GBPS), ceiling);
	double best = others_most(subject, rate) * ceiling / widest;
	struct answer answer;

	diagnose_link(subject, &answer);
	return value_of(gpu, rate) >= OWN_FAULT_SHARE * best &&
	       (answer.cause == CAUSE_HOST || answer.cause == CAUSE_IOMMU ||
		(answer.cause == CAUSE_LINK_ERRORS &&
		 value_of(gpu, FACT_NEW_REPLAYS) < MANY_REPLAYS));
}

/* Against the link as it trained: how it trained is for the two rules above. */
void judge_transfer(const struct subject *subject, struct answer *answer)
{
	const struct gpu_facts *gpu = subject->gpu;
	double gbps = value_of(gpu, subject->rule->needs[0]);
	double ceiling = link_ceiling(gpu);

	if (gpu->integrated || (gpu->c2c && ceiling == 0))
		answer->inapplicable = "its link to the host has no known rate";
	if (ceiling == 0)
		return;
	found(answer, 100 * gbps / ceiling, "%s gets %.1f GB/s, or %.1f%% of the link",
	      subject->rule->name, gbps, 100 * gbps / ceiling);
	diagnose_link(subject, answer);
}
