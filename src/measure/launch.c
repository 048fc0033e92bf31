#include "measure/launch.h"

#include <math.h>

#define WARP_THREADS 32
#define EDGE_THREADS 256
/* A tuned kernel starts on such a boundary, so that no warp straddles cache lines. */
#define BODY_ALIGNMENT 256
#define BODY_MULTIPLE 16

/*
 * Shared memory is carved out of L1, and less L1 means fewer loads in flight. So every padded
 * shape gets the same small carve-out, and padding changes only the number of blocks.
 */
#define CARVEOUT_DEFAULT (-1)
#define CARVEOUT_PADDED_PCT 25
#define CARVEOUT_ALL_PCT 100

static int resident_blocks(const struct launch *launch, unsigned padding, unsigned *blocks,
			   struct error *err)
{
	int count;

	if (CU(err, cuOccupancyMaxActiveBlocksPerMultiprocessor(&count, launch->function,
								(int)launch->threads, padding)) < 0)
		return -1;
	*blocks = (unsigned)count;
	return 0;
}

static int set_carveout(const struct launch *launch, int percent, struct error *err)
{
	/* Before Volta, shared memory and L1 are separate. */
	if (launch->gpu->device.major < 7)
		return 0;
	return CU(err,
		  cuFuncSetAttribute(launch->function,
				     CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, percent));
}

/* Finds the least padding at which the driver says that no more than `most` blocks fit. */
static int pad(struct launch *launch, unsigned most, struct error *err)
{
	int own;

	if (CU(err, cuFuncGetAttribute(&own, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
				       launch->function)) < 0 ||
	    set_carveout(launch, own ? CARVEOUT_ALL_PCT : CARVEOUT_PADDED_PCT, err) < 0)
		return -1;

	unsigned low = 0;
	unsigned high = (unsigned)(launch->gpu->device.shared_bytes_per_block - own);

	while (low < high) {
		unsigned middle = (low + high) / 2;
		unsigned blocks;

		if (resident_blocks(launch, middle, &blocks, err) < 0)
			return -1;
		if (blocks <= most)
			high = middle;
		else
			low = middle + 1;
	}
	launch->padding = low;
	return resident_blocks(launch, low, &launch->blocks_per_sm, err);
}

int launch_prepare(struct launch *launch, struct gpu *gpu, const struct kernel *kernel,
		   struct shape shape, struct error *err)
{
	static const char *const edges[] = {
		[OP_COPY] = "tile1",
		[OP_READ] = "read1",
		[OP_WRITE] = "write1",
	};
	int most_threads;

	*launch = (struct launch){ .gpu = gpu, .kernel = kernel, .threads = shape.threads };
	if (kernel->layout == KERNEL_PACED && isnan(device_rated_gbps(&gpu->device)))
		return fail(err, STATUS_SKIPPED, "%s needs the memory's clock and bus width",
			    kernel->name);
	if (module_function(gpu, kernel->name, &launch->function, err) < 0 ||
	    module_function(gpu, edges[kernel->op], &launch->edge, err) < 0 ||
	    CU(err, cuFuncGetAttribute(&most_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
				       launch->function)) < 0)
		return -1;
	if (shape.threads > (unsigned)most_threads)
		return fail(err, STATUS_SKIPPED, "%s allows at most %d threads in a block",
			    kernel->name, most_threads);
	if (set_carveout(launch, CARVEOUT_DEFAULT, err) < 0 ||
	    resident_blocks(launch, 0, &launch->blocks_per_sm, err) < 0)
		return -1;
	if (!launch->blocks_per_sm)
		return fail(err, STATUS_SKIPPED, "no block of %s fits on an SM", kernel->name);
	if (!shape.blocks_per_sm || shape.blocks_per_sm >= launch->blocks_per_sm)
		return 0;
	if (kernel->layout == KERNEL_TILE)
		return pad(launch, shape.blocks_per_sm, err);
	launch->blocks_per_sm = shape.blocks_per_sm;
	return 0;
}

static uint64_t block_bytes(const struct launch *launch)
{
	return (uint64_t)launch->threads * launch->kernel->access * launch->kernel->unroll;
}

/* Launches over `bytes` of the operands, from `offset`: the edge kernel, or the tuned one. */
static int submit_part(const struct launch *launch, bool edge, const struct operands *operands,
		       uint64_t offset, uint64_t bytes, CUstream stream, struct error *err)
{
	CUdeviceptr dst = operands->dst + offset;
	CUdeviceptr src = operands->src + offset;
	struct pattern pattern = pattern_after(operands->pattern, (int64_t)offset);
	CUdeviceptr tally = launch->gpu->scratch;
	void *parameters[] = { &dst, &src, &bytes, &pattern.position, &pattern.invert, &tally };

	if (!bytes)
		return 0;
	if (edge)
		return module_launch(launch->edge, (bytes - 1) / EDGE_THREADS + 1, EDGE_THREADS, 0,
				     stream, parameters, err);

	uint64_t blocks = launch->kernel->layout == KERNEL_TILE
				  ? (bytes - 1) / block_bytes(launch) + 1
				  : (uint64_t)launch->gpu->device.sm_count * launch->blocks_per_sm;
	uint64_t peak_ns;

	/* How long one tile for each block takes to read and to write, at the peak. */
	if (launch->kernel->layout == KERNEL_PACED) {
		peak_ns = (uint64_t)((double)(2 * blocks * block_bytes(launch)) /
				     device_rated_gbps(&launch->gpu->device));
		parameters[3] = &peak_ns;
	}
	return module_launch(launch->function, blocks, launch->threads, launch->padding, stream,
			     parameters, err);
}

int launch_submit(const struct launch *launch, const struct operands *operands, CUstream stream,
		  struct error *err)
{
	CUdeviceptr start = launch->kernel->op == OP_READ ? operands->src : operands->dst;
	uint64_t head = 0;
	uint64_t body = operands->bytes;

	/* A kernel that has not declared its access width is given the range as it is. */
	if (launch->kernel->access > 1) {
		head = -start % BODY_ALIGNMENT;
		head = head < operands->bytes ? head : operands->bytes;
		body = (operands->bytes - head) / BODY_MULTIPLE * BODY_MULTIPLE;
	}
	if (submit_part(launch, true, operands, 0, head, stream, err) < 0 ||
	    submit_part(launch, false, operands, head, body, stream, err) < 0)
		return -1;
	return submit_part(launch, true, operands, head + body, operands->bytes - head - body,
			   stream, err);
}

uint64_t launch_inflight_bytes(const struct launch *launch)
{
	if (launch->kernel->layout == KERNEL_PACED)
		return 0;
	return block_bytes(launch) * launch->blocks_per_sm;
}

double launch_occupancy_pct(const struct launch *launch)
{
	unsigned warps = (launch->threads + WARP_THREADS - 1) / WARP_THREADS;

	return 100.0 * warps * WARP_THREADS * launch->blocks_per_sm /
	       launch->gpu->device.threads_per_sm;
}
