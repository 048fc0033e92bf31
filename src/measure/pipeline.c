#include "measure/pipeline.h"

#include <pthread.h>
#include <semaphore.h>
#include <sys/param.h>
#include <unistd.h>

#include "measure/method.h"

#define JOBS_ALONE 3
/* Poisoning and checking the results takes the host far longer than the jobs take the GPU. */
#define CHECKER_THREADS 8

/* The events of a round: these two, and then the marks of each job. */
enum {
	EVENT_ORIGIN,
	EVENT_FINISH,
	EVENT_MARKS,
};

enum job_mark {
	MARK_READY,
	MARK_UPLOADED,
	MARK_STRAYED, /* the legacy stream is ready for a stray kernel */
	MARK_COMPUTED,
	MARK_DOWNLOADED,
	MARK_COUNT,
};

typedef int result_visitor(const struct workload_data *data, unsigned job, struct error *err);

struct round {
	const struct pipeline *pipeline;
	unsigned threads;
	unsigned jobs;
	bool marked; /* with events between the stages */
	sem_t admission;
	pthread_mutex_t legacy_order;
	result_visitor *visit;
};

/* What a thread has to itself. */
struct job_thread {
	struct round *round;
	const struct pipeline *pipeline;
	CUstream stream;
	struct buffer device;
	struct buffer kept; /* the device memory, where it is allocated once */
};

static size_t mark_index(unsigned job, enum job_mark mark)
{
	return EVENT_MARKS + (size_t)job * MARK_COUNT + mark;
}

static bool is_stray(const struct pipeline *pipeline, unsigned job)
{
	return pipeline->scenario->strays && workload_is_stray(pipeline->data.workload, job);
}

static int record(const struct pipeline *pipeline, size_t event, CUstream stream, struct error *err)
{
	return CU(err, cuEventRecord(pipeline->events.items[event], stream));
}

static int mark(const struct round *round, unsigned job, enum job_mark which, CUstream stream,
		struct error *err)
{
	return round->marked ? record(round->pipeline, mark_index(job, which), stream, err) : 0;
}

/* A stray kernel stays in order, because the legacy stream takes turns with per-thread ones. */
static int submit(const struct job_thread *runner, unsigned job, struct error *err)
{
	const struct pipeline *pipeline = runner->pipeline;
	const struct workload_data *data = &pipeline->data;
	const uint64_t bytes = data->workload->bytes;
	const struct place device = { .buffer = &runner->device };
	const bool stray = is_stray(pipeline, job);
	CUstream own = runner->stream;
	CUstream kernels = stray ? CU_STREAM_LEGACY : own;

	if (mark(runner->round, job, MARK_READY, own, err) < 0 ||
	    method_driver_copy(device, workload_input(data, job), bytes, own, err) < 0 ||
	    mark(runner->round, job, MARK_UPLOADED, own, err) < 0 ||
	    (stray && mark(runner->round, job, MARK_STRAYED, kernels, err) < 0) ||
	    compute_submit(&pipeline->compute, place_address(device), bytes,
			   data->workload->kernel_seconds, kernels, err) < 0 ||
	    mark(runner->round, job, MARK_COMPUTED, kernels, err) < 0 ||
	    method_driver_copy(workload_result(data, job), device, bytes, own, err) < 0)
		return -1;
	return mark(runner->round, job, MARK_DOWNLOADED, own, err);
}

/*
 * On the legacy stream, another thread's work could get between a stage and the event that marks
 * its end. The lock prevents that, and is held only for calls that do not wait for the GPU.
 */
static int submit_in_order(const struct job_thread *runner, unsigned job, struct error *err)
{
	const struct scenario *scenario = runner->pipeline->scenario;

	if (!runner->round->marked || (scenario->streams != STREAM_LEGACY && !scenario->strays))
		return submit(runner, job, err);
	pthread_mutex_lock(&runner->round->legacy_order);

	int result = submit(runner, job, err);

	pthread_mutex_unlock(&runner->round->legacy_order);
	return result;
}

/* Even after a failure it waits and frees, so that nothing is in flight when the buffers go. */
static int allocate_and_run(struct job_thread *runner, unsigned job, struct error *err)
{
	const enum allocation allocation = runner->pipeline->scenario->allocation;
	const uint64_t bytes = runner->device.bytes;
	CUdeviceptr *address = &runner->device.address;

	if ((allocation == ALLOCATE_PER_JOB && CU(err, cuMemAlloc_v2(address, bytes)) < 0) ||
	    (allocation == ALLOCATE_FROM_POOL &&
	     CU(err, cuMemAllocAsync(address, bytes, runner->stream)) < 0))
		return -1;
	submit_in_order(runner, job, err);
	if (allocation == ALLOCATE_FROM_POOL)
		CU(err, cuMemFreeAsync(*address, runner->stream));
	CU(err, cuStreamSynchronize(runner->stream));
	if (allocation == ALLOCATE_PER_JOB)
		CU(err, cuMemFree_v2(*address));
	return err->status == STATUS_OK ? 0 : -1;
}

