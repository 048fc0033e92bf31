/* One rank's part in a collective of NCCL: its data, its time, and the check of every element. */
#pragma once

#include "gpu/buffer.h"
#include "gpu/nccl.h"
#include "measure/pattern.h"

enum operation {
	ALL_REDUCE,
	ALL_GATHER,
	REDUCE_SCATTER,
	ALLTOALL,
	OPERATION_COUNT,
};

extern const char *const operation_names[OPERATION_COUNT];

struct collective {
	struct gpu *gpu;
	ncclComm_t comm;
	unsigned rank, ranks;
	enum operation operation;
	uint64_t bytes;         /* of the larger buffer, as nccl-tests counts */
	uint64_t share;         /* of that, for each rank; collective_prepare() sets it */
	struct pattern pattern; /* the same in every rank */
	struct buffer sent, received;
};

/* Allocates the buffers anew, and fills the one that is sent. */
int collective_prepare(struct collective *collective, struct error *err);

/*
 * Gives the mean time of so many in a row, and checks the result. Fails with STATUS_TIMEOUT if the
 * other ranks keep it waiting until `deadline`, by clock_seconds().
 */
int collective_run(const struct collective *collective, unsigned repeats, double deadline,
		   double *seconds, struct error *err);
