/* Reading a sensor while the GPU is busy: clocks and links slow down when it is idle. */
#pragma once

#include "measure/transfer.h"

/*
 * Keeps a transfer running for about `seconds`, which also wakes the GPU. Calls `observe` at least
 * once in the second half of that time, each time just after work was queued.
 */
int load_observe(const struct transfer *transfer, double seconds, void (*observe)(void *context),
		 void *context, struct error *err);

/* The memory clock in MHz during a copy, or NAN where NVML does not tell. */
int load_memory_clock(const struct transfer *transfer, double *mhz, struct error *err);
