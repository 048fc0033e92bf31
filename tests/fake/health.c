/*
 * NVML's counters and sensors: processes and held_mib are other people's, then ecc_errors,
 * lifetime_ecc (the same), remap_pending, remap_failed, replays, temperature, and the mask
 * `throttle`, which shows only under load. A negative one is "not supported".
 */
#include "health.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "nvml.h"

#define RESERVED_BYTES (600ULL << 20)
#define CONTEXT_BYTES (500ULL << 20)
#define TOTAL_BYTES (140ULL << 30)

void fake_progress(int gpu, const char *name)
{
	static int met;

	if (!fake_matches(gpu, "then_at", name) || ++met != (int)fake_number(gpu, "then_count", 1))
		return;

	struct setting items = fake_text(gpu, "then", "");
	char *rest = items.text;

	for (const char *item; (item = strsep(&rest, ","));) {
		autofree char *settings = xasprintf("%d:%s", gpu, item);

		fake_configure(settings);
	}
}

static int answer_long(const struct nvml_device *device, const char *key, unsigned long long *value)
{
	unsigned narrow = 0;
	int result = fake_nvml_answer(device, key, 0, &narrow);

	*value = narrow;
	return result;
}

static bool has_context(const struct nvml_device *device)
{
	return fake_context() && fake_context()->gpu == device->gpu;
}

/* Only a MIG slice is looked up in this way. Its UUID has the GPU's number in its second byte. */
int nvmlDeviceGetHandleByUUID(const char *uuid, nvmlDevice_t *device)
{
	static struct nvml_device slices[FAKE_GPU_LIMIT];
	char digits[3] = { uuid[6], uuid[7] };
	int gpu = (int)strtol(digits, NULL, 16) % FAKE_GPU_LIMIT;

	slices[gpu].gpu = gpu;
	*device = &slices[gpu];
	return fake_number(NO_GPU, "nvml", 1) != 0 ? NVML_SUCCESS : NVML_ERROR_NOT_FOUND;
}

int nvmlDeviceGetComputeRunningProcesses_v2(nvmlDevice_t device, unsigned *count,
					    nvmlProcessInfo_v2_t *entries)
{
	ASKED();
	(void)entries;
	RETURN_IF(fake_nvml_answer(device, "processes", 0, count));
	*count += has_context(device);
	return NVML_SUCCESS;
}

int nvmlDeviceGetMemoryInfo_v2(nvmlDevice_t device, nvmlMemory_v2_t *info)
{
	ASKED();
	fake_progress(device->gpu, __func__);
	RETURN_IF(answer_long(device, "held_mib", &info->used));
	info->used = (info->used << 20) + (has_context(device) ? CONTEXT_BYTES : 0);
	info->total = TOTAL_BYTES;
	info->reserved = RESERVED_BYTES;
	info->free = info->total - info->reserved - info->used;
	return info->version == (sizeof(*info) | 2U << 24) ? NVML_SUCCESS
							   : NVML_ERROR_NOT_SUPPORTED;
}

int nvmlDeviceGetTotalEccErrors(nvmlDevice_t device, unsigned kind, unsigned counter,
				unsigned long long *count)
{
	ASKED();
	if (kind && counter == NVML_AGGREGATE_ECC &&
	    *fake_text(device->gpu, "lifetime_ecc", "").text)
		return answer_long(device, "lifetime_ecc", count);
	return answer_long(device, kind ? "ecc_errors" : "ecc_corrected", count);
}

int nvmlDeviceGetRemappedRows(nvmlDevice_t device, unsigned *corrected, unsigned *uncorrected,
			      unsigned *pending, unsigned *failed)
{
	ASKED();
	*uncorrected = 0;
	RETURN_IF(fake_nvml_answer(device, "remapped_rows", 0, corrected));
	RETURN_IF(fake_nvml_answer(device, "remap_pending", 0, pending));
	return fake_nvml_answer(device, "remap_failed", 0, failed);
}

int nvmlDeviceGetPcieReplayCounter(nvmlDevice_t device, unsigned *count)
{
	ASKED();

	int result = fake_nvml_answer(device, "replays", 0, count);

	fake_progress(device->gpu, __func__);
	return result;
}

int nvmlDeviceGetTemperature(nvmlDevice_t device, unsigned sensor, unsigned *celsius)
{
	ASKED();
	(void)sensor;
	return fake_nvml_answer(device, "temperature", 45, celsius);
}

int nvmlDeviceGetMaxClockInfo(nvmlDevice_t device, unsigned clock, unsigned *mhz)
{
	ASKED();
	return clock == 1 ? fake_nvml_answer(device, "max_sm_mhz", 1980, mhz)
			  : NVML_ERROR_NOT_SUPPORTED;
}

int nvmlDeviceGetPowerUsage(nvmlDevice_t device, unsigned *milliwatts)
{
	ASKED();
	return fake_nvml_answer(device, "milliwatts", 400e3, milliwatts);
}

int nvmlDeviceGetPowerManagementDefaultLimit(nvmlDevice_t device, unsigned *milliwatts)
{
	ASKED();
	return fake_nvml_answer(device, "default_power_limit", 700e3, milliwatts);
}

int nvmlDeviceGetCurrentClocksEventReasons(nvmlDevice_t device, unsigned long long *reasons)
{
	ASKED();

	int result = answer_long(device, "throttle", reasons);

	fake_progress(device->gpu, __func__);
	return result;
}
