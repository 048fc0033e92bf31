/* What the driver says of a GPU. None of it needs a context. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "gpu/driver.h"
#include "topo/pci.h"

struct device {
	int index; /* as CUDA counts, after CUDA_VISIBLE_DEVICES */
	CUdevice handle;
	char name[256];
	char uuid[41]; /* "GPU-...", or "MIG-..." for a slice */
	struct pci_address pci;
	uint64_t memory_bytes;
	int major;
	int minor;
	int sm_count;
	int threads_per_sm;
	int shared_bytes_per_block;
	int l2_bytes;
	int clock_khz; /* of the memory, as rated */
	int bus_bits;  /* of the slice, under MIG */
	int integrated;
	int ecc;
};

int device_query(struct device *device, int index, struct error *err);

/*
 * The speed of light of the device's memory at that clock, in GB/s. NAN if the clock or the width
 * is missing, and for an integrated GPU, whose reported figures can be wrong several times over.
 */
double device_peak_gbps(const struct device *device, double clock_mhz);

/* The same at the rated clock. */
double device_rated_gbps(const struct device *device);

/* Whether a working set is so small that L2, not the memory, decides its rate. */
bool device_caches(const struct device *device, uint64_t bytes);
