#include "measure/compute.h"

#define KERNEL "invert_and_hold"
#define BLOCK_THREADS 256

int compute_prepare(struct compute *compute, struct gpu *gpu, struct error *err)
{
	int blocks_per_sm;

	if (module_function(gpu, KERNEL, &compute->function, err) < 0 ||
	    CU(err, cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_per_sm, compute->function,
								BLOCK_THREADS, 0)) < 0)
		return -1;
	compute->blocks = (uint64_t)blocks_per_sm * (uint64_t)gpu->device.sm_count;
	return 0;
}

int compute_submit(const struct compute *compute, CUdeviceptr data, uint64_t bytes, double seconds,
		   CUstream stream, struct error *err)
{
	uint64_t nanoseconds = (uint64_t)(seconds * 1e9);
	void *parameters[] = { &data, &bytes, &nanoseconds };

	return module_launch(compute->function, compute->blocks, BLOCK_THREADS, 0, stream,
			     parameters, err);
}
