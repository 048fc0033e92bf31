/* The table "blocking": small copies behind large ones, by each method and at each priority. */
#pragma once

#include "experiments/job.h"

/* Paths, what they are behind, methods and priorities. */
#define BLOCKING_CASES ((size_t)3 * 4 * 2 * 2)

extern const struct table blocking_table;

/* The plan's settings are a struct streams_settings. */
void blocking_tabulate(struct job *job);
