#include "topo/pages.h"

#include <errno.h>
#include <numa.h>
#include <numaif.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "topo/binding.h"

struct visit pages_visit(const struct machine *machine, int node)
{
	hwloc_obj_t object = hwloc_get_numanode_obj_by_os_index(machine->topology, (unsigned)node);
	struct visit visit = {
		.machine = machine,
		.cpus = bitmap_new(),
		.nodes = numa_allocate_nodemask(),
	};
	autobitmap hwloc_bitmap_t near = bitmap_new();
	struct error shows_in_the_census = { 0 };

	binding_get_cpus(visit.cpus);
	if (get_mempolicy(&visit.policy, visit.nodes->maskp, visit.nodes->size + 1, NULL, 0) < 0)
		visit.policy = MPOL_DEFAULT;
	if (node < 0 || !object)
		return visit;
	binding_set_node(node, false, &shows_in_the_census);
	hwloc_bitmap_and(near, object->cpuset, machine->allowed_cpus);
	if (!hwloc_bitmap_iszero(near))
		hwloc_set_cpubind(machine->topology, near, HWLOC_CPUBIND_THREAD);
	return visit;
}

void pages_leave(struct visit *visit)
{
	set_mempolicy(visit->policy, visit->nodes->maskp, visit->nodes->size + 1);
	hwloc_set_cpubind(visit->machine->topology, visit->cpus, HWLOC_CPUBIND_THREAD);
	numa_bitmask_free(visit->nodes);
	hwloc_bitmap_free(visit->cpus);
}

int pages_bind(void *memory, size_t bytes, int node, struct error *err)
{
	struct bitmask *mask = numa_bitmask_setbit(numa_allocate_nodemask(), (unsigned)node);
	long result = mbind(memory, bytes, MPOL_BIND, mask->maskp, mask->size + 1, MPOL_MF_MOVE);

	if (result < 0)
		error_set(err, STATUS_ERROR, "cannot bind pages to NUMA node %d: %s", node,
			  strerror(errno));
	numa_bitmask_free(mask);
	return result < 0 ? -1 : 0;
}

static void add_pages(struct census *census, long node, uint64_t pages)
{
	if (node < 0 || node >= CENSUS_NODE_LIMIT)
		return;
	census->pages[node] += pages;
	census->total += pages;
	if (census->pages[node] > census->pages[census->node])
		census->node = (int)node;
}

static bool ask_kernel(struct census *census, char *memory, size_t bytes)
{
	size_t page_bytes = (size_t)getpagesize();
	size_t count = (bytes - 1) / page_bytes + 1;
	autofree void **pages = xcalloc(count, sizeof(*pages));
	autofree int *nodes = xcalloc(count, sizeof(*nodes));

	for (size_t i = 0; i < count; i++) {
		pages[i] = memory + i * page_bytes;
		nodes[i] = -1;
	}
	if (move_pages(0, count, pages, NULL, nodes, 0) < 0)
		return false;
	for (size_t i = 0; i < count; i++)
		add_pages(census, nodes[i], 1);
	return true;
}

/* Each line is a mapping, in rising order: its start, and among other words "N1=512". */
static void read_maps(struct census *census, const char *memory)
{
	FILE *maps = fopen("/proc/self/numa_maps", "re");
	autofree char *line = NULL;
	autofree char *found = NULL;
	size_t size;

	if (!maps)
		return;
	while (getline(&line, &size, maps) > 0 && strtoull(line, NULL, 16) <= (uintptr_t)memory) {
		free(found);
		found = xstrdup(line);
	}
	fclose(maps);
	for (char *word = found; word && (word = strstr(word, " N"));) {
		long node = strtol(word + 2, &word, 10);

		if (*word == '=')
			add_pages(census, node, strtoull(word + 1, &word, 10));
	}
}

/* Docker's usual profile refuses move_pages, but leaves the process its own map. */
void pages_count(struct census *census, void *memory, size_t bytes)
{
	if (!ask_kernel(census, memory, bytes))
		read_maps(census, memory);
}
