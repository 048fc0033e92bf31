/* What the table "occupancy" means: how much must be in flight before the memory is the limit. */
#include "judge/summaries/summary.h"
#include "report/columns.h"

#define KNEE_SHARE 0.95

static const struct column columns[] = {
	COLUMN_GPU,
	{ .key = "method", .heading = "Method", .role = ROLE_PARAMETER },
	COLUMN_GBPS("best_gbps", "Best"),
	{ .key = "vs_driver", .heading = "Vs driver", .unit = "x", .decimals = 3 },
	{ .key = "block_threads", .heading = "Threads" },
	{ .key = "blocks_per_sm", .heading = "Blocks/SM" },
	{ .key = "occupancy_pct", .heading = "Occupancy", .unit = "%" },
	COLUMN_ROUGH_SIZE("inflight_bytes", "In flight/SM"),
	COLUMN_ROUGH_SIZE("needed_bytes", "Rate x latency"),
	{ 0 },
};

const struct table knee_table = {
	.name = "knee",
	.title = "Knees: the least in flight that gives 95% of a kernel's best",
	.columns = columns,
};

struct knee {
	const struct row *best;
	const struct row *least;
};

/* A user's kernel may not say what it has in flight. Its threads then stand in for that. */
static double effort(const struct row *row, const char *method)
{
	if (!isnan(row->inflight_bytes) || !method)
		return row->inflight_bytes;
	return row->block_threads * row->blocks_per_sm;
}

static bool on_curve(const struct row *row, const char *method)
{
	return row->ok && !isnan(effort(row, method)) && (!method || is(row->method, method));
}

/* Of one kernel, or of all together if `method` is NULL. */
static struct knee find_knee(struct row_set rows, const char *method)
{
	struct knee knee = { &no_row, &no_row };

	each_row(row, rows)
		if (on_curve(row, method) && !(knee.best->traffic_gbps >= row->traffic_gbps))
			knee.best = knee.least = row;
	each_row(row, rows) {
		if (!on_curve(row, method) ||
		    row->traffic_gbps < KNEE_SHARE * knee.best->traffic_gbps)
			continue;
		if (effort(row, method) < effort(knee.least, method) ||
		    (effort(row, method) == effort(knee.least, method) &&
		     row->traffic_gbps > knee.least->traffic_gbps))
			knee.least = row;
	}
	return knee;
}

static double latency_us(const json_t *report, const struct gpu_facts *gpu)
{
	table_rows(rows, report, "latency", gpu->index);

	each_row(row, rows)
		if (!row->cached)
			return row->latency_us;
	return NAN;
}

/* Little's law, for each SM. Only the loads wait, so the rate is the payload's. */
static double needed_bytes(const json_t *report, const struct gpu_facts *gpu, const struct row *row)
{
	return round(row->payload_gbps * 1e3 * latency_us(report, gpu) /
		     value_of(gpu, FACT_SM_COUNT));
}

static void add_knee(json_t *report, const struct gpu_facts *gpu, struct knee knee)
{
	json_t *row = table_append(report_table(report, &knee_table), knee.least->json);

	put_number(row, "best_gbps", knee.best->traffic_gbps);
	put_number(row, "vs_driver", knee.best->vs_driver);
	put_number(row, "needed_bytes", needed_bytes(report, gpu, knee.best));
}

static void describe(json_t *report, const struct gpu_facts *gpu, struct knee knee)
{
	double inflight = knee.least->inflight_bytes;
	double needed = needed_bytes(report, gpu, knee.best);
	char *out = NULL;

	say(&out,
	    "The knee is at %s in flight per SM: there %s, with blocks of %g threads, %g "
	    "to an SM "
	    "(%.0f%% occupancy), reaches 95%% of the best rate, %.4g GB/s.",
	    format_rough_size(inflight).text, knee.least->method, knee.least->block_threads,
	    knee.least->blocks_per_sm, knee.least->occupancy_pct, knee.best->traffic_gbps);
	if (!isnan(needed))
		say(&out,
		    "Bandwidth x latency, %.4g GB/s of loads x %.0f ns over %g SMs, is "
		    "%s per SM.",
		    knee.best->payload_gbps, latency_us(report, gpu) * 1e3,
		    value_of(gpu, FACT_SM_COUNT), format_rough_size(needed).text);
	if (inflight > needed)
		say(&out,
		    "The knee is %.1f times that, because loads take longer in a busy memory "
		    "and a thread is not always loading.",
		    inflight / needed);
	publish(&out, report, gpu->index);
}

void occupancy_summarise(json_t *report, const struct judgement *judgement)
{
	each_gpu(gpu, judgement) {
		table_rows(rows, report, "occupancy", gpu->index);
		struct knee overall = find_knee(rows, NULL);
		const char *method = "";

		relate_to_driver(rows);
		each_row(row, rows) {
			if (is(row->method, method) || !on_curve(row, row->method))
				continue;
			method = row->method;
			add_knee(report, gpu, find_knee(rows, method));
		}
		if (overall.best->ok)
			describe(report, gpu, overall);
	}
}
