/* Choosing the CPU and the NUMA node for each GPU's worker. */
#pragma once

#include "topo/machine.h"

/* What the user asked for. */
struct placement_wish {
	bool unpinned;
	hwloc_bitmap_t cpus; /* NULL for no wish */
	int node;            /* -1 for no wish */
};

struct placement {
	struct locality locality; /* what is near the GPU */
	hwloc_bitmap_t pool; /* the CPUs that `cpu` was chosen from; further threads use them */
	int cpu;             /* -1 to leave the worker unpinned */
	int node;            /* -1 to leave the memory policy alone */
	bool strict;         /* the node is the user's: memory from elsewhere will not do */
	bool shared;         /* another worker has the same CPU, because the pool ran out */
};

struct placements {
	struct placement *items; /* one for each GPU, in the order given */
	size_t count;
};

/*
 * Gives each GPU an allowed CPU: near it, and on a core of its own, as far as there are such.
 * Fails with STATUS_USAGE if the wish names a CPU or a node that cannot be had.
 */
int placements_choose(struct placements *placements, const struct machine *machine,
		      const struct placement_wish *wish, const struct pci_address *gpus,
		      size_t count, struct error *err);
void placements_free(struct placements *placements);

/* The CPU of `pool` that is best for one more thread, beside those on the CPUs in `taken`. */
int placement_next_cpu(const struct machine *machine, hwloc_const_bitmap_t pool, const int *taken,
		       size_t count);
