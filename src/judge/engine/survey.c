/* What sound GPUs reach: the references of every rate. One rule serves a node and a fleet. */
#include <math.h>

#include "base/alloc.h"
#include "base/stats.h"
#include "judge/engine/steps.h"
#include "judge/rules/answer.h"

/* An outlier is this many robust standard deviations below the rest. */
#define OUTLIER_SIGMAS 3
#define TOP_QUANTILE 0.875

/* The upper of two, so that of two GPUs, or of two equal halves, the slower stands out. */
static double rank(const double *values, size_t count, double fraction)
{
	double last = (double)count - 1;

	return stats_quantile(values, count, ceil(fraction * last) / fmax(last, 1));
}

/* One bad end of four spoils half of the pairs, and all SMs of a model do the very same work. */
struct reference reference_from(const double *values, size_t count, enum rate_kind kind)
{
	double median = stats_upper_median(values, count);
	double usual = kind == RATE_PEER ? 0.75 : kind == RATE_COMPUTE ? TOP_QUANTILE : 0.5;

	if (!count)
		return (struct reference){ 0 };
	return (struct reference){
		.usual = rank(values, count, usual),
		.top = rank(values, count, TOP_QUANTILE),
		.noise_pct = count < LEAST_FOR_SPREAD
				     ? NAN
				     : (100 * OUTLIER_SIGMAS * stats_sigma(values, count, median) /
					median),
	};
}

static void hold_together(struct rate **rates, size_t count, enum basis basis)
{
	autofree double *values = xcalloc(count, sizeof(*values));

	for (int ecc = 0; ecc < 2; ecc++) {
		const struct rate *last = NULL;
		size_t members = 0;

		for (size_t i = 0; i < count; i++)
			if (is_sound(rates[i]->gpu) && (!ecc || pays_for_ecc(rates[i]->gpu)))
				values[members++] = (last = rates[i])->value;

		struct reference known = reference_from(values, members, rates[0]->of->kind);

		for (size_t i = 0; i < count; i++)
			if (pays_for_ecc(rates[i]->gpu) == ecc && (members > 1 || last != rates[i]))
				rates[i]->references[basis] = known;
	}
}

static int compare_cases(const struct rate *a, const struct rate *b)
{
	int order = ORDER(a->gpu->model, b->gpu->model);

	if (order || a->of == b->of)
		return order;
	return a->of->table != b->of->table ? strcmp(a->of->table, b->of->table)
					    : strverscmp(a->of->label, b->of->label);
}

static bool is_switched(const struct pair *pair)
{
	return pair->gpu->model == pair->peer->model &&
	       (is_on_switch(pair->gpu) || is_on_switch(pair->peer));
}

/*
 * A switch gives every pair the same. In a mesh pairs have more or fewer links by design, and over
 * PCIe they differ by where their paths meet.
 */
static int compare_routes(const struct pair *a, const struct pair *b)
{
	int order = ORDER(a->peer->model, b->peer->model);

	order = order ? order : ORDER(is_switched(a), is_switched(b));
	if (order || is_switched(a))
		return order;
	order = strcmp(a->route, b->route);
	order = order ? order : strcmp(a->junction, b->junction);
	order = order ? order : ORDER(a->junction_depth, b->junction_depth);
	order = order ? order : ORDER(a->nvlinks, b->nvlinks);
	return order ? order : ORDER(a->ceiling_gbps, b->ceiling_gbps);
}

/* Across hosts a pair is known by its GPUs, and a shared uplink by how many share it. */
static int compare_in_fleet(const void *left, const void *right)
{
	const struct rate *a = *(const struct rate *const *)left;
	const struct rate *b = *(const struct rate *const *)right;
	int order = compare_cases(a, b);

	order = order ? order : ORDER(!a->pair, !b->pair);
	if (!order && a->pair) {
		order = ORDER(a->gpu->index, b->gpu->index);
		return order ? order : ORDER(a->pair->peer->index, b->pair->peer->index);
	}
	return order || a->of->kind != RATE_TOGETHER ? order
						     : ORDER(value_of(a->gpu, FACT_UPLINK_SHARERS),
							     value_of(b->gpu, FACT_UPLINK_SHARERS));
}

