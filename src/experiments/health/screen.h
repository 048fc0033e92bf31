/* The screen for silent faults, with the seed that all GPUs share. */
#pragma once

#include "experiments/job.h"

extern const struct table screen_table;

/* One case. */
void screen_measure(struct job *job);
