/* What Linux says of devices. Like hwloc, this reads below HWLOC_FSROOT if that is set. */
#pragma once

#include "topo/pci.h"

/* A PCIe link. Zero is unknown. */
struct pcie_link {
	unsigned generation;
	unsigned width;
};

/* Of something below /, such as "proc/cpuinfo", and below /sys. The caller frees it. */
char *sysfs_root_path(const char *path);
char *sysfs_path(const char *path);

/* The first line of an attribute, or NULL. The caller frees it. */
char *sysfs_text(const char *directory, const char *attribute);

/* The names in a directory, in natural order. */
struct list sysfs_entries(const char *directory);

/* The directory of a device, or of all of them for NULL. The caller frees it. */
char *sysfs_pci_path(const struct pci_address *address);

/* The first line of a device's attribute, or NULL. The caller frees it. */
char *sysfs_pci_text(struct pci_address address, const char *attribute);

/* A decimal or hexadecimal attribute, or -1. */
long sysfs_pci_number(struct pci_address address, const char *attribute);

/* `which` is "current" or "max". An idle GPU lowers its current speed. */
struct pcie_link sysfs_pci_link(struct pci_address address, const char *which);

/* Every device of the machine. The caller frees the array. */
struct pci_address *sysfs_pci_devices(size_t *count);
