/* The NVLinks of a GPU, and the transfers between two. */
#include <math.h>

#include "base/alloc.h"
#include "judge/rules/answer.h"

/* A board of this many that has no NVLink at all was not partitioned that way. */
#define WHOLE_BOARD 8
/* Since the A100, a board of eight has switches, and a mesh is of four. */
#define WHOLE_MESH 4
/* Of what its NVLinks carry. No other route gives a pair this much. */
#define SURELY_NVLINK_SHARE 0.5

bool is_paired(const struct gpu_facts *gpu)
{
	return (gpu->finished || gpu->run->kind == RUN_OTHER) && !*gpu->busy;
}

bool all_are_paired(const struct run *run)
{
	array_each(gpu, run->gpus, run->count)
		if (!is_paired(gpu))
			return false;
	return run_gpu_total(run) == (double)run->count;
}

/* Why a GPU may have fewer links by design, or NULL. `others` is the most that a sibling has. */
static const char *nvlinks_exemption(const struct subject *subject, double links, double others)
{
	const struct gpu_facts *gpu = subject->gpu;
	const struct profile *profile = gpu->profile;
	double total = run_gpu_total(subject->run);
	bool on_board = !profile->bridged && fmax(profile->nvlinks, others) > 0;

	if (gpu->slice || (total < 2 && (links == 0 || !subject->run->narrowed)))
		return "it is the only GPU, or a slice of one";
	if (links == 0 && value_of(gpu, FACT_CONFIDENTIAL) > 0)
		return "confidential computing turns NVLink off";
	if (links == 0 && !on_board)
		return "it has no NVLink bridge";
	/* A virtual machine that gets part of a mesh loses the links to the rest. */
	if (value_of(gpu, FACT_NVLINK_PEERS) > 0 && !profile->bridged &&
	    total < (profile->major > 7 ? WHOLE_MESH : WHOLE_BOARD) &&
	    links < fmax(profile->nvlinks, others))
		return "the machine has only part of a board";
	return NULL;
}

static double sibling_nvlinks(const struct subject *subject)
{
	return others_most(subject, FACT_NVLINKS);
}

/* In its baseline or, if it has lost some since, earlier in the run. */
static double earlier_nvlinks(const struct subject *subject)
{
	const struct gpu_facts *gpu = subject->gpu;
	const struct gpu_facts *before = in_baseline(gpu);
	double at_first = value_of(gpu, FACT_MOST_NVLINKS);

	return fmax(before ? value_of(before, FACT_NVLINKS) : 0,
		    at_first > value_of(gpu, FACT_NVLINKS) ? at_first : 0);
}

double expected_nvlinks(const struct subject *subject)
{
	return fmax(fmax(sibling_nvlinks(subject), earlier_nvlinks(subject)),
		    subject->gpu->profile->nvlinks);
}

/* Clouds do that for a part of a board. */
bool has_nvlink_turned_off(const struct subject *subject)
{
	double board = subject->gpu->profile->board;

	return value_of(subject->gpu, FACT_NVLINKS) + sibling_nvlinks(subject) +
			       earlier_nvlinks(subject) ==
		       0 &&
	       run_gpu_total(subject->run) < (board > 0 ? board : WHOLE_BOARD);
}

void judge_nvlinks(const struct subject *subject, struct answer *answer)
{
	const struct gpu_facts *gpu = subject->gpu;
	double links = value_of(gpu, FACT_NVLINKS);
	double others = sibling_nvlinks(subject);
	double earlier = earlier_nvlinks(subject);
	double expected = expected_nvlinks(subject);
	/* A virtual machine may hide them all. The pairs then show what they carry. */
	bool shown_by_peers = others + earlier == 0 &&
			      value_of(gpu, FACT_BEST_PAIR) >
				      SURELY_NVLINK_SHARE * expected * gpu->profile->nvlink_gbps;

	found(answer, links, "%g of its NVLinks %s up", links, links == 1 ? "is" : "are");
	because(answer, CAUSE_PEER_LINK, "%s %g",
		expected == others                             ? "other GPUs of its model have"
		: expected == value_of(gpu, FACT_MOST_NVLINKS) ? "earlier in the run it had"
		: expected == earlier                          ? "in the baseline it had"
							       : "its model has",
		expected);
	answer->readings = gpu->facts[FACT_NVLINKS].readings;
	if (!subject->limit.given && links >= earlier)
		answer->inapplicable = nvlinks_exemption(subject, links, others);
	if (gpu->facts[FACT_NVLINKS].state == FACT_NOT_GATHERED)
		answer->inapplicable = "the version that wrote the report did not gather it";
	else if (gpu->facts[FACT_NVLINKS].state == FACT_ABSENT &&
		 (has_nvlink_turned_off(subject) || shown_by_peers))
		answer->inapplicable = "this GPU or its driver has no figure for it";
	else if (!is_known(gpu, FACT_NVLINKS))
		found_nothing(
			answer, "NVML does not tell of its NVLinks", CAUSE_NO_SENSORS,
			"it should have some, and no transfer to a peer shows that they work");
	else if (is_known(gpu, FACT_FEWEST_NVLINKS) && links >= subject->limit.fail &&
		 value_of(gpu, FACT_FEWEST_NVLINKS) < links)
		found(answer, NAN, "only %g of its NVLinks were up for a part of the run",
		      value_of(gpu, FACT_FEWEST_NVLINKS));
}

