/* NVML, the driver's monitoring library. It is optional, and gpusol only reads from it. */
#pragma once

#include "gpu/device.h"
#include "gpu/nvml_types.h"
#include "topo/sysfs.h"

/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator, not an expression */
#define NVML_POINTER(name, parameters) int(*name) parameters;
struct nvml_library {
	NVML_ENTRIES(NVML_POINTER)
};

extern struct nvml_library nvml;

/* If set, this hears the name of each call as it begins, and NULL as it returns. */
extern void (*nvml_watcher)(const char *call);

/* Questions to NVML about one GPU. What the card or the driver merely lacks is no failure. */
struct monitor {
	const struct device *device;
	nvmlDevice_t handle; /* NULL if NVML does not know the GPU */
	const char *call;    /* the latest */
	int result;
	unsigned errors;
	struct error failure; /* the gravest; STATUS_SKIPPED without NVML */
};

struct monitor monitor_open(const struct device *device);

/* The same for a MIG slice itself, which shares its card's address but not its memory. */
struct monitor monitor_open_slice(const struct device *device);

/* Calls an entry point on the GPU. True if there is an answer. */
#define NVML(monitor, name, ...) NVML_CALL(monitor, name, (monitor)->handle, __VA_ARGS__)

/* The same with all of the arguments given. */
#define NVML_CALL(monitor, name, ...)                                                              \
	(monitor_begin(monitor, #name, (monitor)->handle && nvml.name) &&                          \
	 monitor_end(monitor, nvml.name(__VA_ARGS__)))

/* The two halves of those, for a call that is chosen at run time. */
bool monitor_begin(struct monitor *monitor, const char *call, bool exists);
bool monitor_end(struct monitor *monitor, int result);

/* Whether the last call lacked permission, which may hide a fault. A MIG slice never has it. */
bool monitor_was_refused(const struct monitor *monitor);

/* The sum of those of the fields that the GPU has, each for `scopes` links. NAN if it has none. */
double nvml_sum_fields(struct monitor *monitor, const unsigned *ids, size_t count, unsigned scopes);

/* One field of one link, or NAN. */
double nvml_link_field(struct monitor *monitor, unsigned id, unsigned link);

/* Empty without NVML. */
struct short_text nvml_driver_version(void);

/* The link as it is now, the best that card and slot can do together, and the card's own best. */
struct pcie_link nvml_current_link(struct monitor *monitor);
struct pcie_link nvml_max_link(struct monitor *monitor);
struct pcie_link nvml_card_link(struct monitor *monitor);

/* Whether the GPU is joined to its CPU by NVLink-C2C, as on Grace. */
bool nvml_has_c2c(struct monitor *monitor);
