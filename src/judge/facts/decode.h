/* From a report to facts. Only this folder looks into a report. */
#pragma once

#include "judge/facts/store.h"

/* Nothing of the report is borrowed. */
struct run *run_decode(const json_t *report, struct store *store);

/* Sets the profile of each entry of "gpus", and where its figures are from. */
void report_name_profiles(json_t *report);

/* For a vendor's ticket: the GPU's identity, place, versions and counters. The caller releases it.
 */
json_t *report_record(const json_t *report, double index);
