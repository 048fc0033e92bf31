/*
 * Device memory, and the driver's copies. `used` is memory that another process holds, and
 * allocations above largest_allocation fail even if they fit. driver_efficiency and
 * odd_efficiency are the shares of the peak that an aligned and a misaligned copy get. A process
 * can pin at most most_pinned bytes.
 */
#include <sys/mman.h>

#include "fake.h"

#define ALLOCATION_LIMIT 4096

static struct allocation {
	CUdeviceptr address;
	uint64_t bytes;
	int gpu;
} allocations[ALLOCATION_LIMIT];
static size_t allocation_count;

int fake_owner(CUdeviceptr address, uint64_t bytes)
{
	for (size_t i = 0; i < allocation_count; i++)
		if (address >= allocations[i].address &&
		    address + bytes <= allocations[i].address + allocations[i].bytes)
			return allocations[i].gpu;
	return NO_GPU;
}

CUresult fake_register(CUdeviceptr address, uint64_t bytes, int owner)
{
	if (allocation_count == ALLOCATION_LIMIT)
		return CUDA_ERROR_OUT_OF_MEMORY;
	allocations[allocation_count++] = (struct allocation){ address, bytes, owner };
	fake_forget();
	return CUDA_SUCCESS;
}

uint64_t fake_unregister(CUdeviceptr address)
{
	for (size_t i = 0; i < allocation_count; i++) {
		uint64_t bytes = allocations[i].bytes;

		if (allocations[i].address == address) {
			allocations[i] = allocations[--allocation_count];
			return bytes;
		}
	}
	return 0;
}

static CUresult map(CUdeviceptr *address, size_t bytes, int owner)
{
	void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	*address = (uintptr_t)memory;
	return memory == MAP_FAILED ? CUDA_ERROR_OUT_OF_MEMORY
				    : fake_register(*address, bytes, owner);
}

static CUresult unmap(CUdeviceptr address)
{
	uint64_t bytes = fake_unregister(address);

	return bytes && munmap(fake_pointer(address), bytes) == 0 ? CUDA_SUCCESS
								  : CUDA_ERROR_INVALID_VALUE;
}

static size_t free_bytes(int gpu, size_t *total)
{
	size_t used = (size_t)fake_number(gpu, "used", 0);

	cuDeviceTotalMem_v2(total, gpu);
	for (size_t i = 0; i < allocation_count; i++)
		used += allocations[i].gpu == gpu ? allocations[i].bytes : 0;
	return used < *total ? *total - used : 0;
}

CUresult cuMemGetInfo_v2(size_t *available, size_t *total)
{
	ENTER();
	*available = free_bytes(fake_context()->gpu, total);
	return CUDA_SUCCESS;
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t bytes)
{
	ENTER();

	int gpu = fake_context()->gpu;
	size_t total;

	if (bytes > free_bytes(gpu, &total) ||
	    (double)bytes > fake_number(gpu, "largest_allocation", 1e18))
		return CUDA_ERROR_OUT_OF_MEMORY;
	return map(address, bytes, gpu);
}

CUresult cuMemFree_v2(CUdeviceptr address)
{
	ENTER();
	return unmap(address);
}

static bool can_pin(size_t bytes)
{
	for (size_t i = 0; i < allocation_count; i++)
		bytes += allocations[i].gpu == PINNED ? allocations[i].bytes : 0;
	return (double)bytes <= fake_number(fake_context()->gpu, "most_pinned", 1e18);
}

CUresult cuMemHostRegister_v2(void *memory, size_t bytes, unsigned flags)
{
	ENTER();
	(void)flags;
	return can_pin(bytes) ? fake_register((uintptr_t)memory, bytes, PINNED)
			      : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuMemHostUnregister(void *memory)
{
	ENTER();
	return fake_unregister((uintptr_t)memory) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemHostAlloc(void **memory, size_t bytes, unsigned flags)
{
	ENTER();
	(void)flags;

	CUdeviceptr address;

	if (!can_pin(bytes))
		return CUDA_ERROR_OUT_OF_MEMORY;
	RETURN_IF(map(&address, bytes, PINNED));
	*memory = fake_pointer(address);
	return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void *memory)
{
	ENTER();
	return unmap((uintptr_t)memory);
}

CUresult cuMemHostGetDevicePointer_v2(CUdeviceptr *address, void *memory, unsigned flags)
{
	ENTER();
	*address = (uintptr_t)memory;
	return !flags && fake_owner(*address, 1) == PINNED ? CUDA_SUCCESS
							   : CUDA_ERROR_INVALID_VALUE;
}

static CUresult copy(const char *name, CUdeviceptr dst, CUdeviceptr src, size_t bytes,
		     CUstream stream)
{
	int gpu = fake_context()->gpu;
	struct work work = {
		.name = name,
		.dst = dst,
		.src = src,
		.bytes = bytes,
		.efficiency = (dst - src) % 4 ? fake_number(gpu, "odd_efficiency", 0.56)
					      : fake_number(gpu, "driver_efficiency", 0.89),
	};

	return fake_submit(stream, &work);
}

CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr dst, CUdeviceptr src, size_t bytes, CUstream stream)
{
	ENTER();
	if (fake_owner(dst, bytes) == NO_GPU || fake_owner(src, bytes) == NO_GPU)
		return CUDA_ERROR_INVALID_VALUE;
	return copy(__func__, dst, src, bytes, stream);
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr dst, const void *src, size_t bytes, CUstream stream)
{
	ENTER();
	if (fake_owner(dst, bytes) == NO_GPU)
		return CUDA_ERROR_INVALID_VALUE;
	return copy(__func__, dst, (uintptr_t)src, bytes, stream);
}

CUresult cuMemcpyDtoHAsync_v2(void *dst, CUdeviceptr src, size_t bytes, CUstream stream)
{
	ENTER();
	if (fake_owner(src, bytes) == NO_GPU)
		return CUDA_ERROR_INVALID_VALUE;
	return copy(__func__, (uintptr_t)dst, src, bytes, stream);
}

CUresult cuMemcpyPeerAsync(CUdeviceptr dst, CUcontext to, CUdeviceptr src, CUcontext from,
			   size_t bytes, CUstream stream)
{
	ENTER();
	if (fake_owner(dst, bytes) != to->gpu || fake_owner(src, bytes) != from->gpu)
		return CUDA_ERROR_INVALID_VALUE;
	return copy(__func__, dst, src, bytes, stream);
}
