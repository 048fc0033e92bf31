/* Clocks, temperature and throttling under load, as columns of a row. */
#pragma once

#include "experiments/job.h"

/* clang-format off */
#define COLUMNS_SENSORS \
	{ .key = "memory_clock_mhz", .heading = "Memory", .unit = "MHz" }, \
	{ .key = "sm_clock_mhz", .heading = "SM", .unit = "MHz" }, { .key = "temperature_c", \
	  .heading = "Temp", .unit = "C" }, \
	{ .key = "power_w", .heading = "Power", .unit = "W" }, { .key = "slowdown_pct", \
	  .unit = "%" }, \
	{ .key = "power_capped" }, { .key = "throttle", .heading = "Throttled by" }
/* clang-format on */

/* Keeps the transfer running for about `seconds`, unchecked, and sets COLUMNS_SENSORS. */
int sensors_record(const struct transfer *load, double seconds, json_t *row, struct error *err);
