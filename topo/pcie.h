/* PCIe links: their ceilings, and the chain of them from a device up to the CPU. */
#pragma once

#include "topo/sysfs.h"

#define PCIE_HOP_LIMIT 8

/* One link, between a device or a switch and the port that it is in. */
struct pcie_hop {
	struct pci_address device;
	struct pci_address port; /* PCI_NOWHERE if Linux shows none */
	struct pcie_link current;
	struct pcie_link device_max;
	struct pcie_link port_max;
};

struct pcie_path {
	struct pcie_hop hops[PCIE_HOP_LIMIT]; /* the device's own first, which is always there */
	size_t count;
};

/* Read it under load: idle links slow down. */
struct pcie_path pcie_path_read(struct pci_address address);

/* GB/s in one direction, less the line code but not the packets' headers. NAN if unknown. */
double pcie_gbps(struct pcie_link link);

/* "Gen5 x16", or as much of that as is known. */
struct short_text pcie_format(struct pcie_link link);

/* The lesser speed and the lesser width, each of those that are known. */
struct pcie_link pcie_lesser(struct pcie_link a, struct pcie_link b);

/* `link`, with what it does not know taken from `other`. */
struct pcie_link pcie_or(struct pcie_link link, struct pcie_link other);
