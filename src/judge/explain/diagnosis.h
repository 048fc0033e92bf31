/* What explain makes of one table of a log. */
#pragma once

#include "judge/explain/curve.h"
#include "judge/explain/link.h"
#include "judge/facts/collective.h"

/* From this share of a rate on, it counts as reached. */
#define FULL_SHARE 0.9

/* The gravest comes first. */
enum answer_kind {
	ANSWER_WRONG_DATA,
	ANSWER_BROKEN,
	ANSWER_SLOWER_PATH,
	ANSWER_UNEVEN, /* healthy, but not at every larger size */
	ANSWER_ABOVE_LINK,
	ANSWER_OVERHEAD,
	ANSWER_UNDECIDED,
	ANSWER_LEVEL, /* it levels off, and there is no link to say whether too low */
	ANSWER_HEALTHY,
	ANSWER_COUNT,
};

/* Why an answer is undecided. */
enum doubt {
	DOUBT_SIZE,    /* overhead, or a slower path */
	DOUBT_HOST,    /* low, but some healthy hosts get no more */
	DOUBT_PATTERN, /* normal for some collectives, or on some numbers of nodes */
};

struct diagnosis {
	enum answer_kind kind;
	enum doubt doubt;
	const struct log_table *source;
	double port_gbps;       /* of one GPU, if the link may be a network; otherwise NAN */
	struct given_link link; /* its rate is that of all the links that the source adds up */
	struct expectation expected;
	double healthy;     /* the share of that from which a rate is normal */
	struct curve curve; /* with the limit that the answer goes by */
	struct cost own;    /* what the figures fit without the link */
	bool is_level;      /* a larger size was measured, and gained little */
	bool is_large;      /* the best figure takes too long for overhead to matter */
};
