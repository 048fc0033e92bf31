/* PCI addresses. CUDA, NVML and hwloc each spell them differently, so they are compared as numbers.
 */
#pragma once

#include <stdbool.h>

#include "base/units.h"

struct pci_address {
	unsigned domain;
	unsigned bus;
	unsigned device;
	unsigned function;
};

/* An address that no device has. */
#define PCI_NOWHERE ((struct pci_address){ .function = 8 })

/* Reads [DOMAIN:]BUS:DEVICE[.FUNCTION], in either case and with a domain of up to 32 bits. */
bool pci_parse(const char *text, struct pci_address *address);

struct short_text pci_format(struct pci_address address);
bool pci_equal(struct pci_address a, struct pci_address b);

/* For qsort() of anything that starts with an address. */
int pci_compare(const void *left, const void *right);
