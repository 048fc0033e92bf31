#include "experiments/sweep/net.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "experiments/sweep/lending.h"
#include "process/seal.h"
#include "process/wire.h"
#include "report/columns.h"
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
	COLUMN_METRIC("payload_gbps", "Payload", "GB/s", BETTER_HIGHER, 2),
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
	.summarised = true,
};

/* A worker has one session. After a failure it exits with all of this as it is: see rma_close(). */
static struct wire wire;
static struct rma rma;
static struct loan loan; /* at a target, it names the initiator */
static struct buffer own_pool;
static struct error first_failure;
static double warm_at;

static json_t *hear(const char *deed, struct error *err)
{
	struct error silence = { 0 };
	json_t *message = wire_receive(&wire, &silence);

	if (!message)
		error_set(err, STATUS_ERROR, "interrupted: the peer %s %s, when it was to %s",
			  loan.lender, silence.text, deed);
	return message;
}

static json_t *exchange(json_t *request, const char *deed, struct error *err)
{
	wire_send(&wire, request);
	return hear(deed, err);
}

static void label(const struct pools *pools, json_t *row)
{
	json_object_update(row, get(pools->job->task, "row"));
}

static int reach(struct pools *pools, uint64_t *room, struct error *err)
{
	job_step(pools->job, "starting UCX");
	if (rma_open(&rma, sweep_most_threads(pools->job->plan->settings), err) < 0)
		return -1;

	json_auto_t *answer =
		loan_ask(&loan, json_pack("{ssss}", "type", "open", "ucx", ucx_version().text),
			 "start UCX", err);

	*room = get_integer(answer, "room");
	pools->owner = loan_owner(&loan);
	if (answer && !has_text(answer, "ucx", ucx_version().text))
		return fail(err, STATUS_ERROR, "%s has version %s of UCX, and this side has %s",
			    loan.lender, get_text(answer, "ucx"), ucx_version().text);
	return answer ? 0 : -1;
}

/* UCX's own port admits anyone. It is shut before any data is written that a result rests on. */
static int shut_out_others(struct error *err)
{
	json_t *addresses = seal_ports(err);

	if (!addresses)
		return -1;

	json_auto_t *answer =
		loan_ask(&loan, json_pack("{ssso}", "type", "seal", "addresses", addresses),
			 "shut its port", err);

	return answer ? seal_check(get(answer, "addresses"), err) : -1;
}

/* The source is always ours and the destination theirs, until a get swaps them. */
static int allocate(struct pools *pools, uint64_t bytes, struct error *err)
{
	scoped(rma_card_free) struct rma_card card = { 0 };

	if (lending_allocate(&own_pool, pools->job->gpu, bytes, err) < 0)
		return -1;

	json_auto_t *answer = loan_borrow(&loan, bytes, err);

	if (!answer)
		return -1;
	card.worker = wire_get_bytes(answer, "worker", &card.worker_size);
	card.key = wire_get_bytes(answer, "key", &card.key_size);
	if (!card.worker || !card.key)
		return fail(err, STATUS_ERROR, "%s sent no address of its memory", loan.lender);
	job_step(pools->job, "connecting to %s through UCX", loan.lender);
	if (rma_register(&rma, &own_pool, err) < 0 || rma_connect(&rma, &card, err) < 0)
		return -1;
	pools->src = own_pool;
	pools->src.release = NULL;
	pools->dst = (struct buffer){
		.address = (CUdeviceptr)json_integer_value(get(answer, "address")),
		.bytes = bytes,
	};
	return rma_touch(&rma, own_pool.address, pools->dst.address, err) < 0
		       ? -1
		       : shut_out_others(err);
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
	enum staging staging = rma.on_gpu ? transport_staging(transport) : STAGING_UNKNOWN;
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
	struct transport transport;

	put_text(row, "ucx", ucx_version().text);
	pools->owner.has_source = gets;
	transfer->rma = &rma;
	transfer->src.buffer = gets ? &pools->dst : &pools->src;
	transfer->dst.buffer = gets ? &pools->src : &pools->dst;
	if (warm_at == 0)
		warm_at = clock_seconds() + WARM_UP_SECONDS;
	do
		result->gbps = NAN;
	while (pools_measure(pools, transfer, result, err) == 0 && clock_seconds() < warm_at);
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
	json_decref(loan_ask(&loan, request, "answer", err));
	wire_close(&wire);
}

