#include "gpu/health.h"

#include <math.h>

#include "base/alloc.h"
#include "gpu/fabric.h"

#define PROCESS_LIMIT 1024
#define CAPPED_CLOCK_SHARE 0.95

double health_clock_mhz(struct monitor *monitor, unsigned clock)
{
	unsigned mhz = 0;

	return NVML(monitor, nvmlDeviceGetClockInfo, clock, &mhz) && mhz ? (double)mhz : NAN;
}

static double max_clock_mhz(struct monitor *monitor, unsigned clock)
{
	unsigned mhz = 0;

	return NVML(monitor, nvmlDeviceGetMaxClockInfo, clock, &mhz) && mhz ? (double)mhz : NAN;
}

static double temperature_c(struct monitor *monitor, unsigned sensor)
{
	unsigned celsius;

	return NVML(monitor, nvmlDeviceGetTemperature, sensor, &celsius) ? (double)celsius : NAN;
}

static double utilization_pct(struct monitor *monitor)
{
	nvmlUtilization_t rates;

	return NVML(monitor, nvmlDeviceGetUtilizationRates, &rates) ? (double)rates.gpu : NAN;
}

/* In a container, only those that are visible from it. */
static double processes(struct monitor *monitor)
{
	/* One driver wrote entries of 32 bytes, so there is room for more than are asked for. */
	nvmlProcessInfo_v2_t entries[2 * PROCESS_LIMIT];
	unsigned count = PROCESS_LIMIT;

	return NVML(monitor, nvmlDeviceGetComputeRunningProcesses_v2, &count, entries)
		       ? (double)count
		       : NAN;
}

/* The older call counts what the firmware reserves as used, and so makes an idle GPU look busy. */
static double used_bytes(struct monitor *monitor)
{
	nvmlMemory_v2_t info = { .version = NVML_VERSIONED(info, 2U) };

	if (!NVML(monitor, nvmlDeviceGetMemoryInfo_v2, &info))
		return NAN;
	return fmax((double)info.total - (double)info.reserved - (double)info.free, 0);
}

#define ECC_COUNT(type, since) ((type) << 1 | (since))

static double ecc_errors(struct monitor *monitor, unsigned which)
{
	unsigned long long count;

	return NVML(monitor, nvmlDeviceGetTotalEccErrors, which >> 1, which & 1, &count)
		       ? (double)count
		       : NAN;
}

static double field(struct monitor *monitor, unsigned id)
{
	return nvml_sum_fields(monitor, &id, 1, 1);
}

double health_watts(struct monitor *monitor)
{
	unsigned milliwatts;

	return NVML(monitor, nvmlDeviceGetPowerUsage, &milliwatts) ? milliwatts / 1e3 : NAN;
}

/* A card without the sensor may answer 0. */
static double memory_temperature_c(struct monitor *monitor)
{
	double celsius = field(monitor, NVML_FI_DEV_MEMORY_TEMP);

	return celsius > 0 ? celsius : NAN;
}

/* Newer cards also know thresholds as a distance from their limit, which is no temperature. */
static double threshold_c(struct monitor *monitor, unsigned which)
{
	unsigned celsius = 0;

	return NVML(monitor, nvmlDeviceGetTemperatureThreshold, which, &celsius) && celsius >= 50 &&
			       celsius <= 150
		       ? (double)celsius
		       : NAN;
}

/* From 0 for the banks that have all of their spare rows, to 4 for those that have none. */
static double banks_with_spares(struct monitor *monitor, unsigned which)
{
	nvmlRowRemapperHistogramValues_t banks;

	if (!NVML(monitor, nvmlDeviceGetRowRemapperHistogram, &banks))
		return NAN;
	return (unsigned[]){ banks.max, banks.high, banks.partial, banks.low, banks.none }[which];
}

static double sram_threshold_exceeded(struct monitor *monitor)
{
	nvmlEccSramErrorStatus_t status = { .version = NVML_VERSIONED(status, 1U) };

	return NVML(monitor, nvmlDeviceGetSramEccErrorStatus, &status)
		       ? (double)status.bThresholdExceeded
		       : NAN;
}

/* Of a memory channel or of a pair of SMs, for which the card has spares. */
static double repair_pending(struct monitor *monitor)
{
	nvmlRepairStatus_t status = { .version = NVML_VERSIONED(status, 1U) };

	return NVML(monitor, nvmlDeviceGetRepairStatus, &status)
		       ? (double)(status.bChannelRepairPending | status.bTpcRepairPending)
		       : NAN;
}

static double unrepairable_memory(struct monitor *monitor)
{
	nvmlUnrepairableMemoryStatus_v1_t status;

	return NVML(monitor, nvmlDeviceGetUnrepairableMemoryFlag_v1, &status)
		       ? (double)status.bUnrepairableMemory
		       : NAN;
}

