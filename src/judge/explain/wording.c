#include "judge/explain/wording.h"

#include <math.h>
#include <stdio.h>

#include "base/alloc.h"
#include "judge/explain/run.h"

/* Beyond this error, the lines do not describe the figures. */
#define POOR_FIT 0.15
/* From this share of the limit on, nothing is left to gain. */
#define LIMIT_SHARE 0.97
/* Nobody submits more blocks together. */
#define MOST_BATCH 16384

struct phrase {
	char text[160];
};

static struct phrase phrase(const char *format, ...) PRINTF(1, 2);

static struct phrase phrase(const char *format, ...)
{
	struct phrase made;
	va_list args;

	va_start(args, format);
	vsnprintf(made.text, sizeof(made.text), format, args);
	va_end(args);
	return made;
}

/* Decimal like the rates, and to two digits, which is all that such an estimate has. */
static struct phrase about(double bytes)
{
	static const char *const units[] = { "B", "kB", "MB", "GB", "TB" };
	size_t unit = 0;

	for (; bytes >= 999.5 && unit + 1 < ARRAY_SIZE(units); unit++)
		bytes /= 1000;
	return phrase("%.*f %s", unit && bytes < 9.95, bytes, units[unit]);
}

static struct phrase microseconds(double seconds)
{
	return phrase("%.*f us", seconds < 1e-7 ? 3 : seconds < 1e-6 ? 2 : 1, seconds * 1e6);
}

static struct phrase percent(double share)
{
	return share < 0.1 ? phrase("%.2g%%", 100 * share) : phrase("%.0f%%", 100 * share);
}

static struct phrase size_of(const struct figure *figure)
{
	return phrase("%s%s", format_size(figure->bytes).text,
		      figure->batch > 1 ? phrase(" in batches of %u", figure->batch).text : "");
}

static struct phrase rate_of(const struct figure *figure)
{
	return phrase("%.4g GB/s at %s", figure->gbps, size_of(figure).text);
}

static struct phrase of_link(const struct diagnosis *answer, double gbps)
{
	const unsigned links = answer->source->links;

	return phrase("%s of %s", percent(gbps / answer->link.gbps).text,
		      links > 1 ? phrase("%u times the link", links).text : "the link");
}

static struct phrase best_of_link(const struct diagnosis *answer)
{
	const struct figure *best = answer->curve.best;

	return phrase("%s is %s", rate_of(best).text, of_link(answer, best->gbps).text);
}

static void say_time(char **text, const struct diagnosis *answer, const struct figure *figure)
{
	const double share = answer_overhead(answer, figure);

	say(text, "%s at %.4g GB/s is %s per %s%s.", format_size(figure->bytes).text, figure->gbps,
	    microseconds(figure_seconds(figure, answer->curve.traffic)).text,
	    figure->batch > 1 ? phrase("batch of %u", figure->batch).text : "transfer",
	    isnan(share)    ? ""
	    : share >= 0.95 ? ", nearly all of it overhead"
			    : phrase(", %.0f%% of it overhead", 100 * share).text);
}

/* Where the small sizes stand, on a curve that gets to its limit. */
static void say_small_sizes(char **text, const struct diagnosis *answer)
{
	const struct curve *curve = &answer->curve;
	const struct figure *half = curve_reach(curve, 0.5);
	const struct figure *most = curve_reach(curve, FULL_SHARE);

	if (half == curve->figures)
		return;
	say_time(text, answer, curve->figures);
	if (half == most)
		say(text, "90%% of the best rate is first reached at %s.", size_of(most).text);
	else
		say(text, "Half the best rate is first reached at %s, and 90%% of it at %s.",
		    size_of(half).text, size_of(most).text);
}

static void say_fit(char **text, const struct diagnosis *answer)
{
	say(text, "The figures fit an overhead of %s and a limit of %.4g GB/s%s.",
	    microseconds(answer->own.overhead).text, answer->own.rate / 1e9,
	    answer->own.extrapolated ? ", which is extrapolated: none reaches half of it" : "");
}

/* Whether a batch of half the size or less was already about as fast. */
static bool batching_is_spent(const struct log_table *source, const struct figure *best)
{
	for (size_t i = 0; i < source->count; i++) {
		const struct figure *other = &source->figures[i];

		if (other->bytes == best->bytes && other->batch <= best->batch / 2 &&
		    other->gbps >= FULL_SHARE * best->gbps)
			return true;
	}
	return false;
}

