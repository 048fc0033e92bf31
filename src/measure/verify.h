/* Proving that a transfer moved the right bytes and no others. The steps are in their order. */
#pragma once

#include "measure/method.h"

/* Gives the source the pattern. */
int verify_load_source(const struct transfer *transfer, struct pattern pattern, struct error *err);

/* Makes every byte of the destination wrong, and marks the guard bytes on both sides of it. */
int verify_poison(const struct flight *flight, struct error *err);

/* Once the work is done: fails with STATUS_CORRUPT, the count and the first offset. */
int verify_result(struct flight *flight, struct error *err);

/* Fails in that way if the tally has wrong bytes. `start` is the address of offset 0. */
int verify_tally(const struct tally *tally, CUdeviceptr start, const char *what, struct error *err);