void judge_nvlink_errors(const struct subject *subject, struct answer *answer)
{
	double rise = value_of(subject->gpu, FACT_NEW_LINK_ERRORS);

	found(answer, rise, "NVLink errors rose by %.0f", rise);
	because(answer, CAUSE_PEER_LINK, "nvidia-smi nvlink -e has them link by link");
}

/* Whether its NVLinks lead to every other GPU of the run. */
static bool reaches_all(const struct subject *subject, const struct gpu_facts *gpu)
{
	return is_on_switch(gpu) ||
	       (value_of(gpu, FACT_NVLINKS) > 0 &&
		value_of(gpu, FACT_NVLINK_PEERS) >= run_gpu_total(subject->run) - 1);
}

bool is_off_nvlink(const struct subject *subject)
{
	const struct pair *pair = subject->pair;

	return pair->nvlinks == 0 && !is_on_switch(pair->gpu) && !is_on_switch(pair->peer);
}

/* Off NVLink, routes that look the same may not be. */
bool has_doubtful_route(const struct subject *subject)
{
	return subject->standard.basis == BASIS_NODE && is_off_nvlink(subject) &&
	       !subject->gpu->located;
}

bool crosses_sockets(const struct subject *subject)
{
	return subject->pair->crosses_nodes;
}

void diagnose_pair(const struct subject *subject, struct answer *answer)
{
	const struct pair *pair = subject->pair;

	because(answer, is_off_nvlink(subject) ? CAUSE_PEER_PCIE : CAUSE_PEER_LINK,
		"it gets %.4g %s, and its route is %s",
		subject->rate ? rate_figure(subject->rate->of, subject->rate->value)
			      : pair->push.value,
		subject->rate ? subject->rate->of->unit : "GB/s", pair->route);
	if (is_off_nvlink(subject))
		diagnose_settings(subject, answer, false);
	/* Other GPUs may share a route over PCIe. */
	answer->excused = (is_off_nvlink(subject) && subject->others_may_run) ||
			  (pair->staged && !pair->refused);
}

void judge_pair_rate(const struct subject *subject, struct answer *answer)
{
	const struct pair *pair = subject->pair;
	/* Whatever its route, a pair should come near the slower of its host links. */
	double ceiling = pair->ceiling_gbps > 0 ? pair->ceiling_gbps
						: fmin(value_of(pair->gpu, FACT_LINK_GBPS),
						       value_of(pair->peer, FACT_LINK_GBPS));

	if (pair->push.state != FACT_KNOWN)
		return;
	if (pair->staged)
		answer->inapplicable = "there is no peer access";
	else if (ceiling == 0 || value_of(pair->gpu, FACT_CONFIDENTIAL) > 0)
		found_fault(answer, FAULT_NONE, "its route has no known rate");
	else
		found(answer, 100 * pair->push.value / ceiling,
		      "GPU %g to GPU %g gets %.0f%% of its ceiling of %.0f GB/s", pair->gpu->index,
		      pair->peer->index, 100 * pair->push.value / ceiling, ceiling);
	diagnose_pair(subject, answer);
}

void found_broken_pair(struct answer *answer, const struct pair *pair)
{
	const struct failure *failure = pair->failure;

	found_fault(answer, FAULT_MAJOR, "a %s by GPU %g with GPU %g %s", failure->table,
		    pair->gpu->index, pair->peer->index,
		    failure->status == STATUS_CORRUPT   ? "gave wrong data"
		    : failure->status == STATUS_TIMEOUT ? "hung twice"
							: "had an uncorrectable error");
	because(answer, CAUSE_PEER_DATA, "%s", failure->reason);
}

/* Only a check has the second tries and the states of the links that a broken pair takes. */
const char *unless_not_checked(const struct subject *subject)
{
	return subject->rate || subject->run->kind & RUN_CHECK ? NULL : "this run does not test it";
}

void judge_pair(const struct subject *subject, struct answer *answer)
{
	const struct pair *pair = subject->pair;

	if (subject->rate) {
		judge_against(subject, answer);
	} else if (pair->failure && (failure_is_fault(pair->failure) || pair->hangs > 1)) {
		found_broken_pair(answer, pair);
		answer->readings = 2;
	} else if (pair->push.state == FACT_KNOWN) {
		found_fault(answer,
			    major_if(pair->staged && reaches_all(subject, pair->gpu) &&
				     reaches_all(subject, pair->peer) &&
				     value_of(pair->gpu, FACT_CONFIDENTIAL) == 0),
			    "GPU %g has no peer access to GPU %g, though their NVLinks are up",
			    pair->gpu->index, pair->peer->index);
		diagnose_pair(subject, answer);
	}
}
