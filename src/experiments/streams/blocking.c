#include "experiments/streams/blocking.h"

#include <sys/param.h>

#include "base/alloc.h"
#include "base/stats.h"
#include "experiments/rates.h"
#include "experiments/streams/settings.h"
#include "measure/blocking.h"

/* Each lasts some milliseconds on a fast GPU. They are halved until they fit. */
#define DEFAULT_LOCAL_BYTES (4 * GIB)
#define DEFAULT_LINK_BYTES (512 * MIB)

/* clang-format off */
#define COLUMN_WAIT(name, title) \
	{ .key = (name), .heading = (title), .unit = "us", .role = ROLE_METRIC, \
	  .better = BETTER_LOWER, .decimals = 1 }
/* clang-format on */

static const struct column columns[] = {
	COLUMN_GPU,
	COLUMN_BYTES,
	{ .key = "path", .heading = "Path", .role = ROLE_PARAMETER },
	{ .key = "behind", .heading = "Behind", .role = ROLE_PARAMETER },
	{ .key = "behind_bytes",
	  .heading = "Of",
	  .unit = "B",
	  .role = ROLE_PARAMETER,
	  .style = STYLE_SIZE },
	{ .key = "method", .heading = "Method", .role = ROLE_PARAMETER },
	{ .key = "priority", .heading = "Priority", .role = ROLE_PARAMETER },
	COLUMN_WAIT("latency_us", "Median"),
	COLUMN_WAIT("p99_us", "p99"),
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

struct bench {
	struct blocking_rig rig;
	uint64_t local_bytes;
	uint64_t link_bytes;
	struct error unready; /* why there is no rig */
};

static int open_rig(struct bench *bench, struct gpu *gpu)
{
	blocking_close(&bench->rig);
	bench->unready = (struct error){ 0 };
	return blocking_open(&bench->rig, gpu, bench->local_bytes, bench->link_bytes,
			     &bench->unready);
}

static void open_default_rig(struct job *job, struct bench *bench)
{
	while (open_rig(bench, job->gpu) < 0) {
		if (bench->unready.status != STATUS_SKIPPED || bench->link_bytes == SMALL_BYTES)
			return;
		/* Pinned memory comes last, so if the device's is there, that is what ran out. */
		if (bench->rig.large.dst.bytes)
			bench->link_bytes /= 2;
		else
			bench->local_bytes /= 2;
		bench->link_bytes = MIN(bench->link_bytes, bench->local_bytes);
	}
	if (bench->local_bytes < DEFAULT_LOCAL_BYTES || bench->link_bytes < DEFAULT_LINK_BYTES)
		job_remark(
			job, "To fit in memory, large copies are %s and %s instead of %s and %s.",
			format_size(bench->local_bytes).text, format_size(bench->link_bytes).text,
			format_size(DEFAULT_LOCAL_BYTES).text,
			format_size(DEFAULT_LINK_BYTES).text);
}

static void put_waits(json_t *row, const struct waits *waits)
{
	put_number(row, "latency_us", stats_median(waits->seconds, waits->count) * 1e6);
	put_number(row, "p99_us", stats_quantile(waits->seconds, waits->count, 0.99) * 1e6);
	put_number(row, "spread_pct", stats_spread_pct(waits->seconds, waits->count));
	put_integer(row, "samples", waits->count);
}

static void run_case(struct job *job, const struct bench *bench, struct blocking_case attempt)
{
	const char *method = attempt.by_kernel ? "ptx:" SMALL_KERNEL : "driver";
	json_auto_t *row = job_row(job);
	struct error err = bench->unready;
	struct waits waits;

	put_integer(row, "bytes", SMALL_BYTES);
	put_text(row, "path", path_names[attempt.path]);
	put_text(row, "behind", path_names[attempt.behind]);
	if (attempt.behind != COPY_NONE)
		put_integer(row, "behind_bytes",
			    attempt.behind == COPY_LOCAL ? bench->local_bytes : bench->link_bytes);
	put_text(row, "method", method);
	put_text(row, "priority", attempt.high_priority ? "high" : "normal");
	if (!job_begin(job, &blocking_table, row, "timing a small %s copy by %s (behind: %s)",
		       path_names[attempt.path], method, path_names[attempt.behind]))
		return;
	if (err.status == STATUS_OK && blocking_measure(&bench->rig, attempt, &waits, &err) == 0)
		put_waits(row, &waits);
	job_finish(job, row, &err);
}

static void run_remedies(struct job *job, const struct bench *bench, enum copy_path path,
			 enum copy_path behind)
{
	for (int by_kernel = 0; by_kernel <= 1; by_kernel++)
		for (int high = 0; high <= 1; high++)
			run_case(job, bench,
				 (struct blocking_case){ .path = path,
							 .behind = behind,
							 .by_kernel = by_kernel,
							 .high_priority = high });
}

void blocking_tabulate(struct job *job)
{
	const uint64_t asked = ((const struct streams_settings *)job->plan->settings)->behind_bytes;
	struct bench bench = {
		.local_bytes = asked ? asked : DEFAULT_LOCAL_BYTES,
		.link_bytes = asked ? asked : DEFAULT_LINK_BYTES,
	};

	job_step(job, "allocating memory for the large copies");
	if (asked > streams_pin_limit())
		error_set(&bench.unready, STATUS_SKIPPED,
			  "--behind-size would pin over a quarter of the host's memory");
	else if (asked)
		open_rig(&bench, job->gpu);
	else
		open_default_rig(job, &bench);
	for (enum copy_path path = COPY_LOCAL; path < COPY_PATH_COUNT; path++)
		for (enum copy_path behind = COPY_NONE; behind < COPY_PATH_COUNT; behind++)
			run_remedies(job, &bench, path, behind);
	blocking_close(&bench.rig);
}
