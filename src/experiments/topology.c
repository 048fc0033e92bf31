#include "experiments/topology.h"

static const struct column node_columns[] = {
	{ .key = "numa_node", .heading = "Node" },
	{ .key = "cpus", .heading = "CPUs" },
	{ .key = "memory_bytes", .heading = "Memory", .unit = "B", .style = STYLE_ROUGH_SIZE },
	{ 0 },
};

const struct table numa_table = {
	.name = "numa",
	.title = "NUMA nodes with host memory",
	.columns = node_columns,
};

static const struct column gpu_columns[] = {
	{ .key = "path", .heading = "Path", .style = STYLE_TREE },
	{ .key = "pci", .role = ROLE_PARAMETER },
	{ .key = "name", .heading = "Model" },
	{ .key = "cpus", .heading = "Local CPUs" },
	{ .key = "numa_nodes" },
	{ .key = "pin_cpu", .heading = "Pinned to" },
	{ .key = "pin_shared", .heading = "Shared" },
	{ .key = "pin_local" },
	{ .key = "ports", .heading = "Nearest ports" },
	{ 0 },
};

const struct table topo_table = { .name = "topo", .title = "GPUs", .columns = gpu_columns };

json_t *topology_nodes_value(hwloc_const_bitmap_t nodes)
{
	json_t *array = hwloc_bitmap_iszero(nodes) ? json_null() : json_array();

	hwloc_bitmap_each(node, nodes)
		json_array_append_new(array, json_integer(node));
	return array;
}

void topology_put_locality(json_t *object, const struct locality *locality)
{
	autofree char *cpus = bitmap_text(locality->cpus);

	put_text(object, "cpus", cpus);
	put(object, "numa_nodes", topology_nodes_value(locality->nodes));
}

void topology_add_nodes(json_t *report, const struct machine *machine)
{
	json_t *table = report_table(report, &numa_table);

	hwloc_bitmap_each(index, machine->host_nodes) {
		hwloc_obj_t node =
			hwloc_get_numanode_obj_by_os_index(machine->topology, (unsigned)index);
		autofree char *cpus = bitmap_text(node->cpuset);
		json_auto_t *row = json_object();

		put_number(row, "numa_node", index);
		put_text(row, "cpus", cpus);
		put_integer(row, "memory_bytes", node->attr->numanode.local_memory);
		table_append(table, row);
	}
}

static json_t *path_to(const struct machine *machine, struct pci_address gpu,
		       const struct locality *locality)
{
	scoped(list_free) struct list bridges = machine_bridges(machine, gpu);
	autofree char *nodes = bitmap_text(locality->nodes);
	autofree char *cpus = bitmap_text(locality->cpus);
	json_t *path = json_array();

	json_array_append_new(path, *nodes  ? json_sprintf("NUMA node %s", nodes)
				    : *cpus ? json_sprintf("CPUs %s", cpus)
					    : json_string("locality unknown"));
	for (size_t i = 0; i < bridges.count; i++)
		json_array_append_new(path, json_string(bridges.items[i]));
	json_array_append_new(path, json_sprintf("GPU %s", pci_format(gpu).text));
	return path;
}

int topology_add_gpus(json_t *report, const struct machine *machine,
		      const struct placement_wish *wish, const struct pci_address *gpus,
		      size_t count, struct error *err)
{
	scoped(placements_free) struct placements placements = { 0 };

	if (placements_choose(&placements, machine, wish, gpus, count, err) < 0)
		return -1;

	json_t *table = report_table(report, &topo_table);

	for (size_t i = 0; i < count; i++) {
		const struct placement *place = &placements.items[i];
		json_auto_t *row = json_object();

		put(row, "path", path_to(machine, gpus[i], &place->locality));
		put_text(row, "pci", pci_format(gpus[i]).text);
		put_text(row, "name", machine_device_name(machine, gpus[i]));
		topology_put_locality(row, &place->locality);
		if (place->cpu >= 0) {
			put_number(row, "pin_cpu", place->cpu);
			put_flag(row, "pin_shared", place->shared);
		}
		if (place->cpu >= 0 && !hwloc_bitmap_iszero(place->locality.cpus))
			put_flag(row, "pin_local",
				 hwloc_bitmap_isset(place->locality.cpus, (unsigned)place->cpu));
		table_append(table, row);
	}
	return 0;
}
