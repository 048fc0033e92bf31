#include "run/meeting.h"

#include <poll.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "run/workers.h"

#define TICK_MILLISECONDS 5
#define RETRY_SECONDS 0.1
#define SPACES " \t\r\n"

struct wait {
	const struct meeting *meeting;
	double due;
};

static int tick(const struct meeting *meeting, struct pollfd *watched, struct error *err)
{
	int ready = poll(watched, watched ? 1 : 0, TICK_MILLISECONDS);

	clock_awake();
	if (workers_check_signals(meeting->supervision->err) < 0)
		return fail(err, STATUS_ERROR, "%s", meeting->supervision->err->text);
	return ready > 0;
}

static int await_event(void *context, int fd, short events, struct error *err)
{
	const struct wait *wait = context;
	const double timeout = wait->meeting->supervision->timeout;
	int ready;

	while (!(ready = tick(wait->meeting, &(struct pollfd){ .fd = fd, .events = events },
			      err)) ||
	       clock_awake() > wait->due)
		if (clock_awake() > wait->due)
			return fail(err, STATUS_TIMEOUT, "no answer from %s for %s s",
				    address_format(wait->meeting->address).text,
				    format_number(timeout, 3).text);
	return ready < 0 ? -1 : 0;
}

int meeting_hear(const struct meeting *meeting, struct connection *call, double due,
		 struct error *err)
{
	struct wait wait = { .meeting = meeting, .due = due };
	const bool was_open = call->wire.stage == WIRE_OPEN;
	struct error flaw = { 0 };

	json_decref(call->message);
	call->message = NULL;
	while (was_open ? !call->message : call->wire.stage != WIRE_OPEN) {
		if (await_event(&wait, call->wire.fd, POLLIN, err) < 0)
			return -1;
		if (wire_read(&call->wire, &call->message, &flaw) < 0)
			return fail(err, STATUS_ERROR, "the peer at %s %s",
				    address_format(meeting->address).text, flaw.text);
	}
	return 0;
}

static int hear(const struct meeting *meeting, struct connection *call, struct error *err)
{
	return meeting_hear(meeting, call, clock_awake() + meeting->supervision->timeout, err);
}

/* One try. It is no failure to find nobody there before the peer is due: the message is NULL. */
static int knock(struct meeting *meeting, const json_t *request, struct connection *call,
		 struct error *err)
{
	struct wait wait = { .meeting = meeting,
			     .due = clock_awake() + meeting->supervision->timeout };
	const struct address_text peer = address_format(meeting->address);
	struct error refusal = { 0 };
	int fd = tcp_connect(meeting->address, await_event, &wait, &refusal);

	connection_close(call);
	if (fd < 0 && refusal.status == STATUS_ERROR && clock_awake() < meeting->due)
		return 0;
	if (fd < 0)
		return fail(err, refusal.status == STATUS_TIMEOUT ? STATUS_TIMEOUT : STATUS_ERROR,
			    "%s", refusal.text);
	meeting->due = 0;
	wire_start(&call->wire, fd, false, meeting->secret);
	if (hear(meeting, call, err) < 0)
		return -1;

	json_t *message = request ? json_deep_copy(request) : json_object();

	put_text(message, "version", PACKAGE_VERSION);
	put_integer(message, "turn", meeting->turn);
	wire_send(&call->wire, message);
	if (hear(meeting, call, err) < 0)
		return -1;
	if (!has_text(call->message, "version", PACKAGE_VERSION))
		return fail(err, STATUS_ERROR, "the peer at %s has version %.64s of gpusol, not %s",
			    peer.text, get_text(call->message, "version"), PACKAGE_VERSION);
	if (get_integer(call->message, "turn") > meeting->turn)
		return fail(err, STATUS_ERROR, "the peer at %s has gone on without this node",
			    peer.text);
	return 0;
}

int meeting_call(struct meeting *meeting, json_t *request, struct connection *call,
		 struct error *err)
{
	json_auto_t *own = request;

	while (knock(meeting, own, call, err) == 0) {
		if (get_flag(call->message, "admitted"))
			return hear(meeting, call, err);
		for (double retry = clock_awake() + RETRY_SECONDS; clock_awake() < retry;)
			if (tick(meeting, NULL, err) < 0)
				return -1;
	}
	return -1;
}

int meeting_await(struct meeting *meeting, struct connection *call, struct error *err)
{
	scoped(connection_close) struct connection probe = { .wire = WIRE_CLOSED };
	double asked = clock_awake();

	while (!listener_take(meeting->listener, call)) {
		if (tick(meeting, NULL, err) < 0)
			return -1;
		if (!meeting->address && clock_awake() > meeting->due)
			return fail(err, STATUS_TIMEOUT, "the peer did not call again within %s s",
				    format_number(meeting->supervision->timeout, 3).text);
		if (!meeting->address || clock_awake() - asked < 5 * RETRY_SECONDS)
			continue;
		if (knock(meeting, NULL, &probe, err) < 0)
			return -1;
		asked = clock_awake();
	}
	return 0;
}

int meeting_follow(struct meeting *meeting, struct connection *call, struct error *err)
{
	scoped(connection_close) struct connection probe = { .wire = WIRE_CLOSED };

	meeting->due = 0;
	for (;;) {
		struct error silence = { 0 };

		if (hear(meeting, call, &silence) == 0)
			return 0;
		if (silence.status != STATUS_TIMEOUT)
			return fail_as(err, &silence, "%s", silence.text);
		/* A peer that has just finished has left its last message. */
		if (knock(meeting, NULL, &probe, &(struct error){ 0 }) < 0)
			return meeting_hear(meeting, call, clock_awake() + RETRY_SECONDS, err);
	}
}

/* White space around it is what a file or a paste leaves, and no part of it. */
char *meeting_secret(struct error *err)
{
	const char *text = getenv("GPUSOL_SECRET");

	text = text ? text + strspn(text, SPACES) : "";

	size_t length = strlen(text);

	while (length && strchr(SPACES, text[length - 1]))
		length--;
	if (!length)
		error_set(err, STATUS_USAGE,
			  "set GPUSOL_SECRET to the same secret on both sides, such as what "
			  "'openssl rand -hex 16' prints");
	return length ? allocated(strndup(text, length)) : NULL;
}
