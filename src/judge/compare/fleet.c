#include "judge/compare/fleet.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/alloc.h"

void fleet_free(struct fleet *fleet)
{
	for (size_t i = 0; i < fleet->series_count; i++)
		free(fleet->series[i].samples);
	for (size_t i = 0; i < fleet->batch_count; i++)
		free(fleet->batches[i].entries.items);
	free(fleet->batches);
	free(fleet->hosts);
	free(fleet->runs);
	free(fleet->devices);
	free(fleet->sightings);
	free(fleet->series);
	free(fleet->problems);
	json_decref(fleet->texts);
	json_decref(fleet->host_numbers);
	json_decref(fleet->device_numbers);
	json_decref(fleet->series_numbers);
	json_decref(fleet->newest_of_task);
}

const char *fleet_text(struct fleet *fleet, const char *text)
{
	fleet->texts = fleet->texts ? fleet->texts : json_object();
	if (!get(fleet->texts, text))
		json_object_set_new_nocheck(fleet->texts, text, json_string_nocheck(text));
	return get_text(fleet->texts, text);
}

static const char *textf(struct fleet *fleet, const char *format, ...) PRINTF(2, 3);

static const char *textf(struct fleet *fleet, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	autofree char *text = xvasprintf(format, args);
	va_end(args);
	return fleet_text(fleet, text);
}

size_t fleet_number(json_t **numbers, const char *key, size_t next)
{
	const json_t *number = get(*numbers, key);

	if (number)
		return (size_t)json_integer_value(number);
	*numbers = *numbers ? *numbers : json_object();
	json_object_set_new_nocheck(*numbers, key, json_integer((json_int_t)next));
	return next;
}

bool fleet_is_newer(const struct fleet *fleet, size_t run, size_t other)
{
	double later = fleet->runs[run].started - fleet->runs[other].started;

	return later != 0 ? later > 0 : run > other;
}

/* Those that may rest on the whole-memory test or the peers, which a quick check lacks. */
static bool needs_full_check(const char *name, enum item *item)
{
	static const enum item items[] = { ITEM_REGION, ITEM_DATA, ITEM_ECC, ITEM_PEER };

	for (size_t i = 0; i < ARRAY_SIZE(items); i++) {
		*item = items[i];
		if (!strcmp(name, item_name(*item)))
			return true;
	}
	return false;
}

static bool has_judged(const struct fleet *fleet, size_t run, size_t device, enum item item)
{
	for (size_t i = fleet->runs[run].first_sighting; i < fleet->runs[run].end_sighting; i++)
		if (fleet->sightings[i].device == device && fleet->sightings[i].judged[item])
			return true;
	return false;
}

/* The fault of a pair shows only beside the other GPU, which may be any of those in its run. */
static bool retests(const struct fleet *fleet, size_t run, const struct problem *problem,
		    enum item item)
{
	const struct run *then = &fleet->runs[problem->run];
	bool paired = item == ITEM_PEER || problem->wrong_pair;

	for (size_t i = then->first_sighting; i < then->end_sighting; i++)
		if ((i == problem->sighting || paired) &&
		    !has_judged(fleet, run, fleet->sightings[i].device, item))
			return false;
	return true;
}

static bool is_retested(const struct fleet *fleet, const struct problem *problem, enum item item)
{
	size_t run = fleet->hosts[fleet->runs[problem->run].host].last_read;

	for (; run != NOBODY && problem->sighting != NOBODY; run = fleet->runs[run].read_before)
		if (fleet_is_newer(fleet, run, problem->run) && retests(fleet, run, problem, item))
			return true;
	return false;
}

bool fleet_is_current(const struct fleet *fleet, const struct problem *problem)
{
	enum item item;

	if (fleet->runs[problem->run].full && problem->verdict != VERDICT_UNKNOWN &&
	    needs_full_check(problem->item, &item))
		return !is_retested(fleet, problem, item);

	const char *task = problem->sighting == NOBODY ? fleet->runs[problem->run].task
						       : fleet->sightings[problem->sighting].task;

	return get_integer(fleet->newest_of_task, task) == problem->run;
}

