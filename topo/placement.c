#include "topo/placement.h"

#include <limits.h>

static int check_wish(const struct machine *machine, const struct placement_wish *wish,
		      struct error *err)
{
	autobitmap hwloc_bitmap_t nodes = bitmap_new();

	if (wish->cpus && !hwloc_bitmap_isincluded(wish->cpus, machine->allowed_cpus)) {
		autofree char *asked = bitmap_text(wish->cpus);
		autofree char *allowed = bitmap_text(machine->allowed_cpus);

		return fail(err, STATUS_USAGE, "--cpus %s: the allowed CPUs are %s", asked,
			    allowed);
	}
	hwloc_bitmap_and(nodes, machine->host_nodes,
			 hwloc_topology_get_allowed_nodeset(machine->topology));
	if (wish->node >= 0 && !hwloc_bitmap_isset(nodes, (unsigned)wish->node)) {
		autofree char *allowed = bitmap_text(nodes);

		return fail(err, STATUS_USAGE,
			    "--numa-node %d: the allowed nodes with host memory are %s", wish->node,
			    allowed);
	}
	return 0;
}

/* The core of a CPU. NULL on virtual machines that describe no cores. */
static hwloc_obj_t core_of(const struct machine *machine, int cpu)
{
	hwloc_obj_t pu = hwloc_get_pu_obj_by_os_index(machine->topology, (unsigned)cpu);

	return pu ? hwloc_get_ancestor_obj_by_type(machine->topology, HWLOC_OBJ_CORE, pu) : NULL;
}

/* Lower is better: an unused CPU, then an unused core, then any but CPU 0, which has chores. */
static size_t crowding(const struct machine *machine, int cpu, const int *taken, size_t count)
{
	hwloc_obj_t core = core_of(machine, cpu);
	size_t on_cpu = 0;
	size_t on_core = 0;

	for (size_t i = 0; i < count; i++) {
		on_cpu += taken[i] == cpu;
		on_core += core && hwloc_bitmap_isset(core->cpuset, (unsigned)taken[i]);
	}
	return 2 * (on_cpu * (count + 1) + on_core) + (cpu == 0);
}

int placement_next_cpu(const struct machine *machine, hwloc_const_bitmap_t pool, const int *taken,
		       size_t count)
{
	size_t least = SIZE_MAX;
	int best = -1;

	hwloc_bitmap_each(cpu, pool) {
		size_t crowd = crowding(machine, cpu, taken, count);

		if (crowd < least) {
			least = crowd;
			best = cpu;
		}
	}
	return best;
}

static hwloc_bitmap_t choose_pool(const struct machine *machine, const struct placement_wish *wish,
				  const struct locality *locality)
{
	hwloc_bitmap_t pool =
		allocated(hwloc_bitmap_dup(wish->cpus ? wish->cpus : machine->allowed_cpus));
	hwloc_obj_t node =
		hwloc_get_numanode_obj_by_os_index(machine->topology, (unsigned)wish->node);

	if (wish->node >= 0 && node)
		bitmap_prefer(pool, node->cpuset);
	bitmap_prefer(pool, locality->cpus);
	return pool;
}

static int choose_node(const struct machine *machine, const struct placement_wish *wish,
		       const struct locality *locality)
{
	autobitmap hwloc_bitmap_t near = bitmap_new();

	if (wish->unpinned || wish->node >= 0)
		return wish->node;
	hwloc_bitmap_and(near, locality->nodes,
			 hwloc_topology_get_allowed_nodeset(machine->topology));
	return hwloc_bitmap_first(near);
}

int placements_choose(struct placements *placements, const struct machine *machine,
		      const struct placement_wish *wish, const struct pci_address *gpus,
		      size_t count, struct error *err)
{
	autofree int *taken = xcalloc(count, sizeof(*taken));

	*placements = (struct placements){ 0 };
	if (check_wish(machine, wish, err) < 0)
		return -1;
	placements->items = xcalloc(count, sizeof(*placements->items));
	placements->count = count;
	for (size_t i = 0; i < count; i++) {
		struct placement *place = &placements->items[i];

		place->locality = machine_locate(machine, gpus[i]);
		place->pool = choose_pool(machine, wish, &place->locality);
		place->node = choose_node(machine, wish, &place->locality);
		place->strict = wish->node >= 0;
		place->cpu =
			wish->unpinned ? -1 : placement_next_cpu(machine, place->pool, taken, i);
		taken[i] = place->cpu;
		for (size_t other = 0; other < i; other++)
			if (place->cpu >= 0 && taken[other] == place->cpu)
				place->shared = placements->items[other].shared = true;
	}
	return 0;
}

void placements_free(struct placements *placements)
{
	for (size_t i = 0; i < placements->count; i++) {
		locality_free(&placements->items[i].locality);
		hwloc_bitmap_free(placements->items[i].pool);
	}
	free(placements->items);
	*placements = (struct placements){ 0 };
}
