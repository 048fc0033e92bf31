#include "measure/load.h"

#include <math.h>

#include "base/alloc.h"
#include "base/stats.h"
#include "gpu/health.h"
#include "measure/measure.h"

#define ROUNDS 8
#define CLOCK_SECONDS 0.06

int load_observe(const struct transfer *transfer, double seconds, void (*observe)(void *context),
		 void *context, struct error *err)
{
	scoped(flight_close) struct flight flight = { 0 };
	struct sampling round = { .count = 1, .seconds = seconds / ROUNDS };
	struct schedule schedule;

	if (flight_open(&flight, transfer, pattern_new(), transfer->gpu->stream, err) < 0 ||
	    timing_warm_up(&flight, round, &schedule, err) < 0)
		return -1;
	for (unsigned i = 0; i < ROUNDS; i++) {
		if (flight_repeat(&flight, schedule.repeats, err) < 0)
			return -1;
		if (i >= ROUNDS / 2)
			observe(context);
		if (CU(err, cuStreamSynchronize(flight.stream)) < 0)
			return -1;
	}
	return 0;
}

struct readings {
	struct monitor monitor;
	double mhz[ROUNDS];
	size_t count;
};

static void read_clock(void *context)
{
	struct readings *readings = context;
	double mhz = health_clock_mhz(&readings->monitor, NVML_CLOCK_MEM);

	if (!isnan(mhz))
		readings->mhz[readings->count++] = mhz;
}

int load_memory_clock(const struct transfer *transfer, double *mhz, struct error *err)
{
	struct readings readings = { .monitor = monitor_open(&transfer->gpu->device) };

	if (load_observe(transfer, CLOCK_SECONDS, read_clock, &readings, err) < 0)
		return -1;
	*mhz = stats_median(readings.mhz, readings.count);
	return 0;
}
