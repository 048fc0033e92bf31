/* The verdicts of `gpusol check`: a pure function of the report, its "criteria" included. */
#pragma once

#include "judge/engine/engine.h"

/*
 * Sets the "verdict" of the report and of each GPU, the tables of verdicts and the summary notes,
 * in place of any earlier ones. Returns the verdict, or fails with STATUS_USAGE if the criteria are
 * unusable.
 */
int check_judge(json_t *report, struct error *err);

/* Whether a check may start on a GPU, by its entry in the report. */
bool check_admits(json_t *entry, const struct limits *limits);

/* What "criteria" keeps of a baseline: an entry for each sound GPU that has rates. */
json_t *baseline_from(const json_t *report);
