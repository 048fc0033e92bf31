/* The paths of a sweep, and the memory at the two ends of one. */
#pragma once

#include "experiments/sweep/target.h"

enum path {
	PATH_LOCAL,
	PATH_H2D,
	PATH_D2H,
	PATH_PEER,
	PATH_IPC,
	PATH_COUNT,
};

extern const char *const path_names[PATH_COUNT];

struct pools {
	struct job *job;
	enum path path;
	int far_gpu; /* that has the destination; -1 if the path needs one and there is none */
	struct buffer src;
	struct buffer dst;
	struct gpu peer;
	struct target target;
};

/*
 * Allocates for the largest of `needs` that fits, each the bytes that a point has in flight. Start
 * with the first three members set. Close the pools even after a failure; they can then be opened
 * again.
 */
int pools_open(struct pools *pools, const struct numbers *needs, struct error *err);
void pools_close(struct pools *pools);
