#include "gpu/buffer.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/alloc.h"

#define MOST_RESERVED (256 * MIB)

static void release_device(struct buffer *buffer)
{
	cu.cuCtxSetCurrent(buffer->gpu->context);
	cu.cuMemFree_v2(buffer->address - GUARD_BYTES);
}

int buffer_alloc(struct buffer *buffer, struct gpu *gpu, uint64_t bytes, struct error *err)
{
	CUdeviceptr allocation;

	*buffer = (struct buffer){ 0 };
	if (gpu_enter(gpu, err) < 0 ||
	    CU(err, cuMemAlloc_v2(&allocation, GUARD_BYTES + bytes + GUARD_BYTES)) < 0)
		return -1;
	*buffer = (struct buffer){
		.gpu = gpu,
		.address = allocation + GUARD_BYTES,
		.bytes = bytes,
		.release = release_device,
	};
	return 0;
}

static void release_pinned(struct buffer *buffer)
{
	cu.cuCtxSetCurrent(buffer->gpu->context);
	cu.cuMemFreeHost(buffer->host - GUARD_BYTES);
}

int buffer_alloc_pinned(struct buffer *buffer, struct gpu *gpu, uint64_t bytes, struct error *err)
{
	void *allocation;

	*buffer = (struct buffer){ 0 };
	if (gpu_enter(gpu, err) < 0 ||
	    CU(err, cuMemHostAlloc(&allocation, GUARD_BYTES + bytes + GUARD_BYTES,
				   CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP)) < 0)
		return -1;
	*buffer = (struct buffer){
		.gpu = gpu,
		.memory = MEMORY_PINNED,
		.host = (char *)allocation + GUARD_BYTES,
		.bytes = bytes,
		.release = release_pinned,
	};
	if (CU(err, cuMemHostGetDevicePointer_v2(&buffer->address, allocation, 0)) < 0) {
		buffer_free(buffer);
		return -1;
	}
	buffer->address += GUARD_BYTES;
	return 0;
}

static void release_pageable(struct buffer *buffer)
{
	munmap(buffer->host - GUARD_BYTES, GUARD_BYTES + buffer->bytes + GUARD_BYTES);
}

int buffer_alloc_pageable(struct buffer *buffer, struct gpu *gpu, uint64_t bytes, struct error *err)
{
	char *allocation = mmap(NULL, GUARD_BYTES + bytes + GUARD_BYTES, PROT_READ | PROT_WRITE,
				MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	*buffer = (struct buffer){ 0 };
	if (allocation == MAP_FAILED)
		return fail(err, STATUS_SKIPPED, "cannot get %s of host memory: %s",
			    format_size(bytes).text, strerror(errno));
	*buffer = (struct buffer){
		.gpu = gpu,
		.memory = MEMORY_PAGEABLE,
		.address = (uintptr_t)allocation + GUARD_BYTES,
		.host = allocation + GUARD_BYTES,
		.bytes = bytes,
		.release = release_pageable,
	};
	return 0;
}

static void release_registered(struct buffer *buffer)
{
	cu.cuCtxSetCurrent(buffer->gpu->context);
	cu.cuMemHostUnregister(buffer->host - GUARD_BYTES);
	release_pageable(buffer);
}

int buffer_pin(struct buffer *buffer, struct error *err)
{
	const unsigned flags = CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP;
	char *allocation = buffer->host - GUARD_BYTES;
	CUdeviceptr address;

	if (gpu_enter(buffer->gpu, err) < 0 ||
	    CU(err, cuMemHostRegister_v2(allocation, GUARD_BYTES + buffer->bytes + GUARD_BYTES,
					 flags)) < 0)
		return -1;
	if (CU(err, cuMemHostGetDevicePointer_v2(&address, allocation, 0)) < 0) {
		cu.cuMemHostUnregister(allocation);
		return -1;
	}
	buffer->memory = MEMORY_PINNED;
	buffer->address = address + GUARD_BYTES;
	buffer->release = release_registered;
	return 0;
}

void buffer_free(struct buffer *buffer)
{
	if (buffer->release)
		buffer->release(buffer);
	*buffer = (struct buffer){ 0 };
}

uint64_t buffer_host_room(void)
{
	return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE) / 2;
}

int buffer_room(const struct gpu *gpu, unsigned count, uint64_t *bytes, struct error *err)
{
	size_t available;
	size_t total;

	if (!gpu->context) {
		*bytes = buffer_host_room() / 2 / count;
		return 0;
	}
	if (gpu_enter(gpu, err) < 0 || CU(err, cuMemGetInfo_v2(&available, &total)) < 0)
		return -1;
	/* The memory of an integrated GPU is the host's, which must be left room to live. */
	if (gpu->device.integrated)
		available /= 2;
	available -= available / 16 < MOST_RESERVED ? available / 16 : MOST_RESERVED;
	*bytes = available / count > 2 * (size_t)GUARD_BYTES
			 ? available / count - 2 * (size_t)GUARD_BYTES
			 : 0;
	return 0;
}

uint64_t sizes_within(struct sizes sizes, uint64_t most)
{
	uint64_t best = sizes.asked.count ? 0 : sizes.usual;

	array_each(size, sizes.asked.values, sizes.asked.count)
		best = *size <= most && *size > best ? *size : best;
	while (best > most)
		best = best / 2 >= sizes.least ? best / 2 : 0;
	return best;
}

static int allocate_on_gpu(const struct fitting *fit, struct error *err)
{
	for (size_t i = 0; i < ARRAY_SIZE(fit->buffers) && fit->buffers[i]; i++)
		if (buffer_alloc(fit->buffers[i], fit->gpu, fit->bytes + fit->slack, err) < 0)
			return -1;
	return 0;
}

int buffer_fit(struct fitting *fit, uint64_t most, struct error *err)
{
	struct error refusal = { STATUS_SKIPPED, .text = "it does not fit in memory" };

	for (uint64_t next = UINT64_MAX;
	     refusal.status == STATUS_SKIPPED && (next = sizes_within(fit->sizes, next - 1));) {
		fit->bytes = next;
		if (next > most)
			continue;
		refusal = (struct error){ 0 };
		if ((fit->allocate ? fit->allocate : allocate_on_gpu)(fit, &refusal) == 0)
			return 0;
		for (size_t i = 0; i < ARRAY_SIZE(fit->buffers) && fit->buffers[i]; i++)
			buffer_free(fit->buffers[i]);
	}
	return fail_as(err, &refusal, "%s", refusal.text);
}
