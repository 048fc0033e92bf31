/* Collectives through NCCL. Across nodes, the engine says which node is at fault. */
#include <math.h>

#include "base/alloc.h"
#include "judge/rules/answer.h"

/* Of L2, which grows with the rate. Smaller collectives are far from the published figures. */
#define LARGE_L2_MULTIPLE 16
/* Beyond so many ranks, each needs about a further MiB to keep the ring full. */
#define MANY_RANKS 128
#define LARGEST_BYTES (8 * GIB)
/* Without NVLink, the ranks of a node share the ways that a pair has to itself. */
#define PCIE_SHARE 0.4

/* That of the subject, or else the node's own all-reduce or, without one, its first. Or NULL. */
static const struct rank_group *group_of(const struct subject *subject)
{
	const struct rank_group *first = NULL;

	array_each(group, subject->run->groups, subject->run->group_count)
		if (!group->hosts.count && (!first || group->traffic == TRAFFIC_ALL_REDUCE))
			first = group;
	return subject->group ? subject->group : first;
}

const char *unless_no_collective(const struct subject *subject)
{
	const struct run *run = subject->run;
	const struct rank_group *group = group_of(subject);

	if (!(run->kind & RUN_CHECK))
		return group ? NULL : "this run does not test it";
	if (run->node.collectives == FACT_NOT_GATHERED)
		return "the version that wrote the report did not gather it";
	if (run->count < 2 || run->failure)
		return run->failure ? "the run did not finish" : "one GPU";
	if (!group || group->failure.status != STATUS_SKIPPED)
		return NULL;
	return strstr(group->failure.reason, "NCCL is not installed") ? "NCCL is not installed"
								      : group->failure.reason;
}

static bool all_were_idle(const struct run *run)
{
	array_each(gpu, run->gpus, run->count)
		if (*gpu->busy || !gpu->seen_idle)
			return false;
	return true;
}

/* An error may be that of the installation, and so may a start that takes long for all ranks. */
static void found_broken_group(const struct subject *subject, const struct rank_group *group,
			       struct answer *answer)
{
	const struct failure *failure = &group->failure;
	const bool hung = failure->status == STATUS_TIMEOUT &&
			  (group->had_begun || !isnan(group->gpu_at_fault));
	autofree char *who = xstrdup(group->host_at_fault);

	if (!isnan(group->gpu_at_fault))
		text_add(&who, ", ", "GPU %g", group->gpu_at_fault);
	found_fault(answer, FAULT_MAJOR, "the %s %s%s%s", group->op,
		    failure->status == STATUS_CORRUPT ? "gave wrong data"
		    : hung                            ? "hung"
						      : "did not finish",
		    *who ? " on " : "", who);
	because(answer, CAUSE_COLLECTIVE, "%s", failure->reason);
	answer->excused = !failure_is_fault(failure) &&
			  !(hung && subject->purpose != FOR_CLOSING && all_were_idle(subject->run));
}

void judge_collective(const struct subject *subject, struct answer *answer)
{
	const struct rank_group *worst = group_of(subject);

	array_each(group, subject->run->groups, subject->run->group_count)
		if (!subject->group && !group->hosts.count &&
		    worst->failure.status != STATUS_CORRUPT && group->failure.status != STATUS_OK)
			worst = group;
	if (worst && worst->failure.status != STATUS_OK)
		found_broken_group(subject, worst, answer);
	else if (worst && worst->rate.state == FACT_KNOWN)
		found_fault(answer, FAULT_NONE, "every element was right");
}

/* A board whose NVLinks are off, or that has lost some, has a finding of its own. */
static bool has_all_nvlinks(const struct run *run)
{
	array_each(gpu, run->gpus, run->count)
		if (gpu->model != run->gpus->model || value_of(gpu, FACT_CONFIDENTIAL) > 0 ||
		    (is_known(gpu, FACT_NVLINKS) &&
		     value_of(gpu, FACT_NVLINKS) < gpu->profile->nvlinks))
			return false;
	return true;
}

static struct expectation expectation_of(const struct run *run, const struct rank_group *group)
{
	const double nodes = strcmp(group->transport, "nvlink") ? (double)group->hosts.count : 1;
	const double gpus = group->ranks / fmax(nodes, 1);
	const double bytes = group->rate.bytes;
	const double large = LARGE_L2_MULTIPLE * fmax(group->ranks / MANY_RANKS, 1);

