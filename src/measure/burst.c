#include "measure/burst.h"

#include <math.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/stats.h"
#include "measure/beside.h"
#include "measure/contents.h"
#include "measure/verify.h"

#define PLANNED_SECONDS 0.03
/* A point that is too slow for USUAL_ROUNDS in this time gets fewer. */
#define LONGEST_SECONDS 1.0
#define FEWEST_ROUNDS 3
#define USUAL_ROUNDS 9
#define MOST_ROUNDS 1000
#define L2_MULTIPLE 4
#define HOST_HEADROOM (64 * MIB)

/* One thread's part. */
struct burst_lane {
	struct transfer transfer;
	struct flight flight;
	CUstream stream;
};

/* In a round, each thread moves one batch. */
struct burst {
	const struct transfer *transfer;
	struct team_site site;
	struct burst_lane *lanes;
	size_t rounds;
	size_t heat; /* the rounds for which the threads run freely, after starting together */
	size_t lap;  /* the rounds after which the blocks come round again */
	struct block *blocks; /* of a lap */
	double *starts;       /* of each batch, round after round */
	double *ends;
};

uint64_t burst_headroom(const struct gpu *gpu)
{
	return gpu->context ? L2_MULTIPLE * (uint64_t)gpu->device.l2_bytes : HOST_HEADROOM;
}

static size_t round_blocks(const struct burst *burst)
{
	return burst->transfer->batch * burst->transfer->threads;
}

static uint64_t round_bytes(const struct burst *burst)
{
	return round_blocks(burst) * burst->transfer->bytes;
}

static void burst_free(struct burst *burst)
{
	for (unsigned i = 0; i < burst->transfer->threads; i++) {
		flight_close(&burst->lanes[i].flight);
		if (burst->lanes[i].stream)
			cu.cuStreamDestroy_v2(burst->lanes[i].stream);
	}
	free(burst->lanes);
	free(burst->blocks);
	free(burst->starts);
	free(burst->ends);
}

/* Shuffles as it goes. The order is the same on every run, so that runs can be compared. */
static void scatter(struct block *blocks, size_t count, uint64_t bytes)
{
	unsigned short seed[3] = { 1, 2, 3 };

	for (size_t i = 0; i < count; i++) {
		size_t other = (size_t)nrand48(seed) % (i + 1);
		int64_t offset = (int64_t)(i * bytes);

		blocks[i] = blocks[other];
		blocks[other] = (struct block){ .dst = offset, .src = offset };
	}
}

static void plan_rounds(struct burst *burst, size_t rounds)
{
	const struct transfer *transfer = burst->transfer;
	uint64_t pool = MIN(transfer->src.buffer->bytes, transfer->dst.buffer->bytes);
	size_t wanted = burst_headroom(transfer->gpu) / round_bytes(burst) + 1;
	size_t possible = MIN(pool / round_bytes(burst), BURST_BLOCK_LIMIT / round_blocks(burst));

	/* Meeting takes time of its own, so threads meet only as often as a median needs. */
	burst->heat = transfer->threads > 1 ? howmany(rounds, USUAL_ROUNDS) : 1;
	burst->rounds = rounds - rounds % burst->heat;
	burst->lap = MIN(burst->rounds, MIN(wanted, possible));
	free(burst->blocks);
	burst->blocks = xcalloc(burst->lap * round_blocks(burst), sizeof(*burst->blocks));
	scatter(burst->blocks, burst->lap * round_blocks(burst), transfer->bytes);
}

static int open_lanes(struct burst *burst, struct error *err)
{
	for (unsigned i = 0; i < burst->transfer->threads; i++) {
		struct burst_lane *lane = &burst->lanes[i];

		lane->transfer = *burst->transfer;
		lane->transfer.thread = i;
		lane->transfer.blocks = burst->blocks;
		if (gpu_enter(lane->transfer.gpu, err) < 0 ||
		    (lane->transfer.gpu->context &&
		     CU(err, cuStreamCreate(&lane->stream, CU_STREAM_NON_BLOCKING)) < 0) ||
		    flight_open(&lane->flight, &lane->transfer, (struct pattern){ 0 }, lane->stream,
				err) < 0)
			return -1;
	}
	return 0;
}

static int time_rounds(const struct teammate *self, struct burst_lane *lane, struct error *err)
{
	struct burst *burst = self->context;
	const size_t threads = burst->transfer->threads;

	for (size_t round = 0; round < burst->rounds; round++) {
		size_t batch = round % burst->lap * threads + self->index;

		if (round % burst->heat == 0 && !team_meet(self))
			return 0;
		lane->transfer.blocks = &burst->blocks[batch * lane->transfer.batch];

		double start = clock_seconds();

		if (flight_submit(&lane->flight, err) < 0 || flight_wait(&lane->flight, err) < 0)
			return -1;
		burst->ends[round * threads + self->index] = clock_seconds();
		burst->starts[round * threads + self->index] = start;
	}
	/* Ending a flight must not disturb a thread that is still being timed. */
	team_meet(self);
	return 0;
}

static int run_lane(const struct teammate *self, struct error *err)
{
	const struct burst *burst = self->context;
	struct burst_lane *lane = &burst->lanes[self->index];
	int result = flight_begin(&lane->flight, err) < 0 ? -1 : time_rounds(self, lane, err);

	flight_end(&lane->flight);
	return result;
}

