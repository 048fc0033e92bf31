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

/* A fault of GPU 3 in a node of eight, and what must be said of it. */
struct fault {
	const char *fake;
	const char *options;
	const char *item;
	const char *verdict;
	const char *cause;
	const char *repeat; /* how its command starts, after "gpusol " */
};

/* Runs check on that node, and holds it to the fault's verdict and to a pass for the other seven.
 */
void assert_found(const struct fault *fault);

/* The row of an item. `gpu` is -1 for the node's. */
const json_t *item_of(const json_t *report, int gpu, const char *item);
