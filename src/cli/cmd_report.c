#include "cli/options.h"
#include "cli/output.h"
#include "cli/saved.h"

struct report_settings {
	const char *host;
};

/* NOLINTNEXTLINE(readability-non-const-parameter): argp's type */
static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct report_settings *settings = ((struct request *)state->input)->plan.settings;

	if (key != KEY_LONG)
		return ARGP_ERR_UNKNOWN;
	settings->host = arg;
	return 0;
}

static const struct argp_option choice[] = {
	{ .name = "host",
	  .key = KEY_LONG,
	  .arg = "NAME",
	  .doc = "Of several reports, show only this host's" },
	{ 0 },
};

static const struct argp own_options = { .options = choice, .parser = parse };

static const struct argp *const options[] = { &own_options, &options_output, NULL };

static enum exit_status show(const struct request *request, json_t *report)
{
	return output_deliver(request, report, EXIT_OK);
}

static enum exit_status run(const struct request *request)
{
	const struct report_settings *settings = request->plan.settings;

	if (request->arguments.count != 1)
		usage_error("report takes one file, or - for standard input");
	return saved_each(request, request->arguments.items[0], settings->host, show);
}

const struct command command_report = {
	.name = "report",
	.summary = "Show saved reports, in any format; needs no driver",
	.arguments = "FILE",
	.options = options,
	.settings_size = sizeof(struct report_settings),
	.run = run,
};
