#include "measure/collective.h"

#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "gpu/module.h"
#include "measure/contents.h"
#include "measure/events.h"
#include "measure/verify.h"

/* A float holds every whole number up to this. */
#define EXACT_LIMIT (1U << 24)
#define WEIGHT_LIMIT 16
#define THREADS 256
#define BLOCKS_PER_SM 8
#define POLL_MICROSECONDS 200

const char *const operation_names[] = {
	[ALL_REDUCE] = "all_reduce",
	[ALL_GATHER] = "all_gather",
	[REDUCE_SCATTER] = "reduce_scatter",
	[ALLTOALL] = "alltoall",
};

static bool reduces(const struct collective *c)
{
	return c->operation == ALL_REDUCE || c->operation == REDUCE_SCATTER;
}

static uint64_t weight_of(unsigned rank)
{
	return 1 + rank % WEIGHT_LIMIT;
}

/* A kernel of kernels/summands.m4, on a buffer that is the whole or this rank's share of it. */
static int launch(const struct collective *c, const char *kernel, const struct buffer *buffer,
		  uint64_t weight, struct error *err)
{
	const uint64_t offset = buffer->bytes < c->bytes ? c->rank * c->share : 0;
	CUdeviceptr data = buffer->address;
	uint64_t count = buffer->bytes / sizeof(float);
	uint64_t first = c->pattern.position + offset / sizeof(float);
	uint64_t mask = EXACT_LIMIT / WEIGHT_LIMIT - 1;
	CUfunction function;

	while ((mask + 1) * WEIGHT_LIMIT * c->ranks > EXACT_LIMIT)
		mask /= 2;
	if (module_function(c->gpu, kernel, &function, err) < 0)
		return -1;
	return module_launch(function, (uint64_t)c->gpu->device.sm_count * BLOCKS_PER_SM, THREADS,
			     0, c->gpu->stream,
			     (void *[]){ &data, &count, &first, &mask, &weight, &c->gpu->scratch },
			     err);
}

static int check_sums(const struct collective *c, const struct buffer *buffer, struct tally *tally,
		      struct error *err)
{
	uint64_t weight = 0;

	for (unsigned rank = 0; rank < c->ranks; rank++)
		weight += weight_of(rank);
	if (contents_set_tally(c->gpu, TALLY_CLEAN, err) < 0 ||
	    launch(c, "summands_check", buffer, weight, err) < 0)
		return -1;
	return contents_get_tally(c->gpu, tally, err);
}

/* A checker that did nothing would pass everything. One rank's summands are no sums at all. */
static int prove_checker(const struct collective *c, struct error *err)
{
	struct buffer start = c->sent;
	struct tally tally;

	start.bytes = start.bytes < KIB ? start.bytes : KIB;
	if (check_sums(c, &start, &tally, err) < 0)
		return -1;
	if (tally.wrong_bytes < start.bytes / 2)
		return fail(err, STATUS_CORRUPT, "the GPU's check of the sums misses wrong ones");
	return 0;
}

/* The stretch of the pattern that a rank sends, where the data is only moved. */
static struct pattern sent_by(const struct collective *c, unsigned rank)
{
	return pattern_after(c->pattern, (int64_t)(rank * c->sent.bytes));
}

int collective_prepare(struct collective *c, struct error *err)
{
	c->share = c->bytes / c->ranks;

	const uint64_t sent = c->operation == ALL_GATHER ? c->share : c->bytes;
	const uint64_t received = c->operation == REDUCE_SCATTER ? c->share : c->bytes;

	buffer_free(&c->sent);
	buffer_free(&c->received);
	if (buffer_alloc(&c->sent, c->gpu, sent, err) < 0 ||
	    buffer_alloc(&c->received, c->gpu, received, err) < 0)
		return -1;
	if (!reduces(c))
		return contents_fill((struct place){ &c->sent, 0 }, sent, sent_by(c, c->rank), err);
	if (launch(c, "summands_write", &c->sent, weight_of(c->rank), err) < 0)
		return -1;
	return prove_checker(c, err);
}

static int submit(const struct collective *c, struct error *err)
{
	const float *from = address_pointer(c->sent.address);
	float *to = address_pointer(c->received.address);
	const size_t count = c->received.bytes / sizeof(float);
	const size_t each = c->share / sizeof(float);
	CUstream stream = c->gpu->stream;

	if (c->operation == ALL_REDUCE)
		return NCCL(err,
			    ncclAllReduce(from, to, count, ncclFloat32, ncclSum, c->comm, stream));
	if (c->operation == REDUCE_SCATTER)
		return NCCL(err, ncclReduceScatter(from, to, each, ncclFloat32, ncclSum, c->comm,
						   stream));
	if (c->operation == ALL_GATHER)
		return NCCL(err, ncclAllGather(from, to, each, ncclFloat32, c->comm, stream));
	if (NCCL(err, ncclGroupStart()) < 0)
		return -1;
	for (int peer = 0; peer < (int)c->ranks; peer++, from += each, to += each)
		if (NCCL(err, ncclSend(from, each, ncclFloat32, peer, c->comm, stream)) < 0 ||
		    NCCL(err, ncclRecv(to, each, ncclFloat32, peer, c->comm, stream)) < 0)
			return -1;
	return NCCL(err, ncclGroupEnd());
}

/* After an error of the network, NCCL's kernel spins for ever. */
static int await(const struct collective *c, double deadline, struct error *err)
{
	CUresult state;

	while ((state = cu.cuStreamQuery(c->gpu->stream)) == CUDA_ERROR_NOT_READY) {
		ncclResult_t trouble = ncclSuccess;

		nccl.ncclCommGetAsyncError(c->comm, &trouble);
		if (nccl_check(trouble, operation_names[c->operation], err) < 0)
			return -1;
		if (clock_seconds() > deadline)
			return fail(err, STATUS_TIMEOUT, "the %s did not finish within the timeout",
				    operation_names[c->operation]);
		usleep(POLL_MICROSECONDS);
	}
	return driver_check(state, "cuStreamQuery", err);
}

static int verify(const struct collective *c, struct error *err)
{
	const int64_t own = c->operation == ALLTOALL ? (int64_t)(c->rank * c->share) : 0;
	struct tally tally = TALLY_CLEAN;

	if (reduces(c) && check_sums(c, &c->received, &tally, err) < 0)
		return -1;
	for (unsigned rank = 0; !reduces(c) && rank < c->ranks; rank++)
		if (contents_check((struct place){ &c->received, (int64_t)(rank * c->share) },
				   c->share, pattern_after(sent_by(c, rank), own), &tally, err) < 0)
			return -1;
	return verify_tally(&tally, c->received.address, "in the result", err);
}

/* The first is not timed: it makes the connections, and lines up the ranks. */
int collective_run(const struct collective *c, unsigned repeats, double deadline, double *seconds,
		   struct error *err)
{
	const struct place poisoned = { &c->received, 0 };
	scoped(events_free) struct events events = { 0 };

	if (events_create(&events, 2, err) < 0 ||
	    contents_fill(poisoned, c->received.bytes, pattern_complement(c->pattern), err) < 0 ||
	    submit(c, err) < 0 || CU(err, cuEventRecord(events.items[0], c->gpu->stream)) < 0)
		return -1;
	for (unsigned i = 0; i < repeats; i++)
		if (submit(c, err) < 0)
			return -1;
	if (CU(err, cuEventRecord(events.items[1], c->gpu->stream)) < 0 ||
	    await(c, deadline, err) < 0 || events_seconds(&events, 0, 1, seconds, err) < 0)
		return -1;
	*seconds /= repeats;
	return verify(c, err);
}