/* Only a rack-scale system has a chassis, and so slots. */
static double slot(struct monitor *monitor)
{
	nvmlPlatformInfo_t info = { .version = NVML_VERSIONED(info, 2U) };

	return NVML(monitor, nvmlDeviceGetPlatformInfo, &info) && info.chassisSerialNumber[0]
		       ? (double)info.slotNumber
		       : NAN;
}

static double confidential(struct monitor *monitor)
{
	nvmlConfComputeSystemState_t state;

	return NVML_CALL(monitor, nvmlSystemGetConfComputeState, &state) ? (double)state.ccFeature
									 : NAN;
}

static double vgpu(struct monitor *monitor)
{
	unsigned mode;

	return NVML(monitor, nvmlDeviceGetVirtualizationMode, &mode)
		       ? (double)(mode == NVML_GPU_VIRTUALIZATION_MODE_VGPU)
		       : NAN;
}

static double licensed(struct monitor *monitor)
{
	nvmlGridLicensableFeatures_t all = { 0 };
	double answer = NAN;

	if (vgpu(monitor) != 1 || !NVML(monitor, nvmlDeviceGetGridLicensableFeatures_v4, &all) ||
	    !all.isGridLicenseSupported)
		return NAN;
	for (size_t i = 0;
	     i < all.licensableFeaturesCount && i < ARRAY_SIZE(all.gridLicensableFeatures); i++)
		answer = fmax(answer, all.gridLicensableFeatures[i].featureState != 0);
	return answer;
}

/* A driver from before dma-buf does not know the attribute. */
static double dma_buf(struct monitor *monitor)
{
	int supported = 0;

	cu.cuDeviceGetAttribute(&supported, CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED,
				monitor->device->handle);
	return supported > 0;
}

enum {
	REMAP_CORRECTED,
	REMAP_UNCORRECTED,
	REMAP_PENDING,
	REMAP_FAILED,
};

static double remapping(struct monitor *monitor, unsigned which)
{
	unsigned rows[4];

	return NVML(monitor, nvmlDeviceGetRemappedRows, &rows[0], &rows[1], &rows[2], &rows[3])
		       ? (double)rows[which]
		       : NAN;
}

static double c2c(struct monitor *monitor)
{
	return nvml_has_c2c(monitor);
}

#define TEXT(name) .call = #name, .text = &nvml.name
#define NUMBER(name) .call = #name, .number = &nvml.name
#define WITH(function, argument) .read_one = (function), .which = (argument)

