/* A GPU's rates against those of its model, in its own node or in a baseline. */
#include <math.h>
#include <stdio.h>

#include "judge/rules/answer.h"
#include "judge/rules/cohort.h"

const char *unless_alone(const struct subject *subject)
{
	for (size_t i = 0; i < subject->node->count; i++)
		if (cohort_has(subject->gpu, &subject->node->gpus[i]) &&
		    subject->node->gpus[i].index != subject->gpu->index)
			return NULL;
	return "the node has no other sound and idle GPU of its model";
}

const char *unless_no_baseline(const struct subject *subject)
{
	return subject->criteria->has_baseline ? NULL : "there is no baseline";
}

static bool crosses_link(enum fact_id rate)
{
	return rate == FACT_UPLOAD || rate == FACT_DOWNLOAD;
}

/* Keeps whichever rate is furthest below its reference. A reference of 0 is none. */
static void weigh(const struct subject *subject, struct answer *answer, enum fact_id rate,
		  double reference, const char *whose)
{
	const struct gpu_facts *gpu = subject->gpu;
	double below = 100 * (1 - value_of(gpu, rate) / reference);

	if (reference == 0 || !is_known(gpu, rate) || fmax(below, 0) <= answer->value)
		return;
	found(answer, fmax(below, 0), "%s is %.1f%% below %s",
	      rate == FACT_BEST_PAIR ? "its best pair" : cohort_rate_name(rate), below, whose);
	answer->readings = gpu->facts[rate].readings;
	answer->excused = false;
	if (rate == FACT_BEST_PAIR) {
		because(answer, CAUSE_PEER_LINK, "it gets %.1f GB/s", value_of(gpu, rate));
	} else if (crosses_link(rate)) {
		diagnose_link(subject, answer);
	} else {
		diagnose_device(gpu, answer);
	}
}

/*
 * In a node, a link in a lesser slot is another kind of link, and has a finding of its own. No
 * fault makes a GPU faster, so one that would fail against the best fails, however many are like
 * it.
 */
void judge_against_node(const struct subject *subject, struct answer *answer)
{
	const struct gpu_facts *gpu = subject->gpu;

	for (const enum fact_id *rate = subject->rule->needs; *rate; rate++) {
		cohort_filter *filter = crosses_link(*rate) ? has_same_link : NULL;
		double median = cohort_median(subject->node, gpu, *rate, filter);
		double best = cohort_most(subject->node, gpu, *rate, filter);
		double share = 1 - subject->limit.fail / 100;
		bool behind = value_of(gpu, *rate) <= share * best &&
			      value_of(gpu, *rate) > share * median;

		weigh(subject, answer, *rate, behind ? best : median,
		      behind ? "the best GPU of its model" : "other GPUs of its model");
	}
	if (isnan(answer->value))
		answer->inapplicable =
			"no other GPU of its model has the same link and size of transfer";
}

static bool any_has(const struct node_facts *node, const struct gpu_facts *gpu)
{
	for (enum fact_id rate = FACT_COPY; rate <= FACT_DOWNLOAD; rate++)
		if (cohort_earlier(node, gpu, rate) > 0)
			return true;
	return false;
}

void judge_against_baseline(const struct subject *subject, struct answer *answer)
{
	const struct node_facts *baseline = &subject->criteria->baseline;
	const struct gpu_facts *gpu = subject->gpu;
	const enum fact_id *rate = subject->rule->needs;
	bool links = crosses_link(*rate);

	for (; *rate; rate++)
		weigh(subject, answer, *rate, cohort_earlier(baseline, gpu, *rate), "the baseline");
	if (links && all_are_paired(subject))
		weigh(subject, answer, FACT_BEST_PAIR,
		      cohort_earlier(baseline, gpu, FACT_BEST_PAIR), "the baseline");
	if (!isnan(answer->value))
		return;
	if (any_has(baseline, gpu))
		answer->inapplicable = "the baseline has no such rate";
	else
		found_nothing(
			answer, "it cannot be set against the baseline", CAUSE_UNLIKE_BASELINE,
			"the baseline has no GPU of this model that was measured at the same size");
}
