/* One job as the parent follows it, through as many worker processes as it takes. */
#pragma once

#include "process/child.h"
#include "report/report.h"

/* What the members of a crew share. */
struct mission {
	char *const *argv;
	double timeout;
	json_t *report;
	const char *table; /* for failures outside a case; NULL makes them failures of the run */
	struct error *err; /* a failure of the run, which stops everyone */
};

enum member_state {
	MEMBER_WORKING,
	MEMBER_WANTS_TURN,
	MEMBER_AT_BARRIER,
	MEMBER_ENDED,
};

struct member {
	const struct mission *mission;
	json_t *task;
	struct child child;
	enum member_state state;
	double deadline;
	char step[256];
	json_t *open_case; /* the message that began it */
	size_t cases;
	size_t expected_cases;
	size_t relayed; /* the latest case of a relay that it has begun; see job.h */
	bool in_relay;  /* that was its latest case of any kind */
	size_t barrier; /* the latest that it has reached */
	bool has_turn;
	unsigned failures; /* of workers, since a row last succeeded */
};

void member_start(struct member *member);

/* Acts on what the worker has sent. Call it when the channel is readable. */
void member_listen(struct member *member);

/* The deadline has passed. */
void member_expire(struct member *member);

/* Lets a waiting worker go on. Takes over the caller's reference to the answer. */
void member_release(struct member *member, json_t *answer);

void member_reset_deadline(struct member *member);

/* Frees all but the task. A worker that has not ended its job is killed at once. */
void member_dismiss(struct member *member);
