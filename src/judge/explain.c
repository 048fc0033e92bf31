#include "judge/explain.h"

#include <math.h>

#include "base/alloc.h"
#include "base/units.h"
#include "judge/cost.h"
#include "judge/sentences.h"
#include "judge/sweep.h"

/* From this share of a rate on, it counts as reached. */
#define FULL_SHARE 0.9
/* Beyond this error, the line does not describe the figures. */
#define POOR_FIT 0.15
/* No submission of a block takes this long. */
#define UNLIKELY_SECONDS 1e-3

static const struct column figure_columns[] = {
	{ .key = "batch", .heading = "Batch", .role = ROLE_PARAMETER },
	{ .key = "bytes",
	  .heading = "Size",
	  .unit = "B",
	  .role = ROLE_PARAMETER,
	  .style = STYLE_SIZE },
	{ .key = "payload_gbps",
	  .heading = "Payload",
	  .unit = "GB/s",
	  .role = ROLE_METRIC,
	  .better = BETTER_HIGHER,
	  .decimals = 2 },
	{ .key = "latency_us", .heading = "Time", .unit = "us", .decimals = 1 },
	{ .key = "overhead_pct", .heading = "Overhead", .unit = "%", .decimals = 1 },
	{ .key = "pct_of_link",
	  .heading = "Of link",
	  .unit = "%",
	  .style = STYLE_BAR,
	  .decimals = 1 },
	{ 0 },
};

static const struct table figure_table = {
	.name = "explain",
	.title = "The figures given",
	.columns = figure_columns,
	.chart = { .kind = CHART_LINES, .value = "payload_gbps", .x = "bytes", .log_x = true },
};

static const struct column beside_columns[] = {
	{ .key = "given_bytes",
	  .heading = "Given size",
	  .unit = "B",
	  .role = ROLE_PARAMETER,
	  .style = STYLE_SIZE },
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
	{ .key = "payload_gbps",
	  .heading = "Payload",
	  .unit = "GB/s",
	  .role = ROLE_METRIC,
	  .better = BETTER_HIGHER,
	  .decimals = 2 },
	{ .key = "vs_given", .heading = "Vs given", .unit = "x", .decimals = 2 },
	{ 0 },
};

static const struct table beside_table = {
	.name = "beside",
	.title = "The nearest points of the sweep",
	.columns = beside_columns,
	.chart = { .kind = CHART_BARS, .value = "payload_gbps" },
};

static struct cost_point point_of(const struct inquiry *inquiry, const struct figure *figure)
{
	double bytes = (double)figure->bytes * inquiry->batch;

	return (struct cost_point){ .bytes = bytes, .seconds = bytes / (figure->gbps * 1e9) };
}

/* The link is the limit, unless the figures plainly level off below it. */
static struct cost fit_figures(const struct inquiry *inquiry)
{
	autofree struct cost_point *points = xcalloc(inquiry->count, sizeof(*points));
	const double link = inquiry->link_gbps * 1e9;

	for (size_t i = 0; i < inquiry->count; i++)
		points[i] = point_of(inquiry, &inquiry->figures[i]);

	struct cost own = cost_fit(points, inquiry->count, NAN);

	if (isnan(link) || (own.rate < FULL_SHARE * link && !own.extrapolated))
		return own;
	return cost_fit(points, inquiry->count, link);
}

/* The share of a figure's time in which the limit would not have been moving its bytes. */
static double overhead_share(const struct figure *figure, const struct cost *cost)
{
	return isnan(cost->rate) ? NAN : fmax(1 - figure->gbps * 1e9 / cost->rate, 0);
}

static void add_figure(json_t *report, const struct inquiry *inquiry, const struct figure *figure,
		       const struct cost *cost)
{
	json_auto_t *row = json_object();

	put_integer(row, "batch", inquiry->batch);
	put_integer(row, "bytes", figure->bytes);
	put_number(row, "payload_gbps", figure->gbps);
	put_number(row, "latency_us", point_of(inquiry, figure).seconds * 1e6);
	put_number(row, "overhead_pct", 100 * overhead_share(figure, cost));
	put_number(row, "pct_of_link", 100 * figure->gbps / inquiry->link_gbps);
	table_append(report_table(report, &figure_table), row);
}

