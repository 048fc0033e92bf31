/* A kernel that stays on the GPU and serves a mailbox, so that a transfer needs no driver call. */
#include <sched.h>
#include <string.h>
#include <sys/param.h>

#include "base/clock.h"
#include "measure/mailbox.h"
#include "measure/method.h"
#include "measure/worklist.h"

/* The kernel ends by itself after this long without an order. */
#define PATIENCE_SECONDS 1
/* Enough to fill the memory's pipes. More would only have more to poll and to count in. */
#define CTAS_PER_SM 2
/* A wait that lasts longer lets other threads run, and asks whether the kernel has crashed. */
#define SPIN_SECONDS 1e-3

struct resident {
	struct worklist list;
	struct buffer pinned;
	struct buffer relay; /* and after it, room for the list */
	struct mailbox *mailbox;
	uint64_t turn;
	bool launched;
};

/* It takes the kernel's whole patience to find this out, so it is found out once. */
static atomic_bool launches_block;

static int refuse_blocking(struct error *err)
{
	return fail(err, STATUS_SKIPPED,
		    "a launch waits for its kernel to end, as under CUDA_LAUNCH_BLOCKING=1 or a "
		    "profiler, so no kernel can wait for the host");
}

/* The kernels of all the threads must be on the GPU together. */
static int size_grid(struct worklist *list, const struct transfer *transfer, struct error *err)
{
	int fit;

	if (CU(err, cuOccupancyMaxActiveBlocksPerMultiprocessor(&fit, list->function,
								WORKLIST_THREADS, 0)) < 0)
		return -1;

	uint64_t most = (uint64_t)MIN(fit, CTAS_PER_SM) * (uint64_t)transfer->gpu->device.sm_count /
			transfer_threads(transfer);

	if (!most)
		return fail(err, STATUS_SKIPPED, "the GPU has no room for %u resident kernels",
			    transfer_threads(transfer));

	/* Passes of equal length, so that no CTA has a whole pass more to do than the others. */
	uint64_t passes = howmany(list->pieces, most * WORKLIST_THREADS);

	worklist_divide(list, howmany(list->pieces, passes * most * WORKLIST_WARPS));
	list->ctas = MIN(list->ctas, most);
	return 0;
}

static int prepare(struct flight *flight, struct error *err)
{
	const struct transfer *transfer = flight->transfer;
	struct resident *state = flight->state;

	if (!transfer->blocks)
		return fail(err, STATUS_SKIPPED,
			    "events cannot time a resident kernel; gpusol sweep measures it");
	if (launches_block)
		return refuse_blocking(err);
	if (worklist_open(&state->list, transfer, "resident", err) < 0 ||
	    size_grid(&state->list, transfer, err) < 0 ||
	    buffer_alloc(&state->relay, transfer->gpu, RELAY_BYTES + state->list.entries.bytes,
			 err) < 0 ||
	    buffer_alloc_pinned(&state->pinned, transfer->gpu, sizeof(struct mailbox), err) < 0)
		return -1;
	state->mailbox = (void *)state->pinned.host;
	return 0;
}

/* Waits for the kernel to write that value, or to end. The parent's timeout bounds it. */
static int await(const struct flight *flight, const _Atomic uint64_t *word, uint64_t value,
		 struct error *err)
{
	const struct resident *state = flight->state;
	double pause = clock_seconds() + SPIN_SECONDS;

	for (unsigned spins = 1; *word != value; spins++) {
		if (state->mailbox->state == RESIDENT_GONE && *word != value)
			return fail(err, STATUS_SKIPPED,
				    "the resident kernel ended at its deadline, after %d s without "
				    "an order: the host or the GPU is too busy",
				    PATIENCE_SECONDS);
		if (spins % 1024 || clock_seconds() < pause)
			continue;

		CUresult result = cu.cuStreamQuery(flight->stream);

		if (result != CUDA_ERROR_NOT_READY && driver_check(result, "the kernel", err) < 0)
			return -1;
		sched_yield();
	}
	return 0;
}

/* Carrying a list to the GPU takes one trip over the link for each CTA's worth of entries. */
static bool is_worth_staging(const struct worklist *list)
{
	bool one_trip = list->count <= WORKLIST_THREADS;

	return list->count > 1 &&
	       (list->bytes >= WORKLIST_LONG_BYTES || (one_trip && list->pieces > list->count));
}

static int begin(struct flight *flight, struct error *err)
{
	static const char zeros[RELAY_BYTES];
	struct resident *state = flight->state;
	uint64_t patience = PATIENCE_SECONDS * UINT64_C(1000000000);
	CUdeviceptr staging =
		is_worth_staging(&state->list) ? state->relay.address + RELAY_BYTES : 0;
	void *parameters[] = { WORKLIST_PARAMETERS(&state->list), &state->pinned.address,
			       &state->relay.address, &patience, &staging };

	if (launches_block)
		return refuse_blocking(err);
	memset(state->pinned.host, 0, sizeof(struct mailbox));
	state->turn = 0;
	if (CU(err, cuMemcpyHtoDAsync_v2(state->relay.address, zeros, sizeof(zeros),
					 flight->stream)) < 0 ||
	    module_launch(state->list.function, state->list.ctas, WORKLIST_THREADS, 0,
			  flight->stream, parameters, err) < 0)
		return -1;
	state->launched = true;
	if (state->mailbox->state == RESIDENT_GONE) {
		launches_block = true;
		return refuse_blocking(err);
	}
	return await(flight, &state->mailbox->state, RESIDENT_SERVING, err);
}

static int submit(struct flight *flight, struct error *err)
{
	struct resident *state = flight->state;
	const struct list_entry *first = worklist_write(&state->list, flight->transfer);

	(void)err;
	state->turn = state->turn % MAILBOX_TURNS + 1;
	atomic_store_explicit(&state->mailbox->src, first->src << MAILBOX_TAG_BITS | state->turn,
			      memory_order_release);
	atomic_store_explicit(&state->mailbox->dst, first->dst << MAILBOX_TAG_BITS | state->turn,
			      memory_order_release);
	return 0;
}

static int wait_for_answer(struct flight *flight, struct error *err)
{
	const struct resident *state = flight->state;

	return await(flight, &state->mailbox->answered, state->turn, err);
}

static void end(struct flight *flight)
{
	struct resident *state = flight->state;
	struct error ignored = { 0 };

	if (!state->launched)
		return;
	state->launched = false;
	state->mailbox->dst = MAILBOX_STOP;
	await(flight, &state->mailbox->state, RESIDENT_GONE, &ignored);
	cu.cuStreamSynchronize(flight->stream);
}

static void release(struct flight *flight)
{
	struct resident *state = flight->state;

	buffer_free(&state->pinned);
	buffer_free(&state->relay);
	buffer_free(&state->list.entries);
}

const struct method method_resident = {
	.name = "ptx:resident",
	.state_bytes = sizeof(struct resident),
	.prepare = prepare,
	.begin = begin,
	.submit = submit,
	.wait = wait_for_answer,
	.end = end,
	.release = release,
};
