/* Scattered blocks over size, batch and threads, on each path and by each method. */
#pragma once

#include "experiments/experiment.h"
#include "experiments/sweep/pools.h"

#define SWEEP_POINT_LIMIT 100000

struct sweep_settings {
	struct numbers batches;
	struct numbers threads;
	const struct path **paths;
	size_t path_count;
	uint64_t batch_bytes; /* a batch of several blocks stays within this; 0 for no limit */
	bool under_load;
	bool peer_given;
	unsigned peer;
};

/* clang-format off */
#define SWEEP_CHART \
	{ .kind = CHART_LINES, .value = "payload_gbps", .x = "bytes", .log_x = true, \
	  .ceiling = "ceiling_gbps" }
/* clang-format on */

/* Suits a command's `release`. */
void sweep_settings_free(void *own);

unsigned sweep_most_threads(const struct sweep_settings *settings);
void sweep_add_path(struct sweep_settings *settings, const struct path *path);

/*
 * Gives each empty axis its default; the default batches stay within `batch_bytes`. Fails with
 * STATUS_USAGE if the plan is beyond a limit.
 */
int sweep_complete_plan(struct plan *plan, uint64_t batch_bytes, struct error *err);

extern const struct table sweep_table;
extern const struct experiment sweep_experiment;
