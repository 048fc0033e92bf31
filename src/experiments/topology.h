/* The machine as the report has it. This needs no driver, so it runs in the parent. */
#pragma once

#include "report/report.h"
#include "topo/placement.h"

/* A set of NUMA nodes as an array, or null if it is empty. */
json_t *topology_nodes_value(hwloc_const_bitmap_t nodes);

/* Sets "cpus" and "numa_nodes": null where the locality is unknown. */
void topology_put_locality(json_t *object, const struct locality *locality);

/* Adds the table of the machine's host memory. */
void topology_add_nodes(json_t *report, const struct machine *machine);

/* Adds the tree down to each of these GPUs, with the CPU that its worker would get. */
int topology_add_gpus(json_t *report, const struct machine *machine,
		      const struct placement_wish *wish, const struct pci_address *gpus,
		      size_t count, struct error *err);
