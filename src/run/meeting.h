/* How two parents find each other before each session. Every wait ends on a signal. */
#pragma once

#include "run/listener.h"
#include "run/member.h"

struct meeting {
	const struct supervision *supervision;
	const char *secret;
	struct listener *listener; /* NULL if this side only calls */
	/* Of the peer's listener. NULL if it has none: only its calls then show that it is alive.
	 */
	const struct address *address;
	unsigned turn;
	double due; /* by clock_awake(): until then, the peer may not have started yet */
};

/*
 * Calls until the peer admits us, however long it is busy with earlier turns. Takes over the
 * request. The call's message is what the peer then says.
 */
int meeting_call(struct meeting *meeting, json_t *request, struct connection *call,
		 struct error *err);

/* The other side of that. The call's message is the request. */
int meeting_await(struct meeting *meeting, struct connection *call, struct error *err);

/* Waits for the end of the handshake or, after that, for a message. `due` is by clock_awake(). */
int meeting_hear(const struct meeting *meeting, struct connection *call, double due,
		 struct error *err);

/* Waits for a message for as long as the peer's listener answers. */
int meeting_follow(struct meeting *meeting, struct connection *call, struct error *err);

/* GPUSOL_SECRET, which the caller frees. Without one it gives NULL, and STATUS_USAGE. */
char *meeting_secret(struct error *err);
