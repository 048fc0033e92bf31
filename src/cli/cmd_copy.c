#include "cli/command.h"
#include "experiments/copy.h"
#include "judge/summaries/summaries.h"

#define USUAL_ROWS_BYTES GIB

static int read_offset(const struct given *given)
{
	((struct copy_settings *)given->request->plan.settings)->offsets_given = true;
	return read_size(given);
}

static const struct option_row options[] = {
	{ OPTION("--src-offset", "BYTES", read_offset), SETTING(copy_settings, src_offset),
	  .help = "Start this far into the source" },
	{ OPTION("--dst-offset", "BYTES", read_offset), SETTING(copy_settings, dst_offset),
	  .help = "Start this far into the destination" },
	{ 0 },
};

static void finish(struct request *request)
{
	struct plan *plan = &request->plan;

	if (plan->rows.width && !plan->sizes.count)
		array_append(plan->sizes.values, plan->sizes.count, USUAL_ROWS_BYTES);
}

const struct command command_copy = {
	.name = "copy",
	.summary = "Measure copies in device memory against its peak",
	.own = { .rows = options, .finish = finish },
	.shared = { &options_size, &options_rows, &options_methods, &options_peak,
		    OPTIONS_MEASURING },
	.settings_size = sizeof(struct copy_settings),
	.experiment = &copy_experiment,
	.conclude = copy_drop_unused,
	.summarise = copy_summarise,
};
