/* The last words of a measuring command, and its exit status. */
#pragma once

#include "judge/engine/engine.h"

typedef void summary_fn(json_t *report, const struct judgement *judgement);

/* Adds the command's own summary, if it has one, and the findings. `why` is for standard error. */
enum exit_status closing_judge(json_t *report, summary_fn *summarise, struct error *why);
