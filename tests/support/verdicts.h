/* What the tests of gpusol check share. */
#pragma once

#include "support/harness.h"

/* A tiny, slow memory: each sample is then one transfer, which keeps eight workers cheap. */
#define SMALL_GPU "bus_bits=1;l2=2048;memory=700000;region_bytes=65536;"

/* The second reading of the counters lies between the two rounds. */
#define BETWEEN_ROUNDS(gpu, settings)                                                              \
	gpu ":then_at=nvmlDeviceGetPcieReplayCounter;then_count=2;then=" settings
#define AFTER_FIRST_READING(gpu, settings)                                                         \
	gpu ":then_at=nvmlDeviceGetPcieReplayCounter;then=" settings

/* The row of an item. `gpu` is -1 for the node's. */
const json_t *item_of(const json_t *report, int gpu, const char *item);
