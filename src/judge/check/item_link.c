/* The link to the host: how it trained, and what it delivers. */
#include <math.h>

#include "base/alloc.h"
#include "judge/check/items.h"

/* Speed and width are judged alike. */
struct aspect {
	enum item item;
	enum cause cause;
	const char *key;
	const char *capable;
	const char *card;
	const char *path;
	const char *prefix; /* of its number, as people write it */
};

static const struct aspect aspects[] = {
	{ .item = ITEM_PCIE_SPEED,
	  .cause = CAUSE_SLOW_LINK,
	  .key = "generation",
	  .capable = "capable_generation",
	  .card = "card_generation",
	  .path = "path_generation",
	  .prefix = "Gen" },
	{ .item = ITEM_PCIE_WIDTH,
	  .cause = CAUSE_NARROW_LINK,
	  .key = "width",
	  .capable = "capable_width",
	  .card = "card_width",
	  .path = "path_width",
	  .prefix = "x" },
};

static void report_no_link(struct hearing *hearing, enum item item)
{
	const struct evidence *evidence = hearing->evidence;
	/* The survey leaves out a description that its own upload has disproved. */
	bool disproved = !get(evidence->link, "generation") && !get(evidence->link, "width") &&
			 get(evidence->gpu, "pcie_generation") && get(evidence->gpu, "pcie_width");

	if (!evidence->link) {
		finding_missing(hearing, item, evidence->rates[RATE_UPLOAD].failure);
		return;
	}
	finding_add(hearing,
		    finding_of(item, VERDICT_UNKNOWN,
			       diagnosis(CAUSE_NO_SENSORS, "%s",
					 disproved ? "the link carries more than it could if its "
						     "reported speed and width were true"
						   : "neither NVML nor sysfs describes the link")),
		    "no result for %s", item_name(item));
}

/* What the card can do. Where that is unknown, it is the most that a like GPU can. */
static double card_best(const struct hearing *hearing, const struct aspect *aspect)
{
	const struct evidence *own = hearing->evidence;
	double best = get_number(own->link, aspect->card);

	if (!isnan(best))
		return best;
	for (size_t i = 0; i < hearing->dossier->count; i++) {
		const struct evidence *other = &hearing->dossier->gpus[i];

		if (gpus_are_alike(own->gpu, other->gpu))
			best = fmax(best, fmax(get_number(other->link, aspect->card),
					       get_number(other->link, aspect->capable)));
	}
	return best;
}

static void judge_training(struct hearing *hearing, const struct aspect *aspect)
{
	const struct evidence *evidence = hearing->evidence;
	const json_t *link = evidence->link;
	const json_t *degraded = link_degraded(evidence, aspect->key);
	const json_t *judged = degraded ? degraded : link;
	const char *bridge = get_text(link, "limited_by");
	double value = get_number(judged, aspect->key);
	double card = card_best(hearing, aspect);
	struct finding finding;

	/* A given limit may accept that link, but not a bridge that allows still less. */
	if (*bridge && hearing->criteria->limits.items[aspect->item].given &&
	    get_number(link, aspect->path) < value)
		degraded = NULL;
	if (!degraded && *bridge)
		value = fmin(value, get_number(link, aspect->path));
	finding = finding_on(hearing, aspect->item, value);
	if (isnan(value) || (!finding.limit.given && !get(judged, aspect->capable))) {
		report_no_link(hearing, aspect->item);
		return;
	}
	if (!finding.limit.given) {
		finding.limit.fail = degraded ? get_number(degraded, aspect->capable) : NAN;
		finding.limit.warn = fmax(card, get_number(link, aspect->capable));
		finding.verdict = degraded ? VERDICT_FAIL : limit_judge(finding.limit, value);
	}
	finding.attempts = evidence->link_readings;
	finding.diagnosis =
		degraded ? diagnose_training(aspect->cause, degraded)
			 : diagnosis(CAUSE_SLOT, "%s%s allows no more; %s can do %s%g",
				     *bridge ? "port " : "the slot", bridge,
				     get(link, aspect->card) ? "the card" : "a like card",
				     aspect->prefix, card);
	finding.command = "host --direction h2d " HOST_CASE;
	finding_add(hearing, finding, "the link runs at %s%g", aspect->prefix, value);
}

static void judge_replays(struct hearing *hearing)
{
	const struct evidence *evidence = hearing->evidence;
	struct finding finding =
		finding_on(hearing, ITEM_PCIE_REPLAYS, evidence_rise(evidence, "pcie_replays"));

	finding.diagnosis = diagnosis(CAUSE_LINK_ERRORS, "NVML has counted %g in all",
				      get_number(evidence->latest, "pcie_replays"));
	if (!get(evidence->before, "pcie_replays"))
		hearing->lacking[ITEM_PCIE_REPLAYS] = true;
	else if (isnan(finding.value))
		finding_missing(hearing, ITEM_PCIE_REPLAYS, evidence->nvml_failure);
	else
		finding_add(hearing, finding, "PCIe replays rose by %g", finding.value);
}

static void judge_rate(struct hearing *hearing, enum item item, enum rate_kind kind, bool pcie)
{
	const struct evidence *evidence = hearing->evidence;
	const struct limits *limits = &hearing->criteria->limits;
	const struct rate *rate = &evidence->rates[kind];
	struct finding finding =
		finding_on(hearing, item, 100 * rate->gbps / link_standard_gbps(evidence, limits));
	autofree char *command = rate_command(evidence, kind);

	finding.attempts = rate->attempts;
	finding.diagnosis = diagnose_link(evidence, rate, limits, hearing->crowded);
	finding.command = command;
	if (!rate->attempts)
		finding_missing(hearing, item, rate->failure);
	else if (!pcie)
		hearing->lacking[item] = true;
	else if (!isfinite(finding.value))
		report_no_link(hearing, item);
	else
		finding_add(hearing, finding, "%s gets %.1f GB/s, or %.1f%% of the capable link",
			    item_name(item), rate->gbps, finding.value);
}

void judge_host_link(struct hearing *hearing)
{
	const json_t *link = hearing->evidence->link;
	bool pcie = !has_text(link, "interconnect", "c2c") &&
		    !has_text(link, "interconnect", "integrated");

	for (size_t i = 0; pcie && i < ARRAY_SIZE(aspects); i++)
		judge_training(hearing, &aspects[i]);
	if (pcie)
		judge_replays(hearing);
	judge_rate(hearing, ITEM_UPLOAD, RATE_UPLOAD, pcie);
	judge_rate(hearing, ITEM_DOWNLOAD, RATE_DOWNLOAD, pcie);
}
