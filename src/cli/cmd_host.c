#include "cli/link_options.h"
#include "experiments/links/host.h"
#include "judge/host.h"

enum {
	KEY_DIRECTION = KEY_LONG,
	KEY_MEMORY,
	KEY_NO_TOGETHER,
};

static void add_memory(struct host_settings *settings, const char *text)
{
	bool chosen[] = { settings->pinned, settings->pageable };

	option_either("--memory", text, "pinned", "pageable", chosen);
	settings->pinned = chosen[0];
	settings->pageable = chosen[1];
}

static void finish(struct host_settings *settings, const struct plan *plan)
{
	bool by_driver = !plan->method_count;

	for (size_t i = 0; i < plan->method_count; i++)
		by_driver |= plan->methods[i].method == &method_driver;
	if (settings->pageable && !by_driver)
		usage_error("--memory: only the method driver can copy pageable memory");
	if (!settings->pinned && !settings->pageable)
		settings->pinned = settings->pageable = true;
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
	const struct plan *plan = &((struct request *)state->input)->plan;
	struct host_settings *settings = plan->settings;

	switch (key) {
	case ARGP_KEY_INIT:
		settings->crossing.sampling = SAMPLING_FINE;
		settings->every_node = settings->alone = settings->together = true;
		return 0;
	case KEY_DIRECTION:
		option_either("--direction", arg, "h2d", "d2h", settings->crossing.directions);
		return 0;
	case KEY_MEMORY:
		add_memory(settings, arg);
		return 0;
	case KEY_NO_TOGETHER:
		settings->together = false;
		return 0;
	case ARGP_KEY_SUCCESS:
		finish(settings, plan);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option choices[] = {
	{ .name = "direction",
	  .key = KEY_DIRECTION,
	  .arg = "LIST",
	  .doc = "h2d (upload) or d2h (download); default: both" },
	{ .name = "memory",
	  .key = KEY_MEMORY,
	  .arg = "LIST",
	  .doc = "pinned or pageable; default: both" },
	{ .name = "no-together", .key = KEY_NO_TOGETHER, .doc = "Leave out all GPUs at once" },
	{ 0 },
};

static const struct argp own_options = { .options = choices, .parser = parse };

static const struct argp *const options[] = {
	&own_options, &options_crossing, &options_size, &options_methods, OPTIONS_MEASURING, NULL,
};

const struct command command_host = {
	.name = "host",
	.summary = "Measure uploads and downloads against the host link",
	.options = options,
	.settings_size = sizeof(struct host_settings),
	.refuses = refuse_all_but_copies,
	.experiment = &host_experiment,
	.conclude = host_conclude,
};