size_t fleet_gpu_place(const json_t *report, double index)
{
	const json_t *gpus = get(report, "gpus");

	if (index >= 0 && index < (double)json_array_size(gpus) &&
	    get_number(json_array_get(gpus, (size_t)index), "index") == index)
		return (size_t)index;
	json_each(gpu, gpus)
		if (get_number(gpu, "index") == index)
			return gpu_index;
	return NOBODY;
}

static void note_task(struct fleet *fleet, const char *task, size_t run)
{
	if (fleet_is_newer(fleet, run, fleet_number(&fleet->newest_of_task, task, run)))
		put_integer(fleet->newest_of_task, task, run);
}

static const char *command_of(const json_t *report)
{
	const char *word = json_string_value(json_array_get(get(report, "command"), 1));

	return word && isalpha((unsigned char)*word) ? word : "copy";
}

static const char *words_of(struct fleet *fleet, const json_t *report)
{
	autofree char *words = json_dumps(get(report, "command"), JSON_COMPACT);

	return fleet_text(fleet, words ? words : "");
}

static size_t add_run(struct fleet *fleet, const json_t *report)
{
	const char *name = fleet_text(fleet, get_text(get(report, "host"), "name"));
	size_t number = fleet->run_count;
	struct run run = {
		.host = fleet_number(&fleet->host_numbers, name, fleet->host_count),
		.started = fmax(report_started(report), 0),
		.words = words_of(fleet, report),
		.visible = get_number(get(report, "host"), "visible_gpus"),
		.full = json_is_false(get(get(report, "criteria"), "quick")),
		.first_sighting = fleet->sighting_count,
	};

	run.task = textf(fleet, "%zu %.20s", run.host, command_of(report));
	array_append(fleet->runs, fleet->run_count, run);
	note_task(fleet, run.task, number);
	if (run.host == fleet->host_count)
		array_append(
			fleet->hosts, fleet->host_count,
			((struct host){ .name = name, .newest = number, .last_read = NOBODY }));

	struct host *host = &fleet->hosts[run.host];

	fleet->runs[number].read_before = host->last_read;
	host->last_read = number;
	host->reports++;
	host->most_visible = fmax(host->most_visible, run.visible);
	if (fleet_is_newer(fleet, number, host->newest))
		host->newest = number;
	return number;
}

static size_t add_sighting(struct fleet *fleet, size_t run, const json_t *report, const json_t *gpu)
{
	struct host *host = &fleet->hosts[fleet->runs[run].host];
	double index = get_number(gpu, "index");
	const char *uuid = get_text(gpu, "uuid");
	/* A new card keeps the address, and a hidden one shifts the indices. Slices share both. */
	autofree char *place =
		xasprintf("%zu %s %g %s", fleet->runs[run].host, get_text(gpu, "pci"),
			  get(gpu, "pci") ? 0 : index, strncmp(uuid, "MIG-", 4) ? "" : uuid);
	size_t number = fleet->sighting_count;
	struct sighting sighting = {
		.run = run,
		.device = fleet_number(&fleet->device_numbers, place, fleet->device_count),
		.index = index,
		.kind = textf(fleet, "%s, %g SMs", get_text(gpu, "name"),
			      get_number(gpu, "sm_count")),
		.name = fleet_text(fleet, get_text(gpu, "name")),
		.sm_count = get_number(gpu, "sm_count"),
		.uuid = fleet_text(fleet, uuid),
		.traits = {
			[TRAIT_DRIVER] = fleet_text(fleet, get_text(get(report, "host"), "driver")),
			[TRAIT_VBIOS] = fleet_text(fleet, get_text(gpu, "vbios")),
			[TRAIT_ECC] = fleet_text(fleet, !get(gpu, "ecc")       ? ""
							: get_flag(gpu, "ecc") ? "on"
									       : "off"),
			[TRAIT_VERSION] = fleet_text(fleet, get_text(report, "version")),
		},
	};

	sighting.task = textf(fleet, "%zu of %s", sighting.device, fleet->runs[run].task);
	array_append(fleet->sightings, fleet->sighting_count, sighting);
	note_task(fleet, sighting.task, run);
	if (sighting.device == fleet->device_count) {
		array_append(fleet->devices, fleet->device_count,
			     ((struct fleet_device){ .newest = number }));
		host->kind = host->devices++ ? host->kind : sighting.kind;
	}

	struct fleet_device *device = &fleet->devices[sighting.device];

	if (fleet_is_newer(fleet, run, fleet->sightings[device->newest].run))
		device->newest = number;
	return number;
}

