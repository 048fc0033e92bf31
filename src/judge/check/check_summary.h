/* From the rows of the table "check" to what a person or a scheduler reads. */
#pragma once

#include "judge/check/finding.h"

extern const struct table overview_table;

/* Sets the verdicts of the GPUs and the report, fills the overview and adds the summary notes. */
void check_summarise(const struct hearing *hearing);

/* The verdict of a judged report and its gravest finding, as one short line. The caller frees it.
 */
char *check_brief(const json_t *report);