static void say_remedy(char **text, const struct diagnosis *answer)
{
	const struct cost *cost = &answer->curve.upper;
	const struct figure *best = answer->curve.best;
	const double enough = cost_bytes_for(cost, FULL_SHARE);
	const double batch = ceil(enough / (double)best->bytes);
	const bool to_link = cost->rate >= 0.999e9 * answer->link.gbps;

	if (!(enough > figure_in_flight(best))) {
		say(text, "So raise the block or the batch.");
		return;
	}
	if (batching_is_spent(answer->source, best)) {
		say(text,
		    "Larger batches have stopped helping, so each block pays its own "
		    "overhead. Raise the block: 90%% of %s takes about %s.",
		    to_link ? "the link" : "that limit", about(enough / best->batch).text);
		return;
	}
	say(text,
	    "Half %s needs about %s in flight, and 90%% about %s. So raise the block%s: "
	    "90%% takes blocks of %s%s.",
	    to_link ? "the link" : "that limit", about(cost_bytes_for(cost, 0.5)).text,
	    about(enough).text, batch > MOST_BATCH ? "" : " or the batch",
	    about(enough / best->batch).text,
	    batch > MOST_BATCH ? ""
			       : phrase(", or batches of %.0f blocks of %s if a whole "
					"batch costs one overhead",
					batch, format_size(best->bytes).text)
					 .text);
	if (to_link && answer->link.kind->has_headers)
		say(text, "Packet headers keep %s a little short of that at any size.",
		    answer->link.kind->name);
}

static void say_overhead(char **text, const struct diagnosis *answer)
{
	const bool is_wide = curve_is_wide(&answer->curve);

	if (answer->source->is_latency) {
		say(text, "Bound by overhead, as a latency test is at such sizes; only a "
			  "bandwidth test tells whether the link fills.");
		return;
	}
	say(text, "Bound by overhead%s:", is_wide ? "" : ", as far as one size can tell");
	say_time(text, answer, answer->curve.best);
	if (!is_wide && !answer->source->is_collective && answer->curve.best->batch == 1)
		say(text,
		    "That is the fixed cost of one small put or copy, so batch or enlarge them.");
	if (isnan(answer->curve.upper.rate) && !is_wide) {
		say(text, "To tell by how much, give --link.");
		return;
	}
	if (isnan(answer->curve.upper.rate)) {
		say(text, "The time hardly grows with the size, so the limit cannot be "
			  "told. Add a much larger size, or --link.");
		return;
	}
	if (answer->own.rate == answer->curve.upper.rate)
		say_fit(text, answer);
	say_remedy(text, answer);
	if (answer->own.extrapolated &&
	    answer->own.rate < answer->healthy * answer->link.gbps * 1e9)
		say(text,
		    "But the time grows as if the limit were %.3g GB/s, so try a larger "
		    "size to rule out a slower path.",
		    answer->own.rate / 1e9);
}

static bool is_at_limit(const struct diagnosis *answer)
{
	if (!curve_is_wide(&answer->curve))
		return answer->is_large &&
		       answer->curve.best->bytes >= 2 * answer->source->full_bytes;
	return answer->curve.best->gbps * 1e9 >= LIMIT_SHARE * answer->own.rate;
}

static void say_healthy(char **text, const struct diagnosis *answer)
{
	const double share = answer->curve.best->gbps / answer->link.gbps;
	const char *kind = answer->link.kind->name;

	say(text, "Healthy: %s%s.", best_of_link(answer).text,
	    share > 1 + 1e-9 ? ", which busbw can exceed with NVLS, SHARP or a tree"
	    : kind && !(answer->expected.gbps > 0) ? phrase(", which is normal for %s", kind).text
						   : "");
	if (share < FULL_SHARE && is_at_limit(answer))
		say(text, "A larger block gains nothing: overhead hardly counts there.");
	else if (share >= FULL_SHARE || answer->is_level)
		say(text, "A larger block or batch has little to gain.");
	say_small_sizes(text, answer);
}

