#include "judge/check/like.h"

#include <math.h>

#include "base/alloc.h"
#include "base/stats.h"
#include "judge/check/items.h"
#include "judge/expectation.h"

static const char *const rate_names[RATE_KINDS] = {
	[RATE_COPY] = "copy",         [RATE_READ] = "read",
	[RATE_WRITE] = "write",       [RATE_UPLOAD] = "upload",
	[RATE_DOWNLOAD] = "download", [RATE_UPLOAD_TOGETHER] = "upload_together",
	[RATE_PEER] = "peer",
};

static bool crosses_link(enum rate_kind kind)
{
	return kind >= RATE_UPLOAD;
}

static json_t *profile_of(const struct evidence *evidence, const struct limits *limits)
{
	json_auto_t *profile = json_object();

	for (enum rate_kind kind = 0; kind < RATE_KINDS; kind++) {
		const struct rate *rate = &evidence->rates[kind];
		double bytes = get_number(rate->row, "bytes");

		if (rate_names[kind] && rate->attempts &&
		    (crosses_link(kind) || expectation_applies(evidence->gpu, bytes)))
			put(profile, rate_names[kind],
			    json_pack("{soso}", "gbps", number_value(rate->gbps), "bytes",
				      number_value(bytes)));
	}
	if (!json_object_size(profile))
		return NULL;
	put_text(profile, "uuid", get_text(evidence->gpu, "uuid"));
	for (const char *const *trait = gpu_traits; *trait; trait++)
		if (get(evidence->gpu, *trait))
			json_object_set(profile, *trait, get(evidence->gpu, *trait));
	put_number(profile, "link_gbps", link_standard_gbps(evidence, limits));
	return json_incref(profile);
}

json_t *like_profiles(const struct dossier *dossier, const struct limits *limits)
{
	json_t *profiles = json_array();

	for (size_t i = 0; i < dossier->count; i++)
		if (evidence_is_sound(&dossier->gpus[i]))
			json_array_append_new(profiles, profile_of(&dossier->gpus[i], limits));
	return profiles;
}

struct comparison {
	const json_t *own;    /* a profile */
	const json_t *others; /* an array of them, which may have the same GPU */
	bool baseline;
};

/* In a node, a link in a lesser slot is another kind of link. Against a baseline it is a loss. */
static bool is_like(const struct comparison *with, const json_t *other, enum rate_kind kind)
{
	if (!gpus_are_alike(with->own, other))
		return false;
	if (crosses_link(kind) && !with->baseline &&
	    !same_value(get(with->own, "link_gbps"), get(other, "link_gbps")))
		return false;
	return get_number(get(with->own, rate_names[kind]), "bytes") ==
	       get_number(get(other, rate_names[kind]), "bytes");
}

/*
 * The same GPU's rate in a baseline, or else the median of the others that are like it. For the
 * best pair it is their lowest, since some may have no NVLink by design.
 */
static double reference_gbps(const struct comparison *with, enum rate_kind kind)
{
	autofree double *rates = NULL;
	size_t count = 0;
	bool seen = false;

	json_each(other, with->others) {
		double gbps = get_number(get(other, rate_names[kind]), "gbps");
		/* In a report whose UUIDs were blanked, the node's GPUs all have the same one. */
		bool itself = with->baseline ? has_text(other, "uuid", get_text(with->own, "uuid"))
					     : !seen && json_equal(other, with->own);

		seen |= itself;
		if (!(gbps > 0) || !is_like(with, other, kind))
			continue;
		if (itself && with->baseline)
			return gbps;
		if (!itself)
			array_append(rates, count, gbps);
	}
	return kind == RATE_PEER ? stats_quantile(rates, count, 0) : stats_median(rates, count);
}

static double pct_below(double gbps, double reference)
{
	return 100 * (1 - gbps / reference);
}

/* Judges whichever of the rates is furthest below its reference. False if none has one. */
static bool judge_worst(struct hearing *hearing, const struct comparison *with, enum item item,
			enum rate_kind first, enum rate_kind last)
{
	const struct evidence *evidence = hearing->evidence;
	enum rate_kind worst = first;
	double below = NAN;

