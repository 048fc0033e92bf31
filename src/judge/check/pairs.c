#include "judge/check/pairs.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/stats.h"

/* If this share of the pairs has the same NVLinks, the machine was built for all to have them. */
#define UNIFORM_SHARE (2.0 / 3)
/* Of the like pairs' rates. The median is a bad one already when one GPU of four is at fault. */
#define REFERENCE_QUANTILE 0.75
/* How far a pair may be below its route's ceiling. No hardware backs this, so it only warns. */
#define BELOW_CEILING_PCT 60

static bool takes_part(const struct evidence *evidence)
{
	return evidence->after && !*evidence->busy;
}

bool pairs_take_all(const struct dossier *dossier)
{
	for (size_t i = 0; i < dossier->count; i++)
		if (!takes_part(&dossier->gpus[i]))
			return false;
	return true;
}

static bool is_nvlink(const struct rate *push)
{
	return has_text(push->row, "route", "nvlink");
}

static double below_ceiling_pct(const struct pair *pair)
{
	return 100 * (1 - pair->push.gbps / get_number(pair->push.row, "ceiling_gbps"));
}

static void take_row(struct pair *pair, const json_t *row)
{
	if (has_text(row, "status", "corrupt") || has_text(row, "status", "timeout"))
		pair->fault = pair->fault ? pair->fault : row;
	else if (has_text(row, "status", "error"))
		pair->error = row;
	if (has_text(row, "direction", "pull"))
		pair->pulled = true;
	else if (has_text(row, "requested", "driver"))
		rate_add(&pair->push, row, "payload_gbps");
}

/* Over PCIe, a pair on one switch, one on one socket and one across sockets all differ. */
static char *kind_of(const struct pair *pair)
{
	const json_t *row = pair->push.row;

	if (has_text(row, "route", "nvlink"))
		return xasprintf("nvlink %g", get_number(row, "nvlinks"));
	return xasprintf("%s %s %g", get_text(row, "route"), get_text(row, "junction"),
			 get_number(row, "ceiling_gbps"));
}

/* The rates of each kind of pair, by its name. */
static json_t *sort_kinds(const struct pairs *pairs)
{
	json_t *kinds = json_object();

	for (size_t i = 0; i < pairs->count; i++) {
		autofree char *name = kind_of(&pairs->items[i]);

		if (!pairs->items[i].push.attempts)
			continue;
		if (!get(kinds, name))
			put(kinds, name, json_array());
		json_array_append_new(get(kinds, name), json_real(pairs->items[i].push.gbps));
	}
	return kinds;
}

static double reference_of(const json_t *rates)
{
	autofree double *values = xcalloc(json_array_size(rates) + 1, sizeof(*values));

	json_each(rate, rates)
		values[rate_index] = json_number_value(rate);
	return stats_quantile(values, json_array_size(rates), REFERENCE_QUANTILE);
}

static void compare_pairs(struct pairs *pairs)
{
	json_auto_t *kinds = sort_kinds(pairs);
	json_auto_t *references = json_object();
	const char *uniform = NULL;
	const char *name;
	json_t *rates;

	json_object_foreach(kinds, name, rates) {
		put(references, name, json_real(reference_of(rates)));
		if (!strncmp(name, "nvlink", 6) &&
		    (double)json_array_size(rates) >= UNIFORM_SHARE * (double)pairs->count)
			uniform = name;
	}
	for (size_t i = 0; i < pairs->count; i++) {
		struct pair *pair = &pairs->items[i];
		autofree char *kind = kind_of(pair);
		double below = 100 * (1 - pair->push.gbps /
						  get_number(references, uniform ? uniform : kind));

		pair->below_pct = below < 0 ? 0 : below;
		pair->like_is_certain =
			uniform || is_nvlink(&pair->push) || get(pair->gpu->gpu, "numa_nodes");
	}
}

static enum verdict verdict_on(const struct pair *pair, struct limit limit)
{
	enum verdict by_rate = limit_judge(limit, pair->below_pct);

	if (pair->fault)
		return VERDICT_FAIL;
	if (by_rate == VERDICT_FAIL && !pair->like_is_certain)
		by_rate = VERDICT_WARN;
	return verdict_worse(by_rate,
			     pair->error || !pair->pulled ? VERDICT_UNKNOWN : VERDICT_PASS);
}

