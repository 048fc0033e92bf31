/* The path "ipc": first the worker's side, and then the target's. */
#include "experiments/sweep/target.h"

#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/message.h"
#include "experiments/sweep/lending.h"
#include "experiments/sweep/sweep.h"
#include "process/child.h"
#include "process/wire.h"

#define EXIT_GRACE_SECONDS 2.0

/* A worker has one target at a time. It has no pid before the first request, or once it has died.
 */
static struct child target;

static json_t *exchange(json_t *request, const char *deed, struct error *err)
{
	static char name[] = TARGET_NAME;
	json_auto_t *sent = request;

	(void)deed;
	if (target.pid)
		channel_send(&target.channel, json_incref(sent));
	else if (child_start_as(&target, (char *[]){ name, NULL }, STDERR_FILENO, sent, err) < 0)
		return NULL;

	json_t *answer = channel_receive(&target.channel);
	int status = answer ? 0 : child_stop(&target, EXIT_GRACE_SECONDS);

	if (status > 0 && WIFSIGNALED(status))
		error_set(err, STATUS_ERROR, "the target process died of signal %d (%s)",
			  WTERMSIG(status), strsignal(WTERMSIG(status)));
	else if (!answer)
		error_set(err, STATUS_ERROR, "the target process ended unexpectedly");
	return answer;
}

static struct loan loan = { .lender = "the target process",
			    .preposition = "in",
			    .exchange = exchange };

static int choose_gpu(const struct job *job)
{
	const struct sweep_settings *settings = job->plan->settings;

	return settings->peer_given ? (int)settings->peer : job->gpu->device.index;
}

static int reach(struct pools *pools, uint64_t *room, struct error *err)
{
	const struct device *own = &pools->job->gpu->device;
	int offered = 1;
	CUdevice far;

	if (pools->far_gpu != own->index &&
	    (CU(err, cuDeviceGet(&far, pools->far_gpu)) < 0 ||
	     CU(err, cuDeviceCanAccessPeer(&offered, own->handle, far)) < 0))
		return -1;
	if (!offered)
		return fail(err, STATUS_SKIPPED, "GPU %d has no peer access to GPU %d", own->index,
			    pools->far_gpu);
	loan.job = pools->job;
	pools->owner = loan_owner(&loan);

	json_auto_t *answer = loan_ask(
		&loan, json_pack("{sssi}", "type", "open", "gpu", pools->far_gpu), "start", err);

	*room = get_integer(answer, "room");
	return answer ? 0 : -1;
}

static void leave(struct pools *pools)
{
	(void)pools;
	if (target.pid)
		shutdown(target.channel.fd, SHUT_WR);
	child_stop(&target, EXIT_GRACE_SECONDS);
}

static void give_back(struct buffer *buffer)
{
	cu.cuCtxSetCurrent(buffer->gpu->context);
	cu.cuIpcCloseMemHandle(buffer->address - GUARD_BYTES);
}

static int allocate(struct pools *pools, uint64_t bytes, struct error *err)
{
	struct gpu *gpu = pools->job->gpu;
	CUdeviceptr allocation;
	size_t size;

	if (buffer_alloc(&pools->src, gpu, bytes, err) < 0)
		return -1;

	json_auto_t *answer = loan_borrow(&loan, bytes, err);
	autofree CUipcMemHandle *handle = wire_get_bytes(answer, "handle", &size);

	if (size < sizeof(*handle))
		return fail(err, STATUS_ERROR, "the target process sent no handle of its memory");
	job_step(pools->job, "opening the target's memory");
	if (CU(err,
	       cuIpcOpenMemHandle_v2(&allocation, *handle, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS)) < 0)
		return -1;
	pools->dst = (struct buffer){ .gpu = gpu,
				      .address = allocation + GUARD_BYTES,
				      .bytes = bytes,
				      .release = give_back };
	return 0;
}

static void diagnose(struct pools *pools, struct error *err)
{
	struct error death = { 0 };

	(void)pools;
	if (target.pid)
		json_decref(loan_ask(&loan, channel_message("bye"), "answer", &death));
	if (death.status != STATUS_OK)
		*err = death;
}

const struct path path_ipc = {
	.name = "ipc",
	.far_gpu = choose_gpu,
	.reach = reach,
	.allocate = allocate,
	.diagnose = diagnose,
	.leave = leave,
};

/* Like a worker's, the target's GPU stays open until the process ends. */
static struct gpu targets_gpu;

static int open_gpu(const json_t *request, json_t *answer, struct error *err)
{
	static struct catalogue catalogue;

	(void)answer;
	if (catalogue_init(&catalogue, err) < 0 || driver_open(err) < 0)
		return -1;
	return gpu_open(&targets_gpu, (int)get_integer(request, "gpu"), &catalogue, err);
}

static int share(const struct buffer *pool, json_t *answer, struct error *err)
{
	CUipcMemHandle handle;

	if (CU(err, cuIpcGetMemHandle(&handle, pool->address - GUARD_BYTES)) < 0)
		return -1;
	wire_put_bytes(answer, "handle", &handle, sizeof(handle));
	return 0;
}

enum exit_status target_main(void)
{
	struct lender lender = { .gpu = &targets_gpu, .open = open_gpu, .share = share };
	scoped(channel_close) struct channel channel = { .fd = WORKER_FD };

	prctl(PR_SET_NAME, TARGET_NAME);
	for (json_t *request; (request = channel_receive(&channel)); json_decref(request))
		channel_send(&channel, lender_answer(&lender, request));
	if (lender.is_open)
		return EXIT_OK;
	message("%s is only for gpusol to start", TARGET_NAME);
	return EXIT_USAGE;
}
