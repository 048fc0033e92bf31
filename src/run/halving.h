/* Which groups of nodes to run next, to find those that make a collective slow or break it. */
#pragma once

#include "base/units.h"

struct subgroup {
	struct numbers nodes;
	enum subgroup_result {
		SUBGROUP_UNKNOWN,
		SUBGROUP_PASSED,
		SUBGROUP_FAILED,
	} result; /* for the caller to set */
};

struct halving {
	struct subgroup *subgroups; /* of this round; no node is in two */
	size_t count;
	unsigned round;
	struct numbers passed, suspects;
	unsigned pair_rounds;
};

/* Round 0 is one subgroup of all the nodes. Takes them over. */
struct halving halving_start(struct numbers nodes);
void halving_free(struct halving *halving);

/*
 * Plans the next round from the results of this one; false if there is none. Groups that failed are
 * halved down to two or three nodes. Each of those then meets two nodes that passed, in turn.
 */
bool halving_next(struct halving *halving);
