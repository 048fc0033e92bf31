/*
 * Every rate is measured twice, some time apart, whatever the first result was. A worker cannot
 * know which rates will fail: that depends on the other GPUs, and on limits that may come later.
 */
#include "experiments/health/check.h"

#include <unistd.h>

#include "base/alloc.h"
#include "base/terms.h"
#include "experiments/copy.h"
#include "experiments/health/burn_in.h"
#include "experiments/health/compute.h"
#include "experiments/health/health.h"
#include "experiments/health/memory.h"
#include "experiments/health/regions.h"
#include "experiments/health/stage.h"
#include "experiments/links/host.h"
#include "experiments/links/peer.h"
#include "experiments/links/rank.h"

#define DEVICE_CASES 9
#define PAUSE_MICROSECONDS 300000
#define GOOD_COPY_PCT 89
#define GOOD_ONE_WAY_PCT 95
#define COMPUTE_SECONDS 0.1
#define MEMORY_PARTS 16
#define LINK_BYTES (64 * MIB)
#define SAMPLING_LINK ((struct sampling){ .count = 5, .seconds = 3e-3 })

static const struct means by_driver = { .method = &method_driver };
static const struct means by_best_kernel = { .method = &method_ptx };

/* What the first round found of one kind of transfer. */
struct winner {
	struct means kernel; /* all zeros unless it was good */
	double share;
};

struct winners {
	struct winner of[OP_HELPER];
	struct winner driver;
};

/*
 * Two cases. The second is for a rate that has fallen since the first round: a power cap lets go
 * after a moment, and a fault does not.
 */
static void measure_op(struct job *job, const struct workspace *space, enum op op,
		       struct means means, struct winner *winner)
{
	double share = copy_measure(job, space, op, means, &winner->kernel);

	if (share < FALL_SHARE * winner->share) {
		usleep(PAUSE_MICROSECONDS);
		copy_measure(job, space, op, means, &winner->kernel);
	} else {
		stage_skip(job, 1);
	}
	winner->share = share;
	/* After a low rate the search is made anew: one that was disturbed must not spoil both. */
	if (!(share >= (op == OP_COPY ? GOOD_COPY_PCT : GOOD_ONE_WAY_PCT)))
		winner->kernel = (struct means){ 0 };
}

static int measure_device(struct job *job, struct winners *winners, struct error *err)
{
	scoped(workspace_free) struct workspace space = { 0 };

	if (stage_is_over(job, DEVICE_CASES))
		return 0;
	if (workspace_open(&space, job, 0, err) < 0)
		return -1;

	struct transfer load = workspace_copy(&space, space.sizes.values[0]);

	/* Reads first: they lose the most once the card reaches its power cap. */
	measure_op(job, &space, OP_READ, by_best_kernel, &winners->of[OP_READ]);
	measure_op(job, &space, OP_WRITE, by_best_kernel, &winners->of[OP_WRITE]);
	measure_op(job, &space, OP_COPY, by_best_kernel, &winners->of[OP_COPY]);
	measure_op(job, &space, OP_COPY, by_driver, &winners->driver);
	health_load(job, &load);
	return 0;
}

static int measure_round(struct job *job, struct winners *winners, struct error *err)
{
	const struct host_settings host = {
		.crossing = { .directions = { true, true },
			      .methods = &by_driver,
			      .method_count = 1,
			      .usual_bytes = LINK_BYTES,
			      .sampling = SAMPLING_LINK },
		.pinned = true,
		.alone = true,
		.together = true,
	};

	return measure_device(job, winners, err) < 0 ? -1 : host_measure(job, &host, err);
}

/* The driver's pushes give the rates. An IOMMU can spoil a kernel's reads alone, so they are tried.
 */
