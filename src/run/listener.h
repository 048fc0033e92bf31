/*
 * A listening socket, and a thread that answers it even while the parent is busy with a worker.
 *
 * A caller that has proved itself sends a "call", with its "version", its "turn" and, unless it
 * only asks whether we are alive, its name as "caller". The answer has our "version" and "turn",
 * and "admitted". Strangers cost no more than a slot for a few seconds.
 */
#pragma once

#include "process/tcp.h"
#include "process/wire.h"

struct connection {
	struct wire wire;
	json_t *message; /* NULL if there is no call */
};

void connection_close(struct connection *call);

struct listener;

/* NULL on failure. It starts at turn 0, and shut. The secret must outlast it. */
struct listener *listener_open(const struct address *address, const char *secret,
			       struct error *err);
void listener_close(struct listener *listener);

/* With the port that it really has. */
struct address listener_address(const struct listener *listener);

/* Admits calls of this turn from that caller: from any for "", and from none for NULL. */
void listener_expect(struct listener *listener, unsigned turn, const char *caller);

/* Takes the call that has been admitted, if there is one. */
bool listener_take(struct listener *listener, struct connection *call);
