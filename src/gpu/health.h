/* What NVML says of a GPU's condition. A reading that it does not give is NAN, never zero. */
#pragma once

#include "gpu/device.h"

/* Who has the GPU, or the MIG slice. The caller's own context counts too. */
struct usage {
	double processes; /* in a container, only those that are visible from it */
	double used_bytes;
};

struct usage health_usage(const struct device *device);

struct counters {
	double ecc_uncorrected; /* since the driver was loaded */
	double remap_pending;   /* 0 or 1 */
	double remap_failed;
	double pcie_replays;
};

/* Fails without NVML, or if a query does for another reason than that this GPU lacks it. */
int health_counters(const struct device *device, struct counters *counters, struct error *err);

/* Why the clocks are held down. */
enum throttle {
	THROTTLE_APPLICATION_CLOCKS = 0x2,
	THROTTLE_POWER_CAP = 0x4,
	THROTTLE_HW_SLOWDOWN = 0x8,
	THROTTLE_SW_THERMAL = 0x20,
	THROTTLE_HW_THERMAL = 0x40,
	THROTTLE_POWER_BRAKE = 0x80,
};

struct sensors {
	double memory_mhz;
	double sm_mhz;
	double temperature_c;
	double power_w;
	bool throttle_known;
	unsigned long long throttle;
	/* The cap has lowered the clock. Its bit alone flickers on a healthy card at full speed. */
	bool power_capped;
};

/* Sets `err` if the memory clock or the throttling cannot be read on a GPU that has them. */
struct sensors health_sensors(const struct device *device, struct error *err);
