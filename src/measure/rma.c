#include "measure/rma.h"

#include <poll.h>
#include <sched.h>
#include <string.h>

#include "base/alloc.h"
#include "base/clock.h"

/* UCX warns if this is newer than it is. */
#define API_MAJOR 1
#define API_MINOR 10
/* Idle turns between two looks at the socket. A fast transfer ends before the first. */
#define TURNS_PER_LOOK 1024
/* Under RDMA a target has nothing to do. After so long without work, it naps between turns. */
#define ALERT_SECONDS 0.01
#define NAP_NANOSECONDS 50000
#define TOUCH_BYTES 8

void rma_card_free(struct rma_card *card)
{
	free(card->worker);
	free(card->key);
}

/* A UCX without CUDA would take a GPU's address for the host's, and crash. */
static int require_cuda(const struct rma *rma, struct error *err)
{
	ucp_context_attr_t about = { .field_mask = UCP_ATTR_FIELD_MEMORY_TYPES };

	if (UCX(err, ucp_context_query(rma->context, &about)) < 0)
		return -1;
	if (about.memory_types & 1U << UCS_MEMORY_TYPE_CUDA)
		return 0;
	return fail(
		err, STATUS_ERROR,
		"this UCX (%s) has no CUDA support%s: install a build that has, such as HPC-X's "
		"or conda-forge's, or use --memory host",
		ucx_version().text, getenv("UCX_TLS") ? ", or UCX_TLS leaves out cuda_copy" : "");
}

/*
 * As NCCL does. By itself UCX puts over one port, and relaxes the order of PCIe writes only on
 * AMD's CPUs. It warns of a setting that no transport reads, so these are only for RDMA ports:
 * "mlx5_0:1".
 */
static void tune_for_rdma(void)
{
	unsigned ports = 0;

	for (const char *at = getenv("UCX_NET_DEVICES"); at && *at; at++)
		ports += *at == ':';
	if (!ports)
		return;
	setenv("UCX_MAX_RMA_RAILS", short_text("%u", ports).text, 0);
	setenv("UCX_IB_PCI_RELAXED_ORDERING", "on", 0);
}

int rma_open(struct rma *rma, unsigned lanes, struct error *err)
{
	const ucp_params_t wishes = {
		.field_mask = UCP_PARAM_FIELD_FEATURES | UCP_PARAM_FIELD_MT_WORKERS_SHARED,
		.features = UCP_FEATURE_RMA,
		.mt_workers_shared = lanes > 1,
	};
	const ucp_worker_params_t worker = { .field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE,
					     .thread_mode = UCS_THREAD_MODE_SERIALIZED };

	tune_for_rdma();
	if (ucx_open(err) < 0 ||
	    UCX(err, ucp_init_version(API_MAJOR, API_MINOR, &wishes, NULL, &rma->context)) < 0 ||
	    (rma->on_gpu && require_cuda(rma, err) < 0))
		return -1;
	rma->lanes = xcalloc(lanes, sizeof(*rma->lanes));
	for (; rma->lane_count < lanes; rma->lane_count++)
		if (UCX(err, ucp_worker_create(rma->context, &worker,
					       &rma->lanes[rma->lane_count].worker)) < 0)
			return -1;
	return 0;
}

int rma_register(struct rma *rma, const struct buffer *pool, struct error *err)
{
	const ucp_mem_map_params_t range = {
		.field_mask = UCP_MEM_MAP_PARAM_FIELD_ADDRESS | UCP_MEM_MAP_PARAM_FIELD_LENGTH |
			      UCP_MEM_MAP_PARAM_FIELD_MEMORY_TYPE,
		.address = address_pointer(pool->address),
		.length = pool->bytes,
		.memory_type = rma->on_gpu ? UCS_MEMORY_TYPE_CUDA : UCS_MEMORY_TYPE_HOST,
	};
	struct error refusal = { 0 };

	if (UCX(&refusal, ucp_mem_map(rma->context, &range, &rma->pool)) == 0)
		return 0;
	return fail(err, STATUS_ERROR, "%s: look at %s", refusal.text,
		    rma->on_gpu ? "nvidia_peermem or dma-buf, and at the size of BAR1"
				: "the limit on locked memory, ulimit -l");
}

