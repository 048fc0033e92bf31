/* Someone will paste it into a shell, and a saved report can say anything. */
#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "judge/findings/findings.h"

static void add_gpu(char **gpus, const struct gpu_facts *gpu)
{
	if (*gpu->uuid && !gpu->uuid[strspn(gpu->uuid, "GPUMI-0123456789abcdef")])
		text_add(gpus, ",", "%s", gpu->uuid);
	else
		text_add(gpus, ",", "%g", gpu->index);
}

static void add_gpus(char **command, const struct fault *fault)
{
	const struct run *run = fault->run;
	autofree char *gpus = NULL;

	if (fault->gpu && fault->rule->alone && !fault->partner && fault->scope == SCOPE_OWN)
		add_gpu(&gpus, fault->gpu);
	else if ((double)run->count < run->visible.value)
		array_each(gpu, run->gpus, run->count)
			add_gpu(&gpus, gpu);
	if (gpus)
		text_add(command, " ", "--gpu %s", gpus);
}

static void add_limit(char **command, const struct limits *limits, const char *item)
{
	struct limit limit = limits_given(limits, item);

	if (!limit.given || limit.in_contract)
		return;
	text_add(command, " ", "--limit %s=", item);
	if (!isnan(limit.warn))
		text_add(command, "", "%.15g", limit.warn);
	text_add(command, "", limit_is_off(limit) ? "off" : ":");
	if (!isnan(limit.fail))
		text_add(command, "", "%.15g", limit.fail);
}

static void add_file(char **command, const char *option, const char *file)
{
	text_add(command, " ", "%s '", option);
	for (file = *file ? file : "FILE"; *file; file++)
		text_add(command, "", *file == '\'' ? "'\\'%c" : "%c", *file);
	text_add(command, "", "'");
}

char *fault_repeat(const struct fault *fault)
{
	const struct run *run = fault->run;
	enum basis basis = fault->standard.basis;

	if (!run || !(run->kind & RUN_CHECK) || basis == BASIS_FLEET || basis == BASIS_EARLIER)
		return NULL;

	const struct criteria *criteria = &run->criteria;
	const struct gpu_facts *gpu = fault->gpu;
	char *command = xstrdup(run->kind == RUN_QUICK ? "gpusol check --quick" : "gpusol check");
	struct limits limits = { 0 };

	limits_of_run(&limits, run, &(struct error){ 0 });
	if (gpu && (rule_needs_time(fault->rule) || (fault->rate && !fault->rate->fact)) &&
	    value_of(gpu, FACT_BURN_IN_SECONDS) > 0)
		text_add(&command, " ", "--duration %.15g", value_of(gpu, FACT_BURN_IN_SECONDS));
	if (gpu && gpu->peak_given)
		text_add(&command, " ", "--peak %.15g", value_of(gpu, FACT_RATED_GBPS));
	if (!gpu && criteria->expect_gpus > 0)
		text_add(&command, " ", "--expect-gpus %.0f", criteria->expect_gpus);
	if (!gpu && criteria->expect_nics > 0)
		text_add(&command, " ", "--expect-nics %.0f", criteria->expect_nics);
	if (criteria->baseline)
		add_file(&command, "--baseline", criteria->baseline_file);
	if (limits.items[fault->rule - rules].in_contract)
		add_file(&command, "--spec", criteria->contract_file);
	add_limit(&command, &limits, "busy");
	if (strcmp(fault->rule->name, "busy") != 0)
		add_limit(&command, &limits, fault->rule->name);
	if (criteria->strict || fault->verdict == VERDICT_WARN)
		text_add(&command, " ", "--strict");
	add_gpus(&command, fault);
	return command;
}
