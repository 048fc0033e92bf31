#include "experiments/health/burn_in.h"

#include <math.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/stats.h"
#include "experiments/health/compute.h"
#include "experiments/health/readings.h"
#include "experiments/health/soak.h"
#include "experiments/health/stage.h"
#include "measure/measure.h"
#include "measure/method.h"

#define RUN_SECONDS 0.05
#define SENSOR_SECONDS 0.1

#define OVER_TIME(key) .kind = CHART_LINES, .value = (key), .x = "time_s"

static const struct chart temperature_chart = { OVER_TIME("temperature_c") };
static const struct chart power_chart = { OVER_TIME("watts"), .ceiling = "power_limit_w",
					  .next = &temperature_chart };
static const struct chart clock_chart = { OVER_TIME("sm_clock_mhz"), .next = &power_chart };

const struct table burn_in_table = {
	.name = "burn_in",
	.title = "Burn-in",
	.columns =
		(const struct column[]){
			COLUMN_GPU,
			{ .key = "time_s",
			  .heading = "Time",
			  .unit = "s",
			  .role = ROLE_PARAMETER,
			  .decimals = 1 },
			{ .key = "kind" },
			COLUMNS_ARITHMETIC,
			{ .key = "verified_bytes",
			  .heading = "Verified",
			  .unit = "B",
			  .style = STYLE_ROUGH_SIZE },
			{ .key = "traffic_gbps", .unit = "GB/s", .decimals = 1 },
			COLUMNS_SENSORS,
			{ .key = "ecc_uncorrected" },
			{ .key = "ecc_corrected" },
			{ .key = "pcie_generation" },
			{ .key = "pcie_width" },
			{ .key = "current_power_limit_w", .unit = "W" },
			COLUMNS_OUTCOME,
			{ 0 },
		},
	.chart = { OVER_TIME("tflops"), .next = &clock_chart },
};

struct window {
	struct watch watch;
	double watts, readings;
	double bytes;
};

/* A window can last minutes. A wrong result ends it at once, so that nothing can lose that. */
static int burn_until(struct soak *soak, struct job *job, double end, struct window *window,
		      struct error *err)
{
	struct arithmetic *work = soak->context;
	double next_reading = 0;

	while (!arithmetic_went_wrong(work)) {
		struct transfer copy = soak_next_copy(soak);
		double now = clock_seconds() - soak->start;

		if (arithmetic_submit(work, err) < 0)
			return -1;
		if (now >= end && window->readings > 0) {
			/* Under load, and twice: no node is drained on one reading. */
			for (int i = 0; i < 2; i++)
				readings_put(window->watch.row, &window->watch.monitor,
					     READ_BURN_IN);
			break;
		}
		if (now >= next_reading) {
			next_reading = now + SENSOR_SECONDS;
			job_step(job, "burning in, %.0f s in", now);
			readings_observe(&window->watch);
			window->watts += health_watts(&window->watch.monitor);
			window->readings++;
		}
		if (transfer_verify(&copy, err) < 0 ||
		    (arithmetic_is_ready(work) && arithmetic_collect(work, 1, err) < 0))
			return -1;
		window->bytes += (double)copy.bytes;
	}
	return arithmetic_collect(work, 0, err);
}

/* Alone, for some milliseconds: beside the arithmetic, a copy shows only its share of the SMs. */
static int time_copy(struct soak *soak, json_t *row, struct error *err)
{
	struct transfer copy = soak_next_copy(soak);
	struct samples samples;

	if (transfer_measure(&copy, SAMPLING_BRISK, &samples, err) < 0)
		return -1;
	put_number(row, "traffic_gbps",
		   2e-9 * (double)copy.bytes / stats_median(samples.seconds, samples.count));
	return 0;
}

static int run_window(struct soak *soak, struct job *job, double end, json_t *row,
		      struct error *err)
{
	struct window window = { .watch = { .monitor = monitor_open(&job->gpu->device),
					    .row = row } };
	struct arithmetic *work = soak->context;

	put_text(row, "kind", kind_name(work->product->kind));
	/* After a bad copy the score stands, so the next window tells of a wrong result in it. */
	if (burn_until(soak, job, end, &window, err) < 0) {
		arithmetic_collect(work, 0, &(struct error){ 0 });
		return -1;
	}

	struct error of_sensors = { 0 };
	int result;

	readings_conclude(&window.watch, &of_sensors);
	result = compute_put_score(row, work, err);
	if (arithmetic_renew(work, result < 0 ? &(struct error){ 0 } : err) < 0 || result < 0 ||
	    time_copy(soak, row, err) < 0)
		return -1;
	put_number(row, "watts", window.watts / window.readings);
	put_number(row, "verified_bytes", window.bytes);
	return of_sensors.status == STATUS_OK ? 0
					      : fail_as(err, &of_sensors, "%s", of_sensors.text);
}

int burn_in_run(struct job *job, uint64_t region_bytes, double seconds, struct error *err)
{
	const struct device *device = &job->gpu->device;
	struct arithmetic_plan plan = { .kind = kind_is_usual(KIND_BF16, device)   ? KIND_BF16
						: kind_is_usual(KIND_FP16, device) ? KIND_FP16
										   : KIND_FP32,
					.run_seconds = RUN_SECONDS,
					.shares_sms = true };
	scoped(arithmetic_close) struct arithmetic work = { 0 };
	/* Its blocks are small enough to run beside those of the arithmetic. */
	scoped(soak_free) struct soak soak = {
		.means = { .method = &method_ptx,
			   .kernel = catalogue_find(&job->plan->catalogue, "tile16x4"),
			   .shape = { .threads = 256 } },
		.context = &work,
	};

	if (!(seconds > 0))
		return 0;
	job_facts(job, json_pack("{sf}", "burn_in_s", seconds));
	job_barrier(job);
	if (stage_is_over(job, soak_cases(seconds)))
		return 0;
	job_step(job, "preparing the burn-in");
	if (arithmetic_open(&work, job->gpu, plan, err) < 0 ||
	    regions_claim(&soak.regions, job, region_bytes, err) < 0)
		return -1;
	soak_windows(&soak, job, seconds, &burn_in_table, run_window);
	return 0;
}
