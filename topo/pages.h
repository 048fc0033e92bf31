/* Putting pages on a NUMA node, and finding out where they really are. */
#pragma once

#include "topo/machine.h"

/* What the thread had before a visit. */
struct visit {
	const struct machine *machine;
	hwloc_bitmap_t cpus;
	struct bitmask *nodes;
	int policy;
};

/*
 * Until the visit ends, pages that the thread touches first go to the node if they can: by its
 * memory policy or, where a container refuses that, because it runs on the node's CPUs.
 */
struct visit pages_visit(const struct machine *machine, int node);
void pages_leave(struct visit *visit);

/*
 * Moves touched pages to the node and keeps them there. Binding them before the first touch would
 * call the out-of-memory killer if the node is full; this only leaves them where they are.
 */
int pages_bind(void *memory, size_t bytes, int node, struct error *err);

#define CENSUS_NODE_LIMIT 1024

struct census {
	uint64_t pages[CENSUS_NODE_LIMIT];
	uint64_t total;
	int node; /* that has the most, once there is a total */
};

/* Adds the pages of a range. Adds none if the kernel will not tell. */
void pages_count(struct census *census, void *memory, size_t bytes);