static void say_slower_path(char **text, const struct diagnosis *answer)
{
	const struct figure *best = answer->curve.best;
	const double limit = answer->is_level ? best->gbps : answer->own.rate / 1e9;

	say(text, answer->expected.gbps > 0 ? "Slow:" : "A slower path than the link:");
	if (curve_is_wide(&answer->curve))
		say(text, "the figures %s off at %.4g GB/s, %s.",
		    best->gbps >= FULL_SHARE * limit ? "level" : "are set to level", limit,
		    of_link(answer, limit).text);
	else if (answer->source->full_bytes && best->bytes >= answer->source->full_bytes)
		say(text, "%s, at a size with which %s fills a link.", best_of_link(answer).text,
		    answer->source->tool);
	else
		say(text,
		    "%s. It loses %s a %s, which is too long for an overhead: the path "
		    "is slower than this link.",
		    best_of_link(answer).text, microseconds(answer_excess(answer, best)).text,
		    best->batch > 1 ? "batch" : "transfer");
	if (!say_causes(text, &answer->source->job) && !(answer->expected.gbps > 0))
		say(text, "No block size will close that gap: look for a slower hop on the way, "
			  "such as a narrow PCIe link, the other socket, pageable memory or TCP.");
}

static const char *without_link(const struct diagnosis *answer)
{
	return answer->source->links ? "give --link to tell whether that is normal"
				     : "that crosses no link, and gpusol copy can judge it";
}

static void say_undecided(char **text, const struct diagnosis *answer)
{
	if (answer->doubt == DOUBT_HOST)
		say(text,
		    "Undecided: %s, which is low for %s, but more than a narrower or "
		    "older link can carry. Some healthy hosts and virtual machines get "
		    "no more; pageable memory, the other socket or other traffic can "
		    "also cost that much.",
		    best_of_link(answer).text, answer->link.kind->name);
	else if (answer->doubt == DOUBT_PATTERN)
		say(text,
		    "Undecided: %s is %.2g times one port. For alltoall, sendrecv, "
		    "scatter or gather, one to two ports are normal, by the number of "
		    "nodes; other collectives fill all of a node's ports. %s.",
		    rate_of(answer->curve.best).text, answer->curve.best->gbps / answer->port_gbps,
		    answer->source->is_pairwise ? "Give a node's ports, as in --link 4x400G"
						: "This log does not name its collective");
	else if (isnan(answer->link.gbps))
		say(text, "Undecided: one size gives %s; %s.", rate_of(answer->curve.best).text,
		    without_link(answer));
	else
		say(text,
		    "Undecided: %s, and %s cannot tell overhead from a slower path. A much "
		    "larger size would tell.",
		    best_of_link(answer).text,
		    curve_is_wide(&answer->curve) ? "sizes this small" : "one size");
}

static void say_level(char **text, const struct diagnosis *answer)
{
	say(text, "The figures level off at about %.4g GB/s; %s.", answer->curve.best->gbps,
	    without_link(answer));
	if (!isnan(answer->own.rate))
		say_fit(text, answer);
	say_small_sizes(text, answer);
}

static void say_uneven(char **text, const struct diagnosis *answer)
{
	const struct figure *fall = answer_fall(answer);

	if (isnan(answer->link.gbps))
		say(text, "Uneven: it gets %s, and then collapses.",
		    rate_of(answer->curve.best).text);
	else
		say(text, "Uneven: %s, but %s gets only %s.", best_of_link(answer).text,
		    size_of(fall).text, of_link(answer, fall->gbps).text);
}

static void say_above_link(char **text, const struct diagnosis *answer)
{
	say(text, "Above the link: %s, so %s.", best_of_link(answer).text,
	    answer_may_exceed_link(answer)
		    ? "it is not all that the job used; give all of a node's ports, as in "
		      "--link 8x400G, or its NVLinks"
		    : "this test used another link, or a cache");
}

static void say_wrong_data(char **text, const struct diagnosis *answer)
{
	say(text, "Wrong data: the check of %s failed, so its rates prove nothing.",
	    answer->source->tool ? answer->source->tool : "the tool");
}