/* In a node, a link in a lesser slot is another kind of link, and has a finding of its own. */
static int compare_in_node(const void *left, const void *right)
{
	const struct rate *a = *(const struct rate *const *)left;
	const struct rate *b = *(const struct rate *const *)right;
	int order = a->pair && b->pair ? compare_cases(a, b) : compare_in_fleet(left, right);

	if (order || !(a->of->kind & (RATE_LINK | RATE_TOGETHER | RATE_PEER)))
		return order;
	return a->pair && b->pair
		       ? compare_routes(a->pair, b->pair)
		       : ORDER(value_of(a->gpu, FACT_LINK_GBPS), value_of(b->gpu, FACT_LINK_GBPS));
}

/* Then by card, the newest first. */
static int compare_in_time(const void *left, const void *right)
{
	const struct gpu_facts *a = (*(const struct rate *const *)left)->gpu;
	const struct gpu_facts *b = (*(const struct rate *const *)right)->gpu;
	int order = compare_in_fleet(left, right);

	order = order ? order : ORDER(a->card, b->card);
	return order ? order : ORDER(a->number, b->number);
}

/* Rates that another process may have disturbed must neither fail a GPU nor move a median. */
static bool is_usable(const struct gpu_facts *gpu)
{
	return *gpu->name && !*gpu->busy && !gpu->flaw;
}

/* Of its pairs, a baseline has only the best, which means something only if all could be tried. */
static void hold_to_baseline(struct rate *rate)
{
	const struct gpu_facts *gpu = rate->gpu;
	bool comparable = rate->fact && rate->value == value_of(gpu, rate->fact) &&
			  (!rate->pair || all_are_paired(gpu->run));
	double before = comparable ? baseline_rate(gpu, rate->fact) : 0;

	rate->references[BASIS_BASELINE] = (struct reference){ before, before, NAN };
}

static void survey_run(struct judgement *judgement, const struct run *run)
{
	const size_t start = judgement->rate_count;

	array_each(gpu, run->gpus, run->count) {
		array_each(rate, gpu->rates, gpu->rate_count) {
			if (!is_usable(gpu) || (rate->pair && !is_usable(rate->pair->peer)))
				continue;
			hold_to_baseline(rate);
			judgement->rates =
				array_grow(judgement->rates, judgement->rate_count, sizeof(void *));
			judgement->rates[judgement->rate_count++] = rate;
		}
	}
	if (judgement->rate_count == start)
		return;

	struct rate **rates = judgement->rates + start;
	size_t count = judgement->rate_count - start;

	qsort(rates, count, sizeof(void *), compare_in_node);
	each_group(first, end, count, !compare_in_node(&rates[first], &rates[end]))
		hold_together(rates + first, end - first, BASIS_NODE);
}

/* These are a card's, the newest first. The top keeps a slow decline from going unnoticed. */
static void hold_to_past(struct rate **rates, size_t count)
{
	autofree double *values = xcalloc(count, sizeof(*values));
	struct rate *newest = rates[0];
	const struct run *now = newest->gpu->run;
	struct reference *past = &newest->references[BASIS_EARLIER];
	size_t earlier = 0;

	for (size_t i = 0; i < count; i++) {
		const struct run *then = rates[i]->gpu->run;
		/* A report can be read twice, as through a link named latest.json. */
		bool is_copy = then->started == now->started && then->rate_sum == now->rate_sum;

		rates[i]->newest = newest;
		if (is_copy || then->dating != now->dating ||
		    (pays_for_ecc(newest->gpu) && !pays_for_ecc(rates[i]->gpu)))
			continue;
		values[earlier++] = rates[i]->value;
		if (earlier == 1)
			*past = (struct reference){ .usual = rates[i]->value,
						    .noise_pct = hypot(rates[i]->spread_pct,
								       newest->spread_pct) };
	}
	past->top = earlier ? rank(values, earlier, TOP_QUANTILE) : 0;
}

