/* Swings between idle and full load. The machine's clock keeps all GPUs in phase. */
#include <math.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "experiments/health/burn_in.h"
#include "experiments/health/compute.h"

/* NVML gives the mean power of a second, so a shorter half of a period has no watts. */
#define POWER_SECONDS 1.2
#define SENSOR_SECONDS 0.25

static const double periods[] = { 0.02, 0.2, 3 };

const struct table swings_table = {
	.name = "swings",
	.title = "Swings between idle and full load",
	.columns =
		(const struct column[]){
			COLUMN_GPU,
			{ .key = "period_s",
			  .heading = "Period",
			  .unit = "s",
			  .role = ROLE_PARAMETER,
			  .decimals = 2 },
			{ .key = "cycles", .heading = "Cycles" },
			{ .key = "seconds", .unit = "s", .decimals = 1 },
			{ .key = "low_watts", .heading = "Idle", .unit = "W" },
			{ .key = "high_watts", .heading = "Loaded", .unit = "W" },
			{ .key = "time_s", .unit = "s", .decimals = 1 },
			{ .key = "wrong_sms" },
			COLUMNS_SENSORS,
			COLUMNS_OUTCOME,
			{ 0 },
		},
};

/* The periods share the time equally, and each needs that of two cycles. */
size_t swings_cases(double seconds)
{
	size_t count = ARRAY_SIZE(periods);

	while (count && !(SWINGS_SHARE * seconds / (double)count >= 2 * periods[count - 1]))
		count--;
	return count;
}

static void sleep_until(struct burn *burn, struct job *job, double moment)
{
	for (double left; (left = moment - clock_seconds()) > 0;) {
		if (left > SENSOR_SECONDS)
			burn_show(burn, job, "swinging the load");
		usleep((useconds_t)(1e6 * fmin(left, SENSOR_SECONDS / 2)));
	}
}

static int swing(struct burn *burn, struct job *job, double end, json_t *row, struct error *err)
{
	struct watch watch = { .monitor = monitor_open(&job->gpu->device), .row = row };
	struct arithmetic *work = &burn->work;
	double period = get_number(row, "period_s");
	double start = clock_seconds(), next_reading = 0;
	double low = 0, high = 0, cycles = 0;

	if (arithmetic_renew(work, err) < 0)
		return -1;
	do {
		double rise = ceil(clock_seconds() / period) * period;

		sleep_until(burn, job, rise);
		low += cycles > 0 && period / 2 > POWER_SECONDS ? health_watts(&watch.monitor) : 0;
		arithmetic_pace(work, period / 2 / ARITHMETIC_QUEUE);
		if (arithmetic_submit(work, err) < 0)
			return -1;
		if (rise >= next_reading) {
			next_reading = rise + SENSOR_SECONDS;
			sleep_until(burn, job, rise + period / 4);
			readings_observe(&watch);
			burn_show(burn, job, "swinging the load");
		}
		if (arithmetic_collect(work, 0, err) < 0)
			return -1;
		high += period / 2 > POWER_SECONDS ? health_watts(&watch.monitor) : 0;
		cycles++;
	} while (!arithmetic_went_wrong(work) &&
		 (ceil(clock_seconds() / period) + 0.5) * period <= end);
	compute_put_sms(row, work->score, job->gpu);
	put_number(row, "cycles", cycles);
	put_number(row, "low_watts", low > 0 ? low / (cycles - 1) : NAN);
	put_number(row, "high_watts", high > 0 ? high / cycles : NAN);
	if (arithmetic_verify(work, err) < 0)
		return -1;
	sleep_until(burn, job, end);
	put_number(row, "seconds", clock_seconds() - start);
	put_number(row, "time_s", clock_seconds() - burn->start);
	return readings_conclude(&watch, err);
}

void swings_run(struct burn *burn, struct job *job)
{
	size_t count = swings_cases(burn->seconds);

	for (size_t i = 0; i < count; i++) {
		double each = SWINGS_SHARE * burn->seconds / (double)count;
		json_auto_t *row = job_row(job);
		struct error outcome = { 0 };

		put_number(row, "period_s", periods[i]);
		if (!job_begin(job, &swings_table, row, "swinging the load"))
			continue;
		burn->end = clock_seconds() + (double)(count - i) * each;
		if (burn->errors)
			error_set(&outcome, STATUS_SKIPPED,
				  "the burn-in had already found a fault");
		else
			swing(burn, job, clock_seconds() + each, row, &outcome);
		burn->errors += outcome.status == STATUS_CORRUPT;
		job_finish(job, row, &outcome);
	}
}
