/* The initiator's side, and what both sides share. */
#include "experiments/sweep/net.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "experiments/rates.h"
#include "experiments/sweep/lending.h"
#include "topo/sysfs.h"

/* A session's first point can be a quarter slower, so it is measured again until then. */
#define WARM_UP_SECONDS 0.2

static const struct column columns[] = {
	COLUMN_GPU,
	{ .key = "path", .role = ROLE_PARAMETER },
	{ .key = "memory", .heading = "Memory", .role = ROLE_PARAMETER },
	{ .key = "nic", .heading = "Port", .role = ROLE_PARAMETER },
	{ .key = "peer_host", .heading = "Peer", .role = ROLE_PARAMETER },
	{ .key = "peer_gpu", .heading = "Its GPU" },
	{ .key = "peer_nic", .heading = "Its port" },
	{ .key = "connected" },
	{ .key = "threads", .heading = "Threads", .role = ROLE_PARAMETER },
	{ .key = "batch", .heading = "Batch", .role = ROLE_PARAMETER },
	COLUMN_BYTES,
	{ .key = "requested", .role = ROLE_PARAMETER },
	{ .key = "method", .heading = "Method" },
	{ .key = "payload_gbps",
	  .heading = "Payload",
	  .unit = "GB/s",
	  .role = ROLE_METRIC,
	  .better = BETTER_HIGHER,
	  .decimals = 2 },
	COLUMN_MICROSECONDS("latency_us", "Median"),
	COLUMN_MICROSECONDS("p99_us", "p99"),
	{ .key = "pct_of_peak", .heading = "Of port", .unit = "%", .decimals = 1 },
	{ .key = "ceiling_gbps", .unit = "GB/s", .decimals = 1 },
	{ .key = "transport", .heading = "Transport" },
	{ .key = "device", .heading = "Device" },
	{ .key = "protocol" },
	{ .key = "staged", .heading = "Staged" },
	{ .key = "ucx" },
	{ .key = "samples" },
	{ .key = "cached" },
	COLUMNS_OUTCOME,
	{ 0 },
};

const struct table net_table = {
	.name = "sweep",
	.title = "Puts and gets through UCX, from submission to completion",
	.columns = columns,
	.chart = SWEEP_CHART,
};

/* A worker has one session. After a failure it exits with all of this as it is: see rma_close(). */
static struct net_end own_end;
static struct error first_failure;
static double warm_at;

json_t *net_hear(struct net_end *end, const char *deed, struct error *err)
{
	struct error silence = { 0 };

	job_step(end->job, "waiting for %s to %s", end->peer, deed);

	json_t *message = wire_receive(&end->wire, &silence);

	if (!message)
		error_set(err, STATUS_ERROR, "interrupted: the peer %s %s, when it was to %s",
			  end->peer, silence.text, deed);
	return message;
}

int net_check_version(const struct net_end *end, const json_t *message, struct error *err)
{
	if (has_text(message, "ucx", ucx_version().text))
		return 0;
	return fail(err, STATUS_ERROR, "%s has version %s of UCX, and this side has %s", end->peer,
		    get_text(message, "ucx"), ucx_version().text);
}

/* Takes over the request. NULL on failure, be it the wire's or the target's. */
static json_t *ask(json_t *request, const char *deed, struct error *err)
{
	wire_send(&own_end.wire, request);

	json_auto_t *answer = net_hear(&own_end, deed, err);
	struct error outcome = row_outcome(answer);

	if (!answer || outcome.status == STATUS_OK)
		return json_incref(answer);
	/* The peer's GPU is not this row's. */
	if (outcome.source == SOURCE_CUDA)
		outcome.source = SOURCE_NONE;
	error_pass(err, &outcome, "on %s: %s", own_end.peer, outcome.text);
	return NULL;
}

static void label(const struct pools *pools, json_t *row)
{
	json_object_update(row, get(pools->job->task, "row"));
}

static int reach(struct pools *pools, uint64_t *room, struct error *err)
{
	job_step(pools->job, "starting UCX");
	if (rma_open(&own_end.rma, sweep_most_threads(pools->job->plan->settings), err) < 0)
		return -1;

	json_auto_t *answer = ask(json_pack("{ssss}", "type", "open", "ucx", ucx_version().text),
				  "start UCX", err);

	*room = get_integer(answer, "room");
	return answer ? net_check_version(&own_end, answer, err) : -1;
}

/* The source is always ours and the destination theirs, until a get swaps them. */
static int allocate(struct pools *pools, uint64_t bytes, struct error *err)
{
	struct net_end *end = &own_end;
	scoped(rma_card_free) struct rma_card card = { 0 };

	if (lending_allocate(&end->pool, pools->job->gpu, bytes, err) < 0)
		return -1;

	json_auto_t *answer = ask(json_pack("{sssI}", "type", "lend", "bytes", (json_int_t)bytes),
				  "allocate memory", err);

	if (!answer)
		return -1;
	card.worker = wire_get_bytes(answer, "worker", &card.worker_size);
	card.key = wire_get_bytes(answer, "key", &card.key_size);
	if (!card.worker || !card.key)
		return fail(err, STATUS_ERROR, "%s sent no address of its memory", end->peer);
	job_step(pools->job, "connecting to %s through UCX", end->peer);
	if (rma_register(&end->rma, &end->pool, err) < 0 || rma_connect(&end->rma, &card, err) < 0)
		return -1;
	pools->src = end->pool;
	pools->src.release = NULL;
	pools->dst = (struct buffer){
		.address = (CUdeviceptr)json_integer_value(get(answer, "address")),
		.bytes = bytes,
	};
	return 0;
}

