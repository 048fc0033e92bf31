/* A report as C structs. Rules see nothing else: no JSON, and no wording of an error. */
#pragma once

#include "base/units.h"
#include "judge/facts/collective.h"
#include "judge/facts/list.h"
#include "judge/facts/verdict.h"

enum fact_state {
	FACT_MISSING,
	FACT_ABSENT,       /* this hardware, or this command, has none */
	FACT_NOT_GATHERED, /* the version that wrote the report did not look */
	FACT_KNOWN,
};

struct fact {
	double value;
	double latest; /* the last reading, of a fact that is the better of two */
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
	bool harmless;   /* skipped, so that only a rule which needs that row misses it */
	bool own_kernel; /* the kernel was the user's */
};

enum rate_kind {
	RATE_MEMORY = 1,
	RATE_LINK = 2,     /* to the host; also latencies, and all that is of no other kind */
	RATE_TOGETHER = 4, /* over the host link, while all GPUs use theirs */
	RATE_PEER = 8,
	RATE_COMPUTE = 16, /* the work in each clock */
	RATE_CLOCK = 32,   /* a clock, or a rate that follows one */
};

/* What some rows of a table measured: all of their parameters but the GPU. */
struct measurement {
	const char *table;
	const char *label; /* such as " 4 GiB read ptx" */
	const char *unit;
	enum rate_kind kind;
	bool lower_is_better;
	bool by_driver;
};

/* The value of a rate in its own unit. */
static inline double rate_figure(const struct measurement *of, double value)
{
	return of->lower_is_better ? 1 / value : value;
}

/* Which rates a rate is held to. */
enum basis {
	BASIS_NODE,     /* those of its kind in its own run */
	BASIS_FLEET,    /* the newest of every GPU of its model */
	BASIS_EARLIER,  /* its card's in earlier runs */
	BASIS_BASELINE, /* that of --baseline */
	BASIS_COUNT,
};

/* What sound GPUs reach. Zeros if there is none to go by. */
struct reference {
	double usual;
	double top;
	double noise_pct;
};

/* The best try at one measurement by a GPU, a pair or two network ports. */
struct rate {
	const struct measurement *of;
	const struct gpu_facts *gpu; /* NULL between ports */
	const struct pair *pair;     /* NULL for one GPU */
	double value;                /* its inverse, if lower is better */
	double spread_pct;
	unsigned readings;
	enum fact_id fact; /* in a check, the one that it is too */

	/* The engine sets the rest. */
	bool met_other_host; /* some other host has such a rate */
	bool stands_apart;   /* other hosts measured otherwise, and its card has met none */
	unsigned faults[2];  /* the gravest, from 1: against other GPUs, and against its past */
	const char *route;   /* of a pair, as its series is named; or "" */
	const struct rate *newest; /* of its card; NULL if another process may have disturbed it */
	struct reference references[BASIS_COUNT];
};

/* What a GPU computed in the screen for silent faults. */
struct screen_facts {
	const char *work;    /* GPUs of a model that did the same must have the same digests */
	const char *digests; /* " kind=digest kind=digest "; NULL if there are none */

	/* The fleet sets the rest. */
	size_t cards;                  /* that have these digests */
	const struct gpu_facts *rival; /* with those of the most other cards; or NULL */
};

/* One GPU in one run. */
struct gpu_facts {
	const struct run *run;
	double index;
	const char *name; /* like every text, empty if unknown */
	const char *uuid;
	const char *serial;
	const char *pci;
	const char *place; /* its address, and its module and slot if it has them */
	const char *vbios;
	const char *inforom;
	const struct profile *profile;
	bool slice;
	bool integrated;
	bool c2c;
	bool peak_given; /* by the user */
	bool located;    /* the machine says what is near it */

	struct fact facts[FACT_COUNT];
	const char *link;          /* as people write it */
	const char *bridge;        /* the slowest above the slot */
	const char *limited_by;    /* the port that holds the link below the card's best */
	const char *cluster;       /* its UUID, where NVLink leaves the node */
	const char *throttle;      /* the reasons, from the reading with the most slowdown */
	const char *slow_kind;     /* of arithmetic, with the slowest SM */
	const char *weak_kinds[2]; /* furthest from their peaks: of fma, and of the tensor cores */
	const char *untested;      /* the kinds that the card or its driver lacks, and why */
	bool too_hot;              /* by those reasons */
	bool clocks_set;
	struct screen_facts screen;

