/* What differs between GPUs that should be alike, and may explain a difference in their rates. */
#include "base/alloc.h"
#include "base/text.h"
#include "judge/findings/comparison.h"

#define CELL_HOSTS_WIDTH 30

enum trait {
	TRAIT_DRIVER,
	TRAIT_VBIOS,
	TRAIT_INFOROM,
	TRAIT_ECC,
	TRAIT_POWER_LIMIT,
	TRAIT_NIC_FIRMWARE,
	TRAIT_VERSION, /* of gpusol, whose best kernel may differ */
	TRAIT_COUNT,
};

static const char *const names[][2] = {
	[TRAIT_DRIVER] = { "driver", "The driver" },
	[TRAIT_VBIOS] = { "vbios", "The VBIOS" },
	[TRAIT_INFOROM] = { "inforom", "The InfoROM" },
	[TRAIT_ECC] = { "ecc", "The ECC mode" },
	[TRAIT_POWER_LIMIT] = { "power_limit", "The power limit" },
	[TRAIT_NIC_FIRMWARE] = { "nic_firmware", "The firmware of a network adapter" },
	[TRAIT_VERSION] = { "gpusol", "The version of gpusol" },
};

struct holder {
	const struct gpu_facts *gpu;
	char *setting;
};

/* Each version once, in order. */
static char *nic_firmware(const struct run *run)
{
	char *all = xstrdup("");

	for (const char *last = "", *next = ""; next && strlen(all) < HOSTS_WIDTH; last = next) {
		next = NULL;
		array_each(port, run->ports, run->port_count)
			if (strcmp(port->firmware, last) > 0 &&
			    (!next || strcmp(port->firmware, next) < 0))
				next = port->firmware;
		if (next)
			text_add(&all, " ", "%s", next);
	}
	return all;
}

/* Empty if it is unknown. The caller frees it. */
static char *trait_of(const struct gpu_facts *gpu, enum trait trait)
{
	const char *const texts[TRAIT_COUNT] = {
		[TRAIT_DRIVER] = gpu->run->driver,
		[TRAIT_VBIOS] = gpu->vbios,
		[TRAIT_INFOROM] = gpu->inforom,
		[TRAIT_ECC] = !is_known(gpu, FACT_ECC_ON)      ? ""
			      : value_of(gpu, FACT_ECC_ON) > 0 ? "on"
							       : "off",
		[TRAIT_POWER_LIMIT] = "",
		[TRAIT_VERSION] = gpu->run->version,
	};

	if (trait == TRAIT_POWER_LIMIT && is_known(gpu, FACT_POWER_LIMIT))
		return xasprintf("%g W", value_of(gpu, FACT_POWER_LIMIT));
	return trait == TRAIT_NIC_FIRMWARE ? nic_firmware(gpu->run) : xstrdup(texts[trait]);
}

static int compare_holders(const void *left, const void *right)
{
	const struct holder *a = left;
	const struct holder *b = right;

	return a->gpu->model != b->gpu->model ? ORDER(a->gpu->model, b->gpu->model)
					      : strcmp(a->setting, b->setting);
}

static void add_difference(const struct comparison *comparison, enum trait trait,
			   const struct holder *holders, size_t count)
{
	scoped(list_free) struct list hosts = { 0 };
	json_auto_t *row = json_object();

	array_each(holder, holders, count)
		list_add(&hosts, comparison->fleet->hosts[holder->gpu->run->host].name);

	autofree char *some = hosts_brief(&hosts, CELL_HOSTS_WIDTH);
	autofree char *all = hosts_brief(&hosts, SIZE_MAX);

	put_text(row, "group", comparison->fleet->models[holders->gpu->model].name);
	put_text(row, "property", names[trait][0]);
	put_text(row, "setting", holders->setting);
	put_integer(row, "gpus", count);
	put_text(row, "some_hosts", some);
	put_text(row, "hostlist", all);
	table_append(report_table(comparison->report, &differences_table), row);
}

static void list_differences(const struct comparison *comparison, enum trait trait)
{
	const struct fleet *fleet = comparison->fleet;
	autofree struct holder *holders = xcalloc(fleet->card_count, sizeof(*holders));
	size_t count = 0;

	array_each(card, fleet->cards, fleet->card_count)
		if (!card->gone && *card->runs[0]->name)
			holders[count++] =
				(struct holder){ card->runs[0], trait_of(card->runs[0], trait) };
	qsort(holders, count, sizeof(*holders), compare_holders);
	each_group(first, end, count, !compare_holders(&holders[first], &holders[end]))
		if ((first && holders[first - 1].gpu->model == holders[first].gpu->model) ||
		    (end < count && holders[end].gpu->model == holders[first].gpu->model))
			add_difference(comparison, trait, &holders[first], end - first);
	array_each(holder, holders, count)
		free(holder->setting);
}

static void note_changes(const struct comparison *comparison, enum trait trait)
{
	const struct fleet *fleet = comparison->fleet;
	scoped(list_free) struct list hosts = { 0 };
	autofree char *example = NULL;

	for (size_t i = 0; i < fleet->gpu_count; i++) {
		const struct gpu_facts *gpu = fleet->gpus[i];
		autofree char *before = trait_of(gpu, trait);
		autofree char *after = trait_of(fleet->cards[gpu->card].runs[0], trait);

		if (!strcmp(before, after) || !*before || !*after)
			continue;
		list_add(&hosts, fleet->hosts[gpu->run->host].name);
		if (!example)
			example = xasprintf("on %s from %s to %s", hosts.items[0], before, after);
	}

	autofree char *list = hosts_brief(&hosts, HOSTS_WIDTH);

	if (example)
		report_note(comparison->report, NULL, NOTE_REMARK,
			    "%s changed between the reports of %s: %s.", names[trait][1], list,
			    example);
}

void compare_traits(const struct comparison *comparison)
{
	for (enum trait trait = 0; trait < TRAIT_COUNT; trait++) {
		list_differences(comparison, trait);
		note_changes(comparison, trait);
	}
}
