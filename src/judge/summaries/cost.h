/* The cost of a transfer: time = overhead + bytes / rate. */
#pragma once

#include "report/report.h"

struct cost_point {
	double bytes; /* in flight */
	double seconds;
};

struct cost {
	size_t points;
	double overhead;   /* seconds; NAN if the points do not tell */
	double rate;       /* bytes a second; NAN if the time hardly grows with the bytes */
	double error;      /* root mean square, as a share of the times; NAN if the fit is forced */
	double traffic;    /* how often the rate counts each byte in flight; the fit leaves it 1 */
	bool extrapolated; /* the rate was fitted, and no point reaches half of it */
};

/*
 * Fits the points by their relative errors. Times span many decades, and by absolute errors the
 * noise of the largest transfer would be more than the whole overhead. `rate` is NAN unless it is
 * known. Without it, it takes points of two sizes to tell anything.
 */
struct cost cost_fit(const struct cost_point *points, size_t count, double rate);

/* The bytes in flight that reach this share of the rate. */
double cost_bytes_for(const struct cost *cost, double share);

/* Which of several tables, for `explain`. */
/* clang-format off */
#define COLUMN_SOURCE { .key = "source", .heading = "Table", .role = ROLE_PARAMETER }
/* clang-format on */

/* Appends a row to the table "model". `row` says what was fitted. */
void cost_tabulate(json_t *report, json_t *row, const struct cost *cost);