int rma_write_card(const struct rma *rma, struct rma_card *card, struct error *err)
{
	struct ucp_address *worker;
	void *key;

	if (UCX(err, ucp_worker_get_address(rma->lanes->worker, &worker, &card->worker_size)) < 0)
		return -1;
	card->worker = memcpy(xcalloc(1, card->worker_size), worker, card->worker_size);
	ucx.ucp_worker_release_address(rma->lanes->worker, worker);
	if (UCX(err, ucp_rkey_pack(rma->context, rma->pool, &key, &card->key_size)) < 0)
		return -1;
	card->key = memcpy(xcalloc(1, card->key_size), key, card->key_size);
	ucx.ucp_rkey_buffer_release(key);
	return 0;
}

void rma_serve(const struct rma *rma)
{
	struct pollfd news = { .fd = rma->socket, .events = POLLIN };
	struct timespec nap = { 0 };
	double busy = clock_seconds();

	while (ppoll(&news, 1, &nap, NULL) <= 0) {
		unsigned events = 0;

		for (unsigned turn = 0; turn < (nap.tv_nsec ? 1 : TURNS_PER_LOOK); turn++)
			events += ucx.ucp_worker_progress(rma->lanes->worker);
		if (events)
			busy = clock_seconds();
		else
			sched_yield();
		nap.tv_nsec = clock_seconds() - busy > ALERT_SECONDS ? NAP_NANOSECONDS : 0;
	}
}

/* Without a handler, UCX may abort when an endpoint fails. */
static void on_failure(void *lane, struct ucp_ep *endpoint, ucs_status_t status)
{
	(void)endpoint;
	((struct rma_lane *)lane)->failure = status;
}

int rma_connect(struct rma *rma, const struct rma_card *card, struct error *err)
{
	for (struct rma_lane *lane = rma->lanes; lane < rma->lanes + rma->lane_count; lane++) {
		const ucp_ep_params_t target = {
			.field_mask =
				UCP_EP_PARAM_FIELD_REMOTE_ADDRESS | UCP_EP_PARAM_FIELD_ERR_HANDLER,
			.address = card->worker,
			.err_handler = { .cb = on_failure, .arg = lane },
		};

		if (UCX(err, ucp_ep_create(lane->worker, &target, &lane->endpoint)) < 0 ||
		    UCX(err, ucp_ep_rkey_unpack(lane->endpoint, card->key, &lane->key)) < 0)
			return -1;
	}
	return 0;
}

/* An operation gives a request to wait for or, in the guise of a pointer, its final status. */
static bool is_request(const void *result)
{
	return (intptr_t)result > UCS_OK || (intptr_t)result < UCS_ERR_LAST;
}

/* Gives UCX a turn. False once the other process has spoken or gone. */
static bool take_turn(const struct rma *rma, const struct rma_lane *lane, unsigned *idle)
{
	struct pollfd news = { .fd = rma->socket, .events = POLLIN };

	if (ucx.ucp_worker_progress(lane->worker) || ++*idle % TURNS_PER_LOOK)
		return true;
	/* On one machine the two may share a CPU. */
	sched_yield();
	return poll(&news, 1, 0) <= 0;
}

static int await(const struct rma *rma, const struct rma_lane *lane, void *result, const char *call,
		 struct error *err)
{
	ucs_status_t status;
	unsigned idle = 0;

	if (!is_request(result))
		return ucx_check((ucs_status_t)(intptr_t)result, call, err);
	while ((status = ucx.ucp_request_check_status(result)) == UCS_INPROGRESS) {
		if (ucx_check(lane->failure, call, err) < 0)
			return -1;
		if (!take_turn(rma, lane, &idle))
			return fail(err, STATUS_ERROR, "the peer hung up during a transfer");
	}
	ucx.ucp_request_free(result);
	return ucx_check(status, call, err);
}

int rma_touch(const struct rma *rma, CUdeviceptr own, CUdeviceptr lent, struct error *err)
{
	static const ucp_request_param_t plain;
	const ucp_request_param_t pooled = { .op_attr_mask = UCP_OP_ATTR_FIELD_MEMH,
					     .memh = rma->pool };
	void *word = address_pointer(own);

	array_each(lane, rma->lanes, rma->lane_count)
		if (await(rma, lane,
			  ucx.ucp_get_nbx(lane->endpoint, word, TOUCH_BYTES, lent, lane->key,
					  &pooled),
			  "ucp_get_nbx", err) < 0 ||
		    await(rma, lane, ucx.ucp_ep_flush_nbx(lane->endpoint, &plain),
			  "ucp_ep_flush_nbx", err) < 0)
			return -1;
	return 0;
}

