#include <strings.h>

#include "cli/command.h"
#include "experiments/links/host.h"
#include "judge/summaries/summaries.h"

static void start(void *memory)
{
	struct host_settings *settings = memory;

	settings->crossing.sampling = SAMPLING_FINE;
	settings->every_node = settings->alone = settings->together = true;
}

static int read_memory(const struct given *item)
{
	struct host_settings *settings = item->request->plan.settings;

	if (!strcasecmp(item->text, "pinned"))
		settings->pinned = true;
	else if (!strcasecmp(item->text, "pageable"))
		settings->pageable = true;
	else
		return reject(item, "'%s' is neither pinned nor pageable", item->text);
	return 0;
}

static void finish(struct request *request)
{
	const struct plan *plan = &request->plan;
	struct host_settings *settings = plan->settings;
	bool by_driver = !plan->method_count;

	for (size_t i = 0; i < plan->method_count; i++)
		by_driver |= plan->methods[i].method == &method_driver;
	if (settings->pageable && !by_driver)
		usage_error("--memory: only the method driver can copy pageable memory");
	if (!settings->pinned && !settings->pageable)
		settings->pinned = settings->pageable = true;
}

static const struct option_row options[] = {
	{ OPTION("--direction", "LIST", read_either), SETTING(crossing_settings, directions),
	  .each = true, .either = { "h2d", "d2h" },
	  .help = "h2d (upload) or d2h (download); default: both" },
	{ OPTION("--memory", "LIST", read_memory), .each = true,
	  .help = "pinned or pageable; default: both" },
	{ OPTION("--no-together", NULL, read_off), SETTING(host_settings, together),
	  .help = "Leave out all GPUs at once" },
	{ 0 },
};

const struct command command_host = {
	.name = "host",
	.summary = "Measure uploads and downloads against the host link",
	.own = { .rows = options, .start = start, .finish = finish },
	.shared = { &options_crossing, &options_size, &options_methods, OPTIONS_MEASURING },
	.settings_size = sizeof(struct host_settings),
	.refuses = refuse_all_but_copies,
	.experiment = &host_experiment,
	.summarise = host_summarise,
};
