/* Before and after: a GPU against its own earlier report. */
#include <math.h>

#include "base/alloc.h"
#include "judge/compare/comparison.h"

/*
 * Samples within a run agree far better than runs do: those of one H200 differ by up to 0.9%. So
 * a change must also reach this share of the limit, to be called one.
 */
#define SHARE_OF_LIMIT 0.5

static const struct sighting *sighting_of(const struct fleet *fleet, const struct sample *sample)
{
	return &fleet->sightings[sample->sighting];
}

/* By device, and then the newest first. */
static int compare_samples(const void *left, const void *right, void *fleet)
{
	const struct sighting *a = sighting_of(fleet, left);
	const struct sighting *b = sighting_of(fleet, right);

	if (a->device != b->device)
		return a->device < b->device ? -1 : 1;
	return fleet_is_newer(fleet, b->run, a->run) - fleet_is_newer(fleet, a->run, b->run);
}

static const char *change_name(struct limit limit, double change_pct, double noise_pct)
{
	if (fabs(change_pct) <= noise_pct ||
	    fabs(change_pct) < SHARE_OF_LIMIT * fmin(limit.warn, limit.fail))
		return "same";
	return change_pct > 0 ? "better" : "worse";
}

static void add_change(struct comparison *comparison, const struct series *series,
		       const struct sample *before, const struct sample *after)
{
	const struct fleet *fleet = comparison->fleet;
	const struct sighting *sighting = sighting_of(fleet, after);
	enum item item = series->in_memory ? ITEM_BASELINE_MEMORY : ITEM_BASELINE_LINK;
	struct limit limit = limits_get(&comparison->rules->limits, item, NULL);
	double change_pct = 100 * (after->rate / before->rate - 1);
	double noise_pct = hypot(before->spread_pct, after->spread_pct);
	enum verdict verdict = deviation_judge(limit, change_pct, noise_pct);
	json_auto_t *row = json_object();

	fleet->devices[sighting->device].compared = true;
	comparison_put(comparison, row, "metric", comparison_metric(comparison, series));
	put_number(row, "reference", series_value(series, before->rate));
	put_number(row, "value", series_value(series, after->rate));
	comparison_put(comparison, row, "unit", series->unit);
	put_number(row, "noise_pct", noise_pct);
	comparison_put(comparison, row, "change", change_name(limit, change_pct, noise_pct));
	comparison_add(
		comparison, &changes_table, row,
		(struct fleet_finding){ .verdict = sighting_judge(comparison, sighting, verdict),
					.scope = SCOPE_CHANGE,
					.host = fleet->runs[sighting->run].host,
					.gpu = sighting->index,
					.deviation_pct = change_pct });
}

/* A report can be read twice, as through a link named latest.json. */
static bool is_copy(const struct fleet *fleet, const struct sample *sample, const struct sample *of)
{
	const struct run *a = &fleet->runs[sighting_of(fleet, sample)->run];
	const struct run *b = &fleet->runs[sighting_of(fleet, of)->run];

	return a->started == b->started && a->words == b->words && sample->rate == of->rate;
}

/*
 * Of a device's samples, what the newest is set against, or NULL. One that was stirred may be too
 * low, so it yields to a better one before it.
 */
static const struct sample *find_before(const struct fleet *fleet, const struct sample *samples,
					size_t count)
{
	const struct sample *best = NULL;

	for (size_t i = 1; i < count; i++) {
		if (is_copy(fleet, &samples[i], samples))
			continue;
		if (!best || samples[i].rate > best->rate)
			best = &samples[i];
		if (!sighting_of(fleet, &samples[i])->stirred)
			break;
	}
	return best;
}

void compare_changes(struct comparison *comparison, struct series *series)
{
	struct fleet *fleet = comparison->fleet;
	struct sample *samples = series->samples;
	size_t kept = 0;

	qsort_r(samples, series->count, sizeof(*samples), compare_samples, fleet);
	for (size_t first = 0, end = 0; first < series->count; first = end) {
		size_t device = sighting_of(fleet, &samples[first])->device;

		while (end < series->count && sighting_of(fleet, &samples[end])->device == device)
			end++;

		const struct sample *before = find_before(fleet, &samples[first], end - first);

		if (before)
			add_change(comparison, series, before, &samples[first]);
		samples[kept++] = samples[first];
	}
	series->count = kept;
}
