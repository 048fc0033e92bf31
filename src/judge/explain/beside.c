#include "judge/explain/beside.h"

#include <math.h>

#include "judge/summaries/sweep.h"
#include "report/columns.h"

static const struct column beside_columns[] = {
	COLUMN_IN_BYTES("given_bytes", "Given size", STYLE_SIZE),
	{ .key = "given_gbps",
	  .heading = "Given",
	  .unit = "GB/s",
	  .role = ROLE_PARAMETER,
	  .decimals = 2 },
	COLUMN_GPU,
	{ .key = "path", .heading = "Path", .role = ROLE_PARAMETER },
	{ .key = "threads", .heading = "Threads", .role = ROLE_PARAMETER },
	{ .key = "batch", .heading = "Batch" },
	{ .key = "bytes", .heading = "Size", .unit = "B", .style = STYLE_SIZE },
	{ .key = "method", .heading = "Method", .role = ROLE_PARAMETER },
	COLUMN_METRIC("payload_gbps", "Payload", "GB/s", BETTER_HIGHER, 2),
	{ .key = "vs_given", .heading = "Vs given", .unit = "x", .decimals = 2 },
	{ 0 },
};

const struct table beside_table = {
	.name = "beside",
	.title = "The nearest points of the sweep",
	.columns = beside_columns,
	.chart = { .kind = CHART_BARS, .value = "payload_gbps" },
};

/* In doublings of the size and the batch. */
static double distance(const struct row *row, const struct figure *figure)
{
	return fabs(log2(row->bytes / (double)figure->bytes)) +
	       fabs(log2(row->batch / figure->batch));
}

static void add_nearest(json_t *report, const json_t *series, const struct figure *figure)
{
	scoped(row_set_free) struct row_set rows = rows_decode(series, NAN);
	const struct row *nearest = rows.items;
	double least = INFINITY;

	each_row(row, rows) {
		double apart = distance(row, figure);

		nearest = apart < least ? row : nearest;
		least = fmin(apart, least);
	}

	json_auto_t *row = row_pick(nearest->json, KEYS("gpu", "path", "threads", "batch", "bytes",
							"method", "payload_gbps"));

	put_integer(row, "given_bytes", figure->bytes);
	put_number(row, "given_gbps", figure->gbps);
	/* Rates of different points say nothing about each other. */
	put_number(row, "vs_given", least == 0 ? nearest->payload_gbps / figure->gbps : NAN);
	table_append(report_table(report, &beside_table), row);
}

int beside_add(json_t *report, const struct log *log, const json_t *sweep, struct error *err)
{
	json_auto_t *results = sweep_results(sweep);
	json_auto_t *all =
		rows_group(results, KEYS("gpu", "path", "threads", sweep_method_key(results)));

	if (!json_array_size(results))
		return fail(err, STATUS_USAGE, "--report: the file has no results of gpusol sweep");
	for (size_t i = 0; i < log->count; i++)
		for (size_t j = 0; j < log->sources[i].count; j++)
			json_each(series, all)
				add_nearest(report, series, &log->sources[i].figures[j]);
	sweep_add_models(report, results);
	sweep_add_winners(report, results);
	report_note(report, NULL, NOTE_REMARK,
		    "The sweep ran on %s at %s, within that one machine.",
		    get_text(get(sweep, "host"), "name"), get_text(sweep, "started"));
	return 0;
}
