#include "experiments/health/burn_in.h"

#include <math.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/stats.h"
#include "base/text.h"
#include "experiments/health/compute.h"
#include "experiments/health/soak.h"
#include "experiments/health/stage.h"
#include "gpu/cublas.h"
#include "measure/measure.h"
#include "measure/method.h"

#define RUN_SECONDS 0.05
#define SENSOR_SECONDS 0.1
#define SHOW_SECONDS 0.5
/* The screens draw less power than the load, so they get about 1% of the time. */
#define SCREEN_SECONDS 2.0
#define SCREEN_SHARE 64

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
			{ .key = "method" },
			{ .key = "partial_load" },
			COLUMNS_ARITHMETIC,
			{ .key = "screens" },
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
	uint64_t screens;
};

void burn_show(struct burn *burn, struct job *job, const char *doing)
{
	json_auto_t *now = json_object();
	autofree char *text = xasprintf("%.0f s left", fmax(burn->end - clock_seconds(), 0));
	static const char *const gauges[][2] = { { "power_w", "W" },
						 { "temperature_c", "C" },
						 { "sm_clock_mhz", "MHz" } };

	if (clock_seconds() < burn->next_show)
		return;
	burn->next_show = clock_seconds() + SHOW_SECONDS;
	readings_put(now, &burn->monitor, READ_SENSORS);
	array_each(gauge, gauges, ARRAY_SIZE(gauges))
		if (get(now, (*gauge)[0]))
			text_add(&text, ", ", "%.0f %s", get_number(now, (*gauge)[0]), (*gauge)[1]);
	job_step(job, "%s (%s, %u error%s)", doing, text, burn->errors, plural(burn->errors));
}

/* The screen needs every SM to itself. */
static int screen_anew(struct burn *burn, struct window *window, struct error *err)
{
	if (arithmetic_collect(&burn->work, 0, err) < 0)
		return -1;
	window->screens++;
	if (screen_run(&burn->screen, (uint32_t)(pattern_new().position >> 8),
		       SCREEN_STEPS / SCREEN_SHARE, err) == 0)
		return 0;
	compute_put_sms(window->watch.row, burn->screen.score, burn->work.gpu);
	return -1;
}

/* A window can last minutes. A wrong result ends it at once, so that nothing can lose that. */
static int burn_until(struct soak *soak, struct job *job, double end, struct window *window,
		      struct error *err)
{
	struct burn *burn = soak->context;
	struct arithmetic *work = &burn->work;
	double next_reading = 0;
	double next_screen = 0;

	while (!arithmetic_went_wrong(work)) {
		struct transfer copy = soak_next_copy(soak);
		double now = clock_seconds() - soak->start;

		if (now >= next_screen) {
			next_screen = now + SCREEN_SECONDS;
			if (screen_anew(burn, window, err) < 0)
				return -1;
		}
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
			burn_show(burn, job, "burning in");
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

static int fill_window(struct soak *soak, struct job *job, double end, json_t *row,
		       struct error *err)
{
	struct window window = { .watch = { .monitor = monitor_open(&job->gpu->device),
					    .row = row } };
	struct arithmetic *work = &((struct burn *)soak->context)->work;
	struct error of_sensors = { 0 };
	int result = burn_until(soak, job, end, &window, err);

	put_integer(row, "screens", window.screens);
	/* After a bad copy or screen the score stands, so the next window tells of what is in it.
	 */
	if (result < 0) {
		arithmetic_collect(work, 0, &(struct error){ 0 });
		return -1;
	}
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

static int run_window(struct soak *soak, struct job *job, double end, json_t *row,
		      struct error *err)
{
	struct burn *burn = soak->context;
	const struct product *product = burn->work.product;

	burn->start = soak->start;
	burn->end = soak->start + burn->seconds;
	burn->next_show = 0;
	put_text(row, "kind", kind_name(product->kind));
	put_text(row, "method", product->by_cublas ? "cublas" : "ptx");
	put_flag(row, "partial_load", product_falls_short(product, &job->gpu->device));

	int result = fill_window(soak, job, end, row, err);

	burn->errors += err->status == STATUS_CORRUPT;
	return result;
}

static double steady_seconds(double seconds)
{
	return swings_cases(seconds) ? (1 - SWINGS_SHARE) * seconds : seconds;
}

size_t burn_in_cases(double seconds)
{
	return soak_cases(steady_seconds(seconds)) + swings_cases(seconds);
}

static void burn_close(struct burn *burn)
{
	arithmetic_close(&burn->work);
	screen_close(&burn->screen);
}

static int burn_on(struct job *job, uint64_t region_bytes, double seconds, const bool method[2],
		   struct error *err)
{
	const struct device *device = &job->gpu->device;
	bool has_bf16 = kind_is_usual(KIND_BF16, device);
	struct arithmetic_plan plan = { .kind = has_bf16 || method[1]              ? KIND_BF16
						: kind_is_usual(KIND_FP16, device) ? KIND_FP16
										   : KIND_FP32,
					.cublas = method[0]   ? CUBLAS_NEVER
						  : method[1] ? CUBLAS_ONLY
							      : CUBLAS_IF_FASTER,
					.run_seconds = RUN_SECONDS,
					.shares_sms = true };
	scoped(burn_close) struct burn burn = { .monitor = monitor_open(device),
						.seconds = seconds };
	/* Its blocks are small enough to run beside those of the arithmetic. */
	scoped(soak_free) struct soak soak = {
		.means = { .method = &method_ptx,
			   .kernel = catalogue_find(&job->plan->catalogue, "tile16x4"),
			   .shape = { .threads = 256 } },
		.context = &burn,
	};

	if (screen_open(&burn.screen, job->gpu, err) < 0 ||
	    arithmetic_open(&burn.work, job->gpu, plan, err) < 0 ||
	    regions_claim(&soak.regions, job, region_bytes, err) < 0)
		return -1;
	job_barrier(job);
	soak_windows(&soak, job, steady_seconds(seconds), &burn_in_table, run_window);
	swings_run(&burn, job);
	return 0;
}

int burn_in_run(struct job *job, uint64_t region_bytes, double seconds, const bool method[2],
		struct error *err)
{
	if (!(seconds > 0))
		return 0;
	job_facts(job, json_pack("{sf}", "burn_in_s", seconds));
	if (stage_is_over(job, burn_in_cases(seconds))) {
		job_barrier(job);
		return 0;
	}
	job_step(job, "preparing the burn-in");
	if (burn_on(job, region_bytes, seconds, method, err) < 0)
		return -1;
	/* cuBLAS holds hundreds of MiB until the process ends, as a stranger to the GPU might. */
	if (cublas.cublasCreate_v2)
		job_hand_over(job);
	return 0;
}
