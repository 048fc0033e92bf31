/* A team of threads that runs a workload, with streams and memory used in one particular way. */
#pragma once

#include "measure/compute.h"
#include "measure/events.h"
#include "measure/team.h"
#include "measure/timeline.h"
#include "measure/workload.h"

enum stream_kind {
	STREAM_PER_THREAD,
	STREAM_LEGACY,
	STREAM_EXPLICIT,
};

enum allocation {
	ALLOCATE_ONCE,
	ALLOCATE_PER_JOB,
	ALLOCATE_FROM_POOL,
};

struct scenario {
	const char *name;
	enum stream_kind streams;
	enum allocation allocation;
	bool strays;
	bool pageable;
};

struct pipeline {
	const struct scenario *scenario;
	struct team_site site;
	struct workload_data data;
	struct buffer pageable;
	struct compute compute;
	struct events events;
	CUmemoryPool pool;
};

/*
 * `pinned` must have workload_host_bytes(). Fails with STATUS_SKIPPED if the driver lacks what the
 * scenario needs. Close the pipeline even after a failure.
 */
int pipeline_open(struct pipeline *pipeline, struct team_site site, const struct scenario *scenario,
		  const struct workload *workload, const struct buffer *pinned, struct error *err);
void pipeline_close(struct pipeline *pipeline);

/* Runs every job once and checks its result. Gives the time until the last thread had finished. */
int pipeline_time(const struct pipeline *pipeline, double *seconds, struct error *err);

/*
 * The same, with events between the stages. They slow overlapping jobs by up to a sixth on an H200,
 * so this is not the time to quote. Free the timeline even after a failure.
 */
int pipeline_trace(const struct pipeline *pipeline, struct timeline *timeline, struct error *err);

/* What each stage takes when its job has the GPU to itself. */
int pipeline_alone(const struct pipeline *pipeline, struct stage_times *alone, struct error *err);
