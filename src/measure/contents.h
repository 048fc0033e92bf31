/*
 * Writing the pattern to memory and checking it there. The memory's owner does both, so no link
 * under test carries them. Each call waits for its work, and may leave the owner's context current.
 */
#pragma once

#include "gpu/buffer.h"
#include "measure/pattern.h"

int contents_fill(struct place place, uint64_t bytes, struct pattern pattern, struct error *err);

/* Adds the wrong bytes to `tally`. Finding some is not a failure of this call. */
int contents_check(struct place place, uint64_t bytes, struct pattern pattern, struct tally *tally,
		   struct error *err);

/* Store and fetch the tally that read kernels on this GPU add to. */
int contents_set_tally(const struct gpu *gpu, struct tally tally, struct error *err);
int contents_get_tally(const struct gpu *gpu, struct tally *tally, struct error *err);
