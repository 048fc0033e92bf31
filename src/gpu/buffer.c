#include "gpu/buffer.h"

#include "base/units.h"

#define MOST_RESERVED (256 * MIB)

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
		.allocation = allocation,
	};
	return 0;
}

void buffer_free(struct buffer *buffer)
{
	if (buffer->allocation)
		cu.cuMemFree_v2(buffer->allocation);
	*buffer = (struct buffer){ 0 };
}

int buffer_room(const struct gpu *gpu, unsigned count, uint64_t *bytes, struct error *err)
{
	size_t available;
	size_t total;

	if (gpu_enter(gpu, err) < 0 || CU(err, cuMemGetInfo_v2(&available, &total)) < 0)
		return -1;
	available -= available / 16 < MOST_RESERVED ? available / 16 : MOST_RESERVED;
	*bytes = available / count > 2 * (size_t)GUARD_BYTES
			 ? available / count - 2 * (size_t)GUARD_BYTES
			 : 0;
	return 0;
}
