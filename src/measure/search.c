#include "measure/search.h"

#include <math.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/stats.h"
#include "measure/convention.h"
#include "measure/measure.h"
#include "measure/verify.h"

/*
 * Every candidate runs a short heat, on a range that is large only beside L2. The memory pauses
 * every 100 us, so a sample must span several pauses: one more or less would decide the heat.
 */
#define HEAT_L2_MULTIPLE 16
#define HEAT_LEAST_BYTES (256 * MIB)
#define HEAT ((struct sampling){ .count = 3, .seconds = 4e-4 })

/* The fastest few then run at full size, where the tenths of a percent between them show. */
#define FINALISTS 4
#define FINAL ((struct sampling){ .count = 5, .seconds = 2e-3 })

/*
 * An H200 reaches its power limit after half a second of this, and lowers its clocks. So the GPU
 * rests for about as long as the finals took, within a bound, before the winner is measured.
 */
#define LONGEST_REST_SECONDS 0.1

#define WIDE_ACCESS 16
/* Reads with less in flight tie at the full SM clock, and lose a point just below it. */
#define LEAST_READ_UNROLL 4

struct candidate {
	double seconds; /* INFINITY if it cannot run */
	struct means means;
};

struct contest {
	struct candidate *candidates;
	size_t count;
};

static void enter(struct contest *contest, const struct kernel *kernel, struct shape shape)
{
	struct candidate candidate = {
		.means = { .method = &method_ptx, .kernel = kernel, .shape = shape },
	};

	array_append(contest->candidates, contest->count, candidate);
}

/* Block sizes at full occupancy or, for a kernel with one block size, numbers of blocks. */
static void enter_shapes(struct contest *contest, const struct kernel *kernel)
{
	static const unsigned threads[] = { 128, 256, 320, 512, 1024 };
	static const unsigned blocks[] = { 0, 24, 20, 16, 6, 4 };
	size_t limits =
		kernel->layout == KERNEL_PACED || kernel->convention.state == CONVENTION_KNOWN
			? 1
			: ARRAY_SIZE(blocks);

	for (size_t i = 0; !kernel->threads && i < ARRAY_SIZE(threads); i++)
		enter(contest, kernel, (struct shape){ .threads = threads[i] });
	for (size_t i = 0; kernel->threads && i < limits; i++)
		enter(contest, kernel,
		      (struct shape){ .threads = kernel->threads, .blocks_per_sm = blocks[i] });
}

/*
 * Narrow accesses never win: they are in the catalogue to show what they cost. And where nothing
 * needs shifting, a shifting kernel can only tie, at a power that a long run cannot afford.
 */
static bool is_contender(const struct kernel *kernel, const struct transfer *transfer)
{
	if (kernel->op != transfer->op || kernel->foreign || kernel->access < WIDE_ACCESS)
		return false;
	if (kernel->op != OP_COPY)
		return kernel->op == OP_WRITE || kernel->unroll >= LEAST_READ_UNROLL;

	bool alike =
		(place_address(transfer->src) - place_address(transfer->dst)) % WIDE_ACCESS == 0;

	return alike == (kernel->align == WIDE_ACCESS);
}

static int time_candidate(const struct transfer *attempt, struct pattern pattern,
			  struct sampling sampling, double *seconds, struct error *err)
{
	scoped(flight_close) struct flight flight = { 0 };
	struct schedule schedule;
	struct samples samples;

	if (flight_open(&flight, attempt, pattern, attempt->gpu->stream, err) < 0 ||
	    timing_warm_up(&flight, sampling, &schedule, err) < 0 ||
	    timing_run(&flight, schedule, &samples, err) < 0)
		return -1;
	*seconds = stats_median(samples.seconds, samples.count);
	return 0;
}

/* Times the candidates, sorts them, and drops those that cannot run. Fails if none can. */
static int race(struct contest *contest, struct transfer attempt, struct pattern pattern,
		struct sampling sampling, struct error *err)
{
	struct error excuse = { 0 };
	size_t runners = 0;

	for (size_t i = 0; i < contest->count; i++) {
		struct candidate *candidate = &contest->candidates[i];
		struct error failure = { 0 };

		attempt.means = candidate->means;
		candidate->seconds = INFINITY;
		if (time_candidate(&attempt, pattern, sampling, &candidate->seconds, &failure) == 0)
			runners++;
		else if (failure.status == STATUS_SKIPPED)
			error_pass(&excuse, &failure, "%s", failure.text);
		else
			return fail_as(err, &failure, "%s", failure.text);
	}
	if (!runners)
		return fail(err, STATUS_SKIPPED, "%s", excuse.text);
	qsort(contest->candidates, contest->count, sizeof(*contest->candidates), compare_doubles);
	contest->count = runners;
	return 0;
}

static int search(struct transfer *transfer, bool paced, struct error *err)
{
	autofree struct contest contest = { 0 };
	uint64_t heat_bytes = HEAT_L2_MULTIPLE * (uint64_t)transfer->gpu->device.l2_bytes;
	struct pattern pattern = pattern_new();
	const struct kernel *named = transfer->means.kernel;
	struct transfer heat = *transfer;
	double busy = 0;

	if (named && convention_settle(transfer->gpu, named, err) < 0)
		return -1;
	if (transfer->means.method != &method_ptx || transfer->means.shape.threads)
		return 0;
	heat.bytes = MIN(MAX(heat_bytes, HEAT_LEAST_BYTES), transfer->bytes);
	if (named)
		enter_shapes(&contest, named);
	for (const struct kernel *k = NULL;
	     !named && (k = catalogue_next(transfer->gpu->catalogue, k));)
		if (is_contender(k, transfer) && (paced || k->layout != KERNEL_PACED))
			enter_shapes(&contest, k);
	if (verify_load_source(transfer, pattern, err) < 0 ||
	    race(&contest, heat, pattern, HEAT, err) < 0)
		return -1;
	contest.count = MIN(contest.count, FINALISTS);
	if (race(&contest, *transfer, pattern, FINAL, err) < 0)
		return -1;
	transfer->means = contest.candidates[0].means;
	array_each(finalist, contest.candidates, contest.count)
		busy += finalist->seconds * 2 * FINAL.count;
	usleep((useconds_t)(fmin(busy, LONGEST_REST_SECONDS) * 1e6));
	return 0;
}

int search_complete(struct transfer *transfer, struct error *err)
{
	return search(transfer, false, err);
}

int search_fastest(struct transfer *transfer, struct error *err)
{
	return search(transfer, true, err);
}
