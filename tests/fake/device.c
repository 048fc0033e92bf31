/*
 * The machine: gpus, cuda, and for each GPU name, pci, mig, memory, load_mhz, uuid (a number that
 * makes it another card) and the attributes below. By default it is one H200 with a tiny memory
 * and L2, which keeps the tests quick.
 */
#include <stdio.h>
#include <string.h>

#include "fake.h"

static const struct {
	CUdevice_attribute attribute;
	int usual;
	const char *key;
} attributes[] = {
	{ CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 49152, "block_shared" },
	{ CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 232448, "block_shared" },
	{ CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 132, "sms" },
	{ CU_DEVICE_ATTRIBUTE_INTEGRATED, 0, "integrated" },
	{ CU_DEVICE_ATTRIBUTE_ECC_ENABLED, 1, "ecc" },
	{ CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 3201000, "clock_khz" },
	{ CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 6016, "bus_bits" },
	{ CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 32768, "l2" },
	{ CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 2048, "sm_threads" },
	{ CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 9, "major" },
	{ CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0, "minor" },
	{ CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED, 1, "dma_buf" },
};

int fake_gpu_count(void)
{
	return (int)fake_number(NO_GPU, "gpus", 1);
}

struct setting fake_pci(int gpu)
{
	char usual[16];

	snprintf(usual, sizeof(usual), "0000:%02X:00.0", (0xA0 + gpu) & 0xff);
	return fake_text(gpu, "pci", usual);
}

/* It takes Hopper or later, and a switch. The key `multicast` overrules that. */
static bool offers_multicast(int gpu)
{
	return fake_number(gpu, "major", 9) >= 9 && fake_number(gpu, "nvlinks", 18) != 0 &&
	       !*fake_text(gpu, "nvlink_peers", "").text;
}

int fake_attribute(int gpu, CUdevice_attribute attribute)
{
	if (attribute == CU_DEVICE_ATTRIBUTE_MULTICAST_SUPPORTED)
		return (int)fake_number(gpu, "multicast", offers_multicast(gpu));
	for (size_t i = 0; i < sizeof(attributes) / sizeof(attributes[0]); i++)
		if (attributes[i].attribute == attribute)
			return (int)fake_number(gpu, attributes[i].key, attributes[i].usual);
	return -1;
}

double fake_peak(int gpu)
{
	double rated_mhz = fake_attribute(gpu, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) / 1e3;
	double peak = fake_number(gpu, "load_mhz", rated_mhz) * 1e6 *
		      fake_attribute(gpu, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) / 4;

	return peak > 0 ? peak : 100e9;
}

CUresult cuInit(unsigned flags)
{
	(void)flags;
	RETURN_IF(fake_fault(NO_GPU, __func__));
	return fake_gpu_count() ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDriverGetVersion(int *version)
{
	*version = (int)fake_number(NO_GPU, "cuda", 13000);
	return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count)
{
	*count = fake_gpu_count();
	return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int index)
{
	*device = index;
	return index < fake_gpu_count() ? fake_fault(index, __func__) : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device)
{
	snprintf(name, (size_t)size, "%s", fake_text(device, "name", "NVIDIA H200").text);
	return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice device)
{
	memset(uuid, 0xab, sizeof(*uuid));
	uuid->bytes[1] = (unsigned char)device;
	uuid->bytes[15] += (unsigned char)fake_number(device, "uuid", 0);
	return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice device)
{
	cuDeviceGetUuid(uuid, device);
	if (fake_number(device, "mig", 0) != 0)
		uuid->bytes[0] = 0xcd;
	return CUDA_SUCCESS;
}

CUresult cuDeviceGetPCIBusId(char *text, int size, CUdevice device)
{
	snprintf(text, (size_t)size, "%s", fake_pci(device).text);
	return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
	*value = fake_attribute(device, attribute);
	return *value < 0 ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem_v2(size_t *bytes, CUdevice device)
{
	*bytes = (size_t)fake_number(device, "memory", 4 << 20);
	return CUDA_SUCCESS;
}
