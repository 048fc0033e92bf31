/* NVML. nvml=0 takes it away. Like a real GPU, an idle one has a low clock and a slow link. */
#include "nvml.h"

#include <stdio.h>

#include "topo/pci.h"

#define IDLE_MHZ 405

static struct nvml_device devices[FAKE_GPU_LIMIT];

int fake_nvml_answer(const struct nvml_device *device, const char *key, double otherwise,
		     unsigned *value)
{
	double number = fake_number(device->gpu, key, otherwise);

	if (number < 0)
		return NVML_ERROR_NOT_SUPPORTED;
	*value = (unsigned)number;
	return NVML_SUCCESS;
}

NVML_ENTRY(nvmlInit_v2, void)
{
	return fake_number(NO_GPU, "nvml", 1) != 0 ? fake_fault(NO_GPU, __func__)
						   : NVML_ERROR_NOT_FOUND;
}

NVML_ENTRY(nvmlSystemGetDriverVersion, char *text, unsigned size)
{
	snprintf(text, size, "%s", fake_text(NO_GPU, "driver", "580.0.0").text);
	return NVML_SUCCESS;
}

NVML_ENTRY(nvmlDeviceGetHandleByPciBusId_v2, const char *text, struct nvml_device **device)
{
	struct pci_address wanted;
	struct pci_address own;

	for (int gpu = 0; gpu < fake_gpu_count(); gpu++) {
		if (pci_parse(text, &wanted) && pci_parse(fake_pci(gpu).text, &own) &&
		    pci_equal(wanted, own)) {
			devices[gpu].gpu = gpu;
			*device = &devices[gpu];
			return NVML_SUCCESS;
		}
	}
	return NVML_ERROR_NOT_FOUND;
}

NVML_ENTRY(nvmlDeviceGetVbiosVersion, struct nvml_device *device, char *text, unsigned size)
{
	snprintf(text, size, "%s", fake_text(device->gpu, "vbios", "96.00.00.00.01").text);
	return NVML_SUCCESS;
}

NVML_ENTRY(nvmlDeviceGetClockInfo, struct nvml_device *device, int clock, unsigned *mhz)
{
	double rated = fake_attribute(device->gpu, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) / 1e3;

	RETURN_IF(fake_fault(device->gpu, __func__));
	if (clock != 2)
		return fake_nvml_answer(device, "sm_mhz", 1980, mhz);
	if (!fake_busy())
		return fake_nvml_answer(device, "idle_mhz", IDLE_MHZ, mhz);
	return fake_nvml_answer(device, "load_mhz", rated, mhz);
}

NVML_ENTRY(nvmlDeviceGetUtilizationRates, struct nvml_device *device, unsigned *rates)
{
	rates[1] = 0;
	return fake_nvml_answer(device, "utilization", 0, &rates[0]);
}

NVML_ENTRY(nvmlDeviceGetCurrPcieLinkGeneration, struct nvml_device *device, unsigned *generation)
{
	if (!fake_busy())
		return fake_nvml_answer(device, "idle_pcie_generation", 1, generation);
	return fake_nvml_answer(device, "pcie_generation", 5, generation);
}

NVML_ENTRY(nvmlDeviceGetCurrPcieLinkWidth, struct nvml_device *device, unsigned *width)
{
	return fake_nvml_answer(device, "pcie_width", 16, width);
}

NVML_ENTRY(nvmlDeviceGetMaxPcieLinkGeneration, struct nvml_device *device, unsigned *generation)
{
	return fake_nvml_answer(device, "pcie_max_generation", 5, generation);
}

NVML_ENTRY(nvmlDeviceGetMaxPcieLinkWidth, struct nvml_device *device, unsigned *width)
{
	return fake_nvml_answer(device, "pcie_max_width", 16, width);
}

NVML_ENTRY(nvmlDeviceGetGpuMaxPcieLinkGeneration, struct nvml_device *device, unsigned *generation)
{
	return fake_nvml_answer(device, "pcie_card_generation", 5, generation);
}

NVML_ENTRY(nvmlDeviceGetC2cModeInfoV, struct nvml_device *device, unsigned *enabled)
{
	return fake_nvml_answer(device, "c2c", -1, enabled);
}
