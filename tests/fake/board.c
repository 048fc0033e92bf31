/*
 * What NVML says of the board, with the answers of a real H100 where no key is set: serial,
 * power_limit (that of default_power_limit), compute_mode, confidential,
 * vgpu, licensed (1), recovery, memory_temperature, spent_banks, sram_exceeded, channel_repair,
 * tpc_repair, unrepairable and retired_pages (not supported).
 * NVLink errors are at nvlink_errors from the second reading on. `xid` comes once, to any watcher.
 */
#include <stdio.h>
#include <unistd.h>

#include "nvml.h"

#define COMPUTEMODE_EXCLUSIVE_PROCESS 3
#define VALUE_TYPE_UNSIGNED_LONG_LONG 3

struct nvml_event_set {
	unsigned xid;
};

int nvmlDeviceGetSerial(nvmlDevice_t device, char *text, unsigned size)
{
	ASKED();

	char usual[16];

	snprintf(usual, sizeof(usual), "16500000000%02d", device->gpu % FAKE_GPU_LIMIT + 1);
	snprintf(text, size, "%s", fake_text(device->gpu, "serial", usual).text);
	return *text ? NVML_SUCCESS : NVML_ERROR_NOT_SUPPORTED;
}

int nvmlDeviceGetBoardPartNumber(nvmlDevice_t device, char *text, unsigned size)
{
	ASKED();
	snprintf(text, size, "692-2G520-0200-000");
	return NVML_SUCCESS;
}

int nvmlDeviceGetInforomImageVersion(nvmlDevice_t device, char *text, unsigned size)
{
	ASKED();
	snprintf(text, size, "G520.0200.00.05");
	return NVML_SUCCESS;
}

int nvmlDeviceGetModuleId(nvmlDevice_t device, unsigned *module)
{
	ASKED();
	*module = (unsigned)device->gpu + 1;
	return NVML_SUCCESS;
}

int nvmlDeviceGetComputeMode(nvmlDevice_t device, unsigned *mode)
{
	ASKED();
	return fake_nvml_answer(
		device, "compute_mode",
		fake_number(device->gpu, "exclusive", 0) * COMPUTEMODE_EXCLUSIVE_PROCESS, mode);
}

int nvmlDeviceGetEnforcedPowerLimit(nvmlDevice_t device, unsigned *milliwatts)
{
	ASKED();
	return fake_nvml_answer(device, "power_limit",
				fake_number(device->gpu, "default_power_limit", 700e3), milliwatts);
}

int nvmlDeviceGetTemperatureThreshold(nvmlDevice_t device, unsigned which, unsigned *celsius)
{
	ASKED();
	*celsius = which == NVML_TEMPERATURE_THRESHOLD_SLOWDOWN ? 89 : 95;
	return NVML_SUCCESS;
}

int nvmlDeviceGetRowRemapperHistogram(nvmlDevice_t device, nvmlRowRemapperHistogramValues_t *banks)
{
	ASKED();
	*banks = (nvmlRowRemapperHistogramValues_t){ .max = 2560 };
	return fake_nvml_answer(device, "spent_banks", 0, &banks->none);
}

int nvmlDeviceGetSramEccErrorStatus(nvmlDevice_t device, nvmlEccSramErrorStatus_t *status)
{
	ASKED();
	return fake_nvml_answer(device, "sram_exceeded", 0, &status->bThresholdExceeded);
}

int nvmlDeviceGetRepairStatus(nvmlDevice_t device, nvmlRepairStatus_t *status)
{
	ASKED();
	RETURN_IF(fake_nvml_answer(device, "tpc_repair", 0, &status->bTpcRepairPending));
	return fake_nvml_answer(device, "channel_repair", 0, &status->bChannelRepairPending);
}

int nvmlDeviceGetUnrepairableMemoryFlag_v1(nvmlDevice_t device,
					   nvmlUnrepairableMemoryStatus_v1_t *status)
{
	ASKED();
	return fake_nvml_answer(device, "unrepairable", 0, &status->bUnrepairableMemory);
}

int nvmlDeviceGetVirtualizationMode(nvmlDevice_t device, unsigned *mode)
{
	ASKED();
	RETURN_IF(fake_nvml_answer(device, "vgpu", 0, mode));
	*mode *= NVML_GPU_VIRTUALIZATION_MODE_VGPU;
	return NVML_SUCCESS;
}

