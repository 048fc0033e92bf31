/*
 * Timelines in the Trace Event format, which Perfetto opens. They travel to the parent as members
 * of their GPU's entry in the report, and are no part of the report that is delivered.
 */
#pragma once

#include "experiments/job.h"
#include "measure/timeline.h"

/* Sends the timeline of the current case, whose row in the table "streams" is `row`. */
void trace_send(struct job *job, const json_t *row, const struct timeline *timeline,
		struct stage_times alone);

/* Takes all timelines out of the report, as a trace with a process for each. NULL for none. */
json_t *trace_take(json_t *report);
