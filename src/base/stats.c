#include "base/stats.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"

static int compare_doubles(const void *left, const void *right)
{
	double a = *(const double *)left;
	double b = *(const double *)right;

	return (a > b) - (a < b);
}

double stats_quantile(const double *values, size_t count, double fraction)
{
	if (count == 0)
		return NAN;

	autofree double *sorted = xcalloc(count, sizeof(*sorted));
	double rank = fraction * (double)(count - 1);

	memcpy(sorted, values, count * sizeof(*sorted));
	qsort(sorted, count, sizeof(*sorted), compare_doubles);

	double below = sorted[(size_t)floor(rank)];
	double above = sorted[(size_t)ceil(rank)];

	return below + (above - below) * (rank - floor(rank));
}

double stats_median(const double *values, size_t count)
{
	return stats_quantile(values, count, 0.5);
}

double stats_spread_pct(const double *values, size_t count)
{
	if (count < 2)
		return NAN;
	return 100 * (stats_quantile(values, count, 0.75) - stats_quantile(values, count, 0.25)) /
	       stats_median(values, count);
}
