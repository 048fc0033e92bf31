#include "gpu/nvml.h"

#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

typedef void (*entry_point)(void);

static void *library;

static entry_point find_entry(const char *name)
{
	void *address = library ? dlsym(library, name) : NULL;
	entry_point entry;

	memcpy(&entry, &address, sizeof(entry));
	return entry;
}

static void open_library(void)
{
	library = dlopen("libnvidia-ml.so.1", RTLD_NOW);

	int (*init)(void) = (int (*)(void))find_entry("nvmlInit_v2");

	if (!init || init() != 0)
		library = NULL;
}

entry_point nvml_entry(const char *name)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, open_library);
	return find_entry(name);
}

struct nvml_device *nvml_find(struct pci_address address)
{
	struct nvml_device *device = NULL;

	return NVML(nvmlDeviceGetHandleByPciBusId_v2, (const char *, struct nvml_device **),
		    pci_format(address).text, &device)
		       ? device
		       : NULL;
}

struct short_text nvml_driver_version(void)
{
	struct short_text version = { "" };

	if (!NVML(nvmlSystemGetDriverVersion, (char *, unsigned), version.text,
		  sizeof(version.text)))
		version.text[0] = '\0';
	return version;
}

struct short_text nvml_vbios_version(struct nvml_device *device)
{
	struct short_text version = { "" };

	if (!device || !NVML(nvmlDeviceGetVbiosVersion, (struct nvml_device *, char *, unsigned),
			     device, version.text, sizeof(version.text)))
		version.text[0] = '\0';
	return version;
}

double nvml_memory_clock_mhz(struct nvml_device *device)
{
	unsigned mhz = 0;

	if (!device || !NVML(nvmlDeviceGetClockInfo, (struct nvml_device *, int, unsigned *),
			     device, NVML_CLOCK_MEM, &mhz))
		return NAN;
	return mhz ? (double)mhz : NAN;
}

double nvml_utilization_pct(struct nvml_device *device)
{
	struct utilization {
		unsigned gpu;
		unsigned memory;
	} rates = { 0 };

	if (!device || !NVML(nvmlDeviceGetUtilizationRates,
			     (struct nvml_device *, struct utilization *), device, &rates))
		return NAN;
	return rates.gpu;
}

static unsigned link_property(struct nvml_device *device, const char *name)
{
	int (*query)(struct nvml_device *, unsigned *) =
		(int (*)(struct nvml_device *, unsigned *))nvml_entry(name);
	unsigned value = 0;

	return device && query && query(device, &value) == 0 ? value : 0;
}

struct pcie_link nvml_current_link(struct nvml_device *device)
{
	return (struct pcie_link){
		.generation = link_property(device, "nvmlDeviceGetCurrPcieLinkGeneration"),
		.width = link_property(device, "nvmlDeviceGetCurrPcieLinkWidth"),
	};
}

struct pcie_link nvml_max_link(struct nvml_device *device)
{
	return (struct pcie_link){
		.generation = link_property(device, "nvmlDeviceGetMaxPcieLinkGeneration"),
		.width = link_property(device, "nvmlDeviceGetMaxPcieLinkWidth"),
	};
}

unsigned nvml_card_generation(struct nvml_device *device)
{
	return link_property(device, "nvmlDeviceGetGpuMaxPcieLinkGeneration");
}

/* The answer is a structure, but one of a single flag. */
bool nvml_has_c2c(struct nvml_device *device)
{
	return link_property(device, "nvmlDeviceGetC2cModeInfoV") != 0;
}
