/* The engine. Each cell is unknown until it has earned more, and nothing else writes a verdict. */
#pragma once

#include "judge/engine/judgement.h"

/* Also sets the verdict of each card and host. */
void engine_judge(struct judgement *judgement);

/* The same for a fleet of one report. Fails with STATUS_USAGE if its limits are unusable. */
int engine_judge_report(struct judgement *judgement, const json_t *report, struct error *err);

void judgement_free(struct judgement *judgement);
