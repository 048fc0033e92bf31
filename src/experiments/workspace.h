/* A source and a destination in the GPU's memory, for the experiments that stay on the card. */
#pragma once

#include "experiments/job.h"

#define WORKSPACE_BYTES (4 * GIB)

struct workspace {
	struct buffer src;
	struct buffer dst;
	struct numbers sizes; /* to measure: the plan's, or the default as far as it fits */
	uint64_t slack;       /* that each buffer has beyond the largest transfer, for offsets */
};

/*
 * Allocates for the largest size that fits, wakes the GPU with a copy, and sets the job's peak
 * from the memory clock under that load. Free the workspace even after a failure.
 */
int workspace_open(struct workspace *space, struct job *job, uint64_t slack, struct error *err);
void workspace_free(struct workspace *space);

/* Fails with STATUS_SKIPPED if the buffers are too small for one of the sizes. */
int workspace_holds(const struct workspace *space, uint64_t bytes, struct error *err);

/* A copy by the driver, from the start of one buffer to the start of the other. */
struct transfer workspace_copy(const struct workspace *space, uint64_t bytes);
