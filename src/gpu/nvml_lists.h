/*
 * All that gpusol uses of NVML, as lists, so that it builds without the toolkit.
 * tests/toolkit/nvml.c checks each line and each structure against nvml.h where there is one.
 */
#pragma once

struct nvml_utilization {
	unsigned gpu, memory;
};

struct nvml_memory {
	unsigned version;
	unsigned long long total, reserved, free, used;
};

struct nvml_process {
	unsigned pid;
	unsigned long long usedGpuMemory;
	unsigned gpuInstanceId, computeInstanceId;
};

struct nvml_pci {
	char busIdLegacy[16];
	unsigned domain, bus, device, pciDeviceId, pciSubSystemId;
	char busId[32];
};

struct nvml_c2c {
	unsigned isC2cEnabled;
};

struct nvml_field {
	unsigned fieldId, scopeId;
	long long timestamp, latencyUsec;
	unsigned valueType;
	int nvmlReturn;
	union {
		double dVal;
		int siVal;
		unsigned uiVal;
		unsigned long long ullVal;
		unsigned short usVal;
	} value;
};

struct nvml_platform {
	unsigned version;
	unsigned char ibGuid[16], chassisSerialNumber[16];
	unsigned char slotNumber, trayIndex, hostId, peerType, moduleId;
};

struct nvml_old_fabric {
	unsigned char clusterUuid[16];
	unsigned status, cliqueId;
	unsigned char state;
};

struct nvml_fabric {
	unsigned version;
	unsigned char clusterUuid[16];
	unsigned status, cliqueId;
	unsigned char state;
	unsigned healthMask;
	unsigned char healthSummary;
};

struct nvml_licences {
	int isGridLicenseSupported;
	unsigned licensableFeaturesCount;
	struct nvml_licence {
		unsigned featureCode, featureState;
		char licenseInfo[128], productName[128];
		unsigned featureEnabled, licenseExpiry[4];
	} gridLicensableFeatures[3];
};

/* The numbers of banks, by how many of their spare rows are left. */
struct nvml_spares {
	unsigned max, high, partial, low, none;
};

struct nvml_sram {
	unsigned version;
	unsigned long long counts[11];
	unsigned bThresholdExceeded;
};

struct nvml_repair {
	unsigned version, bChannelRepairPending, bTpcRepairPending;
};

struct nvml_unrepairable {
	unsigned bUnrepairableMemory;
};

struct nvml_event {
	void *device;
	unsigned long long eventType, eventData;
	unsigned gpuInstanceId, computeInstanceId;
};

struct nvml_confidential {
	unsigned environment, ccFeature, devToolsMode;
};

#define NVML_VERSIONED(type, number) ((unsigned)sizeof(type) | (number) << 24)
/* Version 2 ends before the summary. */
#define NVML_FABRIC_V2 (36U | 2U << 24)

/* clang-format off */

/* X(ours, NVML's name, the last member that is used) */
#define NVML_STRUCTS(X) \
	X(nvml_utilization, nvmlUtilization_t, memory) \
	X(nvml_memory, nvmlMemory_v2_t, used) \
	X(nvml_process, nvmlProcessInfo_v2_t, computeInstanceId) \
	X(nvml_pci, nvmlPciInfo_t, busId) \
	X(nvml_c2c, nvmlC2cModeInfo_v1_t, isC2cEnabled) \
	X(nvml_field, nvmlFieldValue_t, value) \
	X(nvml_platform, nvmlPlatformInfo_t, slotNumber) \
	X(nvml_old_fabric, nvmlGpuFabricInfo_t, state) \
	X(nvml_fabric, nvmlGpuFabricInfoV_t, healthSummary) \
	X(nvml_licence, nvmlGridLicensableFeature_t, featureEnabled) \
	X(nvml_licences, nvmlGridLicensableFeatures_t, gridLicensableFeatures) \
	X(nvml_spares, nvmlRowRemapperHistogramValues_t, none) \
	X(nvml_sram, nvmlEccSramErrorStatus_t, bThresholdExceeded) \
	X(nvml_repair, nvmlRepairStatus_t, bTpcRepairPending) \
	X(nvml_unrepairable, nvmlUnrepairableMemoryStatus_v1_t, bUnrepairableMemory) \
	X(nvml_event, nvmlEventData_t, eventData) \
	X(nvml_confidential, nvmlConfComputeSystemState_t, ccFeature)

