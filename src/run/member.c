#include "run/member.h"

#include <math.h>
#include <string.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/clock.h"

/* After this many failures in a row the GPU, not a case, is taken to be at fault. */
#define FAILURE_LIMIT 3
/* For a worker that is on its way out. Giving back a GPU's memory takes a moment. */
#define EXIT_GRACE_SECONDS 2.0

static json_t *own_gpu(const struct member *member)
{
	return report_gpu(member->mission->report, get_number(member->task, "gpu"));
}

static void add_row(const struct member *member, const char *table, const json_t *row)
{
	table_append(report_find_table(member->mission->report, table), row);
}

static void close_case(struct member *member)
{
	json_decref(member->open_case);
	member->open_case = NULL;
}

/* Finishes the open case with the failure, or gives the failure a row of its own. */
static void record_failure(struct member *member, const struct error *failure)
{
	const struct mission *mission = member->mission;

	if (!mission->table || failure->status == STATUS_USAGE) {
		error_set(mission->err, failure->status, "%s", failure->text);
		return;
	}

	json_auto_t *row =
		member->open_case ? json_copy(get(member->open_case, "row")) : json_object();

	if (!member->open_case) {
		put_number(row, "gpu", get_number(member->task, "gpu"));
		put_flag(mission->report, "complete", false);
	}
	row_set_outcome(row, failure);
	put_text(row, "step", member->step);
	json_array_append(get(member->task, "lost"), row);
	add_row(member, member->open_case ? get_text(member->open_case, "table") : mission->table,
		row);
	close_case(member);
}

static void end(struct member *member)
{
	member->state = MEMBER_ENDED;
	member->has_turn = false;
}

void member_reset_deadline(struct member *member)
{
	member->deadline = clock_seconds() + member->mission->timeout;
}

void member_start(struct member *member)
{
	struct error failure = { 0 };

	put_integer(member->task, "resume", member->cases);
	snprintf(member->step, sizeof(member->step), "starting");
	member->state = MEMBER_WORKING;
	member->expected_cases = 0;
	member->has_turn = false;
	member_reset_deadline(member);
	if (child_start(&member->child, member->mission->argv, member->task, &failure) < 0) {
		record_failure(member, &failure);
		end(member);
	}
}

/* A case has cost the worker. Another takes over, unless the last is still holding the GPU. */
static void replace_worker(struct member *member, bool gone)
{
	/* The cases of a relay are about other GPUs, and do not count against this one. */
	if (gone && (member->in_relay || ++member->failures < FAILURE_LIMIT)) {
		member_start(member);
		return;
	}
	if (member->cases != member->expected_cases) {
		put_flag(member->mission->report, "complete", false);
		report_note(
			member->mission->report, own_gpu(member), NOTE_REMARK, "%s, because %s.",
			member->in_relay ? "The rest was left to the other workers"
					 : "The rest was not measured",
			gone ? "one worker after another failed" : "the worker cannot be killed");
	}
	end(member);
}

static void lose_worker(struct member *member, const struct error *failure, bool gone)
{
	bool in_case = member->open_case != NULL;

	record_failure(member, failure);
	if (in_case)
		replace_worker(member, gone);
	else
		end(member);
}

void member_expire(struct member *member)
{
	pid_t pid = member->child.pid;
	bool gone = child_stop(&member->child, 0) >= 0;
	autofree char *stuck = xasprintf("; process %d is stuck in the driver", pid);
	struct error failure = { 0 };

	error_set(&failure, STATUS_TIMEOUT, "no answer for %g s while %s%s",
		  member->mission->timeout, member->step, gone ? "" : stuck);
	lose_worker(member, &failure, gone);
}

