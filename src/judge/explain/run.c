/* Runs that broke, what a collective should reach, and matrices: all that needs no curve. */
#include "judge/explain/run.h"

#include <math.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/text.h"
#include "logs/job.h"

/* Below this size, no published figure of a collective holds. */
#define LARGE_COLLECTIVE GIB
/* Of a matrix's fastest rate, and of its rate without peer access. */
#define UNEVEN_SHARE 0.6
#define STAGED_SHARE 0.75

static double gpus_a_node(const struct log_job *job)
{
	return job->listed == job->ranks ? job->listed_here : MAX(job->listed_here, job->devices);
}

/* Processes that were built without MPI each make a job of their own, and all report a success. */
static bool ran_apart(const struct log_table *source, const struct given_link *link)
{
	const struct log_job *job = &source->job;

	if (!source->is_collective)
		return false;
	if (!source->links || job->ranks == 1)
		return job->jobs > 1 || link->kind->has_ports || *link->name.text;
	if (job->jobs > 1)
		return link->kind->has_ports || isnan(link->gbps);
	return link->kind->has_ports && job->ranks && job->listed == job->ranks &&
	       !job->has_several_hosts && !(job->signs & (SIGN_NETWORK | SIGN_NO_PEER_ACCESS));
}

static bool was_cut_short(const struct log_table *source)
{
	return (source->is_collective || !source->tool || !source->count) &&
	       !source->matrix.cells &&
	       job_was_cut_short(&source->job,
				 source->count ? source->figures[source->count - 1].bytes : 0);
}

bool run_broke(const struct log_table *source, const struct given_link *link)
{
	return source->job.error_line || was_cut_short(source) || ran_apart(source, link) ||
	       (!source->count && !source->matrix.cells);
}

void say_broken(char **text, const struct diagnosis *answer)
{
	const struct log_table *source = answer->source;
	const struct log_job *job = &source->job;

	if (job->error_line)
		say(text, "Broken: the run failed%s, at line %zu: \"%s\".",
		    source->count || source->matrix.cells ? "" : " before its first result",
		    job->error_line, job->error);
	else if (!source->count)
		say(text, "Broken: the run did not finish, and has no result. It died or hung.");
	else if (was_cut_short(source))
		say(text,
		    "Broken: the run did not finish. The log is cut short after %s, without its "
		    "closing lines: it hung or was killed, or this is not all of it.",
		    format_size(source->figures[source->count - 1].bytes).text);
	else if (job->jobs > 1)
		say(text,
		    "Broken: %u separate jobs ran, each alone, so nothing crossed between them. "
		    "Build nccl-tests with MPI=1, and start it with the same MPI.",
		    job->jobs);
	else
		say(text,
		    "Broken: %s, so nothing crossed this link. For more, use -g within a node, or "
		    "build nccl-tests with MPI=1.",
		    source->links && job->ranks > 1 ? "all ranks are on one node"
						    : "the job has only one rank");
}

static struct given_link link_of_card(const struct profile *card, bool between_gpus)
{
	struct given_link link = link_none();
	struct short_text name =
		between_gpus
			? short_text("%g", card->bridged ? 0 : card->nvlinks * card->nvlink_gbps)
			: short_text("pcie%g", card->pcie_generation);

	return link_parse(name.text, &link, &(struct error){ 0 }) < 0 ? link_none() : link;
}

struct given_link run_link(const struct log_table *source, struct given_link given)
{
	const struct log_matrix *matrix = &source->matrix;
	const struct log_job *job = &source->job;
	const struct profile *card = profile_named(job->card);

	/* One log has both the host's link and those between GPUs, and --link is one of them. */
	if (matrix->cells &&
	    (matrix->is_of_pairs ? !(matrix->least_gbps <= given.gbps * source->links)
				 : isnan(given.gbps) || link_is_nvlink(&given)))
		return link_of_card(card, matrix->is_of_pairs);
	if (source->is_collective && isnan(given.gbps) && job->jobs == 1 &&
	    !job->has_several_hosts && job->listed == job->ranks &&
	    collective_expect((struct collective_group){ .profile = card, .ranks = job->ranks })
			    .gbps > 0)
		return link_of_card(card, true);
	return given;
}

struct expectation run_expectation(const struct diagnosis *answer)
{
	const struct log_table *source = answer->source;
	const struct log_job *job = &source->job;
	const bool by_ports = answer->link.kind->has_ports;
	const struct collective_group group = {
		/* Only all_reduce has a busbw above its algbw. */
		.traffic = strstr(source->detail, "sendrecv") ? TRAFFIC_NEIGHBOUR
			   : source->is_pairwise              ? TRAFFIC_ALL_TO_ALL
			   : source->traffic > 1.02           ? TRAFFIC_ALL_REDUCE
							      : TRAFFIC_RING,
		.profile = profile_named(job->card),
		.ranks = job->ranks,
		.nodes = by_ports && job->ranks ? ceil(job->ranks / gpus_a_node(job)) : 0,
		.ports = answer->link.gbps / answer->port_gbps,
		.port_gbps = answer->port_gbps,
		.without_nvls = job->signs & SIGN_NVLS_OFF,
		.by_tree = job->signs & SIGN_TREE,
	};

