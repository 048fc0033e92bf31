#include <string.h>
#include <sys/param.h>

#include "base/message.h"
#include "cli/collect.h"
#include "experiments/sweep/net.h"
#include "judge/summaries/summaries.h"
#include "run/meeting.h"
#include "run/pairing.h"

/* Enough in flight for any port, and little enough that TCP takes seconds. */
#define USUAL_BATCH_BYTES (64 * MIB)

static int read_method(const struct given *item)
{
	bool puts = !strcasecmp(item->text, method_put.name);

	if (!puts && strcasecmp(item->text, method_get.name) != 0)
		return reject(item, "'%s' is none of: put get", item->text);
	plan_add_method(item->to, (struct means){ .method = puts ? &method_put : &method_get });
	return 0;
}

/* Its place says which side this is. */
static int read_address(const struct given *given)
{
	struct net_settings *settings = given->request->plan.settings;

	return address_parse(given->text, &settings->address, given->err) < 0 ? -1 : read_on(given);
}

static int read_memory(const struct given *given)
{
	if (!strcasecmp(given->text, "host"))
		return read_on(given);
	if (!strcasecmp(given->text, "gpu"))
		return read_off(given);
	return reject(given, "'%s' is none of: gpu host", given->text);
}

static void find_peers(struct net_settings *settings)
{
	struct error err = { 0 };

	if (settings->listens && settings->connects)
		usage_error("--listen contradicts --connect");
	if (settings->connects && !settings->address.port)
		usage_error("--connect: the port cannot be 0");
	if (settings->listens || settings->connects) {
		if (settings->rounds || settings->first_port)
			usage_error(
				"--rounds and --port are for srun, without --listen or --connect");
		return;
	}
	if (ranks_read(&settings->ranks, settings->first_port, &err) < 0)
		usage_error("%s", err.text);

	const unsigned count = (unsigned)settings->ranks.hosts.count;

	if (!count)
		usage_error("net needs --listen HOST:PORT or --connect HOST:PORT, or to be started "
			    "by srun on two nodes or more");
	settings->address = ranks_address(&settings->ranks, settings->ranks.own);
	settings->rounds = settings->rounds ? MIN(settings->rounds, rounds_possible(count))
					    : rounds_needed(count);
}

static void finish(struct request *request)
{
	struct plan *plan = &request->plan;
	struct net_settings *settings = plan->settings;
	struct error err = { 0 };

	if (plan->host_only && plan->gpus.count)
		usage_error("--gpu contradicts --memory host");
	if (!plan->method_count) {
		plan_add_method(plan, (struct means){ .method = &method_put });
		plan_add_method(plan, (struct means){ .method = &method_get });
	}
	sweep_add_path(&settings->sweep, &path_net);
	if (sweep_complete_plan(plan, USUAL_BATCH_BYTES, &err) < 0)
		usage_error("%s", err.text);
	find_peers(settings);
	settings->secret = meeting_secret(&err);
	if (!settings->secret)
		usage_error("%s", err.text);
}

#define OWN(member) SETTING(net_settings, member)

static const struct option_row options[] = {
	{ OPTION("--listen", "HOST:PORT", read_address), OWN(listens),
	  .help = "Wait at this address for a peer that knows GPUSOL_SECRET, and lend it memory" },
	{ OPTION("--connect", "HOST:PORT", read_address), OWN(connects),
	  .help = "Measure against the listener at this address" },
	{ OPTION("--memory", "KIND", read_memory), REQUEST(plan.host_only),
	  .help = "gpu (default) or host" },
	{ OPTION("--method", "LIST", read_method), REQUEST(plan), .letter = 'm', .each = true,
	  .help = "put or get (default: both)" },
	{ OPTION("--rounds", "COUNT", read_count), OWN(rounds), RANGE(1, INDEX_LIMIT),
	  .help = "Under srun, the rounds of pairings (default: enough for two partners each)" },
	{ OPTION("--port", "PORT", read_count), OWN(first_port),
	  RANGE(1, UINT16_MAX - RANK_PORTS + 1),
	  .help = "Under srun, the first of the 16 ports that the nodes listen on" },
	{ 0 },
};

static void release(void *own)
{
	struct net_settings *settings = own;

	listener_close(settings->listener);
	sweep_settings_free(&settings->sweep);
	list_free(&settings->ranks.hosts);
	free(settings->secret);
}

/* The listener opens first, so that a peer is answered while the driver starts. */
static enum exit_status run(const struct request *request)
{
	struct net_settings *settings = request->plan.settings;
	struct error err = { 0 };

	if (!settings->connects)
		settings->listener = listener_open(&settings->address, settings->secret, &err);
	return err.status == STATUS_OK ? command_measure(request) : error_exit_status(&err);
}

static const struct experiment experiment = {
	.tables = (const struct table *const[]){ &net_table, NULL },
	.measure = net_work,
	.lists_ports = true,
	.describes_node = true,
};

const struct command command_net = {
	.name = "net",
	.summary = "Measure puts and gets between nodes, through UCX",
	.own = { .rows = options, .finish = finish },
	.shared = { &options_size, &options_batches, OPTIONS_MEASURING },
	.settings_size = sizeof(struct net_settings),
	.release = release,
	.experiment = &experiment,
	.conduct = pairing_conduct,
	.summarise = net_summarise,
	.run = run,
};
