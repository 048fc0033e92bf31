/*
 * A rule's function gives a value and a cause, and its row gives the limits. The verdict is for the
 * engine alone. The function runs only when all the facts that it needs are known.
 */
#pragma once

#include "judge/fleet/fleet.h"
#include "judge/rules/cause.h"

#define RULE_LIMIT 112
#define NEEDS_LIMIT 6
#define BOUNDS_LIMIT 5

/* Which values are out of bounds. */
enum sense {
	BAD_UNDER,
	BAD_FROM, /* the limit itself, and more */
};

struct limit {
	double warn; /* NAN for none */
	double fail;
	enum sense sense;
	bool given;              /* by the user */
	bool demanded;           /* without a measurement, the verdict is unknown */
	bool uncalibrated;       /* nothing is known of this kind of card */
	const char *in_contract; /* as it is written there, or NULL */
};

/* The user's, by the place of the rule in its table. All zeros is no change. */
struct limits {
	struct limit items[RULE_LIMIT];
};

/* The same engine serves all three, with different rules switched on. */
enum purpose {
	FOR_CHECK,
	FOR_FLEET,
	FOR_CLOSING, /* the last words of a measuring command */
};

/* One figure that a rate is held to. */
struct standard {
	double value;
	double noise_pct; /* NAN if unknown */
	enum basis basis;
	bool top; /* it is what the best reach, not what is usual */
};

/* What a rule is asked about. What it is not about is NULL. */
struct subject {
	const struct rule *rule;
	enum purpose purpose;
	const struct limits *limits;
	bool strict;
	struct limit limit; /* in force */

	const struct fleet *fleet;
	const struct host *host;
	const struct card *card;
	const struct net_link *link;
	const struct rank_group *group;
	const struct run *run;
	const struct gpu_facts *gpu; /* of a pair, the one that does the work */
	const struct pair *pair;
	const struct port *port;
	const struct rate *rate;
	struct standard standard; /* for that rate */
	bool others_may_run;      /* some GPU of the machine was busy, or not in the run */
};

/* Of a fault that is there or not, and has no figure. */
enum gravity {
	FAULT_NONE,
	FAULT_MINOR, /* by itself no reason to drain a node */
	FAULT_MAJOR,
};

/* What a rule's function says. Without a call of found() or found_fault() it is unknown. */
struct answer {
	double value;
	bool is_gravity;   /* the value is one of enum gravity, and no limit applies */
	unsigned readings; /* of the value; at first, of the first fact that is needed */
	bool excused;      /* the fault may lie outside the GPU, so it is unknown and not a fail */
	const char *inapplicable; /* why the rule does not apply after all */

	char text[256];
	enum cause cause;
	uint64_t code; /* such as the number of an error: it parts findings of one cause */
	char evidence[1024];
};

typedef void rule_fn(const struct subject *subject, struct answer *answer);

/* Why a rule does not apply, or NULL if it does. */
typedef const char *exemption_fn(const struct subject *subject);

typedef bool condition_fn(const struct subject *subject);
typedef double figure_fn(const struct subject *subject);
typedef const char *text_fn(const struct subject *subject);

/* Limits for some subjects. Each of the two comes from the first bounds that apply and have it. */
struct bounds {
	double warn; /* NAN for none, and 0 to leave it to later bounds */
	double fail;
	condition_fn *when; /* may be absent */
	figure_fn *of;      /* if present, they are multiples of this, and apply if it is over 0 */
	const char *name;   /* of either, for the manual */
	size_t floors;      /* if not 0, they are the floors at this offset in the card's profile */
	bool uncalibrated;
};

enum subject_kind {
	OF_GPU = 1,
	OF_NODE = 2,
	OF_PAIR = 4,  /* the engine lays each bad pair to one of its ends */
	OF_PORT = 8,  /* the node gets the verdict of its worst */
	OF_LINK = 16, /* between two nodes */
	OF_HOST = 32, /* with all of its runs; like the next, only in a fleet */
	OF_CARD = 64,
	OF_GROUP = 128, /* of ranks, in gpusol collective */
};

/* Which measuring commands end with a rule's finding. */
enum closing {
	CLOSES_NOTHING,
	CLOSES_ALL,
	CLOSES_AS_REMARK,    /* all, but at most with a warning */
	CLOSES_HEALTH_TESTS, /* memory and compute */
};

/* What --limit may do to a rule. */
enum freedom {
	ADJUSTABLE,
	ADVISORY, /* the same, but a lone value is where it warns */
	WAIVABLE, /* it has no number to change */
	FIXED,
};

struct rule {
	const char *name;
	const char *meaning; /* of its value, for someone who has not read the manual */
	const char *part;    /* of the machine, which counts as tested if this was; may be absent */
	unsigned subjects;
	unsigned rates; /* of enum rate_kind: each such rate is a subject too */
	unsigned runs;  /* of enum run_kind */
	enum closing closes;
	/* It does not apply if one of these is absent, and is unknown if one is missing. */
	enum fact_id needs[NEEDS_LIMIT];
	/* These may be absent. If one is missing it can still find a fault, but cannot pass. */
	enum fact_id uses[NEEDS_LIMIT];
	bool needs_ports; /* as it would a fact */
	bool looks_back;  /* it holds its rates to their card's past, not to other GPUs */
	/* Another process or bad luck can spoil it: it fails only if measured twice, while idle. */
	bool timed;
	/* A longer run gives it more to find, so a shorter one does not clear its fault. */
	bool thorough;
	bool lasting;   /* no later run clears its failure: only an operator does */
	bool on_demand; /* it is judged only if it is given a limit */
	bool alone;     /* its fault shows without the other GPUs */

	struct bounds bounds[BOUNDS_LIMIT];
	enum sense sense;
	enum freedom freedom;
	const char *follows; /* a rule whose waiver is this one's too; may be absent */
	const char *unit;
	const char *in_place_of; /* the item whose limit is this one's, if it is in this unit */
	const char *prefix;      /* of its number, as in "x8" */
	const char *option;      /* that takes its number instead */

	exemption_fn *unless; /* may be absent */
	text_fn *text;        /* what a pattern must match; may be absent */
	rule_fn *judge;
};

/* In the order of the report. The last has no name. */
extern const struct rule rules[];
extern const size_t rule_count;

/* Whether its fault may show only under a long load. */
bool rule_needs_time(const struct rule *rule);

/* Whether its cells are the GPUs', and not the node's. */
static inline bool rule_is_of_gpus(const struct rule *rule)
{
	return rule->subjects & (OF_GPU | OF_PAIR) || rule->rates;
}

/* NULL if there is none. Letter case does not count. */
const struct rule *rule_named(const char *name);
