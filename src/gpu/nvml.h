/* NVML, the driver's monitoring library. It is optional, and gpusol only reads from it. */
#pragma once

#include <stdbool.h>

#include "topo/sysfs.h"

#define NVML_CLOCK_SM 1
#define NVML_CLOCK_MEM 2

/* A GPU as NVML knows it. Every function takes NULL, and then knows nothing. */
struct nvml_device;

/* NULL without NVML. NVML numbers GPUs in its own way, so the address is what identifies one. */
struct nvml_device *nvml_find(struct pci_address address);

/* Each text is empty, and each number NAN, where NVML does not say. */
struct short_text nvml_driver_version(void);
struct short_text nvml_vbios_version(struct nvml_device *device);
double nvml_memory_clock_mhz(struct nvml_device *device);

/* The share of the last moments in which any process had work on the GPU. */
double nvml_utilization_pct(struct nvml_device *device);

/* The link as it is now, and the best that card and slot can do together. */
struct pcie_link nvml_current_link(struct nvml_device *device);
struct pcie_link nvml_max_link(struct nvml_device *device);

/* The best generation of the card, whatever its slot. 0 if unknown. */
unsigned nvml_card_generation(struct nvml_device *device);

/* Whether the GPU is joined to its CPU by NVLink-C2C, as on Grace. */
bool nvml_has_c2c(struct nvml_device *device);

/* The entry point of that name, or NULL. For queries that live in other files. */
void (*nvml_entry(const char *name))(void);

/* Calls an entry point whose parameters are `types`. True if it exists and succeeds. */
#define NVML(name, types, ...)                                                                     \
	(nvml_entry(#name) && ((int(*) types)nvml_entry(#name))(__VA_ARGS__) == 0)
