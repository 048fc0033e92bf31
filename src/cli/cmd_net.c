#include <string.h>
#include <sys/param.h>

#include "base/message.h"
#include "cli/collect.h"
#include "cli/options.h"
#include "experiments/sweep/net.h"
#include "judge/net.h"
#include "run/pairing.h"

/* Enough in flight for any port, and little enough that TCP takes seconds. */
#define USUAL_BATCH_BYTES (64 * MIB)
#define SPACES " \t\r\n"

enum {
	KEY_LISTEN = KEY_LONG,
	KEY_CONNECT,
	KEY_MEMORY,
	KEY_ROUNDS,
	KEY_PORT,
};

static void add_method(struct plan *plan, const struct method *method)
{
	for (size_t i = 0; i < plan->method_count; i++)
		if (plan->methods[i].method == method)
			return;
	array_append(plan->methods, plan->method_count, ((struct means){ .method = method }));
}

static void add_methods(struct plan *plan, const char *text)
{
	scoped(list_free) struct list names = { 0 };

	option_list("--method", text, &names);
	for (size_t i = 0; i < names.count; i++) {
		bool puts = !strcasecmp(names.items[i], method_put.name);

		if (!puts && strcasecmp(names.items[i], method_get.name) != 0)
			usage_error("--method: '%s' is none of: put get", names.items[i]);
		add_method(plan, puts ? &method_put : &method_get);
	}
}

/* White space around it is what a file or a paste leaves, and no part of it. */
static char *read_secret(void)
{
	const char *text = getenv("GPUSOL_SECRET");

	text = text ? text + strspn(text, SPACES) : "";

	size_t length = strlen(text);

	while (length && strchr(SPACES, text[length - 1]))
		length--;
	if (!length)
		usage_error("set GPUSOL_SECRET to the same secret on both sides, such as what "
			    "'openssl rand -hex 16' prints");
	return allocated(strndup(text, length));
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
			    "by srun");
	settings->address = ranks_address(&settings->ranks, settings->ranks.own);
	settings->rounds = settings->rounds ? MIN(settings->rounds, rounds_possible(count))
					    : rounds_needed(count);
}

static void finish(struct plan *plan)
{
	struct net_settings *settings = plan->settings;
	struct error err = { 0 };

	if (plan->host_only && plan->gpus.count)
		usage_error("--gpu contradicts --memory host");
	if (!plan->method_count)
		add_methods(plan, "put,get");
	sweep_add_path(&settings->sweep, &path_net);
	if (sweep_complete_plan(plan, USUAL_BATCH_BYTES, &err) < 0)
		usage_error("%s", err.text);
	find_peers(settings);
	settings->secret = read_secret();
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct plan *plan = &((struct request *)state->input)->plan;
	struct net_settings *settings = plan->settings;
	struct error err = { 0 };

	switch (key) {
	case KEY_LISTEN:
	case KEY_CONNECT:
		if (address_parse(arg, &settings->address, &err) < 0)
			usage_error("%s: %s", key == KEY_LISTEN ? "--listen" : "--connect",
				    err.text);
		*(key == KEY_LISTEN ? &settings->listens : &settings->connects) = true;
		return 0;
	case KEY_MEMORY:
		plan->host_only = !strcasecmp(arg, "host");
		if (!plan->host_only && strcasecmp(arg, "gpu") != 0)
			usage_error("--memory: '%s' is none of: gpu host", arg);
		return 0;
	case 'm':
		add_methods(plan, arg);
		return 0;
	case KEY_ROUNDS:
		settings->rounds = option_count("--rounds", arg, 1, INDEX_LIMIT);
		return 0;
	case KEY_PORT:
		settings->first_port = option_count("--port", arg, 1, UINT16_MAX - RANK_PORTS + 1);
		return 0;
	case ARGP_KEY_SUCCESS:
		finish(plan);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option choices[] = {
	{ .name = "listen",
	  .key = KEY_LISTEN,
	  .arg = "HOST:PORT",
	  .doc = "Wait at this address for a peer that knows GPUSOL_SECRET, and lend it memory" },
	{ .name = "connect",
	  .key = KEY_CONNECT,
	  .arg = "HOST:PORT",
	  .doc = "Measure against the listener at this address" },
	{ .name = "memory", .key = KEY_MEMORY, .arg = "KIND", .doc = "gpu (default) or host" },
	{ .name = "method", .key = 'm', .arg = "LIST", .doc = "put or get (default: both)" },
	{ .name = "rounds",
	  .key = KEY_ROUNDS,
	  .arg = "COUNT",
	  .doc = "Under srun, the rounds of pairings (default: enough for two partners each)" },
	{ .name = "port",
	  .key = KEY_PORT,
	  .arg = "PORT",
	  .doc = "Under srun, the first of the 16 ports that the nodes listen on" },
	{ 0 },
};

static const struct argp own_options = { .options = choices, .parser = parse };

static const struct argp *const options[] = {
	&own_options, &options_size, &options_batches, OPTIONS_MEASURING, NULL,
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
};

const struct command command_net = {
	.name = "net",
	.summary = "Measure puts and gets between nodes, through UCX",
	.options = options,
	.settings_size = sizeof(struct net_settings),
	.release = release,
	.experiment = &experiment,
	.conduct = pairing_conduct,
	.conclude = net_conclude,
	.outcome = net_outcome,
	.run = run,
};
