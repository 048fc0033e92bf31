/* A host that was not measured, or not compared, must never look like a healthy one. */
#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/stats.h"
#include "judge/compare/comparison.h"

#define ITEM_REPORT "report"
#define ITEM_COMPARED "compared"

static void add_unknown(struct comparison *comparison, size_t host, double gpu, const char *item,
			const char *cause)
{
	comparison_add_problem(
		comparison,
		(struct fleet_finding){ .verdict = VERDICT_UNKNOWN, .host = host, .gpu = gpu },
		item, cause);
}

/* What check found between the GPUs of one node gives way to a new limit, and to a wider view. */
static bool is_overruled(const struct comparison *comparison, const struct problem *problem)
{
	const struct fleet *fleet = comparison->fleet;
	bool in_slow_slot = problem->sighting != NOBODY &&
			    fleet->devices[fleet->sightings[problem->sighting].device].in_slow_slot;

	for (enum item item = 0; item < ITEM_COUNT; item++) {
		bool of_likes = item == ITEM_LIKE_MEMORY || item == ITEM_LIKE_LINK;

		if (!strcmp(problem->item, item_name(item)))
			return limits_waive(&comparison->rules->limits, item) ||
			       (of_likes &&
				(in_slow_slot || comparison->rules->limits.items[item].given));
	}
	return false;
}

/* Marks in `explained` the devices whose own reports say why they have no rates. */
static void carry_problems(struct comparison *comparison, bool *explained)
{
	const struct fleet *fleet = comparison->fleet;

	for (size_t i = 0; i < fleet->problem_count; i++) {
		const struct problem *problem = &fleet->problems[i];

		if (!fleet_is_current(fleet, problem) || is_overruled(comparison, problem))
			continue;
		if (problem->sighting != NOBODY && problem->verdict >= VERDICT_UNKNOWN)
			explained[fleet->sightings[problem->sighting].device] = true;
		comparison_add_problem(
			comparison,
			(struct fleet_finding){ .verdict = problem->verdict,
						.host = fleet->runs[problem->run].host,
						.gpu = problem->gpu },
			problem->item, problem->cause);
	}
}

static void add_uncompared(struct comparison *comparison, size_t sighting, bool *explained,
			   const char *cause)
{
	const struct fleet *fleet = comparison->fleet;
	const struct sighting *seen = &fleet->sightings[sighting];

	if (!explained[seen->device])
		add_unknown(comparison, fleet->runs[seen->run].host, seen->index, ITEM_COMPARED,
			    cause);
	explained[seen->device] = true;
}

/* The series of one table and one kind of GPU lie together. */
static int compare_families(const void *left, const void *right)
{
	const struct series *a = left;
	const struct series *b = right;
	int order = strcmp(a->kind, b->kind);

	return order ? order : strcmp(a->table, b->table);
}

/*
 * A host that used another size than all the rest agrees with itself, however slow it is.
 * `shared` has, for each device, the last family in which it met another host.
 */
static void find_loners(struct comparison *comparison, const struct series *family, size_t count,
			const struct series **shared, bool *explained)
{
	const struct fleet *fleet = comparison->fleet;
	const struct host *some_host = NULL;
	bool several_hosts = false;

	for (const struct series *series = family; series < family + count; series++) {
		for (size_t i = 0; i < series->count; i++) {
			size_t sighting = series->samples[i].sighting;

			several_hosts |= some_host && some_host != fleet_host_of(fleet, sighting);
			some_host = fleet_host_of(fleet, sighting);
			if (series->hosts > 1)
				shared[fleet->sightings[sighting].device] = family;
		}
	}
	for (const struct series *series = family; several_hosts && series < family + count;
	     series++) {
		autofree char *cause = xasprintf("no other host has measured '%s'", series->label);

		for (size_t i = 0; i < series->count; i++)
			if (shared[fleet->sightings[series->samples[i].sighting].device] != family)
				add_uncompared(comparison, series->samples[i].sighting, explained,
					       cause);
	}
}

static void find_uncompared(struct comparison *comparison, bool *explained)
{
	const struct fleet *fleet = comparison->fleet;
	autofree const struct series **shared = xcalloc(fleet->device_count, sizeof(void *));
	autofree struct series *sorted = xcalloc(fleet->series_count, sizeof(*sorted));

	for (size_t i = 0; i < fleet->series_count; i++)
		sorted[i] = fleet->series[i];
	qsort(sorted, fleet->series_count, sizeof(*sorted), compare_families);
	for (size_t first = 0, end = 0; first < fleet->series_count; first = end) {
		while (end < fleet->series_count && !compare_families(&sorted[first], &sorted[end]))
			end++;
		find_loners(comparison, &sorted[first], end - first, shared, explained);
	}
	for (size_t i = 0; i < fleet->device_count; i++)
		if (!fleet->devices[i].compared)
			add_uncompared(
				comparison, fleet->devices[i].newest, explained,
				"it has no measurement that a like GPU, or an earlier report "
				"of its own, also has");
}

/* For each kind of GPU, the number that most of its hosts have or exceed. */
static json_t *usual_counts(const struct fleet *fleet)
{
	json_auto_t *counts = json_object();
	json_t *usual = json_object();
	const char *kind;
	json_t *list;

	for (const struct host *host = fleet->hosts; host < fleet->hosts + fleet->host_count;
	     host++) {
		if (!host->devices)
			continue;
		if (!get(counts, host->kind))
			put(counts, host->kind, json_array());
		json_array_append_new(get(counts, host->kind), number_value((double)host->devices));
	}
	json_object_foreach(counts, kind, list) {
		autofree double *values = xcalloc(json_array_size(list), sizeof(*values));

		json_each(value, list)
			values[value_index] = json_number_value(value);
		put_number(usual, kind, stats_upper_median(values, json_array_size(list)));
	}
	return usual;
}

/* Why the host seems to lack GPUs, or NULL. The caller frees it. */
static char *shortage(const struct fleet *fleet, const struct host *host, const json_t *usual)
{
	double visible = fleet->runs[host->newest].visible;

	if (visible < host->most_visible)
		return xasprintf("CUDA shows %g GPUs, and showed %g before", visible,
				 host->most_visible);
	if ((double)host->devices < get_number(usual, host->kind))
		return xasprintf("%zu of its GPUs are reported, where other hosts have %g",
				 host->devices, get_number(usual, host->kind));
	return NULL;
}

static void find_missing(struct comparison *comparison)
{
	const struct fleet *fleet = comparison->fleet;
	json_auto_t *usual = usual_counts(fleet);
	bool waived = limits_waive(&comparison->rules->limits, ITEM_GPUS);

	for (size_t i = 0; i < fleet->host_count; i++) {
		const struct host *host = &fleet->hosts[i];
		autofree char *cause = host->devices ? shortage(fleet, host, usual) : NULL;

		if (!host->reports)
			add_unknown(comparison, i, NAN, ITEM_REPORT, "no report came");
		else if (!host->devices && host->verdict < VERDICT_UNKNOWN)
			add_unknown(comparison, i, NAN, item_name(ITEM_TESTED),
				    "its report has no GPU");
		else if (cause && !waived)
			add_unknown(comparison, i, NAN, item_name(ITEM_GPUS), cause);
	}
}

void compare_gaps(struct comparison *comparison)
{
	autofree bool *explained = xcalloc(comparison->fleet->device_count, sizeof(*explained));

	carry_problems(comparison, explained);
	find_uncompared(comparison, explained);
	find_missing(comparison);
}