/* X(name, parameters). Any of them may be missing from a driver. Its enums are unsigned. */
#define NVML_ENTRIES(X) \
	X(nvmlInit_v2, (void)) \
	X(nvmlSystemGetDriverVersion, (char *, unsigned)) \
	X(nvmlDeviceGetHandleByPciBusId_v2, (const char *, nvmlDevice_t *)) \
	X(nvmlDeviceGetHandleByUUID, (const char *, nvmlDevice_t *)) \
	X(nvmlDeviceGetVbiosVersion, (nvmlDevice_t, char *, unsigned)) \
	X(nvmlDeviceGetUtilizationRates, (nvmlDevice_t, nvmlUtilization_t *)) \
	X(nvmlDeviceGetComputeRunningProcesses_v2, \
	  (nvmlDevice_t, unsigned *, nvmlProcessInfo_v2_t *)) \
	X(nvmlDeviceGetMemoryInfo_v2, (nvmlDevice_t, nvmlMemory_v2_t *)) \
	X(nvmlDeviceGetClockInfo, (nvmlDevice_t, unsigned, unsigned *)) \
	X(nvmlDeviceGetMaxClockInfo, (nvmlDevice_t, unsigned, unsigned *)) \
	X(nvmlDeviceGetCurrentClocksEventReasons, (nvmlDevice_t, unsigned long long *)) \
	X(nvmlDeviceGetCurrentClocksThrottleReasons, (nvmlDevice_t, unsigned long long *)) \
	X(nvmlDeviceGetTemperature, (nvmlDevice_t, unsigned, unsigned *)) \
	X(nvmlDeviceGetPowerUsage, (nvmlDevice_t, unsigned *)) \
	X(nvmlDeviceGetPowerManagementDefaultLimit, (nvmlDevice_t, unsigned *)) \
	X(nvmlDeviceGetTotalEccErrors, (nvmlDevice_t, unsigned, unsigned, unsigned long long *)) \
	X(nvmlDeviceGetRemappedRows, (nvmlDevice_t, unsigned *, unsigned *, unsigned *, unsigned *)) \
	X(nvmlDeviceGetPcieReplayCounter, (nvmlDevice_t, unsigned *)) \
	X(nvmlDeviceGetCurrPcieLinkGeneration, (nvmlDevice_t, unsigned *)) \
	X(nvmlDeviceGetCurrPcieLinkWidth, (nvmlDevice_t, unsigned *)) \
	X(nvmlDeviceGetMaxPcieLinkGeneration, (nvmlDevice_t, unsigned *)) \
	X(nvmlDeviceGetMaxPcieLinkWidth, (nvmlDevice_t, unsigned *)) \
	X(nvmlDeviceGetGpuMaxPcieLinkGeneration, (nvmlDevice_t, unsigned *)) \
	X(nvmlDeviceGetC2cModeInfoV, (nvmlDevice_t, nvmlC2cModeInfo_v1_t *)) \
	X(nvmlDeviceGetNvLinkState, (nvmlDevice_t, unsigned, unsigned *)) \
	X(nvmlDeviceGetNvLinkVersion, (nvmlDevice_t, unsigned, unsigned *)) \
	X(nvmlDeviceGetNvLinkRemoteDeviceType, (nvmlDevice_t, unsigned, unsigned *)) \
	X(nvmlDeviceGetNvLinkRemotePciInfo_v2, (nvmlDevice_t, unsigned, nvmlPciInfo_t *)) \
	X(nvmlDeviceGetSerial, (nvmlDevice_t, char *, unsigned)) \
	X(nvmlDeviceGetBoardPartNumber, (nvmlDevice_t, char *, unsigned)) \
	X(nvmlDeviceGetInforomImageVersion, (nvmlDevice_t, char *, unsigned)) \
	X(nvmlDeviceGetModuleId, (nvmlDevice_t, unsigned *)) \
	X(nvmlDeviceGetPlatformInfo, (nvmlDevice_t, nvmlPlatformInfo_t *)) \
	X(nvmlDeviceGetComputeMode, (nvmlDevice_t, unsigned *)) \
	X(nvmlDeviceGetEnforcedPowerLimit, (nvmlDevice_t, unsigned *)) \
	X(nvmlDeviceGetTemperatureThreshold, (nvmlDevice_t, unsigned, unsigned *)) \
	X(nvmlDeviceGetRowRemapperHistogram, (nvmlDevice_t, nvmlRowRemapperHistogramValues_t *)) \
	X(nvmlDeviceGetSramEccErrorStatus, (nvmlDevice_t, nvmlEccSramErrorStatus_t *)) \
	X(nvmlDeviceGetRepairStatus, (nvmlDevice_t, nvmlRepairStatus_t *)) \
	X(nvmlDeviceGetUnrepairableMemoryFlag_v1, \
	  (nvmlDevice_t, nvmlUnrepairableMemoryStatus_v1_t *)) \
	X(nvmlDeviceGetFieldValues, (nvmlDevice_t, int, nvmlFieldValue_t *)) \
	X(nvmlDeviceGetGpuFabricInfo, (nvmlDevice_t, nvmlGpuFabricInfo_t *)) \
	X(nvmlDeviceGetGpuFabricInfoV, (nvmlDevice_t, nvmlGpuFabricInfoV_t *)) \
	X(nvmlDeviceGetVirtualizationMode, (nvmlDevice_t, unsigned *)) \
	X(nvmlDeviceGetGridLicensableFeatures_v4, (nvmlDevice_t, nvmlGridLicensableFeatures_t *)) \
	X(nvmlSystemGetConfComputeState, (nvmlConfComputeSystemState_t *)) \
	X(nvmlEventSetCreate, (nvmlEventSet_t *)) \
	X(nvmlDeviceRegisterEvents, (nvmlDevice_t, unsigned long long, nvmlEventSet_t)) \
	X(nvmlEventSetWait_v2, (nvmlEventSet_t, nvmlEventData_t *, unsigned))

