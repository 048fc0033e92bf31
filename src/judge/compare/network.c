/*
 * A bad pair has two ends. One that does well with any partner is cleared. One that is bad with two
 * partners, of which one is cleared, and good with none, is at fault. Short of that, nobody fails
 * but for wrong data.
 */
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "judge/compare/net_pairs.h"

/* What all of an end's pairs say of it. */
struct standing {
	bool paired;
	bool works;    /* a session went through */
	bool compared; /* and had others to be held to */
	bool cleared;  /* and kept up with them */
	bool accused;  /* a bad pair has no other suspect */
	size_t bad_pairs;
	enum verdict verdict;
	const char *cause;
};

struct trial {
	struct comparison *comparison;
	const struct network *network;
	struct standing *standings;
	struct limit limit;
};

static bool is_corrupt(const struct pair *pair)
{
	return pair->failure && pair->failure->status == STATUS_CORRUPT;
}

/* What the end that is at fault gets. */
static enum verdict gravity(const struct trial *trial, const struct pair *pair)
{
	if (pair->failure)
		return pair->failure->connected && pair->failure->status != STATUS_SKIPPED
			       ? VERDICT_FAIL
			       : VERDICT_UNKNOWN;
	return pair->slowest ? limit_judge(trial->limit,
					   100 * (1 - pair->slowest->gbps / pair->reference))
			     : VERDICT_PASS;
}

static const struct host *host_of(const struct trial *trial, size_t end)
{
	return &trial->comparison->fleet->hosts[trial->network->ends[end].host];
}

/* A node that sent no report may have worked until it died. */
static bool is_suspect(const struct trial *trial, const struct pair *pair, size_t end)
{
	if (!pair->failure)
		return !trial->standings[end].cleared;
	return !trial->standings[end].works ||
	       (!is_corrupt(pair) && !host_of(trial, end)->run_count);
}

static bool is_at_fault(const struct trial *trial, size_t end)
{
	return trial->standings[end].accused && trial->standings[end].bad_pairs > 1;
}

static void credit(const struct trial *trial, const struct pair *pair, size_t end)
{
	struct standing *standing = &trial->standings[end];
	struct standing *whole = &trial->standings[trial->network->ends[end].whole];

	whole->paired = true;
	if (pair->failure)
		return;
	standing->works = whole->works = true;
	standing->compared |= pair->slowest != NULL;
	standing->cleared |= pair->slowest && gravity(trial, pair) == VERDICT_PASS;
	whole->compared |= standing != whole;
}

static void accuse(const struct trial *trial, const struct pair *pair, size_t end, size_t other)
{
	trial->standings[end].bad_pairs++;
	trial->standings[end].accused |=
		is_suspect(trial, pair, end) && !is_suspect(trial, pair, other);
}

static const char *port_of(const struct end *end)
{
	return *end->nic ? end->nic : end->device;
}

/* As in "with node2 port mlx5_3:1 it gets 12.1 GB/s ...". The caller frees it. */
static char *describe(const struct trial *trial, const struct pair *pair, size_t other)
{
	const char *port = port_of(&trial->network->ends[other]);
	const struct net_result *slowest = pair->slowest;
	autofree char *partner =
		xasprintf("%s%s%s", host_of(trial, other)->name, *port ? " port " : "", port);

	if (pair->failure)
		return xasprintf("with %s %s (%s)", partner,
				 is_corrupt(pair) ? "wrong data arrived"
						  : "it could not be measured",
				 pair->failure->detail);
	return xasprintf("with %s it gets %.3g GB/s%s%s, where others get %.3g (%s)", partner,
			 slowest->gbps, *slowest->detail ? " by " : "", slowest->detail,
			 pair->reference, slowest->label);
}

