#include "gpu/fabric.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/alloc.h"
#include "gpu/route.h"

/* By the newest call that the driver has. The oldest leaves the version 0, and has no health. */
static nvmlGpuFabricInfoV_t ask_fabric(struct monitor *monitor)
{
	nvmlGpuFabricInfoV_t info = { .version = NVML_VERSIONED(info, 3U) };
	nvmlGpuFabricInfo_t old;

	if (NVML(monitor, nvmlDeviceGetGpuFabricInfoV, &info))
		return info;
	info = (nvmlGpuFabricInfoV_t){ .version = NVML_FABRIC_V2 };
	if (NVML(monitor, nvmlDeviceGetGpuFabricInfoV, &info))
		return info;
	if (!NVML(monitor, nvmlDeviceGetGpuFabricInfo, &old))
		return (nvmlGpuFabricInfoV_t){ 0 };
	info = (nvmlGpuFabricInfoV_t){ .state = old.state,
				       .status = old.status,
				       .cliqueId = old.cliqueId };
	memcpy(info.clusterUuid, old.clusterUuid, sizeof(info.clusterUuid));
	return info;
}

/* The status means nothing until the state is "done", nor the clique unless that went well. */
double fabric_reading(struct monitor *monitor, unsigned which)
{
	const nvmlGpuFabricInfoV_t info = ask_fabric(monitor);
	const bool done = info.state == NVML_GPU_FABRIC_STATE_COMPLETED;
	const double answers[] = {
		[FABRIC_STATE] = info.state,
		[FABRIC_STATUS] = done ? info.status : 0,
		[FABRIC_HEALTH] = info.version ? (double)info.healthMask : NAN,
		[FABRIC_SUMMARY] = info.healthSummary ? (double)info.healthSummary : NAN,
		[FABRIC_CLIQUE] = done && !info.status ? (double)info.cliqueId : NAN,
	};

	return info.state ? answers[which] : NAN;
}

/* It is zero where NVLink ends at the node. */
void fabric_cluster_uuid(struct monitor *monitor, char *text)
{
	const nvmlGpuFabricInfoV_t info = ask_fabric(monitor);
	static const unsigned char zero[sizeof(info.clusterUuid)];

	if (info.state != NVML_GPU_FABRIC_STATE_COMPLETED || info.status ||
	    !memcmp(info.clusterUuid, zero, sizeof(zero)))
		return;
	for (size_t i = 0; i < sizeof(zero); i++)
		text += sprintf(text, "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "",
				info.clusterUuid[i]);
}

double nvlink_count(struct monitor *monitor)
{
	uint64_t links;

	return nvlinks_up(monitor, &links) ? (double)__builtin_popcountll(links) : NAN;
}

/* "1" for each link that is up, and "0" for each that is down. */
void nvlink_states(struct monitor *monitor, char *text)
{
	uint64_t links;
	unsigned count = nvlinks_up(monitor, &links);

	for (unsigned link = 0; link < count; link++)
		text[link] = links >> link & 1 ? '1' : '0';
}

/* The first three are counted up to Hopper, and the rest from Blackwell on. */
double nvlink_errors(struct monitor *monitor)
{
	static const unsigned ids[] = {
		NVML_FI_DEV_NVLINK_ERROR_DL_REPLAY,
		NVML_FI_DEV_NVLINK_ERROR_DL_RECOVERY,
		NVML_FI_DEV_NVLINK_ERROR_DL_CRC,
		NVML_FI_DEV_NVLINK_COUNT_MALFORMED_PACKET_ERRORS,
		NVML_FI_DEV_NVLINK_COUNT_BUFFER_OVERRUN_ERRORS,
		NVML_FI_DEV_NVLINK_COUNT_RCV_ERRORS,
		NVML_FI_DEV_NVLINK_COUNT_RCV_REMOTE_ERRORS,
		NVML_FI_DEV_NVLINK_COUNT_RCV_GENERAL_ERRORS,
		NVML_FI_DEV_NVLINK_COUNT_LOCAL_LINK_INTEGRITY_ERRORS,
		NVML_FI_DEV_NVLINK_COUNT_LINK_RECOVERY_FAILED_EVENTS,
		NVML_FI_DEV_NVLINK_COUNT_LINK_RECOVERY_EVENTS,
		NVML_FI_DEV_NVLINK_COUNT_EFFECTIVE_ERRORS,
		NVML_FI_DEV_NVLINK_COUNT_SYMBOL_ERRORS,
	};
	uint64_t links;
	unsigned count = nvlinks_up(monitor, &links);

	return nvml_sum_fields(monitor, ids, ARRAY_SIZE(ids), links ? count : 0);
}

/* The GPUs that its NVLinks reach without a switch. */
double nvlink_peers(struct monitor *monitor)
{
	struct ports ports = ports_read(monitor);
	double peers = 0;

	qsort(ports.to_devices, ports.device_count, sizeof(*ports.to_devices), pci_compare);
	for (size_t i = 0; i < ports.device_count; i++)
		peers += !i || !pci_equal(ports.to_devices[i], ports.to_devices[i - 1]);
	return ports.known ? peers : NAN;
}
