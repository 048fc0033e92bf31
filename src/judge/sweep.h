/* What the table "sweep" means. */
#pragma once

#include "report/report.h"

/* Adds the ratios to the driver, the tables "model" and "winner", and a summary of each path. */
void sweep_conclude(json_t *report);

/* The rows of a report's sweep that hold a whole measurement. The caller releases the array. */
json_t *sweep_results(const json_t *report);

/* Add the tables "model" and "winner" for such rows, which may be from another report. */
void sweep_add_models(json_t *report, const json_t *results);
void sweep_add_winners(json_t *report, const json_t *results);

/* Adds a summary of each GPU and path. */
void sweep_summarise(json_t *report, const json_t *results);

/*
 * An array of arrays: the rows that agree in all the keys, in the order in which they first come.
 * The keys end with NULL. The caller releases the result.
 */
json_t *sweep_group(const json_t *rows, const char *const *keys);

/* The key of a row's method as asked for: "ptx" is one method, whichever kernels it chose. */
const char *sweep_method_key(const json_t *row);

/* A new row with those members of `row`. */
json_t *sweep_pick(const json_t *row, const char *const *keys);
