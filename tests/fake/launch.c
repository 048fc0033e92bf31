/*
 * Launches. A kernel's rate grows with the bytes that it has in flight on an SM, up to knee_bytes.
 * The kernel that `winner` names is 1% faster than the rest with winner_threads in a block.
 */
#include <dlfcn.h>
#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "kernel.h"

static double efficiency(const struct fake_launch *launch, const struct kernel *kernel)
{
	static const double best[] = { [OP_COPY] = 0.90, [OP_READ] = 0.96, [OP_WRITE] = 0.975 };
	int gpu = fake_context()->gpu;
	int sms = fake_attribute(gpu, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
	int resident = 0;

	cuOccupancyMaxActiveBlocksPerMultiprocessor(&resident, launch->function,
						    (int)launch->threads, launch->shared_bytes);

	bool tiled = kernel->layout == KERNEL_TILE;
	double blocks = tiled ? resident : fmin(resident, (double)launch->blocks / sms);
	double inflight =
		blocks * launch->threads * (kernel->access ? kernel->access : 16) * kernel->unroll;
	double share = best[kernel->op] * fmin(inflight / fake_number(gpu, "knee_bytes", 16384), 1);

	if (fake_matches(gpu, "winner", kernel->name) &&
	    launch->threads == fake_number(gpu, "winner_threads", 256))
		share *= 1.01;
	return kernel->layout == KERNEL_STRIDE ? 0.9 * share : share;
}

/* A paced kernel keeps to the time that it is given for a round, as far as the memory allows. */
static double pace(const struct fake_launch *launch, uint64_t round_bytes)
{
	double round_seconds = (double)fake_parameter(launch, 3) * 1e-9;

	return fmin(2 * (double)round_bytes / round_seconds / fake_peak(fake_context()->gpu), 1);
}

static CUresult check_access(CUdeviceptr address, uint64_t bytes, unsigned alignment)
{
	if (fake_owner(address, bytes) == NO_GPU)
		return CUDA_ERROR_ILLEGAL_ADDRESS;
	return address % alignment || bytes % alignment ? CUDA_ERROR_MISALIGNED_ADDRESS
							: CUDA_SUCCESS;
}

static CUresult transfer(const struct fake_launch *launch)
{
	const struct kernel *kernel = &launch->function->kernel;
	unsigned access = kernel->access ? kernel->access : 1;
	uint64_t covered = (uint64_t)launch->blocks * launch->threads * access * kernel->unroll;
	struct work work = {
		.name = kernel->name,
		.dst = fake_parameter(launch, 0),
		.src = fake_parameter(launch, 1),
		.bytes = fake_parameter(launch, 2),
		.efficiency = efficiency(launch, kernel),
	};
	CUresult fault = CUDA_SUCCESS;

	if (kernel->op != OP_COPY) {
		work.kind = kernel->op == OP_READ ? WORK_READ : WORK_WRITE;
		work.position = fake_parameter(launch, 3);
		work.invert = fake_parameter(launch, 4);
		work.tally = fake_parameter(launch, 5);
	}
	if (kernel->layout == KERNEL_PACED)
		work.efficiency *= pace(launch, covered);
	if (kernel->layout == KERNEL_TILE && covered < work.bytes)
		work.bytes = covered;
	if (kernel->op != OP_READ)
		fault = check_access(work.dst, work.bytes, access);
	if (kernel->op != OP_WRITE && !fault)
		fault = check_access(work.src, work.bytes,
				     kernel->op == OP_READ ? access : kernel->align);
	return fault ? fake_ruin(fault) : fake_submit(launch->stream, &work);
}

/* Running the same launch again would change nothing, and timing does so hundreds of times. */
static CUresult interpret(const struct fake_launch *launch)
{
	static uint64_t latest[ARGUMENT_LIMIT + 3];
	static struct work work;
	struct kernel seen = launch->function->kernel;
	uint64_t key[ARRAY_SIZE(latest)] = { (uintptr_t)launch->function, launch->blocks,
					     launch->threads };
	struct trace trace = { UINT64_MAX, UINT64_MAX,
			       .idle = fake_matches(fake_context()->gpu, "idle", seen.name) };

	for (size_t i = 0; i < seen.convention.count; i++)
		key[i + 3] = fake_parameter(launch, i);
	if (!memcmp(key, latest, sizeof(key)) && fake_is_repeat(&work))
		return fake_submit(launch->stream, &work);
	memcpy(latest, key, sizeof(key));
	fake_forget();

	CUresult fault = program_run(launch->function->program, launch, &trace);

	if (fault || !trace.end || trace.src == UINT64_MAX) {
		fake_advance(launch->stream, 1e-6);
		return fault ? fake_ruin(fault) : CUDA_SUCCESS;
	}
	seen.access = trace.access;
	seen.layout =
		launch->blocks % (unsigned)fake_attribute(fake_context()->gpu,
							  CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)
			? KERNEL_TILE
			: KERNEL_STRIDE;
	work = (struct work){ launch->function->kernel.name,
			      WORK_COPY,
			      trace.dst,
			      trace.src,
			      trace.end - trace.dst,
			      .efficiency = efficiency(launch, &seen),
			      .moved = true };
	return fake_submit(launch->stream, &work);
}

static CUresult help(const struct fake_launch *launch)
{
	autofree char *name = xasprintf("fake_%s", launch->function->kernel.name);
	void *symbol = dlsym(dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD), name);
	fake_helper *helper;

	memcpy(&helper, &symbol, sizeof(helper));
	fake_forget();
	for (const struct product *product = products; product->kernel; product++)
		if (!product->by_cublas && !strcmp(product->kernel, launch->function->kernel.name))
			return fake_arithmetic(launch, product);
	if (!strncmp(launch->function->kernel.name, "screen_", strlen("screen_")))
		return fake_screen(launch);
	return helper ? helper(launch) : CUDA_ERROR_NOT_FOUND;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
			unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
			CUstream stream, void **parameters, void **extra)
{
	const struct kernel *kernel = &function->kernel;
	struct fake_launch launch = { function, grid_x, block_x, shared_bytes, stream, parameters };

	RETURN_IF(fake_enter(kernel->name));
	ENTER();
	if (function->context != fake_context())
		return CUDA_ERROR_INVALID_CONTEXT;
	if (!grid_x || !block_x || block_x > 1024 || grid_y * grid_z * block_y * block_z != 1 ||
	    extra || (kernel->threads && block_x != kernel->threads))
		return CUDA_ERROR_INVALID_VALUE;
	if (function->program)
		return interpret(&launch);
	return kernel->op == OP_HELPER ? help(&launch) : transfer(&launch);
}