	struct rate *rates; /* by their measurements */
	size_t rate_count;
	struct failure *failures; /* in a check, those of pairs are the pairs' */
	size_t failure_count;
	bool measured;    /* some row of it succeeded */
	bool finished;    /* its worker came to the end of its own tests */
	const char *flaw; /* how the report contradicts itself about it, or NULL */

	/* What follows is not in the report: see fleet.h and busy.h. */
	size_t number; /* among all of the fleet, with each host's newest first */
	size_t card;
	size_t model;
	const char *identity; /* of its card */
	double clique_size,
		usual_clique; /* in GPUs of the fleet; 0 unless this is its newest check */
	char busy[96];        /* the sign of another process; empty if there is none */
	bool seen_idle;
};

/* The transfers that one GPU made to and from another. */
struct pair {
	const struct gpu_facts *gpu;
	const struct gpu_facts *peer;
	struct fact push; /* by the driver */
	const char *route;
	const char *junction;
	double junction_depth;
	double nvlinks;
	double ceiling_gbps;     /* 0 if unknown */
	struct failure *failure; /* the gravest, or NULL */
	unsigned hangs;
	bool staged;
	bool refused; /* the driver does not offer peer access */
	bool crosses_nodes;
	bool pulled; /* there is a row for a pull, even if it was skipped */
};

enum port_state {
	PORT_UNREADABLE,
	PORT_UNUSED,  /* down, and never seen up */
	PORT_DROPPED, /* down, but it has been up */
	PORT_STUCK,   /* it has a link, or is training one, and is not active */
	PORT_ACTIVE,
};

/* A port of a network adapter. A number that could not be read is 0. */
struct port {
	const char *name;
	const char *kind[3]; /* its link layer, model and board */
	const char *firmware;
	const char *state_name;
	const char *rising; /* the names of the counters */
	const char *retrying;
	const char *full_counter; /* one that is stuck at its top, or NULL */
	enum port_state state;
	double gbit;
	double pcie_gbps;
	double new_errors;
	double new_retries; /* NAN if it has no such counters */
	size_t near_gpus;   /* how many are nearest to it, and the first of them */
	double near_gpu;
	bool counts_errors;
	bool fills_soon; /* each full counter has eight bits or fewer */
	bool is_virtual; /* a function of another port */
	bool is_rail;    /* it carries the GPUs' traffic, not that of storage or management */
	bool manages_switches;
};

/* With `leniently`, what could not be read of either is taken to be the same. */
bool ports_are_alike(const struct port *a, const struct port *b, bool leniently);

/* The rails of a node that are active, and the rate of the fastest. Zeros if unknown. */
struct rails {
	double count;
	double gbit;
};

/* One method between two ports, in gpusol net: its largest transfer, or else how it failed. */
struct session {
	const struct run *run;
	double gpu; /* NAN for host memory */
	double peer_gpu;
	const char *nic;
	const char *peer_host;
	const char *peer_nic;
	const char *device;
	const char *transport;
	bool connected; /* the two parents met, so the peer's GPU and port are known */
	bool staged;    /* through the host's memory */
	double in_flight_bytes;
	double ceiling_gbps;    /* 0 if unknown */
	struct failure failure; /* with STATUS_OK if there was none */
	struct rate rate;
};

/* One operation of a group of ranks: its rate at the largest size, and how it failed. */
struct rank_group {
	const char *op;
	enum traffic traffic;
	double ranks;
	double round;         /* 0 for the whole group */
	struct list hosts;    /* empty within one node */
	size_t *host_numbers; /* their places in the fleet */
	struct fact rate;
	const char *transport;
	const char *version;
	double rail_gbit; /* of the node that has the least; 0 if unknown */
	bool nvls;
	bool is_looped; /* through the loopback or the ports, within one node */

	struct failure failure; /* with STATUS_OK if there was none */
	const char *host_at_fault;
	double gpu_at_fault; /* or NAN */
	bool had_begun;      /* the ranks had met */
};

/* Lines of one kind in the kernel's log. */
struct logged {
	const struct gpu_facts *gpu; /* NULL if they concern none of the run */
	enum {
		LOGGED_XID,
		LOGGED_SXID,
		LOGGED_OFF_BUS,
		LOGGED_AER
	} kind;
	const char *pci;
	double code;
	double count;
	const char *last; /* when */
	const char *message;
	bool fatal, non_fatal, corrected; /* where the log says */
};

/* The host, beside its GPUs and its ports. */
struct node_facts {
	enum fact_state log; /* absent if it could not be read */
	const char *log_error;
	struct logged *events;
	size_t event_count;
	bool log_wrapped; /* its start is lost */
	bool log_dropped;

