/* The verdicts of `gpusol compare`, as tables and notes. */
#pragma once

#include "judge/engine/engine.h"

/*
 * Fills a new report from a judgement FOR_FLEET. With `terse`, nobody will see the rows that pass,
 * and most are left out. `whole` says that all of the input could be read.
 */
void compare_tabulate(const struct judgement *judgement, bool terse, bool whole, json_t *report);