/* A pair is listed under the route on which it is fastest in any host. */
static void hold_to_fleet(struct store *store, struct rate **rates, size_t count)
{
	const struct rate *best = rates[0];
	bool several_hosts = false;
	bool several_runs = false;

	for (size_t i = 0; i < count; i++) {
		several_hosts |= rates[i]->gpu->run->host != rates[0]->gpu->run->host;
		several_runs |= rates[i]->gpu->run != rates[0]->gpu->run;
		best = rates[i]->value > best->value ? rates[i] : best;
	}

	const struct pair *pair = best->pair;
	const char *route = pair ? store_text(store, " %s%s%s", pair->route,
					      *pair->junction ? " " : "", pair->junction)
				 : "";

	for (size_t i = 0; i < count; i++) {
		rates[i]->route = route;
		rates[i]->met_other_host = several_hosts;
		several_runs &= !compare_in_node(&rates[0], &rates[i]);
	}
	if (several_hosts || several_runs)
		hold_together(rates, count, BASIS_FLEET);
}

/*
 * A host that used another size or command than all the rest agrees with itself. These are
 * of one model, or one table of it. `met` has a flag for each card, and is left as zeros.
 */
static void find_loners(struct rate **rates, size_t count, bool *met)
{
	bool several_hosts = false;

	for (size_t i = 0; i < count; i++) {
		several_hosts |= rates[i]->gpu->run->host != rates[0]->gpu->run->host;
		met[rates[i]->gpu->card] |= rates[i]->met_other_host;
	}
	for (size_t i = 0; i < count; i++)
		rates[i]->stands_apart |= several_hosts && !met[rates[i]->gpu->card];
	for (size_t i = 0; i < count; i++)
		met[rates[i]->gpu->card] = false;
}

static int compare_series(const struct rate *a, const struct rate *b)
{
	int order = compare_cases(a, b);

	return order || a->route == b->route ? order : strcmp(a->route, b->route);
}

bool is_same_series(const struct rate *a, const struct rate *b)
{
	return !compare_series(a, b);
}

static int compare_for_tables(const void *left, const void *right)
{
	const struct rate *a = *(const struct rate *const *)left;
	const struct rate *b = *(const struct rate *const *)right;
	int order = compare_series(a, b);

	order = order ? order : ORDER(a->gpu->run->host, b->gpu->run->host);
	order = order ? order : ORDER(a->gpu->index, b->gpu->index);
	order = order ? order : ORDER(a->gpu->card, b->gpu->card);
	return order ? order : ORDER(a->pair, b->pair);
}

void survey_rates(struct judgement *judgement)
{
	struct fleet *fleet = &judgement->fleet;
	autofree bool *met = xcalloc(fleet->card_count, sizeof(*met));
	size_t count = 0;

	for (size_t i = 0; i < fleet->run_count; i++)
		survey_run(judgement, fleet->runs[i]);
	if (!judgement->rate_count)
		return;

	struct rate **rates = judgement->rates;

	qsort(rates, judgement->rate_count, sizeof(void *), compare_in_time);
	each_group(first, end, judgement->rate_count,
		   rates[first]->gpu->card == rates[end]->gpu->card &&
			   !compare_in_fleet(&rates[first], &rates[end])) {
		hold_to_past(rates + first, end - first);
		if (!fleet->cards[rates[first]->gpu->card].gone)
			rates[count++] = rates[first];
	}
	judgement->rate_count = count;
	each_group(first, end, count, !compare_in_fleet(&rates[first], &rates[end]))
		hold_to_fleet(&fleet->store, rates + first, end - first);
	each_group(first, end, count, rates[first]->gpu->model == rates[end]->gpu->model)
		find_loners(rates + first, end - first, met);
	each_group(first, end, count,
		   rates[first]->gpu->model == rates[end]->gpu->model &&
			   rates[first]->of->table == rates[end]->of->table)
		find_loners(rates + first, end - first, met);
	qsort(rates, count, sizeof(void *), compare_for_tables);
}
