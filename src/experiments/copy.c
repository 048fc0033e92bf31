#include "experiments/copy.h"

#include <math.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "experiments/kernel.h"
#include "experiments/rates.h"
#include "gpu/health.h"
#include "measure/search.h"

#define SAMPLING_CHECK ((struct sampling){ .count = 5, .seconds = 3e-3 })

static const struct column columns[] = {
	COLUMN_GPU,
	COLUMN_BYTES,
	COLUMNS_ROWS,
	{ .key = "op", .heading = "Op", .role = ROLE_PARAMETER },
	{ .key = "requested", .role = ROLE_PARAMETER },
	{ .key = "method" },
	{ .key = "label", .heading = "Method" },
	COLUMN_IN_BYTES("src_offset", "Src", STYLE_OFFSET),
	COLUMN_IN_BYTES("dst_offset", "Dst", STYLE_OFFSET),
	{ .key = "block_threads" },
	{ .key = "blocks_per_sm" },
	COLUMNS_MEMORY_RATES,
	COLUMNS_OUTCOME,
	{ 0 },
};

const struct table copy_table = {
	.name = "copy",
	.title = "Device memory",
	.columns = columns,
	.chart = { .kind = CHART_BARS, .value = "traffic_gbps", .ceiling = "peak_gbps" },
};

/* What is measured at each size. */
struct copy_case {
	enum op op;
	struct means means;
	struct means chosen; /* in its place, without a search; zeros for none */
	uint64_t src_offset;
	uint64_t dst_offset;
};

struct attempts {
	struct copy_case *items;
	size_t count;
};

static void add(struct attempts *attempts, enum op op, struct means means, uint64_t src_offset,
		uint64_t dst_offset)
{
	struct copy_case attempt = {
		.op = op,
		.means = means,
		.src_offset = op == OP_WRITE ? 0 : src_offset,
		.dst_offset = op == OP_READ ? 0 : dst_offset,
	};

	array_append(attempts->items, attempts->count, attempt);
}

static struct means by_kernel(const struct kernel *kernel)
{
	return (struct means){ .method = &method_ptx, .kernel = kernel };
}

static bool is_best_kernel(struct means means)
{
	return means.method == &method_ptx && !means.kernel;
}

static bool has_kernel(const struct attempts *attempts, const struct kernel *kernel)
{
	array_each(attempt, attempts->items, attempts->count)
		if (attempt->means.kernel == kernel)
			return true;
	return false;
}

static void list_attempts(const struct plan *plan, struct attempts *attempts)
{
	const struct copy_settings *settings = plan->settings;
	const struct catalogue *catalogue = &plan->catalogue;
	const uint64_t src = settings->src_offset;
	const uint64_t dst = settings->dst_offset;
	/* The two named kernels are the ones that people write first. */
	const struct means usual[] = {
		{ .method = &method_driver },
		{ .method = &method_graph },
		by_kernel(catalogue_find(catalogue, "tile4")),
		by_kernel(catalogue_find(catalogue, "stride16")),
		by_kernel(NULL),
	};
	const struct means *methods = plan->method_count ? plan->methods : usual;
	size_t count = plan->method_count ? plan->method_count : ARRAY_SIZE(usual);

	for (size_t i = 0; i < count; i++) {
		const struct kernel *kernel = methods[i].kernel;

		if (plan->method_count || !kernel || src % kernel->align == dst % kernel->align)
			add(attempts, kernel ? kernel->op : OP_COPY, methods[i], src, dst);
	}
	if (plan->rows.pitch)
		return;
	for (const struct kernel *k = NULL; (k = catalogue_next(catalogue, k));)
		if (k->foreign && k->op != OP_HELPER && !has_kernel(attempts, k))
			add(attempts, k->op, by_kernel(k), src, dst);
	for (size_t i = 0; i < count; i++) {
		if (is_best_kernel(methods[i])) {
			add(attempts, OP_READ, methods[i], src, dst);
			add(attempts, OP_WRITE, methods[i], src, dst);
		}
	}
	for (size_t i = 0; i < count && !settings->offsets_given; i++)
		if (methods[i].method == &method_driver || methods[i].method == &method_lib ||
		    is_best_kernel(methods[i]))
			add(attempts, OP_COPY, methods[i], 1, 0);
}

static bool is_power_capped(const struct job *job)
{
	struct monitor monitor = monitor_open(&job->gpu->device);

	return health_throttling(&monitor).power_capped;
}

static void put_label(json_t *row, const struct means *means)
{
	put_textf(row, "label", "%s%s", means->kernel ? "ptx:" : "",
		  means->kernel ? kernel_label(means->kernel) : means->method->name);
}