	for (enum rate_kind kind = first; kind <= last; kind++) {
		double pct = pct_below(evidence->rates[kind].gbps, reference_gbps(with, kind));

		if (!isnan(pct) && !(pct <= below)) {
			below = pct;
			worst = kind;
		}
	}
	if (isnan(below))
		return false;

	const struct rate *rate = &evidence->rates[worst];
	struct finding finding = finding_on(hearing, item, fmax(below, 0));
	autofree char *command = rate_command(evidence, worst);

	finding.attempts = rate->attempts;
	finding.everyone = worst == RATE_PEER;
	finding.diagnosis = worst == RATE_PEER ? diagnose_peer(rate)
			    : crosses_link(worst)
				    ? diagnose_link(evidence, rate, &hearing->criteria->limits,
						    hearing->crowded)
				    : diagnose_device(evidence);
	finding.diagnosis.excuses |=
		finding.diagnosis.cause == CAUSE_POWER_CAP && below < POWER_CAP_COST_PCT;
	finding.command = command;
	finding_add(hearing, finding, "%s is %.1f%% below %s",
		    worst == RATE_PEER ? "its best pair" : rate_names[worst], below,
		    with->baseline ? "the baseline" : "like GPUs");
	return true;
}

/* Many machines share uplinks by design, so only a GPU that loses more than its like is named. */
static void judge_uplink(struct hearing *hearing, const struct comparison *with)
{
	const struct rate *rates = hearing->evidence->rates;
	const struct rate *together = &rates[RATE_UPLOAD_TOGETHER];
	double below_like = pct_below(together->gbps, reference_gbps(with, RATE_UPLOAD_TOGETHER));
	double below_alone = pct_below(together->gbps, rates[RATE_UPLOAD].gbps);
	struct finding finding =
		finding_on(hearing, ITEM_UPLINK, fmax(fmin(below_like, below_alone), 0));

	if (isnan(below_like) || isnan(below_alone))
		return;
	finding.attempts = together->attempts;
	finding.diagnosis = diagnosis(CAUSE_SHARED_UPLINK, "it gets %.1f GB/s then, and %.1f alone",
				      together->gbps, rates[RATE_UPLOAD].gbps);
	finding.command = "host --direction h2d " HOST_CASE;
	finding.everyone = true;
	finding_add(hearing, finding, "when all GPUs upload at once it is %.1f%% below like GPUs",
		    below_like);
}

static void judge_baseline(struct hearing *hearing, const struct comparison *with)
{
	bool memory = judge_worst(hearing, with, ITEM_BASELINE_MEMORY, RATE_COPY, RATE_WRITE);
	bool link = judge_worst(hearing, with, ITEM_BASELINE_LINK, RATE_UPLOAD,
				hearing->all_paired ? RATE_PEER : RATE_DOWNLOAD);

	if (memory || link) {
		hearing->lacking[ITEM_BASELINE_MEMORY] |= !memory;
		hearing->lacking[ITEM_BASELINE_LINK] |= !link;
		return;
	}

	bool memory_is_off = limits_waive(&hearing->criteria->limits, ITEM_BASELINE_MEMORY);

	finding_add(hearing,
		    finding_of(memory_is_off ? ITEM_BASELINE_LINK : ITEM_BASELINE_MEMORY,
			       VERDICT_UNKNOWN,
			       diagnosis(CAUSE_UNLIKE_BASELINE,
					 "the baseline has no GPU of this name, SM count and ECC "
					 "mode that was measured at the same size")),
		    "it cannot be set against the baseline");
}

void judge_like(struct hearing *hearing, const json_t *profiles)
{
	json_auto_t *own = profile_of(hearing->evidence, &hearing->criteria->limits);
	struct comparison node = { .own = own, .others = profiles };
	struct comparison baseline = { .own = own,
				       .others = hearing->criteria->baseline,
				       .baseline = true };

	if (!own)
		return;
	judge_worst(hearing, &node, ITEM_LIKE_MEMORY, RATE_COPY, RATE_WRITE);
	judge_worst(hearing, &node, ITEM_LIKE_LINK, RATE_UPLOAD, RATE_DOWNLOAD);
	judge_uplink(hearing, &node);
	if (baseline.others)
		judge_baseline(hearing, &baseline);
}
