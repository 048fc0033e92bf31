/* Writing and verifying all free device memory, region by region. */
#pragma once

#include "experiments/experiment.h"

struct memory_settings {
	uint64_t region_bytes; /* 0 for the usual */
	double duration;       /* of the soak, in seconds; 0 for none */
};

extern const struct table memory_table;
extern const struct experiment memory_experiment;

/* The cases of memory_test(), for job_expect(). */
size_t memory_cases(const struct job *job, uint64_t region_bytes);

/* Adds a row for each region. It holds all free memory until it returns. */
int memory_test(struct job *job, uint64_t region_bytes, struct error *err);
