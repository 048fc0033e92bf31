/*
 * Device memory, and the driver's copies. `used` is memory that another process holds, and
 * allocations above largest_allocation fail even if they fit. driver_efficiency and
 * odd_efficiency are the shares of the peak that an aligned and a misaligned copy get. A process
 * can pin at most most_pinned bytes. With host_alias=1, kernels see pinned memory at another
 * address than the host does, as far as the queries of pointers tell.
 */
#include <sys/mman.h>

#include "links.h"

#define CU_MEMORYTYPE_DEVICE 2
#define ALLOCATION_LIMIT 4096
#define ALIAS_BIT (UINT64_C(1) << 50)

static struct allocation {
	CUdeviceptr address;
	uint64_t bytes;
	int gpu;
} allocations[ALLOCATION_LIMIT];
static size_t allocation_count;

static const struct allocation *allocation_of(CUdeviceptr address, uint64_t bytes)
{
	for (size_t i = 0; i < allocation_count; i++)
		if (address >= allocations[i].address &&
		    address + bytes <= allocations[i].address + allocations[i].bytes)
			return &allocations[i];
	return NULL;
}

int fake_owner(CUdeviceptr address, uint64_t bytes)
{
	const struct allocation *allocation = allocation_of(address, bytes);

	return allocation ? allocation->gpu : NO_GPU;
}

static CUdeviceptr device_pointer(CUdeviceptr address)
{
	int owner = fake_owner(address, 1);

	if (owner == PINNED && fake_number(fake_context()->gpu, "host_alias", 0) != 0)
		return address | ALIAS_BIT;
	return owner == NO_GPU ? 0 : address;
}

bool fake_kernel_reaches(CUdeviceptr address, uint64_t bytes)
{
	for (const struct allocation *at; (at = allocation_of(address, 1));) {
		uint64_t rest = at->address + at->bytes - address;

		if (device_pointer(address) != address || !fake_has_access(at->gpu))
			return false;
		if (rest >= bytes)
			return true;
		address += rest;
		bytes -= rest;
	}
	return false;
}

CUresult cuPointerGetAttribute(void *data, CUpointer_attribute attribute, CUdeviceptr address)
{
	ENTER();
	if (attribute != CU_POINTER_ATTRIBUTE_DEVICE_POINTER || !device_pointer(address) ||
	    !fake_has_access(fake_owner(address, 1)))
		return CUDA_ERROR_INVALID_VALUE;
	*(CUdeviceptr *)data = device_pointer(address);
	return CUDA_SUCCESS;
}

/* cuda.h promises zeros for an unknown pointer, but not for that of a peer without access. */
/* NOLINTNEXTLINE(readability-non-const-parameter): the driver's prototype */
CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **data,
				CUdeviceptr address)
{
	ENTER();

	const struct allocation *found = allocation_of(address, 1);
	const struct allocation known = found ? *found : (struct allocation){ 0 };

	for (unsigned i = 0; i < count; i++) {
		if (attributes[i] == CU_POINTER_ATTRIBUTE_DEVICE_POINTER)
			*(CUdeviceptr *)data[i] = device_pointer(address);
		else if (attributes[i] == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL)
			*(int *)data[i] = known.gpu == PINNED ? fake_context()->gpu : known.gpu;
		else if (attributes[i] == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR)
			*(CUdeviceptr *)data[i] = known.address;
		else if (attributes[i] == CU_POINTER_ATTRIBUTE_RANGE_SIZE)
			*(size_t *)data[i] = known.bytes;
		else if (attributes[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
			*(unsigned *)data[i] = !found                ? 0
					       : known.gpu == PINNED ? CU_MEMORYTYPE_HOST
								     : CU_MEMORYTYPE_DEVICE;
		else if (attributes[i] == CU_POINTER_ATTRIBUTE_IS_MANAGED)
			*(unsigned *)data[i] = 0;
		else
			return CUDA_ERROR_INVALID_VALUE;
	}
	return CUDA_SUCCESS;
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

CUresult cuMemcpyAsync(CUdeviceptr dst, CUdeviceptr src, size_t bytes, CUstream stream)
{
	ENTER();
	return copy(__func__, dst, src, bytes, stream);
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
