/* Memory that transfers move bytes between. */
#pragma once

#include "base/units.h"
#include "gpu/gpu.h"

/* Every buffer has this much before and after it, to catch writes that stray. */
#define GUARD_BYTES 4096

enum memory {
	MEMORY_DEVICE,
	MEMORY_PINNED,
	MEMORY_PAGEABLE,
};

struct buffer {
	struct gpu *gpu; /* whose memory it is, or in whose context it was pinned */
	enum memory memory;
	CUdeviceptr address; /* as kernels see it; for pageable memory, as the host does */
	char *host;          /* as the host sees it; NULL for device memory */
	uint64_t bytes;
	void (*release)(struct buffer *buffer);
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

static inline void *address_pointer(CUdeviceptr address)
{
	return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

static inline char *place_host(struct place place)
{
	return place.buffer->host + place.offset;
}

static inline struct place place_after(struct place place, int64_t bytes)
{
	place.offset += bytes;
	return place;
}

/* Allocates device memory, and leaves the GPU's context current. */
int buffer_alloc(struct buffer *buffer, struct gpu *gpu, uint64_t bytes, struct error *err);

/* Allocates host memory wherever the thread's memory policy puts it. */
int buffer_alloc_pinned(struct buffer *buffer, struct gpu *gpu, uint64_t bytes, struct error *err);
int buffer_alloc_pageable(struct buffer *buffer, struct gpu *gpu, uint64_t bytes,
			  struct error *err);

/* Pins a pageable buffer where its pages are. After a failure it is still pageable. */
int buffer_pin(struct buffer *buffer, struct error *err);

/* Does nothing to a buffer that is all zeros or whose allocation failed. */
void buffer_free(struct buffer *buffer);

/* Half of the host's memory. The kernel would grant more, and then kill a process to find it. */
uint64_t buffer_host_room(void);

/*
 * How large `count` equal buffers can be, with some memory left for the driver. For no GPU they are
 * the host's, with as much left for a peer on the same machine.
 */
int buffer_room(const struct gpu *gpu, unsigned count, uint64_t *bytes, struct error *err);

/* The sizes that will do: those asked for or, with none, the usual one and its halves. */
struct sizes {
	struct numbers asked;
	uint64_t usual, least;
};

/* The largest of them that is at most `most`, or 0. */
uint64_t sizes_within(struct sizes sizes, uint64_t most);

/* An allocation that can make do with less. */
struct fitting {
	struct sizes sizes;
	struct gpu *gpu;
	struct buffer *buffers[2]; /* empty at first; the second may be NULL */
	uint64_t slack;            /* that each needs beyond the size */
	/* Allocates them for `bytes`. Absent for device memory. STATUS_SKIPPED asks for less. */
	int (*allocate)(const struct fitting *fit, struct error *err);
	void *context;
	uint64_t bytes; /* the size that was had or, after a failure, the last that was refused */
};

/*
 * Tries the sizes from `most` down: memory that is said to be free cannot always be had in one
 * piece, or be pinned. Fails with the last refusal, and the buffers empty.
 */
int buffer_fit(struct fitting *fit, uint64_t most, struct error *err);
