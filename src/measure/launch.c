#include "measure/launch.h"

#include <math.h>
#include <sys/param.h>

#include "base/units.h"

#define WARP_THREADS 32
#define EDGE_THREADS 256
/* A tuned kernel starts on such a boundary, so that no warp straddles cache lines. */
#define BODY_ALIGNMENT 256
#define BODY_MULTIPLE 16
/* In one launch of a kernel that counts in 32 bits, which may be signed and run past the end. */
#define NARROW_COUNT_LIMIT (UINT64_C(1) << 30)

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
	    set_carveout(launch, own || launch->padding ? CARVEOUT_ALL_PCT : CARVEOUT_PADDED_PCT,
			 err) < 0)
		return -1;

	unsigned low = launch->padding;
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

int launch_allow_shared(CUfunction function, const struct kernel *kernel, struct error *err)
{
	int bytes = (int)kernel->convention.shared;

	if (bytes <= 48 * 1024)
		return 0;
	return CU(err, cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
					  bytes));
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

	*launch = (struct launch){ .gpu = gpu,
				   .kernel = kernel,
				   .threads = shape.threads,
				   .padding = kernel->convention.shared };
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
	if (kernel->threads && shape.threads != kernel->threads && kernel->foreign)
		return fail(err, STATUS_SKIPPED, "%s works only with %u threads in a block",
			    kernel_label(kernel), kernel->threads);
	if (set_carveout(launch, CARVEOUT_DEFAULT, err) < 0 ||
	    launch_allow_shared(launch->function, kernel, err) < 0 ||
	    resident_blocks(launch, launch->padding, &launch->blocks_per_sm, err) < 0)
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
	const struct convention *convention = &launch->kernel->convention;

	if (convention->tile)
		return (uint64_t)convention->tile * launch->threads / convention->tile_threads;
	return (uint64_t)launch->threads * launch->kernel->access * launch->kernel->unroll;
}

static uint64_t grid_blocks(const struct launch *launch, uint64_t bytes)
{
	return launch->kernel->layout == KERNEL_TILE
		       ? howmany(bytes, block_bytes(launch))
		       : (uint64_t)launch->gpu->device.sm_count * launch->blocks_per_sm;
}

int launch_call(CUfunction function, const struct convention *convention, const struct call *call,
		CUstream stream, struct error *err)
{
	union {
		uint64_t integer;
		double wide;
		float narrow;
	} values[ARGUMENT_LIMIT];
	void *parameters[ARGUMENT_LIMIT];

	for (size_t i = 0; i < convention->count; i++) {
		const struct argument *argument = &convention->arguments[i];
		const uint64_t by_role[] = {
			[ARGUMENT_VALUE] = argument->role ? 0 : (uint64_t)(int64_t)argument->value,
			[ARGUMENT_DST] = call->dst,
			[ARGUMENT_SRC] = call->src,
			[ARGUMENT_COUNT] = call->count,
		};

		values[i].integer = by_role[argument->role];
		if (argument->floating && argument->bytes == sizeof(float))
			values[i].narrow = (float)argument->value;
		else if (argument->floating)
			values[i].wide = argument->value;
		parameters[i] = &values[i];
	}
	return module_launch(function, call->blocks, call->threads, call->shared_bytes, stream,
			     parameters, err);
}

bool launch_takes_any_range(const struct convention *convention)
{
	return convention->loops && convention->element == 1 &&
	       convention_argument(convention, ARGUMENT_COUNT)->bytes == 8;
}

/* What a kernel with a convention of its own gets a whole number of. */
static uint64_t granule(const struct launch *launch)
{
	const struct kernel *kernel = launch->kernel;
	unsigned element = kernel->convention.element;

	if (!convention_argument(&kernel->convention, ARGUMENT_COUNT))
		return block_bytes(launch);
	/* Triton fixes the block size, and widens its loads only for counts that they divide. */
	return kernel->code.fixed_threads && !kernel->convention.loops
		       ? roundup(MAX(kernel->code.narrowest, 1), element)
		       : element;
}

static int submit_calls(const struct launch *launch, CUdeviceptr dst, CUdeviceptr src,
			uint64_t bytes, CUstream stream, struct error *err)
{
	const struct kernel *kernel = launch->kernel;
	const struct argument *count = convention_argument(&kernel->convention, ARGUMENT_COUNT);
	uint64_t element = count ? kernel->convention.element : 1;
	uint64_t most = count && count->bytes == 8 ? bytes : NARROW_COUNT_LIMIT * element;

	if (kernel->code.narrowest && (dst | src) % kernel->code.narrowest &&
	    !launch_takes_any_range(&kernel->convention))
		return fail(err, STATUS_SKIPPED, "%s needs offsets that are multiples of %u",
			    kernel_label(kernel), kernel->code.narrowest);
	most -= count ? 0 : most % block_bytes(launch);
	for (uint64_t done = 0; done < bytes; done += most) {
		uint64_t piece = MIN(most, bytes - done);
		struct call call = { dst + done,      src + done,
				     piece / element, grid_blocks(launch, piece),
				     launch->threads, launch->padding };

		/* Most counts leave spare threads, so the kernel must test its bound. */
		call.blocks += count && !kernel->convention.loops;
		if (launch_call(launch->function, &kernel->convention, &call, stream, err) < 0)
			return -1;
	}
	return 0;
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
	if (launch->kernel->convention.state == CONVENTION_KNOWN)
		return submit_calls(launch, dst, src, bytes, stream, err);

	uint64_t blocks = grid_blocks(launch, bytes);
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
	if (launch->kernel->convention.state == CONVENTION_KNOWN) {
		/* The rate must be the kernel's own, not that of ours at the end. */
		if (body % granule(launch) > body / 100)
			return fail(err, STATUS_SKIPPED, "%s needs a size that is a multiple of %s",
				    kernel_label(launch->kernel),
				    format_size(granule(launch)).text);
		body -= body % granule(launch);
	}
	if (submit_part(launch, true, operands, 0, head, stream, err) < 0 ||
	    submit_part(launch, false, operands, head, body, stream, err) < 0)
		return -1;
	return submit_part(launch, true, operands, head + body, operands->bytes - head - body,
			   stream, err);
}

uint64_t launch_inflight_bytes(const struct launch *launch)
{
	const struct kernel *kernel = launch->kernel;
	uint64_t each =
		kernel->access ? (uint64_t)kernel->access * kernel->unroll : kernel->code.loaded;

	return kernel->layout == KERNEL_PACED ? 0 : each * launch->threads * launch->blocks_per_sm;
}

double launch_occupancy_pct(const struct launch *launch)
{
	unsigned warps = (launch->threads + WARP_THREADS - 1) / WARP_THREADS;

	return 100.0 * warps * WARP_THREADS * launch->blocks_per_sm /
	       launch->gpu->device.threads_per_sm;
}
