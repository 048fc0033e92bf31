#include "judge/summaries/sweep.h"

#include "judge/summaries/cost.h"
#include "judge/summaries/summary.h"
#include "report/columns.h"

/* A method keeps its range until another is this much faster, so that noise makes no crossovers. */
#define CLEAR_LEAD 1.03

static const struct column winner_columns[] = {
	COLUMN_GPU,
	{ .key = "path", .heading = "Path", .role = ROLE_PARAMETER },
	{ .key = "threads", .heading = "Threads", .role = ROLE_PARAMETER },
	{ .key = "batch", .heading = "Batch", .role = ROLE_PARAMETER },
	COLUMN_IN_BYTES("from_bytes", "From", STYLE_SIZE),
	{ .key = "to_bytes", .heading = "To", .unit = "B", .style = STYLE_SIZE },
	{ .key = "method", .heading = "Method" },
	{ .key = "least_lead", .heading = "Least lead", .unit = "x", .decimals = 2 },
	{ .key = "most_lead", .heading = "Most lead", .unit = "x", .decimals = 2 },
	{ 0 },
};

const struct table winner_table = {
	.name = "winner",
	.title = "The fastest method for each range of sizes",
	.columns = winner_columns,
};

static double in_flight(const struct row *row)
{
	return row->bytes * row->batch * row->threads;
}

json_t *sweep_results(const json_t *report)
{
	table_rows(rows, report, "sweep", NAN);
	json_t *results = json_array();

	each_row(row, rows)
		if (row->ok && row->payload_gbps > 0 && row->bytes >= 1 && row->bytes < 0x1p53 &&
		    row->batch >= 1 && row->threads >= 1)
			json_array_append(results, row->json);
	return results;
}

const char *sweep_method_key(const json_t *results)
{
	scoped(row_set_free) struct row_set rows = rows_decode(results, NAN);

	return rows.count && *rows.items->requested ? "requested" : "method";
}

static const char *method_of(const struct row *row)
{
	return *row->requested ? row->requested : row->method;
}

static const struct row *by_method(struct row_set rows, const char *method)
{
	each_row(row, rows)
		if (is(method_of(row), method))
			return row;
	return &no_row;
}

static const struct row *fastest(struct row_set rows, const struct row *except)
{
	const struct row *best = &no_row;

	each_row(row, rows)
		if (row != except && !(best->payload_gbps >= row->payload_gbps))
			best = row;
	return best;
}

static void add_model(json_t *report, const json_t *series, const char *const *keys)
{
	scoped(row_set_free) struct row_set rows = rows_decode(series, NAN);
	autofree struct cost_point *points = xcalloc(rows.count, sizeof(*points));
	json_auto_t *model = row_pick(rows.items->json, keys);

	each_row(row, rows)
		points[row - rows.items] =
			(struct cost_point){ .bytes = in_flight(row),
					     .seconds =
						     in_flight(row) / (row->payload_gbps * 1e9) };

	struct cost cost = cost_fit(points, rows.count, NAN);

	/* A loop submits while the GPU copies, so far from the points its line means nothing. */
	if (cost.extrapolated || cost.rate > 1e9 * rows.items->ceiling_gbps) {
		cost.rate = NAN;
		cost.extrapolated = false;
	}
	put_text(model, "method", method_of(rows.items));
	if (!isnan(cost.overhead))
		cost_tabulate(report, model, &cost);
}

/* A loop pays its overhead for each block and a list only once, so batches are fitted apart. */
void sweep_add_models(json_t *report, const json_t *results)
{
	json_auto_t *sizes = rows_group(results, KEYS("bytes"));
	const char *fixed = json_array_size(sizes) > 1 ? "batch" : "bytes";
	const char *const *keys = KEYS("gpu", "path", "threads", fixed, sweep_method_key(results));
	json_auto_t *all = rows_group(results, keys);

	json_each(series, all)
		add_model(report, series, keys);
}

static int by_size(const void *left, const void *right)
{
	return ORDER(((const struct row *)left)->bytes, ((const struct row *)right)->bytes);
}

/* The sizes in which one method leads. */
struct lead {
	json_t *row; /* NULL while there is none */
	const char *method;
	double least, most;
};