	if (!source->is_collective ||
	    (by_ports ? group.nodes < 2 : !link_is_nvlink(&answer->link)) ||
	    (!by_ports &&
	     answer->curve.figures[answer->curve.count - 1].bytes < LARGE_COLLECTIVE) ||
	    (!*source->detail && group.traffic == TRAFFIC_RING))
		return (struct expectation){ 0 };
	return collective_expect(group);
}

bool say_causes(char **text, const struct log_job *job)
{
	const bool crosses = job->has_several_hosts || job->signs & SIGN_NETWORK;
	const size_t before = strlen(*text);

	if (crosses && job->signs & SIGN_SOCKETS)
		say(text, "The log says that the data goes over TCP sockets, not RDMA. Look for "
			  "libibverbs and /dev/infiniband, at NCCL_IB_DISABLE, and for the "
			  "network's plug-in.");
	else if (crosses &&
		 (job->signs & (SIGN_NO_GPUDIRECT | SIGN_GPUDIRECT)) == SIGN_NO_GPUDIRECT)
		say(text, "The log says that GPUDirect RDMA is off, so the data passes through the "
			  "host's memory. Load nvidia_peermem, or use the open driver's dma-buf.");
	if (job->signs & SIGN_NO_PEER_ACCESS)
		say(text, "The log says that GPUs of a node have no peer access, and go through "
			  "shared memory. Look at NCCL_P2P_DISABLE and nvidia-smi topo -m.");
	else if (!crosses && job->signs & SIGN_NO_NVLS && profile_named(job->card)->nvls_gbps > 0)
		say(text,
		    "The log says that NVLS multicast is not available. Look at Fabric Manager.");
	return strlen(*text) > before;
}

static bool loses_by_peer_access(const struct log_matrix *matrix)
{
	return matrix->least_gbps < STAGED_SHARE * matrix->staged_gbps;
}

enum answer_kind matrix_answer(const struct diagnosis *answer)
{
	const struct log_matrix *matrix = &answer->source->matrix;
	const struct link_kind *kind = answer->link.kind;
	const double share = matrix->least_gbps / answer->link.gbps;

	if (matrix->is_aside)
		return ANSWER_LEVEL;
	if (loses_by_peer_access(matrix))
		return ANSWER_SLOWER_PATH;
	if (share > 1)
		return ANSWER_ABOVE_LINK;
	if (share >= kind->healthy)
		return ANSWER_HEALTHY;
	/* Pairs differ by design, where only some have NVLink or share a switch. */
	if (matrix->is_of_pairs ? matrix->most_gbps >= kind->healthy * answer->link.gbps &&
					  share < kind->healthy * UNEVEN_SHARE
				: matrix->least_gbps < UNEVEN_SHARE * matrix->most_gbps)
		return ANSWER_UNEVEN;
	return isnan(share)                                   ? ANSWER_LEVEL
	       : kind->doubtful > 0 && share > kind->doubtful ? ANSWER_UNDECIDED
							      : ANSWER_SLOWER_PATH;
}

void say_matrix(char **text, const struct diagnosis *answer)
{
	static const char *const words[ANSWER_COUNT][2] = {
		[ANSWER_HEALTHY] = { "Healthy", "" },
		[ANSWER_SLOWER_PATH] = { "A slower path than the link",
					 " Look for a narrow link, or the other socket." },
		[ANSWER_UNEVEN] = { "Uneven", " Look at the links of that GPU." },
		[ANSWER_ABOVE_LINK] = { "Above the link", " This test used another link." },
		[ANSWER_UNDECIDED] = { "Undecided",
				       " That is low, but some healthy hosts get no more." },
		[ANSWER_LEVEL] = { "Not judged", " Give --link to tell whether that is normal." },
	};
	const struct log_table *source = answer->source;
	const struct log_matrix *matrix = &source->matrix;
	autofree char *who = matrix->is_of_pairs
				     ? xasprintf("GPUs %u and %u", matrix->row, matrix->column)
				     : xasprintf("GPU %u", matrix->column);

	say(text, "%s: of %zu rates by %s, the best is %.4g GB/s and the worst %.4g, for %s",
	    words[answer->kind][0], matrix->cells, source->tool, matrix->most_gbps,
	    matrix->least_gbps, who);
	if (!isnan(answer->link.gbps) && !matrix->is_aside)
		text_add(text, ", ", "which is %.0f%% of the link's %.4g",
			 100 * matrix->least_gbps / answer->link.gbps, answer->link.gbps);
	text_add(text, "", ".");
	if (loses_by_peer_access(matrix))
		say(text,
		    "Without peer access the worst is %.4g GB/s, so peer traffic takes a detour: "
		    "look for ACS on the PCIe switches, and for an IOMMU that translates.",
		    matrix->staged_gbps);
	else
		text_add(text, "", "%s",
			 matrix->is_aside ? " No one link sets what this test should get."
					  : words[answer->kind][1]);
}
