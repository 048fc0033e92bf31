/* The table "streams": the same jobs, with streams and memory used in each of several ways. */
#pragma once

#include "experiments/job.h"

extern const struct table streams_table;

/* The plan's settings are a struct streams_settings. */
size_t scenarios_cases(const struct plan *plan);
void scenarios_tabulate(struct job *job);