/* Takes in one more size: the lead goes on, or a new one starts. */
static void extend(json_t *report, struct lead *lead, struct row_set rivals)
{
	const struct row *best = fastest(rivals, NULL);
	const struct row *holder = lead->row ? by_method(rivals, lead->method) : &no_row;

	if (!(best->payload_gbps <= CLEAR_LEAD * holder->payload_gbps)) {
		json_auto_t *row = row_pick(best->json, KEYS("gpu", "path", "threads", "batch"));

		holder = best;
		put_text(row, "method", method_of(best));
		put_integer(row, "from_bytes", (uint64_t)best->bytes);
		*lead = (struct lead){ table_append(report_table(report, &winner_table), row),
				       method_of(best), NAN, NAN };
	}

	double ratio = holder->payload_gbps / fastest(rivals, holder)->payload_gbps;

	lead->least = fmin(lead->least, ratio);
	lead->most = fmax(lead->most, ratio);
	put_integer(lead->row, "to_bytes", (uint64_t)holder->bytes);
	put_number(lead->row, "least_lead", lead->least);
	put_number(lead->row, "most_lead", lead->most);
}

void sweep_add_winners(json_t *report, const json_t *results)
{
	json_auto_t *contests = rows_group(results, KEYS("gpu", "path", "threads", "batch"));

	json_each(contest, contests) {
		scoped(row_set_free) struct row_set rows = rows_decode(contest, NAN);
		struct lead lead = { 0 };

		qsort(rows.items, rows.count, sizeof(*rows.items), by_size);
		each_group(first, end, rows.count, rows.items[first].bytes == rows.items[end].bytes)
			if (end - first > 1)
				extend(report, &lead,
				       (struct row_set){ rows.items + first, end - first });
			else
				lead.row = NULL;
	}
}

static void add_ratios(const json_t *results)
{
	json_auto_t *points = rows_group(results, KEYS("gpu", "path", "threads", "batch", "bytes"));

	json_each(point, points) {
		scoped(row_set_free) struct row_set rivals = rows_decode(point, NAN);

		each_row(row, rivals)
			put_number(row->json, "vs_driver",
				   row->payload_gbps / by_method(rivals, "driver")->payload_gbps);
	}
}

/* As in "1024 x 4 KiB by ptx:list, at 310 GB/s". */
static char *describe(const struct row *row)
{
	autofree char *threads =
		row->threads > 1 ? xasprintf(" from %g threads", row->threads) : xstrdup("");

	return xasprintf("%.0f x %s by %s%s, at %.4g GB/s%s", row->batch,
			 format_size((uint64_t)row->bytes).text, row->method, threads,
			 row->payload_gbps, row->cached ? " (cached)" : "");
}

/* From the least in flight, by the first method, the way up to the best rate. */
static void describe_path(json_t *report, struct row_set rows)
{
	const struct row *least = rows.items;
	const struct row *best = fastest(rows, NULL);
	const struct row *better = &no_row;
	char *text = NULL;

	each_row(row, rows)
		if (in_flight(row) < in_flight(least))
			least = row;
	each_row(row, rows)
		if (row->bytes == least->bytes && !(better->payload_gbps >= row->payload_gbps))
			better = row;

	autofree char *start = describe(least);
	autofree char *middle = describe(better);
	autofree char *top = describe(best);

	say(&text, "The fastest on the path %s is %s.", best->path, top);
	if (least != best)
		say(&text, "%s, gets %.3g%% of that, and takes %.1f us each time.", start,
		    100 * least->payload_gbps / best->payload_gbps, least->latency_us);
	if (better != least && better != best)
		say(&text, "The best for blocks of that size is %s: %.1f times as fast.", middle,
		    better->payload_gbps / least->payload_gbps);
	publish(&text, report, best->gpu);
}

void sweep_describe(json_t *report, const json_t *results)
{
	json_auto_t *paths = rows_group(results, KEYS("gpu", "path"));

	json_each(path, paths) {
		scoped(row_set_free) struct row_set rows = rows_decode(path, NAN);

		describe_path(report, rows);
	}
}

void sweep_summarise(json_t *report, const struct judgement *judgement)
{
	json_auto_t *results = sweep_results(report);

	(void)judgement;
	add_ratios(results);
	sweep_add_models(report, results);
	sweep_add_winners(report, results);
	sweep_describe(report, results);
}
