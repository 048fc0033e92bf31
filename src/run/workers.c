#include "run/workers.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/text.h"

/* Of the time up to the deadline, what one silent worker may take from those who wait for it. */
#define PATIENCE_SHARE (1.0 / 3)
#define LEAST_PATIENCE_SECONDS 1.0
/* A worker that never pauses must not hold off an interrupt. */
#define CATCH_UP_SECONDS 1.0
/* For the other workers to say how a failure looks to them. */
#define WITNESS_SECONDS 1.0

static sigset_t workers_signals(void)
{
	struct sigaction hangup;
	sigset_t signals;

	sigemptyset(&signals);
	/* Not under nohup. */
	if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
		sigaddset(&signals, SIGHUP);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	return signals;
}

void workers_hold_signals(void)
{
	sigset_t signals = workers_signals();

	/* If SIGCHLD came to us ignored, no worker could be waited for. */
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &signals, NULL);
}

/* One that has come, or -1. */
static int take_signal(void)
{
	sigset_t signals = workers_signals();

	return sigtimedwait(&signals, NULL, &(struct timespec){ 0 });
}

void workers_free_signals(void)
{
	sigset_t signals = workers_signals();

	while (take_signal() > 0)
		continue;
	sigprocmask(SIG_UNBLOCK, &signals, NULL);
}

static void interrupt(struct error *err, int signal)
{
	if (signal > 0)
		error_set(err, STATUS_ERROR, "interrupted by %s",
			  signal == SIGINT   ? "SIGINT"
			  : signal == SIGHUP ? "SIGHUP"
					     : "SIGTERM");
}

int workers_check_signals(struct error *err)
{
	interrupt(err, take_signal());
	return err->status == STATUS_OK ? 0 : -1;
}

static bool is_active(const struct workers *workers)
{
	for (size_t i = 0; i < workers->count; i++)
		if (workers->members[i].state != MEMBER_ENDED)
			return workers->supervision->err->status == STATUS_OK;
	return false;
}

static bool all_reached(const struct workers *workers, size_t barrier)
{
	for (size_t i = 0; i < workers->count; i++)
		if (workers->members[i].state != MEMBER_ENDED &&
		    workers->members[i].barrier < barrier)
			return false;
	return true;
}

static size_t relayed(const struct workers *workers)
{
	size_t most = 0;

	for (size_t i = 0; i < workers->count; i++)
		most = workers->members[i].relayed > most ? workers->members[i].relayed : most;
	return most;
}

/* The turn comes with what a worker needs to take over a relay. */
static json_t *turn_message(const struct workers *workers)
{
	json_t *message = channel_message("go");
	json_t *lost = json_array();

	for (size_t i = 0; i < workers->count; i++)
		json_array_extend(lost, get(workers->members[i].task, "lost"));
	put(message, "lost", lost);
	put(message, "gpus", json_incref(get(workers->supervision->report, "gpus")));
	put_integer(message, "relayed", relayed(workers));
	return message;
}

static void release_waiters(struct workers *workers)
{
	bool turn_is_free = true;

	for (size_t i = 0; i < workers->count; i++)
		turn_is_free &= !workers->members[i].has_turn;
	for (size_t i = 0; i < workers->count; i++) {
		struct member *member = &workers->members[i];

		if (member->state == MEMBER_AT_BARRIER && all_reached(workers, member->barrier)) {
			member_release(member, channel_message("go"));
		} else if (member->state == MEMBER_WANTS_TURN && turn_is_free) {
			turn_is_free = false;
			member->has_turn = true;
			member_release(member, turn_message(workers));
		}
	}
}

/* What a worker has sent by now is finished work, and may tell of a fault. */
static void catch_up(struct member *member)
{
	double until = clock_awake() + CATCH_UP_SECONDS;
	int unread;

	while (member->state != MEMBER_ENDED && clock_awake() < until &&
	       ioctl(member->child.channel.fd, FIONREAD, &unread) == 0 && unread > 0)
		member_listen(member);
}

/* How long a worker may be silent. It must not use up a deadline that others need. */
static double patience(const struct workers *workers, const struct member *member)
{
	const struct supervision *supervision = workers->supervision;
	bool awaited = !supervision->table && member->open_case;

	for (size_t i = 0; i < workers->count; i++)
		awaited |= workers->members[i].state == MEMBER_AT_BARRIER ||
			   workers->members[i].state == MEMBER_WANTS_TURN;
	if (supervision->gives_orders)
		return INFINITY;
	if (!awaited)
		return supervision->timeout;
	return fmin(supervision->timeout,
		    fmax(PATIENCE_SHARE * (supervision->deadline - member->heard),
			 LEAST_PATIENCE_SECONDS));
}

