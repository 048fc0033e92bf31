/* What the summaries share. */
#pragma once

#include "base/text.h"
#include "judge/facts/rows.h"
#include "judge/summaries/summaries.h"

#define each_gpu(gpu, judgement)                                                                   \
	array_each(gpu, (judgement)->fleet.runs[0]->gpus, (judgement)->fleet.runs[0]->count)

/* Like say(), on a line of its own. */
#define say_line(text, ...) text_add(text, "\n", __VA_ARGS__)

/* Makes a note of the text, unless that is NULL, and leaves it NULL. `gpu` is NAN for none. */
void publish(char **text, json_t *report, double gpu);

/* Sets vs_driver in the rows of one GPU: their traffic over the driver's at the same point. */
void relate_to_driver(struct row_set rows);

/* Gives each of the GPU's rows in the table "kernel" its advice, and a summary. */
void kernel_summarise(json_t *report, double gpu);
