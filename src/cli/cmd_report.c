#include "cli/output.h"
#include "cli/saved.h"

struct report_settings {
	const char *host;
};

static const struct option_row options[] = {
	{ OPTION("--host", "NAME", read_text), SETTING(report_settings, host),
	  .help = "Of several reports, show only this host's" },
	{ 0 },
};

static enum exit_status show(const struct request *request, json_t *report, const char *file)
{
	(void)file;
	return output_deliver(request, report, EXIT_OK);
}

static enum exit_status run(const struct request *request)
{
	const struct report_settings *settings = request->plan.settings;

	if (request->arguments.count != 1)
		usage_error("report takes one file or directory, or - for standard input");
	return saved_each(request, request->arguments.items[0], settings->host, show);
}

const struct command command_report = {
	.name = "report",
	.summary = "Show saved reports, in any format; needs no driver",
	.arguments = "FILE|DIR",
	.own = { .rows = options },
	.shared = { &options_output },
	.settings_size = sizeof(struct report_settings),
	.run = run,
};