/* A row has one way to read: an entry point that gives a text or a number, or a function. */
static const struct query {
	const char *key;
	const char *call;
	int (**text)(nvmlDevice_t, char *, unsigned);
	int (**number)(nvmlDevice_t, unsigned *);
	void (*write)(struct monitor *monitor, char *text);
	double (*read)(struct monitor *monitor);
	double (*read_one)(struct monitor *monitor, unsigned which);
	unsigned which;
	unsigned group; /* of enum reading_group */
	bool is_flag;
	bool in_thousandths;
} queries[] = {
	{ "vbios", .group = READ_IDENTITY, TEXT(nvmlDeviceGetVbiosVersion) },
	{ "serial", .group = READ_IDENTITY, TEXT(nvmlDeviceGetSerial) },
	{ "part_number", .group = READ_IDENTITY, TEXT(nvmlDeviceGetBoardPartNumber) },
	{ "inforom", .group = READ_IDENTITY, TEXT(nvmlDeviceGetInforomImageVersion) },
	{ "module", .group = READ_IDENTITY, NUMBER(nvmlDeviceGetModuleId) },
	{ "slot", .group = READ_IDENTITY, .read = slot },
	{ "confidential", .group = READ_IDENTITY, .read = confidential, .is_flag = true },
	{ "compute_mode", .group = READ_IDENTITY, NUMBER(nvmlDeviceGetComputeMode) },
	{ "power_limit_w", .group = READ_IDENTITY, NUMBER(nvmlDeviceGetEnforcedPowerLimit),
	  .in_thousandths = true },
	{ "slowdown_temperature_c", .group = READ_IDENTITY,
	  WITH(threshold_c, NVML_TEMPERATURE_THRESHOLD_SLOWDOWN) },
	{ "max_memory_temperature_c", .group = READ_IDENTITY,
	  WITH(threshold_c, NVML_TEMPERATURE_THRESHOLD_MEM_MAX) },
	{ "lifetime_ecc_corrected", .group = READ_IDENTITY,
	  WITH(ecc_errors, ECC_COUNT(NVML_MEMORY_ERROR_TYPE_CORRECTED, NVML_AGGREGATE_ECC)) },
	{ "lifetime_ecc_uncorrected", .group = READ_IDENTITY,
	  WITH(ecc_errors, ECC_COUNT(NVML_MEMORY_ERROR_TYPE_UNCORRECTED, NVML_AGGREGATE_ECC)) },
	{ "banks_spares_all", .group = READ_IDENTITY, WITH(banks_with_spares, 0) },
	{ "banks_spares_most", .group = READ_IDENTITY, WITH(banks_with_spares, 1) },
	{ "banks_spares_some", .group = READ_IDENTITY, WITH(banks_with_spares, 2) },
	{ "banks_spares_one", .group = READ_IDENTITY, WITH(banks_with_spares, 3) },
	{ "banks_spares_none", .group = READ_IDENTITY, WITH(banks_with_spares, 4) },
	{ "sram_threshold_exceeded", .group = READ_IDENTITY, .read = sram_threshold_exceeded,
	  .is_flag = true },
	{ "repair_pending", .group = READ_IDENTITY, .read = repair_pending, .is_flag = true },
	{ "unrepairable_memory", .group = READ_IDENTITY, .read = unrepairable_memory,
	  .is_flag = true },
	{ "c2c", .group = READ_IDENTITY, .read = c2c, .is_flag = true },
	{ "dma_buf", .group = READ_IDENTITY, .read = dma_buf, .is_flag = true },
	{ "max_sm_clock_mhz", .group = READ_IDENTITY, WITH(max_clock_mhz, NVML_CLOCK_SM) },
	{ "default_power_limit_w", .group = READ_IDENTITY,
	  NUMBER(nvmlDeviceGetPowerManagementDefaultLimit), .in_thousandths = true },
	{ "nvlink_peers", .group = READ_IDENTITY, .read = nvlink_peers },

	{ "processes", .group = READ_USAGE, .read = processes },
	{ "used_bytes", .group = READ_USAGE, .read = used_bytes },
	{ "utilization_pct", .group = READ_USAGE, .read = utilization_pct },

	{ "ecc_uncorrected", .group = READ_COUNTERS | READ_BURN_IN,
	  WITH(ecc_errors, ECC_COUNT(NVML_MEMORY_ERROR_TYPE_UNCORRECTED, NVML_VOLATILE_ECC)) },
	{ "ecc_corrected", .group = READ_COUNTERS | READ_BURN_IN,
	  WITH(ecc_errors, ECC_COUNT(NVML_MEMORY_ERROR_TYPE_CORRECTED, NVML_VOLATILE_ECC)) },
	{ "remapped_corrected", .group = READ_COUNTERS, WITH(remapping, REMAP_CORRECTED) },
	{ "remapped_uncorrected", .group = READ_COUNTERS, WITH(remapping, REMAP_UNCORRECTED) },
	{ "retired_corrected", .group = READ_COUNTERS, WITH(field, NVML_FI_DEV_RETIRED_SBE) },
	{ "retired_uncorrected", .group = READ_COUNTERS, WITH(field, NVML_FI_DEV_RETIRED_DBE) },
	{ "retirement_pending", .group = READ_COUNTERS, WITH(field, NVML_FI_DEV_RETIRED_PENDING),
	  .is_flag = true },
	{ "recovery_action", .group = READ_COUNTERS,
	  WITH(field, NVML_FI_DEV_GET_GPU_RECOVERY_ACTION) },
	{ "fabric_state", .group = READ_COUNTERS, WITH(fabric_reading, FABRIC_STATE) },
	{ "fabric_status", .group = READ_COUNTERS, WITH(fabric_reading, FABRIC_STATUS) },
	{ "fabric_health", .group = READ_COUNTERS, WITH(fabric_reading, FABRIC_HEALTH) },
	{ "fabric_summary", .group = READ_COUNTERS, WITH(fabric_reading, FABRIC_SUMMARY) },
	{ "clique", .group = READ_COUNTERS, WITH(fabric_reading, FABRIC_CLIQUE) },
	{ "cluster_uuid", .group = READ_COUNTERS, .write = fabric_cluster_uuid },
	{ "vgpu", .group = READ_COUNTERS, .read = vgpu, .is_flag = true },
	{ "licensed", .group = READ_COUNTERS, .read = licensed, .is_flag = true },
	{ "nvlink_states", .group = READ_COUNTERS, .write = nvlink_states },
	{ "nvlink_errors", .group = READ_COUNTERS, .read = nvlink_errors },
	{ "remap_pending", .group = READ_COUNTERS, WITH(remapping, REMAP_PENDING),
	  .is_flag = true },
	{ "remap_failed", .group = READ_COUNTERS, WITH(remapping, REMAP_FAILED), .is_flag = true },
	{ "nvlinks", .group = READ_COUNTERS, .read = nvlink_count },
	{ "pcie_replays", .group = READ_COUNTERS, NUMBER(nvmlDeviceGetPcieReplayCounter) },

	{ "memory_clock_mhz", .group = READ_SENSORS, WITH(health_clock_mhz, NVML_CLOCK_MEM) },
	{ "sm_clock_mhz", .group = READ_SENSORS, WITH(health_clock_mhz, NVML_CLOCK_SM) },
	{ "temperature_c", .group = READ_SENSORS, WITH(temperature_c, NVML_TEMPERATURE_GPU) },
	{ "memory_temperature_c", .group = READ_SENSORS, .read = memory_temperature_c },
	{ "power_w", .group = READ_SENSORS, NUMBER(nvmlDeviceGetPowerUsage),
	  .in_thousandths = true },

	{ "pcie_generation", .group = READ_BURN_IN, NUMBER(nvmlDeviceGetCurrPcieLinkGeneration) },
	{ "pcie_width", .group = READ_BURN_IN, NUMBER(nvmlDeviceGetCurrPcieLinkWidth) },
	{ "current_power_limit_w", .group = READ_BURN_IN, NUMBER(nvmlDeviceGetEnforcedPowerLimit),
	  .in_thousandths = true },
};