/* Decimal like the rates, and to two digits, which is all that such an estimate has. */
static struct short_text about(double bytes)
{
	static const char *const units[] = { "B", "kB", "MB", "GB", "TB" };
	struct short_text size;
	size_t unit = 0;

	for (; bytes >= 999.5 && unit + 1 < ARRAY_SIZE(units); unit++)
		bytes /= 1000;
	snprintf(size.text, sizeof(size.text), "%.*f %s", unit && bytes < 9.95, bytes, units[unit]);
	return size;
}

static void say_time(struct sentences *text, const struct inquiry *inquiry,
		     const struct figure *figure, const struct cost *cost)
{
	double share = overhead_share(figure, cost);
	autofree char *each =
		inquiry->batch > 1 ? xasprintf("batch of %u", inquiry->batch) : xstrdup("transfer");
	autofree char *part = isnan(share)    ? xstrdup("")
			      : share >= 0.95 ? xstrdup(", nearly all of it overhead")
					      : xasprintf(", %.0f%% of it overhead", 100 * share);

	sentences_add(text, "%s at %g GB/s is %.1f us per %s%s.", format_size(figure->bytes).text,
		      figure->gbps, point_of(inquiry, figure).seconds * 1e6, each, part);
}

static void say_remedy(struct sentences *text, const struct inquiry *inquiry,
		       const struct figure *figure, const struct cost *cost)
{
	const double enough = cost_bytes_for(cost, FULL_SHARE);
	const char *limit = cost->rate < 0.999e9 * inquiry->link_gbps || isnan(inquiry->link_gbps)
				    ? "that limit"
				    : "the link";

	if (overhead_share(figure, cost) <= 1 - FULL_SHARE || !(enough > 0)) {
		sentences_add(text,
			      "Overhead is not what holds it back, so a larger block or batch "
			      "has little to gain.");
		return;
	}
	sentences_add(
		text,
		"Half %s needs about %s in flight, and 90%% about %s. So raise the block or the "
		"batch: 90%% takes blocks of %s, or batches of %.0f blocks of %s if a whole "
		"batch costs one overhead.",
		limit, about(cost_bytes_for(cost, 0.5)).text, about(enough).text,
		about(enough / inquiry->batch).text, ceil(enough / (double)figure->bytes),
		format_size(figure->bytes).text);
}

static void say_limit(struct sentences *text, const struct inquiry *inquiry,
		      const struct cost *cost)
{
	const double gbps = cost->rate / 1e9;

	if (isnan(inquiry->link_gbps))
		sentences_add(
			text, "The figures fit an overhead of %.1f us and a limit of %.4g GB/s%s.",
			cost->overhead * 1e6, gbps,
			cost->extrapolated ? ", which is extrapolated: none reaches half of it"
					   : "");
	else if (gbps < FULL_SHARE * inquiry->link_gbps)
		sentences_add(
			text,
			"The figures level off at %.4g GB/s, %.0f%% of the link. No block or batch "
			"will close that gap: look for a slower hop on the way.",
			gbps, 100 * gbps / inquiry->link_gbps);
}

static void summarise(json_t *report, const struct inquiry *inquiry, const struct cost *cost)
{
	const struct figure *smallest = inquiry->figures;
	struct sentences text = { 0 };

	for (size_t i = 1; i < inquiry->count; i++)
		if (inquiry->figures[i].bytes < smallest->bytes)
			smallest = &inquiry->figures[i];
	say_time(&text, inquiry, smallest, cost);
	if (!isnan(cost->rate)) {
		say_limit(&text, inquiry, cost);
		say_remedy(&text, inquiry, smallest, cost);
	} else {
		sentences_add(&text, "%s Add a much larger size, or --link.",
			      isnan(cost->overhead)
				      ? "One size cannot tell overhead from rate."
				      : "The time hardly grows with the size, so it is overhead, "
					"and the limit cannot be told.");
	}
	if (cost->error > POOR_FIT)
		sentences_add(&text,
			      "The fit is off by %.0f%%, so one overhead and one rate do not "
			      "describe these figures well.",
			      100 * cost->error);
	if (cost->points == 1 && cost->overhead > UNLIKELY_SECONDS * inquiry->batch)
		sentences_add(&text,
			      "But that is too long for an overhead: more likely the path is "
			      "slower than this link. A second size would tell.");
	sentences_publish(&text, report, NULL);
}

