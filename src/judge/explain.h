/* What rates from any tool mean. */
#pragma once

#include "report/report.h"

struct figure {
	uint64_t bytes; /* of one block */
	double gbps;
};

struct inquiry {
	struct figure *figures;
	size_t count;
	unsigned batch;      /* the blocks that were in flight together */
	double link_gbps;    /* NAN if it is not known */
	const json_t *sweep; /* a saved report, or NULL */
};

/*
 * Adds the tables "explain" and "model" and a summary; with a sweep, "beside" and "winner" too.
 * Fails with STATUS_USAGE if the figures contradict the link, or are too few to tell anything.
 */
int explain(json_t *report, const struct inquiry *inquiry, struct error *err);
