#include "run/member.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/units.h"

/* After this many failures in a row the GPU, not a case, is taken to be at fault. */
#define FAILURE_LIMIT 3
/* For a worker that is on its way out. Giving back a GPU's memory takes a moment. */
#define EXIT_GRACE_SECONDS 2.0
/* A shorter silence may be a healthy GPU at work, or a host that is short of CPUs. */
#define LEAST_HANG_SECONDS 1.0
/* Where a deadline cuts the timeout short, a GPU that keeps the others this long has hung. */
#define SURE_HANG_SECONDS 5.0

static json_t *own_gpu(const struct member *member)
{
	return report_gpu(member->supervision->report, get_number(member->task, "gpu"));
}

/* What the worker that lists the GPUs finds of one is added to its entry. */
static void add_to_entry(json_t *report, json_t *facts)
{
	static const char *const outcome[] = { "status", "reason", "error_source", "error_code" };
	json_t *entry = report_gpu(report, get_number(facts, "index"));
	bool ok = row_is_ok(facts);

	for (size_t i = 0; ok && i < ARRAY_SIZE(outcome); i++)
		json_object_del(facts, outcome[i]);
	if (entry)
		json_object_update(entry, facts);
	else
		json_array_append(get(report, "gpus"), facts);
}

static void add_row(const struct member *member, const char *table, json_t *row)
{
	if (member->supervision->table)
		table_append(report_find_table(member->supervision->report, table), row);
	else
		add_to_entry(member->supervision->report, row);
}

static void close_case(struct member *member)
{
	json_decref(member->open_case);
	member->open_case = NULL;
}

/* Finishes the open case with the failure, or gives the failure a row of its own. */
static void record_failure(struct member *member, const struct error *failure)
{
	const struct supervision *supervision = member->supervision;

	if (supervision->gives_orders) {
		put(member->task, "reply", json_object());
		row_set_outcome(get(member->task, "reply"), failure);
		return;
	}
	if ((!supervision->table && !member->open_case) || failure->status == STATUS_USAGE) {
		error_pass(supervision->err, failure, "%s", failure->text);
		return;
	}

	json_auto_t *row =
		member->open_case ? json_copy(get(member->open_case, "row")) : json_object();

	if (!member->open_case) {
		put_number(row, "gpu",
			   isnan(member->about) ? get_number(member->task, "gpu") : member->about);
		put_flag(supervision->report, "complete", false);
	}
	row_set_outcome(row, failure);
	if (supervision->table)
		put_text(row, "step", member->step);
	json_array_append(get(member->task, "lost"), row);
	add_row(member,
		member->open_case ? get_text(member->open_case, "table") : supervision->table, row);
	close_case(member);
}

static void end(struct member *member)
{
	member->state = MEMBER_ENDED;
	member->has_turn = false;
}

void member_start(struct member *member)
{
	struct error failure = { 0 };

	put_integer(member->task, "resume", member->cases);
	snprintf(member->step, sizeof(member->step), "starting");
	member->about = NAN;
	member->nvml_call[0] = '\0';
	member->state = MEMBER_WORKING;
	member->expected_cases = 0;
	member->has_turn = false;
	member->heard = clock_awake();
	if (child_start(&member->child, member->supervision->argv, member->task, &failure) < 0) {
		record_failure(member, &failure);
		end(member);
	}
}

/* A case has cost the worker. Another takes over, unless the last is still holding the GPU. */
static void replace_worker(struct member *member, bool gone)
{
	const struct supervision *supervision = member->supervision;
	bool proved = supervision->confirms_hangs && member->hangs > 1;

	if (supervision->single_use) {
		end(member);
		return;
	}
	/* The cases of a relay, or of the list, are about other GPUs and do not count. */
	if (!supervision->table ||
	    (gone && !proved && (member->in_relay || ++member->failures < FAILURE_LIMIT))) {
		member_start(member);
		return;
	}
	if (member->cases != member->expected_cases) {
		put_flag(member->supervision->report, "complete", false);
		report_note(member->supervision->report, own_gpu(member), NOTE_REMARK,
			    "%s, because %s.",
			    member->in_relay ? "The rest was left to the other workers"
					     : "The rest was not measured",
			    gone ? "one worker after another failed"
				 : "the worker cannot be killed");
	}
	end(member);
}

