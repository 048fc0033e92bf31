/* Which GPUs of a host's runs are one card, and which cards are no longer there. */
#include <math.h>

#include "base/alloc.h"
#include "judge/fleet/fleet.h"

/* Nobody swaps a card and checks the machine again in less. */
#define SWAP_SECONDS 600
/* Of a host's runs, those that are asked whether a card is still there. */
#define RECENT_RUNS 32

/* Where UUIDs were blanked or are all the same, a card is known by its place. */
static const char *identity(struct fleet *fleet, const struct gpu_facts *gpu)
{
	size_t namesakes = 0;

	array_each(other, gpu->run->gpus, gpu->run->count)
		namesakes += other->uuid == gpu->uuid;
	if (namesakes == 1 && (gpu->slice || !strncmp(gpu->uuid, "GPU-", 4)))
		return gpu->uuid;
	return *gpu->pci && !gpu->slice ? gpu->pci : store_text(&fleet->store, "%g", gpu->index);
}

static int compare_identities(const struct gpu_facts *a, const struct gpu_facts *b)
{
	return a->run->host != b->run->host ? ORDER(a->run->host, b->run->host)
					    : strcmp(a->identity, b->identity);
}

static int compare_gpus(const void *left, const void *right)
{
	const struct gpu_facts *a = *(const struct gpu_facts *const *)left;
	const struct gpu_facts *b = *(const struct gpu_facts *const *)right;
	int order = compare_identities(a, b);

	return order ? order : ORDER(a->number, b->number);
}

const struct gpu_facts *run_find_card(const struct run *run, size_t card)
{
	array_each(gpu, run->gpus, run->count)
		if (gpu->card == card)
			return gpu;
	return NULL;
}

/* Whether the run has another whole card at the address of this one. */
static bool has_replaced(const struct run *run, const struct gpu_facts *old)
{
	array_each(other, run->gpus, run->count)
		if (other->card != old->card && *other->pci && other->pci == old->pci &&
		    !other->slice && !old->slice)
			return true;
	return false;
}

static bool saw_all(const struct run *run)
{
	array_each(gpu, run->gpus, run->count)
		if (!*gpu->name)
			return false;
	return run->count && !run->narrowed && run->visible.value == (double)run->count;
}

static bool share_card(const struct run *a, const struct run *b)
{
	array_each(gpu, a->gpus, a->count)
		if (run_find_card(b, gpu->card))
			return true;
	return false;
}

bool runs_share_machine(const struct run *a, const struct run *b)
{
	size_t replaced = 0;

	if (share_card(a, b))
		return true;
	array_each(gpu, a->gpus, a->count)
		replaced += has_replaced(b, gpu);
	if (replaced)
		return replaced == 1 && fabs(a->started - b->started) >= SWAP_SECONDS;
	return !saw_all(a) || !saw_all(b);
}

static void ask_if_gone(struct host *host, struct card *card)
{
	const struct gpu_facts *last = card->runs[0];

	for (size_t i = 0; i < host->run_count && i < RECENT_RUNS && !card->gone; i++) {
		const struct run *run = host->runs[i];

		if (!runs_share_machine(last->run, run)) {
			host->shared = true;
		} else if (run_is_later(run, last->run) &&
			   (has_replaced(run, last) || (saw_all(run) && !last->slice))) {
			card->gone = true;
			card->unconfirmed = !share_card(last->run, run);
		}
	}
}

/* A card that is gone has moved if one host has it, and only since then. */
static void find_heirs(struct fleet *fleet)
{
	json_auto_t *present = json_object(); /* numbered from 1; 0 stands for several */

	array_each(card, fleet->cards, fleet->card_count) {
		const char *uuid = card->runs[0]->uuid;

		if (!card->gone && card->runs[0]->identity == uuid)
			json_object_set_new_nocheck(
				present, uuid,
				json_integer(get(present, uuid) ? 0 : card - fleet->cards + 1));
	}
	array_each(card, fleet->cards, fleet->card_count) {
		size_t found = card->gone ? get_integer(present, card->runs[0]->identity) : 0;
		const struct card *heir = &fleet->cards[found - (found > 0)];

		if (found && run_is_later(heir->runs[heir->count - 1]->run, card->runs[0]->run))
			card->heir = found - 1;
	}
}

void fleet_find_cards(struct fleet *fleet)
{
	struct gpu_facts **gpus = fleet->gpus;

	for (size_t i = 0; i < fleet->gpu_count; i++)
		gpus[i]->identity = identity(fleet, gpus[i]);
	qsort(gpus, fleet->gpu_count, sizeof(void *), compare_gpus);
	each_group(first, end, fleet->gpu_count, !compare_identities(gpus[first], gpus[end])) {
		for (size_t i = first; i < end; i++)
			gpus[i]->card = fleet->card_count;
		array_append(fleet->cards, fleet->card_count,
			     ((struct card){ .runs = gpus + first,
					     .count = end - first,
					     .host = gpus[first]->run->host,
					     .heir = NOBODY }));
	}
	array_each(card, fleet->cards, fleet->card_count) {
		struct host *host = &fleet->hosts[card->host];

		ask_if_gone(host, card);
		if (!host->present)
			host->first_card = (size_t)(card - fleet->cards);
		if (!card->gone && (!host->present++ || card->runs[0]->model > host->model))
			host->model = card->runs[0]->model;
	}
	find_heirs(fleet);
}
