/* One job as the parent follows it, through as many worker processes as it takes. */
#pragma once

#include "process/child.h"
#include "report/report.h"

/* What the workers of one step of a run share. */
struct supervision {
	char *const *argv;
	double timeout;
	double deadline; /* of the whole run, by clock_awake(); INFINITY for none */
	bool confirms_hangs;
	bool single_use;   /* no other worker can go on with a task */
	bool gives_orders; /* by workers_ask(): a failure is the task's "reply", and no row */
	json_t *report;
	/* For failures outside a case. NULL while the GPUs are listed: they then fail the run. */
	const char *table;
	struct error *err; /* a failure of the run, which stops everyone */
};

enum member_state {
	MEMBER_WORKING,
	MEMBER_WANTS_TURN,
	MEMBER_AT_BARRIER,
	MEMBER_ENDED,
};

struct member {
	const struct supervision *supervision;
	json_t *task;
	struct child child;
	enum member_state state;
	double heard; /* when it last spoke, by clock_awake() */
	char step[256];
	double about;       /* the GPU of that step, or NAN */
	char nvml_call[64]; /* that it is in, or empty */
	json_t *open_case;  /* the message that began it */
	size_t cases;
	size_t expected_cases;
	size_t relayed; /* the latest case of a relay that it has begun; see job.h */
	bool in_relay;  /* that was its latest case of any kind */
	size_t barrier; /* the latest that it has reached */
	bool has_turn;
	unsigned failures; /* of workers, since a row last succeeded */
	unsigned hangs;    /* outside relays */
};

void member_start(struct member *member);

/* Acts on what the worker has sent. Call it when the channel is readable. */
void member_listen(struct member *member);

/* It has been silent for too long: `seconds`, which a deadline may make less than the timeout. */
void member_expire(struct member *member, double seconds);

/* The whole run has reached its deadline. Records what the worker was doing. */
void member_cut_short(struct member *member);

/* Lets a waiting worker go on. Takes over the caller's reference to the answer. */
void member_release(struct member *member, json_t *answer);

/* Frees all but the tasks. Workers that have not ended their jobs are killed at once. */
void members_dismiss(struct member *members, size_t count);
