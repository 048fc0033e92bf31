#include "experiments/sweep/sweep.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "experiments/rates.h"
#include "measure/beside.h"
#include "measure/search.h"

#define USUAL_SIZES "4K:64M"
#define USUAL_BATCHES "1,32,1024"

static const struct column columns[] = {
	COLUMN_GPU,
	{ .key = "path", .heading = "Path", .role = ROLE_PARAMETER },
	{ .key = "peer", .heading = "To GPU", .role = ROLE_PARAMETER },
	{ .key = "threads", .heading = "Threads", .role = ROLE_PARAMETER },
	{ .key = "batch", .heading = "Batch", .role = ROLE_PARAMETER },
	COLUMN_BYTES,
	COLUMNS_ROWS,
	/* What ran beside the copies, with --under-load. */
	{ .key = "load", .role = ROLE_PARAMETER },
	{ .key = "requested", .role = ROLE_PARAMETER },
	{ .key = "method", .heading = "Method" },
	COLUMN_GBPS("payload_gbps", "Payload"),
	COLUMN_MICROSECONDS("latency_us", "Median"),
	COLUMN_MICROSECONDS("p99_us", "p99"),
	{ .key = "vs_driver", .heading = "Vs driver", .unit = "x", .decimals = 2 },
	/* The time of the load beside the copies, over its time alone. */
	{ .key = "load_slowdown", .heading = "Load slowed", .unit = "x", .decimals = 2 },
	{ .key = "pct_of_peak", .unit = "%", .decimals = 1 },
	{ .key = "ceiling_gbps", .unit = "GB/s", .decimals = 1 },
	{ .key = "samples" },
	{ .key = "cached", .heading = "Cached" },
	COLUMNS_OUTCOME,
	{ 0 },
};

const struct table sweep_table = {
	.name = "sweep",
	.title = "Scattered blocks, from submission to completion",
	.columns = columns,
	.chart = SWEEP_CHART,
	.summarised = true,
};

static uint64_t largest(const struct numbers *numbers)
{
	return sizes_within((struct sizes){ .asked = *numbers }, UINT64_MAX);
}

void sweep_settings_free(void *own)
{
	struct sweep_settings *settings = own;

	numbers_free(&settings->batches);
	numbers_free(&settings->threads);
	free(settings->paths);
}

unsigned sweep_most_threads(const struct sweep_settings *settings)
{
	return (unsigned)largest(&settings->threads);
}

static void add_usual_methods(struct plan *plan)
{
	static const struct method *const usual[] = { &method_driver, &method_graph, &method_batch,
						      &method_list, &method_resident };
	const bool chosen = plan->method_count > 0;

	for (size_t i = 0; i < ARRAY_SIZE(usual) && !chosen; i++)
		array_append(plan->methods, plan->method_count,
			     ((struct means){ .method = usual[i] }));
	for (const struct kernel *k = NULL; !chosen && (k = catalogue_next(&plan->catalogue, k));)
		if (k->foreign && k->op == OP_COPY)
			array_append(plan->methods, plan->method_count,
				     ((struct means){ .method = &method_ptx, .kernel = k }));
}

static int check_plan(const struct plan *plan, struct error *err)
{
	const struct sweep_settings *settings = plan->settings;
	uint64_t points = (uint64_t)plan->sizes.count * settings->batches.count *
			  settings->threads.count * settings->path_count * plan->method_count;

	if (points > SWEEP_POINT_LIMIT)
		return fail(err, STATUS_USAGE,
			    "the plan has %" PRIu64 " points, and the limit is %d: ask for fewer "
			    "sizes, batches, threads, paths or methods",
			    points, SWEEP_POINT_LIMIT);
	if (plan->rows.pitch && (settings->path_count > 1 || settings->paths[0] != paths[0]))
		return fail(err, STATUS_USAGE, "--row is only for the path local");
	if (largest(&settings->threads) > TEAM_LIMIT)
		return fail(err, STATUS_USAGE, "--threads: the limit is %d", TEAM_LIMIT);
	if (largest(&settings->batches) * largest(&settings->threads) > BURST_BLOCK_LIMIT)
		return fail(err, STATUS_USAGE,
			    "--batch: the limit is %" PRIu64 " blocks over all the threads",
			    BURST_BLOCK_LIMIT);
	return 0;
}

