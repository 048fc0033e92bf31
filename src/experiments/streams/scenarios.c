#include "experiments/streams/scenarios.h"

#include <math.h>
#include <sys/param.h>

#include "base/stats.h"
#include "experiments/rates.h"
#include "experiments/streams/settings.h"
#include "experiments/streams/trace.h"
#include "measure/pipeline.h"

#define DEFAULT_JOBS 24
#define DEFAULT_BYTES (16 * MIB)
#define DEFAULT_KERNEL_MS 0.3
#define DEFAULT_STRAY_PCT 10
/* The default size is halved until its jobs fit, and pin no more than this. */
#define DEFAULT_PINNED_LIMIT GIB
#define LEAST_DEFAULT_BYTES (4 * KIB)
#define ROUNDS 5

static const struct column columns[] = {
	COLUMN_GPU,
	COLUMN_BYTES,
	{ .key = "jobs", .heading = "Jobs", .role = ROLE_PARAMETER },
	{ .key = "kernel_ms",
	  .heading = "Kernel",
	  .unit = "ms",
	  .role = ROLE_PARAMETER,
	  .decimals = 2 },
	{ .key = "threads", .heading = "Threads", .role = ROLE_PARAMETER },
	{ .key = "concurrent", .heading = "At once", .role = ROLE_PARAMETER },
	{ .key = "scenario", .heading = "Scenario", .role = ROLE_PARAMETER },
	{ .key = "stray_jobs", .role = ROLE_PARAMETER },
	COLUMN_METRIC("elapsed_ms", "Elapsed", "ms", BETTER_LOWER, 2),
	COLUMN_METRIC("speedup", "Speed-up", "x", BETTER_HIGHER, 2),
	{ .key = "overlap_pct", .heading = "Overlap", .unit = "%", .style = STYLE_BAR },
	{ .key = "duplex_pct", .heading = "Duplex", .unit = "%" },
	{ .key = "timeline_ms", .unit = "ms" },
	{ .key = "upload_alone_ms", .unit = "ms" },
	{ .key = "kernel_alone_ms", .unit = "ms" },
	{ .key = "download_alone_ms", .unit = "ms" },
	COLUMNS_SAMPLES,
	COLUMNS_OUTCOME,
	{ 0 },
};

const struct table streams_table = {
	.name = "streams",
	.title = "Upload, kernel and download",
	.columns = columns,
	.chart = { .kind = CHART_BARS, .value = "elapsed_ms" },
};

static const struct scenario scenarios[] = {
	{ .name = "legacy", .streams = STREAM_LEGACY },
	{ .name = "per-thread" },
	{ .name = "explicit", .streams = STREAM_EXPLICIT },
	{ .name = "stray-legacy", .strays = true },
	{ .name = "alloc", .allocation = ALLOCATE_PER_JOB },
	{ .name = "pool", .allocation = ALLOCATE_FROM_POOL },
	{ .name = "pageable", .pageable = true },
};

/* A workload and its pinned memory, which all the scenarios use. */
struct scenario_rig {
	struct workload workload;
	struct buffer pinned;
	struct error unready; /* why there is none */
};

static void put_timeline(json_t *row, const struct timeline *timeline, struct stage_times alone)
{
	struct overlap overlap = timeline_overlap(timeline, alone);

	put_number(row, "timeline_ms", timeline->seconds * 1e3);
	put_number(row, "overlap_pct", overlap.any_pct);
	put_number(row, "duplex_pct", overlap.duplex_pct);
	put_number(row, "upload_alone_ms", alone.seconds[STAGE_UPLOAD] * 1e3);
	put_number(row, "kernel_alone_ms", alone.seconds[STAGE_KERNEL] * 1e3);
	put_number(row, "download_alone_ms", alone.seconds[STAGE_DOWNLOAD] * 1e3);
}

static int measure_scenario(struct job *job, const struct scenario_rig *rig,
			    const struct scenario *scenario, json_t *row, struct error *err)
{
	const struct streams_settings *settings = job->plan->settings;
	const struct team_site site = job_site(job);
	scoped(pipeline_close) struct pipeline pipeline = { 0 };
	scoped(timeline_free) struct timeline timeline = { 0 };
	struct samples samples = { .count = ROUNDS };
	struct stage_times alone;

	if (pipeline_open(&pipeline, site, scenario, &rig->workload, &rig->pinned, err) < 0 ||
	    pipeline_alone(&pipeline, &alone, err) < 0)
		return -1;
	job_step(job, "recording the timeline of scenario %s", scenario->name);
	if (pipeline_trace(&pipeline, &timeline, err) < 0)
		return -1;
	for (size_t i = 0; i < ROUNDS; i++) {
		job_step(job, "running round %zu of scenario %s", i + 1, scenario->name);
		if (pipeline_time(&pipeline, &samples.seconds[i], err) < 0)
			return -1;
	}
	put_number(row, "elapsed_ms", stats_median(samples.seconds, samples.count) * 1e3);
	put_timeline(row, &timeline, alone);
	rates_put_samples(row, &samples);
	if (settings->trace)
		trace_send(job, row, &timeline, alone);
	return 0;
}

