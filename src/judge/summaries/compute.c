#include "judge/rules/busy.h"
#include "judge/summaries/summary.h"

void compute_summarise(json_t *report, const struct judgement *judgement)
{
	each_gpu(gpu, judgement) {
		table_rows(rows, report, "compute", gpu->index);
		char *text = NULL;

		if (is_known(gpu, FACT_TESTED_SMS) && !failure_from(gpu, SOURCE_ARITHMETIC, 0))
			say(&text, "The %g SMs that were tested%s gave the right results.",
			    value_of(gpu, FACT_TESTED_SMS),
			    gpu->slice ? ", which are only those of this MIG slice," : "");
		if (is_known(gpu, FACT_SCREENED_KINDS) && !failure_from(gpu, SOURCE_ARITHMETIC, 0))
			say(&text, "They agree in %g kinds of instruction.",
			    value_of(gpu, FACT_SCREENED_KINDS));
		if (*gpu->untested)
			say(&text, "Not tested: %s.", gpu->untested);
		if (value_of(gpu, FACT_MISSED_SMS) > 0)
			say(&text, "%g more could not be reached, as happens under MPS.",
			    value_of(gpu, FACT_MISSED_SMS));
		if (busy_from_start(gpu, NULL))
			say(&text, "Another process was on the GPU, so the rates may be low.");
		each_row(row, rows)
			if (row->ok && isnan(row->pct_of_peak))
				say(&text, "This card's %s peak is unknown, or %s cannot reach it.",
				    row->kind, row->instruction);
		publish(&text, report, gpu->index);
	}
}