/* A GPU that was busy or could not be tested is no longer among the sightings. */
static void note_full_check(struct fleet *fleet, const json_t *report, const size_t *sightings)
{
	json_each(row, report_rows(report, "check")) {
		size_t place = fleet_gpu_place(report, get_number(row, "gpu"));
		enum item item;

		if (place != NOBODY && sightings[place] != NOBODY &&
		    needs_full_check(get_text(row, "item"), &item))
			fleet->sightings[sightings[place]].judged[item] =
				verdict_named(get_text(row, "verdict")) != VERDICT_UNKNOWN;
	}
}

int fleet_add(struct fleet *fleet, const json_t *report, struct error *err)
{
	const json_t *gpus = get(report, "gpus");

	if (!*get_text(get(report, "host"), "name"))
		return fail(err, STATUS_USAGE, "a report names no host");

	autofree size_t *sightings = xcalloc(json_array_size(gpus), sizeof(*sightings));
	size_t run = add_run(fleet, report);

	json_each(gpu, gpus)
		sightings[gpu_index] = get(gpu, "name") && get_number(gpu, "index") >= 0
					       ? add_sighting(fleet, run, report, gpu)
					       : NOBODY;
	fleet->runs[run].end_sighting = fleet->sighting_count;
	fleet_add_problems(fleet, report, run, sightings);
	fleet_add_samples(fleet, report, sightings);
	if (fleet->runs[run].full)
		note_full_check(fleet, report, sightings);
	return 0;
}

/* In lower case, and without the domain if `whole` is false. The caller frees it. */
static char *folded(const char *name, bool whole)
{
	char *key = allocated(strndup(name, whole ? strlen(name) : strcspn(name, ".")));

	for (char *c = key; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	return key;
}

static const json_t *look_up(const json_t *numbers, const char *name, bool whole)
{
	autofree char *key = folded(name, whole);

	return get(numbers, key);
}

static void enter(json_t **numbers, const char *name, bool whole, size_t host)
{
	autofree char *key = folded(name, whole);

	fleet_number(numbers, key, host);
}

/* The host that has this name without its domain, unless it already stands for another domain's. */
static const json_t *look_up_unclaimed(const struct fleet *fleet, const json_t *numbers,
				       const char *name)
{
	const json_t *found = look_up(numbers, name, false);
	const char *claim = found ? fleet->hosts[json_integer_value(found)].listed_as : NULL;

	return claim && strchr(claim, '.') && strcasecmp(claim, name) != 0 ? NULL : found;
}

void fleet_expect(struct fleet *fleet, const struct list *names)
{
	json_auto_t *by_name = NULL;
	json_auto_t *by_short_name = NULL;

	for (size_t i = 0; i < fleet->host_count; i++) {
		enter(&by_name, fleet->hosts[i].name, true, i);
		enter(&by_short_name, fleet->hosts[i].name, false, i);
	}
	for (size_t i = 0; i < names->count; i++) {
		const char *name = fleet_text(fleet, names->items[i]);
		const json_t *found = look_up(by_name, name, true);

		found = found ? found : look_up(by_short_name, name, true);
		found = found ? found : look_up_unclaimed(fleet, by_name, name);
		if (found) {
			fleet->hosts[json_integer_value(found)].listed_as = name;
			continue;
		}
		enter(&by_name, name, true, fleet->host_count);
		array_append(fleet->hosts, fleet->host_count,
			     ((struct host){ .name = name, .listed_as = name }));
	}
}
