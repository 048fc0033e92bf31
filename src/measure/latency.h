/* The time that one load takes when nothing else is in flight. */
#pragma once

#include "measure/transfer.h"

/*
 * Has `gpu` chase pointers through a buffer, whose contents are lost. The samples are seconds per
 * load. A buffer under eight times the L2 of its owner gives the latency of L2, in part.
 */
int latency_measure(struct gpu *gpu, const struct buffer *buffer, struct samples *samples,
		    struct error *err);