static void measure_peers(struct job *job)
{
	const struct means by_kernel = {
		.method = &method_ptx,
		.kernel = catalogue_find(&job->plan->catalogue, "stride16x4"),
		.shape = { .threads = 256 },
	};
	struct peer_settings push = {
		.crossing = { .directions = { true, false },
			      .methods = &by_driver,
			      .method_count = 1,
			      .usual_bytes = LINK_BYTES,
			      .sampling = SAMPLING_PEER },
	};
	struct error shows_when_opened = { 0 };
	uint64_t room = 0;

	/* In exclusive mode a GPU takes one process, which must be the one that measures the pairs.
	 */
	job_step(job, "making way for the pairs");
	buffer_room(job->gpu, 2, &room, &shows_when_opened);
	room = crossing_size_within(&push.crossing, room);
	push.crossing.usual_bytes = room ? room : LINK_BYTES;
	gpu_close(job->gpu);

	struct peer_settings pull = push;

	pull.crossing.directions[0] = false;
	pull.crossing.directions[1] = true;
	pull.crossing.methods = &by_kernel;
	push.crossing.twice = true;
	peer_measure(job, &push);
	peer_measure(job, &pull);
}

/* Waits for the GPU to rest. If a stranger has come to it, the worker leaves it to them. */
static bool is_ours(struct job *job, const char *moment)
{
	const struct check_plan *plan = job->plan->settings;
	struct rest rest = health_rest(job, moment, true);

	return plan->allows_load || (!(rest.utilization_pct > RESTING_PCT) &&
				     (plan->allows_processes || !(rest.processes > 1)));
}

static int measure(struct job *job, struct error *err)
{
	const struct check_plan *plan = job->plan->settings;
	uint64_t region_bytes = regions_usual_size(&job->gpu->device, MEMORY_PARTS);
	bool peers = !plan->quick && job->gpus.count > 1;
	struct winners winners = { 0 };

	if (job_is_rank(job))
		return rank_serve(job, err);
	job_expect(job, 3 + 2 * DEVICE_CASES + peers +
				(plan->quick ? 0
					     : memory_cases(job, region_bytes) +
						       2 * (size_t)KIND_COUNT + 1) +
				burn_in_cases(plan->duration));
	if (!is_ours(job, "before"))
		return 0;
	if (measure_round(job, &winners, err) < 0 ||
	    (!plan->quick && memory_test(job, region_bytes, err) < 0))
		return -1;
	/* The pause lets go of the power cap, and outlasts a short disturbance. */
	if (!is_ours(job, "between"))
		return 0;
	if (measure_round(job, &winners, err) < 0)
		return -1;
	/* These come last: they leave the card hot, and at its power limit. */
	for (int i = 0; !plan->quick && i < 2; i++)
		compute_measure(job, &(struct compute_settings){ .seconds = COMPUTE_SECONDS });
	if (!plan->quick)
		screen_measure(job);
	if (burn_in_run(job, region_bytes, plan->duration, plan->method, err) < 0)
		return -1;
	health_rest(job, "after", true);
	if (peers) {
		measure_peers(job);
		health_rest(job, "after-peers", false);
	}
	return 0;
}

static void number_attempts(json_t *table)
{
	static const struct column columns[] = {
		{ .key = "attempt", .heading = "Attempt", .role = ROLE_PARAMETER }, { 0 }
	};
	json_auto_t *described = table_describe(&(struct table){ .columns = columns });
	json_auto_t *seen = json_object();

	json_each(row, get(table, "rows")) {
		json_auto_t *parameters = json_array();

		json_each(column, get(table, "columns"))
			if (has_text(column, "role", "parameter"))
				json_array_append(parameters,
						  json_object_get(row, get_text(column, "key")));

		autofree char *key = allocated(json_dumps(parameters, JSON_COMPACT));

		put_integer(row, "attempt", get_integer(seen, key) + 1);
		put_integer(seen, key, get_integer(row, "attempt"));
	}
	json_array_extend(get(table, "columns"), get(described, "columns"));
}

void check_number_attempts(json_t *report)
{
	json_each(table, get(report, "tables"))
		if (!has_any_text(table, "name",
				  KEYS("memory", "nic", "xids", "node", "kernel_log")))
			number_attempts(table);
}

const struct experiment check_experiment = {
	.tables =
		(const struct table *const[]){ &health_table, &copy_table, &memory_table,
					       &compute_table, &screen_table, &burn_in_table,
					       &swings_table, &xids_table, HOST_TABLES, PEER_TABLES,
					       &collective_table, &multicast_table, NULL },
	.measure = measure,
	.confirms_hangs = true,
	.prepare = health_watch_xids,
	.lists_ports = true,
	.describes_node = true,
};