static void lose_worker(struct member *member, const struct error *failure, bool gone)
{
	bool in_case = member->open_case != NULL;
	bool hung = failure->status == STATUS_TIMEOUT;

	record_failure(member, failure);
	member->hangs += hung && !(in_case && member->in_relay);
	if (in_case || (hung && member->supervision->confirms_hangs))
		replace_worker(member, gone);
	else
		end(member);
}

/* A GPU answers for a silence only if it had time enough, and NVML was not being asked. */
static enum error_source silent_party(const struct member *member, double seconds)
{
	if (*member->nvml_call)
		return SOURCE_NVML;
	return !isnan(member->about) && seconds >= fmax(fmin(member->supervision->timeout,
							     SURE_HANG_SECONDS),
							LEAST_HANG_SECONDS)
		       ? SOURCE_CUDA
		       : SOURCE_NONE;
}

/* Stops the worker, and returns its wait status. If it cannot be killed, `failure` says so. */
static int stop(struct member *member, double grace, struct error *failure)
{
	const pid_t pid = member->child.pid;
	const double deadline = member->supervision->deadline;
	const double kill_time = clock_awake() + grace;
	const double end_time = kill_time + KILL_WAIT_SECONDS;
	const int status = child_stop_by(&member->child, kill_time, fmin(end_time, deadline));
	const struct error first = *failure;

	/* A wait that the deadline has cut short proves nothing. */
	if (status < 0 && end_time <= deadline) {
		*failure = (struct error){ 0 };
		error_pass(failure, ERROR_FROM(first.status, SOURCE_STUCK, 0),
			   "%s; process %d is stuck in the driver", first.text, pid);
	}
	return status;
}

void member_expire(struct member *member, double seconds)
{
	struct error failure = { 0 };

	error_pass(&failure, ERROR_FROM(STATUS_TIMEOUT, silent_party(member, seconds), 0),
		   "no answer%s%s for %s s while %s", *member->nvml_call ? " from " : "",
		   member->nvml_call, format_number(seconds, 3).text, member->step);
	lose_worker(member, &failure, stop(member, 0, &failure) >= 0);
}

void member_cut_short(struct member *member)
{
	struct error failure = { 0 };

	error_set(&failure, STATUS_TIMEOUT, "the deadline came while %s", member->step);
	if (member->state == MEMBER_WORKING)
		record_failure(member, &failure);
}

static void on_death(struct member *member)
{
	struct error failure = { 0 };

	error_set(&failure, STATUS_ERROR, "the worker ended unexpectedly while %s", member->step);

	int status = stop(member, EXIT_GRACE_SECONDS, &failure);

	if (status >= 0 && WIFSIGNALED(status))
		snprintf(failure.text, sizeof(failure.text),
			 "the worker died of signal %d (%s) while %s", WTERMSIG(status),
			 strsignal(WTERMSIG(status)), member->step);
	lose_worker(member, &failure, status >= 0);
}

