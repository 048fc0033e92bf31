/* Flat and pitched copies: the host's side of kernels/library.m4. */
#include <limits.h>
#include <sys/param.h>

#include "lib/extent.h"

#define WORD_BYTES 16
#define SECTOR_BYTES 32
#define NARROW_ROW_BYTES 64
/* A long row is cut so that the stores of a warp fill whole lines. */
#define LONG_ROW_BYTES 16384
#define LINE_BYTES 512

/* Between these sizes, the driver's aligned copy on the GPU is up to 10% faster than ours. */
#define DRIVER_FROM_BYTES (UINT64_C(1) << 20)
#define DRIVER_TO_BYTES (UINT64_C(64) << 20)
/* A larger copy pins its source in L2, all but this much, with which it unpins what is left. */
#define UNPINNED_BYTES (UINT64_C(16) << 20)
/* A program that has set more of L2 aside than the default wants it for itself. */
#define MOST_SET_ASIDE_BYTES (UINT64_C(12) << 20)
/* Pacing needs several rounds to pay, and loses 10 to 20 points if chunks start within a line. */
#define PACED_FROM_BYTES (UINT64_C(256) << 20)
#define PACED_ALIGNMENT 256
#define CHUNK_BYTES 16384
#define CHUNKS_PER_SM 13 /* that its shared memory holds */

static bool is_local(struct extent dst, struct extent src)
{
	return dst.home == HOME_LOCAL && src.home == HOME_LOCAL;
}

static bool is_flat_and_aligned(struct extent dst, struct extent src, size_t width, size_t height)
{
	return is_local(dst, src) && height == 1 &&
	       (dst.start | src.start | width) % WORD_BYTES == 0;
}

/*
 * The copy engines cross the link as fast as a kernel, and take no SM, but are slow to fetch rows
 * narrower than a sector. Between two places on the host, the driver would block.
 */
static bool suits_driver(const gpusol *g, struct extent dst, struct extent src, size_t width,
			 size_t height, void *stream)
{
	if (dst.split || src.split || (height > 1 && MAX(dst.pitch, src.pitch) > INT_MAX))
		return false;
	if (dst.home == HOME_PINNED)
		return src.home == HOME_LOCAL;
	if (src.home == HOME_PINNED)
		return dst.home == HOME_LOCAL && (height == 1 || width >= SECTOR_BYTES);
	/* As a node of a graph, the driver's copy on the GPU is slow. */
	return is_flat_and_aligned(dst, src, width, height) && width >= DRIVER_FROM_BYTES &&
	       width <= DRIVER_TO_BYTES && !lib_is_capturing(g, stream);
}

static int by_driver(const gpusol *g, struct extent dst, struct extent src, size_t width,
		     size_t height, void *stream)
{
	const CUDA_MEMCPY2D copy = { .srcMemoryType = CU_MEMORYTYPE_UNIFIED,
				     .srcDevice = src.start,
				     .srcPitch = src.pitch,
				     .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
				     .dstDevice = dst.start,
				     .dstPitch = dst.pitch,
				     .WidthInBytes = width,
				     .Height = height };

	return height == 1 ? -g->cu.cuMemcpyAsync(dst.start, src.start, width, stream)
			   : -g->cu.cuMemcpy2DAsync_v2(&copy, stream);
}

static struct geometry choose_kernel(const struct tuning *tuning, struct extent dst,
				     struct extent src, size_t width, size_t height)
{
	bool gaps = dst.pitch > width;

	if (height == 1)
		return (struct geometry){ FLAT, tuning->flat };
	if ((src.start | src.pitch) % WORD_BYTES ||
	    (dst.start | dst.pitch | width) % (gaps ? SECTOR_BYTES : WORD_BYTES))
		return (struct geometry){ ROWS, tuning->other_rows };
	return (struct geometry){ ROWS_WHOLE, gaps && width <= NARROW_ROW_BYTES
						      ? tuning->narrow_rows
						      : tuning->whole_rows };
}

