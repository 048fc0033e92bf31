#include "experiments/links/rank.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "measure/collective.h"
#include "measure/multicast.h"
#include "process/wire.h"
#include "report/columns.h"
#include "topo/binding.h"

static const struct column columns[] = {
	/* 0 for the whole group, and higher for the parts of one that was slow or broken. */
	{ .key = "round", .heading = "Round", .role = ROLE_PARAMETER },
	{ .key = "hosts", .role = ROLE_PARAMETER },
	{ .key = "nodes", .heading = "Nodes" },
	{ .key = "ranks", .heading = "Ranks", .role = ROLE_PARAMETER },
	{ .key = "op", .heading = "Operation", .role = ROLE_PARAMETER },
	COLUMN_BYTES,
	/* Of the slowest rank, as the mean of the repeats. */
	COLUMN_MICROSECONDS("time_us", "Time"),
	COLUMN_METRIC("algbw_gbps", "Algorithm", "GB/s", BETTER_HIGHER, 2),
	COLUMN_METRIC("busbw_gbps", "Bus", "GB/s", BETTER_HIGHER, 2),
	{ .key = "repeats" },
	/* The slowest that NCCL had connected by then. */
	{ .key = "transport", .heading = "Transport" },
	{ .key = "nvls", .heading = "NVLS" },
	{ .key = "nccl_version", .heading = "NCCL" },
	{ .key = "forced_network", .role = ROLE_PARAMETER },
	{ .key = "self", .role = ROLE_PARAMETER },
	/* The least that the GPUs' active network ports add up to on any of the nodes. */
	{ .key = "rail_gbit", .unit = "Gb/s" },
	/* Those of this node that took part. */
	{ .key = "gpus" },
	/* Where a failure lies, as far as that is known. */
	{ .key = "host", .heading = "Host at fault" },
	{ .key = "gpu", .heading = "GPU at fault" },
	COLUMNS_OUTCOME,
	{ 0 },
};

const struct table collective_table = {
	.name = "collective",
	.title = "Collectives through NCCL",
	.columns = columns,
	.chart = { .kind = CHART_LINES, .value = "busbw_gbps", .x = "bytes", .log_x = true },
};

const struct table multicast_table = {
	.name = "multicast",
	.title = "A multicast group of the GPUs",
	.columns = (const struct column[]){ { .key = "gpus", .heading = "GPUs" },
					    COLUMN_BYTES,
					    COLUMNS_OUTCOME,
					    { 0 } },
};

/* A worker is in one group. After a failure NCCL may never let go, so the parent kills it. */
static struct collective own;

static int start(struct job *job, const json_t *order, json_t *reply, struct error *err)
{
	const bool self = get_flag(order, "self");
	ncclUniqueId id;

	own.rank = (unsigned)(get_integer(order, "first") + get_integer(job->task, "slot"));
	own.ranks = (unsigned)get_integer(order, "ranks");
	if (get_flag(order, "network")) {
		setenv("NCCL_P2P_DISABLE", "1", 1);
		setenv("NCCL_SHM_DISABLE", "1", 1);
	}
	if (self || get_flag(order, "network")) {
		setenv("NCCL_NVLS_ENABLE", "0", 1);
		setenv("NCCL_MNNVL_ENABLE", "0", 1);
	}
	/* NCCL refuses two ranks on a GPU, unless it takes them for two machines. */
	if (self) {
		setenv("NCCL_HOSTID", short_text("gpusol-%u", own.rank).text, 1);
		setenv("NCCL_SOCKET_IFNAME", "lo", 1);
		setenv("NCCL_NET", "Socket", 1);
	}
	/* NCCL's threads inherit this. On one CPU they would spin in turns. */
	if (job->placement.cpu >= 0)
		hwloc_set_cpubind(job->machine->topology, job->placement.pool,
				  HWLOC_CPUBIND_THREAD);
	if (nccl_open(err) < 0 || (!own.rank && NCCL(err, ncclGetUniqueId(&id)) < 0))
		return -1;
	put_text(reply, "nccl_version", nccl.version.text);
	if (!own.rank)
		wire_put_bytes(reply, "id", &id, sizeof(id));
	return 0;
}