static int run_job(struct job_thread *runner, unsigned job, struct error *err)
{
	TEMP_FAILURE_RETRY(sem_wait(&runner->round->admission));

	int result = allocate_and_run(runner, job, err);

	sem_post(&runner->round->admission);
	return result;
}

static int runner_open(struct job_thread *runner, struct round *round, struct error *err)
{
	const struct pipeline *pipeline = round->pipeline;
	const struct scenario *scenario = pipeline->scenario;
	struct gpu *gpu = pipeline->data.host->gpu;
	const uint64_t bytes = pipeline->data.workload->bytes;

	*runner = (struct job_thread){ .round = round, .pipeline = pipeline };
	if (scenario->allocation == ALLOCATE_ONCE &&
	    buffer_alloc(&runner->kept, gpu, bytes, err) < 0)
		return -1;
	runner->device =
		(struct buffer){ .gpu = gpu, .address = runner->kept.address, .bytes = bytes };
	if (scenario->streams == STREAM_EXPLICIT)
		return CU(err, cuStreamCreate(&runner->stream, CU_STREAM_NON_BLOCKING));
	runner->stream =
		scenario->streams == STREAM_LEGACY ? CU_STREAM_LEGACY : CU_STREAM_PER_THREAD;
	return 0;
}

static void runner_close(struct job_thread *runner)
{
	if (runner->stream && runner->pipeline->scenario->streams == STREAM_EXPLICIT)
		cu.cuStreamDestroy_v2(runner->stream);
	buffer_free(&runner->kept);
}

/* The threads meet on both sides of the event, so no work of theirs is beside it. */
static bool meet_at(const struct teammate *self, size_t event, struct error *err)
{
	const struct pipeline *pipeline = ((struct round *)self->context)->pipeline;

	if (!team_meet(self) ||
	    (self->index == 0 && record(pipeline, event, CU_STREAM_LEGACY, err) < 0))
		return false;
	return team_meet(self) && CU(err, cuEventSynchronize(pipeline->events.items[event])) == 0;
}

static int play(const struct teammate *self, struct error *err)
{
	struct round *round = self->context;
	const struct workload_data *data = &round->pipeline->data;
	scoped(runner_close) struct job_thread runner = { 0 };

	/* A first job pays for the new stream. Its result must not pass for the timed one's. */
	if (runner_open(&runner, round, err) < 0 || run_job(&runner, self->index, err) < 0 ||
	    workload_poison(data, self->index, err) < 0 || !meet_at(self, EVENT_ORIGIN, err))
		return -1;
	for (unsigned job = self->index; job < round->jobs; job += round->threads)
		if (team_failed(self) || run_job(&runner, job, err) < 0)
			return -1;
	return meet_at(self, EVENT_FINISH, err) ? 0 : -1;
}

static int visit_results(const struct teammate *self, struct error *err)
{
	const struct round *round = self->context;

	for (unsigned job = self->index; job < round->jobs; job += CHECKER_THREADS)
		if (round->visit(&round->pipeline->data, job, err) < 0)
			return -1;
	return 0;
}

static int visit_all(struct round *round, result_visitor *visit, struct error *err)
{
	round->visit = visit;
	return team_run(round->pipeline->site, MIN(CHECKER_THREADS, round->jobs), visit_results,
			round, err);
}

static int read_span(const struct round *round, struct span *span, struct error *err)
{
	static const enum job_mark bounds[] = { MARK_READY, MARK_UPLOADED, MARK_COMPUTED,
						MARK_DOWNLOADED };
	const struct pipeline *pipeline = round->pipeline;
	const bool stray = span->stage == STAGE_KERNEL && is_stray(pipeline, span->job);
	const size_t ready = mark_index(span->job, stray ? MARK_STRAYED : bounds[span->stage]);
	const size_t end = mark_index(span->job, bounds[span->stage + 1]);

	span->lane = stray || pipeline->scenario->streams == STREAM_LEGACY
			     ? LANE_LEGACY
			     : span->job % round->threads + 1;
	if (events_seconds(&pipeline->events, EVENT_ORIGIN, ready, &span->ready, err) < 0)
		return -1;
	return events_seconds(&pipeline->events, EVENT_ORIGIN, end, &span->end, err);
}

