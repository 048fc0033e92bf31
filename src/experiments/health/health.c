#include "experiments/health/health.h"

#include <unistd.h>

#include "base/terms.h"
#include "experiments/health/readings.h"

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
	{ .key = "nvlinks", .heading = "NVLinks" },
	{ .key = "nvlink_states" },
	{ .key = "nvlink_errors" },
	{ .key = "ecc_corrected" },
	{ .key = "remapped_corrected" },
	{ .key = "remapped_uncorrected" },
	{ .key = "retired_corrected" },
	{ .key = "retired_uncorrected" },
	{ .key = "retirement_pending" },
	{ .key = "recovery_action" },
	{ .key = "fabric_state" },
	{ .key = "fabric_status" },
	/* NVML's health mask: fields of two bits, each 0 for unsupported, 1 true or 2 false. */
	{ .key = "fabric_health" },
	/* 1 healthy, 2 unhealthy or 3 of limited capacity. */
	{ .key = "fabric_summary" },
	/* GPUs reach each other over NVLink only if these two agree. */
	{ .key = "clique" },
	{ .key = "cluster_uuid" },
	{ .key = "vgpu" },
	/* Whether a vGPU has its licence. */
	{ .key = "licensed" },
	{ .key = "xids_watched" },
	COLUMNS_OUTCOME,
	{ 0 },
};

const struct table health_table = { .name = "health", .title = "Condition", .columns = columns };

const struct table xids_table = {
	.name = "xids",
	.title = "Xids during the run",
	.columns =
		(const struct column[]){ COLUMN_GPU,
					 { .key = "xid", .heading = "Xid", .role = ROLE_PARAMETER },
					 { .key = "first", .heading = "First at" },
					 { .key = "count", .heading = "Times" },
					 { 0 } },
};

static void send_xid(unsigned xid, void *job)
{
	json_t *message = channel_message("event");
	json_t *row = json_pack("{sisIsi}", "gpu", ((struct job *)job)->xids.gpu, "xid",
				(json_int_t)xid, "count", 1);

	put_time(row, "first", time(NULL));
	put_text(message, "table", xids_table.name);
	put(message, "row", row);
	job_send(job, message);
}

void health_watch_xids(struct job *job, const struct device *device)
{
	job->xids.take = send_xid;
	job->xids.context = job;
	xid_watch_start(&job->xids, device);
}

/* A watch that has broken down may have missed one. */
static void put_watch(json_t *row, struct xid_watch *watch, struct monitor *monitor)
{
	monitor->call = "nvmlEventSetWait_v2";
	if (watch->failure.status != STATUS_OK)
		error_pass(&monitor->failure, &watch->failure, "%s", watch->failure.text);
	else if (watch->running && monitor_end(monitor, watch->error))
		put_flag(row, "xids_watched", true);
	else if (!monitor->errors && !watch->refused)
		readings_mark_absent(row, "xids_watched");
}

static bool begin(struct job *job, json_t *row, const char *moment)
{
	put_text(row, "moment", moment);
	return job_begin(job, &health_table, row, "reading the GPU's sensors and counters");
}

static void finish_with_counters(struct job *job, json_t *row, struct monitor *monitor)
{
	readings_put(row, monitor, READ_COUNTERS);
	put_watch(row, &job->xids, monitor);
	job_finish(job, row, &monitor->failure);
}

void health_count(struct job *job, const char *moment)
{
	json_auto_t *row = job_row(job);

	if (!begin(job, row, moment))
		return;

	struct monitor monitor = monitor_open(&job->gpu->device);

	finish_with_counters(job, row, &monitor);
}

static json_t *await_rest(struct job *job, struct monitor *monitor)
{
	for (int polls = 0;; polls++) {
		json_auto_t *usage = json_object();

		readings_put_usage(usage, monitor);
		if (!(get_number(usage, "utilization_pct") > RESTING_PCT) || polls == REST_POLLS)
			return json_incref(usage);
		job_step(job, "waiting for the GPU to come to rest");
		usleep(REST_POLL_MICROSECONDS);
	}
}

struct rest health_rest(struct job *job, const char *moment, bool alone)
{
	json_auto_t *row = job_row(job);

	if (begin(job, row, moment)) {
		struct monitor monitor = monitor_open(&job->gpu->device);

		json_auto_t *usage = await_rest(job, &monitor);

		json_object_update(row, usage);
		if (!alone) {
			json_object_del(row, "processes");
			json_object_del(row, "used_bytes");
		}
		finish_with_counters(job, row, &monitor);
	}
	return (struct rest){ .utilization_pct = get_number(row, "utilization_pct"),
			      .processes = get_number(row, "processes") };
}

void health_load(struct job *job, const struct transfer *load)
{
	json_auto_t *row = job_row(job);
	struct error err = { 0 };

	if (!begin(job, row, "load"))
		return;
	readings_put_load(row, load, LOAD_SECONDS, &err);
	job_finish(job, row, &err);
}
