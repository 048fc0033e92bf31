#include "gpu/device.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/alloc.h"

static int query_uuid(struct device *device, struct error *err)
{
	CUuuid whole;
	CUuuid own;

	if (CU(err, cuDeviceGetUuid(&whole, device->handle)) < 0 ||
	    CU(err, cuDeviceGetUuid_v2(&own, device->handle)) < 0)
		return -1;

	char *out = stpcpy(device->uuid, memcmp(&whole, &own, sizeof(own)) ? "MIG" : "GPU");

	for (size_t i = 0; i < sizeof(own.bytes); i++) {
		if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10)
			*out++ = '-';
		out += sprintf(out, "%02x", own.bytes[i]);
	}
	return 0;
}

static int query_attributes(struct device *device, struct error *err)
{
	const struct {
		int *value;
		CUdevice_attribute attribute;
	} queries[] = {
		{ &device->major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR },
		{ &device->minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR },
		{ &device->sm_count, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT },
		{ &device->threads_per_sm, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR },
		{ &device->shared_bytes_per_block,
		  CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK },
		{ &device->l2_bytes, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE },
		{ &device->clock_khz, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE },
		{ &device->bus_bits, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH },
		{ &device->integrated, CU_DEVICE_ATTRIBUTE_INTEGRATED },
		{ &device->ecc, CU_DEVICE_ATTRIBUTE_ECC_ENABLED },
	};

	for (size_t i = 0; i < ARRAY_SIZE(queries); i++)
		if (CU(err, cuDeviceGetAttribute(queries[i].value, queries[i].attribute,
						 device->handle)) < 0)
			return -1;
	return 0;
}

int device_query(struct device *device, int index, struct error *err)
{
	char pci[32] = "";
	size_t memory;

	*device = (struct device){ .index = index };
	if (CU(err, cuDeviceGet(&device->handle, index)) < 0 ||
	    CU(err, cuDeviceGetName(device->name, sizeof(device->name) - 1, device->handle)) < 0 ||
	    CU(err, cuDeviceGetPCIBusId(pci, sizeof(pci) - 1, device->handle)) < 0 ||
	    CU(err, cuDeviceTotalMem_v2(&memory, device->handle)) < 0)
		return -1;
	device->memory_bytes = memory;
	if (!pci_parse(pci, &device->pci))
		return fail(err, STATUS_ERROR, "the driver gives '%s' as the PCI address", pci);
	return query_uuid(device, err) < 0 ? -1 : query_attributes(device, err);
}

double device_peak_gbps(const struct device *device, double clock_mhz)
{
	if (device->integrated || device->bus_bits <= 0 || !(clock_mhz > 0))
		return NAN;
	return 2 * clock_mhz * 1e6 * device->bus_bits / 8 / 1e9;
}

double device_rated_gbps(const struct device *device)
{
	return device_peak_gbps(device, device->clock_khz / 1e3);
}

bool device_caches(const struct device *device, uint64_t bytes)
{
	return bytes < 4 * (uint64_t)device->l2_bytes;
}
