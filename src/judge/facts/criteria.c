/* What a check was judged by. A baseline is an earlier run, cut down to entries with their rates.
 */
#include "base/alloc.h"
#include "judge/facts/decode.h"
#include "judge/facts/decoder.h"

const struct kept_rate kept_rates[] = {
	{ "copy", "gbps", FACT_COPY },
	{ "read", "gbps", FACT_READ },
	{ "write", "gbps", FACT_WRITE },
	{ "upload", "gbps", FACT_UPLOAD },
	{ "download", "gbps", FACT_DOWNLOAD },
	{ "peer", "gbps", FACT_BEST_PAIR },
	{ "fp64", "flop_per_clock", FACT_FP64 },
	{ "fp32", "flop_per_clock", FACT_FP32 },
	{ "fp16", "flop_per_clock", FACT_FP16 },
	{ "bf16", "flop_per_clock", FACT_BF16 },
	{ "fp8", "flop_per_clock", FACT_FP8 },
	{ "sm_clock", "mhz", FACT_SM_CLOCK },
	{ "compute_clock", "mhz", FACT_COMPUTE_CLOCK },
	{ 0 },
};

/* NOLINTNEXTLINE(misc-no-recursion): a baseline has no criteria */
static struct run *decode_baseline(json_t *entries, struct store *store)
{
	json_auto_t *report = json_pack("{sO}", "gpus", entries);
	struct run *baseline = run_decode(report, store);

	json_each(entry, entries) {
		struct gpu_facts *gpu = &baseline->gpus[entry_index];

		gpu->flaw = NULL;
		gpu->facts[FACT_NVLINKS] = fact_known((double)get_integer(entry, "nvlinks"), 1);
		baseline->rails = (struct rails){ .count = (double)get_integer(entry, "rails"),
						  .gbit = (double)get_integer(entry, "rail_gbit") };
		for (const struct kept_rate *kept = kept_rates; kept->name; kept++) {
			const json_t *rate = get(entry, kept->name);

			if (!(get_number(rate, kept->key) > 0))
				continue;
			gpu->facts[kept->fact] = fact_known(get_number(rate, kept->key), 1);
			gpu->facts[kept->fact].bytes = (double)get_integer(rate, "bytes");
		}
	}
	return baseline;
}

/* NOLINTNEXTLINE(misc-no-recursion): as above */
void decode_criteria(const struct decoder *decoder)
{
	const json_t *saved = get(decoder->report, "criteria");
	struct criteria *criteria = &decoder->run->criteria;

	*criteria = (struct criteria){
		.strict = get_flag(saved, "strict"),
		.expect_gpus = (double)get_integer(saved, "expect_gpus"),
		.expect_nics = (double)get_integer(saved, "expect_nics"),
		.baseline_file = decode_text(decoder, saved, "baseline_file"),
		.contract_file = decode_text(decoder, saved, "contract_file"),
	};
	if (get(saved, "baseline"))
		criteria->baseline = decode_baseline(get(saved, "baseline"), decoder->store);
	json_each(limit, get(saved, "limits"))
		list_add(&criteria->limits, json_is_string(limit) ? json_string_value(limit) : "");
	json_each(line, get(saved, "contract"))
		list_add(&criteria->contract, json_is_string(line) ? json_string_value(line) : "");
}
