/* What the files of libgpusol share. The library uses nothing but libc. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "gpu/driver.h"
#include "lib/gpusol.h"

#define MOST_PARAMETERS 11

enum copy_kernel {
	FLAT,
	ROWS,
	ROWS_WHOLE,
	LIST,
	LIST_TAILS,
	HOST_LIST,
	PACED, /* only in the module for sm_90 */
	KERNEL_COUNT,
};

struct geometry {
	enum copy_kernel kernel;
	unsigned threads;
};

struct tuning {
	int major, bus_bits; /* 0 for any */
	bool pins;           /* its large copies gain from lines pinned in L2 */
	int paced_khz;       /* with this memory clock, they gain from kernels/paced.m4 too */
	unsigned flat, whole_rows, narrow_rows, other_rows; /* the threads of a CTA */
};

struct gpusol {
	void *library;
	struct cuda_driver cu; /* only some of it */
	CUdevice device;
	CUmodule module; /* NULL if the PTX could not be loaded */
	CUfunction kernels[KERNEL_COUNT];
	const struct tuning *tuning;
	uint64_t sms;
	double paced_peak; /* of the memory in bytes a nanosecond, or 0 if copies are not paced */
	atomic_uint_fast64_t calls;
};

int lib_launch(const gpusol *g, struct geometry shape, uint64_t ctas,
	       uint64_t values[MOST_PARAMETERS], void *stream);
bool lib_is_capturing(const gpusol *g, void *stream);
