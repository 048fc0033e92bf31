#include "experiments/health/readings.h"

#include <math.h>

#include "base/alloc.h"
#include "measure/load.h"

/* A power cap and set clocks are what the owner asked for. These are the card defending itself. */
#define SLOWDOWN                                                                                   \
	(THROTTLE_HW_SLOWDOWN | THROTTLE_SW_THERMAL | THROTTLE_HW_THERMAL | THROTTLE_POWER_BRAKE)

void readings_mark_absent(json_t *row, const char *key)
{
	add_word(row, "absent", key);
}

/* Of several the highest stays: a clock that is still rising must not be taken for a low one. */
static void put_reading(const struct reading *reading, void *row)
{
	if (reading->absent)
		readings_mark_absent(row, reading->key);
	if (*reading->text)
		put_text(row, reading->key, reading->text);
	else if (reading->is_flag && !isnan(reading->number))
		put_flag(row, reading->key, reading->number != 0);
	else
		put_number(row, reading->key, fmax(reading->number, get_number(row, reading->key)));
}

void readings_put(json_t *row, struct monitor *monitor, enum reading_group group)
{
	health_read(monitor, group, put_reading, row);
}

void readings_put_usage(json_t *row, struct monitor *monitor)
{
	struct monitor slice = monitor_open_slice(monitor->device);

	readings_put(row, &slice, READ_USAGE);
	if (!slice.errors)
		return;
	monitor->errors++;
	error_pass(&monitor->failure, &slice.failure, "%s", slice.failure.text);
}

void readings_observe(void *context)
{
	struct watch *watch = context;

	readings_put(watch->row, &watch->monitor, READ_SENSORS);

	struct throttling now = health_throttling(&watch->monitor);

	watch->seen.reasons |= now.reasons;
	watch->seen.power_capped |= now.power_capped;
	watch->readings += now.known;
	watch->slowed += (now.reasons & SLOWDOWN) != 0;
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

/* One reading that fails among many does no harm, unless it says that the GPU is gone. */
static bool is_spoilt(const struct watch *watch)
{
	uint64_t code = watch->monitor.failure.code;

	return watch->monitor.errors &&
	       (!watch->readings || !get(watch->row, "memory_clock_mhz") ||
		code == NVML_ERROR_GPU_IS_LOST || code == NVML_ERROR_RESET_REQUIRED);
}

int readings_conclude(const struct watch *watch, struct error *err)
{
	if (is_spoilt(watch))
		return fail_as(err, &watch->monitor.failure, "%s", watch->monitor.failure.text);
	if (!watch->readings)
		readings_mark_absent(watch->row, "slowdown_pct");
	put_number(watch->row, "slowdown_pct",
		   watch->readings ? 100.0 * watch->slowed / watch->readings : NAN);
	put_flag(watch->row, "power_capped", watch->seen.power_capped);
	put_throttle(watch->row, watch->seen.reasons);
	return 0;
}

int readings_put_load(json_t *row, const struct transfer *load, double seconds, struct error *err)
{
	struct watch watch = { .monitor = monitor_open(&load->gpu->device), .row = row };

	return load_observe(load, seconds, readings_observe, &watch, err) < 0
		       ? -1
		       : readings_conclude(&watch, err);
}