	if (!run->count || group->is_looped || (nodes < 2 && !has_all_nvlinks(run)) ||
	    bytes < fmin(large * value_of(run->gpus, FACT_L2_BYTES), LARGEST_BYTES))
		return (struct expectation){ 0 };

	struct expectation expected = collective_expect((struct collective_group){
		.traffic = group->traffic,
		.profile = run->gpus->profile,
		.ranks = group->ranks,
		.nodes = nodes,
		.ports = gpus,
		.port_gbps = group->rail_gbit / 8 / gpus,
		.by_tree = nodes == 2 && group->nvls,
	});

	expected.gbps *= bytes / (bytes + fmax(group->ranks - MANY_RANKS, 0) * MIB);
	return expected;
}

double expected_bus_rate(const struct subject *subject)
{
	return group_of(subject) ? expectation_of(subject->run, group_of(subject)).gbps : 0;
}

double slowest_pair(const struct subject *subject)
{
	double least = NAN;

	array_each(pair, subject->run->pairs, subject->run->pair_count)
		least = fmin(least, pair->push.value * (pair->nvlinks > 0 ? 1 : PCIE_SHARE));
	return least;
}

static void diagnose_group(const struct subject *subject, const struct rank_group *group,
			   struct answer *answer)
{
	const struct expectation expected = expectation_of(subject->run, group);
	const char *way = *group->transport ? group->transport : "an unknown way";
	const bool off_node = strstr(way, "rdma") || !strcmp(way, "sockets");

	because(answer,
		!strcmp(way, "sockets") ? CAUSE_NO_RDMA
		: !strcmp(way, "rdma")  ? CAUSE_NO_GPUDIRECT
		: off_node              ? CAUSE_NETWORK_PORT
					: CAUSE_PEER_LINK,
		"NCCL %s went by %s", group->version, way);
	if (expected.ring_gbps > 0 && !group->nvls && !strcmp(way, "nvlink"))
		because(answer, CAUSE_NO_NVLS,
			"NCCL %s did not use it, and a ring gets about %.0f GB/s", group->version,
			expected.ring_gbps);
	else if (strcmp(way, "nvlink") != 0 && answer->cause != CAUSE_NO_RDMA)
		diagnose_settings(subject, answer, off_node);
}

void judge_all_reduce(const struct subject *subject, struct answer *answer)
{
	const struct rank_group *group = group_of(subject);

	if (!group)
		return;
	if (group->traffic != TRAFFIC_ALL_REDUCE || group->failure.status != STATUS_OK)
		answer->inapplicable = "no all-reduce was finished";
	else if (group->rate.state == FACT_KNOWN)
		found(answer, group->rate.value, "the all-reduce of %g GPUs gets %.4g GB/s",
		      group->ranks, group->rate.value);
	diagnose_group(subject, group, answer);
	answer->excused = group->rate.readings < 2 || !all_were_idle(subject->run);
}

void judge_group_rate(const struct subject *subject, struct answer *answer)
{
	const struct rank_group *group = subject->group;
	const struct expectation expected = expectation_of(subject->run, group);

	if (!(expected.gbps > 0) || group->rate.state != FACT_KNOWN)
		answer->inapplicable = "nothing is known of such a group";
	found(answer, 100 * group->rate.value / expected.gbps,
	      "the %s of %g ranks gets %.4g GB/s, where sound GPUs get about %.0f %s", group->op,
	      group->ranks, group->rate.value, expected.gbps, expected.basis ? expected.basis : "");
	diagnose_group(subject, group, answer);
}

const char *unless_no_multicast(const struct subject *subject)
{
	const struct node_facts *node = &subject->run->node;

	return node->has_multicast || (node->collectives == FACT_MISSING && !subject->run->failure)
		       ? NULL
		       : "no two GPUs of this run offered it";
}

void judge_multicast(const struct subject *subject, struct answer *answer)
{
	const struct node_facts *node = &subject->run->node;

	if (node->has_multicast)
		found_fault(answer, minor_if(node->multicast_error),
			    "no multicast group can be bound");
	if (node->multicast_error)
		because(answer, CAUSE_NO_NVLS, "%s", node->multicast_error);
}
