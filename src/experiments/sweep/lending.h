/*
 * A pool that another process lends, on the paths ipc and net. The lender alone writes and checks
 * its contents. Each request has one answer, with the members of COLUMNS_OUTCOME:
 *
 *   open                  room   gets ready, and says how much it can lend
 *   lend    bytes                allocates the pool, and adds the path's way to reach it
 *   seal                         the borrower has connected, and nobody else may
 *   load, poison, check          with bytes and position: a step of verify.h, at the pool's start
 *   bye                          shows that the lender is alive
 */
#pragma once

#include "experiments/job.h"
#include "measure/burst.h"

/* The borrower's side. */
struct loan {
	struct job *job;
	const char *lender;      /* as messages name it */
	const char *preposition; /* "in" a process, or "on" a host */
	/* Takes over the request, and waits for the answer. NULL if the lender has gone. */
	json_t *(*exchange)(json_t *request, const char *deed, struct error *err);
};

/* Takes over the request. `deed` is what a timeout says that it was to do. NULL on any failure. */
json_t *loan_ask(const struct loan *loan, json_t *request, const char *deed, struct error *err);
json_t *loan_borrow(const struct loan *loan, uint64_t bytes, struct error *err);

/* Has the lender write or check the pool. */
struct owner loan_owner(struct loan *loan);

/* The lender's side. Each hook adds what the path needs to the answer. */
struct lender {
	struct gpu *gpu;
	int (*open)(const json_t *request, json_t *answer, struct error *err);
	int (*share)(const struct buffer *pool, json_t *answer, struct error *err);
	int (*seal)(const json_t *request, json_t *answer, struct error *err); /* may be absent */
	bool lends_once; /* a pool that was shared cannot be taken back */
	bool is_open;
	uint64_t room;
	struct buffer pool;
};

/* Does what a request asks. One that is unknown, out of turn or beyond the pool is an error. */
json_t *lender_answer(struct lender *lender, const json_t *request);

/* Allocates a pool that can be lent without lending its neighbours too. */
int lending_allocate(struct buffer *pool, struct gpu *gpu, uint64_t bytes, struct error *err);
