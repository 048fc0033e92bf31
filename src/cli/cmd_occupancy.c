#include "cli/options.h"
#include "experiments/occupancy.h"
#include "judge/knee.h"

static const struct argp *const options[] = {
	&options_size, &options_methods, &options_peak, OPTIONS_MEASURING, NULL,
};

static enum exit_status run(const struct request *request)
{
	const struct plan *plan = &request->plan;

	if (plan->sizes.count > 1)
		usage_error("--size: occupancy takes one size");
	for (size_t i = 0; i < plan->method_count; i++)
		if (plan->methods[i].kernel && plan->methods[i].kernel->op != OP_COPY)
			usage_error("--method: ptx:%s is not a copy",
				    plan->methods[i].kernel->name);
	return command_measure(request);
}

const struct command command_occupancy = {
	.name = "occupancy",
	.summary = "Find how much a kernel must have in flight to saturate the memory",
	.options = options,
	.experiment = &occupancy_experiment,
	.conclude = knee_conclude,
	.run = run,
};
