/* Threads that share a GPU's context, each pinned to a CPU of its own near the GPU. */
#pragma once

#include "gpu/gpu.h"
#include "topo/placement.h"

#define TEAM_LIMIT 256

struct team;

struct teammate {
	struct team *team;
	unsigned index; /* 0 is the thread that called team_run() */
	void *context;
};

typedef int team_work(const struct teammate *self, struct error *err);

struct team_site {
	const struct gpu *gpu;
	const struct machine *machine;
	const struct placement *placement; /* of the calling thread; unpinned, so are the others */
};

/* Runs `work` in `count` threads and waits for them. Fails with the first error of any. */
int team_run(struct team_site site, unsigned count, team_work *work, void *context,
	     struct error *err);

/* Waits until every thread has come here. False if one has failed instead: then return. */
bool team_meet(const struct teammate *self);

/* Whether a thread has failed. Long loops should ask, and return. */
bool team_failed(const struct teammate *self);
