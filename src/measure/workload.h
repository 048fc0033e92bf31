/* Jobs of upload, kernel and download, and their data on the host. */
#pragma once

#include "gpu/buffer.h"
#include "measure/pattern.h"

struct workload {
	unsigned threads;    /* thread N takes job N, and every `threads`th after it */
	unsigned concurrent; /* how many of them may use the GPU at once */
	unsigned jobs;
	unsigned strays; /* jobs that launch on the legacy stream, in a scenario that has such */
	uint64_t bytes;  /* of a job, each way */
	double kernel_seconds;
};

/* The strays are spread evenly over the jobs. */
bool workload_is_stray(const struct workload *workload, unsigned job);

/*
 * One host buffer has all of it. The inputs are different windows on one stretch of the pattern.
 * Each result has a place of its own, so that all can be checked after the clock has stopped.
 */
struct workload_data {
	const struct workload *workload;
	const struct buffer *host;
	struct pattern pattern;
};

/* The size that the host buffer needs. */
uint64_t workload_host_bytes(const struct workload *workload);

int workload_fill_inputs(const struct workload_data *data, struct error *err);

struct place workload_input(const struct workload_data *data, unsigned job);
struct place workload_result(const struct workload_data *data, unsigned job);

/* Threads may do these side by side, for different jobs. Wrong data is STATUS_CORRUPT. */
int workload_poison(const struct workload_data *data, unsigned job, struct error *err);
int workload_check(const struct workload_data *data, unsigned job, struct error *err);
