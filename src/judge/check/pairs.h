/* The item "peer": the pairs of GPUs, and which end of a bad pair is to blame. */
#pragma once

#include "judge/check/finding.h"

/* What was found of the transfers that one GPU made to and from another. */
struct pair {
	const struct evidence *gpu;
	const struct evidence *peer;
	struct rate push;     /* by the driver */
	const json_t *fault;  /* a row that was corrupt or hung */
	const json_t *error;  /* one that failed in another way */
	bool pulled;          /* there is a row for a pull, even if it was skipped */
	double below_pct;     /* its like; NAN if it has no rate */
	bool like_is_certain; /* and not merely of a route that looks the same */
	bool under_ceiling;   /* the verdict is for being far below its route's ceiling */
	enum verdict verdict;
};

struct pairs {
	struct pair *items;
	size_t count;
	unsigned *bad; /* for each GPU of the dossier, the pairs with it that do not pass */
	const json_t **unheard; /* and what pairs_unheard() gives for it */
};

/* Every ordered pair of the GPUs that were idle and came through their own tests. */
struct pairs pairs_gather(const struct hearing *hearing);
void pairs_free(struct pairs *pairs);

/* Whether every GPU of the dossier is in them. */
bool pairs_take_all(const struct dossier *dossier);

/*
 * A transfer with a peer that gave wrong data through the GPU in hand, where the item is off or
 * leaves out that pair. NULL if there is none.
 */
const json_t *pairs_unheard(const struct hearing *hearing, const struct pairs *pairs);

/* Adds the row for the GPU in hand, if it is in any pair. */
void judge_pairs(struct hearing *hearing, const struct pairs *pairs);