static void list_pairs(const struct hearing *hearing, struct pairs *pairs)
{
	const struct dossier *dossier = hearing->dossier;
	autofree size_t *places = xcalloc(dossier->count * dossier->count + 1, sizeof(*places));

	for (size_t i = 0; i < dossier->count * dossier->count; i++) {
		struct pair pair = { .gpu = &dossier->gpus[i / dossier->count],
				     .peer = &dossier->gpus[i % dossier->count],
				     .push.gbps = NAN };

		if (pair.gpu == pair.peer || !takes_part(pair.gpu) || !takes_part(pair.peer))
			continue;
		array_append(pairs->items, pairs->count, pair);
		places[i] = pairs->count;
	}
	json_each(row, report_rows(hearing->report, "peer")) {
		const struct evidence *gpu = dossier_find(dossier, get_number(row, "gpu"));
		const struct evidence *peer = dossier_find(dossier, get_number(row, "peer"));
		size_t place = gpu && peer ? places[(size_t)(gpu - dossier->gpus) * dossier->count +
						    (size_t)(peer - dossier->gpus)]
					   : 0;

		if (place && place <= pairs->count)
			take_row(&pairs->items[place - 1], row);
	}
}

static bool has_bad_memory(const struct evidence *evidence)
{
	return evidence->corrupt || evidence->ecc_failure;
}

/*
 * One bad GPU spoils its pairs with all the good ones; `bad` counts those for each GPU of the
 * dossier. With nothing to choose by, it is the doer.
 */
static const struct evidence *culprit(const struct hearing *hearing, const unsigned *bad,
				      const struct pair *pair)
{
	const struct evidence *first = hearing->dossier->gpus;

	if (has_bad_memory(pair->gpu) != has_bad_memory(pair->peer))
		return has_bad_memory(pair->gpu) ? pair->gpu : pair->peer;
	return bad[pair->peer - first] > bad[pair->gpu - first] ? pair->peer : pair->gpu;
}

static bool is_heard(const struct hearing *hearing, const struct evidence *evidence)
{
	return takes_part(evidence) && evidence->before && !evidence->flaw &&
	       !hearing->criteria->quick && !limits_waive(&hearing->criteria->limits, ITEM_PEER);
}

/* Neither another process nor a waiver excuses wrong data. */
static void find_unheard(const struct hearing *hearing, struct pairs *pairs)
{
	const struct dossier *dossier = hearing->dossier;
	autofree unsigned *bad = xcalloc(dossier->count + 1, sizeof(*bad));
	autofree struct pair *corrupt = NULL;
	size_t count = 0;

	json_each(row, report_rows(hearing->report, "peer")) {
		struct pair pair = { .gpu = dossier_find(dossier, get_number(row, "gpu")),
				     .peer = dossier_find(dossier, get_number(row, "peer")),
				     .fault = row };

		if (!pair.gpu || !pair.peer || !has_text(row, "status", "corrupt"))
			continue;
		bad[pair.gpu - dossier->gpus]++;
		bad[pair.peer - dossier->gpus]++;
		array_append(corrupt, count, pair);
	}
	for (size_t i = 0; i < count; i++)
		if (!is_heard(hearing, corrupt[i].gpu) || !is_heard(hearing, corrupt[i].peer))
			pairs->unheard[culprit(hearing, bad, &corrupt[i]) - dossier->gpus] =
				corrupt[i].fault;
}

struct pairs pairs_gather(const struct hearing *hearing)
{
	const struct evidence *first = hearing->dossier->gpus;
	struct limit limit = limits_get(&hearing->criteria->limits, ITEM_PEER, NULL);
	struct pairs pairs = {
		.bad = xcalloc(hearing->dossier->count + 1, sizeof(*pairs.bad)),
		.unheard = xcalloc(hearing->dossier->count + 1, sizeof(void *)),
	};

	find_unheard(hearing, &pairs);
	if (hearing->criteria->quick)
		return pairs;
	list_pairs(hearing, &pairs);
	compare_pairs(&pairs);
	for (size_t i = 0; i < pairs.count; i++) {
		struct pair *pair = &pairs.items[i];

		pair->verdict = verdict_on(pair, limit);
		pair->under_ceiling = pair->verdict == VERDICT_PASS &&
				      below_ceiling_pct(pair) >= BELOW_CEILING_PCT;
		if (pair->under_ceiling)
			pair->verdict = VERDICT_WARN;
		pairs.bad[pair->gpu - first] += pair->verdict != VERDICT_PASS;
		pairs.bad[pair->peer - first] += pair->verdict != VERDICT_PASS;
	}
	return pairs;
}

void pairs_free(struct pairs *pairs)
{
	free(pairs->items);
	free(pairs->bad);
	free(pairs->unheard);
}

const json_t *pairs_unheard(const struct hearing *hearing, const struct pairs *pairs)
{
	return pairs->unheard[hearing->evidence - hearing->dossier->gpus];
}

static bool is_worse(const struct pair *pair, const struct pair *than)
{
	if (!than || pair->verdict != than->verdict)
		return !than || pair->verdict > than->verdict;
	return !than->fault && (pair->fault || pair->below_pct > than->below_pct);
}

