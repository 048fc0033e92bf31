/*
 * The parent's side of gpusol net. Each GPU, or with host memory each port, has a session of its
 * own, one after another: a new connection, and a new worker on both sides.
 */
#pragma once

#include "experiments/sweep/sweep.h"
#include "run/listener.h"
#include "run/ranks.h"
#include "run/run.h"

struct net_settings {
	struct sweep_settings sweep; /* first, since the workers take it for the whole */
	char *secret;
	bool listens;
	bool connects;
	struct address address; /* of either */
	struct ranks ranks;     /* with neither */
	unsigned first_port;
	unsigned rounds;
	struct listener *listener; /* open, unless it connects */
};

conduct_fn pairing_conduct;
