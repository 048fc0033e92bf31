/* The last words of a measuring command, and its exit status. */
#pragma once

#include "judge/engine/engine.h"

typedef void summary_fn(json_t *report, const struct judgement *judgement);

/* Adds the command's own summary, if it has one, and the findings. `why` is for standard error. */
enum exit_status closing_judge(json_t *report, summary_fn *summarise, struct error *why);

/* Whether one row of the report's table "collective" would get a finding. */
bool closing_finds_slow(const json_t *report, const json_t *row);
