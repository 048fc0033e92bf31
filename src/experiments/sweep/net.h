/*
 * The path "net": puts and gets through UCX, between a worker on each of two machines.
 *
 * The parents find each other, and each hands its worker an open wire. Its task has:
 *
 *   role      "check" only tries UCX; "initiator" measures; "target" lends its pool
 *   wire      from wire_export()
 *   devices   the network devices that UCX may use
 *   row       the parameters that all rows of this session share
 */
#pragma once

#include "experiments/sweep/sweep.h"
#include "measure/rma.h"

extern const struct path path_net;

/* The table "sweep", with the columns that a network needs. */
extern const struct table net_table;

/* Does the worker's task. */
int net_work(struct job *job, struct error *err);
