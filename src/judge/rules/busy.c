#include "judge/rules/busy.h"

#include <stdio.h>

#include "base/alloc.h"
#include "base/terms.h"
#include "judge/rules/rule.h"

/* From this load just before a run, its rates may say more of another process than of the GPU. */
#define LOADED_PCT 10
/* No context fits in this. An idle H200 has 3 MiB in use. */
#define EMPTY_BYTES (32 * MIB)

/* The host's page cache shows as used memory on Grace, and all of its memory where that is shared.
 */
static bool is_much(const struct gpu_facts *gpu, double bytes, struct limit limit)
{
	return !gpu->c2c && !gpu->integrated && limit_judge(limit, bytes / MIB) == VERDICT_FAIL;
}

static struct limit busy_limit(const struct limits *limits)
{
	if (limits && limits_given(limits, "busy").given)
		return limits_given(limits, "busy");
	return limit_for(&(struct subject){ .rule = rule_named("busy") });
}

/* A user who allows some memory to be in use expects the process that holds it. */
bool busy_from_start(const struct gpu_facts *gpu, const struct limits *limits)
{
	struct limit limit = busy_limit(limits);

	return (value_of(gpu, FACT_PROCESSES_BEFORE) > 0 && !limit.given) ||
	       is_much(gpu, value_of(gpu, FACT_USED_BEFORE), limit);
}

/* A check waits for the GPU to rest before, between and after its rounds. */
static void assess_check(struct gpu_facts *gpu, struct limit limit)
{
	double growth = value_of(gpu, FACT_USED_MOST) - value_of(gpu, FACT_USED_LEAST);

	gpu->seen_idle = is_known(gpu, FACT_LOAD_AT_REST) ||
			 (is_known(gpu, FACT_USED_BEFORE) &&
			  (is_known(gpu, FACT_USED_MOST) || !gpu->measured));
	if (value_of(gpu, FACT_LOAD_AT_REST) > RESTING_PCT)
		snprintf(gpu->busy, sizeof(gpu->busy), "it stayed %g%% busy while gpusol was idle",
			 value_of(gpu, FACT_LOAD_AT_REST));
	else if (value_of(gpu, FACT_PROCESSES) > 1 && !limit.given)
		snprintf(gpu->busy, sizeof(gpu->busy), "a process came to it during the run");
	else if (is_much(gpu, growth, limit))
		snprintf(gpu->busy, sizeof(gpu->busy),
			 "%s of its memory changed hands during the run",
			 format_rough_size(growth).text);
}

/* Other commands do not wait. On a GPU that holds nothing, a load is left from a run that ended. */
static void assess_other(struct gpu_facts *gpu)
{
	bool empty = is_known(gpu, FACT_PROCESSES_BEFORE) &&
		     value_of(gpu, FACT_PROCESSES_BEFORE) == 0 && is_known(gpu, FACT_USED_BEFORE) &&
		     value_of(gpu, FACT_USED_BEFORE) < EMPTY_BYTES;

	gpu->seen_idle = value_of(gpu, FACT_LOAD_BEFORE) < LOADED_PCT;
	if (!gpu->seen_idle && !empty)
		snprintf(gpu->busy, sizeof(gpu->busy),
			 "another process kept it %g%% busy before the run",
			 value_of(gpu, FACT_LOAD_BEFORE));
}

void busy_assess(struct run *run, const struct limits *limits)
{
	struct limit limit = busy_limit(limits);

	array_each(gpu, run->gpus, run->count) {
		gpu->busy[0] = '\0';
		gpu->seen_idle = limit_is_off(limit);
		if (limit_is_off(limit))
			continue;
		if (is_much(gpu, value_of(gpu, FACT_USED_BEFORE), limit))
			snprintf(gpu->busy, sizeof(gpu->busy),
				 "another process held %s of its memory before the run",
				 format_rough_size(value_of(gpu, FACT_USED_BEFORE)).text);
		else if (busy_from_start(gpu, limits))
			snprintf(gpu->busy, sizeof(gpu->busy),
				 "NVML listed another process on it before the run");
		else if (run->kind & RUN_CHECK)
			assess_check(gpu, limit);
		else
			assess_other(gpu);
	}
}
