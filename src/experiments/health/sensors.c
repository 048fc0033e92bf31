#include "experiments/health/sensors.h"

#include <math.h>

#include "base/alloc.h"
#include "gpu/health.h"
#include "measure/load.h"

/* A power cap and set clocks are what the owner asked for. These are the card defending itself. */
#define SLOWDOWN                                                                                   \
	(THROTTLE_HW_SLOWDOWN | THROTTLE_SW_THERMAL | THROTTLE_HW_THERMAL | THROTTLE_POWER_BRAKE)

struct watch {
	const struct device *device;
	struct sensors highest; /* with every reason for throttling that was seen */
	unsigned readings;      /* of those reasons */
	unsigned slowed;
	struct error failure;
};

static void observe(void *context)
{
	struct watch *watch = context;
	struct sensors *highest = &watch->highest;
	struct sensors now = health_sensors(watch->device, &watch->failure);

	/* A clock that is still rising from idle must not be taken for a low one. */
	highest->memory_mhz = fmax(highest->memory_mhz, now.memory_mhz);
	highest->sm_mhz = fmax(highest->sm_mhz, now.sm_mhz);
	highest->temperature_c = fmax(highest->temperature_c, now.temperature_c);
	highest->power_w = fmax(highest->power_w, now.power_w);
	if (!now.throttle_known)
		return;
	highest->throttle |= now.throttle;
	highest->power_capped |= now.power_capped;
	watch->readings++;
	watch->slowed += (now.throttle & SLOWDOWN) != 0;
}

static void put_throttle(json_t *row, unsigned long long throttle)
{
	static const struct {
		enum throttle bit;
		const char *name;
	} reasons[] = {
		{ .bit = THROTTLE_APPLICATION_CLOCKS, .name = "application-clocks" },
		{ .bit = THROTTLE_POWER_CAP, .name = "power-cap" },
		{ .bit = THROTTLE_HW_SLOWDOWN, .name = "hw-slowdown" },
		{ .bit = THROTTLE_SW_THERMAL, .name = "sw-thermal" },
		{ .bit = THROTTLE_HW_THERMAL, .name = "hw-thermal" },
		{ .bit = THROTTLE_POWER_BRAKE, .name = "power-brake" },
	};

	put_text(row, "throttle", NULL);
	for (size_t i = 0; i < ARRAY_SIZE(reasons); i++)
		if (throttle & reasons[i].bit)
			put_textf(row, "throttle", "%s%s%s", get_text(row, "throttle"),
				  get(row, "throttle") ? " " : "", reasons[i].name);
}

int sensors_record(const struct transfer *load, double seconds, json_t *row, struct error *err)
{
	struct watch watch = {
		.device = &load->gpu->device,
		.highest = { .memory_mhz = NAN,
			     .sm_mhz = NAN,
			     .temperature_c = NAN,
			     .power_w = NAN },
	};

	if (load_observe(load, seconds, observe, &watch, err) < 0)
		return -1;
	/* One reading that fails among many does no harm. */
	if (watch.failure.status != STATUS_OK &&
	    (!watch.readings || isnan(watch.highest.memory_mhz)))
		return fail(err, watch.failure.status, "%s", watch.failure.text);
	put_number(row, "memory_clock_mhz", watch.highest.memory_mhz);
	put_number(row, "sm_clock_mhz", watch.highest.sm_mhz);
	put_number(row, "temperature_c", watch.highest.temperature_c);
	put_number(row, "power_w", round(watch.highest.power_w));
	put_number(row, "slowdown_pct",
		   watch.readings ? 100.0 * watch.slowed / watch.readings : NAN);
	put_flag(row, "power_capped", watch.highest.power_capped);
	put_throttle(row, watch.highest.throttle);
	return 0;
}
