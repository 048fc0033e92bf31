/* A path of a sweep, and the memory at its two ends. */
#pragma once

#include "experiments/job.h"
#include "measure/burst.h"

struct pools {
	struct job *job;
	const struct path *path;
	int far_gpu; /* that has the destination; -1 if the path needs one and there is none */
	struct buffer src;
	struct buffer dst;
	struct gpu peer;    /* the far GPU, if this process has opened it */
	struct owner owner; /* of the pool that another process lends, if one does */
};

/* With only a name, it stays within the GPU. */
struct path {
	const char *name;
	bool crosses_link;       /* even if it has no other GPU at its end */
	bool single_use;         /* after an error it cannot be opened again, and its sweep ends */
	bool from_host, to_host; /* that pool is pinned memory */

	/* Chooses the GPU at the far end. */
	int (*far_gpu)(const struct job *job);
	/* Adds its own parameters to a row. The pools need not be open. */
	void (*label)(const struct pools *pools, json_t *row);
	/* Gets the far end ready, and gives the most memory that it can have. */
	int (*reach)(struct pools *pools, uint64_t *room, struct error *err);
	/* Allocates both pools, if one is lent. STATUS_SKIPPED asks for a try with less. */
	int (*allocate)(struct pools *pools, uint64_t bytes, struct error *err);
	/* Takes the place of pools_measure(), and may add to the row. */
	int (*measure)(struct pools *pools, struct transfer *transfer, json_t *row,
		       struct burst_result *result, struct error *err);
	/* After an error, replaces it if the far end has died. The pools are then closed. */
	void (*diagnose)(struct pools *pools, struct error *err);
	/* Undoes whatever `reach` has done, if anything. Both pools have been freed. */
	void (*leave)(struct pools *pools);
};

/* Those that --path can name. The first is the default, and the last is NULL. */
extern const struct path *const paths[];

extern const struct path path_ipc;

/* Whether both pools are in the memory of the job's GPU. */
bool pools_share_gpu(const struct pools *pools);

/*
 * Allocates for the largest of `needs` that fits, each the bytes that a point has in flight. Start
 * with the first three members set. Close the pools even after a failure; they can then be opened
 * again.
 */
int pools_open(struct pools *pools, const struct numbers *needs, struct error *err);
void pools_close(struct pools *pools);

/* Measures a transfer between the pools, with threads beside the job's. */
int pools_measure(const struct pools *pools, const struct transfer *transfer,
		  struct burst_result *result, struct error *err);
