#include "measure/measure.h"

#include <math.h>

#include "base/alloc.h"
#include "measure/events.h"
#include "measure/verify.h"

#define REPEAT_LIMIT 128
#define FEWEST_SAMPLES 3
/* How many times its planned length a measurement may take before samples are dropped. */
#define PATIENCE 8

int timing_run(struct flight *flight, struct schedule schedule, struct samples *samples,
	       struct error *err)
{
	scoped(events_free) struct events events = { 0 };

	*samples = (struct samples){ 0 };
	if (gpu_enter(flight->transfer->gpu, err) < 0 ||
	    events_create(&events, schedule.samples + 1, err) < 0 ||
	    CU(err, cuEventRecord(events.items[0], flight->stream)) < 0)
		return -1;
	for (unsigned i = 0; i < schedule.samples; i++)
		if (flight_repeat(flight, schedule.repeats, err) < 0 ||
		    CU(err, cuEventRecord(events.items[i + 1], flight->stream)) < 0)
			return -1;
	for (unsigned i = 0; i < schedule.samples; i++) {
		double seconds;

		if (events_seconds(&events, i, i + 1, &seconds, err) < 0)
			return -1;
		if (!(seconds > 0))
			return fail(err, STATUS_ERROR,
				    "invalid measurement: the GPU's timer stood still");
		samples->seconds[samples->count++] = seconds / schedule.repeats;
	}
	return 0;
}

int timing_warm_up(struct flight *flight, struct sampling sampling, struct schedule *schedule,
		   struct error *err)
{
	struct samples first;

	if (gpu_enter_afresh(flight->transfer->gpu, err) < 0 ||
	    timing_run(flight, (struct schedule){ .samples = 1, .repeats = 1 }, &first, err) < 0)
		return -1;

	double once = first.seconds[0];
	double affordable = PATIENCE * sampling.count * sampling.seconds / once;

	schedule->repeats = (unsigned)fmin(ceil(sampling.seconds / once), REPEAT_LIMIT);
	schedule->samples = (unsigned)fmin(fmax(affordable, FEWEST_SAMPLES), sampling.count);
	return 0;
}

int transfer_measure(const struct transfer *transfer, struct sampling sampling,
		     struct samples *samples, struct error *err)
{
	scoped(flight_close) struct flight flight = { 0 };
	struct pattern pattern = pattern_new();
	struct schedule schedule;

	/* The poison follows the warm-up, so it is the timed runs that must deliver the data. */
	if (verify_load_source(transfer, pattern, err) < 0 ||
	    flight_open(&flight, transfer, pattern, transfer->gpu->stream, err) < 0 ||
	    timing_warm_up(&flight, sampling, &schedule, err) < 0 ||
	    verify_poison(&flight, err) < 0 || timing_run(&flight, schedule, samples, err) < 0)
		return -1;
	return verify_result(&flight, err);
}

int transfer_verify(const struct transfer *transfer, struct error *err)
{
	scoped(flight_close) struct flight flight = { 0 };
	struct pattern pattern = pattern_new();

	if (verify_load_source(transfer, pattern, err) < 0 ||
	    flight_open(&flight, transfer, pattern, transfer->gpu->stream, err) < 0 ||
	    verify_poison(&flight, err) < 0 || flight_submit(&flight, err) < 0 ||
	    CU(err, cuStreamSynchronize(flight.stream)) < 0)
		return -1;
	return verify_result(&flight, err);
}
