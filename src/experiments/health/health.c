#include "experiments/health/health.h"

#include <math.h>
#include <unistd.h>

#include "experiments/health/sensors.h"
#include "gpu/nvml.h"
#include "judge/expectation.h"

#define LOAD_SECONDS 0.08
/* NVML's figure is for its last whole period, of up to a second. So our work shows for two. */
#define REST_POLLS 110
#define REST_POLL_MICROSECONDS 20000

static const struct column columns[] = {
	COLUMN_GPU,
	{ .key = "moment", .heading = "Moment", .role = ROLE_PARAMETER },
	{ .key = "processes", .heading = "Processes" },
	{ .key = "used_bytes", .heading = "In use", .unit = "B", .style = STYLE_ROUGH_SIZE },
	{ .key = "utilization_pct", .heading = "Busy", .unit = "%" },
	COLUMNS_SENSORS,
	{ .key = "ecc_uncorrected", .heading = "ECC errors" },
	{ .key = "remap_pending", .heading = "Remap pending" },
	{ .key = "remap_failed", .heading = "Remap failed" },
	{ .key = "pcie_replays", .heading = "Replays" },
	COLUMNS_OUTCOME,
	{ 0 },
};

const struct table health_table = { .name = "health", .title = "Condition", .columns = columns };

static bool begin(struct job *job, json_t *row, const char *moment)
{
	put_text(row, "moment", moment);
	return job_begin(job, &health_table, row, "reading the GPU's sensors and counters");
}

static void put_state(json_t *row, const char *key, double state)
{
	put(row, key, isnan(state) ? json_null() : json_boolean(state != 0));
}

static void finish_with_counters(struct job *job, json_t *row)
{
	struct counters counters;
	struct error err = { 0 };

	health_counters(&job->gpu->device, &counters, &err);
	put_number(row, "ecc_uncorrected", counters.ecc_uncorrected);
	put_state(row, "remap_pending", counters.remap_pending);
	put_state(row, "remap_failed", counters.remap_failed);
	put_number(row, "pcie_replays", counters.pcie_replays);
	job_finish(job, row, &err);
}

void health_count(struct job *job, const char *moment)
{
	json_auto_t *row = job_row(job);

	if (begin(job, row, moment))
		finish_with_counters(job, row);
}

static struct rest look(const struct device *device)
{
	return (struct rest){
		.usage = health_usage(device),
		.utilization_pct = nvml_utilization_pct(nvml_find(device->pci)),
	};
}

static struct rest await_rest(struct job *job)
{
	struct rest rest = look(&job->gpu->device);

	for (int polls = 0; rest.utilization_pct > RESTING_PCT && polls < REST_POLLS; polls++) {
		job_step(job, "waiting for the GPU to come to rest");
		usleep(REST_POLL_MICROSECONDS);
		rest = look(&job->gpu->device);
	}
	return rest;
}

struct rest health_rest(struct job *job, const char *moment, bool alone)
{
	struct rest rest = { .usage = { .processes = NAN, .used_bytes = NAN },
			     .utilization_pct = NAN };
	json_auto_t *row = job_row(job);

	if (!begin(job, row, moment))
		return rest;
	rest = await_rest(job);
	put_number(row, "utilization_pct", rest.utilization_pct);
	if (alone) {
		put_number(row, "processes", rest.usage.processes);
		put_number(row, "used_bytes", rest.usage.used_bytes);
	}
	finish_with_counters(job, row);
	return rest;
}

void health_load(struct job *job, const struct transfer *load)
{
	json_auto_t *row = job_row(job);
	struct error err = { 0 };

	if (!begin(job, row, "load"))
		return;
	sensors_record(load, LOAD_SECONDS, row, &err);
	job_finish(job, row, &err);
}
