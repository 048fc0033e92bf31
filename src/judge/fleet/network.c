/* What has joined the hosts of a fleet: the sessions of gpusol net, and groups of ranks. */
#include <ctype.h>
#include <math.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "judge/fleet/fleet.h"

/* `numbers` has those of hosts, ends, pairs and the ages of runs, by a letter and what they are. */
PRINTF(3, 4)
static size_t number(json_t *numbers, size_t next, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	autofree char *key = xvasprintf(format, args);
	va_end(args);
	return number_for(numbers, key, next);
}

/* An address has dots, but no domain. */
static int short_length(const char *name)
{
	return (int)(isdigit((unsigned char)*name) ? strlen(name) : strcspn(name, "."));
}

static size_t host_named(struct fleet *fleet, json_t *numbers, const char *name)
{
	size_t host = number(numbers, fleet->host_count, "h %.*s", short_length(name), name);

	if (host == fleet->host_count)
		array_append(fleet->hosts, fleet->host_count, ((struct host){ .name = name }));
	return number(numbers, host, "h %s", name);
}

static size_t card_at(const struct host *host, double index)
{
	for (size_t i = 0; i < host->run_count; i++)
		if (!strcmp(host->runs[i]->command, "net") && run_gpu(host->runs[i], index))
			return run_gpu(host->runs[i], index)->card;
	return NOBODY;
}

static size_t add_end(struct fleet *fleet, json_t *numbers, struct net_end end)
{
	size_t found = number(numbers, fleet->end_count, "e %zu %g %s", end.host, end.gpu, end.nic);

	if (found < fleet->end_count)
		return found;
	end.card = card_at(&fleet->hosts[end.host], end.gpu);
	end.whole = MIN(end.whole, found);
	if (end.card != NOBODY)
		fleet->cards[end.card].on_network = true;
	fleet->hosts[end.host].on_network = true;
	array_append(fleet->ends, fleet->end_count, end);
	return found;
}

/* `nic` is NULL where the two never met. */
static size_t end_of(struct fleet *fleet, json_t *numbers, size_t host, double gpu, const char *nic)
{
	struct net_end end = { .host = host, .whole = NOBODY, .gpu = NAN, .nic = "", .device = "" };

	end.whole = add_end(fleet, numbers, end);
	end.gpu = gpu;
	end.nic = nic;
	return nic ? add_end(fleet, numbers, end) : end.whole;
}

/* Wrong data stays with the cards at its ends until one of them is cleared. */
static bool lasts(const struct fleet *fleet, const struct net_link *link)
{
	double cleared = NAN;

	for (size_t side = 0; side < 2; side++)
		if (fleet->ends[link->ends[side]].card != NOBODY)
			cleared = fmax(
				cleared,
				fleet->cards[fleet->ends[link->ends[side]].card].cleared_until);
	return link->session->failure.status == STATUS_CORRUPT &&
	       link->session->run->started >= cleared;
}

/* `age` is the run's place among its host's, which come the newest first. */
static void add_link(struct fleet *fleet, json_t *numbers, size_t age, struct session *session)
{
	size_t peer = host_named(fleet, numbers, session->peer_host);
	size_t a = end_of(fleet, numbers, session->run->host, session->gpu,
			  session->connected ? session->nic : NULL);
	size_t b = end_of(fleet, numbers, peer, session->peer_gpu,
			  session->connected ? session->peer_nic : NULL);
	struct net_link link = { .session = session, .ends = { a, b } };
	struct net_end *own = &fleet->ends[a];

	number(numbers, age, "a %zu %zu", own->whole, fleet->ends[b].whole);
	if (number(numbers, age, "a %zu %zu", a, b) != age && !lasts(fleet, &link))
		return;
	link.pair = number(numbers, fleet->net_pair_count, "p %zu %zu", MIN(a, b), MAX(a, b));
	fleet->net_pair_count += link.pair == fleet->net_pair_count;
	link.group = own->card != NOBODY
			     ? fleet->models[fleet->cards[own->card].runs[0]->model].name
			     : store_text(&fleet->store, "host memory%s%s", *own->nic ? ", " : "",
					  own->nic);
	own->device = *session->device ? session->device : own->device;
	array_append(fleet->links, fleet->link_count, link);
}

static void add_group(struct fleet *fleet, json_t *numbers, struct rank_group *group)
{
	group->host_numbers = xcalloc(group->hosts.count, sizeof(size_t));
	for (size_t i = 0; i < group->hosts.count; i++) {
		group->host_numbers[i] = host_named(fleet, numbers, group->hosts.items[i]);
		fleet->hosts[group->host_numbers[i]].in_group = true;
	}
}

const struct run *newest_with_groups(const struct host *host)
{
	for (size_t i = 0; i < host->run_count; i++)
		if (host->runs[i]->group_count && host->runs[i]->kind == RUN_OTHER)
			return host->runs[i];
	return NULL;
}

void fleet_find_links(struct fleet *fleet, bool with_listeners)
{
	json_auto_t *numbers = json_object();
	size_t sessions = 0;

	for (size_t i = 0; i < fleet->run_count; i++)
		sessions += fleet->runs[i]->session_count + fleet->runs[i]->group_count;
	/* Whole names come first, so that a short one does not take their place. */
	for (size_t i = 0; sessions && i < fleet->host_count; i++)
		number(numbers, i, "h %s", fleet->hosts[i].name);
	for (size_t i = 0; sessions && i < fleet->host_count; i++)
		number(numbers, i, "h %.*s", short_length(fleet->hosts[i].name),
		       fleet->hosts[i].name);
	for (size_t i = 0; i < fleet->run_count; i++) {
		struct run *run = fleet->runs[i];
		size_t age = i - fleet->hosts[run->host].runs[0]->number;

		for (size_t j = 0; j < run->session_count && (with_listeners || !run->listens); j++)
			add_link(fleet, numbers, age, &run->sessions[j]);
		array_each(group, run->groups, run->group_count)
			add_group(fleet, numbers, group);
	}
}
