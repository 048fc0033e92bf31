/* Choosing network ports, from the rows of the table "nic". */
#pragma once

#include "report/report.h"
#include "topo/machine.h"

/* As UCX names it: "mlx5_0:1". The caller frees it. */
char *net_port_name(const json_t *port);

/*
 * An array with a port's row, or null, for each GPU of the report: the nearest that is active. Of
 * equally near ones it is the fastest, and then the one that fewest GPUs have been given.
 */
json_t *net_nearest_ports(json_t *report, const struct machine *machine);

/* For each GPU an array of that port, and of its share of the like ones that no GPU was given. */
json_t *net_rails(json_t *report, const struct machine *machine);

/* What all of those add up to. NAN if there are none, or one has no rate. */
double net_rails_gbit(json_t *report, const struct machine *machine);

/* An array of the active ports. */
json_t *net_active_ports(const json_t *report);