static void diagnose(struct pools *pools, struct error *err)
{
	struct error death = { 0 };

	(void)pools;
	say_goodbye(err, &death);
	if (death.status != STATUS_OK && !strstr(err->text, loan.lender))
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

	if (sweep_experiment.measure(job, err) < 0 || wire.fd < 0)
		return err->status == STATUS_OK ? 0 : -1;
	job_step(job, "closing UCX");
	rma_close(&rma);
	say_goodbye(&first_failure, &too_late);
	return 0;
}

/* If the versions differ, the initiator finds that out from the answer. */
static int open_ucx(const json_t *request, json_t *answer, struct error *err)
{
	(void)request;
	job_step(loan.job, "starting UCX");
	if (rma_open(&rma, 1, err) < 0)
		return -1;
	put_text(answer, "ucx", ucx_version().text);
	return 0;
}

static int share(const struct buffer *pool, json_t *answer, struct error *err)
{
	scoped(rma_card_free) struct rma_card card = { 0 };

	if (rma_register(&rma, pool, err) < 0 || rma_write_card(&rma, &card, err) < 0)
		return -1;
	put(answer, "address", json_integer((json_int_t)pool->address));
	wire_put_bytes(answer, "worker", card.worker, card.worker_size);
	wire_put_bytes(answer, "key", card.key, card.key_size);
	return 0;
}

static int seal(const json_t *request, json_t *answer, struct error *err)
{
	json_t *addresses = seal_ports(err);

	if (!addresses)
		return -1;
	put(answer, "addresses", addresses);
	return seal_check(get(request, "addresses"), err);
}

static json_t *next_request(struct job *job, struct error *err)
{
	if (rma.pool) {
		job_step(job, "waiting for %s to move data", loan.lender);
		rma_serve(&rma);
	}
	job_step(job, "waiting for %s to go on", loan.lender);
	return hear("go on", err);
}

/* A target's session is one case, which becomes a row only if it fails: the figures are the peer's.
 */
static int serve(struct job *job, struct error *err)
{
	struct lender lender = {
		.gpu = job->gpu,
		.open = open_ucx,
		.share = share,
		.seal = seal,
		.lends_once = true,
	};

	job_begin(job, &net_table, get(job->task, "row"), "serving %s", loan.lender);
	for (;;) {
		json_auto_t *request = next_request(job, err);

		if (!request)
			return -1;
		job_step(job, "allocating, writing or checking the data");

		json_t *answer = lender_answer(&lender, request);
		struct error outcome = row_outcome(answer);

		wire_send(&wire, answer);
		if (outcome.status != STATUS_OK && outcome.status != STATUS_SKIPPED)
			error_pass(err, &outcome, "%s", outcome.text);
		if (!has_text(request, "type", "bye"))
			continue;
		outcome = row_outcome(request);
		if (outcome.status != STATUS_OK)
			return fail(err, outcome.status, "%s reports: %s", loan.lender,
				    outcome.text);
		job_step(job, "closing UCX");
		rma_close(&rma);
		return err->status == STATUS_OK ? 0 : -1;
	}
}

int net_work(struct job *job, struct error *err)
{
	const char *devices = get_text(job->task, "devices");

	/* From here on a silence may as well be the network's or the peer's. */
	job->about = -1;
	loan = (struct loan){ job, get_text(get(job->task, "row"), "peer_host"), "on", exchange };
	wire = wire_import(get(job->task, "wire"));
	rma = (struct rma){ .on_gpu = job->gpu->context != NULL, .socket = wire.fd };
	if (*devices)
		setenv("UCX_NET_DEVICES", devices, 1);
	if (has_text(job->task, "role", "initiator"))
		return initiate(job, err);
	if (has_text(job->task, "role", "target"))
		return serve(job, err);
	job_step(job, "starting UCX");
	rma_open(&rma, 0, err);
	rma_close(&rma);
	return err->status == STATUS_OK ? 0 : -1;
}
