/* What sound GPUs reach in a collective: for gpusol's own, and for the logs of nccl-tests. */
#pragma once

#include "judge/facts/profile.h"

/* Of the expected rate. Operators accept a node from nine tenths of the best that is published. */
#define COLLECTIVE_HEALTHY_SHARE 0.88

enum traffic {
	TRAFFIC_RING, /* all-gather, reduce-scatter and the like */
	TRAFFIC_ALL_REDUCE,
	TRAFFIC_ALL_TO_ALL,
	TRAFFIC_NEIGHBOUR, /* sendrecv */
};

/* A number that is 0 is not known. */
struct collective_group {
	enum traffic traffic;
	const struct profile *profile;
	double ranks;
	double nodes; /* that NVLink does not join */
	double ports; /* of one node */
	double port_gbps;
	bool without_nvls; /* by choice */
	bool by_tree;      /* for certain */
};

struct expectation {
	double gbps;       /* the bus rate at large sizes; 0 if there is no telling */
	double ring_gbps;  /* what is left of it without NVLS, if that is less; or 0 */
	const char *basis; /* completes "Sound GPUs get about N GB/s ..." */
};

struct expectation collective_expect(struct collective_group group);
