#include "judge/check/criteria.h"

#include <math.h>

#include "base/alloc.h"
#include "judge/facts/decode.h"
#include "judge/rules/busy.h"
#include "judge/rules/cohort.h"
#include "judge/rules/limits.h"

/* A baseline is an earlier run, cut down to entries that also hold their rates. */
static struct node_facts decode_baseline(json_t *entries)
{
	json_auto_t *report = json_pack("{sO}", "gpus", entries);
	struct node_facts baseline = node_decode(report, RUN_OTHER);

	json_each(entry, entries) {
		struct gpu_facts *gpu = &baseline.gpus[entry_index];

		gpu->flaw = NULL;
		gpu->facts[FACT_NVLINKS].value = (double)get_integer(entry, "nvlinks");
		for (enum fact_id id = 0; id < FACT_COUNT; id++) {
			const json_t *rate =
				cohort_rate_name(id) ? get(entry, cohort_rate_name(id)) : NULL;

			if (get_number(rate, "gbps") > 0)
				gpu->facts[id] =
					(struct fact){ .state = FACT_KNOWN,
						       .value = get_number(rate, "gbps"),
						       .bytes = get_number(rate, "bytes") };
		}
	}
	return baseline;
}

int criteria_decode(const json_t *report, struct criteria *criteria, struct error *err)
{
	const json_t *saved = get(report, "criteria");
	json_t *baseline = get(saved, "baseline");

	*criteria = (struct criteria){
		.strict = get_flag(saved, "strict"),
		.expect_gpus = (double)get_integer(saved, "expect_gpus"),
		.expect_nics = (double)get_integer(saved, "expect_nics"),
		.baseline_file = get_text(saved, "baseline_file"),
		.has_baseline = baseline != NULL,
	};
	if (json_is_array(baseline))
		criteria->baseline = decode_baseline(baseline);
	json_each(limit, get(saved, "limits")) {
		struct error flaw = { 0 };

		if (limits_parse(&criteria->limits,
				 json_is_string(limit) ? json_string_value(limit) : "", &flaw) < 0)
			return fail(err, STATUS_USAGE, "a limit in the report is wrong: %s",
				    flaw.text);
	}
	return 0;
}

void criteria_free(struct criteria *criteria)
{
	node_free(&criteria->baseline);
}

static json_t *encode_rates(const struct gpu_facts *gpu)
{
	json_auto_t *entry = json_object();

	for (enum fact_id id = 0; id < FACT_COUNT; id++)
		if (cohort_rate_name(id) && is_known(gpu, id))
			put(entry, cohort_rate_name(id),
			    json_pack("{soso}", "gbps", number_value(value_of(gpu, id)), "bytes",
				      number_value(gpu->facts[id].bytes)));
	if (!json_object_size(entry))
		return NULL;
	put_text(entry, "uuid", gpu->uuid);
	put_text(entry, "name", gpu->name);
	put_number(entry, "sm_count", value_of(gpu, FACT_SM_COUNT));
	put_flag(entry, "ecc", value_of(gpu, FACT_ECC_ON) > 0);
	put_number(entry, "link_gbps",
		   is_known(gpu, FACT_LINK_GBPS) ? value_of(gpu, FACT_LINK_GBPS) : NAN);
	put_number(entry, "nvlinks",
		   is_known(gpu, FACT_NVLINKS) ? value_of(gpu, FACT_NVLINKS) : NAN);
	put_number(entry, "nvlink_peers",
		   is_known(gpu, FACT_NVLINK_PEERS) ? value_of(gpu, FACT_NVLINK_PEERS) : NAN);
	return json_incref(entry);
}

json_t *criteria_baseline(const json_t *report)
{
	scoped(node_free) struct node_facts node = node_decode(report, report_kind(report));
	scoped(criteria_free) struct criteria criteria;
	json_t *entries = json_array();

	criteria_decode(report, &criteria, &(struct error){ 0 });
	busy_assess(&node, &criteria.limits);
	array_each(gpu, node.gpus, node.count)
		if (is_sound(gpu))
			json_array_append_new(entries, encode_rates(gpu));
	return entries;
}
