/* The host's settings that bear on traffic between its devices. */
#pragma once

#include "topo/pci.h"

/* The addresses from the root port down to the device, which is there even if Linux lacks it. */
struct list host_lineage(const char *pci);

/* Whether ACS sends peer traffic up to the root: 1 or 0, or -1 if only root could tell. */
int host_bridge_redirects(const char *pci);

/* "off", "passthrough" or "translated". NULL if Linux does not say. */
const char *host_iommu(const char *pci);

/* 1 or 0, or -1 on a CPU that has no flag for it. */
int host_is_virtual(void);

/* Whether a module lends the memory of GPUs to network adapters. */
bool host_has_peermem(void);

/* Those that this user may open. */
unsigned host_imex_channels(void);
