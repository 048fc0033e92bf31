#include "judge/facts/collective.h"

#include <math.h>

/* Fewer ranks use fewer channels, and on a board without a switch fewer links. */
#define LEAST_RANKS 4
/* NCCL chooses NVLS from five GPUs on Hopper, and from six on Blackwell. */
#define NVLS_RANKS 6
#define ALL_TO_ALL_SHARE 0.9
/* Of a port's rate, and of what a tree could make of that. */
#define PORT_SHARE 0.95
#define TREE_SHARE 0.85
/* What a GPU gets through its PCIe link, which doubles with each generation. */
#define GEN3_GBPS 12.5

static struct expectation within_node(struct collective_group group)
{
	const struct profile *profile = group.profile;
	const double ring = group.ranks >= LEAST_RANKS ? profile->ring_gbps : 0;

	if (group.traffic == TRAFFIC_ALL_REDUCE && group.ranks >= NVLS_RANKS &&
	    profile->nvls_gbps > 0 && !group.without_nvls && !group.by_tree)
		return (struct expectation){ profile->nvls_gbps, ring,
					     "with NVLS, which adds in the switch" };
	if (group.traffic == TRAFFIC_NEIGHBOUR || group.by_tree)
		return (struct expectation){ 0 };
	return (struct expectation){ ring * (group.traffic == TRAFFIC_ALL_TO_ALL ? ALL_TO_ALL_SHARE
										 : 1),
				     0, "over their NVLinks" };
}

static struct expectation across_nodes(struct collective_group group)
{
	const double gpus = group.ranks / group.nodes;
	const double ports = fmin(group.ports, gpus);
	const double generation = group.profile->pcie_generation;
	const double gbps =
		PORT_SHARE * ports *
		fmin(group.port_gbps, generation > 0 ? GEN3_GBPS * exp2(generation - 3) : INFINITY);

	if (group.traffic == TRAFFIC_NEIGHBOUR)
		return (struct expectation){ gbps / ports, 0, "through one port" };
	/* What stays within a node passes no port. */
	if (group.traffic == TRAFFIC_ALL_TO_ALL)
		return (struct expectation){ TREE_SHARE * gbps / gpus * (group.ranks - 1) /
						     (group.ranks - gpus),
					     0, "with one port for each GPU" };
	/* Between two nodes a tree sends the sum once each way, where a ring sends nearly twice
	 * that. */
	if (group.traffic == TRAFFIC_ALL_REDUCE && group.by_tree)
		return (struct expectation){
			TREE_SHARE * gbps * (group.nodes == 2 ? 2 * (1 - 1 / group.ranks) : 1), 0,
			group.nodes == 2
				? "by a tree on two nodes, which is more than their ports carry"
				: "by a tree"
		};
	return (struct expectation){
		gbps, 0,
		ports == group.ports ? "by a ring through all of a node's ports"
		: gpus == 1          ? "with one GPU a node, which fills only one port"
				     : "with fewer GPUs than ports, since each fills one port"
	};
}

struct expectation collective_expect(struct collective_group group)
{
	if (group.nodes < 2)
		return within_node(group);
	if (!(group.ports * group.port_gbps > 0 && group.ranks >= group.nodes))
		return (struct expectation){ 0 };

	struct expectation expected = across_nodes(group);
	const struct profile *profile = group.profile;
	const double inside = fmax(profile->ring_gbps, group.by_tree * profile->nvls_gbps);

	if (inside > 0 && inside < expected.gbps)
		expected = (struct expectation){ inside, 0, "as the links within a node allow" };
	return expected;
}
