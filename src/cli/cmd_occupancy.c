#include "cli/options.h"
#include "experiments/occupancy.h"
#include "judge/knee.h"

static const struct argp *const options[] = {
	&options_size, &options_methods, &options_peak, OPTIONS_MEASURING, NULL,
};

/* The driver's copy is allowed too, since it is always there as the reference. */
static bool has_curve(const struct means *means)
{
	if (means->method != &method_ptx)
		return means->method == &method_driver;
	return !means->kernel || means->kernel->op == OP_COPY;
}

static enum exit_status run(const struct request *request)
{
	const struct plan *plan = &request->plan;

	if (plan->sizes.count > 1)
		usage_error("--size: occupancy takes one size");
	for (size_t i = 0; i < plan->method_count; i++)
		if (!has_curve(&plan->methods[i]))
			usage_error("--method: %s is not a copy kernel with a shape to vary",
				    means_name(&plan->methods[i]).text);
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
