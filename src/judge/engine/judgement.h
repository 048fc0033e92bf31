/* What the engine finds: a cell for each rule and subject, and the faults. */
#pragma once

#include "judge/rules/contract.h"

/* Of the hosts that sent no report, so many are judged one by one. The rest just stay unknown. */
#define SILENT_HOST_LIMIT 10000

/* Fewer rates say too little of their spread, so the limits alone judge them. */
#define LEAST_FOR_SPREAD 8

enum cell_state {
	CELL_JUDGED,
	CELL_LEFT_OUT, /* by the user, or by this kind of run */
	CELL_EXEMPT,
	CELL_LACKING, /* this hardware has no figure for it */
};

/* The worst that a rule found of a GPU, its pairs or its rates; or of a node or its ports. */
struct cell {
	const char *why_not; /* unless it was judged */
	float value;         /* NAN for none */
	float limit;         /* the one that was broken, or else the nearest */
	unsigned fault;      /* its number from 1; 0 if the cell passed, or was not judged */
	unsigned char state;
	unsigned char verdict;
	bool uncalibrated;
};

enum scope {
	SCOPE_OWN,  /* that of its GPU or, if it has none, of its host */
	SCOPE_NODE, /* all or nearly all GPUs of the host have it */
	SCOPE_SLOT, /* nearly all hosts have it, so that none fails for it */
};

/* What did not pass. Its texts are in the fleet's store. */
struct fault {
	const struct rule *rule;
	size_t host;
	size_t card;                     /* NOBODY if it is not a GPU's */
	double index;                    /* of that GPU, or NAN */
	const struct run *run;           /* NULL if no one run shows it */
	const struct gpu_facts *gpu;     /* in that run, or NULL */
	const struct gpu_facts *partner; /* of a pair */
	const char *port;                /* at its end of a network link, or NULL */
	const struct rate *rate;         /* with what that was held to, or NULL */
	struct standard standard;

	enum verdict verdict;
	enum scope scope;
	double value; /* NAN for none */
	struct limit limit;
	enum cause cause;
	uint64_t code;
	const char *text;
	const char *evidence;
	bool stands;  /* no later run, and no operator, has cleared it */
	bool earlier; /* its card or its host has run since */
};

struct judgement {
	/* The caller sets these. */
	enum purpose purpose;
	struct limits limits; /* on top of each run's own */
	bool strict;
	struct fleet fleet; /* arranged */

	struct cell *cells;
	struct fault *faults;
	size_t fault_count;
	struct rate **rates; /* the newest of each card, those of one series together */
	size_t rate_count;
	enum verdict verdict;
};

/* That of a GPU or, if that is NULL, of the run's node. */
struct cell *cell_of(const struct judgement *judgement, const struct run *run,
		     const struct gpu_facts *gpu, const struct rule *rule);

/* NULL for none. */
static inline const struct fault *fault_numbered(const struct judgement *judgement, unsigned number)
{
	return number ? &judgement->faults[number - 1] : NULL;
}

/* Whether it says how its subject is: it was judged, and no operator has cleared that since. */
static inline bool has_verdict(const struct judgement *judgement, const struct cell *cell)
{
	const struct fault *fault = fault_numbered(judgement, cell->fault);

	return cell->state == CELL_JUDGED && cell->verdict != VERDICT_UNKNOWN &&
	       !(fault && fault->earlier && !fault->stands);
}

/* Why a run of its kind has no verdict on some rule. */
const char *why_left_out(const struct run *run);

/* The newest that has a contract, or else the newest. NULL if the host has no run. */
const struct run *demanding_run(const struct host *host);

/* Goes on to the next card of the subject's host or, for a rule of the node, once to the host. */
bool next_subject(const struct fleet *fleet, struct subject *subject);

/* Its newest cell that has a verdict, or that best says why none has. Sets its run and its GPU. */
const struct cell *latest_cell(const struct judgement *judgement, struct subject *subject);

/* What it makes of its card and its host. What every host has is no reason to drain any one. */
static inline enum verdict fault_weight(const struct fault *fault)
{
	return fault->scope == SCOPE_SLOT ? VERDICT_WARN : fault->verdict;
}

/* The limit that its value broke, or else the nearest. NAN if it has no value. */
double limit_shown(struct limit limit, double value);

/* Whether two of the judgement's rates are of one measurement, model and route. */
bool is_same_series(const struct rate *a, const struct rate *b);
