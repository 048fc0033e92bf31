#include <strings.h>

#include "cli/command.h"
#include "experiments/sweep/sweep.h"
#include "judge/summaries/summaries.h"

#define USUAL_BATCH_BYTES GIB

static int read_path(const struct given *item)
{
	const struct path *const *path = paths;

	while (*path && strcasecmp(item->text, (*path)->name) != 0)
		path++;
	if (!*path)
		return reject(item, "'%s' is none of: local h2d d2h peer ipc", item->text);
	sweep_add_path(item->request->plan.settings, *path);
	return 0;
}

static int read_peer(const struct given *given)
{
	((struct sweep_settings *)given->request->plan.settings)->peer_given = true;
	return read_count(given);
}

static void finish(struct request *request)
{
	struct plan *plan = &request->plan;
	const struct sweep_settings *settings = plan->settings;
	struct error err = { 0 };
	bool has_peer = false;

	for (size_t i = 0; i < settings->path_count; i++)
		has_peer |= settings->paths[i]->far_gpu != NULL;
	if (settings->peer_given && !has_peer)
		usage_error("--peer needs --path peer or --path ipc");
	if (sweep_complete_plan(plan, USUAL_BATCH_BYTES, &err) < 0)
		usage_error("%s", err.text);
}

static const struct option_row options[] = {
	{ OPTION("--path", "LIST", read_path), .each = true,
	  .help = "local, h2d, d2h, peer or ipc (default: local)" },
	{ OPTION("--peer", "INDEX", read_peer), SETTING(sweep_settings, peer),
	  RANGE(0, INDEX_LIMIT), .help = "The GPU that receives on the paths peer and ipc" },
	{ OPTION("--under-load", NULL, read_on), SETTING(sweep_settings, under_load),
	  .help = "Measure beside matrix products, and how much slower they get" },
	{ 0 },
};

const struct command command_sweep = {
	.name = "sweep",
	.summary = "Measure small transfers over size, batch and threads",
	.own = { .rows = options, .finish = finish },
	.shared = { &options_batches, &options_size, &options_rows, &options_methods, &options_peak,
		    OPTIONS_MEASURING },
	.settings_size = sizeof(struct sweep_settings),
	.release = sweep_settings_free,
	.refuses = refuse_all_but_copies,
	.experiment = &sweep_experiment,
	.summarise = sweep_summarise,
};
