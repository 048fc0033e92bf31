/*
 * The nodes of a collective, as its first node sees them. That one gives every order of
 * experiments/links/rank.h. The others pass them on to their workers, and send back the replies.
 */
#pragma once

#include "run/meeting.h"
#include "run/ranks.h"
#include "run/run.h"

/* The first node keeps a socket to each, and most systems give a process 1024 descriptors. */
#define CLUSTER_LIMIT 1000

struct cluster_settings {
	bool self;          /* two ranks on each GPU */
	bool network;       /* even within a node */
	struct ranks ranks; /* no hosts for this node alone */
	char *secret;
	struct listener *listener;
};

struct cluster_node {
	struct address address;
	struct connection call;
	json_t *facts;       /* its count of "ranks", and its "rail_gbit" */
	struct error absent; /* why it never came, or was lost */
	json_t *order;       /* for cluster_ask(), which takes it over; NULL for none */
	json_t *replies;     /* to that, each with its "gpu" and "host" */
};

struct cluster {
	const struct setup *setup;
	const struct cluster_settings *settings;
	struct supervision supervision;
	json_t *tasks;
	struct workers workers;
	struct cluster_node *nodes; /* this one is the first */
	size_t count;
};

/* Meets the other nodes. On any but the first, this does all of the work and leaves no nodes. */
void cluster_open(struct cluster *cluster, const struct setup *setup,
		  const struct cluster_settings *settings);
void cluster_close(struct cluster *cluster);

/* Gives the nodes their orders, all at once. One that is lost has one reply, marked as "lost". */
void cluster_ask(struct cluster *cluster);

/* The replies of this node's own workers. The first order starts them, and "stop" ends them. */
json_t *cluster_obey(struct cluster *cluster, json_t *order);
