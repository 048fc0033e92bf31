/* What the table "sweep" means, also to gpusol net and gpusol explain. */
#pragma once

#include "judge/facts/rows.h"

/* The rows of a report's sweep that hold a whole measurement. The caller releases the array. */
json_t *sweep_results(const json_t *report);

/* Add the tables "model" and "winner" for such rows, which may be from another report. */
void sweep_add_models(json_t *report, const json_t *results);
void sweep_add_winners(json_t *report, const json_t *results);

/* Adds a summary of each GPU and path. */
void sweep_describe(json_t *report, const json_t *results);

/* The key of the method as asked for: "ptx" is one method, whichever kernels it chose. */
const char *sweep_method_key(const json_t *results);