static int run(struct burst *burst, struct error *err)
{
	const struct transfer *transfer = burst->transfer;

	return transfer->beside ? beside_run(transfer->beside, burst->site, transfer->threads,
					     run_lane, burst, err)
				: team_run(burst->site, transfer->threads, run_lane, burst, err);
}

/* A heat lasts from the first start to the last end, so threads that take turns gain nothing. */
static double round_seconds(const struct burst *burst)
{
	const size_t batches = burst->heat * burst->transfer->threads;
	const size_t heats = burst->rounds / burst->heat;
	double seconds[MOST_ROUNDS];

	for (size_t heat = 0; heat < heats; heat++) {
		double first = INFINITY;
		double last = -INFINITY;

		for (size_t i = heat * batches; i < (heat + 1) * batches; i++) {
			first = fmin(first, burst->starts[i]);
			last = fmax(last, burst->ends[i]);
		}
		seconds[heat] = (last - first) / (double)burst->heat;
	}
	return stats_median(seconds, heats);
}

/* The first round pays for whatever the driver sets up lazily, so it is a poor guide alone. */
static int warm_up(struct burst *burst, struct error *err)
{
	plan_rounds(burst, 1);
	if (open_lanes(burst, err) < 0 || run(burst, err) < 0)
		return -1;
	if (round_seconds(burst) < LONGEST_SECONDS / USUAL_ROUNDS) {
		plan_rounds(burst, FEWEST_ROUNDS);
		if (run(burst, err) < 0)
			return -1;
	}

	double once = round_seconds(burst);
	double least = fmax(fmin(LONGEST_SECONDS / once, USUAL_ROUNDS), FEWEST_ROUNDS);

	plan_rounds(burst, (size_t)fmin(fmax(PLANNED_SECONDS / once, least), MOST_ROUNDS));
	return 0;
}

/* Writing the source leaves it in L2. Writing on past its end pushes it out again. */
static int load_source(const struct flight *whole, struct error *err)
{
	const struct transfer *transfer = whole->transfer;
	const struct buffer *pool = transfer->src.buffer;
	uint64_t beyond = MIN(pool->bytes - transfer->bytes, burst_headroom(transfer->gpu));

	return contents_fill(transfer->src, transfer->bytes + (pool->host ? 0 : beyond),
			     whole->pattern, err);
}

int burst_verify(enum verify_step step, struct flight *whole, struct error *err)
{
	return step == VERIFY_LOAD     ? load_source(whole, err)
	       : step == VERIFY_POISON ? verify_poison(whole, err)
				       : verify_result(whole, err);
}

static int verify(struct owner owner, enum verify_step step, struct flight *whole,
		  struct error *err)
{
	if (owner.verify && owner.has_source == (step == VERIFY_LOAD))
		return owner.verify(owner.context, step, whole, err);
	return burst_verify(step, whole, err);
}

static int run_verified(struct burst *burst, struct owner owner, struct error *err)
{
	struct transfer stretch = *burst->transfer;
	struct flight whole = { .transfer = &stretch, .pattern = pattern_new() };

	stretch.bytes = burst->lap * round_bytes(burst);
	if (verify(owner, VERIFY_LOAD, &whole, err) < 0 ||
	    verify(owner, VERIFY_POISON, &whole, err) < 0 || run(burst, err) < 0)
		return -1;
	return verify(owner, VERIFY_CHECK, &whole, err);
}

static struct burst_result summarise(const struct burst *burst)
{
	const struct transfer *transfer = burst->transfer;
	const size_t batches = burst->rounds * transfer->threads;
	autofree double *seconds = xcalloc(batches, sizeof(*seconds));
	/* What passes through L2 between the writing of a block and its use, or two uses. */
	uint64_t between = burst->rounds > burst->lap ? burst->lap * round_bytes(burst)
						      : transfer->src.buffer->bytes;

	for (size_t i = 0; i < batches; i++)
		seconds[i] = burst->ends[i] - burst->starts[i];
	return (struct burst_result){
		.gbps = (double)(round_blocks(burst) * transfer_payload(transfer)) /
			round_seconds(burst) / 1e9,
		.median_seconds = stats_median(seconds, batches),
		.p99_seconds = stats_quantile(seconds, batches, 0.99),
		.batches = batches,
		.cached = device_caches(&transfer->gpu->device, between),
	};
}

int burst_measure(const struct transfer *transfer, struct team_site site, struct owner owner,
		  struct burst_result *result, struct error *err)
{
	scoped(burst_free) struct burst burst = {
		.transfer = transfer,
		.site = site,
		.lanes = xcalloc(transfer->threads, sizeof(struct burst_lane)),
		.starts = xcalloc((size_t)MOST_ROUNDS * transfer->threads, sizeof(double)),
		.ends = xcalloc((size_t)MOST_ROUNDS * transfer->threads, sizeof(double)),
	};

	if (gpu_enter_afresh(transfer->gpu, err) < 0 || warm_up(&burst, err) < 0 ||
	    run_verified(&burst, owner, err) < 0)
		return -1;
	if (!(round_seconds(&burst) > 0))
		return fail(err, STATUS_ERROR, "invalid measurement: the host's clock stood still");
	*result = summarise(&burst);
	return 0;
}
