#include "cli/command.h"
#include "experiments/info.h"

/* Listing the GPUs, which every run starts with, finds all that there is to show. */
static const struct experiment nothing_more = { .lists_ports = true };

const struct command command_info = {
	.name = "info",
	.summary = "Show each GPU, its peak, its link and the CPUs near it",
	.shared = { &options_gpus, &options_peak, &options_timeout, &options_output },
	.experiment = &nothing_more,
	.conclude = info_tabulate,
};
