/* From the rows of a report to one sample for each GPU and measurement. */
#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/stats.h"
#include "judge/compare/fleet.h"
#include "report/load.h"

#define LABEL_BYTES 512
/* A table that has this as a metric measures device memory. */
#define MEMORY_METRIC "traffic_gbps"
/* A peer that is this much slower with everyone takes the blame for a slow pair. */
#define SLOW_PEER_RATIO 0.95

/*
 * Parameters that say which try or which place a row is, rather than what it measured. The best
 * try counts. What a NUMA node means to a GPU is in "local".
 */
static const char *const tries[] = { "gpu", "attempt", "numa_node" };
static const char *const places[] = { "peer", "offset", "time_s" };
/* Results that part like from unlike as a parameter does. */
static const char *const conditions[] = { "bytes", "local" };
/* These part the pairs of a host, but never a pair from itself: see fleet_settle(). */
static const char *const routes[] = { "route", "junction" };

/* How to read the rows of one table. */
struct plan {
	const json_t *table;
	const json_t *metric;
	const char *place;
	const json_t *labels[REPORT_COLUMN_LIMIT];
	size_t label_count;
};

static bool is_among(const json_t *column, const char *const *keys, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (has_text(column, "key", keys[i]))
			return true;
	return false;
}

/* How well a column stands for its table; 0 if it cannot. */
static int merit(const json_t *table, const json_t *column)
{
	/* Shares and ratios only restate another metric, and plain counts are of errors. */
	if (!has_text(column, "role", "metric") || !get(column, "better") ||
	    !*get_text(column, "unit") || has_text(column, "unit", "%") ||
	    has_text(column, "unit", "x"))
		return 0;
	if (has_text(column, "key", MEMORY_METRIC))
		return 3;
	return has_text(column, "key", get_text(get(table, "chart"), "value")) ? 2 : 1;
}

static struct plan plan_for(const json_t *table)
{
	struct plan plan = { .table = table, .place = "" };

	json_each(column, get(table, "columns")) {
		bool parameter = has_text(column, "role", "parameter");

		if (merit(table, column) > merit(table, plan.metric))
			plan.metric = column;
		if (parameter && is_among(column, places, ARRAY_SIZE(places)))
			plan.place = get_text(column, "key");
		else if (parameter ? !is_among(column, tries, ARRAY_SIZE(tries))
				   : is_among(column, conditions, ARRAY_SIZE(conditions)) ||
					     is_among(column, routes, ARRAY_SIZE(routes)))
			plan.labels[plan.label_count++] = column;
	}
	return plan;
}

static char *append(char *at, const char *end, const char *text)
{
	size_t length = strnlen(text, (size_t)(end - at));

	at = mempcpy(at, text, length);
	*at = '\0';
	return at;
}

static char *append_parameter(char *at, const char *end, const json_t *column, const json_t *row)
{
	const char *key = get_text(column, "key");
	const json_t *value = get(row, key);
	double number = json_number_value(value);
	struct short_text digits;

	if (!value || json_is_false(value) ||
	    (json_is_number(value) && number == 0 && has_text(column, "style", "offset")))
		return at;
	at = append(at, end, " ");
	if (!json_is_number(value))
		return append(at, end, json_is_string(value) ? json_string_value(value) : key);
	if (has_text(column, "unit", "B") && !has_text(column, "style", "offset"))
		return append(at, end, format_size(get_integer(row, key)).text);
	snprintf(digits.text, sizeof(digits.text), "=%.15g", number);
	return append(append(at, end, key), end, digits.text);
}

static const char *routeless(struct fleet *fleet, const struct plan *plan, const json_t *row,
			     const char *kind)
{
	char key[2 * LABEL_BYTES];
	const char *end = key + sizeof(key) - 1;
	char *at = append(append(key, key + LABEL_BYTES, kind), end, get_text(plan->table, "name"));

	for (size_t i = 0; i < plan->label_count; i++)
		if (!is_among(plan->labels[i], routes, ARRAY_SIZE(routes)))
			at = append_parameter(at, end, plan->labels[i], row);
	return fleet_text(fleet, key);
}

