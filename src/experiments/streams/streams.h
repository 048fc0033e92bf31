/* What serialises the work of several streams, and what frees it. */
#pragma once

#include "experiments/experiment.h"

#define JOB_LIMIT 4096

/* What is zero has its default. */
struct streams_settings {
	struct numbers threads;
	unsigned concurrent;
	unsigned jobs;
	double kernel_ms;
	double stray_pct;
	uint64_t behind_bytes;
	const struct table *only;
	const char *trace; /* the file for the timelines */
};

/* The most that a size from the user may pin. One scenario needs as much pageable memory again. */
uint64_t streams_pin_limit(void);

extern const struct experiment streams_experiment;