#define NVML_CONSTANTS(X) \
	X(NVML_SUCCESS, 0) \
	X(NVML_ERROR_INVALID_ARGUMENT, 2) \
	X(NVML_ERROR_NOT_SUPPORTED, 3) \
	X(NVML_ERROR_NO_PERMISSION, 4) \
	X(NVML_ERROR_NOT_FOUND, 6) \
	X(NVML_ERROR_INSUFFICIENT_SIZE, 7) \
	X(NVML_ERROR_LIBRARY_NOT_FOUND, 12) \
	X(NVML_ERROR_FUNCTION_NOT_FOUND, 13) \
	X(NVML_ERROR_GPU_IS_LOST, 15) \
	X(NVML_ERROR_RESET_REQUIRED, 16) \
	X(NVML_ERROR_VGPU_ECC_NOT_SUPPORTED, 22) \
	X(NVML_ERROR_ARGUMENT_VERSION_MISMATCH, 25) \
	X(NVML_ERROR_DEPRECATED, 26) \
	X(NVML_CLOCK_SM, 1) \
	X(NVML_CLOCK_MEM, 2) \
	X(NVML_TEMPERATURE_GPU, 0) \
	X(NVML_MEMORY_ERROR_TYPE_UNCORRECTED, 1) \
	X(NVML_VOLATILE_ECC, 0) \
	X(NVML_NVLINK_DEVICE_TYPE_SWITCH, 2) \
	X(NVML_ERROR_TIMEOUT, 10) \
	X(NVML_MEMORY_ERROR_TYPE_CORRECTED, 0) \
	X(NVML_AGGREGATE_ECC, 1) \
	X(NVML_TEMPERATURE_THRESHOLD_SLOWDOWN, 1) \
	X(NVML_TEMPERATURE_THRESHOLD_MEM_MAX, 2) \
	X(NVML_COMPUTEMODE_DEFAULT, 0) \
	X(NVML_COMPUTEMODE_PROHIBITED, 2) \
	X(NVML_GPU_FABRIC_STATE_COMPLETED, 3) \
	X(NVML_GPU_VIRTUALIZATION_MODE_VGPU, 2) \
	X(NVML_NVLINK_STATE_ACTIVE, 1) \
	X(NVML_NVLINK_STATE_SLEEP, 2) \
	X(NVML_VALUE_TYPE_DOUBLE, 0) \
	X(NVML_VALUE_TYPE_UNSIGNED_INT, 1) \
	X(NVML_VALUE_TYPE_SIGNED_INT, 5) \
	X(NVML_VALUE_TYPE_UNSIGNED_SHORT, 6) \
	X(nvmlEventTypeXidCriticalError, 8) \
	X(NVML_FI_DEV_RETIRED_SBE, 29) \
	X(NVML_FI_DEV_RETIRED_DBE, 30) \
	X(NVML_FI_DEV_RETIRED_PENDING, 31) \
	X(NVML_FI_DEV_MEMORY_TEMP, 82) \
	X(NVML_FI_DEV_NVLINK_ERROR_DL_REPLAY, 161) \
	X(NVML_FI_DEV_NVLINK_ERROR_DL_RECOVERY, 162) \
	X(NVML_FI_DEV_NVLINK_ERROR_DL_CRC, 163) \
	X(NVML_FI_DEV_NVLINK_GET_STATE, 165) \
	X(NVML_FI_DEV_NVLINK_COUNT_MALFORMED_PACKET_ERRORS, 206) \
	X(NVML_FI_DEV_NVLINK_COUNT_BUFFER_OVERRUN_ERRORS, 207) \
	X(NVML_FI_DEV_NVLINK_COUNT_RCV_ERRORS, 208) \
	X(NVML_FI_DEV_NVLINK_COUNT_RCV_REMOTE_ERRORS, 209) \
	X(NVML_FI_DEV_NVLINK_COUNT_RCV_GENERAL_ERRORS, 210) \
	X(NVML_FI_DEV_NVLINK_COUNT_LOCAL_LINK_INTEGRITY_ERRORS, 211) \
	X(NVML_FI_DEV_NVLINK_COUNT_LINK_RECOVERY_FAILED_EVENTS, 214) \
	X(NVML_FI_DEV_NVLINK_COUNT_LINK_RECOVERY_EVENTS, 215) \
	X(NVML_FI_DEV_NVLINK_COUNT_EFFECTIVE_ERRORS, 219) \
	X(NVML_FI_DEV_NVLINK_COUNT_SYMBOL_ERRORS, 221) \
	X(NVML_FI_DEV_GET_GPU_RECOVERY_ACTION, 230)

/* clang-format on */
