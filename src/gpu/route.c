#include "gpu/route.h"

#include <math.h>

#include "base/alloc.h"
#include "base/terms.h"
#include "topo/pcie.h"

/* Drivers disagree on how the versions are numbered, so they count only for a GPU yet to come. */
static double link_gbps(struct monitor *monitor, unsigned link)
{
	static const double by_major[] = { [6] = 20, [7] = 25, [8] = 25, [9] = 25, [10] = 50 };
	size_t major = (size_t)monitor->device->major;
	unsigned version = 0;

	if (major < ARRAY_SIZE(by_major) && by_major[major] > 0)
		return by_major[major];
	return NVML(monitor, nvmlDeviceGetNvLinkVersion, link, &version) && version == 7 ? 50 : NAN;
}

static void add_link(struct ports *ports, struct monitor *monitor, unsigned link)
{
	nvmlPciInfo_t far = { 0 };
	unsigned type = 0;

	ports->nvlink_gbps = link_gbps(monitor, link);

	bool typed = NVML(monitor, nvmlDeviceGetNvLinkRemoteDeviceType, link, &type);

	if (typed && type == NVML_NVLINK_DEVICE_TYPE_SWITCH)
		ports->to_switch++;
	else if (typed && NVML(monitor, nvmlDeviceGetNvLinkRemotePciInfo_v2, link, &far))
		ports->to_devices[ports->device_count++] = (struct pci_address){
			.domain = far.domain, .bus = far.bus, .device = far.device
		};
	else
		ports->known = false;
}

unsigned nvlinks_up(struct monitor *monitor, uint64_t *links)
{
	unsigned told = 0;

	*links = 0;
	for (unsigned link = 0; link < NVLINK_LIMIT; link++) {
		unsigned active = 0;

		if (NVML(monitor, nvmlDeviceGetNvLinkState, link, &active))
			told = link + 1;
		else if (monitor->result == NVML_ERROR_INVALID_ARGUMENT)
			break;
		/* An idle link may sleep, and may have woken by the second question. */
		if (told > link && !active) {
			double state = nvml_link_field(monitor, NVML_FI_DEV_NVLINK_GET_STATE, link);

			active = state == NVML_NVLINK_STATE_SLEEP ||
				 state == NVML_NVLINK_STATE_ACTIVE;
		}
		*links |= (uint64_t)(active != 0) << link;
	}
	return told;
}

struct ports ports_read(struct monitor *monitor)
{
	uint64_t links;
	/* A virtual machine may hide the NVLinks, which any card with HBM can have. */
	bool told = nvlinks_up(monitor, &links) ||
		    !has_hbm(monitor->device->major, monitor->device->minor);
	struct ports ports = {
		.address = monitor->device->pci,
		.known = monitor->handle && told,
		.pcie_gbps = pcie_gbps(nvml_max_link(monitor)),
		.nvlink_gbps = NAN,
	};

	for (unsigned link = 0; link < NVLINK_LIMIT; link++)
		if (links >> link & 1)
			add_link(&ports, monitor, link);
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
