#include "topo/binding.h"

#include <errno.h>
#include <numa.h>
#include <numaif.h>
#include <string.h>

#define automask scoped(mask_free_indirect)

static void mask_free_indirect(struct bitmask **mask)
{
	numa_bitmask_free(*mask);
}

static void mask_to_bitmap(const struct bitmask *mask, hwloc_bitmap_t bitmap)
{
	hwloc_bitmap_zero(bitmap);
	for (unsigned i = 0; i < mask->size; i++)
		if (numa_bitmask_isbitset(mask, i))
			hwloc_bitmap_set(bitmap, i);
}

int binding_set_cpu(const struct machine *machine, int cpu, struct error *err)
{
	autobitmap hwloc_bitmap_t set = bitmap_new();

	hwloc_bitmap_only(set, (unsigned)cpu);
	if (hwloc_set_cpubind(machine->topology, set, HWLOC_CPUBIND_THREAD) < 0)
		return fail(err, STATUS_ERROR, "cannot pin to CPU %d: %s", cpu, strerror(errno));
	binding_get_cpus(set);
	if (hwloc_bitmap_weight(set) != 1 || hwloc_bitmap_first(set) != cpu)
		return fail(err, STATUS_ERROR, "pinning to CPU %d had no effect", cpu);
	return 0;
}

/* libnuma's higher calls hide a refusal, so these use its bare system calls. */
int binding_set_node(int node, bool strict, struct error *err)
{
	automask struct bitmask *mask = numa_allocate_nodemask();

	numa_bitmask_setbit(mask, (unsigned)node);
	if (set_mempolicy(strict ? MPOL_BIND : MPOL_PREFERRED, mask->maskp, mask->size + 1) < 0)
		return fail(err, STATUS_ERROR, "cannot take memory from NUMA node %d: %s", node,
			    strerror(errno));
	return 0;
}

void binding_get_cpus(hwloc_bitmap_t cpus)
{
	automask struct bitmask *mask = numa_allocate_cpumask();

	numa_sched_getaffinity(0, mask);
	mask_to_bitmap(mask, cpus);
}

const char *binding_get_policy(hwloc_bitmap_t nodes)
{
	automask struct bitmask *mask = numa_allocate_nodemask();
	int mode;

	hwloc_bitmap_zero(nodes);
	if (get_mempolicy(&mode, mask->maskp, mask->size + 1, NULL, 0) < 0)
		return "unverified";
	mask_to_bitmap(mask, nodes);
	switch (mode) {
	case MPOL_DEFAULT:
		return "default";
	case MPOL_PREFERRED:
		return "preferred";
	case MPOL_BIND:
		return "bind";
	case MPOL_INTERLEAVE:
		return "interleave";
	default:
		return "other";
	}
}
