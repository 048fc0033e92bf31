/*
 * The kernels "list" and "resident". The second runs in a thread, or, with CUDA_LAUNCH_BLOCKING=1
 * or profiler=1, within its launch. With impatient=1 it reaches its deadline at its second order.
 */
#include <pthread.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "kernel.h"
#include "measure/mailbox.h"
#include "measure/worklist.h"

/* The thread shares the worker's CPU with whatever else a busy machine runs. */
#define PATIENCE_FACTOR 30

fake_helper fake_list;
fake_helper fake_resident;

struct service {
	CUfunction function;
	CUstream stream;
	const struct list_entry *entries;
	uint64_t count;
	uint64_t bytes;
	struct mailbox *mailbox;
	double patience;
};

static struct service service_of(const struct fake_launch *launch)
{
	return (struct service){
		.function = launch->function,
		.stream = launch->stream,
		.entries = fake_pointer(fake_parameter(launch, 0)),
		.count = fake_parameter(launch, 1),
		.bytes = fake_parameter(launch, 2),
	};
}

/* The real kernels need a share that a CTA can fetch, and a piece for every CTA. */
static bool is_well_divided(const struct fake_launch *launch)
{
	uint64_t pieces = fake_parameter(launch, 1) * howmany(fake_parameter(launch, 2), 4096);
	uint64_t share = fake_parameter(launch, 3);

	return share > 0 && share <= launch->threads && (launch->blocks - 1) * share < pieces;
}

static CUresult copy_list(const struct service *service, struct list_entry only)
{
	LOCKED;

	for (uint64_t i = 0; i < service->count; i++) {
		struct list_entry entry = service->count > 1 ? service->entries[i] : only;
		struct work work = {
			.name = service->function->kernel.name,
			.dst = entry.dst,
			.src = entry.src,
			.bytes = service->bytes,
			.efficiency = 0.88,
		};

		if (fake_owner(work.dst, work.bytes) == NO_GPU ||
		    fake_owner(work.src, work.bytes) == NO_GPU)
			return fake_ruin(CUDA_ERROR_ILLEGAL_ADDRESS);
		RETURN_IF(fake_submit(service->stream, &work));
	}
	return CUDA_SUCCESS;
}

CUresult fake_list(const struct fake_launch *launch)
{
	struct service service = service_of(launch);

	if (!is_well_divided(launch))
		return fake_ruin(CUDA_ERROR_ILLEGAL_ADDRESS);
	return copy_list(&service, (struct list_entry){ .dst = fake_parameter(launch, 4),
							.src = fake_parameter(launch, 5) });
}

/* False if it is told to stop, or nothing comes in time. */
static bool await_order(const struct service *service, uint64_t turn, struct list_entry *order)
{
	const uint64_t tag = (1U << MAILBOX_TAG_BITS) - 1;
	double deadline = clock_seconds() + service->patience;

	for (; clock_seconds() < deadline; usleep(50)) {
		uint64_t dst = service->mailbox->dst;
		uint64_t src = service->mailbox->src;

		*order = (struct list_entry){ dst >> MAILBOX_TAG_BITS, src >> MAILBOX_TAG_BITS };
		if ((dst & tag) == MAILBOX_STOP)
			return false;
		if ((dst & tag) == turn && (src & tag) == turn)
			return true;
	}
	return false;
}

static void *serve(void *argument)
{
	autofree struct service *service = argument;
	CUcontext context = service->function->context;
	struct list_entry order;

	cuCtxSetCurrent(context);
	service->mailbox->state = RESIDENT_SERVING;
	for (uint64_t turn = 1; await_order(service, turn, &order);
	     turn = turn % MAILBOX_TURNS + 1) {
		if (turn == 2 && fake_number(context->gpu, "impatient", 0) != 0)
			break;
		copy_list(service, order);
		service->mailbox->answered = turn;
	}
	service->mailbox->state = RESIDENT_GONE;
	return NULL;
}

CUresult fake_resident(const struct fake_launch *launch)
{
	const char *blocking = getenv("CUDA_LAUNCH_BLOCKING");
	pthread_t thread;

	if (!is_well_divided(launch))
		return fake_ruin(CUDA_ERROR_ILLEGAL_ADDRESS);

	struct service *service = xcalloc(1, sizeof(*service));

	*service = service_of(launch);
	service->mailbox = fake_pointer(fake_parameter(launch, 4));
	service->patience = (double)fake_parameter(launch, 6) * 1e-9;
	if ((blocking && *blocking == '1') ||
	    fake_number(fake_context()->gpu, "profiler", 0) != 0) {
		serve(service);
		return CUDA_SUCCESS;
	}
	service->patience *= PATIENCE_FACTOR;
	if (pthread_create(&thread, NULL, serve, service) != 0)
		abort();
	pthread_detach(thread);
	return CUDA_SUCCESS;
}
