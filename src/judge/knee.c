#include "judge/knee.h"

#include <math.h>

#include "base/units.h"
#include "judge/ratio.h"
#include "judge/sentences.h"

#define KNEE_SHARE 0.95

static const struct column columns[] = {
	COLUMN_GPU,
	{ .key = "method", .heading = "Method", .role = ROLE_PARAMETER },
	{ .key = "best_gbps",
	  .heading = "Best",
	  .unit = "GB/s",
	  .role = ROLE_METRIC,
	  .better = BETTER_HIGHER,
	  .decimals = 1 },
	{ .key = "vs_driver", .heading = "Vs driver", .unit = "x", .decimals = 3 },
	{ .key = "block_threads", .heading = "Threads" },
	{ .key = "blocks_per_sm", .heading = "Blocks/SM" },
	{ .key = "occupancy_pct", .heading = "Occupancy", .unit = "%" },
	{ .key = "inflight_bytes",
	  .heading = "In flight/SM",
	  .unit = "B",
	  .style = STYLE_ROUGH_SIZE },
	{ .key = "needed_bytes",
	  .heading = "Rate x latency",
	  .unit = "B",
	  .style = STYLE_ROUGH_SIZE },
	{ 0 },
};

static const struct table table = {
	.name = "knee",
	.title = "Knees: the least in flight that gives 95% of a kernel's best",
	.columns = columns,
};

struct knee {
	const json_t *best;
	const json_t *least;
};

static double traffic(const json_t *row)
{
	return get_number(row, "traffic_gbps");
}

/* A user's kernel may not say what it has in flight. Its threads then stand in for that. */
static double effort(const json_t *row, const char *method)
{
	if (get(row, "inflight_bytes") || !method)
		return get_number(row, "inflight_bytes");
	return get_number(row, "block_threads") * get_number(row, "blocks_per_sm");
}

static bool on_curve(const json_t *row, const json_t *gpu, const char *method)
{
	return is_about(row, gpu) && row_is_ok(row) && !isnan(effort(row, method)) &&
	       (!method || has_text(row, "method", method));
}

/* Of one kernel, or of all together if `method` is NULL. */
static struct knee find_knee(const json_t *rows, const json_t *gpu, const char *method)
{
	struct knee knee = { 0 };

	json_each(row, rows)
		if (on_curve(row, gpu, method) && !(traffic(knee.best) >= traffic(row)))
			knee.best = knee.least = row;
	json_each(row, rows) {
		if (!on_curve(row, gpu, method) || traffic(row) < KNEE_SHARE * traffic(knee.best))
			continue;
		if (effort(row, method) < effort(knee.least, method) ||
		    (effort(row, method) == effort(knee.least, method) &&
		     traffic(row) > traffic(knee.least)))
			knee.least = row;
	}
	return knee;
}

static double latency_us(const json_t *report, const json_t *gpu)
{
	json_each(row, report_rows(report, "latency"))
		if (is_about(row, gpu) && !get_flag(row, "cached"))
			return get_number(row, "latency_us");
	return NAN;
}

/* Little's law, for each SM. Only the loads wait, so the rate is the payload's. */
static double needed_bytes(const json_t *report, const json_t *gpu, const json_t *row)
{
	return round(get_number(row, "payload_gbps") * 1e3 * latency_us(report, gpu) /
		     get_number(gpu, "sm_count"));
}

static void add_knee(json_t *report, const json_t *gpu, struct knee knee)
{
	json_t *row = table_append(report_table(report, &table), knee.least);

	put_number(row, "best_gbps", traffic(knee.best));
	put_number(row, "vs_driver", get_number(knee.best, "vs_driver"));
	put_number(row, "needed_bytes", needed_bytes(report, gpu, knee.best));
}

static void summarise(json_t *report, const json_t *gpu, struct knee knee)
{
	double inflight = get_number(knee.least, "inflight_bytes");
	double needed = needed_bytes(report, gpu, knee.best);
	struct sentences out = { 0 };

	sentences_add(&out,
		      "The knee is at %s in flight per SM: there %s, with blocks of %g threads, %g "
		      "to an SM "
		      "(%.0f%% occupancy), reaches 95%% of the best rate, %.4g GB/s.",
		      format_rough_size(inflight).text, get_text(knee.least, "method"),
		      get_number(knee.least, "block_threads"),
		      get_number(knee.least, "blocks_per_sm"),
		      get_number(knee.least, "occupancy_pct"), traffic(knee.best));
	if (!isnan(needed))
		sentences_add(&out,
			      "Bandwidth x latency, %.4g GB/s of loads x %.0f ns over %g SMs, is "
			      "%s per SM.",
			      get_number(knee.best, "payload_gbps"), latency_us(report, gpu) * 1e3,
			      get_number(gpu, "sm_count"), format_rough_size(needed).text);
	if (inflight > needed)
		sentences_add(
			&out,
			"The knee is %.1f times that, because loads take longer in a busy memory "
			"and a thread is not always loading.",
			inflight / needed);
	sentences_publish(&out, report, gpu);
}

void knee_conclude(json_t *report)
{
	const json_t *rows = report_rows(report, "occupancy");

	ratio_to_driver(report, "occupancy");
	json_each(gpu, get(report, "gpus")) {
		struct knee overall = find_knee(rows, gpu, NULL);
		const char *method = "";

		json_each(row, rows) {
			if (has_text(row, "method", method) ||
			    !on_curve(row, gpu, get_text(row, "method")))
				continue;
			method = get_text(row, "method");
			add_knee(report, gpu, find_knee(rows, gpu, method));
		}
		if (overall.best)
			summarise(report, gpu, overall);
	}
}
