/*
 * Timing a transfer by events. Samples are queued back to back, so the GPU never waits for the
 * host, and no kernel has to hold it back. That also works under CUDA_LAUNCH_BLOCKING and
 * profilers.
 */
#pragma once

#include "measure/method.h"

struct schedule {
	unsigned samples;
	unsigned repeats; /* of the transfer, in each sample */
};

/* Runs the transfer once, and works out from its time how to take the samples. */
int timing_warm_up(struct flight *flight, struct sampling sampling, struct schedule *schedule,
		   struct error *err);
int timing_run(struct flight *flight, struct schedule schedule, struct samples *samples,
	       struct error *err);

/*
 * Times a transfer of fresh data and checks what arrived. Fails with STATUS_CORRUPT if any byte
 * is wrong. The kernel and its shape must have been chosen: see search.h.
 */
int transfer_measure(const struct transfer *transfer, struct sampling sampling,
		     struct samples *samples, struct error *err);

/* The same once, untimed, and without waiting for what else the GPU is doing. */
int transfer_verify(const struct transfer *transfer, struct error *err);