static void on_death(struct member *member)
{
	int status = child_stop(&member->child, EXIT_GRACE_SECONDS);
	struct error failure = { 0 };

	if (status >= 0 && WIFSIGNALED(status))
		error_set(&failure, STATUS_ERROR, "the worker died of signal %d (%s) while %s",
			  WTERMSIG(status), strsignal(WTERMSIG(status)), member->step);
	else
		error_set(&failure, STATUS_ERROR, "the worker ended unexpectedly while %s",
			  member->step);
	lose_worker(member, &failure, status >= 0);
}

static void on_step(struct member *member, json_t *message)
{
	snprintf(member->step, sizeof(member->step), "%s", get_text(message, "text"));
}

static void on_case(struct member *member, json_t *message)
{
	on_step(member, message);
	close_case(member);
	member->open_case = json_incref(message);
	member->cases = get_integer(message, "number");
	member->in_relay = get(message, "relayed") != NULL;
	if (member->in_relay)
		member->relayed = get_integer(message, "relayed");
}

static void on_row(struct member *member, json_t *message)
{
	add_row(member, get_text(message, "table"), get(message, "row"));
	close_case(member);
	if (row_is_ok(get(message, "row")))
		member->failures = 0;
}

static void on_expect(struct member *member, json_t *message)
{
	member->expected_cases += get_integer(message, "count");
}

/* The worker that lists the GPUs has none of its own, and adds the entries. */
static void on_gpu(struct member *member, json_t *message)
{
	if (own_gpu(member))
		json_object_update(own_gpu(member), get(message, "facts"));
	else
		json_array_append(get(member->mission->report, "gpus"), get(message, "facts"));
}

static void on_host(struct member *member, json_t *message)
{
	json_object_update(get(member->mission->report, "host"), get(message, "facts"));
}

static void on_remark(struct member *member, json_t *message)
{
	report_note(member->mission->report, own_gpu(member), NOTE_REMARK, "%s",
		    get_text(message, "text"));
}

static void on_turn(struct member *member, json_t *message)
{
	(void)message;
	member->state = MEMBER_WANTS_TURN;
}

static void on_yield(struct member *member, json_t *message)
{
	(void)message;
	member->has_turn = false;
}

static void on_barrier(struct member *member, json_t *message)
{
	member->state = MEMBER_AT_BARRIER;
	member->barrier = get_integer(message, "number");
}

static void on_end(struct member *member, json_t *message)
{
	struct error outcome = { 0 };

	error_set(&outcome, (enum status)get_integer(message, "status"), "%s",
		  get_text(message, "text"));
	if (outcome.status != STATUS_OK)
		record_failure(member, &outcome);
	end(member);
}

static void on_ruined(struct member *member, json_t *message)
{
	(void)message;
	replace_worker(member, child_stop(&member->child, EXIT_GRACE_SECONDS) >= 0);
}

static const struct {
	const char *type;
	void (*handle)(struct member *member, json_t *message);
} handlers[] = {
	{ "step", on_step },       { "case", on_case }, { "row", on_row },
	{ "expect", on_expect },   { "gpu", on_gpu },   { "host", on_host },
	{ "remark", on_remark },   { "turn", on_turn }, { "yield", on_yield },
	{ "barrier", on_barrier }, { "end", on_end },   { "ruined", on_ruined },
};

void member_listen(struct member *member)
{
	if (!channel_fill(&member->child.channel)) {
		on_death(member);
		return;
	}
	for (json_t *message; (message = channel_take(&member->child.channel));
	     json_decref(message)) {
		member_reset_deadline(member);
		for (size_t i = 0; i < ARRAY_SIZE(handlers); i++)
			if (has_text(message, "type", handlers[i].type))
				handlers[i].handle(member, message);
	}
}

void member_release(struct member *member, json_t *answer)
{
	member->state = MEMBER_WORKING;
	member_reset_deadline(member);
	channel_send(&member->child.channel, answer);
}

void member_dismiss(struct member *member)
{
	child_stop(&member->child, member->state == MEMBER_ENDED ? EXIT_GRACE_SECONDS : 0);
	close_case(member);
}
