/* The path "ipc", from the worker's side. */
#include "experiments/sweep/target.h"

#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "experiments/sweep/lending.h"
#include "experiments/sweep/sweep.h"
#include "process/child.h"

#define EXIT_GRACE_SECONDS 2.0

struct target {
	struct job *job;
	struct child child; /* without a pid once it has died */
};

static int report_death(struct target *target, struct error *err)
{
	int status = child_stop(&target->child, EXIT_GRACE_SECONDS);

	if (status > 0 && WIFSIGNALED(status))
		return fail(err, STATUS_ERROR, "the target process died of signal %d (%s)",
			    WTERMSIG(status), strsignal(WTERMSIG(status)));
	return fail(err, STATUS_ERROR, "the target process ended unexpectedly");
}

/* NULL on failure. `deed` is what a timeout will say that the target was to do. */
static json_t *hear(struct target *target, const char *deed, struct error *err)
{
	job_step(target->job, "waiting for the target process to %s", deed);

	json_auto_t *answer = channel_receive(&target->child.channel);

	if (!answer)
		report_death(target, err);
	else if (get_integer(answer, "status") != STATUS_OK)
		error_set(err, (enum status)get_integer(answer, "status"),
			  "in the target process: %s", get_text(answer, "text"));
	else
		return json_incref(answer);
	return NULL;
}

/* Takes over the request. */
static json_t *ask(struct target *target, json_t *request, const char *deed, struct error *err)
{
	channel_send(&target->child.channel, request);
	return hear(target, deed, err);
}

static int start(struct target *target, struct job *job, int gpu, uint64_t *room, struct error *err)
{
	static char name[] = TARGET_NAME;
	json_auto_t *task = channel_message("open");

	target->job = job;
	put_integer(task, "gpu", (uint64_t)gpu);
	if (child_start_as(&target->child, (char *[]){ name, NULL }, STDERR_FILENO, task, err) < 0)
		return -1;

	json_auto_t *answer = hear(target, "start", err);

	*room = get_integer(answer, "room");
	return answer ? 0 : -1;
}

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
	pools->state = xcalloc(1, sizeof(struct target));
	return start(pools->state, pools->job, pools->far_gpu, room, err);
}

static void leave(struct pools *pools)
{
	struct target *target = pools->state;

	if (target->child.pid)
		shutdown(target->child.channel.fd, SHUT_WR);
	child_stop(&target->child, EXIT_GRACE_SECONDS);
}

static void give_back(struct buffer *buffer)
{
	cu.cuCtxSetCurrent(buffer->gpu->context);
	cu.cuIpcCloseMemHandle(buffer->address - GUARD_BYTES);
}

static int borrow(struct target *target, struct buffer *buffer, uint64_t bytes, struct error *err)
{
	struct gpu *gpu = target->job->gpu;
	json_t *request = channel_message("lend");
	CUipcMemHandle handle;
	CUdeviceptr allocation;

	put_integer(request, "bytes", bytes);

	json_auto_t *answer = ask(target, request, "allocate memory", err);

	if (!answer)
		return -1;
	for (size_t i = 0; i < sizeof(handle.reserved); i++)
		handle.reserved[i] =
			(char)json_integer_value(json_array_get(get(answer, "handle"), i));
	job_step(target->job, "opening the target's memory");
	if (gpu_enter(gpu, err) < 0 ||
	    CU(err,
	       cuIpcOpenMemHandle_v2(&allocation, handle, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS)) < 0)
		return -1;
	*buffer = (struct buffer){
		.gpu = gpu,
		.address = allocation + GUARD_BYTES,
		.bytes = bytes,
		.release = give_back,
	};
	return 0;
}

static int allocate(struct pools *pools, uint64_t bytes, struct error *err)
{
	if (buffer_alloc(&pools->src, pools->job->gpu, bytes, err) < 0)
		return -1;
	return borrow(pools->state, &pools->dst, bytes, err);
}

/* The answer to the poison is the start barrier. The target then leaves the GPU alone. */
static int verify(void *context, enum verify_step step, const struct flight *whole,
		  struct error *err)
{
	struct target *target = context;
	json_auto_t *answer = ask(target, lending_request(step, whole), lending_deed(step), err);

	if (!answer)
		return -1;
	job_step(target->job, "copying to the target process");
	return 0;
}

static int measure(struct pools *pools, struct transfer *transfer, json_t *row,
		   struct burst_result *result, struct error *err)
{
	(void)row;
	return pools_measure(pools, transfer,
			     &(struct owners){ .dst = verify, .context = pools->state }, result,
			     err);
}

static void diagnose(struct pools *pools, struct error *err)
{
	struct target *target = pools->state;
	struct error death = { 0 };

	if (target->child.pid)
		json_decref(ask(target, channel_message("ping"), "answer", &death));
	if (death.status != STATUS_OK)
		*err = death;
}

const struct path path_ipc = {
	.name = "ipc",
	.far_gpu = choose_gpu,
	.reach = reach,
	.allocate = allocate,
	.measure = measure,
	.diagnose = diagnose,
	.leave = leave,
};
