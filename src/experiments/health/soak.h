/* Verified copies through all free memory for a set time, with a row for each window of it. */
#pragma once

#include "experiments/job.h"

#define SOAK_SECONDS_LIMIT (30 * 24 * 3600.0)

extern const struct table soak_table;

/* The cases of soak_run(), for job_expect(). None for no time. */
size_t soak_cases(double seconds);

int soak_run(struct job *job, uint64_t region_bytes, double seconds, struct error *err);
