#include "measure/blocking.h"

#include "base/clock.h"
#include "measure/verify.h"

/* Once this time is spent, so many samples will do. */
#define PATIENCE_SECONDS 0.5
#define LEAST_SAMPLES 20
/* So many large copies in a row without a sample end the attempt. */
#define MISS_LIMIT 20
/* A wait that differs from one large copy to the next must show in the samples. */
#define SAMPLES_PER_LARGE 20

enum {
	EVENT_BEFORE,
	EVENT_AFTER,
	EVENT_COUNT,
};

struct probe {
	const struct blocking_rig *rig;
	struct blocking_case attempt;
	struct transfer small; /* the places of all the samples */
	struct launch launch;
	CUstream stream;
	double large_seconds; /* that the latest large copy took */
};

static int pin(const struct fitting *fit, struct error *err)
{
	return buffer_alloc_pinned(fit->buffers[0], fit->gpu, fit->bytes, err);
}

/* The sizes of the ends are halved until they fit, but not below `least`. */
static int ends_alloc(struct copy_ends *ends, struct gpu *gpu, uint64_t least, struct error *err)
{
	struct fitting device = { .sizes = { .usual = ends->local_bytes, .least = least },
				  .gpu = gpu,
				  .buffers = { &ends->src, &ends->dst } };
	struct fitting host = { .sizes = { .usual = ends->link_bytes, .least = least },
				.gpu = gpu,
				.buffers = { &ends->host },
				.allocate = pin };

	if (buffer_fit(&device, UINT64_MAX, err) < 0 || buffer_fit(&host, device.bytes, err) < 0)
		return -1;
	ends->local_bytes = device.bytes;
	ends->link_bytes = host.bytes;
	return 0;
}

static void ends_free(struct copy_ends *ends)
{
	buffer_free(&ends->src);
	buffer_free(&ends->dst);
	buffer_free(&ends->host);
}

static struct transfer copy_between(const struct copy_ends *ends, enum copy_path path)
{
	return (struct transfer){
		.gpu = ends->src.gpu,
		.op = OP_COPY,
		.src.buffer = path == COPY_H2D ? &ends->host : &ends->src,
		.dst.buffer = path == COPY_D2H ? &ends->host : &ends->dst,
		.bytes = path == COPY_LOCAL ? ends->src.bytes : ends->host.bytes,
	};
}

int blocking_open(struct blocking_rig *rig, uint64_t least_bytes, struct error *err)
{
	int least;
	int greatest;

	rig->small.local_bytes = rig->small.link_bytes = WAIT_SAMPLES * SMALL_BYTES;
	if (ends_alloc(&rig->small, rig->gpu, rig->small.link_bytes, err) < 0 ||
	    ends_alloc(&rig->large, rig->gpu, least_bytes, err) < 0 ||
	    events_create(&rig->events, EVENT_COUNT, err) < 0 ||
	    CU(err, cuStreamCreate(&rig->normal, CU_STREAM_NON_BLOCKING)) < 0 ||
	    CU(err, cuCtxGetStreamPriorityRange(&least, &greatest)) < 0)
		return -1;
	if (greatest == least)
		return 0;
	return CU(err, cuStreamCreateWithPriority(&rig->high, CU_STREAM_NON_BLOCKING, greatest));
}

void blocking_close(struct blocking_rig *rig)
{
	if (rig->normal)
		cu.cuStreamDestroy_v2(rig->normal);
	if (rig->high)
		cu.cuStreamDestroy_v2(rig->high);
	events_free(&rig->events);
	ends_free(&rig->small);
	ends_free(&rig->large);
}

static int submit_small(const struct probe *probe, size_t sample, struct error *err)
{
	struct place dst = place_after(probe->small.dst, (int64_t)(sample * SMALL_BYTES));
	struct place src = place_after(probe->small.src, (int64_t)(sample * SMALL_BYTES));
	struct operands operands = {
		.dst = place_address(dst),
		.src = place_address(src),
		.bytes = SMALL_BYTES,
	};

	if (probe->attempt.by_kernel)
		return launch_submit(&probe->launch, &operands, probe->stream, err);
	return method_driver_copy(dst, src, SMALL_BYTES, probe->stream, err);
}