static int verify(void *context, enum verify_step step, const struct flight *whole,
		  struct error *err)
{
	json_auto_t *answer = ask(lending_request(step, whole), lending_deed(step), err);

	if (!answer)
		return -1;
	job_step(context, "moving data between here and %s", own_end.peer);
	return 0;
}

/* "mlx5_0:1" is a port of an RDMA adapter, and "eth0" an interface. NAN if Linux has no rate. */
static double device_gbps(const char *device)
{
	const char *port = strchr(device, ':');
	autofree char *name = port ? xasprintf("class/infiniband/%.*s/ports/%s",
					       (int)(port - device), device, port + 1)
				   : xasprintf("class/net/%s", device);
	autofree char *directory = sysfs_path(name);
	autofree char *text = sysfs_text(directory, port ? "rate" : "speed");
	double gbit = text ? strtod(text, NULL) / (port ? 1 : 1000) : NAN;

	return gbit > 0 ? gbit / 8 : NAN;
}

static void put_transport(json_t *row, const struct transport *transport, double gbps)
{
	enum staging staging = own_end.rma.on_gpu ? transport_staging(transport) : STAGING_UNKNOWN;
	autofree char *devices = xstrdup(transport->device);
	double ceiling = 0;

	put_text(row, "transport", transport->name);
	put_text(row, "device", transport->device);
	put_text(row, "protocol", transport->protocol);
	if (staging != STAGING_UNKNOWN)
		put_flag(row, "staged", staging == STAGING_HOST);
	for (char *rest = devices; rest;)
		ceiling += device_gbps(strsep(&rest, ","));
	/* Data that outran the port did not cross it, or the port is virtual. */
	if (gbps <= ceiling) {
		put_number(row, "ceiling_gbps", ceiling);
		put_number(row, "pct_of_peak", 100 * gbps / ceiling);
	}
}

static int measure(struct pools *pools, struct transfer *transfer, json_t *row,
		   struct burst_result *result, struct error *err)
{
	const bool gets = transfer->means.method == &method_get;
	const struct owners owners = { .src = gets ? verify : NULL,
				       .dst = gets ? NULL : verify,
				       .context = pools->job };
	struct transport transport;

	put_text(row, "ucx", ucx_version().text);
	transfer->rma = &own_end.rma;
	transfer->src.buffer = gets ? &pools->dst : &pools->src;
	transfer->dst.buffer = gets ? &pools->src : &pools->dst;
	if (warm_at == 0)
		warm_at = clock_seconds() + WARM_UP_SECONDS;
	do
		result->gbps = NAN;
	while (pools_measure(pools, transfer, &owners, result, err) == 0 &&
	       clock_seconds() < warm_at);
	if ((err->status == STATUS_OK || err->status == STATUS_CORRUPT) &&
	    rma_find_transport(transfer, &transport, err) == 0)
		put_transport(row, &transport, result->gbps);
	if (err->status == STATUS_CORRUPT)
		error_pass(&first_failure, err, "%s", err->text);
	return err->status == STATUS_OK ? 0 : -1;
}

/* The target is told how it went, so that its own exit status can say so. */
static void say_goodbye(const struct error *outcome, struct error *err)
{
	json_t *request = channel_message("bye");

	row_set_outcome(request, outcome);
	json_decref(ask(request, "answer", err));
	wire_close(&own_end.wire);
}

static void diagnose(struct pools *pools, struct error *err)
{
	struct error death = { 0 };

	(void)pools;
	say_goodbye(err, &death);
	if (death.status != STATUS_OK && !strstr(err->text, own_end.peer))
		*err = death;
}

const struct path path_net = {
	.name = "net",
	.crosses_link = true,
	.single_use = true,
	.label = label,
	.reach = reach,
	.allocate = allocate,
	.measure = measure,
	.diagnose = diagnose,
};

static int initiate(struct job *job, struct error *err)
{
	struct error too_late = { 0 };

	if (sweep_experiment.measure(job, err) < 0 || own_end.wire.fd < 0)
		return err->status == STATUS_OK ? 0 : -1;
	job_step(job, "closing UCX");
	rma_close(&own_end.rma);
	say_goodbye(&first_failure, &too_late);
	return 0;
}

int net_work(struct job *job, struct error *err)
{
	const char *devices = get_text(job->task, "devices");

	/* From here on a silence may as well be the network's or the peer's. */
	job->about = -1;
	own_end = (struct net_end){
		.job = job,
		.peer = get_text(get(job->task, "row"), "peer_host"),
		.wire = wire_import(get(job->task, "wire")),
		.rma.on_gpu = job->gpu->context != NULL,
	};
	own_end.rma.socket = own_end.wire.fd;
	if (*devices)
		setenv("UCX_NET_DEVICES", devices, 1);
	if (has_text(job->task, "role", "initiator"))
		return initiate(job, err);
	if (has_text(job->task, "role", "target"))
		return net_serve(&own_end, err);
	job_step(job, "starting UCX");
	rma_open(&own_end.rma, 0, err);
	rma_close(&own_end.rma);
	return err->status == STATUS_OK ? 0 : -1;
}
