/* The line between the parent and a worker: JSON objects, one a line, over a socket. */
#pragma once

#include "report/value.h"

/*
 * A message has one of these as its "type". From the worker:
 *
 *   step     text, gpu        has started on something, which is about that GPU if any
 *   nvml     text             is in that call of NVML or, without a text, has left it
 *   case     text, number,    has started on a row, which is sent without its results, so that
 *            table, row       the parent can finish it if the worker cannot
 *   row      table, row       a finished row; it ends the case
 *   expect   count            this many more cases are planned
 *   gpu      facts            members for the report's entry of the GPU with that "index"
 *   host     facts            members for the report's "host"
 *   ports    rows             the network ports, which the parent keeps in the task
 *   event    table, row       something that happened, apart from any case
 *   remark   text
 *   turn, yield, barrier      see job.h; the parent answers "go" to turn and barrier
 *   reply    status           has done an order; see experiments/links/rank.h
 *   end      status, usage    has finished, or has failed outside a case
 *   ruined                    the last case ruined the context; a new worker can go on
 *
 * The parent's first message is the worker's task. Every message but an event resets the deadline.
 */
struct channel {
	int fd;
	char *pending; /* received, but not yet a whole line */
	size_t size;
};

json_t *channel_message(const char *type);

/* Sends all of it. False if the other end has gone. */
bool socket_send(int fd, const void *bytes, size_t size);

/* Takes over the caller's reference. False if the other end has gone. */
bool channel_send(struct channel *channel, json_t *message);

/* Reads what has arrived, waiting if nothing has. False if the other end has gone. */
bool channel_fill(struct channel *channel);

/* The next message that has been read whole, or NULL. */
json_t *channel_take(struct channel *channel);

/* Waits for a message. NULL if the other end has gone. */
json_t *channel_receive(struct channel *channel);

void channel_close(struct channel *channel);