static const struct {
	void (*tell)(char **text, const struct diagnosis *answer);
	const char *name;
	const char *words;
	enum verdict verdict;
} wordings[ANSWER_COUNT] = {
	[ANSWER_WRONG_DATA] = { say_wrong_data, "wrong-data", "wrong data", VERDICT_FAIL },
	[ANSWER_BROKEN] = { say_broken, "broken", "broken", VERDICT_FAIL },
	[ANSWER_SLOWER_PATH] = { say_slower_path, "slower-path", "a slower path than the link",
				 VERDICT_WARN },
	[ANSWER_UNEVEN] = { say_uneven, "uneven", "uneven", VERDICT_WARN },
	[ANSWER_ABOVE_LINK] = { say_above_link, "above-link", "above the link", VERDICT_UNKNOWN },
	[ANSWER_OVERHEAD] = { say_overhead, "overhead", "bound by overhead", VERDICT_WARN },
	[ANSWER_UNDECIDED] = { say_undecided, "undecided", "undecided", VERDICT_UNKNOWN },
	[ANSWER_LEVEL] = { say_level, "levels-off", "level, with no link to judge by",
			   VERDICT_UNKNOWN },
	[ANSWER_HEALTHY] = { say_healthy, "healthy", "healthy", VERDICT_PASS },
};

const char *answer_name(enum answer_kind kind)
{
	return wordings[kind].name;
}

enum verdict answer_verdict(const struct diagnosis *answer)
{
	return answer->kind == ANSWER_OVERHEAD && answer->source->is_latency
		       ? VERDICT_UNKNOWN
		       : wordings[answer->kind].verdict;
}

static void say_expected(char **text, const struct diagnosis *answer)
{
	const struct expectation *expected = &answer->expected;

	say(text, "Sound GPUs get about %.0f GB/s %s.", expected->gbps, expected->basis);
	if (answer->kind != ANSWER_HEALTHY && expected->ring_gbps > 0)
		say(text,
		    "By a ring they get %.0f; see that Fabric Manager runs, and what "
		    "NCCL_DEBUG=INFO says of NVLS.",
		    expected->ring_gbps);
}

/* What batching gained, at the smallest block that was measured in several batches. */
static void say_batches(char **text, const struct log_table *source)
{
	const struct figure *least = source->figures;
	const struct figure *best = NULL;

	for (const struct figure *other = least + 1; other < least + source->count; other++)
		if (other->bytes == least->bytes && other->batch > least->batch &&
		    (!best || other->gbps > best->gbps))
			best = other;
	if (best)
		say(text, "At %s, batches of %u get %.3g times the rate of batches of %u.",
		    format_size(least->bytes).text, best->batch, best->gbps / least->gbps,
		    least->batch);
}

void say_answer(char **text, const struct diagnosis *answer)
{
	(answer->source->matrix.cells ? say_matrix : wordings[answer->kind].tell)(text, answer);
	if (!answer->curve.count || answer->kind <= ANSWER_BROKEN)
		return;

	const struct figure *fall = answer_fall(answer);

	if (answer->expected.gbps > 0)
		say_expected(text, answer);
	if (answer->kind != ANSWER_HEALTHY && answer->kind != ANSWER_SLOWER_PATH)
		say_causes(text, &answer->source->job);
	if (answer->source->is_latency)
		say(text,
		    "The latency is %s at %s; RDMA within a cluster takes a few "
		    "microseconds for a small message.",
		    microseconds(figure_seconds(answer->curve.figures, 1)).text,
		    size_of(answer->curve.figures).text);
	if (answer_goes_by_port(answer) && !(answer->expected.gbps > 0))
		say(text,
		    "This busbw is held to one GPU's port of %.4g GB/s: with what stays within "
		    "a node, and a port for each GPU, the link counts as %.4g GB/s.",
		    answer->port_gbps, answer->link.gbps);
	say_batches(text, answer->source);
	if (fall)
		say(text, "The rate falls to %s.", rate_of(fall).text);
	if (curve_error(&answer->curve) > POOR_FIT)
		say(text,
		    "The fit is off by %.0f%%, so an overhead and a rate do not describe "
		    "these figures well.",
		    100 * curve_error(&answer->curve));
}

void say_tally(char **text, const struct diagnosis *answers, size_t count)
{
	size_t left = count;

	say(text, "Of %zu tables:", count);
	for (enum answer_kind kind = 0; kind < ANSWER_COUNT; kind++) {
		size_t tally = 0;

		for (size_t i = 0; i < count; i++)
			tally += answers[i].kind == kind;
		left -= tally;
		if (tally)
			say(text, "%zu %s%c", tally, wordings[kind].words, left ? ';' : '.');
	}
}
