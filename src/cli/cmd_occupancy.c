#include "cli/command.h"
#include "experiments/occupancy.h"
#include "judge/summaries/summaries.h"

/* The driver's copy is allowed too, since it is always there as the reference. */
static const char *refuses(const struct means *means)
{
	if (means->method != &method_ptx && means->method != &method_driver)
		return "is not a copy kernel with a shape to vary";
	return refuse_all_but_copies(means);
}

static void finish(struct request *request)
{
	if (request->plan.sizes.count > 1)
		usage_error("--size: occupancy takes one size");
}

const struct command command_occupancy = {
	.name = "occupancy",
	.summary = "Find how much a kernel must have in flight to saturate the memory",
	.own = { .finish = finish },
	.shared = { &options_size, &options_methods, &options_peak, OPTIONS_MEASURING },
	.refuses = refuses,
	.experiment = &occupancy_experiment,
	.summarise = occupancy_summarise,
};