/* Labels read as "copy 4 GiB read ptx". Equal ones, of one kind of GPU, are one series. */
static size_t series_of(struct fleet *fleet, const struct plan *plan, const json_t *row,
			const char *kind)
{
	char key[2 * LABEL_BYTES];
	char *label = append(append(key, key + LABEL_BYTES - 2, kind), key + LABEL_BYTES, "\n");
	const char *end = label + LABEL_BYTES - 1;
	char *at = append(label, end, get_text(plan->table, "name"));

	for (size_t i = 0; i < plan->label_count; i++)
		at = append_parameter(at, end, plan->labels[i], row);

	size_t number = fleet_number(&fleet->series_numbers, key, fleet->series_count);

	if (number < fleet->series_count)
		return number;

	struct series series = {
		.kind = kind,
		.table = fleet_text(fleet, get_text(plan->table, "name")),
		.label = fleet_text(fleet, label),
		.routeless = routeless(fleet, plan, row, kind),
		.unit = fleet_text(fleet, get_text(plan->metric, "unit")),
		.lower_is_better = has_text(plan->metric, "better", "lower"),
		.in_memory =
			has_text(plan->metric, "key", MEMORY_METRIC) && !get_flag(row, "cached"),
	};

	array_append(fleet->series, fleet->series_count, series);
	return number;
}

static struct entries read_rows(struct fleet *fleet, const json_t *report, const struct plan *plan,
				const size_t *sightings)
{
	const char *metric = get_text(plan->metric, "key");
	struct entries entries = { 0 };
	autofree const json_t **firsts =
		xcalloc(json_array_size(get(report, "gpus")), sizeof(void *));

	json_each(row, get(plan->table, "rows")) {
		struct entry entry = {
			.gpu = fleet_gpu_place(report, get_number(row, "gpu")),
			.place = fmax(get_number(row, plan->place), -1),
			.rate = get_number(row, metric),
			.spread_pct = get_number(row, "spread_pct"),
		};

		if (!row_is_ok(row) || entry.gpu == NOBODY || sightings[entry.gpu] == NOBODY ||
		    !(entry.rate >= 0))
			continue;
		/* Regions go by the size of the first: the last is whatever was left. */
		if (!firsts[entry.gpu] || strcmp(plan->place, "offset") != 0)
			firsts[entry.gpu] = row;
		entry.sighting = sightings[entry.gpu];
		entry.peer =
			strcmp(plan->place, "peer") ? NOBODY : fleet_gpu_place(report, entry.place);
		entry.series = series_of(fleet, plan, firsts[entry.gpu],
					 fleet->sightings[entry.sighting].kind);
		if (fleet->series[entry.series].lower_is_better)
			entry.rate = 1 / entry.rate;
		if (isfinite(entry.rate))
			array_append(entries.items, entries.count, entry);
	}
	return entries;
}

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left;
	const struct entry *b = right;

	if (a->series != b->series)
		return a->series < b->series ? -1 : 1;
	if (a->gpu != b->gpu)
		return a->gpu < b->gpu ? -1 : 1;
	if (a->place != b->place)
		return a->place < b->place ? -1 : 1;
	return (a->rate < b->rate) - (a->rate > b->rate);
}

static void keep_best_tries(struct entries *entries)
{
	size_t kept = 1;

	qsort(entries->items, entries->count, sizeof(*entries->items), compare_entries);
	for (size_t i = 1; i < entries->count; i++) {
		const struct entry *last = &entries->items[kept - 1];
		const struct entry *entry = &entries->items[i];

		if (entry->series != last->series || entry->gpu != last->gpu ||
		    entry->place != last->place)
			entries->items[kept++] = *entry;
	}
	entries->count = kept;
}

/* The leading entries that are of one series and, if `one_gpu`, of one GPU. Takes them off. */
static struct entries take_group(struct entries *rest, bool one_gpu)
{
	struct entries group = { .items = rest->items };

	while (group.count < rest->count &&
	       group.items[group.count].series == group.items->series &&
	       (!one_gpu || group.items[group.count].gpu == group.items->gpu))
		group.count++;
	rest->items += group.count;
	rest->count -= group.count;
	return group;
}

static double median_rate(struct entries entries)
{
	autofree double *rates = xcalloc(entries.count, sizeof(*rates));

	for (size_t i = 0; i < entries.count; i++)
		rates[i] = entries.items[i].rate;
	return stats_median(rates, entries.count);
}

/* A GPU stands for its slowest pair, unless that is the peer's doing. NULL if all of them are. */
static const struct entry *slowest_pair(struct entries pairs, const double *medians)
{
	const struct entry *slowest = NULL;

	for (const struct entry *pair = pairs.items; pair < pairs.items + pairs.count; pair++) {
		size_t peer = pair->peer;
		bool peers_doing = peer != NOBODY && medians[peer] > 0 &&
				   medians[peer] < SLOW_PEER_RATIO * medians[pair->gpu];

		if (!peers_doing && (!slowest || pair->rate < slowest->rate))
			slowest = pair;
	}
	return slowest;
}

