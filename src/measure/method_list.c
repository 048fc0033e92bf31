/* One kernel that copies the whole list. */
#include "measure/method.h"
#include "measure/worklist.h"

/*
 * Up to this many pieces for each SM, a warp for each piece ends soonest. Beyond it there is work
 * enough for all, and two pieces to a warp halve the reads of the list over the link.
 */
#define FEW_PIECES_PER_SM 64

struct list_state {
	struct worklist list;
	struct buffer uploaded;
};

static int prepare(struct flight *flight, struct error *err)
{
	struct gpu *gpu = flight->transfer->gpu;
	struct list_state *state = flight->state;
	struct worklist *list = &state->list;

	if (worklist_open(list, flight->transfer, "list", err) < 0)
		return -1;
	worklist_divide(list,
			list->pieces > FEW_PIECES_PER_SM * (uint64_t)gpu->device.sm_count ? 2 : 1);
	if (list->count == 1 || list->bytes < WORKLIST_LONG_BYTES)
		return 0;
	if (buffer_alloc(&state->uploaded, gpu, list->entries.bytes, err) < 0)
		return -1;
	list->address = state->uploaded.address;
	return 0;
}

static int submit(struct flight *flight, struct error *err)
{
	struct list_state *state = flight->state;
	struct worklist *list = &state->list;
	struct list_entry *first = worklist_write(list, flight->transfer);
	void *parameters[] = { WORKLIST_PARAMETERS(list), &first->dst, &first->src };

	if (state->uploaded.bytes &&
	    CU(err,
	       cuMemcpyHtoDAsync_v2(list->address, first, list->entries.bytes, flight->stream)) < 0)
		return -1;
	return module_launch(list->function, list->ctas, WORKLIST_THREADS, 0, flight->stream,
			     parameters, err);
}

static void release(struct flight *flight)
{
	struct list_state *state = flight->state;

	buffer_free(&state->uploaded);
	buffer_free(&state->list.entries);
}

const struct method method_list = {
	.name = "ptx:list",
	.state_bytes = sizeof(struct list_state),
	.prepare = prepare,
	.submit = submit,
	.release = release,
};
