/* Runs, sorted into hosts, cards, models and network links. One report is a fleet of one. */
#pragma once

#include "judge/facts/decode.h"

#define NOBODY SIZE_MAX

/* A GPU, known by its UUID within its host. */
struct card {
	struct gpu_facts **runs; /* the newest first */
	size_t count;
	size_t host;
	bool gone;            /* a later run of its machine no longer has it */
	bool unconfirmed;     /* that run may be of another machine with the same name */
	size_t heir;          /* the same card in the host that it has moved to, or NOBODY */
	bool on_network;      /* it is at an end of a link */
	double cleared_until; /* an operator has cleared what runs before this time found */

	/* The engine sets these. */
	enum verdict verdict;
	const char *failed; /* why it had, if it is gone */
};

struct host {
	const char *name;
	const char *listed_as; /* its spelling in the list of expected hosts, or NULL */
	struct run **runs;     /* the newest first */
	size_t run_count;
	size_t first_card; /* the rest of its cards follow that */
	size_t present;    /* cards that are not gone */
	size_t model;      /* of one of those */
	bool shared;       /* several machines have this name */
	bool in_group;     /* of a collective across nodes */
	bool on_network;   /* it is at an end of a link */
	enum verdict verdict;
};

/* What half of the GPUs of a model, or of their hosts, reach. 0 for what is not surveyed. */
struct model {
	const char *name;
	double usual[FACT_COUNT];
	struct rails rails;
	double gpus; /* in a host */
};

/* A GPU with its port, or a port alone. Where two nodes never met, it is a whole node. */
struct net_end {
	size_t host;
	size_t whole; /* the end that stands for its node */
	double gpu;
	const char *nic;
	const char *device; /* as UCX named it, or "" */
	size_t card;        /* NOBODY if there is none, or no report of it */
};

/* A session that counts: the newest between its ends, or one that brought wrong data. */
struct net_link {
	struct session *session;
	size_t ends[2];    /* its own, and the peer's */
	size_t pair;       /* the same number for all links between those two */
	const char *group; /* the model of its GPU, or what kind of port it has */
};

/* It starts as zeros. */
struct fleet {
	struct store store;
	struct run **runs; /* those of each host together */
	struct host *hosts;
	struct card *cards;
	struct model *models;
	struct gpu_facts **gpus; /* those of each card together */
	struct net_end *ends;
	struct net_link *links;
	size_t run_count, host_count, card_count, model_count, gpu_count;
	size_t end_count, link_count, net_pair_count;
	bool several_drivers;
};

void fleet_free(struct fleet *fleet);

/* Takes over a run that was decoded into the fleet's store. */
void fleet_add(struct fleet *fleet, struct run *run);

/*
 * Follows the last run. The result does not depend on the order of reading. `expected` has the
 * hosts that should have sent a report, and `cleared` is from cleared_read(). Either may be NULL,
 * and the list must last as long as the fleet.
 */
void fleet_arrange(struct fleet *fleet, const struct list *expected, const json_t *cleared);

/* Adds the lines of a file, each a card's UUID or serial number and a date, to an object. */
int cleared_read(const char *path, json_t *cleared, struct error *err);

/* Whether two runs of a host can be of one machine. */
bool runs_share_machine(const struct run *a, const struct run *b);

/* That card in a run, or NULL. */
const struct gpu_facts *run_find_card(const struct run *run, size_t card);

/* Links that lead over a bridge to one other card are not those of a board, and count as none. */
double setting_of(const struct gpu_facts *gpu, enum fact_id id);

/* Its newest run of gpusol collective that has rows, or NULL. */
const struct run *newest_with_groups(const struct host *host);

/* The steps of fleet_arrange(), in their order. */

/* "n1" and "n1.cluster" are one host, unless there is an "n1" in another domain too. */
void fleet_find_hosts(struct fleet *fleet);

/*
 * Adds the hosts that sent no report. A name without a domain matches the same name with any, and
 * letter case does not count.
 */
void fleet_expect(struct fleet *fleet, const struct list *names);

void fleet_find_cards(struct fleet *fleet);
void fleet_clear(struct fleet *fleet, const json_t *cleared);

/* Also adds the peers that sent no report to the hosts. */
void fleet_find_links(struct fleet *fleet, bool with_listeners);
