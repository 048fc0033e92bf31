/* NVML's readings, as members of a row. Those that the GPU lacks are listed in its "absent". */
#pragma once

#include "experiments/job.h"
#include "gpu/health.h"

/* clang-format off */
#define COLUMNS_SENSORS \
	{ .key = "memory_clock_mhz", .heading = "Memory", .unit = "MHz" }, \
	{ .key = "sm_clock_mhz", .heading = "SM", .unit = "MHz" }, \
	{ .key = "temperature_c", .heading = "Temp", .unit = "C" }, \
	{ .key = "memory_temperature_c", .unit = "C" }, \
	{ .key = "power_w", .heading = "Power", .unit = "W" }, \
	{ .key = "slowdown_pct", .unit = "%" }, { .key = "power_capped" }, \
	{ .key = "throttle", .heading = "Throttled by" }, { .key = "absent" }
/* clang-format on */

void readings_mark_absent(json_t *row, const char *key);

void readings_put(json_t *row, struct monitor *monitor, enum reading_group group);

/* The same for READ_USAGE, which is asked of a MIG slice and not of its card. */
void readings_put_usage(json_t *row, struct monitor *monitor);

/* Sets COLUMNS_SENSORS of a row from several readings under load. */
struct watch {
	struct monitor monitor;
	json_t *row;
	struct throttling seen;
	unsigned readings; /* of the throttling */
	unsigned slowed;
};

/* Takes one reading, for a struct watch. */
void readings_observe(void *context);
int readings_conclude(const struct watch *watch, struct error *err);

/* Keeps the transfer running for about `seconds`, unchecked, and sets COLUMNS_SENSORS. */
int readings_put_load(json_t *row, const struct transfer *load, double seconds, struct error *err);
