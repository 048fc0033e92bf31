#include "experiments/health/compute.h"

#include <math.h>

#include "base/alloc.h"
#include "base/stats.h"
#include "experiments/health/readings.h"
#include "experiments/health/stage.h"

#define USUAL_SECONDS 1.5
#define RUN_SECONDS 0.025
/* Until then NVML's mean of a second has other work in it, and a card overshoots its limit. */
#define POWER_SECONDS 1.2
/* Timers are not exact. Beyond this, our figure for the card's peak is wrong. */
#define MOST_PCT 100.5

const struct table compute_table = {
	.name = "compute",
	.title = "Arithmetic, without memory traffic",
	.columns =
		(const struct column[]){
			COLUMN_GPU,
			{ .key = "kind", .heading = "Kind", .role = ROLE_PARAMETER },
			COLUMNS_ARITHMETIC,
			{ .key = "sm_clock_mhz", .heading = "Clock", .unit = "MHz" },
			{ .key = "pct_of_peak",
			  .heading = "Of peak",
			  .unit = "%",
			  .role = ROLE_METRIC,
			  .better = BETTER_HIGHER,
			  .style = STYLE_BAR,
			  .decimals = 1 },
			{ .key = "flop_per_clock",
			  .unit = "FLOP",
			  .role = ROLE_METRIC,
			  .better = BETTER_HIGHER },
			{ .key = "peak_flop_per_clock" },
			{ .key = "slowest_sm" },
			{ .key = "slowest_pct",
			  .heading = "Slowest SM",
			  .unit = "%",
			  .decimals = 2 },
			{ .key = "absent" },
			COLUMNS_OUTCOME,
			{ 0 },
		},
	.chart = { .kind = CHART_BARS, .value = "tflops" },
};

void compute_put_sms(json_t *row, const struct score *score, const struct gpu *gpu)
{
	double reached = 0;

	put(row, "wrong_sms", json_array());
	for (size_t sm = 0; sm < SM_LIMIT; sm++) {
		reached += score->sms[sm].runs > 0;
		if (score->sms[sm].wrong)
			json_array_append_new(get(row, "wrong_sms"), json_integer((json_int_t)sm));
	}
	put_number(row, "sms", reached);
	put_number(row, "missed_sms", fmax(gpu->device.sm_count - reached, 0));
}

int compute_put_score(json_t *row, const struct arithmetic *work, struct error *err)
{
	const struct score *score = work->score;
	double blocks = work->gpu->device.sm_count;

	compute_put_sms(row, score, work->gpu);
	put_text(row, "instruction", work->product->instruction);
	put_integer(row, "runs", score->runs);
	if (arithmetic_verify(work, err) < 0)
		return -1;
	put_number(row, "tflops",
		   arithmetic_flop(work) * blocks * (double)score->runs / score->seconds / 1e12);
	put_number(row, "sm_clock_mhz", 1e3 * score->cycles / score->nanoseconds);
	return 0;
}

/* By the best run of each SM, so that only one which is slow every time stands out. */
static void put_cycles(json_t *row, const struct arithmetic *work)
{
	const struct sm_score *sms = work->score->sms;
	double cycles[SM_LIMIT];
	size_t slowest = 0;
	size_t count = 0;

	for (size_t sm = 0; sm < SM_LIMIT; sm++) {
		if (sms[sm].least_cycles)
			cycles[count++] = (double)sms[sm].least_cycles;
		slowest = sms[sm].least_cycles > sms[slowest].least_cycles ? sm : slowest;
	}

	double median = stats_median(cycles, count);
	double peak = product_peak(work->product, &work->gpu->device);
	double pct = 1e8 * get_number(row, "tflops") /
		     (peak * get_number(row, "sms") * get_number(row, "sm_clock_mhz"));

	put_number(row, "flop_per_clock", arithmetic_flop(work) / median);
	put_integer(row, "slowest_sm", slowest);
	put_number(row, "slowest_pct", 100 * ((double)sms[slowest].least_cycles / median - 1));
	if (!(pct <= MOST_PCT)) {
		readings_mark_absent(row, "peak_flop_per_clock");
		return;
	}
	put_number(row, "peak_flop_per_clock", peak);
	put_number(row, "pct_of_peak", pct);
}

static int measure_kind(struct job *job, struct arithmetic_plan plan, double seconds, json_t *row,
			struct error *err)
{
	scoped(arithmetic_close) struct arithmetic work = { 0 };
	struct monitor monitor = monitor_open(&job->gpu->device);
	double watts = 0;
	double readings = 0;

	if (arithmetic_open(&work, job->gpu, plan, err) < 0)
		return -1;
	do {
		job_step(job, "computing in %s", kind_name(plan.kind));
		if (arithmetic_submit(&work, err) < 0 || arithmetic_collect(&work, 1, err) < 0)
			return -1;
		/* A long run would keep that to itself, and lose it to an interrupt. */
		if (arithmetic_went_wrong(&work))
			seconds = fmin(seconds, USUAL_SECONDS);
		if (work.score->seconds > fmax(POWER_SECONDS, seconds / 2)) {
			watts += health_watts(&monitor);
			readings++;
		}
	} while (work.score->seconds + RUN_SECONDS < seconds &&
		 (double)work.score->runs < 4 * seconds / RUN_SECONDS);
	if (arithmetic_collect(&work, 0, err) < 0 || compute_put_score(row, &work, err) < 0)
		return -1;
	put_number(row, "watts", readings > 0 ? watts / readings : NAN);
	put_cycles(row, &work);
	return 0;
}

void compute_measure(struct job *job, const struct compute_settings *settings)
{
	for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
		struct arithmetic_plan plan = { .kind = kind,
						.run_seconds = RUN_SECONDS,
						.without_wgmma = settings->without_wgmma };
		json_auto_t *row = job_row(job);
		struct error err = { 0 };

		put_text(row, "kind", kind_name(kind));
		if (settings->kinds ? !(settings->kinds >> kind & 1)
				    : !kind_is_usual(kind, &job->gpu->device)) {
			stage_skip(job, 1);
		} else if (job_begin(job, &compute_table, row, "preparing to compute in %s",
				     kind_name(kind))) {
			measure_kind(job, plan,
				     settings->seconds > 0 ? settings->seconds : USUAL_SECONDS, row,
				     &err);
			job_finish(job, row, &err);
		}
	}
}

static int measure(struct job *job, struct error *err)
{
	(void)err;
	job_expect(job, KIND_COUNT + 1);
	compute_measure(job, job->plan->settings);
	screen_measure(job);
	return 0;
}

const struct experiment compute_experiment = {
	.tables = (const struct table *const[]){ &compute_table, &screen_table, NULL },
	.measure = measure,
};