void sweep_add_path(struct sweep_settings *settings, const struct path *path)
{
	for (size_t i = 0; i < settings->path_count; i++)
		if (settings->paths[i] == path)
			return;
	settings->paths = array_grow(settings->paths, settings->path_count, sizeof(void *));
	settings->paths[settings->path_count++] = path;
}

int sweep_complete_plan(struct plan *plan, uint64_t batch_bytes, struct error *err)
{
	struct sweep_settings *settings = plan->settings;

	settings->batch_bytes = settings->batches.count ? 0 : batch_bytes;
	if ((!plan->sizes.count && parse_sizes(USUAL_SIZES, &plan->sizes, err) < 0) ||
	    (!settings->batches.count && parse_sizes(USUAL_BATCHES, &settings->batches, err) < 0))
		return -1;
	if (!settings->threads.count)
		array_append(settings->threads.values, settings->threads.count, 1);
	if (!settings->path_count)
		sweep_add_path(settings, paths[0]);
	add_usual_methods(plan);
	return check_plan(plan, err);
}

/* What is measured on each path by each method: transfers that have only their amounts so far. */
struct points {
	struct transfer *items;
	size_t count;
	struct numbers needs; /* the bytes that each has in flight */
};

static void points_free(struct points *points)
{
	free(points->items);
	numbers_free(&points->needs);
}

static void add_sizes(struct points *points, const struct plan *plan, size_t batch,
		      unsigned threads)
{
	const struct sweep_settings *settings = plan->settings;

	for (size_t i = 0; i < plan->sizes.count; i++) {
		struct transfer point = { .bytes = rows_extent(plan->rows, plan->sizes.values[i]),
					  .rows = plan->rows,
					  .batch = batch,
					  .threads = threads };
		uint64_t need;

		/* Sizes under a row all come to one row. */
		if (i && point.bytes == rows_extent(plan->rows, plan->sizes.values[i - 1]) &&
		    plan->rows.pitch)
			continue;
		if (__builtin_mul_overflow(point.bytes, batch * threads, &need))
			need = UINT64_MAX;
		if (settings->batch_bytes && batch > 1 && need / threads > settings->batch_bytes)
			continue;
		array_append(points->items, points->count, point);
		array_append(points->needs.values, points->needs.count, need);
	}
}

/* One path, whose pools are opened by the first case that a worker does not pass over. */
struct leg {
	const struct points *points;
	struct pools pools;
	bool opened;
	bool ended;
	struct error refusal; /* why they could not be */
};

static int get_pools(struct leg *leg, uint64_t need, struct error *err)
{
	if (!leg->opened)
		pools_open(&leg->pools, &leg->points->needs, &leg->refusal);
	leg->opened = true;
	if (leg->refusal.status != STATUS_OK)
		return fail_as(err, &leg->refusal, "%s", leg->refusal.text);
	if (need > MIN(leg->pools.src.bytes, leg->pools.dst.bytes))
		return fail(err, STATUS_SKIPPED,
			    "it does not fit in memory: size x batch x threads is more than could "
			    "be allocated at each end");
	return 0;
}

/* Within one GPU, each byte passes through its memory twice. */
static int put_share(const struct pools *pools, const struct burst_result *result, json_t *row,
		     struct error *err)
{
	const double peak = pools->job->peak_gbps;

	if (!result->cached && rates_put_share(row, 2 * result->gbps, peak, err) < 0)
		return -1;
	put_number(row, "ceiling_gbps", peak / 2);
	return 0;
}

static int measure_point(struct pools *pools, struct transfer transfer, json_t *row,
			 struct error *err)
{
	const struct sweep_settings *settings = pools->job->plan->settings;
	scoped(beside_close) struct beside load = { 0 };
	struct burst_result result;

	transfer.gpu = pools->job->gpu;
	transfer.src.buffer = &pools->src;
	transfer.dst.buffer = &pools->dst;
	if (search_complete(&transfer, err) < 0 ||
	    (settings->under_load && beside_open(&load, transfer.gpu, err) < 0))
		return -1;
	transfer.beside = settings->under_load ? &load : NULL;
	put_text(row, "method", means_name(&transfer.means).text);
	if ((pools->path->measure ? pools->path->measure(pools, &transfer, row, &result, err)
				  : pools_measure(pools, &transfer, &result, err)) < 0 ||
	    (pools_share_gpu(pools) && put_share(pools, &result, row, err) < 0))
		return -1;
	put_number(row, "payload_gbps", result.gbps);
	put_number(row, "latency_us", result.median_seconds * 1e6);
	put_number(row, "p99_us", result.p99_seconds * 1e6);
	if (transfer.beside)
		put_number(row, "load_slowdown", load.seconds / load.alone_seconds);
	put_integer(row, "samples", result.batches);
	put_flag(row, "cached", result.cached);
	return 0;
}

