/* Buffers on one NUMA node, and the proof of where they are. */
#pragma once

#include "experiments/links/crossing.h"
#include "topo/pages.h"

struct host_memory {
	struct job *job;
	enum memory kind;
	int node; /* that is asked for, or -1 */
	size_t count;

	struct buffer buffers[2];
	struct census census;
	struct error refusal; /* why there are no buffers */
};

/* Allocates what the first four members describe, and remarks on all that is not as asked. */
void host_memory_open(struct host_memory *memory, const struct crossing_settings *settings,
		      uint64_t most_bytes);
void host_memory_free(struct host_memory *memory);

/* A new row, with the GPU and the asked and observed places. */
json_t *host_memory_row(const struct host_memory *memory);

/* The nodes that the job may take host memory from. The caller frees them. */
hwloc_bitmap_t host_memory_nodes(const struct job *job);

/* The user's node, or one near the GPU, or the only one. -1 if there is no telling. */
int host_memory_home(const struct job *job);
