/* Someone will paste it into a shell, and a saved report can say anything. */
#include "judge/check/repeat.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

static void add_gpu(char **gpus, const struct gpu_facts *gpu)
{
	if (*gpu->uuid && !gpu->uuid[strspn(gpu->uuid, "GPUMI-0123456789abcdef")])
		text_add(gpus, ",", "%s", gpu->uuid);
	else
		text_add(gpus, ",", "%g", gpu->index);
}

static void add_gpus(char **command, const struct node_facts *node, const struct cell *cell)
{
	autofree char *gpus = NULL;

	if (cell->gpu && cell->rule->alone && !cell->finding->partner) {
		add_gpu(&gpus, cell->gpu);
	} else if ((double)node->count < node->visible.value) {
		array_each(gpu, node->gpus, node->count)
			add_gpu(&gpus, gpu);
	}
	if (gpus)
		text_add(command, " ", "--gpu %s", gpus);
}

static void add_limit(char **command, const struct limits *limits, const char *item)
{
	struct limit limit = limits_given(limits, item);

	if (!limit.given)
		return;
	text_add(command, " ", "--limit %s=", item);
	if (!isnan(limit.warn))
		text_add(command, "", "%.15g", limit.warn);
	text_add(command, "", limit_is_off(limit) ? "off" : ":");
	if (!isnan(limit.fail))
		text_add(command, "", "%.15g", limit.fail);
}

static void add_baseline(char **command, const char *file)
{
	text_add(command, " ", "--baseline '");
	for (file = *file ? file : "BASELINE"; *file; file++)
		text_add(command, "", *file == '\'' ? "'\\'%c" : "%c", *file);
	text_add(command, "", "'");
}

char *repeat_command(const struct node_facts *node, const struct criteria *criteria,
		     const struct cell *cell)
{
	const struct gpu_facts *gpu = cell->gpu;
	char *command = xstrdup(node->kind == RUN_QUICK ? "gpusol check --quick" : "gpusol check");

	if (gpu && rule_needs_time(cell->rule) && value_of(gpu, FACT_BURN_IN_SECONDS) > 0)
		text_add(&command, " ", "--duration %.15g", value_of(gpu, FACT_BURN_IN_SECONDS));
	if (gpu && gpu->peak_given)
		text_add(&command, " ", "--peak %.15g", value_of(gpu, FACT_RATED_GBPS));
	if (!gpu && criteria->expect_gpus > 0)
		text_add(&command, " ", "--expect-gpus %.0f", criteria->expect_gpus);
	if (!gpu && criteria->expect_nics > 0)
		text_add(&command, " ", "--expect-nics %.0f", criteria->expect_nics);
	if (criteria->has_baseline)
		add_baseline(&command, criteria->baseline_file);
	add_limit(&command, &criteria->limits, "busy");
	if (strcmp(cell->rule->name, "busy") != 0)
		add_limit(&command, &criteria->limits, cell->rule->name);
	if (criteria->strict || cell->verdict == VERDICT_WARN)
		text_add(&command, " ", "--strict");
	add_gpus(&command, node, cell);
	return command;
}
