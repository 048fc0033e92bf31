/* The verdicts of `gpusol check`: a pure function of the report, its "criteria" included. */
#pragma once

#include "base/error.h"
#include "judge/verdict.h"
#include "report/report.h"

/*
 * Sets the "verdict" of the report and of each GPU, the tables "overview" and "check" and the
 * summary notes, in place of any earlier ones. Fails with STATUS_USAGE if the criteria are
 * unusable.
 */
int check_judge(json_t *report, struct error *err);

/* The rates of a report, for the "baseline" of another's criteria. Empty if it has none. */
json_t *check_baseline(const json_t *report);

/* Gives the rows of each table an "attempt": 1, then 2 for a row with the same parameters. */
void check_number_attempts(json_t *report);

/* Marks the tables that the terminal leaves out, or with `details` unmarks them. */
void check_fold(json_t *report, bool details);
