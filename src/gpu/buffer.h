/* Memory that transfers move bytes between. */
#pragma once

#include "gpu/gpu.h"

/* Every buffer has this much before and after it, to catch writes that stray. */
#define GUARD_BYTES 4096

struct buffer {
	struct gpu *gpu; /* whose memory it is */
	CUdeviceptr address;
	uint64_t bytes;
	CUdeviceptr allocation;
};

/* A place in a buffer. The offset may reach into the guards. */
struct place {
	const struct buffer *buffer;
	int64_t offset;
};

static inline CUdeviceptr place_address(struct place place)
{
	return place.buffer->address + (CUdeviceptr)place.offset;
}

static inline struct place place_after(struct place place, int64_t bytes)
{
	place.offset += bytes;
	return place;
}

/* Allocates device memory, and leaves the GPU's context current. */
int buffer_alloc(struct buffer *buffer, struct gpu *gpu, uint64_t bytes, struct error *err);

/* Does nothing to a buffer that is all zeros or whose allocation failed. */
void buffer_free(struct buffer *buffer);

/* How large `count` equal buffers can be, with some memory left for the driver. */
int buffer_room(const struct gpu *gpu, unsigned count, uint64_t *bytes, struct error *err);