	bool is_described; /* by the following */
	bool iommu_translates;
	bool is_virtual;
	bool lacks_gpudirect;
	const char *acs_bridges; /* some of those that redirect */
	double imex_channels;

	enum fact_state collectives; /* whether the report has their tables */
	bool has_multicast;
	const char *multicast_error; /* or NULL */
};

/* Which command made the report. */
enum run_kind {
	RUN_OTHER = 1,
	RUN_MEMORY = 2,
	RUN_QUICK = 4,
	RUN_FULL = 8,
	RUN_CHECK = RUN_QUICK | RUN_FULL,
};

/* Whether the time of a report can be believed. Only runs of one kind can be put in order. */
enum dating {
	DATED_NOT,
	DATED_AHEAD,
	DATED_WELL,
};

/* What a check was told to judge by. */
struct criteria {
	bool strict;
	double expect_gpus; /* 0 for any number */
	double expect_nics;
	struct list limits;   /* as typed */
	struct run *baseline; /* NULL if there is none */
	const char *baseline_file;
	struct list contract; /* its lines */
	const char *contract_file;
};

/* One report. */
struct run {
	enum run_kind kind;
	const char *command;
	const char *host_name;
	const char *serial; /* of the machine */
	const char *driver;
	const char *version;
	double started; /* in seconds since the epoch */
	enum dating dating;
	struct criteria criteria;
	struct fact visible; /* GPUs, to CUDA */
	struct fact on_bus;
	bool narrowed; /* CUDA_VISIBLE_DEVICES or MIG may be hiding some */
	bool is_incomplete;
	bool listens;            /* it is that of a listener of gpusol net */
	struct failure *failure; /* of the whole run, or NULL */
	const char *flaw;

	struct gpu_facts *gpus;
	size_t count;
	struct pair *pairs; /* every ordered pair, or none */
	size_t pair_count;
	struct port *ports;
	size_t port_count;
	struct fact port_list; /* whether that is known, and whole */
	struct rails rails;
	struct node_facts node;
	struct session *sessions;
	size_t session_count;
	struct rank_group *groups;
	size_t group_count;
	double rate_sum; /* tells a copy of a report from another of the same instant */

	/* Its places in the fleet. */
	size_t number;
	size_t host;
};

void run_free(struct run *run);

/* NULL if no GPU has that index. */
struct gpu_facts *run_gpu(const struct run *run, double index);

/* NULL unless the run has pairs, and these are two of its GPUs. */
struct pair *run_pair(const struct run *run, const struct gpu_facts *gpu,
		      const struct gpu_facts *peer);

/* The GPUs of the machine, as far as the report tells. */
double run_gpu_total(const struct run *run);

/* Whether it is certain that the first ran after the second. */
bool run_is_later(const struct run *run, const struct run *than);

/* Orders GPUs by model. MIG slices are of one model if they are of one size. */
int model_order(const struct gpu_facts *a, const struct gpu_facts *b);

/* And by the part of the fabric that they are in. */
int clique_order(const struct gpu_facts *a, const struct gpu_facts *b);

/* What a report calls the fact, and the rows that have it. */
const char *fact_key(enum fact_id id);
enum rows fact_rows(enum fact_id id);

/* What a baseline keeps of a GPU's rates. The last has no name. */
extern const struct kept_rate {
	const char *name;
	const char *key; /* of its figure */
	enum fact_id fact;
} kept_rates[];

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

/* The first that brought wrong bytes, by a kernel of the user's or by anything else. Or NULL. */
const struct failure *failure_of_data(const struct gpu_facts *gpu, bool own_kernel);

/* The first that left something untested, or NULL. NVML's are not among those. */
const struct failure *failure_of_test(const struct gpu_facts *gpu);

/* The errors that say something of the hardware. */
enum {
	NVML_LOST = 15,
	NVML_RESET_REQUIRED = 16,
	CUDA_UNAVAILABLE = 46,
	CUDA_NO_DEVICE = 100,
	CUDA_INVALID_DEVICE = 101,
	CUDA_ECC_UNCORRECTABLE = 214,
	CUDA_NVLINK_UNCORRECTABLE = 220,
};

/* What an error of CUDA may show. */
enum {
	SHOWS_NO_START = 1,   /* that the driver, or a GPU, cannot be started */
	SHOWS_BAD_KERNEL = 2, /* that a running kernel faulted */
	SHOWS_BUSY_MPS = 4,   /* only that an MPS server turns clients away */
};

bool failure_shows(const struct failure *failure, unsigned what);

/* Whether it is one of those that CUDA gives for broken hardware, or wrong data. */
bool failure_is_fault(const struct failure *failure);
