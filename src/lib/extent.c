#include "lib/extent.h"

#include <errno.h>
#include <sys/param.h>
#include <sys/uio.h>
#include <unistd.h>

/* No GPU has this much, and below it no count of words or of blocks can overflow. */
#define MOST_BYTES (UINT64_C(1) << 41)

bool extent_find_end(struct extent *rows, uint64_t width, uint64_t height)
{
	uint64_t bytes;

	return !__builtin_mul_overflow(rows->pitch, height - 1, &bytes) &&
	       !__builtin_add_overflow(bytes, width, &bytes) && bytes <= MOST_BYTES &&
	       !__builtin_add_overflow(rows->start, bytes, &rows->end);
}

/* The rows of one may lie in the gaps of the other. With one pitch, the first row shows it. */
bool extents_overlap(struct extent a, struct extent b, uint64_t width)
{
	struct extent lower = a.start < b.start ? a : b;
	struct extent upper = a.start < b.start ? b : a;

	for (uint64_t row = upper.start; row < lower.end && row < upper.end; row += upper.pitch) {
		uint64_t within = (row - lower.start) % lower.pitch;

		if (within < width || within + width > lower.pitch)
			return true;
		if (lower.pitch == upper.pitch)
			break;
	}
	return false;
}

/*
 * What a graph allocates is not mapped until the graph runs, so during the capture the driver
 * knows no more of it than of pageable memory. Unlike that, the host cannot read it.
 */
static bool belongs_to_graph(const gpusol *g, uint64_t address, void *stream)
{
	char byte;
	const struct iovec to = { &byte, 1 };
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): it was the caller's pointer */
	const struct iovec from = { (void *)(uintptr_t)address, 1 };

	return lib_is_capturing(g, stream) && process_vm_readv(getpid(), &to, 1, &from, 1, 0) < 0 &&
	       errno == EFAULT;
}

/* Whether a kernel can use the address as it is. If so, `end` is that of its allocation, or 0. */
static int check_address(const gpusol *g, uint64_t address, uint64_t *end, enum home *home,
			 void *stream)
{
	CUpointer_attribute asked[] = {
		CU_POINTER_ATTRIBUTE_DEVICE_POINTER,   CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
		CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE,
		CU_POINTER_ATTRIBUTE_MEMORY_TYPE,      CU_POINTER_ATTRIBUTE_IS_MANAGED
	};
	CUdeviceptr seen = 0, start = 0;
	size_t size = 0;
	int owner = g->device;
	unsigned type = 0, managed = 0;
	void *answers[] = { &seen, &owner, &start, &size, &type, &managed };
	CUresult result = g->cu.cuPointerGetAttributes(6, asked, answers, address);

	if (result != CUDA_SUCCESS)
		return -result;
	*end = start + size;
	if (!managed && type == CU_MEMORYTYPE_HOST)
		*home = HOME_PINNED;
	else if (managed || (size && owner != g->device))
		*home = HOME_OTHER;
	/* Only the query for one attribute is documented to fail without peer access. */
	if (size && owner != g->device)
		return g->cu.cuPointerGetAttribute(&seen, asked[0], address) == CUDA_SUCCESS &&
				       seen == address
			       ? GPUSOL_OK
			       : GPUSOL_ERROR_UNREACHABLE;
	return seen == address || belongs_to_graph(g, address, stream) ? GPUSOL_OK
								       : GPUSOL_ERROR_UNREACHABLE;
}

/* The rows may lie in several allocations, and their gaps in none. */
int extent_check(const gpusol *g, struct extent *rows, uint64_t width, void *stream)
{
	for (uint64_t at = rows->start, end = 0; at < rows->end;) {
		int error = check_address(g, at, &end, &rows->home, stream);

		if (error || end >= rows->end)
			return error;
		rows->split |= end > at;
		/* Where the driver tells of no end, the last byte answers for the rest. */
		at = end > at ? end : MAX(at + 1, rows->end - 1);
		if ((at - rows->start) % rows->pitch >= width)
			at = rows->start + roundup(at - rows->start, rows->pitch);
	}
	return GPUSOL_OK;
}
