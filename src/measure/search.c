#include "measure/search.h"

#include <math.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/stats.h"
#include "measure/convention.h"
#include "measure/timing.h"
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
	struct means means;
	double seconds; /* INFINITY if it cannot run */
};

struct field {
	struct candidate *candidates;
	size_t count;
};

static void field_free(struct field *field)
{
	free(field->candidates);
}

static void enter(struct field *field, const struct kernel *kernel, struct shape shape)
{
	struct candidate candidate = {
		.means = { .method = &method_ptx, .kernel = kernel, .shape = shape },
	};

	array_append(field->candidates, field->count, candidate);
}

/* Block sizes at full occupancy or, for a kernel with one block size, numbers of blocks. */
static void enter_shapes(struct field *field, const struct kernel *kernel)
{
	static const unsigned threads[] = { 128, 256, 320, 512, 1024 };
	static const unsigned blocks[] = { 0, 24, 20, 16, 6, 4 };
	size_t limits =
		kernel->layout == KERNEL_PACED || kernel->convention.state == CONVENTION_KNOWN
			? 1
			: ARRAY_SIZE(blocks);

	for (size_t i = 0; !kernel->threads && i < ARRAY_SIZE(threads); i++)
		enter(field, kernel, (struct shape){ .threads = threads[i] });
	for (size_t i = 0; kernel->threads && i < limits; i++)
		enter(field, kernel,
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

static void enter_all(struct field *field, const struct transfer *transfer, bool paced)
{
	const struct kernel *named = transfer->means.kernel;

	if (named) {
		enter_shapes(field, named);
		return;
	}
	for (const struct kernel *k = NULL; (k = catalogue_next(transfer->gpu->catalogue, k));)
		if (is_contender(k, transfer) && (paced || k->layout != KERNEL_PACED))
			enter_shapes(field, k);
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

static int compare_candidates(const void *left, const void *right)
{
	double a = ((const struct candidate *)left)->seconds;
	double b = ((const struct candidate *)right)->seconds;

	return (a > b) - (a < b);
}

/* Times the field, sorts it, and drops those that cannot run. Fails if none can. */
static int race(struct field *field, struct transfer attempt, struct pattern pattern,
		struct sampling sampling, struct error *err)
{
	struct error excuse = { 0 };
	size_t runners = 0;

	for (size_t i = 0; i < field->count; i++) {
		struct candidate *candidate = &field->candidates[i];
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
	qsort(field->candidates, field->count, sizeof(*field->candidates), compare_candidates);
	field->count = runners;
	return 0;
}

static void rest_after(const struct field *field)
{
	double busy = 0;

	for (size_t i = 0; i < field->count; i++)
		busy += field->candidates[i].seconds * 2 * FINAL.count;
	usleep((useconds_t)(fmin(busy, LONGEST_REST_SECONDS) * 1e6));
}

static int search(struct transfer *transfer, bool paced, struct error *err)
{
	scoped(field_free) struct field field = { 0 };
	uint64_t heat_bytes = HEAT_L2_MULTIPLE * (uint64_t)transfer->gpu->device.l2_bytes;
	struct pattern pattern = pattern_new();
	struct transfer heat = *transfer;

	if (transfer->means.kernel &&
	    convention_settle(transfer->gpu, transfer->means.kernel, err) < 0)
		return -1;
	if (transfer->means.method != &method_ptx || transfer->means.shape.threads)
		return 0;
	heat_bytes = heat_bytes > HEAT_LEAST_BYTES ? heat_bytes : HEAT_LEAST_BYTES;
	heat.bytes = heat_bytes < transfer->bytes ? heat_bytes : transfer->bytes;
	enter_all(&field, transfer, paced);
	if (verify_load_source(transfer, pattern, err) < 0 ||
	    race(&field, heat, pattern, HEAT, err) < 0)
		return -1;
	field.count = field.count < FINALISTS ? field.count : FINALISTS;
	if (race(&field, *transfer, pattern, FINAL, err) < 0)
		return -1;
	transfer->means = field.candidates[0].means;
	rest_after(&field);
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
