/* The kernels of libgpusol, and the calls that only it makes. gap_write=1 spoils a byte of a gap,
 * and idle=last_row leaves that out. set_aside is the bytes of L2 that are kept for pinned lines.
 */
#include <string.h>

#include "kernel.h"

#define KERNEL_EFFICIENCY 0.895
#define H200_SET_ASIDE_BYTES 11796480
#define CHUNK_BYTES 16384
#define ROWS_EFFICIENCY 0.88
#define DRIVER_ROWS_EFFICIENCY 0.7

fake_helper fake_lib_flat, fake_lib_rows, fake_lib_rows_whole, fake_lib_list, fake_lib_list_tails,
	fake_lib_host_list, fake_lib_paced;

CUresult cuCtxGetDevice(CUdevice *device)
{
	ENTER();
	*device = fake_context()->gpu;
	return CUDA_SUCCESS;
}

CUresult cuCtxGetLimit(size_t *value, CUlimit limit)
{
	ENTER();
	*value = (size_t)fake_number(fake_context()->gpu, "set_aside", H200_SET_ASIDE_BYTES);
	return limit == CU_LIMIT_PERSISTING_L2_CACHE_SIZE ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuModuleUnload(CUmodule module)
{
	return module ? fake_enter(__func__) : CUDA_ERROR_INVALID_VALUE;
}

static CUresult copy_rows(const CUDA_MEMCPY2D *copy, double efficiency, CUstream stream)
{
	size_t width = copy->WidthInBytes;

	for (size_t row = 0; row < copy->Height; row++)
		memcpy(fake_pointer(copy->dstDevice + row * copy->dstPitch),
		       fake_pointer(copy->srcDevice + row * copy->srcPitch), width);
	fake_forget();
	fake_advance(stream, 2.0 * (double)(width * copy->Height) / efficiency /
				     fake_peak(fake_context()->gpu));
	return CUDA_SUCCESS;
}

CUresult cuMemcpy2DAsync_v2(const CUDA_MEMCPY2D *copy, CUstream stream)
{
	ENTER();
	if (copy->WidthInBytes > copy->dstPitch || copy->WidthInBytes > copy->srcPitch)
		return CUDA_ERROR_INVALID_VALUE;
	return copy_rows(copy, DRIVER_ROWS_EFFICIENCY, stream);
}

static CUresult copy_span(const struct fake_launch *launch, CUdeviceptr dst, CUdeviceptr src,
			  uint64_t bytes)
{
	struct work work = { .name = launch->function->kernel.name,
			     .dst = dst,
			     .src = src,
			     .bytes = bytes,
			     .efficiency = KERNEL_EFFICIENCY };

	if (!fake_kernel_reaches(dst, bytes) || !fake_kernel_reaches(src, bytes))
		return fake_ruin(CUDA_ERROR_ILLEGAL_ADDRESS);
	return fake_submit(launch->stream, &work);
}

static bool covers_its_words(const struct fake_launch *launch)
{
	return (uint64_t)launch->blocks * launch->threads >= fake_parameter(launch, 5);
}

/* The CTAs that unpin reach back by their own number. Pinning can be traced as "lib_pins". */
static CUresult check_pins(const struct fake_launch *launch, uint64_t pinning)
{
	if (pinning && (pinning >= launch->blocks || 2 * pinning < launch->blocks))
		return fake_ruin(CUDA_ERROR_ILLEGAL_ADDRESS);
	return pinning ? fake_enter("lib_pins") : CUDA_SUCCESS;
}

CUresult fake_lib_flat(const struct fake_launch *launch)
{
	RETURN_IF(check_pins(launch, fake_parameter(launch, 10)));
	return covers_its_words(launch)
		       ? copy_span(launch, fake_parameter(launch, 0), fake_parameter(launch, 1),
				   fake_parameter(launch, 3))
		       : CUDA_SUCCESS;
}

CUresult fake_lib_paced(const struct fake_launch *launch)
{
	uint64_t dst = fake_parameter(launch, 0), src = fake_parameter(launch, 1);
	uint64_t bytes = fake_parameter(launch, 2), pinning = fake_parameter(launch, 5);

	if ((dst | src | bytes) % 16)
		return fake_ruin(CUDA_ERROR_MISALIGNED_ADDRESS);
	if (!pinning || launch->blocks != (bytes + CHUNK_BYTES - 1) / CHUNK_BYTES)
		return fake_ruin(CUDA_ERROR_ILLEGAL_ADDRESS);
	RETURN_IF(check_pins(launch, pinning));
	return copy_span(launch, dst, src, bytes);
}

CUresult fake_lib_rows(const struct fake_launch *launch)
{
	CUDA_MEMCPY2D copy = { .dstDevice = fake_parameter(launch, 0),
			       .srcDevice = fake_parameter(launch, 1),
			       .WidthInBytes = fake_parameter(launch, 3),
			       .Height = fake_parameter(launch, 5) / fake_parameter(launch, 6),
			       .dstPitch = fake_parameter(launch, 8),
			       .srcPitch = fake_parameter(launch, 9) };

	RETURN_IF(check_pins(launch, fake_parameter(launch, 10)));
	for (size_t row = 0; row < copy.Height; row++)
		if (!fake_kernel_reaches(copy.dstDevice + row * copy.dstPitch, copy.WidthInBytes) ||
		    !fake_kernel_reaches(copy.srcDevice + row * copy.srcPitch, copy.WidthInBytes))
			return fake_ruin(CUDA_ERROR_ILLEGAL_ADDRESS);
	if (fake_number(fake_context()->gpu, "gap_write", 0) != 0)
		memcpy(fake_pointer(copy.dstDevice + copy.WidthInBytes),
		       fake_pointer(copy.srcDevice + copy.WidthInBytes), 1);
	copy.Height -= fake_matches(fake_context()->gpu, "idle", "last_row");
	return covers_its_words(launch) ? copy_rows(&copy, ROWS_EFFICIENCY, launch->stream)
					: CUDA_SUCCESS;
}

CUresult fake_lib_rows_whole(const struct fake_launch *launch)
{
	uint64_t all = fake_parameter(launch, 0) | fake_parameter(launch, 1) |
		       fake_parameter(launch, 3) | fake_parameter(launch, 8) |
		       fake_parameter(launch, 9);

	return all % 16 ? fake_ruin(CUDA_ERROR_MISALIGNED_ADDRESS) : fake_lib_rows(launch);
}

static CUresult copy_list(const struct fake_launch *launch, uint64_t limit, bool tails)
{
	const uint64_t *dsts = fake_pointer(fake_parameter(launch, 0));
	const uint64_t *srcs = fake_pointer(fake_parameter(launch, 1));
	const uint64_t *sizes = fake_pointer(fake_parameter(launch, 2));

	for (unsigned array = 0; array < 3; array++)
		if (!fake_kernel_reaches(fake_parameter(launch, array),
					 8 * fake_parameter(launch, 3)))
			return fake_ruin(CUDA_ERROR_ILLEGAL_ADDRESS);
	for (uint64_t i = 0; i < fake_parameter(launch, 3); i++) {
		uint64_t head = sizes[i] < limit ? sizes[i] : limit;
		uint64_t start = tails ? head : 0;
		uint64_t end = tails ? sizes[i] : head;

		if (end > start)
			RETURN_IF(copy_span(launch, dsts[i] + start, srcs[i] + start, end - start));
	}
	return CUDA_SUCCESS;
}

CUresult fake_lib_list(const struct fake_launch *launch)
{
	return copy_list(launch, fake_parameter(launch, 5), false);
}

CUresult fake_lib_list_tails(const struct fake_launch *launch)
{
	return copy_list(launch, fake_parameter(launch, 5), true);
}

CUresult fake_lib_host_list(const struct fake_launch *launch)
{
	return launch->blocks == fake_parameter(launch, 4) ? copy_list(launch, UINT64_MAX, false)
							   : CUDA_SUCCESS;
}
