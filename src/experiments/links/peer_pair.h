/* The two ends of a pair, and the access between them. All is opened when a case first needs it. */
#pragma once

#include "experiments/links/crossing.h"
#include "gpu/route.h"

/* A GPU as the worker that runs the relay has it. */
struct side {
	int index;
	bool twin;
	uint64_t most_bytes; /* for a buffer */
	struct ways ways;
	struct error refusal; /* why it can take no part */

	bool open;
	struct gpu gpu;
	struct buffer out; /* the source of whatever leaves it */
	struct buffer in;
	struct ports ports;
};

void side_close(struct side *side);

struct peer_pair {
	struct job *job;
	const struct crossing_settings *settings;
	struct side *sides[2];

	bool joined;
	bool advertised;
	struct error unreachable; /* why peer access is not enabled */
	struct route route;
};

/*
 * Call it in a case in which the side `worker` works on the other's memory. Opens both and enables
 * access if it can. Fails if either cannot be had, or if this has already cost a worker.
 */
int pair_join(struct peer_pair *pair, size_t worker, struct error *err);

/* Ends the access. */
void pair_part(struct peer_pair *pair);

/*
 * The side whose buffers a kernel of the side `worker` works on. The driver allows no access
 * between two contexts of one GPU, so there it is the worker's own.
 */
int pair_kernel_reach(const struct peer_pair *pair, size_t worker, struct side **far,
		      struct error *err);

/* A new row for work by that side. */
json_t *pair_row(const struct peer_pair *pair, size_t worker);

/* Sets the route and the facts of access, once the pair is joined. */
void pair_put_route(const struct peer_pair *pair, json_t *row);

/* What to suspect if wrong data arrives, or NULL. */
const char *pair_suspect(const struct peer_pair *pair);