static struct reading ask(struct monitor *monitor, const struct query *query)
{
	struct reading reading = { .key = query->key, .is_flag = query->is_flag, .number = NAN };
	/* If the look-up itself failed, nothing is known to be absent. */
	unsigned errors = monitor->handle ? monitor->errors : 0;
	unsigned number = 0;

	if (query->read)
		reading.number = query->read(monitor);
	else if (query->write)
		query->write(monitor, reading.text);
	else if (query->read_one)
		reading.number = query->read_one(monitor, query->which);
	else if (query->number &&
		 monitor_begin(monitor, query->call, monitor->handle && *query->number) &&
		 monitor_end(monitor, (*query->number)(monitor->handle, &number)))
		reading.number = query->in_thousandths ? round(number / 1e3) : number;
	else if (query->text &&
		 monitor_begin(monitor, query->call, monitor->handle && *query->text) &&
		 !monitor_end(monitor, (*query->text)(monitor->handle, reading.text,
						      sizeof(reading.text) - 1)))
		reading.text[0] = '\0';
	/* A count of several answers is wrong if one of them failed. */
	if (monitor->errors > errors)
		reading = (struct reading){ .key = query->key, .number = NAN };
	else
		reading.absent = isnan(reading.number) && !*reading.text &&
				 !(query->group & READ_COUNTERS && monitor_was_refused(monitor));
	return reading;
}

void health_read(struct monitor *monitor, enum reading_group group, reading_taker *take,
		 void *context)
{
	for (size_t i = 0; i < ARRAY_SIZE(queries); i++) {
		if (!(queries[i].group & group))
			continue;

		struct reading reading = ask(monitor, &queries[i]);

		take(&reading, context);
	}
}

const char *health_key(size_t index)
{
	return index < ARRAY_SIZE(queries) ? queries[index].key : NULL;
}

struct throttling health_throttling(struct monitor *monitor)
{
	struct throttling now = { 0 };

	/* The second is its name before driver R535. */
	now.known = NVML(monitor, nvmlDeviceGetCurrentClocksEventReasons, &now.reasons) ||
		    NVML(monitor, nvmlDeviceGetCurrentClocksThrottleReasons, &now.reasons);
	now.power_capped = now.reasons & THROTTLE_POWER_CAP &&
			   health_clock_mhz(monitor, NVML_CLOCK_SM) <
				   CAPPED_CLOCK_SHARE * max_clock_mhz(monitor, NVML_CLOCK_SM);
	return now;
}

const char *health_why_unavailable(const struct device *device)
{
	struct monitor monitor = monitor_open(device);
	unsigned mode;

	if (field(&monitor, NVML_FI_DEV_GET_GPU_RECOVERY_ACTION) > 0 ||
	    monitor.failure.code == NVML_ERROR_RESET_REQUIRED)
		return "it needs a reset";
	if (!NVML(&monitor, nvmlDeviceGetComputeMode, &mode))
		return "it may be in exclusive mode and in use, or need a reset";
	if (mode == NVML_COMPUTEMODE_DEFAULT)
		return "its compute mode allows one, so it may need a reset, or be a vGPU "
		       "without a licence";
	return mode == NVML_COMPUTEMODE_PROHIBITED ? "it is in prohibited mode"
						   : "it is in exclusive mode and in use";
}
