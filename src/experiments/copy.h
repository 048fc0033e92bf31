/* Copies, reads and writes within a GPU's memory, by each method. */
#pragma once

#include "experiments/experiment.h"
#include "experiments/workspace.h"

struct copy_settings {
	bool offsets_given; /* then there are no extra rows with the source off by one */
	uint64_t src_offset;
	uint64_t dst_offset;
};

extern const struct table copy_table;
extern const struct experiment copy_experiment;

/*
 * One brisk case of that table, aligned and of the workspace's first size. Unless `chosen` is all
 * zeros it runs in place of a search; it gets what ran. Returns the share of the peak, or NAN.
 */
double copy_measure(struct job *job, const struct workspace *space, enum op op, struct means means,
		    struct means *chosen);

/* Takes out the tables that are only for users' kernels, unless they have rows. */
void copy_drop_unused(json_t *report);