static void sentence(const struct trial *trial, const struct pair *pair, size_t end, size_t other)
{
	const struct card *card = trial->network->ends[end].card;
	const bool suspect = is_suspect(trial, pair, end);
	struct standing *standing = &trial->standings[end];
	enum verdict verdict = gravity(trial, pair);
	enum verdict most = is_corrupt(pair) ? VERDICT_FAIL : VERDICT_UNKNOWN;
	const char *finding = "Another partner would tell which of the two is at fault";

	if (is_at_fault(trial, end)) {
		finding = "It does well with no partner, while they do with others";
		/* Or else another process may be why, or the end of its own run. */
		if ((!card || (card->runs[0]->gpu->seen_idle && !card->explained)) &&
		    (!pair->failure || host_of(trial, end)->run_count))
			most = VERDICT_FAIL;
	} else if (!suspect && is_suspect(trial, pair, other)) {
		return;
	} else if (is_at_fault(trial, other)) {
		finding = "That partner is at fault, so test this one with another";
		most = VERDICT_UNKNOWN;
	} else if (!suspect) {
		finding = "Both do well with others: look at the switches and cables between them";
		most = pair->failure ? most : VERDICT_WARN;
	}
	if (MIN(verdict, most) <= standing->verdict)
		return;

	autofree char *evidence = describe(trial, pair, other);

	standing->verdict = MIN(verdict, most);
	standing->cause = fleet_text(trial->comparison->fleet, "%s. %s.", evidence, finding);
}

static void pronounce(const struct trial *trial, size_t number)
{
	const struct end *end = &trial->network->ends[number];
	struct standing standing = trial->standings[number];
	const char *port = port_of(end);

	if (end->card)
		end->card->compared = true;
	if (!standing.cause &&
	    (standing.works ? !standing.compared : end->whole == number && !standing.paired)) {
		standing.verdict = VERDICT_UNKNOWN;
		standing.cause = standing.works ? "no other pair has the same measurement"
						: "no report has a measurement with this node";
	}
	if (standing.cause)
		comparison_add_problem(trial->comparison,
				       (struct fleet_finding){ .verdict = standing.verdict,
							       .host = end->host,
							       .gpu = end->gpu },
				       fleet_text(trial->comparison->fleet, "net%s%s",
						  *port ? " port " : "", port),
				       standing.cause);
}

/* Pairs that all fell back to it agree with each other. */
static void note_tcp(const struct trial *trial)
{
	const struct network *network = trial->network;
	size_t count = 0;

	for (size_t i = 0; i < network->pair_count; i++)
		count += network->pairs[i].slowest &&
			 strstr(network->pairs[i].slowest->detail, "tcp");
	if (count)
		report_note(trial->comparison->report, NULL, NOTE_REMARK,
			    "Of %zu network pairs, %zu went by TCP and not by RDMA.",
			    network->pair_count, count);
}

void compare_network(struct comparison *comparison)
{
	scoped(network_free) struct network network = network_gather(comparison);
	autofree struct standing *standings = xcalloc(network.end_count, sizeof(*standings));
	const struct trial trial = {
		.comparison = comparison,
		.network = &network,
		.standings = standings,
		.limit = comparison_limit(comparison, "like-link"),
	};
	void (*const steps[])(const struct trial *, const struct pair *, size_t,
			      size_t) = { accuse, sentence };

	for (size_t i = 0; i < 2 * network.pair_count; i++)
		credit(&trial, &network.pairs[i / 2], network.pairs[i / 2].ends[i % 2]);
	for (size_t step = 0; step < ARRAY_SIZE(steps); step++) {
		for (size_t i = 0; i < 2 * network.pair_count; i++) {
			const struct pair *pair = &network.pairs[i / 2];

			if (gravity(&trial, pair) != VERDICT_PASS)
				steps[step](&trial, pair, pair->ends[i % 2], pair->ends[1 - i % 2]);
		}
	}
	for (size_t i = 0; i < network.end_count; i++)
		pronounce(&trial, i);
	note_tcp(&trial);
}
