/* A report as C structs. Rules see nothing else: no JSON, and no wording of an error. */
#pragma once

#include <obstack.h>

#include "base/units.h"
#include "judge/facts/list.h"
#include "judge/facts/profile.h"

enum fact_state {
	FACT_MISSING,
	FACT_ABSENT,       /* this hardware, or this command, has none */
	FACT_NOT_GATHERED, /* the version that wrote the report did not look */
	FACT_KNOWN,
};

struct fact {
	double value;
	double latest; /* the same, unless the last reading shows a fall */
	double bytes;  /* of the transfer, for a rate */
	unsigned readings;
	unsigned char state;
	bool partial; /* some reading is missing: it can show a fault, but not that there is none */
};

/* A row that did not end well. */
struct failure {
	enum status status;
	enum error_source source;
	uint64_t code;
	enum rows rows;
	const char *table;
	const char *reason;
	bool harmless; /* skipped, so that only a rule which needs that row misses it */
};

struct gpu_facts {
	double index;
	const char *name; /* like every text, empty if unknown */
	const char *uuid;
	const char *serial;
	const char *pci;
	const char *vbios;
	const char *inforom;
	const struct profile *profile;
	bool slice;
	bool integrated;
	bool c2c;
	bool located; /* the machine says what is near it */

	struct fact facts[FACT_COUNT];
	const char *link;       /* as people write it */
	const char *bridge;     /* the slowest above the slot */
	const char *limited_by; /* the port that holds the link below the card's best */
	const char *throttle;   /* the reasons, from the reading with the most slowdown */
	const char *slow_kind;  /* of arithmetic: with the slowest SM, and furthest from its peak */
	const char *weak_kind;
	bool too_hot; /* by those reasons */
	bool clocks_set;

	struct failure *failures; /* in a check, those of pairs are the pairs' */
	size_t failure_count;
	unsigned faulty_pairs; /* that it is in */
	bool measured;         /* some row of it succeeded */
	bool finished;         /* its worker came to the end of its own tests */
	const char *flaw;      /* how the report contradicts itself about it, or NULL */

	/* What follows is not in the report: see busy.h and cohort.h. */
	char busy[96]; /* the sign of another process; empty if there is none */
	bool seen_idle;
	double usual_sms;
	double usual_nvlinks;
	bool usually_ecc;
};

/* The transfers that one GPU made to and from another. */
struct pair_facts {
	const struct gpu_facts *gpu;
	const struct gpu_facts *peer;
	struct fact push; /* by the driver */
	const char *route;
	const char *junction;
	double junction_depth;
	double nvlinks;
	double ceiling_gbps;           /* 0 if unknown */
	const struct failure *failure; /* the gravest, or NULL */
	unsigned hangs;
	bool staged;
	bool refused; /* the driver does not offer peer access */
	bool crosses_nodes;
	bool pulled;           /* there is a row for a pull, even if it was skipped */
	double reference_gbps; /* see cohort.h */
};

enum port_state {
	PORT_UNREADABLE,
	PORT_UNUSED,  /* down, and never seen up */
	PORT_DROPPED, /* down, but it has been up */
	PORT_STUCK,   /* it has a link, or is training one, and is not active */
	PORT_ACTIVE,
};

/* A port of a network adapter. A number that could not be read is 0. */
struct port_facts {
	const char *name;
	const char *kind[3]; /* its link layer, model and board */
	const char *firmware;
	const char *state_name;
	const char *rising; /* the names of the counters */
	enum port_state state;
	double gbit;
	double pcie_gbps;
	double new_errors;
	bool counts_errors;
	bool is_virtual; /* a function of another port */
};

/* Which command made the report. */
enum run_kind {
	RUN_OTHER = 1,
	RUN_MEMORY = 2,
	RUN_QUICK = 4,
	RUN_FULL = 8,
	RUN_CHECK = RUN_QUICK | RUN_FULL,
};

struct node_facts {
	enum run_kind kind;
	const char *command;
	const char *host;
	const char *driver;
	const char *version;
	struct fact visible; /* GPUs, to CUDA */
	struct fact on_bus;
	bool narrowed;                 /* CUDA_VISIBLE_DEVICES or MIG may be hiding some */
	const struct failure *failure; /* of the whole run, or NULL */
	const char *flaw;

	struct gpu_facts *gpus;
	size_t count;
	struct pair_facts *pairs; /* of a full check: every ordered pair */
	size_t pair_count;
	struct port_facts *ports;
	size_t port_count;
	struct fact port_list; /* whether that is known, and whole */

	/* Its texts. Were each on the heap, they would scatter the JSON of the next reports. */
	struct obstack *store;
};

void node_free(struct node_facts *node);

/* NULL if no GPU has that index. */
struct gpu_facts *node_gpu(const struct node_facts *node, double index);

/* What a report calls the fact, and the rows that have it. */
const char *fact_key(enum fact_id id);
enum rows fact_rows(enum fact_id id);

static inline bool is_known(const struct gpu_facts *gpu, enum fact_id id)
{
	return gpu->facts[id].state == FACT_KNOWN;
}

/* 0 unless it is known. */
static inline double value_of(const struct gpu_facts *gpu, enum fact_id id)
{
	return gpu->facts[id].value;
}

/* Its first failure that matches, or NULL. A `code` of 0 matches any. */
const struct failure *failure_from(const struct gpu_facts *gpu, enum error_source source,
				   uint64_t code);
const struct failure *failure_with(const struct gpu_facts *gpu, enum status status);

/* The first that brought wrong bytes, or NULL. */
const struct failure *failure_of_data(const struct gpu_facts *gpu);

/* The first that left something untested, or NULL. NVML's are not among those. */
const struct failure *failure_of_test(const struct gpu_facts *gpu);

/* The errors that say something of the hardware. */
enum {
	NVML_LOST = 15,
	NVML_RESET_REQUIRED = 16,
	CUDA_NO_DEVICE = 100,
	CUDA_INVALID_DEVICE = 101,
	CUDA_ECC_UNCORRECTABLE = 214,
	CUDA_NVLINK_UNCORRECTABLE = 220,
};

/* The errors of MPS, which say nothing of it. */
#define CUDA_MPS_FIRST 805
#define CUDA_MPS_LAST 810

/* Whether it is one of those that CUDA gives for broken hardware, or wrong data. */
bool failure_is_fault(const struct failure *failure);

/* The GPUs of the machine, as far as the report tells. */
double node_gpu_total(const struct node_facts *node);