/* NCCL takes more memory as it connects, so that gets the room of one buffer. */
static int join(struct job *job, const json_t *order, json_t *reply, struct error *err)
{
	size_t size = 0;
	autofree ncclUniqueId *id = wire_get_bytes(order, "id", &size);
	uint64_t room;

	if (!id || size < sizeof(*id))
		return fail(err, STATUS_ERROR, "the order to join names no group");
	if (NCCL(err, ncclCommInitRank(&own.comm, (int)own.ranks, *id, (int)own.rank)) < 0 ||
	    buffer_room(job->gpu, 3, &room, err) < 0)
		return -1;
	if (job->placement.cpu >= 0)
		binding_set_cpu(job->machine, job->placement.cpu, &(struct error){ 0 });
	put_integer(reply, "room", room);
	put_integer(reply, "ring", nccl_log_read()->ring);
	return 0;
}

static int prepare(struct job *job, const json_t *order, json_t *reply, struct error *err)
{
	(void)reply;
	own.gpu = job->gpu;
	own.operation = (enum operation)(get_integer(order, "op") % OPERATION_COUNT);
	own.bytes = get_integer(order, "bytes");
	own.pattern.position = (uint64_t)json_integer_value(get(order, "position"));
	return collective_prepare(&own, err);
}

static int run(struct job *job, const json_t *order, json_t *reply, struct error *err)
{
	double seconds;
	int result = collective_run(&own, (unsigned)get_integer(order, "repeats"),
				    clock_seconds() + job->plan->timeout, &seconds, err);

	if (result == 0)
		put_number(reply, "seconds", seconds);
	put_integer(reply, "path", nccl_log_read()->slowest);
	put_integer(reply, "nvls", nccl_log_read()->nvls && own.operation != ALLTOALL);
	return result;
}

static int multicast(struct job *job, const json_t *order, json_t *reply, struct error *err)
{
	scoped(numbers_free) struct numbers gpus = { 0 };
	size_t bytes = 0;

	(void)order;
	put(reply, "gpus", json_array());
	array_each(index, job->gpus.values, job->gpus.count) {
		if (!multicast_is_offered((int)*index))
			continue;
		array_append(gpus.values, gpus.count, *index);
		json_array_append_new(get(reply, "gpus"), json_integer((json_int_t)*index));
	}

	int result = gpus.count < 2 ? 0 : multicast_bind(&gpus, &bytes, err);

	put_count(reply, "bytes", bytes);
	return result;
}

static const struct action {
	const char *type;
	const char *step;
	int (*act)(struct job *job, const json_t *order, json_t *reply, struct error *err);
} actions[] = {
	{ .type = "start", .step = "loading NCCL", .act = start },
	{ .type = "join", .step = "joining the other ranks", .act = join },
	{ .type = "prepare", .step = "writing the data of a collective", .act = prepare },
	{ .type = "run", .step = "running a collective", .act = run },
	{ .type = "multicast", .step = "binding a multicast group", .act = multicast },
};

static bool is_witness(const struct error *outcome)
{
	return outcome->status == STATUS_TIMEOUT ||
	       (outcome->source == SOURCE_NONE &&
		(outcome->code == ncclSystemError || outcome->code == ncclRemoteError));
}

int rank_serve(struct job *job, struct error *err)
{
	for (;;) {
		json_auto_t *order = channel_receive(&job->channel);
		const struct action *action = actions;
		struct error outcome = { 0 };

		while (action < actions + ARRAY_SIZE(actions) &&
		       !has_text(order, "type", action->type))
			action++;
		if (action == actions + ARRAY_SIZE(actions))
			return own.comm ? NCCL(err, ncclCommDestroy(own.comm)) : 0;

		json_t *reply = channel_message("reply");

		job_step(job, "%s", action->step);
		action->act(job, order, reply, &outcome);
		row_set_outcome(reply, &outcome);
		put_flag(reply, "witness", is_witness(&outcome));
		job_send(job, reply);
	}
}