/* A far end that has died is the cause of whatever else went wrong. The next point starts anew. */
static void recover(struct leg *leg, struct error *err)
{
	leg->pools.path->diagnose(&leg->pools, err);
	pools_close(&leg->pools);
	leg->opened = false;
}

static void run_point(struct leg *leg, size_t index, struct means means)
{
	struct pools *pools = &leg->pools;
	struct transfer point = leg->points->items[index];
	struct means_name name = means_name(&means);
	json_auto_t *row = job_row(pools->job);
	autofree char *step =
		xasprintf("measuring %zu x %s by %s on the path %s", point.batch,
			  format_size(point.bytes).text, name.text, pools->path->name);
	struct error err = { 0 };

	point.means = means;
	put_text(row, "path", pools->path->name);
	if (pools->path->far_gpu && pools->far_gpu >= 0)
		put_integer(row, "peer", (uint64_t)pools->far_gpu);
	if (pools->path->label)
		pools->path->label(pools, row);
	put_integer(row, "threads", point.threads);
	put_integer(row, "batch", point.batch);
	rates_put_size(row, &point);
	if (((const struct sweep_settings *)pools->job->plan->settings)->under_load)
		put_text(row, "load", "products");
	put_text(row, "requested", name.text);
	put_text(row, "method", name.text);
	if (!job_begin(pools->job, &sweep_table, row, "%s", step))
		return;
	if (get_pools(leg, leg->points->needs.values[index], &err) == 0) {
		job_step(pools->job, "%s", step);
		measure_point(pools, point, row, &err);
	}
	leg->ended = pools->path->single_use && err.status == STATUS_ERROR;
	/* Pools that could not be opened are not tried again. */
	if (pools->path->diagnose && err.status == STATUS_ERROR &&
	    (leg->ended || leg->refusal.status == STATUS_OK))
		recover(leg, &err);
	job_finish(pools->job, row, &err);
}

/* Whether workers would share a link, a GPU or the CPUs of their further threads. */
static bool needs_turn(const struct sweep_settings *settings, const struct path *path)
{
	return largest(&settings->threads) > 1 || path->crosses_link ||
	       (path->far_gpu && settings->peer_given);
}

static void run_path(struct job *job, const struct path *path, const struct points *points)
{
	const struct plan *plan = job->plan;
	struct leg leg = {
		.points = points,
		.pools = { .job = job,
			   .path = path,
			   .far_gpu = path->far_gpu ? path->far_gpu(job) : job->gpu->device.index },
	};

	job_barrier(job);
	if (needs_turn(plan->settings, path))
		job_take_turn(job);
	for (size_t point = 0; point < points->count; point++)
		for (size_t i = 0; i < plan->method_count && !leg.ended; i++)
			run_point(&leg, point, plan->methods[i]);
	job_step(job, "freeing memory");
	pools_close(&leg.pools);
	job_yield_turn(job);
}

static int measure(struct job *job, struct error *err)
{
	const struct plan *plan = job->plan;
	const struct sweep_settings *settings = plan->settings;
	scoped(points_free) struct points points = { 0 };
	int gpus = 0;

	if (settings->peer_given && CU(err, cuDeviceGetCount(&gpus)) < 0)
		return -1;
	if (settings->peer_given && (int)settings->peer >= gpus)
		return fail(err, STATUS_USAGE, "--peer: there is no GPU %u", settings->peer);
	for (size_t threads = 0; threads < settings->threads.count; threads++)
		for (size_t batch = 0; batch < settings->batches.count; batch++)
			add_sizes(&points, plan, settings->batches.values[batch],
				  (unsigned)settings->threads.values[threads]);
	job_expect(job, settings->path_count * points.count * plan->method_count);
	for (size_t i = 0; i < settings->path_count; i++)
		run_path(job, settings->paths[i], &points);
	return 0;
}

const struct experiment sweep_experiment = {
	.tables = (const struct table *const[]){ &sweep_table, NULL },
	.measure = measure,
};
