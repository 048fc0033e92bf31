#include "judge/explain/answer.h"

#include <math.h>

#include "judge/explain/run.h"

/* What a submission usually takes at most, and each further block of its batch. */
#define USUAL_SECONDS 25e-6
#define USUAL_BLOCK_SECONDS 15e-6
/* No overhead is this many times as long; nor, for a large block, this many. */
#define UNLIKELY_FACTOR 40
#define UNLIKELY_LARGE_FACTOR 8
/* Not even that of a collective on many nodes. */
#define UNLIKELY_SECONDS 5e-3
#define USUAL_GPUS_A_NODE 8
/* A link beyond this is no single port, but all of a node's. */
#define MOST_PORT_GBPS 100
#define SMALL_BLOCK (16 * KIB)
#define LARGE_BLOCK MIB
/* With NVLS, SHARP or a tree, busbw counts bytes that the link never carries. */
#define MOST_BUS_SHARE 1.5
/* Shares of the link, for figures that near their limit, that do not, and that stop early. */
#define FAR_BELOW_LEVEL 0.6
#define FAR_BELOW 0.35
#define FAR_BELOW_EARLY 0.1
/* Of the best rate. */
#define FALL_SHARE 0.75
#define COLLAPSE_SHARE 0.5

double answer_overhead(const struct diagnosis *answer, const struct figure *figure)
{
	const struct cost *cost = &answer->curve.upper;
	const double shortfall = fmax(1 - figure->gbps * 1e9 / cost->rate, 0);

	if (isnan(cost->rate + cost->overhead))
		return NAN;
	/* What a size loses against a smaller one is no overhead. */
	if (figure_in_flight(figure) > figure_in_flight(answer->curve.best))
		return fmin(shortfall,
			    cost->overhead / figure_seconds(figure, answer->curve.traffic));
	return shortfall;
}

double answer_excess(const struct diagnosis *answer, const struct figure *figure)
{
	return figure_seconds(figure, answer->curve.traffic) *
	       (1 - figure->gbps / answer->link.gbps);
}

static const struct figure *largest_of(const struct diagnosis *answer)
{
	return &answer->curve.figures[answer->curve.count - 1];
}

const struct figure *answer_fall(const struct diagnosis *answer)
{
	const struct figure *slowest = curve_reach(&answer->curve, FULL_SHARE);

	for (const struct figure *later = slowest; later <= largest_of(answer); later++)
		slowest = later->gbps < slowest->gbps ? later : slowest;
	return slowest->gbps < FALL_SHARE * answer->curve.best->gbps ? slowest : NULL;
}

static double usual_overhead(const struct figure *figure)
{
	return USUAL_SECONDS + USUAL_BLOCK_SECONDS * (figure->batch - 1);
}

static bool is_large(const struct diagnosis *answer, const struct figure *figure)
{
	const uint64_t full_bytes = answer->source->full_bytes;
	const double factor =
		figure->bytes >= LARGE_BLOCK ? UNLIKELY_LARGE_FACTOR : UNLIKELY_FACTOR;

	if (full_bytes)
		return figure->bytes >= full_bytes ||
		       answer_excess(answer, figure) > UNLIKELY_SECONDS;
	return answer_excess(answer, figure) > factor * usual_overhead(figure) ||
	       (figure->bytes >= LARGE_BLOCK && figure_seconds(figure, answer->curve.traffic) >
							UNLIKELY_FACTOR * usual_overhead(figure));
}

/* One size cannot tell a slow path from an overhead, except by how long an overhead can be. */
static enum answer_kind judge_one_size(const struct diagnosis *answer)
{
	const struct figure *figure = answer->curve.best;
	const uint64_t full_bytes = answer->source->full_bytes;
	const double factor = figure->bytes <= SMALL_BLOCK ? UNLIKELY_FACTOR : 1;

