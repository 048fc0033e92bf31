#include <strings.h>

#include "cli/command.h"
#include "experiments/health/compute.h"
#include "judge/summaries/summaries.h"

static int read_kind(const struct given *item)
{
	enum kind kind = 0;

	while (kind < KIND_COUNT && strcasecmp(item->text, kind_name(kind)) != 0)
		kind++;
	if (kind == KIND_COUNT)
		return reject(item, "'%s' is none of fp64, fp32, fp16, bf16 and fp8", item->text);
	*(unsigned *)item->to |= 1U << kind;
	return 0;
}

static const struct option_row options[] = {
	{ OPTION("--kind", "LIST", read_kind), SETTING(compute_settings, kinds), .each = true,
	  .help = "Any of fp64, fp32, fp16, bf16 and fp8 (default: those that the card has)" },
	{ OPTION("--duration", "SECONDS", read_duration), SETTING(compute_settings, seconds),
	  .help = "Run each kind for this long (default: 1.5)" },
	{ OPTION("--no-wgmma", NULL, read_on), SETTING(compute_settings, without_wgmma),
	  .help = "Use mma.sync on Hopper too" },
	{ 0 },
};

const struct command command_compute = {
	.name = "compute",
	.summary = "Run each kind of arithmetic at its limit, and check every SM",
	.own = { .rows = options },
	.shared = { OPTIONS_MEASURING },
	.settings_size = sizeof(struct compute_settings),
	.experiment = &compute_experiment,
	.summarise = compute_summarise,
};
