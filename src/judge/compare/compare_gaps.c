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

	if (problem->wrong_pair)
		return false;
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

static void explain_doubts(struct comparison *comparison)
{
	const struct fleet *fleet = comparison->fleet;

	for (size_t i = 0; i < fleet->device_count; i++) {
		const struct sighting *seen = &fleet->sightings[fleet->devices[i].newest];

		if (fleet->devices[i].in_doubt)
			add_unknown(comparison, fleet->runs[seen->run].host, seen->index,
				    item_name(ITEM_BUSY),
				    "it was under load just before the run, so another process may "
				    "be why a rate is low");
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

static int compare_kinds(const void *left, const void *right)
{
	return strcmp(((const struct series *)left)->kind, ((const struct series *)right)->kind);
}

/* The series of one table and one kind of GPU lie together. */
static int compare_families(const void *left, const void *right)
{
	const struct series *a = left;
	const struct series *b = right;
	int order = compare_kinds(a, b);

	return order ? order : strcmp(a->table, b->table);
}

/*
 * A host that used another size or command than all the rest agrees with itself, however slow it
 * is. `shared` has, for each device, the last family in which it met another host.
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

/* A family is a stretch of the sorted series that `differ` takes for equal. */
static void search_families(struct comparison *comparison, const struct series *sorted,
			    int (*differ)(const void *, const void *), bool *explained)
{
	const struct fleet *fleet = comparison->fleet;
	autofree const struct series **shared = xcalloc(fleet->device_count, sizeof(void *));

	for (size_t first = 0, end = 0; first < fleet->series_count; first = end) {
		while (end < fleet->series_count && !differ(&sorted[first], &sorted[end]))
			end++;
		find_loners(comparison, &sorted[first], end - first, shared, explained);
	}
}

static void find_uncompared(struct comparison *comparison, bool *explained)
{
	const struct fleet *fleet = comparison->fleet;
	autofree struct series *sorted = xcalloc(fleet->series_count, sizeof(*sorted));

	for (size_t i = 0; i < fleet->series_count; i++)
		sorted[i] = fleet->series[i];
	qsort(sorted, fleet->series_count, sizeof(*sorted), compare_families);
	search_families(comparison, sorted, compare_families, explained);
	search_families(comparison, sorted, compare_kinds, explained);
	for (size_t i = 0; i < fleet->device_count; i++)
		if (!fleet->devices[i].compared)
			add_uncompared(
				comparison, fleet->devices[i].newest, explained,
				"it has no measurement that a like GPU, or an earlier report "
				"of its own, also has");
}

static void tally(json_t *lists, const char *key, double number)
{
	if (!get(lists, key))
		put(lists, key, json_array());
	json_array_append_new(get(lists, key), number_value(number));
}

/* For each key of the tally, the number that most of its list reach. */
static json_t *usual_of(json_t *lists)
{
	json_t *usual = json_object();
	const char *key;
	json_t *list;

	json_object_foreach(lists, key, list) {
		autofree double *values = xcalloc(json_array_size(list), sizeof(*values));

		json_each(value, list)
			values[value_index] = json_number_value(value);
		put_number(usual, key, stats_upper_median(values, json_array_size(list)));
	}
	return usual;
}

/* Of GPUs in a host, by their kind. */
static json_t *usual_counts(const struct fleet *fleet)
{
	json_auto_t *lists = json_object();

	for (size_t i = 0; i < fleet->host_count; i++)
		if (fleet->hosts[i].devices)
			tally(lists, fleet->hosts[i].kind, (double)fleet->hosts[i].devices);
	return usual_of(lists);
}

/* Of SMs in a GPU, by its name. */
static json_t *usual_sm_counts(const struct fleet *fleet)
{
	json_auto_t *lists = json_object();

	for (size_t i = 0; i < fleet->device_count; i++) {
		const struct sighting *seen = &fleet->sightings[fleet->devices[i].newest];

		if (seen->sm_count > 0)
			tally(lists, seen->name, seen->sm_count);
	}
	return usual_of(lists);
}

/* For each device, the most SMs that it has had under its present name. The caller frees it. */
static double *most_sm_counts(const struct fleet *fleet)
{
	double *most = xcalloc(fleet->device_count, sizeof(*most));

	for (size_t i = 0; i < fleet->sighting_count; i++) {
		const struct sighting *seen = &fleet->sightings[i];

		if (seen->name == fleet->sightings[fleet->devices[seen->device].newest].name)
			most[seen->device] = fmax(most[seen->device], seen->sm_count);
	}
	return most;
}

/* Why the GPU is not of the kind that its name suggests, or NULL. The caller frees it. */
static char *oddity(const struct sighting *seen, double usual, double most)
{
	if (seen->sm_count < usual || seen->sm_count > usual)
		return xasprintf("it has %g SMs, so it is not compared with the GPUs of its name "
				 "that have %g",
				 seen->sm_count, usual);
	if (seen->sm_count < most)
		return xasprintf("it has %g SMs, and had %g before", seen->sm_count, most);
	return NULL;
}

/* GPUs that have lost SMs form a kind of their own, in which they agree with each other. */
static void find_odd_kinds(struct comparison *comparison)
{
	const struct fleet *fleet = comparison->fleet;
	json_auto_t *usual = usual_sm_counts(fleet);
	autofree double *most = most_sm_counts(fleet);

	for (size_t i = 0; i < fleet->device_count; i++) {
		const struct sighting *seen = &fleet->sightings[fleet->devices[i].newest];
		autofree char *cause = oddity(seen, get_number(usual, seen->name), most[i]);
		struct fleet_finding finding = {
			.verdict = VERDICT_WARN,
			.host = fleet->runs[seen->run].host,
			.gpu = seen->index,
		};

		if (cause)
			comparison_add_problem(comparison, finding, ITEM_COMPARED, cause);
	}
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
	explain_doubts(comparison);
	find_uncompared(comparison, explained);
	find_odd_kinds(comparison);
	find_missing(comparison);
}