	if (answer->is_large)
		return ANSWER_SLOWER_PATH;
	if (answer_excess(answer, figure) > factor * usual_overhead(figure) ||
	    (full_bytes && figure->bytes > full_bytes / 8))
		return ANSWER_UNDECIDED;
	return ANSWER_OVERHEAD;
}

static bool nears_own_limit(const struct diagnosis *answer)
{
	return answer->is_level ||
	       answer->curve.best->gbps * 1e9 >= (FULL_SHARE - 1e-6) * answer->own.rate;
}

/*
 * A faster protocol may take over beyond the largest size. So unless that size is large, a limit
 * must be far below the link to count, and further still where the tool is known to need more.
 */
static enum answer_kind judge_shortfall(const struct diagnosis *answer)
{
	const struct figure *largest = largest_of(answer);
	const bool stops_early = answer->source->full_bytes && !is_large(answer, largest);
	const double share = answer->own.rate / 1e9 / answer->link.gbps;

	if (!curve_is_wide(&answer->curve))
		return judge_one_size(answer);
	if (answer->is_level)
		return stops_early && answer->curve.best->gbps > FAR_BELOW_LEVEL * answer->link.gbps
			       ? ANSWER_UNDECIDED
			       : ANSWER_SLOWER_PATH;
	if (isnan(share) || answer->own.extrapolated || share >= answer->healthy)
		return ANSWER_OVERHEAD;

	const double far_below = stops_early               ? FAR_BELOW_EARLY
				 : nears_own_limit(answer) ? FAR_BELOW_LEVEL
							   : FAR_BELOW;

	return is_large(answer, largest) || share < far_below ? ANSWER_SLOWER_PATH
							      : ANSWER_UNDECIDED;
}

static enum answer_kind judge_alone(const struct diagnosis *answer)
{
	const struct figure *figure = answer->curve.best;

	if (!curve_is_wide(&answer->curve))
		return figure->bytes <= SMALL_BLOCK &&
				       figure_seconds(figure, answer->curve.traffic) <=
					       UNLIKELY_FACTOR * usual_overhead(figure)
			       ? ANSWER_OVERHEAD
			       : ANSWER_UNDECIDED;
	return nears_own_limit(answer) ? ANSWER_LEVEL : ANSWER_OVERHEAD;
}

bool answer_may_exceed_link(const struct diagnosis *answer)
{
	return answer->source->is_collective && !answer->source->is_pairwise;
}

bool answer_goes_by_port(const struct diagnosis *answer)
{
	return answer->source->is_pairwise && answer->link.kind->has_ports;
}

/* Between two nodes, a tree sends each byte only once. */
static double most_share(const struct diagnosis *answer)
{
	const struct log_job *job = &answer->source->job;

	if (!answer_may_exceed_link(answer))
		return 1 + 1e-9;
	return job->has_several_hosts && job->ranks <= 2 * fmax(job->listed_here, job->devices)
		       ? 2
		       : MOST_BUS_SHARE;
}

static enum answer_kind judge(const struct diagnosis *answer)
{
	const double share = answer->curve.best->gbps / answer->link.gbps;
	const double healthy = answer->healthy;
	const struct figure *fall = answer_fall(answer);

	if (share > most_share(answer))
		return ANSWER_ABOVE_LINK;
	/* Within a GPU, the rate falls where the cache ends. */
	if (fall && answer->source->links &&
	    fall->gbps < COLLAPSE_SHARE * answer->curve.best->gbps &&
	    !(fall->gbps >= healthy * answer->link.gbps))
		return ANSWER_UNEVEN;
	if (isnan(share))
		return judge_alone(answer);
	if (share < healthy)
		return judge_shortfall(answer);
	return fall && fall->gbps < healthy * answer->link.gbps ? ANSWER_UNEVEN : ANSWER_HEALTHY;
}

/* A bare rate may be that of a network too. */
static double port_of(const struct given_link *link)
{
	if (!link->kind->has_ports && link->kind->name)
		return NAN;
	if (link->ports)
		return link->gbps / link->ports;
	return link->gbps > MOST_PORT_GBPS ? link->gbps / USUAL_GPUS_A_NODE : link->gbps;
}

