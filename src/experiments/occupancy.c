#include "experiments/occupancy.h"

#include "base/alloc.h"
#include "base/stats.h"
#include "experiments/rates.h"
#include "experiments/workspace.h"
#include "measure/latency.h"

static const struct column occupancy_columns[] = {
	COLUMN_GPU,
	COLUMN_BYTES,
	{ .key = "method", .heading = "Method", .role = ROLE_PARAMETER },
	{ .key = "block_threads", .heading = "Threads", .role = ROLE_PARAMETER },
	{ .key = "blocks_per_sm", .heading = "Blocks/SM", .role = ROLE_PARAMETER },
	{ .key = "occupancy_pct", .heading = "Occupancy", .unit = "%" },
	COLUMN_ROUGH_SIZE("inflight_bytes", "In flight/SM"),
	COLUMNS_MEMORY_RATES,
	COLUMNS_OUTCOME,
	{ 0 },
};

static const struct chart by_occupancy = {
	.kind = CHART_LINES,
	.value = "traffic_gbps",
	.x = "occupancy_pct",
	.ceiling = "peak_gbps",
};

const struct table occupancy_table = {
	.name = "occupancy",
	.title = "Copy rate against occupancy",
	.columns = occupancy_columns,
	.chart = { .kind = CHART_LINES,
		   .value = "traffic_gbps",
		   .x = "inflight_bytes",
		   .log_x = true,
		   .ceiling = "peak_gbps",
		   .next = &by_occupancy },
	.summarised = true,
};

static const struct column latency_columns[] = {
	COLUMN_GPU,      COLUMN_METRIC("latency_us", "One load", "us", BETTER_LOWER, 3),
	COLUMNS_SAMPLES, { .key = "cached", .heading = "Cached" },
	COLUMNS_OUTCOME, { 0 },
};

const struct table latency_table = {
	.name = "latency",
	.title = "Memory latency",
	.columns = latency_columns,
};

struct shapes {
	struct means *points;
	size_t count;
};

/* Adds a point for each number of blocks that the driver confirms, up to as many as fit. */
static void add_block_size(struct shapes *shapes, struct gpu *gpu, struct means means)
{
	static const unsigned blocks[] = { 1, 2, 4, 8, 12, 16, 24, 0 };
	unsigned reached = 0;

	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++) {
		struct error refusal = { 0 };
		struct launch launch;

		means.shape.blocks_per_sm = blocks[i];
		if (launch_prepare(&launch, gpu, means.kernel, means.shape, &refusal) < 0)
			return;
		if (launch.blocks_per_sm > reached) {
			means.shape.blocks_per_sm = reached = launch.blocks_per_sm;
			array_append(shapes->points, shapes->count, means);
		}
	}
}

static void add_kernel(struct shapes *shapes, struct gpu *gpu, const struct kernel *kernel)
{
	static const unsigned threads[] = { 128, 256, 512, 1024 };
	struct means means = { .method = &method_ptx, .kernel = kernel };
	size_t before = shapes->count;

	for (size_t i = 0; i < (kernel->threads ? 1 : ARRAY_SIZE(threads)); i++) {
		means.shape.threads = kernel->threads ? kernel->threads : threads[i];
		add_block_size(shapes, gpu, means);
	}
	/* With no shape that works, one point is left to the search, whose row will say why. */
	means.shape = (struct shape){ 0 };
	if (shapes->count == before)
		array_append(shapes->points, shapes->count, means);
}

static bool is_wanted(const struct plan *plan, const struct kernel *kernel)
{
	/*
	 * The one-byte kernel and the shifting ones are for ragged ranges, and are no family. What
	 * a paced one has in flight is set by its timetable.
	 */
	bool usual = kernel->op == OP_COPY && kernel->align > 1 && kernel->layout != KERNEL_PACED;

	for (size_t i = 0; i < plan->method_count; i++)
		if (plan->methods[i].kernel == kernel ||
		    (plan->methods[i].method == &method_ptx && !plan->methods[i].kernel && usual))
			return true;
	return kernel->foreign ? kernel->op == OP_COPY : usual && !plan->method_count;
}

static void list_points(struct job *job, struct shapes *shapes)
{
	const struct plan *plan = job->plan;
	struct means driver = { .method = &method_driver };

	array_append(shapes->points, shapes->count, driver);
	job_step(job, "loading the kernels");
	for (const struct kernel *k = NULL; (k = catalogue_next(&plan->catalogue, k));)
		if (is_wanted(plan, k))
			add_kernel(shapes, job->gpu, k);
}

static void run_point(struct job *job, const struct workspace *space, struct means means)
{
	struct transfer transfer = workspace_copy(space, space->sizes.values[0]);
	json_auto_t *row = job_row(job);
	struct error err = { 0 };

	transfer.means = means;
	put_integer(row, "bytes", transfer.bytes);
	put_text(row, "method", means_name(&means).text);
	put_count(row, "block_threads", means.shape.threads);
	put_count(row, "blocks_per_sm", means.shape.blocks_per_sm);
	if (!job_begin(job, &occupancy_table, row, "measuring %s", means_name(&means).text))
		return;
	rates_measure(job, transfer, SAMPLING_BRISK, row, &err);
	job_finish(job, row, &err);
}

static void run_latency(struct job *job, const struct buffer *buffer)
{
	json_auto_t *row = job_row(job);
	struct error err = { 0 };
	struct samples samples;

	if (!job_begin(job, &latency_table, row, "measuring the memory's latency"))
		return;
	if (latency_measure(job->gpu, buffer, &samples, &err) == 0) {
		put_number(row, "latency_us", stats_median(samples.seconds, samples.count) * 1e6);
		put_flag(row, "cached", device_caches(&job->gpu->device, buffer->bytes / 2));
		rates_put_samples(row, &samples);
	}
	job_finish(job, row, &err);
}

static int measure(struct job *job, struct error *err)
{
	scoped(workspace_free) struct workspace space = { 0 };
	autofree struct shapes shapes = { 0 };

	if (workspace_open(&space, job, 0, err) < 0)
		return -1;
	list_points(job, &shapes);
	job_expect(job, shapes.count + 1);
	for (size_t i = 0; i < shapes.count; i++)
		run_point(job, &space, shapes.points[i]);
	run_latency(job, &space.src);
	return 0;
}

const struct experiment occupancy_experiment = {
	.tables = (const struct table *const[]){ &occupancy_table, &latency_table, NULL },
	.measure = measure,
};
