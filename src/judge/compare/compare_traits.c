/* What differs between GPUs that should be alike, and may explain a difference in their rates. */
#include <string.h>

#include "base/alloc.h"
#include "base/hostlist.h"
#include "judge/compare/comparison.h"

#define CELL_HOSTS_WIDTH 30

static const struct {
	const char *key;
	const char *name;
} traits[] = {
	[TRAIT_DRIVER] = { .key = "driver", .name = "The driver" },
	[TRAIT_VBIOS] = { .key = "vbios", .name = "The VBIOS" },
	[TRAIT_ECC] = { .key = "ecc", .name = "The ECC mode" },
	[TRAIT_VERSION] = { .key = "gpusol", .name = "The version of gpusol" },
};

struct holder {
	const char *kind;
	const char *setting;
	const char *host;
};

static int compare_holders(const void *left, const void *right)
{
	const struct holder *a = left;
	const struct holder *b = right;
	int order = strcmp(a->kind, b->kind);

	return order ? order : strcmp(a->setting, b->setting);
}

static void add_difference(json_t *report, enum trait trait, const struct holder *holders,
			   size_t count)
{
	scoped(crowd_free) struct crowd crowd = { 0 };
	json_auto_t *row = json_object();

	for (size_t i = 0; i < count; i++)
		crowd_add(&crowd, holders[i].host);

	autofree char *some = crowd_brief(&crowd, CELL_HOSTS_WIDTH);
	autofree char *all = hostlist_write(crowd.names, crowd.count);

	put_text(row, "group", holders->kind);
	put_text(row, "property", traits[trait].key);
	put_text(row, "setting", holders->setting);
	put_integer(row, "gpus", count);
	put_text(row, "some_hosts", some);
	put_text(row, "hostlist", all);
	table_append(report_table(report, &differences_table), row);
}

static void list_differences(const struct comparison *comparison, enum trait trait)
{
	const struct fleet *fleet = comparison->fleet;
	size_t count = fleet->device_count;
	autofree struct holder *holders = xcalloc(count, sizeof(*holders));

	for (size_t i = 0; i < count; i++) {
		size_t newest = fleet->devices[i].newest;

		holders[i] = (struct holder){ .kind = fleet->sightings[newest].kind,
					      .setting = fleet->sightings[newest].traits[trait],
					      .host = fleet_host_of(fleet, newest)->name };
	}
	qsort(holders, count, sizeof(*holders), compare_holders);
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && !compare_holders(&holders[first], &holders[end]))
			end++;
		if ((first && holders[first - 1].kind == holders[first].kind) ||
		    (end < count && holders[end].kind == holders[first].kind))
			add_difference(comparison->report, trait, &holders[first], end - first);
	}
}

static const char *known(const char *setting)
{
	return *setting ? setting : "unknown";
}

/* TRAIT_COUNT stands for the card itself. */
static const char *setting_of(const struct sighting *sighting, enum trait trait)
{
	return trait == TRAIT_COUNT ? sighting->uuid : sighting->traits[trait];
}

static void note_changes(const struct comparison *comparison, enum trait trait)
{
	const struct fleet *fleet = comparison->fleet;
	scoped(crowd_free) struct crowd crowd = { 0 };
	autofree char *example = NULL;

	for (size_t i = 0; i < fleet->sighting_count; i++) {
		const struct sighting *before = &fleet->sightings[i];
		const struct sighting *after =
			&fleet->sightings[fleet->devices[before->device].newest];

		if (setting_of(before, trait) == setting_of(after, trait))
			continue;
		crowd_add(&crowd, fleet_host_of(fleet, i)->name);
		example = example ? example
				  : xasprintf("on %s from %s to %s", crowd.names[0],
					      known(setting_of(before, trait)),
					      known(setting_of(after, trait)));
	}

	autofree char *hosts = crowd_brief(&crowd, SENTENCE_HOSTS_WIDTH);

	if (example && trait == TRAIT_COUNT)
		report_note(
			comparison->report, NULL, NOTE_REMARK,
			"A GPU's UUID differs between the reports of %s, and only the newest is "
			"judged. Either the card was replaced, or several machines have one name.",
			hosts);
	else if (example)
		report_note(comparison->report, NULL, NOTE_REMARK,
			    "%s changed between the reports of %s: %s.", traits[trait].name, hosts,
			    example);
}

void compare_traits(struct comparison *comparison)
{
	for (enum trait trait = 0; trait < TRAIT_COUNT; trait++)
		list_differences(comparison, trait);
	for (enum trait trait = 0; trait <= TRAIT_COUNT; trait++)
		note_changes(comparison, trait);
}
