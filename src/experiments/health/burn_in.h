/*
 * The tensor cores at their limit, while verified copies go round all free memory, with screens in
 * between. Then swings between idle and that load.
 */
#pragma once

#include "experiments/health/readings.h"
#include "measure/screen.h"

#define SWINGS_SHARE 0.1 /* of the burn-in */

extern const struct table burn_in_table, swings_table;

size_t burn_in_cases(double seconds);

/* Starts on all GPUs at once. `method` says whether ptx, or cublas, was asked for. */
int burn_in_run(struct job *job, uint64_t region_bytes, double seconds, const bool method[2],
		struct error *err);

/* The rest is between burn_in.c and swings.c. */
struct burn {
	struct arithmetic work;
	struct screen screen;
	struct monitor monitor;
	double seconds;               /* in all */
	double start, end, next_show; /* by the clock */
	unsigned errors;              /* the rows that had a wrong result or a wrong copy */
};

/* Now and then, begins a step that tells of the time left and of the GPU's condition. */
void burn_show(struct burn *burn, struct job *job, const char *doing);

/* One for each period that fits in a burn-in of that length. */
size_t swings_cases(double seconds);
void swings_run(struct burn *burn, struct job *job);
