#include "measure/overlap.h"

#include <sched.h>
#include <string.h>

#include "base/alloc.h"
#include "measure/events.h"
#include "measure/measure.h"
#include "measure/verify.h"

/* Samples that are queued ahead, so that the GPU never waits for the host. */
#define DEPTH 3

/* A lane that is kept busy. Sample n lies between the events n and n + 1 of a ring. */
struct runner {
	struct overlap_lane *lane;
	CUstream stream;
	struct flight flight;
	struct schedule schedule;
	struct events ring;
	size_t queued;
	size_t finished;
	size_t first; /* the first sample that counts */
};

struct race {
	struct runner runners[LANE_LIMIT];
	size_t count;
};

static void race_free(struct race *race)
{
	for (size_t i = 0; i < race->count; i++) {
		struct runner *runner = &race->runners[i];

		if (!runner->stream)
			continue;
		cu.cuCtxSetCurrent(runner->lane->transfer.gpu->context);
		cu.cuStreamSynchronize(runner->stream);
		flight_close(&runner->flight);
		events_free(&runner->ring);
		cu.cuStreamDestroy_v2(runner->stream);
	}
}

static CUevent event_at(const struct runner *runner, size_t index)
{
	return runner->ring.items[index % runner->ring.count];
}

static int get_ready(struct runner *runner, struct sampling sampling, struct error *err)
{
	const struct transfer *transfer = &runner->lane->transfer;
	struct pattern pattern = pattern_new();

	if (verify_load_source(transfer, pattern, err) < 0 ||
	    CU(err, cuStreamCreate(&runner->stream, CU_STREAM_NON_BLOCKING)) < 0 ||
	    events_create(&runner->ring, DEPTH + 1, err) < 0 ||
	    flight_open(&runner->flight, transfer, pattern, runner->stream, err) < 0 ||
	    timing_warm_up(&runner->flight, sampling, &runner->schedule, err) < 0)
		return -1;
	return verify_poison(&runner->flight, err);
}

static int top_up(struct runner *runner, struct error *err)
{
	if (!runner->queued && CU(err, cuEventRecord(event_at(runner, 0), runner->stream)) < 0)
		return -1;
	while (runner->queued < runner->finished + DEPTH)
		if (flight_repeat(&runner->flight, runner->schedule.repeats, err) < 0 ||
		    CU(err, cuEventRecord(event_at(runner, ++runner->queued), runner->stream)) < 0)
			return -1;
	return 0;
}

/* Takes the oldest sample if it has finished. It never waits: the other lane would run dry. */
static int collect(struct runner *runner, struct error *err)
{
	struct samples *samples = &runner->lane->samples;
	float milliseconds;
	CUresult result = cu.cuEventElapsedTime(&milliseconds, event_at(runner, runner->finished),
						event_at(runner, runner->finished + 1));

	if (result == CUDA_ERROR_NOT_READY) {
		sched_yield();
		return 0;
	}
	if (driver_check(result, "cuEventElapsedTime", err) < 0)
		return -1;
	if (!(milliseconds > 0))
		return fail(err, STATUS_ERROR, "invalid measurement: the GPU's timer stood still");
	if (runner->finished++ >= runner->first && samples->count < SAMPLE_LIMIT)
		samples->seconds[samples->count++] =
			(double)milliseconds / 1e3 / runner->schedule.repeats;
	return 0;
}

static int advance(struct race *race, struct error *err)
{
	for (size_t i = 0; i < race->count; i++) {
		struct runner *runner = &race->runners[i];

		if (gpu_enter(runner->lane->transfer.gpu, err) < 0 || top_up(runner, err) < 0 ||
		    collect(runner, err) < 0)
			return -1;
	}
	return 0;
}

static int run_until_met(struct race *race, const struct company *others, struct error *err)
{
	do {
		if (advance(race, err) < 0)
			return -1;
	} while (others && !others->meet(others->context));
	return 0;
}

static bool has_samples(const struct race *race)
{
	for (size_t i = 0; i < race->count; i++)
		if (race->runners[i].lane->samples.count < race->runners[i].schedule.samples)
			return false;
	return true;
}

static int run(struct race *race, const struct company *others, struct error *err)
{
	if (run_until_met(race, others, err) < 0)
		return -1;
	/* What is queued by now may have begun before the others did. */
	for (size_t i = 0; i < race->count; i++)
		race->runners[i].first = race->runners[i].queued;
	while (!has_samples(race))
		if (advance(race, err) < 0)
			return -1;
	for (size_t i = 0; i < race->count; i++)
		race->runners[i].first = SIZE_MAX;
	return run_until_met(race, others, err);
}

int overlap_measure(struct overlap_lane *lanes, size_t count, struct sampling sampling,
		    const struct company *others, struct error *err)
{
	scoped(race_free) struct race race = { .count = count };
	const char *blocking = getenv("CUDA_LAUNCH_BLOCKING");

	if (count > 1 && blocking && !strcmp(blocking, "1"))
		return fail(err, STATUS_SKIPPED,
			    "CUDA_LAUNCH_BLOCKING=1 keeps two transfers from running at once");
	for (size_t i = 0; i < count; i++) {
		race.runners[i] = (struct runner){ .lane = &lanes[i], .first = SIZE_MAX };
		lanes[i].samples.count = 0;
		if (get_ready(&race.runners[i], sampling, err) < 0)
			return -1;
	}
	if (run(&race, others, err) < 0)
		return -1;
	for (size_t i = 0; i < count; i++)
		if (gpu_enter(lanes[i].transfer.gpu, err) < 0 ||
		    CU(err, cuStreamSynchronize(race.runners[i].stream)) < 0)
			return -1;
	for (size_t i = 0; i < count; i++)
		verify_result(&race.runners[i].flight, &lanes[i].outcome);
	return 0;
}
