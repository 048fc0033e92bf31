#include "cli/options.h"
#include "cli/output.h"
#include "report/load.h"

static const struct argp *const options[] = { &options_output, NULL };

static enum exit_status run(const struct request *request)
{
	struct error err = { 0 };

	if (request->arguments.count != 1)
		usage_error("report takes one file, or - for standard input");

	json_auto_t *report = report_load(request->arguments.items[0], &err);

	return report ? output_deliver(request, report, EXIT_OK) : error_exit_status(&err);
}

const struct command command_report = {
	.name = "report",
	.summary = "Show a saved report, in any format; needs no driver",
	.arguments = "FILE",
	.options = options,
	.run = run,
};