/* In doublings of the size and the batch. */
static double distance(const json_t *row, const struct figure *figure, unsigned batch)
{
	return fabs(log2(get_number(row, "bytes") / (double)figure->bytes)) +
	       fabs(log2(get_number(row, "batch") / batch));
}

static void add_nearest(json_t *report, const json_t *series, const struct figure *figure,
			unsigned batch)
{
	const json_t *nearest = json_array_get(series, 0);
	double least = INFINITY;

	json_each(row, series) {
		double apart = distance(row, figure, batch);

		nearest = apart < least ? row : nearest;
		least = fmin(apart, least);
	}

	json_auto_t *row = sweep_pick(nearest, KEYS("gpu", "path", "threads", "batch", "bytes",
						    "method", "payload_gbps"));

	put_integer(row, "given_bytes", figure->bytes);
	put_number(row, "given_gbps", figure->gbps);
	/* Rates of different points say nothing about each other. */
	put_number(row, "vs_given",
		   least == 0 ? get_number(row, "payload_gbps") / figure->gbps : NAN);
	table_append(report_table(report, &beside_table), row);
}

static int add_sweep(json_t *report, const struct inquiry *inquiry, struct error *err)
{
	json_auto_t *results = sweep_results(inquiry->sweep);
	json_auto_t *all = sweep_group(results, KEYS("gpu", "path", "threads",
						     sweep_method_key(json_array_get(results, 0))));

	if (!json_array_size(results))
		return fail(err, STATUS_USAGE, "--report: the file has no results of gpusol sweep");
	for (size_t i = 0; i < inquiry->count; i++)
		json_each(series, all)
			add_nearest(report, series, &inquiry->figures[i], inquiry->batch);
	sweep_add_models(report, results);
	sweep_add_winners(report, results);
	report_note(
		report, NULL, NOTE_REMARK, "The sweep ran on %s at %s, within that one machine.",
		get_text(get(inquiry->sweep, "host"), "name"), get_text(inquiry->sweep, "started"));
	return 0;
}

static int check_against_link(const struct inquiry *inquiry, struct error *err)
{
	for (size_t i = 0; i < inquiry->count; i++)
		if (inquiry->figures[i].gbps > inquiry->link_gbps)
			return fail(
				err, STATUS_USAGE,
				"%g GB/s at %s is above the link's %g GB/s: check that both are "
				"in GB/s and for one direction, and that no cache served the data",
				inquiry->figures[i].gbps,
				format_size(inquiry->figures[i].bytes).text, inquiry->link_gbps);
	return 0;
}

int explain(json_t *report, const struct inquiry *inquiry, struct error *err)
{
	if (check_against_link(inquiry, err) < 0)
		return -1;

	struct cost cost = fit_figures(inquiry);
	json_auto_t *model = json_pack("{sssi}", "method", "given", "batch", (int)inquiry->batch);

	if (isnan(cost.overhead) && !inquiry->sweep)
		return fail(err, STATUS_USAGE,
			    "too few points to tell overhead from rate: give SIZE=GB/S for two "
			    "sizes or more, or for one with --link");
	for (size_t i = 0; i < inquiry->count; i++)
		add_figure(report, inquiry, &inquiry->figures[i], &cost);
	if (!isnan(cost.overhead))
		cost_tabulate(report, model, &cost);
	if (inquiry->count)
		summarise(report, inquiry, &cost);
	return inquiry->sweep ? add_sweep(report, inquiry, err) : 0;
}