static void add_series(struct fleet *fleet, const struct batch *batch, struct entries entries)
{
	struct series *series = &fleet->series[entries.items->series];
	autofree double *medians = xcalloc(batch->gpu_count, sizeof(*medians));

	for (struct entries rest = entries; rest.count;) {
		struct entries own = take_group(&rest, true);

		medians[own.items->gpu] = median_rate(own);
	}
	for (struct entries rest = entries; rest.count;) {
		struct entries own = take_group(&rest, true);
		const struct entry *pair = batch->paired ? slowest_pair(own, medians) : NULL;
		struct sample sample = {
			.sighting = own.items->sighting,
			.rate = pair ? pair->rate : medians[own.items->gpu],
			.spread_pct = (pair ? pair : own.items)->spread_pct,
			.peer = pair ? pair->place : NAN,
		};

		array_append(series->samples, series->count, sample);
	}
}

/* Frees the entries. */
static void add_batch(struct fleet *fleet, struct batch *batch)
{
	if (batch->entries.count)
		keep_best_tries(&batch->entries);
	for (struct entries rest = batch->entries; rest.count;)
		add_series(fleet, batch, take_group(&rest, false));
	free(batch->entries.items);
}

void fleet_add_samples(struct fleet *fleet, const json_t *report, const size_t *sightings)
{
	json_each(table, get(report, "tables")) {
		struct plan plan = plan_for(table);

		if (!plan.metric)
			continue;

		struct batch batch = {
			.entries = read_rows(fleet, report, &plan, sightings),
			.gpu_count = json_array_size(get(report, "gpus")),
			.paired = !strcmp(plan.place, "peer"),
		};

		if (batch.paired)
			array_append(fleet->batches, fleet->batch_count, batch);
		else
			add_batch(fleet, &batch);
	}
}

/* An entry, and what makes it the same measurement of the same pair in any report. */
struct crossing {
	struct entry *entry;
	const char *routeless;
	double gpu;
};

static int compare_crossings(const void *left, const void *right)
{
	const struct crossing *a = left;
	const struct crossing *b = right;

	if (a->routeless != b->routeless)
		return strcmp(a->routeless, b->routeless);
	if (a->gpu != b->gpu)
		return a->gpu < b->gpu ? -1 : 1;
	return (a->entry->place > b->entry->place) - (a->entry->place < b->entry->place);
}

static void join_fastest(const struct crossing *crossings, size_t count)
{
	const struct entry *fastest = crossings->entry;

	for (size_t i = 0; i < count; i++)
		if (crossings[i].entry->rate > fastest->rate)
			fastest = crossings[i].entry;
	for (size_t i = 0; i < count; i++)
		crossings[i].entry->series = fastest->series;
}

/* For each series, whether another differs from it in the route alone. The caller frees it. */
static bool *find_rivals(const struct fleet *fleet)
{
	bool *rivalled = xcalloc(fleet->series_count, sizeof(*rivalled));
	json_auto_t *firsts = NULL;

	for (size_t i = 0; i < fleet->series_count; i++) {
		size_t first = fleet_number(&firsts, fleet->series[i].routeless, i);

		rivalled[first] = rivalled[i] = first != i;
	}
	return rivalled;
}

/*
 * A route is a result. Each pair joins the series of the route on which it was fastest in any
 * report, or else the hosts that have lost a link would only be compared with each other.
 */
static void reroute(struct fleet *fleet)
{
	autofree bool *rivalled = find_rivals(fleet);
	autofree struct crossing *crossings = NULL;
	size_t count = 0;

	for (size_t i = 0; i < fleet->batch_count; i++) {
		struct entries entries = fleet->batches[i].entries;

		for (size_t j = 0; j < entries.count; j++) {
			struct entry *entry = &entries.items[j];
			struct crossing crossing = {
				.entry = entry,
				.routeless = fleet->series[entry->series].routeless,
				.gpu = fleet->sightings[entry->sighting].index,
			};

			if (rivalled[entry->series])
				array_append(crossings, count, crossing);
		}
	}
	if (count)
		qsort(crossings, count, sizeof(*crossings), compare_crossings);
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && !compare_crossings(&crossings[first], &crossings[end]))
			end++;
		join_fastest(&crossings[first], end - first);
	}
}

void fleet_settle(struct fleet *fleet)
{
	reroute(fleet);
	for (size_t i = 0; i < fleet->batch_count; i++)
		add_batch(fleet, &fleet->batches[i]);
	fleet->batch_count = 0;
}