/* The CTAs that load with a cache policy: none, or more than half. */
static uint64_t count_pinning(const gpusol *g, uint64_t cta_bytes, uint64_t ctas)
{
	uint64_t unpinning = UNPINNED_BYTES / cta_bytes;
	size_t set_aside = 0;

	if (!g->tuning->pins || ctas < 8 * unpinning ||
	    g->cu.cuCtxGetLimit(&set_aside, CU_LIMIT_PERSISTING_L2_CACHE_SIZE) != CUDA_SUCCESS)
		return 0;
	return set_aside <= MOST_SET_ASIDE_BYTES ? ctas - unpinning : 0;
}

static int by_kernel(const gpusol *g, struct extent dst, struct extent src, size_t width,
		     size_t height, void *stream)
{
	struct geometry shape = choose_kernel(g->tuning, dst, src, width, height);
	uint64_t unit = width >= LONG_ROW_BYTES ? LINE_BYTES : WORD_BYTES;
	/* The most by which a row starts after a unit does. */
	uint64_t lead = height == 1 || dst.pitch % unit == 0 ? dst.start % unit : unit - 1;
	uint64_t row_words = howmany(lead + width, WORD_BYTES);
	uint64_t words = row_words * height;
	uint64_t ctas = howmany(words, shape.threads);
	uint64_t pinning = is_local(dst, src)
				   ? count_pinning(g, (uint64_t)shape.threads * WORD_BYTES, ctas)
				   : 0;
	uint64_t values[] = { dst.start, src.start, src.end,   width,
			      -unit,     words,     row_words, UINT64_MAX / row_words,
			      dst.pitch, src.pitch, pinning };

	return lib_launch(g, shape, ctas, values, stream);
}

static int by_paced_kernel(const gpusol *g, struct extent dst, struct extent src, size_t bytes,
			   void *stream)
{
	uint64_t ctas = howmany(bytes, CHUNK_BYTES);
	uint64_t resident = CHUNKS_PER_SM * g->sms;
	uint64_t round_ns = (uint64_t)((double)(2 * resident * CHUNK_BYTES) / g->paced_peak);
	uint64_t pinning = count_pinning(g, CHUNK_BYTES, ctas);
	uint64_t values[MOST_PARAMETERS] = { dst.start, src.start, bytes,
					     round_ns,  resident,  pinning };

	return pinning ? lib_launch(g, (struct geometry){ PACED, 1 }, ctas, values, stream)
		       : by_kernel(g, dst, src, bytes, 1, stream);
}

int gpusol_copy_2d(gpusol *g, void *dst, size_t dst_pitch, const void *src, size_t src_pitch,
		   size_t width, size_t height, void *stream)
{
	struct extent to = { .start = (uintptr_t)dst, .pitch = dst_pitch };
	struct extent from = { .start = (uintptr_t)src, .pitch = src_pitch };

	if (g && (!width || !height))
		return GPUSOL_OK;
	if (!g || !dst || !src)
		return GPUSOL_ERROR_NULL;
	if (width > dst_pitch || width > src_pitch)
		return GPUSOL_ERROR_PITCH;
	if (!extent_find_end(&to, width, height) || !extent_find_end(&from, width, height))
		return GPUSOL_ERROR_SIZE;
	if (height == 1 || (width == dst_pitch && width == src_pitch)) {
		width = to.pitch = from.pitch = width * height;
		height = 1;
	}
	if (extents_overlap(to, from, width))
		return GPUSOL_ERROR_OVERLAP;
	if (!g->module || extent_check(g, &to, width, stream) ||
	    extent_check(g, &from, width, stream) ||
	    suits_driver(g, to, from, width, height, stream))
		return by_driver(g, to, from, width, height, stream);
	if (g->paced_peak > 0 && width >= PACED_FROM_BYTES &&
	    (to.start | from.start) % PACED_ALIGNMENT == 0 &&
	    is_flat_and_aligned(to, from, width, height))
		return by_paced_kernel(g, to, from, width, stream);
	return by_kernel(g, to, from, width, height, stream);
}

int gpusol_copy(gpusol *g, void *dst, const void *src, size_t bytes, void *stream)
{
	return gpusol_copy_2d(g, dst, bytes, src, bytes, bytes, 1, stream);
}
