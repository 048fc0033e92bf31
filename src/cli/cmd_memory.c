#include "cli/command.h"
#include "experiments/health/memory.h"
#include "judge/summaries/summaries.h"

static int read_region(const struct given *given)
{
	if (read_size(given) < 0)
		return -1;
	return *(uint64_t *)given->to ? 0 : reject(given, "a region cannot be empty");
}

static const struct option_row options[] = {
	{ OPTION("--size", "BYTES", read_region), SETTING(memory_settings, region_bytes),
	  .letter = 's', .help = "The size of a region (default: about 1/32 of the memory)" },
	{ OPTION("--duration", "SECONDS", read_duration), SETTING(memory_settings, duration),
	  .help = "Then soak the memory with verified copies for this long" },
	{ 0 },
};

const struct command command_memory = {
	.name = "memory",
	.summary = "Write and verify all free device memory, and soak it",
	.own = { .rows = options },
	.shared = { &options_peak, OPTIONS_MEASURING },
	.settings_size = sizeof(struct memory_settings),
	.experiment = &memory_experiment,
	.summarise = memory_summarise,
};
