/* The driver's call for a whole list of copies. */
#include "base/alloc.h"
#include "measure/method.h"

struct state {
	CUdeviceptr *dsts;
	CUdeviceptr *srcs;
	size_t *sizes;
};

static int prepare(struct flight *flight, struct error *err)
{
	size_t count = transfer_batch(flight->transfer);
	struct state *state = xcalloc(1, sizeof(*state));

	flight->state = state;
	if (!cu.cuMemcpyBatchAsync && !cu.cuMemcpyBatchAsync_v2)
		return fail(err, STATUS_SKIPPED, "cuMemcpyBatchAsync needs driver R570 or newer");
	state->dsts = xcalloc(count, sizeof(*state->dsts));
	state->srcs = xcalloc(count, sizeof(*state->srcs));
	state->sizes = xcalloc(count, sizeof(*state->sizes));
	return 0;
}

static int submit(struct flight *flight, struct error *err)
{
	const struct transfer *transfer = flight->transfer;
	const struct block *blocks = transfer_blocks(transfer);
	const struct state *state = flight->state;
	const size_t count = transfer_batch(transfer);
	CUmemcpyAttributes attributes = { .srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM };
	size_t first = 0;
	size_t failed;

	for (size_t i = 0; i < count; i++) {
		state->dsts[i] = place_address(place_after(transfer->dst, blocks[i].dst));
		state->srcs[i] = place_address(place_after(transfer->src, blocks[i].src));
		state->sizes[i] = transfer->bytes;
	}
	if (cu.cuMemcpyBatchAsync_v2)
		return CU(err, cuMemcpyBatchAsync_v2(state->dsts, state->srcs, state->sizes, count,
						     &attributes, &first, 1, flight->stream));
	return CU(err, cuMemcpyBatchAsync(state->dsts, state->srcs, state->sizes, count,
					  &attributes, &first, 1, &failed, flight->stream));
}

static void release(struct flight *flight)
{
	struct state *state = flight->state;

	free(state->dsts);
	free(state->srcs);
	free(state->sizes);
	free(state);
}

const struct method method_batch = {
	.name = "batch",
	.prepare = prepare,
	.submit = submit,
	.release = release,
};
