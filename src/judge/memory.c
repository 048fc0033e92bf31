#include "judge/memory.h"

#include <math.h>

#include "base/alloc.h"
#include "base/stats.h"
#include "base/units.h"
#include "judge/check/evidence.h"
#include "judge/expectation.h"
#include "judge/outcome.h"
#include "judge/sentences.h"

/* The drift is from the first such part of the windows to the last. */
#define DRIFT_PARTS 5

static const struct limits usual_limits;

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

struct evenness memory_evenness(const json_t *gpu, const json_t *regions)
{
	struct evenness evenness = { 0 };
	autofree double *rates = NULL;
	size_t count = 0;

	json_each(row, regions) {
		if (!row_is_ok(row) || !(traffic(row) > 0) ||
		    !expectation_applies(gpu, get_number(row, "bytes")))
			continue;
		array_append(rates, count, traffic(row));
		if (!(traffic(evenness.slowest) <= traffic(row)))
			evenness.slowest = row;
	}
	evenness.median_gbps = stats_median(rates, count);
	evenness.below_pct = 100 * (1 - traffic(evenness.slowest) / evenness.median_gbps);
	return evenness;
}

static void describe_contents(const struct evidence *evidence, struct sentences *out)
{
	double tested = 0;
	double errors = 0;

	json_each(row, evidence->regions) {
		tested += get(row, "errors") ? (double)get_integer(row, "bytes") : 0;
		errors += (double)get_integer(row, "errors");
	}
	if (evidence->corrupt && !(errors > 0))
		sentences_add(out, "Wrong data arrived: do not trust this GPU.");
	else if (tested > 0)
		sentences_add(out,
			      "%s of its %s were written and read back both ways, with %.0f wrong "
			      "byte%s%s.",
			      format_rough_size(tested).text,
			      format_rough_size(get_number(evidence->gpu, "memory_bytes")).text,
			      errors, errors == 1 ? "" : "s",
			      errors > 0 ? ": do not trust this GPU" : "");
	if (evidence_rise(evidence, "ecc_uncorrected") > 0)
		sentences_add(out,
			      "Its uncorrectable ECC errors rose by %g: do not trust this GPU.",
			      evidence_rise(evidence, "ecc_uncorrected"));
	if (gpu_is_taken(evidence->gpu, &usual_limits))
		sentences_add(out,
			      "Another process was on the GPU: its memory is untested, and the "
			      "rates may be low.");
}

static void describe_rates(const struct evidence *evidence, struct sentences *out)
{
	struct evenness evenness = memory_evenness(evidence->gpu, evidence->regions);
	bool even =
		limit_judge(expectation_for(ITEM_REGION, NULL), evenness.below_pct) == VERDICT_PASS;

	if (evenness.slowest)
		sentences_add(out,
			      "The median region copies at %.1f GB/s, and the slowest, at %s, is "
			      "%.1f%% below that%s.",
			      evenness.median_gbps,
			      format_size(get_integer(evenness.slowest, "offset")).text,
			      evenness.below_pct,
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
	scoped(dossier_free) struct dossier dossier = dossier_gather(report, &usual_limits);

	for (size_t i = 0; i < dossier.count; i++) {
		const struct evidence *evidence = &dossier.gpus[i];
		struct sentences out = { 0 };

		describe_contents(evidence, &out);
		describe_rates(evidence, &out);
		describe_soak(report, evidence->gpu, &out);
		sentences_publish(&out, report, evidence->gpu);
	}
}

enum exit_status memory_outcome(const json_t *report, struct error *why)
{
	scoped(dossier_free) struct dossier dossier = dossier_gather(report, &usual_limits);

	for (size_t i = 0; i < dossier.count; i++) {
		const struct evidence *evidence = &dossier.gpus[i];

		if (evidence->ecc_failure || evidence_rise(evidence, "ecc_uncorrected") > 0) {
			error_set(why, STATUS_CORRUPT, "GPU %g had an uncorrectable ECC error",
				  get_number(evidence->gpu, "index"));
			return EXIT_FAULT;
		}
	}

	enum exit_status status = outcome_of(report, why);

	/* The readings of the counters are results to outcome_of(), and so hide that there is none.
	 */
	for (size_t i = 0; i < dossier.count; i++)
		if (dossier.gpus[i].failure)
			error_set(why, STATUS_ERROR, "GPU %g: %s",
				  get_number(dossier.gpus[i].gpu, "index"),
				  get_text(dossier.gpus[i].failure, "reason"));
	return status;
}
