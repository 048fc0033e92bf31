#include "run/listener.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/message.h"

#define VISITOR_LIMIT 64
#define VISIT_SECONDS 10

struct visitor {
	struct wire wire;
	struct address_text from;
	double came; /* 0 for a free slot */
};

struct listener {
	int fd;
	const char *secret;
	pthread_t thread;
	atomic_bool closing;
	struct visitor visitors[VISITOR_LIMIT];

	pthread_mutex_t mutex; /* for the rest */
	unsigned turn;
	char *expected;
	struct connection admitted;
};

void connection_close(struct connection *call)
{
	wire_close(&call->wire);
	json_decref(call->message);
	call->message = NULL;
}

static void dismiss(struct visitor *visitor, const char *why)
{
	if (why)
		message("refused %s, which %s", visitor->from.text, why);
	wire_close(&visitor->wire);
	visitor->came = 0;
}

static void answer(struct listener *listener, struct visitor *visitor, json_t *call)
{
	const bool understood = has_text(call, "version", PACKAGE_VERSION);
	autofree char *why = xasprintf("has version %.64s of gpusol, not %s",
				       get_text(call, "version"), PACKAGE_VERSION);

	pthread_mutex_lock(&listener->mutex);

	bool admitted = understood && get(call, "caller") && listener->expected &&
			(!*listener->expected || has_text(call, "caller", listener->expected)) &&
			get_integer(call, "turn") == listener->turn && !listener->admitted.message;

	wire_send(&visitor->wire, json_pack("{sssisb}", "version", PACKAGE_VERSION, "turn",
					    (int)listener->turn, "admitted", admitted));
	if (admitted) {
		listener->admitted = (struct connection){ visitor->wire, json_incref(call) };
		visitor->wire = WIRE_CLOSED;
	}
	pthread_mutex_unlock(&listener->mutex);
	dismiss(visitor, understood ? NULL : why);
}

static void attend(struct listener *listener, struct visitor *visitor)
{
	json_auto_t *call = NULL;
	struct error err = { 0 };

	if (wire_read(&visitor->wire, &call, &err) < 0)
		dismiss(visitor, err.text);
	else if (call)
		answer(listener, visitor, call);
	else if (clock_seconds() - visitor->came > VISIT_SECONDS)
		dismiss(visitor, "did not prove itself in time");
}

/* With no slot free, whoever has had the most time makes room. */
static void let_in(struct listener *listener, int fd)
{
	const struct address from = tcp_address(fd, false);
	struct visitor *oldest = listener->visitors;

	for (size_t i = 0; i < VISITOR_LIMIT; i++)
		if (listener->visitors[i].came < oldest->came)
			oldest = &listener->visitors[i];
	dismiss(oldest, NULL);
	*oldest = (struct visitor){ .from = address_format(&from), .came = clock_seconds() };
	wire_start(&oldest->wire, fd, true, listener->secret);
}

static void *keep(void *argument)
{
	struct listener *listener = argument;

	while (!listener->closing) {
		struct pollfd polls[VISITOR_LIMIT + 1] = { { .fd = listener->fd,
							     .events = POLLIN } };

		for (size_t i = 0; i < VISITOR_LIMIT; i++)
			polls[i + 1] = (struct pollfd){ .fd = listener->visitors[i].wire.fd,
							.events = POLLIN };
		poll(polls, ARRAY_SIZE(polls), (int)(CLOCK_TICK_SECONDS * 1e3));
		for (size_t i = 0; i < VISITOR_LIMIT; i++)
			if (listener->visitors[i].wire.fd >= 0)
				attend(listener, &listener->visitors[i]);

		int fd = tcp_accept(listener->fd);

		if (fd >= 0)
			let_in(listener, fd);
	}
	return NULL;
}

struct listener *listener_open(const struct address *address, const char *secret, struct error *err)
{
	int fd = tcp_listen(address, err);

	if (fd < 0)
		return NULL;

	struct listener *listener = xcalloc(1, sizeof(*listener));
	sigset_t all;
	sigset_t before;

	listener->fd = fd;
	listener->secret = secret;
	listener->admitted.wire = WIRE_CLOSED;
	for (size_t i = 0; i < VISITOR_LIMIT; i++)
		listener->visitors[i].wire = WIRE_CLOSED;
	pthread_mutex_init(&listener->mutex, NULL);
	/* Signals are the main thread's to take. */
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);

	int cause = pthread_create(&listener->thread, NULL, keep, listener);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (!cause)
		return listener;
	error_set(err, STATUS_ERROR, "cannot start a thread: %s", strerror(cause));
	close(fd);
	free(listener);
	return NULL;
}

void listener_close(struct listener *listener)
{
	if (!listener)
		return;
	listener->closing = true;
	pthread_join(listener->thread, NULL);
	close(listener->fd);
	for (size_t i = 0; i < VISITOR_LIMIT; i++)
		dismiss(&listener->visitors[i], NULL);
	connection_close(&listener->admitted);
	free(listener->expected);
	free(listener);
}

struct address listener_address(const struct listener *listener)
{
	return tcp_address(listener->fd, true);
}

void listener_expect(struct listener *listener, unsigned turn, const char *caller)
{
	pthread_mutex_lock(&listener->mutex);
	if (turn != listener->turn || (caller && *caller && listener->admitted.message &&
				       !has_text(listener->admitted.message, "caller", caller)))
		connection_close(&listener->admitted);
	free(listener->expected);
	listener->expected = caller ? xstrdup(caller) : NULL;
	listener->turn = turn;
	pthread_mutex_unlock(&listener->mutex);
}

bool listener_take(struct listener *listener, struct connection *call)
{
	pthread_mutex_lock(&listener->mutex);
	*call = listener->admitted;
	listener->admitted = (struct connection){ .wire = WIRE_CLOSED };
	pthread_mutex_unlock(&listener->mutex);
	return call->message != NULL;
}
