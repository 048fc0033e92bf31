/*
 * Timing what a caller waits for: batches of scattered blocks, from submission to completion, on
 * the host's clock.
 *
 * The two buffers of the transfer are pools. A stretch at the start of each is cut into blocks,
 * which are dealt out to the batches in random order, each to go to the same offset that it comes
 * from. Once all have moved, the stretch has been copied whole, and is checked like any copy.
 */
#pragma once

#include "measure/method.h"
#include "measure/team.h"

/* The most blocks in flight, over all the threads. */
#define BURST_BLOCK_LIMIT (UINT64_C(1) << 20)

/* The steps of verify.h: the first is the source's, and the others the destination's. */
enum verify_step {
	VERIFY_LOAD,
	VERIFY_POISON,
	VERIFY_CHECK,
};

/* Takes a step on a stretch of this process's own memory. */
int burst_verify(enum verify_step step, struct flight *whole, struct error *err);

/* Who takes those steps for a pool that another process owns. All zeros if there is none. */
struct owner {
	int (*verify)(void *context, enum verify_step step, const struct flight *whole,
		      struct error *err);
	void *context;
	bool has_source; /* and not the destination */
};

struct burst_result {
	double gbps;           /* of all the threads together */
	double median_seconds; /* of one batch */
	double p99_seconds;
	size_t batches; /* that were timed */
	bool cached;    /* blocks came round again so soon that L2 may have held them */
};

/* How much larger than the bytes in flight the pools should be, so that L2 cannot help. */
uint64_t burst_headroom(const struct gpu *gpu);

/*
 * Measures a transfer that has its batch and threads, but no blocks yet. The pools must hold a
 * batch for each thread.  Fails with STATUS_CORRUPT if any byte is wrong.
 */
int burst_measure(const struct transfer *transfer, struct team_site site, struct owner owner,
		  struct burst_result *result, struct error *err);
