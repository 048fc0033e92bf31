/* Whether a GPU's fault is its own, its node's, or that of the same slot in every node. */
#include <math.h>

#include "base/alloc.h"
#include "base/stats.h"
#include "judge/engine/blame.h"
#include "judge/engine/steps.h"
#include "judge/rules/reference.h"
#include "report/load.h"

#define LEAST_FOR_SLOT 3

/* The GPU of one host in one slot. Slots are the ends from 0, and hosts follow them. */
struct seat {
	size_t ends[2];
	const struct rate *rate;
};

static int compare_seats(const void *left, const void *right, void *side)
{
	return ORDER(((const struct seat *)left)->ends[*(size_t *)side],
		     ((const struct seat *)right)->ends[*(size_t *)side]);
}

/* These have one end, which is at fault. A GPU that is far behind even them has a fault of its own.
 */
static void excuse(const struct seat *seats, size_t count, struct limit limit, enum scope scope,
		   enum scope *scopes)
{
	autofree double *values = xcalloc(count, sizeof(*values));

	for (size_t i = 0; i < count; i++)
		values[i] = seats[i].rate->value;

	double typical = stats_upper_median(values, count);

	for (size_t i = 0; i < count; i++)
		if (!(pct_below(values[i], typical) >= fmax(limit.warn, limit.fail)))
			scopes[seats[i].rate->gpu->number] = scope;
}

/*
 * Half the limit is enough to count as slow here. Otherwise a node that is right at the limit
 * would seem to have some bad GPUs and some good ones.
 */
static void explain_series(struct rate *const *rates, size_t count, const struct fault *worst,
			   enum scope *scopes)
{
	scoped(graph_free) struct graph graph = graph_new(REPORT_GPU_LIMIT + count);
	autofree struct seat *seats = xcalloc(count, sizeof(*seats));
	double slow_pct = fmin(worst->limit.warn, worst->limit.fail) / 2;
	size_t host = REPORT_GPU_LIMIT;

	for (size_t i = 0; i < count; i++) {
		size_t slot = (size_t)fmin(fmax(rates[i]->gpu->index, 0), REPORT_GPU_LIMIT - 1);

		host += i && rates[i]->gpu->run->host != rates[i - 1]->gpu->run->host;
		seats[i] = (struct seat){ { slot, host }, rates[i] };
		graph.ends[slot].least = LEAST_FOR_SLOT;
		graph_add(&graph, slot, host,
			  pct_below(rates[i]->value, worst->standard.value) >= slow_pct);
	}
	blame(&graph);
	/* Where both are at fault, the node wins. */
	for (size_t side = 0; side < 2; side++) {
		qsort_r(seats, count, sizeof(*seats), compare_seats, &side);
		each_group(first, end, count, seats[first].ends[side] == seats[end].ends[side])
			if (blame_of(&graph, seats[first].ends[side],
				     seats[first].ends[1 - side]) == BLAME_THIS)
				excuse(seats + first, end - first, worst->limit,
				       side ? SCOPE_NODE : SCOPE_SLOT, scopes);
	}
}

void explain_outliers(struct judgement *judgement)
{
	autofree enum scope *scopes = xcalloc(judgement->fleet.gpu_count, sizeof(*scopes));
	struct rate **rates = judgement->rates;

	each_group(first, end, judgement->rate_count, is_same_series(rates[first], rates[end])) {
		const struct fault *worst = NULL;

		for (size_t i = first; i < end; i++) {
			const struct fault *fault = fault_numbered(judgement, rates[i]->faults[0]);

			scopes[rates[i]->gpu->number] = SCOPE_OWN;
			if (fault && !fault->partner &&
			    !(worst && worst->standard.value >= fault->standard.value))
				worst = fault;
		}
		if (worst)
			explain_series(rates + first, end - first, worst, scopes);
		for (size_t i = first; worst && i < end; i++)
			if (rates[i]->faults[0])
				judgement->faults[rates[i]->faults[0] - 1].scope =
					scopes[rates[i]->gpu->number];
	}
	/* A rate can have a fault against its node and another against the fleet. The gravest
	 * counts. */
	array_each(fault, judgement->faults, judgement->fault_count)
		if (fault->rate)
			fault->stands &=
				fault ==
				fault_numbered(judgement,
					       fault->rate->faults[fault->rule->looks_back]);
}

static int compare_kinds(const struct fault *a, const struct fault *b)
{
	int order = ORDER(a->host, b->host);

	order = order ? order : ORDER(a->rule, b->rule);
	order = order ? order : ORDER(a->verdict, b->verdict);
	return order ? order : ORDER(a->cause, b->cause);
}

static int compare_faults(const void *left, const void *right)
{
	const struct fault *a = *(const struct fault *const *)left;
	const struct fault *b = *(const struct fault *const *)right;

	return compare_kinds(a, b) ? compare_kinds(a, b) : ORDER(a->card, b->card);
}

void find_shared(struct judgement *judgement)
{
	autofree struct fault **faults = xcalloc(judgement->fault_count, sizeof(void *));
	size_t count = 0;

	array_each(fault, judgement->faults, judgement->fault_count)
		if (fault->stands && fault->gpu && fault->scope != SCOPE_SLOT)
			faults[count++] = fault;
	qsort(faults, count, sizeof(void *), compare_faults);
	each_group(first, end, count, !compare_kinds(faults[first], faults[end])) {
		double all = fmax((double)judgement->fleet.hosts[faults[first]->host].present,
				  faults[first]->run->visible.value);
		double cards = 0;

		for (size_t i = first; i < end; i++)
			cards += i == first || faults[i]->card != faults[i - 1]->card;
		for (size_t i = first; cards > 1 && cards >= all && i < end; i++)
			faults[i]->scope = SCOPE_NODE;
	}
}