int nvmlDeviceGetGridLicensableFeatures_v4(nvmlDevice_t device, nvmlGridLicensableFeatures_t *all)
{
	ASKED();
	*all = (nvmlGridLicensableFeatures_t){ .isGridLicenseSupported = 1,
					       .licensableFeaturesCount = 1 };
	all->gridLicensableFeatures[0].featureEnabled = 1;
	return fake_nvml_answer(device, "licensed", 1,
				&all->gridLicensableFeatures[0].featureState);
}

int nvmlSystemGetConfComputeState(nvmlConfComputeSystemState_t *state)
{
	state->ccFeature = fake_number(NO_GPU, "confidential", 0) != 0;
	return NVML_SUCCESS;
}

static int answer_field(nvmlDevice_t device, const nvmlFieldValue_t *field, unsigned *value)
{
	static bool counted[FAKE_GPU_LIMIT];

	switch (field->fieldId) {
	case NVML_FI_DEV_MEMORY_TEMP:
		return fake_nvml_answer(device, "memory_temperature", 50, value);
	case NVML_FI_DEV_GET_GPU_RECOVERY_ACTION:
		return fake_nvml_answer(device, "recovery", 0, value);
	case NVML_FI_DEV_NVLINK_GET_STATE:
		if (field->scopeId < fake_number(device->gpu, "nvlinks", 18))
			*value = field->scopeId < fake_number(device->gpu, "nvlinks_asleep", 0)
					 ? NVML_NVLINK_STATE_SLEEP
					 : NVML_NVLINK_STATE_ACTIVE;
		return NVML_SUCCESS;
	case NVML_FI_DEV_RETIRED_SBE:
		return fake_nvml_answer(device, "retired_pages", -1, value);
	case NVML_FI_DEV_RETIRED_DBE:
	case NVML_FI_DEV_RETIRED_PENDING:
		return fake_number(device->gpu, "retired_pages", -1) < 0 ? NVML_ERROR_NOT_SUPPORTED
									 : NVML_SUCCESS;
	case NVML_FI_DEV_NVLINK_ERROR_DL_CRC:
	case NVML_FI_DEV_NVLINK_COUNT_LOCAL_LINK_INTEGRITY_ERRORS:
		/* From Blackwell on, the counters are others. */
		if ((field->fieldId == NVML_FI_DEV_NVLINK_ERROR_DL_CRC) !=
		    (fake_number(device->gpu, "major", 9) < 10))
			return NVML_ERROR_NOT_SUPPORTED;
		/* Every link has a few from long ago. */
		*value = 3;
		if (field->scopeId == 0 && counted[device->gpu])
			*value += (unsigned)fake_number(device->gpu, "nvlink_errors", 0);
		counted[device->gpu] = true;
		return NVML_SUCCESS;
	default:
		return NVML_ERROR_NOT_SUPPORTED;
	}
}

int nvmlDeviceGetFieldValues(nvmlDevice_t device, int count, nvmlFieldValue_t *fields)
{
	ASKED();
	for (nvmlFieldValue_t *field = fields; field < fields + count; field++) {
		unsigned value = 0;

		field->nvmlReturn = answer_field(device, field, &value);
		field->valueType = VALUE_TYPE_UNSIGNED_LONG_LONG;
		field->value.ullVal = value;
	}
	return NVML_SUCCESS;
}

int nvmlEventSetCreate(nvmlEventSet_t *set)
{
	static struct nvml_event_set only;

	*set = &only;
	return NVML_SUCCESS;
}

int nvmlDeviceRegisterEvents(nvmlDevice_t device, unsigned long long types, nvmlEventSet_t set)
{
	ASKED();
	return types == nvmlEventTypeXidCriticalError
		       ? fake_nvml_answer(device, "xid", 0, &set->xid)
		       : NVML_ERROR_NOT_SUPPORTED;
}

int nvmlEventSetWait_v2(nvmlEventSet_t set, nvmlEventData_t *event, unsigned milliseconds)
{
	*event = (nvmlEventData_t){ .eventType = nvmlEventTypeXidCriticalError,
				    .eventData = set->xid };
	set->xid = 0;
	if (event->eventData)
		return NVML_SUCCESS;
	usleep(1000 * milliseconds);
	return NVML_ERROR_TIMEOUT;
}
