/*
 * Transfers that are timed while others run: in the other direction, or in other processes. Every
 * one keeps running until all have their samples, so none is ever timed on an emptier link.
 */
#pragma once

#include "measure/transfer.h"

#define LANE_LIMIT 2

struct overlap_lane {
	struct transfer transfer; /* with its kernel and shape chosen */
	struct samples samples;
	struct error outcome; /* of the check of its data */
};

/* The other processes. They meet twice: once all are running, and once all have their samples. */
struct company {
	/* Is called until it says that all have come. It must not wait for long. */
	bool (*meet)(void *context);
	void *context;
};

#define OVERLAP_MEETINGS 2

/* `others` may be NULL. Fails if the lanes could not be run, and may then have missed meetings. */
int overlap_measure(struct overlap_lane *lanes, size_t count, struct sampling sampling,
		    const struct company *others, struct error *err);