static void wait_and_act(struct workers *workers)
{
	const size_t count = workers->count;
	/* The channels, and then the outputs. */
	autofree struct pollfd *polls = xcalloc(2 * count, sizeof(*polls));

	for (size_t i = 0; i < count; i++) {
		const struct child *child = &workers->members[i].child;
		bool ended = workers->members[i].state == MEMBER_ENDED;

		polls[i].fd = ended ? -1 : child->channel.fd;
		polls[count + i].fd = ended ? -1 : child->output;
		polls[i].events = polls[count + i].events = POLLIN;
	}
	if (poll(polls, 2 * count, (int)(CLOCK_TICK_SECONDS * 1e3)) < 0)
		return;

	/* Acting on one worker can take a while, in which the others are not being listened to. */
	double now = clock_awake();
	int signal = take_signal();

	for (size_t i = 0; signal > 0 && i < count; i++)
		catch_up(&workers->members[i]);
	interrupt(workers->supervision->err, signal);
	for (size_t i = 0; i < count && is_active(workers); i++) {
		struct member *member = &workers->members[i];

		child_relay(&member->child);
		if (polls[i].revents)
			member_listen(member);
		if (member->state == MEMBER_WORKING &&
		    now - member->heard >= patience(workers, member))
			member_expire(member, patience(workers, member));
	}
	if (now < workers->supervision->deadline || !is_active(workers))
		return;
	for (size_t i = 0; i < workers->count; i++)
		member_cut_short(&workers->members[i]);
	error_set(workers->supervision->err, STATUS_TIMEOUT,
		  "the deadline came before the run had finished");
}

static void show_progress(const struct workers *workers, progress_fn *progress)
{
	autofree char *steps = NULL;
	double done = 0;

	for (size_t i = 0; i < workers->count; i++) {
		const struct member *member = &workers->members[i];
		/* A relay advances those who wait for it too. */
		size_t cases = member->cases + relayed(workers) - member->relayed;

		if (member->state == MEMBER_ENDED)
			done += 1;
		else if (member->expected_cases)
			done += fmin((double)cases / (double)member->expected_cases, 1);
		if (member->state == MEMBER_WORKING && workers->count > 1 && !isnan(member->about))
			text_add(&steps, "", "\nGPU %g: %s", member->about, member->step);
		else if (member->state == MEMBER_WORKING && !steps)
			steps = xstrdup(member->step);
	}
	progress(done / (double)workers->count, steps ? steps : "");
}

struct workers workers_start(const struct supervision *supervision, const json_t *tasks)
{
	struct workers workers = { .supervision = supervision,
				   .members =
					   xcalloc(json_array_size(tasks), sizeof(struct member)),
				   .count = json_array_size(tasks) };

	json_each(task, tasks) {
		workers.members[task_index] =
			(struct member){ .supervision = supervision, .task = task };
		member_start(&workers.members[task_index]);
	}
	return workers;
}

void workers_stop(struct workers *workers)
{
	members_dismiss(workers->members, workers->count);
	free(workers->members);
	*workers = (struct workers){ 0 };
}

int workers_run(const struct supervision *supervision, const json_t *tasks, progress_fn *progress)
{
	scoped(workers_stop) struct workers workers = workers_start(supervision, tasks);

	while (is_active(&workers)) {
		show_progress(&workers, progress);
		wait_and_act(&workers);
		release_waiters(&workers);
	}
	return supervision->err->status == STATUS_OK ? 0 : -1;
}

/* Whether any is still at its order. A death brings `due` forward. */
static bool is_obeying(const struct workers *workers, double *due)
{
	bool working = false;

	array_each(member, workers->members, workers->count) {
		working |= member->state == MEMBER_WORKING;
		if (member->state == MEMBER_ENDED && get(member->task, "reply"))
			*due = fmin(*due, clock_awake() + WITNESS_SECONDS);
	}
	return working && is_active(workers) && clock_awake() < *due;
}

/* None is killed while the others are listened to, since they would then fail too. */
json_t *workers_ask(struct workers *workers, json_t *order, progress_fn *progress)
{
	const double timeout = workers->supervision->timeout;
	const double given = clock_awake();
	double due = given + timeout + WITNESS_SECONDS;
	json_t *replies = json_array();

	array_each(member, workers->members, workers->count)
		if (member->state != MEMBER_ENDED)
			member_release(member, json_incref(order));
	while (is_obeying(workers, &due)) {
		show_progress(workers, progress);
		wait_and_act(workers);
	}

	const bool is_late = clock_awake() >= given + timeout;

	array_each(member, workers->members, workers->count) {
		if (member->state == MEMBER_WORKING && is_late)
			member_expire(member, timeout);

		json_t *reply = get(member->task, "reply");

		if (!reply)
			continue;
		json_object_set(reply, "gpu", get(member->task, "gpu"));
		json_array_append(replies, reply);
		json_object_del(member->task, "reply");
	}
	return replies;
}
