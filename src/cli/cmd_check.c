#include "cli/options.h"

static const struct argp *const options[] = { NULL };

static enum exit_status run(const struct request *request)
{
	usage_error("%s is not built yet", request->command->name);
}

const struct command command_check = {
	.name = "check",
	.summary = "Not built yet",
	.options = options,
	.run = run,
};
