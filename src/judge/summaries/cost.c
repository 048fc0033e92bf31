#include "judge/summaries/cost.h"

#include <math.h>

/* The bytes must account for this much of some point's time before a rate is believed. */
#define LEAST_TELLING_SHARE 0.05

static const struct column columns[] = {
	COLUMN_SOURCE,
	COLUMN_GPU,
	{ .key = "path", .heading = "Path", .role = ROLE_PARAMETER },
	{ .key = "threads", .heading = "Threads", .role = ROLE_PARAMETER },
	{ .key = "batch", .heading = "Batch", .role = ROLE_PARAMETER },
	{ .key = "bytes",
	  .heading = "Size",
	  .unit = "B",
	  .role = ROLE_PARAMETER,
	  .style = STYLE_SIZE },
	{ .key = "from_bytes",
	  .heading = "From",
	  .unit = "B",
	  .role = ROLE_PARAMETER,
	  .style = STYLE_SIZE },
	{ .key = "method", .heading = "Method", .role = ROLE_PARAMETER },
	{ .key = "overhead_us",
	  .heading = "Overhead",
	  .unit = "us",
	  .role = ROLE_METRIC,
	  .better = BETTER_LOWER,
	  .decimals = 1 },
	{ .key = "limit_gbps",
	  .heading = "Limit",
	  .unit = "GB/s",
	  .role = ROLE_METRIC,
	  .better = BETTER_HIGHER,
	  .decimals = 1 },
	{ .key = "half_rate_bytes", .heading = "Half at", .unit = "B", .style = STYLE_ROUGH_SIZE },
	{ .key = "ninety_pct_bytes", .heading = "90% at", .unit = "B", .style = STYLE_ROUGH_SIZE },
	{ .key = "fit_error_pct", .heading = "Fit error", .unit = "%", .decimals = 1 },
	{ .key = "extrapolated", .heading = "Extrapolated" },
	{ .key = "points" },
	{ 0 },
};

const struct table model_table = {
	.name = "model",
	.title = "Time = overhead + bytes in flight / limit",
	.columns = columns,
	.chart = { .kind = CHART_BARS, .value = "overhead_us" },
};

/* Means in which each point counts by one over the square of its time. */
static struct cost_point centre_of(const struct cost_point *points, size_t count)
{
	struct cost_point sum = { 0 };
	double weight = 0;

	for (size_t i = 0; i < count; i++) {
		weight += 1 / (points[i].seconds * points[i].seconds);
		sum.bytes += points[i].bytes / (points[i].seconds * points[i].seconds);
		sum.seconds += 1 / points[i].seconds;
	}
	return (struct cost_point){ .bytes = sum.bytes / weight, .seconds = sum.seconds / weight };
}

/* The seconds for each byte, of the best line through `pivot`. */
static double slope_through(const struct cost_point *points, size_t count, struct cost_point pivot)
{
	double rise = 0;
	double run = 0;

	for (size_t i = 0; i < count; i++) {
		double across = (points[i].bytes - pivot.bytes) / points[i].seconds;

		rise += across * (1 - pivot.seconds / points[i].seconds);
		run += across * across;
	}
	return rise / run;
}

static double error_of(const struct cost_point *points, size_t count, double overhead, double slope)
{
	double squares = 0;

	for (size_t i = 0; i < count; i++)
		squares += pow((overhead + slope * points[i].bytes) / points[i].seconds - 1, 2);
	return sqrt(squares / (double)count);
}

struct cost cost_fit(const struct cost_point *points, size_t count, double rate)
{
	struct cost cost = {
		.points = count, .overhead = NAN, .rate = NAN, .error = NAN, .traffic = 1
	};
	const bool known = !isnan(rate);
	double smallest = INFINITY;
	double largest = 0;

	for (size_t i = 0; i < count; i++) {
		smallest = fmin(smallest, points[i].bytes);
		largest = fmax(largest, points[i].bytes);
	}
	if (!count || (!known && smallest == largest))
		return cost;

	struct cost_point centre = centre_of(points, count);
	double slope = known ? 1 / rate : slope_through(points, count, centre);

	cost.overhead = fmax(centre.seconds - slope * centre.bytes, 0);
	if (!known && cost.overhead == 0)
		slope = slope_through(points, count, (struct cost_point){ 0 });

	double error = error_of(points, count, cost.overhead, slope);
	double share = slope * largest / (cost.overhead + slope * largest);

	if (known || (slope > 0 && share >= fmin(fmax(LEAST_TELLING_SHARE, 2 * error), 0.5))) {
		cost.rate = 1 / slope;
		cost.extrapolated = !known && share < 0.5;
	} else {
		cost.overhead = centre.seconds;
		error = error_of(points, count, cost.overhead, 0);
	}
	/* A line can always be put through as many points as it has unknowns. */
	if (count > (known ? 1U : 2U) || error > 1e-9)
		cost.error = error;
	return cost;
}

double cost_bytes_for(const struct cost *cost, double share)
{
	return cost->overhead * cost->rate / cost->traffic * share / (1 - share);
}

void cost_tabulate(json_t *report, json_t *row, const struct cost *cost)
{
	put_number(row, "overhead_us", cost->overhead * 1e6);
	put_number(row, "limit_gbps", cost->rate / 1e9);
	put_number(row, "half_rate_bytes", round(cost_bytes_for(cost, 0.5)));
	put_number(row, "ninety_pct_bytes", round(cost_bytes_for(cost, 0.9)));
	put_number(row, "fit_error_pct", cost->error * 100);
	put_flag(row, "extrapolated", cost->extrapolated);
	put_integer(row, "points", cost->points);
	table_append(report_table(report, &model_table), row);
}
