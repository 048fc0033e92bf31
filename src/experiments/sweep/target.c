/* The worker's side. Each request has one answer, with a status and a text. */
#include "experiments/sweep/target.h"

#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>

#define EXIT_GRACE_SECONDS 2.0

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

int target_start(struct target *target, struct job *job, int gpu, uint64_t *room, struct error *err)
{
	static char name[] = TARGET_NAME;
	json_auto_t *task = channel_message("open");

	target->job = job;
	put_integer(task, "gpu", (uint64_t)gpu);
	if (child_start_as(&target->child, (char *[]){ name, NULL }, task, err) < 0)
		return -1;

	json_auto_t *answer = hear(target, "start", err);

	*room = get_integer(answer, "room");
	return answer ? 0 : -1;
}

void target_stop(struct target *target)
{
	if (target->child.pid)
		shutdown(target->child.channel.fd, SHUT_WR);
	child_stop(&target->child, EXIT_GRACE_SECONDS);
}

static void give_back(struct buffer *buffer)
{
	cu.cuCtxSetCurrent(buffer->gpu->context);
	cu.cuIpcCloseMemHandle(buffer->address - GUARD_BYTES);
}

int target_borrow(struct target *target, struct buffer *buffer, uint64_t bytes, struct error *err)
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

static json_t *stretch_request(const char *type, const struct flight *whole)
{
	json_t *request = channel_message(type);

	put_integer(request, "bytes", whole->transfer->bytes);
	put(request, "position", json_integer((json_int_t)whole->pattern.position));
	return request;
}

static int poison(void *context, const struct flight *whole, struct error *err)
{
	struct target *target = context;
	json_auto_t *answer = ask(target, stretch_request("poison", whole), "get ready", err);

	if (!answer)
		return -1;
	job_step(target->job, "copying to the target process");
	return 0;
}

static int check(void *context, const struct flight *whole, struct error *err)
{
	json_auto_t *answer = ask(context, stretch_request("check", whole), "check the data", err);

	return answer ? 0 : -1;
}

struct receiver target_receiver(struct target *target)
{
	return (struct receiver){ .poison = poison, .check = check, .context = target };
}

int target_ping(struct target *target, struct error *err)
{
	json_auto_t *answer = ask(target, channel_message("ping"), "answer", err);

	return answer ? 0 : -1;
}
