/*
 * NVLink in NVML. A GPU has `nvlinks` (18) links of nvlink_version (6). They lead to a switch or,
 * if nvlink_peers has a hexadecimal digit for each, to those GPUs. With nvlinks=-1 NVML does not
 * tell, as in a virtual machine. The first nvlinks_asleep are inactive to the older call.
 *
 * The fabric: its state `fabric` is 0, or 3 if any of the keys fabric_health, fabric_summary,
 * clique and cluster (the last byte of its UUID) is set. Also fabric_status, and fabric_version
 * (3), the newest structure that the driver knows.
 */
#include <stdlib.h>
#include <string.h>

#include "nvml.h"
#include "topo/pci.h"

/* As on a GB200: the first four faults are all false. */
#define HEALTHY_MASK 0xaa

int nvmlDeviceGetNvLinkState(nvmlDevice_t device, unsigned link, unsigned *active)
{
	ASKED();
	if (fake_number(device->gpu, "nvlinks", 0) < 0)
		return NVML_ERROR_NOT_SUPPORTED;
	*active = link < fake_number(device->gpu, "nvlinks", 18) &&
		  link >= fake_number(device->gpu, "nvlinks_asleep", 0);
	return link < 18 ? NVML_SUCCESS : NVML_ERROR_INVALID_ARGUMENT;
}

int nvmlDeviceGetNvLinkVersion(nvmlDevice_t device, unsigned link, unsigned *version)
{
	ASKED();
	(void)link;
	return fake_nvml_answer(device, "nvlink_version", 6, version);
}

int nvmlDeviceGetNvLinkRemoteDeviceType(nvmlDevice_t device, unsigned link, unsigned *type)
{
	ASKED();
	*type = link < strlen(fake_text(device->gpu, "nvlink_peers", "").text) ? 0 : 2;
	return NVML_SUCCESS;
}

int nvmlDeviceGetNvLinkRemotePciInfo_v2(nvmlDevice_t device, unsigned link, nvmlPciInfo_t *info)
{
	ASKED();

	struct setting peers = fake_text(device->gpu, "nvlink_peers", "");
	struct pci_address address;

	if (link >= strlen(peers.text))
		return NVML_ERROR_NOT_SUPPORTED;
	peers.text[link + 1] = '\0';
	pci_parse(fake_pci((int)strtol(peers.text + link, NULL, 16)).text, &address);
	info->domain = address.domain;
	info->bus = address.bus;
	info->device = address.device;
	return NVML_SUCCESS;
}

int nvmlDeviceGetGpuFabricInfo(nvmlDevice_t device, nvmlGpuFabricInfo_t *info)
{
	ASKED();

	static const char *const keys[] = { "fabric_health", "fabric_summary", "clique",
					    "cluster" };
	unsigned state = 0;

	for (size_t i = 0; i < sizeof(keys) / sizeof(keys[0]); i++)
		if (*fake_text(device->gpu, keys[i], "").text)
			state = NVML_GPU_FABRIC_STATE_COMPLETED;
	RETURN_IF(fake_nvml_answer(device, "fabric", state, &state));
	*info = (nvmlGpuFabricInfo_t){ .state = (unsigned char)state };
	info->clusterUuid[15] = (unsigned char)fake_number(device->gpu, "cluster", 0);
	RETURN_IF(fake_nvml_answer(device, "clique", 0, &info->cliqueId));
	return fake_nvml_answer(device, "fabric_status", 0, &info->status);
}

int nvmlDeviceGetGpuFabricInfoV(nvmlDevice_t device, nvmlGpuFabricInfoV_t *info)
{
	ASKED();

	nvmlGpuFabricInfo_t old;

	if ((info->version != NVML_VERSIONED(*info, 3U) && info->version != NVML_FABRIC_V2) ||
	    info->version >> 24 > fake_number(device->gpu, "fabric_version", 3))
		return NVML_ERROR_ARGUMENT_VERSION_MISMATCH;
	RETURN_IF(nvmlDeviceGetGpuFabricInfo(device, &old));
	memcpy(info->clusterUuid, old.clusterUuid, sizeof(old.clusterUuid));
	info->state = old.state;
	info->status = old.status;
	info->cliqueId = old.cliqueId;
	RETURN_IF(fake_nvml_answer(device, "fabric_health", HEALTHY_MASK, &info->healthMask));
	if (info->version != NVML_FABRIC_V2)
		info->healthSummary = (unsigned char)fake_number(device->gpu, "fabric_summary",
								 info->healthMask == HEALTHY_MASK);
	return NVML_SUCCESS;
}
