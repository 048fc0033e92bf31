#include "base/stats.h"
#include "judge/rules/busy.h"
#include "judge/summaries/summary.h"
#include "report/columns.h"

/* The drift is from the first such part of the windows to the last. */
#define DRIFT_PARTS 5

static const struct column drift_columns[] = {
	COLUMN_GPU,
	COLUMN_GBPS("median_gbps", "Median"),
	COLUMN_GBPS("worst_gbps", "Worst"),
	{ .key = "worst_time_s", .heading = "At", .unit = "s", .decimals = 1 },
	{ .key = "drift_pct", .heading = "Drift", .unit = "%", .decimals = 2 },
	{ .key = "temperature_c", .heading = "Hottest", .unit = "C" },
	{ .key = "slowed_windows", .heading = "Windows slowed" },
	{ 0 },
};

const struct table drift_table = {
	.name = "drift",
	.title = "Over the whole soak",
	.columns = drift_columns,
};

static void describe_regions(const struct gpu_facts *gpu, char **text)
{
	double tested = value_of(gpu, FACT_COVERED_BYTES);
	double errors = value_of(gpu, FACT_WRONG_BYTES);
	double median = value_of(gpu, FACT_MEDIAN_REGION);

	if (tested > 0 && (errors > 0 || !failure_with(gpu, STATUS_CORRUPT)))
		say(text,
		    "%s of its %s were written and read back both ways, with %.0f wrong byte%s.",
		    format_rough_size(tested).text,
		    format_rough_size(value_of(gpu, FACT_MEMORY_BYTES)).text, errors,
		    plural(errors));
	if (busy_from_start(gpu, NULL))
		say(text, "Another process was on the GPU: its memory is untested, and the rates "
			  "may be low.");
	if (is_known(gpu, FACT_SLOWEST_REGION))
		say(text,
		    "The median region copies at %.1f GB/s, and the slowest, at %s, is %.1f%% "
		    "below that.",
		    median, format_size((uint64_t)value_of(gpu, FACT_SLOWEST_OFFSET)).text,
		    100 * (1 - value_of(gpu, FACT_SLOWEST_REGION) / median));
}

static void describe_soak(json_t *report, double gpu, char **text)
{
	table_rows(windows, report, "soak", gpu);
	autofree double *rates = xcalloc(windows.count, sizeof(*rates));
	const struct row *worst = &no_row;
	double hottest = NAN;
	double slowed = NAN;
	size_t count = 0;

	each_row(window, windows) {
		if (!window->ok)
			continue;
		rates[count++] = window->traffic_gbps;
		worst = worst->traffic_gbps <= window->traffic_gbps ? worst : window;
		hottest = fmax(hottest, window->temperature_c);
		if (!isnan(window->slowdown_pct))
			slowed = fmax(slowed, 0) + (window->slowdown_pct > 0);
	}
	if (!count)
		return;

	size_t part = (count + DRIFT_PARTS - 1) / DRIFT_PARTS;
	double drift_pct =
		100 * (stats_median(rates + count - part, part) / stats_median(rates, part) - 1);
	json_auto_t *row = json_object();

	put_number(row, "gpu", gpu);
	put_number(row, "median_gbps", stats_median(rates, count));
	put_number(row, "worst_gbps", worst->traffic_gbps);
	put_number(row, "worst_time_s", worst->time_s);
	put_number(row, "drift_pct", count > 1 ? drift_pct : NAN);
	put_number(row, "temperature_c", hottest);
	put_number(row, "slowed_windows", slowed);
	table_append(report_table(report, &drift_table), row);
	say(text, "The soak's worst window, at %g s, was %.1f%% below its median.", worst->time_s,
	    100 * (1 - worst->traffic_gbps / stats_median(rates, count)));
	if (count > 1)
		say(text, "From start to end the rate drifted by %+.2f%%.", drift_pct);
	if (slowed > 0)
		say(text, "Heat or the power brake slowed the GPU in %g of the windows.", slowed);
}

void memory_summarise(json_t *report, const struct judgement *judgement)
{
	each_gpu(gpu, judgement) {
		char *text = NULL;

		describe_regions(gpu, &text);
		describe_soak(report, gpu->index, &text);
		publish(&text, report, gpu->index);
	}
}
