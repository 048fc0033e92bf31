#include "base/stats.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"

/* For a normal distribution. */
#define SIGMAS_PER_MAD 1.4826

int compare_doubles(const void *left, const void *right)
{
	double a = *(const double *)left;
	double b = *(const double *)right;

	return (a > b) - (a < b);
}

static double *sorted_copy(const double *values, size_t count)
{
	double *sorted = memcpy(xcalloc(count, sizeof(*sorted)), values, count * sizeof(*sorted));

	qsort(sorted, count, sizeof(*sorted), compare_doubles);
	return sorted;
}

double stats_quantile(const double *values, size_t count, double fraction)
{
	if (count == 0)
		return NAN;

	autofree double *sorted = sorted_copy(values, count);
	double rank = fraction * (double)(count - 1);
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

static double value_of_rank(const double *values, size_t count, size_t rank)
{
	if (count == 0)
		return NAN;

	autofree double *sorted = sorted_copy(values, count);

	return sorted[rank];
}

double stats_upper_median(const double *values, size_t count)
{
	return value_of_rank(values, count, count / 2);
}

double stats_sigma(const double *values, size_t count, double centre)
{
	autofree double *distances = xcalloc(count, sizeof(*distances));

	for (size_t i = 0; i < count; i++)
		distances[i] = fabs(values[i] - centre);
	return SIGMAS_PER_MAD * value_of_rank(distances, count, (count - 1) / 2);
}
