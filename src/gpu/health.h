/* What NVML says of a GPU's condition: one table of readings, each under its key in the report. */
#pragma once

#include "gpu/nvml.h"

enum reading_group {
	READ_IDENTITY = 1, /* read once, before the run */
	READ_USAGE = 2, /* who has the GPU, or the MIG slice; the caller's own context counts too */
	READ_COUNTERS = 4,
	READ_SENSORS = 8,  /* these mean something only under load */
	READ_BURN_IN = 16, /* what heat or a weak power supply can take away during one */
};

struct reading {
	const char *key;
	bool absent; /* this card or driver has none */
	bool is_flag;
	double number; /* NAN unless a number or a flag was read */
	char text[96];
};

typedef void reading_taker(const struct reading *reading, void *context);

/* Hands on every reading of the group. Those that fail are left blank, and the monitor says why. */
void health_read(struct monitor *monitor, enum reading_group group, reading_taker *take,
		 void *context);

/* The keys of all readings, from 0 up, and then NULL. */
const char *health_key(size_t index);

/* Why the clocks are held down. */
enum throttle {
	THROTTLE_APPLICATION_CLOCKS = 0x2,
	THROTTLE_POWER_CAP = 0x4,
	THROTTLE_HW_SLOWDOWN = 0x8,
	THROTTLE_SW_THERMAL = 0x20,
	THROTTLE_HW_THERMAL = 0x40,
	THROTTLE_POWER_BRAKE = 0x80,
};

struct throttling {
	bool known;
	unsigned long long reasons;
	/* The cap has lowered the clock. Its bit alone flickers on a healthy card at full speed. */
	bool power_capped;
};

struct throttling health_throttling(struct monitor *monitor);

/* NVML_CLOCK_SM or NVML_CLOCK_MEM, now. NAN if NVML does not say. */
double health_clock_mhz(struct monitor *monitor, unsigned clock);

/* The mean of the last second, but on the A100 and older cards the power now. NAN if NVML does not
 * say. */
double health_watts(struct monitor *monitor);

/* Why a GPU refuses a context. */
const char *health_why_unavailable(const struct device *device);
