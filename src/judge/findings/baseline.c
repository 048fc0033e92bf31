/* A report, cut down to what later runs are held to. */
#include <math.h>

#include "base/alloc.h"
#include "judge/findings/check.h"
#include "judge/rules/reference.h"

static void put_fact(json_t *entry, const char *key, const struct gpu_facts *gpu, enum fact_id id)
{
	put_number(entry, key, is_known(gpu, id) ? value_of(gpu, id) : NAN);
}

/* NULL if it has no rates. */
static json_t *entry_of(const struct gpu_facts *gpu)
{
	json_auto_t *entry = json_object();

	for (const struct kept_rate *kept = kept_rates; kept->name; kept++) {
		json_t *rate = is_known(gpu, kept->fact) ? json_object() : NULL;

		if (!rate)
			continue;
		put_fact(rate, kept->key, gpu, kept->fact);
		put_count(rate, "bytes", (uint64_t)gpu->facts[kept->fact].bytes);
		put(entry, kept->name, rate);
	}
	if (!json_object_size(entry))
		return NULL;
	put_text(entry, "uuid", gpu->uuid);
	put_text(entry, "name", gpu->name);
	put_fact(entry, "sm_count", gpu, FACT_SM_COUNT);
	put_flag(entry, "ecc", value_of(gpu, FACT_ECC_ON) > 0);
	put_fact(entry, "link_gbps", gpu, FACT_LINK_GBPS);
	put_fact(entry, "nvlinks", gpu, FACT_NVLINKS);
	put_fact(entry, "nvlink_peers", gpu, FACT_NVLINK_PEERS);
	put_number(entry, "rails", gpu->run->rails.count);
	put_number(entry, "rail_gbit", gpu->run->rails.gbit);
	return json_incref(entry);
}

json_t *baseline_from(const json_t *report)
{
	scoped(judgement_free) struct judgement judgement = { 0 };
	json_t *entries = json_array();

	engine_judge_report(&judgement, report, &(struct error){ 0 });
	array_each(gpu, judgement.fleet.runs[0]->gpus, judgement.fleet.runs[0]->count)
		if (is_sound(gpu))
			json_array_append_new(entries, entry_of(gpu));
	return entries;
}