/* Adds a sample, unless the large copy had ended by the time that the small one was submitted. */
static int take_sample(const struct probe *probe, struct waits *waits, struct error *err)
{
	const double start = clock_seconds();
	CUresult large = CUDA_ERROR_NOT_READY;

	if (submit_small(probe, waits->count, err) < 0)
		return -1;
	if (probe->attempt.behind != COPY_NONE)
		large = cu.cuEventQuery(probe->rig->events.items[EVENT_AFTER]);
	if (CU(err, cuStreamSynchronize(probe->stream)) < 0)
		return -1;
	if (large != CUDA_ERROR_NOT_READY)
		return driver_check(large, "cuEventQuery", err);
	waits->seconds[waits->count++] = clock_seconds() - start;
	return 0;
}

/*
 * Samples start in the first half of a large copy only. One that has waited for nearly all of it
 * would otherwise be followed by quick ones in its last moments, and those would set the median.
 */
static int sample_behind_large(struct probe *probe, struct waits *waits, struct error *err)
{
	const struct events *events = &probe->rig->events;
	const struct transfer large = copy_between(&probe->rig->large, probe->attempt.behind);
	const double half_way = clock_seconds() + probe->large_seconds / 2;
	CUstream stream = large.gpu->stream;
	unsigned tries = 0;

	if (CU(err, cuEventRecord(events->items[EVENT_BEFORE], stream)) < 0 ||
	    method_driver_copy(large.dst, large.src, large.bytes, stream, err) < 0 ||
	    CU(err, cuEventRecord(events->items[EVENT_AFTER], stream)) < 0 ||
	    CU(err, cuEventSynchronize(events->items[EVENT_BEFORE])) < 0)
		return -1;
	do {
		if (take_sample(probe, waits, err) < 0)
			return -1;
	} while (++tries < SAMPLES_PER_LARGE && waits->count < WAIT_SAMPLES &&
		 clock_seconds() < half_way);
	return events_seconds(events, EVENT_BEFORE, EVENT_AFTER, &probe->large_seconds, err);
}

static int take_samples(struct probe *probe, struct waits *waits, struct error *err)
{
	const double deadline = clock_seconds() + PATIENCE_SECONDS;
	unsigned misses = 0;

	while (waits->count < (clock_seconds() < deadline ? WAIT_SAMPLES : LEAST_SAMPLES)) {
		const size_t before = waits->count;

		if ((probe->attempt.behind == COPY_NONE
			     ? take_sample(probe, waits, err)
			     : sample_behind_large(probe, waits, err)) < 0)
			return -1;
		misses = waits->count == before ? misses + 1 : 0;
		if (misses == MISS_LIMIT)
			return fail(
				err, STATUS_SKIPPED,
				"the large copy was over before the small one was submitted: it "
				"is too short, or a profiler or CUDA_LAUNCH_BLOCKING makes calls "
				"wait");
	}
	return 0;
}

int blocking_measure(const struct blocking_rig *rig, struct blocking_case attempt,
		     struct waits *waits, struct error *err)
{
	struct probe probe = {
		.rig = rig,
		.attempt = attempt,
		.small = copy_between(&rig->small, attempt.path),
		.stream = attempt.high_priority ? rig->high : rig->normal,
	};
	const struct kernel *kernel = catalogue_find(rig->gpu->catalogue, SMALL_KERNEL);
	const struct shape one_block = { .threads = SMALL_BYTES / kernel->access };
	struct flight flight = { .transfer = &probe.small, .pattern = pattern_new() };

	waits->count = 0;
	if (!probe.stream)
		return fail(err, STATUS_SKIPPED, "this GPU has no stream priorities");
	/* The poison follows a warm-up, so it is the timed copies that must deliver the data. */
	if ((attempt.by_kernel &&
	     launch_prepare(&probe.launch, rig->gpu, kernel, one_block, err) < 0) ||
	    verify_load_source(&probe.small, flight.pattern, err) < 0 ||
	    submit_small(&probe, 0, err) < 0 || CU(err, cuStreamSynchronize(probe.stream)) < 0 ||
	    verify_poison(&flight, err) < 0 || take_samples(&probe, waits, err) < 0)
		return -1;

	/* Unused places get their data now, so that one check covers the guards too. */
	for (size_t sample = waits->count; sample < WAIT_SAMPLES; sample++)
		if (submit_small(&probe, sample, err) < 0)
			return -1;
	if (CU(err, cuStreamSynchronize(probe.stream)) < 0)
		return -1;
	return verify_result(&flight, err);
}
