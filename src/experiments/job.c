#include "experiments/job.h"

#include <poll.h>
#include <unistd.h>

#include "base/alloc.h"

void job_send(struct job *job, json_t *message)
{
	static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

	pthread_mutex_lock(&mutex);
	if (!channel_send(&job->channel, message))
		_exit(EXIT_UNMEASURED);
	pthread_mutex_unlock(&mutex);
}

PRINTF(3, 0)
static json_t *text_message(const struct job *job, const char *type, const char *format,
			    va_list args)
{
	autofree char *text = xvasprintf(format, args);
	json_t *message = channel_message(type);

	put_text(message, "text", text);
	if (job->about >= 0)
		put_number(message, "gpu", job->about);
	return message;
}

void job_step(struct job *job, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	job_send(job, text_message(job, "step", format, args));
	va_end(args);
}

void job_remark(struct job *job, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	job_send(job, text_message(job, "remark", format, args));
	va_end(args);
}

void job_expect(struct job *job, size_t cases)
{
	json_t *message = channel_message("expect");

	put_integer(message, "count", cases);
	job_send(job, message);
}

void job_facts(struct job *job, json_t *facts)
{
	json_t *message = channel_message("gpu");

	put(message, "facts", facts);
	job_send(job, message);
}

json_t *job_row(const struct job *job)
{
	json_t *row = json_object();

	put_integer(row, "gpu", (uint64_t)job->gpu->device.index);
	return row;
}

static void send_row(struct job *job, json_t *message, json_t *row)
{
	put_text(message, "table", job->table->name);
	put(message, "row", json_incref(row));
	job_send(job, message);
}

bool job_begin(struct job *job, const struct table *table, json_t *row, const char *format, ...)
{
	va_list args;

	job->relayed += job->relay != NULL;
	if (++job->cases <= job->resume ||
	    (job->relay && job->relayed <= get_integer(job->relay, "relayed")))
		return false;
	va_start(args, format);
	json_t *message = text_message(job, "case", format, args);
	va_end(args);

	job->table = table;
	put_integer(message, "number", job->cases);
	if (job->relay)
		put_integer(message, "relayed", job->relayed);
	send_row(job, message, row);
	return true;
}

static bool is_ruined(const struct job *job)
{
	for (size_t i = 0; i < ARRAY_SIZE(job->guests); i++)
		if (job->guests[i] && !gpu_usable(job->guests[i]))
			return true;
	return job->gpu->context && !gpu_usable(job->gpu);
}

void job_finish(struct job *job, json_t *row, const struct error *outcome)
{
	if (outcome->status == STATUS_USAGE)
		job_end(job, outcome);
	row_set_outcome(row, outcome);
	send_row(job, channel_message("row"), row);
	if (outcome->status == STATUS_ERROR && is_ruined(job))
		job_hand_over(job);
}

void job_hand_over(struct job *job)
{
	xid_watch_stop(&job->xids);
	job_send(job, channel_message("ruined"));
	exit(EXIT_UNMEASURED);
}

void job_end(struct job *job, const struct error *outcome)
{
	json_t *message = channel_message("end");

	xid_watch_stop(&job->xids);
	row_set_outcome(message, outcome);
	put_flag(message, "usage", outcome->status == STATUS_USAGE);
	job_send(job, message);
	exit(EXIT_OK);
}

static json_t *await_answer(struct job *job)
{
	json_t *answer = channel_receive(&job->channel);

	if (!answer)
		exit(EXIT_UNMEASURED);
	return answer;
}

void job_take_turn(struct job *job)
{
	job_send(job, channel_message("turn"));
	json_decref(await_answer(job));
}

void job_yield_turn(struct job *job)
{
	job_send(job, channel_message("yield"));
}

static void reach_barrier(struct job *job)
{
	if (job->at_barrier)
		return;

	json_t *message = channel_message("barrier");

	put_integer(message, "number", job->barriers + 1);
	job_send(job, message);
	job->at_barrier = true;
}

void job_barrier(struct job *job)
{
	reach_barrier(job);
	json_decref(await_answer(job));
	job->at_barrier = false;
	job->barriers++;
}

bool job_barrier_passed(struct job *job)
{
	struct pollfd answer = { .fd = job->channel.fd, .events = POLLIN };

	reach_barrier(job);
	if (poll(&answer, 1, 1) <= 0)
		return false;
	job_barrier(job);
	return true;
}

void job_join_relay(struct job *job)
{
	job_send(job, channel_message("turn"));
	job->relay = await_answer(job);
}

void job_leave_relay(struct job *job)
{
	json_decref(job->relay);
	job->relay = NULL;
	job_yield_turn(job);
}
