#include "base/hostlist.h"
#include "base/message.h"
#include "cli/collect.h"
#include "experiments/links/rank.h"
#include "judge/summaries/summaries.h"
#include "run/groups.h"

static int read_operation(const struct given *item)
{
	struct numbers *operations = item->to;
	uint64_t operation = 0;

	while (strcasecmp(item->text, operation_names[operation]) != 0)
		if (++operation == OPERATION_COUNT)
			return reject(
				item,
				"'%s' is none of: all_reduce all_gather reduce_scatter alltoall",
				item->text);
	array_append(operations->values, operations->count, operation);
	return 0;
}

static int read_hosts(const struct given *given)
{
	struct list *hosts = given->to;

	if (hostlist_expand(given->text, hosts, given->err) < 0)
		return -1;
	return hosts->count < 2 ? reject(given, "it needs two nodes or more") : 0;
}

static void finish(struct request *request)
{
	struct collective_settings *settings = request->plan.settings;
	struct cluster_settings *cluster = &settings->cluster;
	struct ranks *ranks = &cluster->ranks;
	struct error err = { 0 };

	settings->is_slow = closing_finds_slow;
	if (!settings->operations.count)
		for (uint64_t operation = 0; operation < OPERATION_COUNT; operation++)
			array_append(settings->operations.values, settings->operations.count,
				     operation);
	if (ranks->hosts.count ? ranks_find(ranks, request->host_name, &err) < 0
			       : ranks_read(ranks, ranks->first_port, &err) < 0)
		usage_error("%s", err.text);
	if (ranks->hosts.count > CLUSTER_LIMIT)
		usage_error("the limit is %d nodes", CLUSTER_LIMIT);
	if (cluster->self && (cluster->network || ranks->hosts.count))
		usage_error("--self is for one node, and uses no network port");
	if (ranks->hosts.count && !(cluster->secret = meeting_secret(&err)))
		usage_error("%s", err.text);
}

#define OWN(member) SETTING(collective_settings, member)

static const struct option_row options[] = {
	{ OPTION("--op", "LIST", read_operation), OWN(operations), .each = true,
	  .help = "all_reduce, all_gather, reduce_scatter or alltoall (default: all four)" },
	{ OPTION("--network", NULL, read_on), OWN(cluster.network),
	  .help = "Send everything through the network ports, even within a node" },
	{ OPTION("--self", NULL, read_on), OWN(cluster.self),
	  .help = "Run two ranks on each GPU, joined by TCP on the loopback" },
	{ OPTION("--hosts", "LIST", read_hosts), OWN(cluster.ranks.hosts),
	  .help = "Without srun, the nodes that each run this same command: node[01-16]" },
	{ OPTION("--port", "PORT", read_count), OWN(cluster.ranks.first_port),
	  RANGE(1, UINT16_MAX - RANK_PORTS + 1),
	  .help = "The first of the 16 ports that the nodes listen on" },
	{ 0 },
};

static void release(void *own)
{
	struct collective_settings *settings = own;

	listener_close(settings->cluster.listener);
	list_free(&settings->cluster.ranks.hosts);
	free(settings->cluster.secret);
	numbers_free(&settings->operations);
}

/* The listener opens first, so that the other nodes are answered while the driver starts. */
static enum exit_status run(const struct request *request)
{
	struct cluster_settings *cluster = request->plan.settings;
	struct error err = { 0 };

	if (cluster->ranks.hosts.count) {
		const struct address own = ranks_address(&cluster->ranks, cluster->ranks.own);

		cluster->listener = listener_open(&own, cluster->secret, &err);
		if (!cluster->listener)
			return error_exit_status(&err);
	}
	return command_measure(request);
}

static const struct experiment experiment = {
	.tables = (const struct table *const[]){ &collective_table, NULL },
	.measure = rank_serve,
	.lists_ports = true,
	.describes_node = true,
};

const struct command command_collective = {
	.name = "collective",
	.summary = "Measure and verify NCCL's collectives, within a node or across nodes",
	.own = { .rows = options, .finish = finish },
	.shared = { &options_size, OPTIONS_MEASURING },
	.settings_size = sizeof(struct collective_settings),
	.release = release,
	.experiment = &experiment,
	.conduct = groups_conduct,
	.summarise = collective_summarise,
	.run = run,
};