void rma_close(struct rma *rma)
{
	static const ucp_request_param_t plain;

	for (unsigned i = 0; i < rma->lane_count; i++) {
		const struct rma_lane *lane = &rma->lanes[i];
		struct error ignored = { 0 };

		if (lane->key)
			ucx.ucp_rkey_destroy(lane->key);
		if (lane->endpoint)
			await(rma, lane, ucx.ucp_ep_close_nbx(lane->endpoint, &plain),
			      "ucp_ep_close_nbx", &ignored);
		ucx.ucp_worker_destroy(lane->worker);
	}
	if (rma->pool)
		ucx.ucp_mem_unmap(rma->context, rma->pool);
	if (rma->context)
		ucx.ucp_cleanup(rma->context);
	free(rma->lanes);
	*rma = (struct rma){ 0 };
}

/* A flight's state. */
struct batch {
	const struct rma_lane *lane;
	ucp_request_param_t wishes;
	size_t count;
	void *results[];
};

static int prepare(struct flight *flight, struct error *err)
{
	const struct transfer *transfer = flight->transfer;
	struct batch *batch = flight->state =
		xcalloc(1, sizeof(*batch) + transfer->batch * sizeof(void *));

	(void)err;
	batch->lane = &transfer->rma->lanes[transfer->thread];
	batch->wishes.op_attr_mask =
		UCP_OP_ATTR_FIELD_MEMH | (transfer->batch > 1 ? UCP_OP_ATTR_FLAG_MULTI_SEND : 0);
	batch->wishes.memh = transfer->rma->pool;
	return 0;
}

static int start_block(const struct flight *flight, struct place dst, struct place src,
		       struct error *err)
{
	struct batch *batch = flight->state;
	const struct rma_lane *lane = batch->lane;
	const uint64_t bytes = flight->transfer->bytes;
	const CUdeviceptr to = place_address(dst), from = place_address(src);

	(void)err;
	batch->results[batch->count++] =
		flight->transfer->means.method == &method_put
			? ucx.ucp_put_nbx(lane->endpoint, address_pointer(from), bytes, to,
					  lane->key, &batch->wishes)
			: ucx.ucp_get_nbx(lane->endpoint, address_pointer(to), bytes, from,
					  lane->key, &batch->wishes);
	return 0;
}

/* A put is complete once its source can be used again. Only a flush says that it has arrived. */
static int await_blocks(struct flight *flight, struct error *err)
{
	static const ucp_request_param_t plain;
	const struct rma *rma = flight->transfer->rma;
	const bool is_put = flight->transfer->means.method == &method_put;
	struct batch *batch = flight->state;
	void *flush = is_put ? ucx.ucp_ep_flush_nbx(batch->lane->endpoint, &plain) : NULL;

	for (size_t i = 0; i < batch->count; i++)
		if (await(rma, batch->lane, batch->results[i],
			  is_put ? "ucp_put_nbx" : "ucp_get_nbx", err) < 0)
			return -1;
	batch->count = 0;
	return is_put ? await(rma, batch->lane, flush, "ucp_ep_flush_nbx", err) : 0;
}

const struct method method_put = {
	.name = "put", .prepare = prepare, .submit_block = start_block, .wait = await_blocks
};

const struct method method_get = {
	.name = "get", .prepare = prepare, .submit_block = start_block, .wait = await_blocks
};

static struct transport ask_endpoint(const struct rma_lane *lane)
{
	autofree char *text = NULL;
	size_t size;
	FILE *out = allocated(open_memstream(&text, &size));

	ucx.ucp_ep_print_info(lane->endpoint, out);
	fclose(out);
	return transport_of_endpoint(text);
}

int rma_find_transport(const struct transfer *transfer, struct transport *transport,
		       struct error *err)
{
	scoped(flight_close) struct flight flight = { 0 };
	char text[1024] = "";
	ucp_request_attr_t question = { .field_mask = UCP_REQUEST_ATTR_FIELD_INFO_STRING |
						      UCP_REQUEST_ATTR_FIELD_INFO_STRING_SIZE,
					.debug_string = text,
					.debug_string_size = sizeof(text) };

	if (flight_open(&flight, transfer, (struct pattern){ 0 }, NULL, err) < 0)
		return -1;

	struct batch *batch = flight.state;

	batch->wishes.op_attr_mask |= UCP_OP_ATTR_FLAG_NO_IMM_CMPL;
	if (flight_submit(&flight, err) < 0)
		return -1;
	if (is_request(batch->results[0]))
		ucx.ucp_request_query(batch->results[0], &question);
	*transport = transport_of_request(text);
	if (!*transport->name) {
		struct transport shared = ask_endpoint(batch->lane);

		memcpy(transport->name, shared.name, sizeof(shared.name));
		memcpy(transport->device, shared.device, sizeof(shared.device));
	}
	return flight_wait(&flight, err);
}
