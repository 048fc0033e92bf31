#include "gpu/route.h"

#include <math.h>

#include "base/alloc.h"
#include "gpu/nvml.h"
#include "topo/pcie.h"

#define NVML_NVLINK_DEVICE_TYPE_SWITCH 2

#define LINK_QUERY(name, monitor, link, answer)                                                    \
	NVML(name, (struct nvml_device *, unsigned, void *), monitor, link, answer)

/* nvmlPciInfo_t */
struct pci_info {
	char legacy_name[16];
	unsigned domain;
	unsigned bus;
	unsigned device;
	unsigned ids[2];
	char name[32];
};

/* NVML numbers the versions 1.0, 2.0, 2.2, 3.0, 3.1, 4.0 and 5.0 from 1. */
static double link_gbps(struct nvml_device *monitor, unsigned link)
{
	static const double rates[] = { NAN, 20, 25, 25, 25, 25, 25, 50 };
	unsigned version = 0;

	if (!LINK_QUERY(nvmlDeviceGetNvLinkVersion, monitor, link, &version))
		return NAN;
	return version < ARRAY_SIZE(rates) ? rates[version] : NAN;
}

static void add_link(struct ports *ports, struct nvml_device *monitor, unsigned link)
{
	struct pci_info far = { 0 };
	unsigned type = 0;

	ports->nvlink_gbps = link_gbps(monitor, link);

	bool typed = LINK_QUERY(nvmlDeviceGetNvLinkRemoteDeviceType, monitor, link, &type);

	if (typed && type == NVML_NVLINK_DEVICE_TYPE_SWITCH)
		ports->to_switch++;
	else if (typed && LINK_QUERY(nvmlDeviceGetNvLinkRemotePciInfo_v2, monitor, link, &far))
		ports->to_devices[ports->device_count++] = (struct pci_address){
			.domain = far.domain, .bus = far.bus, .device = far.device
		};
	else
		ports->known = false;
}

struct ports ports_read(const struct device *device)
{
	struct nvml_device *monitor = nvml_find(device->pci);
	struct ports ports = {
		.address = device->pci,
		.known = monitor != NULL,
		.pcie_gbps = pcie_gbps(nvml_max_link(monitor)),
		.nvlink_gbps = NAN,
	};

	for (unsigned link = 0; monitor && link < NVLINK_LIMIT; link++) {
		unsigned active = 0;

		if (LINK_QUERY(nvmlDeviceGetNvLinkState, monitor, link, &active) && active)
			add_link(&ports, monitor, link);
	}
	return ports;
}

/* Unlike fmin(), this knows nothing unless it knows both. */
static double slower(double a, double b)
{
	return isnan(a) || a < b ? a : b;
}

struct route route_between(const struct ports *a, const struct ports *b)
{
	unsigned links = a->to_switch < b->to_switch ? a->to_switch : b->to_switch;

	if (!a->known || !b->known)
		return (struct route){ .name = "direct", .ceiling_gbps = NAN };
	for (size_t i = 0; i < a->device_count; i++)
		links += pci_equal(a->to_devices[i], b->address);
	if (!links)
		return (struct route){ .name = "pcie",
				       .ceiling_gbps = slower(a->pcie_gbps, b->pcie_gbps) };
	return (struct route){ .name = "nvlink",
			       .nvlinks = links,
			       .ceiling_gbps = links * slower(a->nvlink_gbps, b->nvlink_gbps) };
}
