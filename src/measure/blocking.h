/* How long a caller waits for a small copy while a large one is in flight on another stream. */
#pragma once

#include "base/units.h"
#include "measure/events.h"
#include "measure/transfer.h"

#define SMALL_BYTES (4 * KIB)
#define SMALL_KERNEL "tile16"
#define WAIT_SAMPLES 100

enum copy_path {
	COPY_NONE,
	COPY_LOCAL,
	COPY_H2D,
	COPY_D2H,
	COPY_PATH_COUNT,
};

/* The memory that copies of one size take their ends from. */
struct copy_ends {
	uint64_t local_bytes; /* of a copy within the GPU */
	uint64_t link_bytes;  /* of one over the host link; never the larger */
	struct buffer src;
	struct buffer dst;
	struct buffer host;
};

struct blocking_rig {
	struct gpu *gpu;
	struct copy_ends small; /* with a place for each sample */
	struct copy_ends large;
	CUstream normal;
	CUstream high;        /* NULL if the GPU has only one priority */
	struct events events; /* before and after the large copy */
};

/*
 * Start with the GPU and the two large sizes set. Those are halved until they fit, but not below
 * `least_bytes`. Close the rig even after a failure.
 */
int blocking_open(struct blocking_rig *rig, uint64_t least_bytes, struct error *err);
void blocking_close(struct blocking_rig *rig);

struct blocking_case {
	enum copy_path path;
	enum copy_path behind;
	bool by_kernel;
	bool high_priority;
};

struct waits {
	double seconds[WAIT_SAMPLES];
	size_t count;
};

/*
 * Times small copies by the host's clock, from submission to completion, and checks each one's
 * data. Takes fewer samples where they are slow. Fails with STATUS_SKIPPED if the large copy keeps
 * ending before the small one has been submitted.
 */
int blocking_measure(const struct blocking_rig *rig, struct blocking_case attempt,
		     struct waits *waits, struct error *err);
