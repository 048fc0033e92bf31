/* Like against like: which samples stand out, and whether their node or their slot explains it. */
#include <math.h>

#include "base/alloc.h"
#include "base/stats.h"
#include "judge/compare/comparison.h"

/* An outlier is this many robust standard deviations below the median. */
#define OUTLIER_SIGMAS 3
/* Fewer samples say too little of their spread, so the limits alone judge them. */
#define LEAST_FOR_SPREAD 8
/* A node or a slot is slow if this share of its GPUs is. */
#define SHARE_FOR_ALL 0.8
#define LEAST_FOR_NODE 2
#define LEAST_FOR_SLOT 3

struct standing {
	const struct sample *sample;
	double cluster[2]; /* by the scope of `clusterings` */
	double deviation_pct;
	enum scope scope;
};

static const struct {
	enum scope scope;
	size_t least;
} clusterings[] = {
	/* The later one wins. */
	{ .scope = SCOPE_SLOT, .least = LEAST_FOR_SLOT },
	{ .scope = SCOPE_NODE, .least = LEAST_FOR_NODE },
};

static double deviation_pct(double rate, double reference)
{
	return reference > 0 ? 100 * (rate / reference - 1) : NAN;
}

static int compare_clusters(const void *left, const void *right, void *which)
{
	const double *a = ((const struct standing *)left)->cluster;
	const double *b = ((const struct standing *)right)->cluster;
	size_t first = *(size_t *)which;
	size_t key = a[first] != b[first] ? first : 1 - first;

	return (a[key] > b[key]) - (a[key] < b[key]);
}

/*
 * Half the limit is enough to count as slow here. Otherwise a node that is right at the limit
 * would seem to have some bad GPUs and some good ones.
 */
static void explain(struct standing *members, size_t count, struct limit limit, enum scope scope)
{
	autofree double *rates = xcalloc(count, sizeof(*rates));
	double least_pct = fmin(limit.warn, limit.fail);
	size_t slow = 0;

	for (size_t i = 0; i < count; i++) {
		rates[i] = members[i].sample->rate;
		slow += -members[i].deviation_pct >= least_pct / 2;
	}
	if ((double)slow < SHARE_FOR_ALL * (double)count)
		return;

	double typical = stats_upper_median(rates, count);

	/* A GPU that is far behind even these has a fault of its own. */
	for (size_t i = 0; i < count; i++)
		if (!(-deviation_pct(rates[i], typical) >= fmax(limit.warn, limit.fail)))
			members[i].scope = scope;
}

/* Sorts the standings by a clustering, and returns how many clusters there are. */
static size_t find_clusters(struct standing *standings, size_t count, struct limit limit,
			    size_t which)
{
	size_t clusters = 0;

	qsort_r(standings, count, sizeof(*standings), compare_clusters, &which);
	for (size_t first = 0, end = 0; first < count; first = end, clusters++) {
		while (end < count &&
		       standings[end].cluster[which] == standings[first].cluster[which])
			end++;
		if (end - first >= clusterings[which].least)
			explain(standings + first, end - first, limit, clusterings[which].scope);
	}
	return clusters;
}

static void describe(struct comparison *comparison, const struct series *series,
		     const double *rates, size_t hosts, double sigma_pct)
{
	json_auto_t *row = json_object();
	size_t count = series->count;

	put_text(row, "group", series->kind);
	put_text(row, "table", series->table);
	put_text(row, "metric", series->label);
	put_integer(row, "hosts", hosts);
	put_integer(row, "gpus", count);
	put_number(row, "worst", series_value(series, stats_quantile(rates, count, 0)));
	put_number(row, "median", series_value(series, stats_upper_median(rates, count)));
	put_number(row, "best", series_value(series, stats_quantile(rates, count, 1)));
	put_text(row, "unit", series->unit);
	put_number(row, "sigma_pct", sigma_pct);
	table_append(report_table(comparison->report, &fleet_table), row);
}

/* `row` has what all rows of the series share. */
static void add_row(struct comparison *comparison, const struct series *series, json_t *row,
		    const struct standing *standing, enum verdict verdict)
{
	const struct fleet *fleet = comparison->fleet;
	const struct sighting *sighting = &fleet->sightings[standing->sample->sighting];
	json_auto_t *own = json_copy(row);

	fleet->devices[sighting->device].compared = true;
	fleet->devices[sighting->device].in_slow_slot |= standing->scope == SCOPE_SLOT;
	put_number(own, "value", series_value(series, standing->sample->rate));
	if (verdict != VERDICT_PASS && !isnan(standing->sample->peer))
		put_textf(own, "cause", "its slowest pair is with GPU %g", standing->sample->peer);
	comparison_add(
		comparison, &compare_table, own,
		(struct fleet_finding){ .verdict = sighting_judge(comparison, sighting, verdict),
					.scope = standing->scope,
					.host = fleet->runs[sighting->run].host,
					.gpu = sighting->index,
					.deviation_pct = standing->deviation_pct });
}

void compare_outliers(struct comparison *comparison, struct series *series)
{
	const struct fleet *fleet = comparison->fleet;
	struct limit limit =
		limits_get(&comparison->rules->limits,
			   series->in_memory ? ITEM_LIKE_MEMORY : ITEM_LIKE_LINK, NULL);
	size_t count = series->count;
	autofree double *rates = xcalloc(count, sizeof(*rates));
	autofree struct standing *standings = xcalloc(count, sizeof(*standings));

	for (size_t i = 0; i < count; i++)
		rates[i] = series->samples[i].rate;

	/* The upper one, so that of two GPUs, or of two equal halves, the slower stands out. */
	double median = stats_upper_median(rates, count);
	double sigma_pct =
		count < LEAST_FOR_SPREAD ? NAN : 100 * stats_sigma(rates, count, median) / median;

	for (size_t i = 0; i < count; i++) {
		const struct sighting *sighting = &fleet->sightings[series->samples[i].sighting];

		standings[i] = (struct standing){
			.sample = &series->samples[i],
			.cluster = { sighting->index, (double)fleet->runs[sighting->run].host },
			.deviation_pct = deviation_pct(rates[i], median),
		};
	}
	for (size_t i = 0; i < ARRAY_SIZE(clusterings); i++)
		series->hosts = find_clusters(standings, count, limit, i);
	describe(comparison, series, rates, series->hosts, sigma_pct);

	json_auto_t *row = json_object();

	put_text(row, "metric", comparison_metric(comparison, series));
	put_number(row, "reference", series_value(series, median));
	put_text(row, "unit", series->unit);
	for (size_t i = 0; count > 1 && i < count; i++)
		add_row(comparison, series, row, &standings[i],
			deviation_judge(limit, standings[i].deviation_pct,
					OUTLIER_SIGMAS * sigma_pct));
	series->ahead =
		count > 1 &&
		deviation_judge(limit, deviation_pct(median, stats_quantile(rates, count, 1)),
				OUTLIER_SIGMAS * sigma_pct) == VERDICT_FAIL;
}