/* Leaves the kernel that the search chose in the attempt. Returns the share of the peak, or NAN. */
static double run_attempt(struct job *job, const struct workspace *space, struct copy_case *attempt,
			  uint64_t bytes, struct sampling sampling)
{
	struct transfer transfer = workspace_copy(space, rows_extent(job->plan->rows, bytes));
	struct means_name name = means_name(&attempt->means);
	json_auto_t *row = job_row(job);
	struct error err = { 0 };

	transfer.op = attempt->op;
	transfer.means = attempt->chosen.method ? attempt->chosen : attempt->means;
	transfer.src.offset = (int64_t)attempt->src_offset;
	transfer.dst.offset = (int64_t)attempt->dst_offset;
	transfer.rows = job->plan->rows;
	rates_put_size(row, &transfer);
	put_text(row, "op", op_name(attempt->op));
	put_text(row, "requested", name.text);
	put_text(row, "method", name.text);
	put_label(row, &attempt->means);
	put_integer(row, "src_offset", attempt->src_offset);
	put_integer(row, "dst_offset", attempt->dst_offset);
	if (!job_begin(job, &copy_table, row, "measuring a %s of %s by %s", op_name(attempt->op),
		       format_size(bytes).text, name.text))
		return NAN;
	if (workspace_holds(space, bytes, &err) == 0 && search_fastest(&transfer, &err) == 0)
		rates_measure(job, transfer, sampling, row, &err);
	put_label(row, &transfer.means);
	attempt->chosen = transfer.means;
	/* Reads are what a power cap slows, and it lingers for a moment after the load. */
	if (attempt->op == OP_READ && is_power_capped(job))
		job_facts(job, json_pack("{sb}", "power_capped", true));
	job_finish(job, row, &err);
	return get_number(row, "pct_of_peak");
}

double copy_measure(struct job *job, const struct workspace *space, enum op op, struct means means,
		    struct means *chosen)
{
	struct copy_case attempt = { .op = op, .means = means, .chosen = *chosen };
	double share = run_attempt(job, space, &attempt, space->sizes.values[0], SAMPLING_CHECK);

	*chosen = attempt.chosen;
	return share;
}

static void run_size(struct job *job, const struct workspace *space,
		     const struct attempts *attempts, uint64_t bytes, bool diagnose)
{
	bool described = false;

	for (size_t i = 0; i < attempts->count; i++) {
		struct copy_case attempt = attempts->items[i];
		const struct kernel *kernel = attempt.means.kernel;

		run_attempt(job, space, &attempt, bytes, SAMPLING_FINE);
		if (diagnose && kernel && kernel->foreign && attempt.op == OP_COPY) {
			job_expect(job, 1);
			kernel_describe(job,
					attempt.chosen.method ? &attempt.chosen : &attempt.means,
					bytes);
			described = true;
		}
	}
	if (described)
		kernel_measure_references(job, space, bytes);
}

static int measure(struct job *job, struct error *err)
{
	scoped(workspace_free) struct workspace space = { 0 };
	autofree struct attempts attempts = { 0 };
	const struct catalogue *catalogue = &job->plan->catalogue;
	uint64_t slack = 0;

	list_attempts(job->plan, &attempts);
	array_each(attempt, attempts.items, attempts.count)
		slack = MAX(slack, MAX(attempt->src_offset, attempt->dst_offset));
	/* The gaps of the largest size serve the others too. */
	for (size_t i = 0, offsets = slack; i < job->plan->sizes.count; i++) {
		uint64_t size = job->plan->sizes.values[i];

		slack = MAX(slack, offsets + rows_extent(job->plan->rows, size) - size);
	}
	if (workspace_open(&space, job, slack, err) < 0)
		return -1;
	job_expect(job, space.sizes.count * attempts.count);
	for (size_t i = 0; i < catalogue->module_count; i++)
		if (catalogue->modules[i].passed_over && !job->resume)
			job_remark(job, "Not measured, of %s: %s.", catalogue->modules[i].name,
				   catalogue->modules[i].passed_over);
	array_each(size, space.sizes.values, space.sizes.count)
		run_size(job, &space, &attempts, *size, *size + slack == space.src.bytes);
	return 0;
}

const struct experiment copy_experiment = {
	.tables =
		(const struct table *const[]){ &copy_table, &kernel_table, &reference_table, NULL },
	.measure = measure,
};

void copy_drop_unused(json_t *report)
{
	json_t *tables = get(report, "tables");

	while (json_array_size(tables) > 1 &&
	       !json_array_size(get(json_array_get(tables, json_array_size(tables) - 1), "rows")))
		json_array_remove(tables, json_array_size(tables) - 1);
}