static void run_scenario(struct job *job, const struct scenario_rig *rig,
			 const struct scenario *scenario)
{
	const struct workload *workload = &rig->workload;
	json_auto_t *row = job_row(job);
	struct error err = rig->unready;

	put_integer(row, "bytes", workload->bytes);
	put_integer(row, "jobs", workload->jobs);
	put_number(row, "kernel_ms", workload->kernel_seconds * 1e3);
	put_integer(row, "threads", workload->threads);
	put_integer(row, "concurrent", workload->concurrent);
	put_text(row, "scenario", scenario->name);
	put_integer(row, "stray_jobs", scenario->strays ? workload->strays : 0);
	if (!job_begin(job, &streams_table, row, "preparing scenario %s", scenario->name))
		return;
	if (err.status == STATUS_OK)
		measure_scenario(job, rig, scenario, row, &err);
	job_finish(job, row, &err);
}

static int reserve(const struct fitting *fit, struct error *err)
{
	struct workload *workload = fit->context;
	const uint64_t host_limit = MIN(fit->sizes.asked.count ? SIZE_LIMIT : DEFAULT_PINNED_LIMIT,
					streams_pin_limit());
	uint64_t room;

	workload->bytes = fit->bytes;
	if (buffer_room(fit->gpu, workload->threads, &room, err) < 0)
		return -1;
	if (workload->bytes > room)
		return fail(
			err, STATUS_SKIPPED,
			"the GPU has room for jobs of %s in each thread; lower --size or --threads",
			format_rough_size((double)room).text);
	if (workload_host_bytes(workload) > host_limit)
		return fail(err, STATUS_SKIPPED,
			    "the jobs would pin %s, too much of the host's memory; lower --size or "
			    "--jobs",
			    format_rough_size((double)workload_host_bytes(workload)).text);
	return buffer_alloc_pinned(fit->buffers[0], fit->gpu, workload_host_bytes(workload), err);
}

/* A size of 0 is the default. */
static void run_workload(struct job *job, unsigned threads, uint64_t bytes)
{
	const struct streams_settings *settings = job->plan->settings;
	const unsigned jobs = settings->jobs ? settings->jobs : roundup(DEFAULT_JOBS, threads);
	const double stray_pct = settings->stray_pct > 0 ? settings->stray_pct : DEFAULT_STRAY_PCT;
	const double kernel_ms = settings->kernel_ms > 0 ? settings->kernel_ms : DEFAULT_KERNEL_MS;
	struct scenario_rig rig = {
		.workload = {
			.threads = threads,
			.concurrent = settings->concurrent ? MIN(settings->concurrent, threads) : threads,
			.jobs = jobs,
			.strays = (unsigned)fmax(1, round(jobs * stray_pct / 100)),
			.kernel_seconds = kernel_ms / 1e3,
		},
	};
	struct fitting fit = {
		.sizes = { { &bytes, bytes > 0 }, DEFAULT_BYTES, LEAST_DEFAULT_BYTES },
		.gpu = job->gpu,
		.buffers = { &rig.pinned },
		.allocate = reserve,
		.context = &rig.workload
	};

	job_step(job, "pinning host memory");
	if (buffer_fit(&fit, UINT64_MAX, &rig.unready) == 0 && !bytes && fit.bytes < DEFAULT_BYTES)
		job_remark(job, "To fit in memory, jobs are %s instead of %s.",
			   format_size(fit.bytes).text, format_size(DEFAULT_BYTES).text);
	for (size_t i = 0; i < ARRAY_SIZE(scenarios); i++)
		run_scenario(job, &rig, &scenarios[i]);
	buffer_free(&rig.pinned);
}

size_t scenarios_cases(const struct plan *plan)
{
	const struct streams_settings *settings = plan->settings;

	return MAX(plan->sizes.count, 1) * settings->threads.count * ARRAY_SIZE(scenarios);
}

void scenarios_tabulate(struct job *job)
{
	const struct streams_settings *settings = job->plan->settings;
	const struct numbers *sizes = &job->plan->sizes;

	for (size_t size = 0; size < MAX(sizes->count, 1); size++)
		for (size_t i = 0; i < settings->threads.count; i++)
			run_workload(job, (unsigned)settings->threads.values[i],
				     sizes->count ? sizes->values[size] : 0);
}
