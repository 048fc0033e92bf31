/* Scattered blocks over size, batch and threads, on each path and by each method. */
#pragma once

#include "experiments/experiment.h"

#define SWEEP_POINT_LIMIT 100000

struct sweep_settings {
	struct numbers batches;
	struct numbers threads;
	struct numbers paths; /* of enum path */
	bool usual_batches;   /* then the larger ones stop short of the largest sizes */
	bool peer_given;
	unsigned peer;
};

/* Gives each empty axis its default. Fails with STATUS_USAGE if the plan is beyond a limit. */
int sweep_complete_plan(struct plan *plan, struct error *err);

extern const struct table sweep_table;
extern const struct experiment sweep_experiment;