static void on_step(struct member *member, json_t *message)
{
	snprintf(member->step, sizeof(member->step), "%s", get_text(message, "text"));
	member->about = get_number(message, "gpu");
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

/* One that repeats is counted, so that a storm of them fills neither the memory nor the report. */
static void on_event(struct member *member, json_t *message)
{
	json_t *table = report_find_table(member->supervision->report, get_text(message, "table"));
	json_t *event = get(message, "row");

	json_each(row, get(table, "rows")) {
		bool same = true;

		json_each(column, get(table, "columns"))
			same &= !has_text(column, "role", "parameter") ||
				same_value(get(row, get_text(column, "key")),
					   get(event, get_text(column, "key")));
		if (same && get(row, "count")) {
			put_integer(row, "count", get_integer(row, "count") + 1);
			return;
		}
	}
	table_append(table, event);
}

static void on_barrier(struct member *member, json_t *message)
{
	member->state = MEMBER_AT_BARRIER;
	member->barrier = get_integer(message, "number");
}

static void on_reply(struct member *member, json_t *message)
{
	member->state = MEMBER_AT_BARRIER;
	put(member->task, "reply", json_incref(message));
}

static void on_end(struct member *member, json_t *message)
{
	struct error outcome = row_outcome(message);

	if (get_flag(message, "usage"))
		outcome.status = STATUS_USAGE;
	if (outcome.status != STATUS_OK)
		record_failure(member, &outcome);
	end(member);
}

static void on_ruined(struct member *member)
{
	struct error failure = { .status = STATUS_ERROR, .text = "the context is ruined" };
	bool gone = stop(member, EXIT_GRACE_SECONDS, &failure) >= 0;

	if (failure.source == SOURCE_STUCK)
		record_failure(member, &failure);
	replace_worker(member, gone);
}

/* channel.h lists the types. */
static void on_message(struct member *member, const char *type, json_t *message)
{
	json_t *report = member->supervision->report;
	const char *text = get_text(message, "text");

	if (!strcmp(type, "step"))
		on_step(member, message);
	else if (!strcmp(type, "nvml"))
		snprintf(member->nvml_call, sizeof(member->nvml_call), "%s", text);
	else if (!strcmp(type, "case"))
		on_case(member, message);
	else if (!strcmp(type, "row"))
		on_row(member, message);
	else if (!strcmp(type, "expect"))
		member->expected_cases += get_integer(message, "count");
	else if (!strcmp(type, "gpu"))
		json_object_update(own_gpu(member), get(message, "facts"));
	else if (!strcmp(type, "host"))
		json_object_update(get(report, "host"), get(message, "facts"));
	else if (!strcmp(type, "ports"))
		put(member->task, "ports", json_incref(get(message, "rows")));
	else if (!strcmp(type, "event"))
		on_event(member, message);
	else if (!strcmp(type, "remark"))
		report_note(report, own_gpu(member), NOTE_REMARK, "%s", text);
	else if (!strcmp(type, "turn"))
		member->state = MEMBER_WANTS_TURN;
	else if (!strcmp(type, "yield"))
		member->has_turn = false;
	else if (!strcmp(type, "barrier"))
		on_barrier(member, message);
	else if (!strcmp(type, "reply"))
		on_reply(member, message);
	else if (!strcmp(type, "end"))
		on_end(member, message);
	else if (!strcmp(type, "ruined"))
		on_ruined(member);
}

void member_listen(struct member *member)
{
	if (!channel_fill(&member->child.channel)) {
		on_death(member);
		return;
	}
	for (json_t *message; (message = channel_take(&member->child.channel));
	     json_decref(message)) {
		if (!has_text(message, "type", "event"))
			member->heard = clock_awake();
		on_message(member, get_text(message, "type"), message);
	}
}

void member_release(struct member *member, json_t *answer)
{
	member->state = MEMBER_WORKING;
	member->heard = clock_awake();
	channel_send(&member->child.channel, answer);
}

void members_dismiss(struct member *members, size_t count)
{
	double kill_time = clock_awake() + EXIT_GRACE_SECONDS;

	for (size_t i = 0; i < count; i++)
		if (members[i].state != MEMBER_ENDED && members[i].child.pid)
			kill(members[i].child.pid, SIGKILL);
	for (size_t i = 0; i < count; i++) {
		double end_time = fmin(kill_time + KILL_WAIT_SECONDS,
				       members[i].supervision->deadline + CLOCK_TICK_SECONDS);

		child_stop_by(&members[i].child, kill_time, end_time);
		close_case(&members[i]);
	}
}
