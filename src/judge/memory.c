#include "judge/memory.h"

#include <math.h>

#include "base/alloc.h"
#include "base/stats.h"
#include "base/units.h"
#include "judge/facts/decode.h"
#include "judge/outcome.h"
#include "judge/rules/busy.h"
#include "judge/sentences.h"

/* The drift is from the first such part of the windows to the last. */
#define DRIFT_PARTS 5

static const struct column drift_columns[] = {
	COLUMN_GPU,
	{ .key = "median_gbps",
	  .heading = "Median",
	  .unit = "GB/s",
	  .role = ROLE_METRIC,
	  .better = BETTER_HIGHER,
	  .decimals = 1 },
	{ .key = "worst_gbps",
	  .heading = "Worst",
	  .unit = "GB/s",
	  .role = ROLE_METRIC,
	  .better = BETTER_HIGHER,
	  .decimals = 1 },
	{ .key = "worst_time_s", .heading = "At", .unit = "s", .decimals = 1 },
	{ .key = "drift_pct", .heading = "Drift", .unit = "%", .decimals = 2 },
	{ .key = "temperature_c", .heading = "Hottest", .unit = "C" },
	{ .key = "slowed_windows", .heading = "Windows slowed" },
	{ 0 },
};

static const struct table drift_table = {
	.name = "drift",
	.title = "Over the whole soak",
	.columns = drift_columns,
};

static double traffic(const json_t *row)
{
	return get_number(row, "traffic_gbps");
}

static void describe_contents(const struct gpu_facts *gpu, struct sentences *out)
{
	double tested = value_of(gpu, FACT_COVERED_BYTES);
	double errors = value_of(gpu, FACT_WRONG_BYTES);

	if (failure_with(gpu, STATUS_CORRUPT) && errors == 0)
		sentences_add(out, "Wrong data arrived: do not trust this GPU.");
	else if (tested > 0)
		sentences_add(out,
			      "%s of its %s were written and read back both ways, with %.0f wrong "
			      "byte%s%s.",
			      format_rough_size(tested).text,
			      format_rough_size(value_of(gpu, FACT_MEMORY_BYTES)).text, errors,
			      errors == 1 ? "" : "s", errors > 0 ? ": do not trust this GPU" : "");
	if (busy_from_start(gpu, NULL))
		sentences_add(out, "Another process was on the GPU: its memory is untested, and "
				   "the rates may be low.");
}

static void describe_rates(const struct gpu_facts *gpu, struct sentences *out)
{
	double below =
		100 * (1 - value_of(gpu, FACT_SLOWEST_REGION) / value_of(gpu, FACT_MEDIAN_REGION));
	bool even = limit_judge(limit_for(&(struct subject){ .rule = rule_named("region") }),
				below) == VERDICT_PASS;

	if (is_known(gpu, FACT_SLOWEST_REGION))
		sentences_add(out,
			      "The median region copies at %.1f GB/s, and the slowest, at %s, is "
			      "%.1f%% below that%s.",
			      value_of(gpu, FACT_MEDIAN_REGION),
			      format_size((uint64_t)value_of(gpu, FACT_SLOWEST_OFFSET)).text, below,
			      even ? "" : ", which is more than a healthy GPU shows");
}

/* The row of the table "drift", or NULL if no window of the GPU has a rate. */
static json_t *measure_drift(const json_t *report, const json_t *gpu)
{
	autofree double *rates = NULL;
	const json_t *worst = NULL;
	double hottest = NAN;
	double slowed = NAN;
	size_t count = 0;

	json_each(window, report_rows(report, "soak")) {
		if (!is_about(window, gpu) || !row_is_ok(window))
			continue;
		array_append(rates, count, traffic(window));
		worst = traffic(worst) <= traffic(window) ? worst : window;
		hottest = fmax(hottest, get_number(window, "temperature_c"));
		if (get(window, "slowdown_pct"))
			slowed = fmax(slowed, 0) + (get_number(window, "slowdown_pct") > 0);
	}
	if (!count)
		return NULL;

	size_t part = (count + DRIFT_PARTS - 1) / DRIFT_PARTS;
	double drift = stats_median(rates + count - part, part) / stats_median(rates, part) - 1;
	json_t *row = json_object();

	put_number(row, "gpu", get_number(gpu, "index"));
	put_number(row, "median_gbps", stats_median(rates, count));
	put_number(row, "worst_gbps", traffic(worst));
	put_number(row, "worst_time_s", get_number(worst, "time_s"));
	put_number(row, "drift_pct", count > 1 ? 100 * drift : NAN);
	put_number(row, "temperature_c", hottest);
	put_number(row, "slowed_windows", slowed);
	return row;
}

static void describe_soak(json_t *report, const json_t *gpu, struct sentences *out)
{
	json_auto_t *row = measure_drift(report, gpu);

	if (!row)
		return;
	table_append(report_table(report, &drift_table), row);
	sentences_add(out, "The soak's worst window, at %g s, was %.1f%% below its median.",
		      get_number(row, "worst_time_s"),
		      100 * (1 - get_number(row, "worst_gbps") / get_number(row, "median_gbps")));
	if (get(row, "drift_pct"))
		sentences_add(out, "From start to end the rate drifted by %+.2f%%.",
			      get_number(row, "drift_pct"));
	if (get_number(row, "slowed_windows") > 0)
		sentences_add(out, "Heat or the power brake slowed the GPU in %g of the windows.",
			      get_number(row, "slowed_windows"));
}

void memory_conclude(json_t *report)
{
	scoped(node_free) struct node_facts node = node_decode(report, RUN_MEMORY);
	scoped(cells_free) struct cells cells = outcome_cells(&node);

	json_each(entry, get(report, "gpus")) {
		const struct gpu_facts *gpu = &node.gpus[entry_index];
		struct sentences out = { 0 };

		describe_contents(gpu, &out);
		describe_rates(gpu, &out);
		describe_soak(report, entry, &out);
		array_each(cell, cells.items, cells.count)
			if (cell->gpu == gpu && cell->finding && cell->verdict != VERDICT_UNKNOWN)
				sentences_add(&out, "It %s: %s.",
					      cell->verdict == VERDICT_FAIL ? "fails"
									    : "has a warning",
					      cell->finding->text);
		sentences_publish(&out, report, entry);
	}
}

enum exit_status memory_outcome(const json_t *report, struct error *why)
{
	return outcome_by_rules(report, RUN_MEMORY, why);
}
