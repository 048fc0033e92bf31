/* Order statistics. Each is NAN for no values, and leaves the values in their order. */
#pragma once

#include <stddef.h>

/* For qsort(), of numbers or of structs that start with one. */
int compare_doubles(const void *left, const void *right);

/* The value below which `fraction` of the values lie, interpolated between neighbours. */
double stats_quantile(const double *values, size_t count, double fraction);

double stats_median(const double *values, size_t count);

/* The interquartile range as a percentage of the median. NAN for a single value. */
double stats_spread_pct(const double *values, size_t count);

/* The higher of the two middle values, if there are two. */
double stats_upper_median(const double *values, size_t count);

/* The standard deviation, estimated from the median distance to `centre`: outliers do not count. */
double stats_sigma(const double *values, size_t count, double centre);