static int run_round(struct round *round, double *seconds, struct error *err)
{
	const struct pipeline *pipeline = round->pipeline;

	if (visit_all(round, workload_poison, err) < 0)
		return -1;
	sem_init(&round->admission, 0, pipeline->data.workload->concurrent);
	round->legacy_order = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;

	int result = team_run(pipeline->site, round->threads, play, round, err);

	sem_destroy(&round->admission);
	if (result < 0 || visit_all(round, workload_check, err) < 0)
		return -1;
	return events_seconds(&pipeline->events, EVENT_ORIGIN, EVENT_FINISH, seconds, err);
}

static int trace_round(const struct pipeline *pipeline, unsigned threads, unsigned jobs,
		       struct timeline *timeline, struct error *err)
{
	struct round round = {
		.pipeline = pipeline, .threads = threads, .jobs = jobs, .marked = true
	};

	if (run_round(&round, &timeline->seconds, err) < 0)
		return -1;
	timeline->count = (size_t)jobs * STAGE_COUNT;
	timeline->spans = xcalloc(timeline->count, sizeof(*timeline->spans));
	for (unsigned i = 0; i < timeline->count; i++) {
		timeline->spans[i] =
			(struct span){ .job = i / STAGE_COUNT, .stage = i % STAGE_COUNT };
		if (read_span(&round, &timeline->spans[i], err) < 0)
			return -1;
	}
	return 0;
}

int pipeline_time(const struct pipeline *pipeline, double *seconds, struct error *err)
{
	const struct workload *workload = pipeline->data.workload;
	struct round round = { .pipeline = pipeline,
			       .threads = workload->threads,
			       .jobs = workload->jobs };

	return run_round(&round, seconds, err);
}

int pipeline_trace(const struct pipeline *pipeline, struct timeline *timeline, struct error *err)
{
	const struct workload *workload = pipeline->data.workload;

	return trace_round(pipeline, workload->threads, workload->jobs, timeline, err);
}

int pipeline_alone(const struct pipeline *pipeline, struct stage_times *alone, struct error *err)
{
	const unsigned jobs = MIN(JOBS_ALONE, pipeline->data.workload->jobs);
	scoped(timeline_free) struct timeline timeline = { 0 };

	if (trace_round(pipeline, 1, jobs, &timeline, err) < 0)
		return -1;
	*alone = timeline_shortest(&timeline);
	return 0;
}

/* By default a pool gives its free memory back at every wait, and is then no pool at all. */
static int open_pool(struct pipeline *pipeline, struct error *err)
{
	uint64_t keep = UINT64_MAX;
	CUmemoryPool pool;
	CUresult result = CUDA_ERROR_NOT_SUPPORTED;

	if (cu.cuDeviceGetDefaultMemPool)
		result = cu.cuDeviceGetDefaultMemPool(&pool, pipeline->site.gpu->device.handle);
	if (result == CUDA_ERROR_NOT_SUPPORTED)
		return fail(err, STATUS_SKIPPED,
			    "this GPU or driver has no stream-ordered memory pools");
	if (driver_check(result, "cuDeviceGetDefaultMemPool", err) < 0)
		return -1;
	pipeline->pool = pool;
	return CU(err, cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &keep));
}

int pipeline_open(struct pipeline *pipeline, struct team_site site, const struct scenario *scenario,
		  const struct workload *workload, const struct buffer *pinned, struct error *err)
{
	*pipeline = (struct pipeline){
		.scenario = scenario,
		.site = site,
		.data = { .workload = workload,
			  .host = scenario->pageable ? &pipeline->pageable : pinned,
			  .pattern = pattern_new() },
	};
	if (compute_prepare(&pipeline->compute, pinned->gpu, err) < 0 ||
	    (scenario->allocation == ALLOCATE_FROM_POOL && open_pool(pipeline, err) < 0) ||
	    (scenario->pageable && buffer_alloc_pageable(&pipeline->pageable, pinned->gpu,
							 workload_host_bytes(workload), err) < 0) ||
	    events_create(&pipeline->events, mark_index(workload->jobs, MARK_READY), err) < 0)
		return -1;
	return workload_fill_inputs(&pipeline->data, err);
}

void pipeline_close(struct pipeline *pipeline)
{
	if (pipeline->pool)
		cu.cuMemPoolTrimTo(pipeline->pool, 0);
	events_free(&pipeline->events);
	buffer_free(&pipeline->pageable);
}
