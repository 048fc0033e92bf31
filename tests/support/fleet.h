/* Making the reports of many hosts out of one. */
#pragma once

#include "report/report.h"

/* Which rates to change. */
struct target {
	const char *table; /* NULL for all */
	int gpu;           /* EVERY_GPU, or its index */
};

#define EVERY_GPU (-1)

/* A copy of the report as that host would have sent it. */
json_t *report_as_host(const json_t *report, const char *name);

/* Multiplies every rate in GB/s of the target's rows, and of those in which it is the peer. */
void report_scale(json_t *report, struct target target, double factor);
