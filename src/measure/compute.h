/* A kernel that stands for a program's own: it changes all of its data, and takes a chosen time. */
#pragma once

#include "gpu/module.h"

struct compute {
	CUfunction function;
	uint64_t blocks; /* that fill the GPU */
};

/* Fails with STATUS_SKIPPED if the kernel cannot be loaded. */
int compute_prepare(struct compute *compute, struct gpu *gpu, struct error *err);

/*
 * Queues a kernel that inverts every bit of a range, which must start on 16 bytes. It holds all
 * the SMs for `seconds`, or for as long as the inversion takes if that is longer.
 */
int compute_submit(const struct compute *compute, CUdeviceptr data, uint64_t bytes, double seconds,
		   CUstream stream, struct error *err);
