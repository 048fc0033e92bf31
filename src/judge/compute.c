#include "judge/compute.h"

#include "base/alloc.h"
#include "judge/facts/decode.h"
#include "judge/outcome.h"
#include "judge/rules/busy.h"
#include "judge/rules/engine.h"
#include "judge/sentences.h"

static void describe(const json_t *report, const json_t *entry, const struct gpu_facts *gpu,
		     struct sentences *out)
{
	double slowest = value_of(gpu, FACT_SLOWEST_SM_PCT);

	if (failure_from(gpu, SOURCE_ARITHMETIC, 0))
		sentences_add(out, "It computes wrongly: do not trust this GPU.");
	else if (is_known(gpu, FACT_TESTED_SMS))
		sentences_add(out, "The %g SMs that were tested%s gave the right results.",
			      value_of(gpu, FACT_TESTED_SMS),
			      gpu->slice ? ", which are only those of this MIG slice," : "");
	if (value_of(gpu, FACT_MISSED_SMS) > 0)
		sentences_add(out, "%g more could not be reached, as happens under MPS.",
			      value_of(gpu, FACT_MISSED_SMS));
	if (is_known(gpu, FACT_TESTED_SMS) && value_of(gpu, FACT_SM_COUNT) < gpu->profile->sms)
		sentences_add(out, "Its model has %g: MPS may be hiding the rest.",
			      gpu->profile->sms);
	if (limit_judge(limit_for(&(struct subject){ .rule = rule_named("slow-sm") }), slowest) !=
	    VERDICT_PASS)
		sentences_add(out, "SM %g takes %.1f%% more cycles than the median.",
			      value_of(gpu, FACT_SLOWEST_SM), slowest);
	if (busy_from_start(gpu, NULL))
		sentences_add(out, "Another process was on the GPU, so the rates may be low.");
	json_each(row, report_rows(report, "compute"))
		if (is_about(row, entry) && row_is_ok(row) && !get(row, "pct_of_peak"))
			sentences_add(out, "This card's %s peak is unknown, or %s cannot reach it.",
				      get_text(row, "kind"), get_text(row, "instruction"));
}

void compute_conclude(json_t *report)
{
	scoped(node_free) struct node_facts node = node_decode(report, RUN_OTHER);

	json_each(entry, get(report, "gpus")) {
		struct sentences out = { 0 };

		describe(report, entry, &node.gpus[entry_index], &out);
		sentences_publish(&out, report, entry);
	}
}

enum exit_status compute_outcome(const json_t *report, struct error *why)
{
	struct error fault = { 0 };

	if (outcome_by_rules(report, RUN_OTHER, &fault) != EXIT_FAULT)
		return outcome_of(report, why);
	*why = fault;
	return EXIT_FAULT;
}