static void report_pair(struct hearing *hearing, const struct pair *pair)
{
	struct finding finding =
		finding_on(hearing, ITEM_PEER, pair->fault ? NAN : pair->below_pct);
	const json_t *row = pair->fault ? pair->fault : pair->push.row;
	double from = get_number(pair->gpu->gpu, "index");
	double to = get_number(pair->peer->gpu, "index");

	finding.verdict = pair->verdict;
	finding.command = "peer";
	finding.peer = (pair->gpu == hearing->evidence ? pair->peer : pair->gpu)->gpu;
	if (pair->fault) {
		finding.limit.warn = finding.limit.fail = NAN;
		finding.diagnosis = diagnosis(CAUSE_PEER_DATA, "%s", get_text(row, "reason"));
		finding_add(hearing, finding, "a %s by GPU %g with GPU %g %s",
			    get_text(row, "direction"), from, to,
			    has_text(row, "status", "timeout") ? "hung" : "gave wrong data");
	} else if (pair->verdict == VERDICT_UNKNOWN) {
		finding_missing(hearing, ITEM_PEER, pair->error ? pair->error : pair->push.failure);
	} else if (pair->under_ceiling) {
		finding.value = below_ceiling_pct(pair);
		finding.limit.warn = BELOW_CEILING_PCT;
		finding.diagnosis = diagnose_peer(&pair->push);
		finding.diagnosis.excuses = true;
		finding_add(hearing, finding,
			    "GPU %g to GPU %g is %.1f%% below its ceiling of %.0f GB/s", from, to,
			    finding.value, get_number(row, "ceiling_gbps"));
	} else {
		finding.attempts = pair->push.attempts;
		finding.diagnosis = diagnose_peer(&pair->push);
		/* Off NVLink, the pair shares its way with GPUs that may be at work. */
		finding.diagnosis.excuses = hearing->crowded && !is_nvlink(&pair->push);
		finding_add(hearing, finding, "GPU %g to GPU %g is %.1f%% below like pairs", from,
			    to, pair->below_pct);
	}
}

/* Whether it has NVLinks to several GPUs, which a bridge between two cards does not give. */
static bool is_on_fabric(const struct pairs *pairs, const struct evidence *evidence)
{
	unsigned peers = 0;

	for (size_t i = 0; i < pairs->count; i++)
		peers += pairs->items[i].gpu == evidence && is_nvlink(&pairs->items[i].push);
	return peers > 1;
}

/*
 * The pairs of a GPU that has lost NVLinks are all like one another, so its best is set against the
 * best of like GPUs that have them. That proves nothing if its partner may be out of the run, or if
 * a card may simply have no bridge.
 */
static struct finding weigh_best_pair(const struct hearing *hearing, const struct pairs *pairs)
{
	const struct evidence *own = hearing->evidence;
	const struct rate *best = &own->rates[RATE_PEER];
	json_auto_t *rates = json_array();
	size_t alike = 0;
	size_t on_fabric = 0;

	for (size_t i = 0; i < hearing->dossier->count; i++) {
		const struct evidence *other = &hearing->dossier->gpus[i];

		if (!evidence_is_sound(other) || !gpus_are_alike(own->gpu, other->gpu))
			continue;
		alike++;
		on_fabric += is_on_fabric(pairs, other);
		if (other != own && is_nvlink(&other->rates[RATE_PEER]))
			json_array_append_new(rates, json_real(other->rates[RATE_PEER].gbps));
	}

	struct finding finding = finding_on(hearing, ITEM_PEER,
					    fmax(100 * (1 - best->gbps / reference_of(rates)), 0));

	finding.attempts = best->attempts;
	finding.diagnosis = diagnose_peer(best);
	finding.diagnosis.excuses = !hearing->all_paired || 2 * on_fabric <= alike;
	if (finding.diagnosis.excuses && finding.verdict == VERDICT_FAIL)
		finding.verdict = VERDICT_WARN;
	finding.command = "peer";
	finding.everyone = true;
	return finding;
}

void judge_pairs(struct hearing *hearing, const struct pairs *pairs)
{
	const struct evidence *own = hearing->evidence;
	const struct pair *worst = NULL;
	bool paired = false;

	for (size_t i = 0; i < pairs->count; i++) {
		const struct pair *pair = &pairs->items[i];

		if (pair->gpu != own && pair->peer != own)
			continue;
		paired = true;
		if ((pair->verdict == VERDICT_PASS || culprit(hearing, pairs->bad, pair) == own) &&
		    is_worse(pair, worst))
			worst = pair;
	}
	if (!paired)
		return;

	struct finding best = weigh_best_pair(hearing, pairs);

	if (best.verdict > (worst ? worst->verdict : VERDICT_PASS))
		finding_add(hearing, best, "its best pair is %.1f%% below those of like GPUs",
			    best.value);
	else if (worst)
		report_pair(hearing, worst);
	else
		finding_pass(hearing, ITEM_PEER);
}
