#include "gpu/health.h"

#include <math.h>
#include <string.h>

#include "gpu/nvml.h"

#define NVML_ERROR_NOT_SUPPORTED 3
#define NVML_ERROR_NO_PERMISSION 4
#define NVML_ERROR_DEPRECATED 26
#define NVML_TEMPERATURE_GPU 0
#define NVML_MEMORY_ERROR_TYPE_UNCORRECTED 1
#define NVML_VOLATILE_ECC 0

#define PROCESS_LIMIT 256
#define CAPPED_CLOCK_SHARE 0.95

/* The slices of a card share its PCI address, but not its memory or its processes. */
static struct nvml_device *find_owner(const struct device *device)
{
	struct nvml_device *slice = NULL;

	if (strncmp(device->uuid, "MIG-", 4) != 0)
		return nvml_find(device->pci);
	return NVML(nvmlDeviceGetHandleByUUID, (const char *, struct nvml_device **), device->uuid,
		    &slice)
		       ? slice
		       : NULL;
}

static double count_processes(struct nvml_device *monitor)
{
	/* Only the count is used. An entry has 24 or 32 bytes, by the driver's version. */
	uint64_t entries[PROCESS_LIMIT][4];
	unsigned count = PROCESS_LIMIT;

	if (!NVML(nvmlDeviceGetComputeRunningProcesses_v2,
		  (struct nvml_device *, unsigned *, void *), monitor, &count, entries))
		return NAN;
	return count;
}

/* The older call counts what the firmware reserves as used, and so makes an idle GPU look busy. */
static double used_bytes(struct nvml_device *monitor)
{
	struct memory_info {
		unsigned version;
		unsigned long long total, reserved, available, used;
	} info = { .version = sizeof(info) | 2U << 24 };

	if (!NVML(nvmlDeviceGetMemoryInfo_v2, (struct nvml_device *, struct memory_info *), monitor,
		  &info))
		return NAN;
	return fmax((double)info.total - (double)info.reserved - (double)info.available, 0);
}

struct usage health_usage(const struct device *device)
{
	struct nvml_device *monitor = find_owner(device);

	return (struct usage){
		.processes = monitor ? count_processes(monitor) : NAN,
		.used_bytes = monitor ? used_bytes(monitor) : NAN,
	};
}

static bool answered(int result, const char *name, struct error *err)
{
	if (result && result != NVML_ERROR_NOT_SUPPORTED && result != NVML_ERROR_NO_PERMISSION &&
	    result != NVML_ERROR_DEPRECATED)
		error_set(err, STATUS_ERROR, "%s gave NVML error %d", name, result);
	return result == 0;
}

/* Like NVML(), but a failure that is not a mere lack also goes to `err`. */
#define ASK(err, name, types, ...)                                                                 \
	(nvml_entry(#name) && answered(((int(*) types)nvml_entry(#name))(__VA_ARGS__), #name, err))

int health_counters(const struct device *device, struct counters *counters, struct error *err)
{
	struct nvml_device *monitor = nvml_find(device->pci);
	unsigned long long errors;
	unsigned rows[2];
	unsigned pending;
	unsigned failed;
	unsigned replays;

	*counters = (struct counters){ .ecc_uncorrected = NAN,
				       .remap_pending = NAN,
				       .remap_failed = NAN,
				       .pcie_replays = NAN };
	if (!monitor)
		return fail(err, STATUS_SKIPPED,
			    "NVML (libnvidia-ml.so.1) is missing or does not know this GPU");
	if (ASK(err, nvmlDeviceGetTotalEccErrors,
		(struct nvml_device *, int, int, unsigned long long *), monitor,
		NVML_MEMORY_ERROR_TYPE_UNCORRECTED, NVML_VOLATILE_ECC, &errors))
		counters->ecc_uncorrected = (double)errors;
	if (ASK(err, nvmlDeviceGetRemappedRows,
		(struct nvml_device *, unsigned *, unsigned *, unsigned *, unsigned *), monitor,
		&rows[0], &rows[1], &pending, &failed)) {
		counters->remap_pending = pending != 0;
		counters->remap_failed = failed != 0;
	}
	if (ASK(err, nvmlDeviceGetPcieReplayCounter, (struct nvml_device *, unsigned *), monitor,
		&replays))
		counters->pcie_replays = replays;
	return err->status == STATUS_OK ? 0 : -1;
}

struct sensors health_sensors(const struct device *device, struct error *err)
{
	struct nvml_device *monitor = nvml_find(device->pci);
	struct sensors sensors = {
		.memory_mhz = NAN,
		.sm_mhz = NAN,
		.temperature_c = NAN,
		.power_w = NAN,
	};
	unsigned value;

	if (!monitor)
		return sensors;
	if (ASK(err, nvmlDeviceGetClockInfo, (struct nvml_device *, int, unsigned *), monitor,
		NVML_CLOCK_MEM, &value) &&
	    value)
		sensors.memory_mhz = value;
	if (NVML(nvmlDeviceGetClockInfo, (struct nvml_device *, int, unsigned *), monitor,
		 NVML_CLOCK_SM, &value))
		sensors.sm_mhz = value;
	if (NVML(nvmlDeviceGetTemperature, (struct nvml_device *, int, unsigned *), monitor,
		 NVML_TEMPERATURE_GPU, &value))
		sensors.temperature_c = value;
	if (NVML(nvmlDeviceGetPowerUsage, (struct nvml_device *, unsigned *), monitor, &value))
		sensors.power_w = value / 1e3;
	/* The second is its name before driver R535. */
	sensors.throttle_known =
		ASK(err, nvmlDeviceGetCurrentClocksEventReasons,
		    (struct nvml_device *, unsigned long long *), monitor, &sensors.throttle) ||
		ASK(err, nvmlDeviceGetCurrentClocksThrottleReasons,
		    (struct nvml_device *, unsigned long long *), monitor, &sensors.throttle);
	sensors.power_capped =
		sensors.throttle & THROTTLE_POWER_CAP &&
		NVML(nvmlDeviceGetMaxClockInfo, (struct nvml_device *, int, unsigned *), monitor,
		     NVML_CLOCK_SM, &value) &&
		sensors.sm_mhz < CAPPED_CLOCK_SHARE * value;
	return sensors;
}
