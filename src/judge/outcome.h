/* What a report of measurements means to the program that ran it. */
#pragma once

#include "report/report.h"

/*
 * EXIT_FAULT for wrong data. Otherwise EXIT_UNMEASURED if the report is incomplete, a row ended in
 * an error or a timeout, or some GPU has no result at all. `why` then gets the first such cause.
 */
enum exit_status outcome_of(const json_t *report, struct error *why);
