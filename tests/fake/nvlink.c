/*
 * NVLink in NVML. A GPU has `nvlinks` (18) links of nvlink_version (6). They lead to a switch or,
 * if nvlink_peers has a hexadecimal digit for each, to those GPUs.
 */
#include <stdlib.h>
#include <string.h>

#include "nvml.h"
#include "topo/pci.h"

#define NVML_ERROR_INVALID_ARGUMENT 2

NVML_ENTRY(nvmlDeviceGetNvLinkState, struct nvml_device *device, unsigned link, unsigned *active)
{
	*active = link < fake_number(device->gpu, "nvlinks", 18);
	return link < 18 ? NVML_SUCCESS : NVML_ERROR_INVALID_ARGUMENT;
}

NVML_ENTRY(nvmlDeviceGetNvLinkVersion, struct nvml_device *device, unsigned link, unsigned *version)
{
	(void)link;
	return fake_nvml_answer(device, "nvlink_version", 6, version);
}

NVML_ENTRY(nvmlDeviceGetNvLinkRemoteDeviceType, struct nvml_device *device, unsigned link,
	   unsigned *type)
{
	*type = link < strlen(fake_text(device->gpu, "nvlink_peers", "").text) ? 0 : 2;
	return NVML_SUCCESS;
}

/* The address follows a name of 16 bytes. */
NVML_ENTRY(nvmlDeviceGetNvLinkRemotePciInfo_v2, struct nvml_device *device, unsigned link,
	   unsigned *info)
{
	struct setting peers = fake_text(device->gpu, "nvlink_peers", "");
	struct pci_address address;

	if (link >= strlen(peers.text))
		return NVML_ERROR_NOT_SUPPORTED;
	peers.text[link + 1] = '\0';
	pci_parse(fake_pci((int)strtol(peers.text + link, NULL, 16)).text, &address);
	info[4] = address.domain;
	info[5] = address.bus;
	info[6] = address.device;
	return NVML_SUCCESS;
}
