#include "experiments/streams/blocking.h"

#include "base/alloc.h"
#include "base/stats.h"
#include "experiments/streams/settings.h"
#include "measure/blocking.h"
#include "report/columns.h"

/* Each lasts some milliseconds on a fast GPU. They are halved until they fit. */
#define DEFAULT_LOCAL_BYTES (4 * GIB)
#define DEFAULT_LINK_BYTES (512 * MIB)

static const struct column columns[] = {
	COLUMN_GPU,
	COLUMN_BYTES,
	{ .key = "path", .heading = "Path", .role = ROLE_PARAMETER },
	{ .key = "behind", .heading = "Behind", .role = ROLE_PARAMETER },
	COLUMN_IN_BYTES("behind_bytes", "Of", STYLE_SIZE),
	{ .key = "method", .heading = "Method", .role = ROLE_PARAMETER },
	{ .key = "priority", .heading = "Priority", .role = ROLE_PARAMETER },
	COLUMN_MICROSECONDS("latency_us", "Median"),
	COLUMN_MICROSECONDS("p99_us", "p99"),
	{ .key = "spread_pct", .heading = "Spread", .unit = "%" },
	{ .key = "samples" },
	COLUMNS_OUTCOME,
	{ 0 },
};

const struct table blocking_table = {
	.name = "blocking",
	.title = "A small copy behind a large one",
	.columns = columns,
	.chart = { .kind = CHART_BARS, .value = "latency_us" },
};

static const char *const path_names[] = {
	[COPY_NONE] = "idle",
	[COPY_LOCAL] = "local",
	[COPY_H2D] = "h2d",
	[COPY_D2H] = "d2h",
};

static void put_waits(json_t *row, const struct waits *waits)
{
	put_number(row, "latency_us", stats_median(waits->seconds, waits->count) * 1e6);
	put_number(row, "p99_us", stats_quantile(waits->seconds, waits->count, 0.99) * 1e6);
	put_number(row, "spread_pct", stats_spread_pct(waits->seconds, waits->count));
	put_integer(row, "samples", waits->count);
}

/* `err` says why the rig could not be opened, if so. */
static void run_case(struct job *job, const struct blocking_rig *rig, struct blocking_case attempt,
		     struct error err)
{
	const char *method = attempt.by_kernel ? "ptx:" SMALL_KERNEL : "driver";
	json_auto_t *row = job_row(job);
	struct waits waits;

	put_integer(row, "bytes", SMALL_BYTES);
	put_text(row, "path", path_names[attempt.path]);
	put_text(row, "behind", path_names[attempt.behind]);
	if (attempt.behind != COPY_NONE)
		put_integer(row, "behind_bytes",
			    attempt.behind == COPY_LOCAL ? rig->large.local_bytes
							 : rig->large.link_bytes);
	put_text(row, "method", method);
	put_text(row, "priority", attempt.high_priority ? "high" : "normal");
	if (!job_begin(job, &blocking_table, row, "timing a small %s copy by %s (behind: %s)",
		       path_names[attempt.path], method, path_names[attempt.behind]))
		return;
	if (err.status == STATUS_OK && blocking_measure(rig, attempt, &waits, &err) == 0)
		put_waits(row, &waits);
	job_finish(job, row, &err);
}

static void run_remedies(struct job *job, const struct blocking_rig *rig,
			 struct blocking_case attempt, const struct error *unready)
{
	for (int by_kernel = 0; by_kernel <= 1; by_kernel++) {
		for (int high = 0; high <= 1; high++) {
			attempt.by_kernel = by_kernel;
			attempt.high_priority = high;
			run_case(job, rig, attempt, *unready);
		}
	}
}

void blocking_tabulate(struct job *job)
{
	const uint64_t asked = ((const struct streams_settings *)job->plan->settings)->behind_bytes;
	scoped(blocking_close) struct blocking_rig rig = {
		.gpu = job->gpu,
		.large.local_bytes = asked ? asked : DEFAULT_LOCAL_BYTES,
		.large.link_bytes = asked ? asked : DEFAULT_LINK_BYTES,
	};
	const struct copy_ends wished = rig.large;
	struct error unready = { 0 };

	job_step(job, "allocating memory for the large copies");
	if (asked > streams_pin_limit())
		error_set(&unready, STATUS_SKIPPED,
			  "--behind-size would pin over a quarter of the host's memory");
	else
		blocking_open(&rig, asked ? asked : SMALL_BYTES, &unready);
	if (rig.large.local_bytes < wished.local_bytes || rig.large.link_bytes < wished.link_bytes)
		job_remark(
			job, "To fit in memory, large copies are %s and %s instead of %s and %s.",
			format_size(rig.large.local_bytes).text,
			format_size(rig.large.link_bytes).text,
			format_size(wished.local_bytes).text, format_size(wished.link_bytes).text);
	for (enum copy_path path = COPY_LOCAL; path < COPY_PATH_COUNT; path++)
		for (enum copy_path behind = COPY_NONE; behind < COPY_PATH_COUNT; behind++)
			run_remedies(job, &rig,
				     (struct blocking_case){ .path = path, .behind = behind },
				     &unready);
}