/*
 * The most that a pairwise busbw can be. It is (n - 1) / n of algbw on n GPUs, and the share that
 * stays within a node passes no port. A ring of sendrecv, where the two are equal, gets one port.
 */
static double pairwise_gbps(const struct diagnosis *answer)
{
	const double sent = fmin(fmax(answer->source->traffic, 0.5), 1);
	const unsigned gpus = answer->link.ports ? answer->link.ports : USUAL_GPUS_A_NODE;

	return answer->port_gbps * sent / (1 - fmin(gpus * (1 - sent), 0.5));
}

/* What may make a rate normal that is not the link's. */
static enum doubt doubt_of(const struct diagnosis *answer)
{
	const struct log_table *source = answer->source;
	const struct given_link *link = &answer->link;
	const double best = answer->curve.best->gbps;
	/* Older logs do not name their collective. Only all_reduce has a busbw above its algbw. */
	const bool is_open = source->is_pairwise ? !link->ports
						 : source->is_collective && !*source->detail &&
							   source->traffic < 1.02;

	if (answer->kind != ANSWER_SLOWER_PATH && answer->kind != ANSWER_ABOVE_LINK)
		return DOUBT_SIZE;
	if (is_open && !(answer->expected.gbps > 0) &&
	    best >= link->kind->healthy * answer->port_gbps && best <= 2 * answer->port_gbps)
		return DOUBT_PATTERN;
	if (link->kind->doubtful > 0 && best > link->kind->doubtful * link->gbps &&
	    best < link->gbps)
		return DOUBT_HOST;
	return DOUBT_SIZE;
}

/* The link is the limit, unless the figures tell their own. */
static void choose_limit(struct diagnosis *answer)
{
	struct curve *curve = &answer->curve;
	const double link = answer->link.gbps;
	const double own = answer->own.rate / 1e9;

	if (!curve_is_wide(curve) && answer->is_large) {
		curve->upper.rate = curve->best->gbps * 1e9;
		return;
	}
	if (!(curve->best->gbps <= link))
		return;
	if (isnan(own) || own > link ||
	    (answer->kind != ANSWER_SLOWER_PATH && !nears_own_limit(answer) &&
	     (answer->own.extrapolated || own >= FULL_SHARE * link)))
		curve_set_limit(curve, link);
}

static void judge_curve(struct diagnosis *answer)
{
	const struct curve *curve = &answer->curve;

	answer->port_gbps = port_of(&answer->link);
	answer->expected = run_expectation(answer);
	if (answer_goes_by_port(answer))
		answer->link.gbps = pairwise_gbps(answer);
	answer->healthy =
		answer->expected.gbps > 0
			? COLLECTIVE_HEALTHY_SHARE * answer->expected.gbps / answer->link.gbps
			: answer->link.kind->healthy;
	answer->is_level = figure_in_flight(largest_of(answer)) >=
			   2 * figure_in_flight(curve_reach(curve, FULL_SHARE));
	answer->is_large = is_large(answer, curve->best);
	answer->kind = judge(answer);
	choose_limit(answer);
	answer->doubt = doubt_of(answer);
	if (answer->doubt != DOUBT_SIZE)
		answer->kind = ANSWER_UNDECIDED;
}

struct diagnosis answer_of(const struct log_table *source, struct curve curve,
			   struct given_link link)
{
	struct diagnosis answer = {
		.source = source, .link = run_link(source, link), .curve = curve, .own = curve.upper
	};

	answer.link.gbps = source->links ? answer.link.gbps * source->links : NAN;
	if (source->matrix.cells)
		answer.kind = matrix_answer(&answer);
	else if (curve.count)
		judge_curve(&answer);
	if (run_broke(source, &link))
		answer.kind = ANSWER_BROKEN;
	if (source->has_wrong_data)
		answer.kind = ANSWER_WRONG_DATA;
	return answer;
}
