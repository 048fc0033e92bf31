/* Binding the calling thread, and reading back what the kernel made of it. */
#pragma once

#include "topo/machine.h"

/* Threads and processes started later inherit both bindings. */
int binding_set_cpu(const struct machine *machine, int cpu, struct error *err);
int binding_set_node(int node, bool strict, struct error *err);

/* The CPUs that the thread may run on. Asks the kernel: hwloc echoes a foreign topology. */
void binding_get_cpus(hwloc_bitmap_t cpus);

/* The name of the memory policy, and its nodes. "unverified" where a container will not tell. */
const char *binding_get_policy(hwloc_bitmap_t nodes);
