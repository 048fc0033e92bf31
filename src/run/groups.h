/* The parent's side of collectives: what each group of ranks does next, and the rows of it. */
#pragma once

#include "measure/collective.h"
#include "run/cluster.h"

struct collective_settings {
	struct cluster_settings cluster;
	struct numbers operations;
	/* Whether a row of several nodes, at the largest size, is a reason to try fewer. */
	bool (*is_slow)(const json_t *report, const json_t *row);
};

/* For gpusol collective. */
conduct_fn groups_conduct;

/* For gpusol check: its own workers, and then an all-reduce and a multicast group of their GPUs. */
conduct_fn groups_conduct_check;
