/* What joins two GPUs that have access to each other. */
#pragma once

#include "gpu/nvml.h"

/* Well above the 18 of any GPU so far. */
#define NVLINK_LIMIT 64

/* A GPU's links, as NVML tells them. */
struct ports {
	struct pci_address address;
	bool known;         /* NVML answered, and named the far end of every active NVLink */
	double pcie_gbps;   /* that card and slot can do; NAN if unknown */
	double nvlink_gbps; /* of one link, in one direction; NAN if unknown */
	unsigned to_switch;
	struct pci_address to_devices[NVLINK_LIMIT];
	size_t device_count;
};

struct ports ports_read(struct monitor *monitor);

/* Sets a bit for each NVLink that is up or asleep. Returns how many NVML tells of in all. */
unsigned nvlinks_up(struct monitor *monitor, uint64_t *links);

struct route {
	const char *name;
	unsigned nvlinks;
	double ceiling_gbps; /* in one direction; NAN if unknown */
};

/* "nvlink", "pcie", or "direct" if there is no telling which. */
struct route route_between(const struct ports *a, const struct ports *b);
