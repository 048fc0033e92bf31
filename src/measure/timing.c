#include "measure/timing.h"

#include <math.h>

#include "base/alloc.h"
#include "measure/events.h"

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
	for (unsigned i = 0; i < schedule.samples; i++) {
		for (unsigned repeat = 0; repeat < schedule.repeats; repeat++)
			if (flight_submit(flight, err) < 0)
				return -1;
		if (CU(err, cuEventRecord(events.items[i + 1], flight->stream)) < 0)
			return -1;
	}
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
