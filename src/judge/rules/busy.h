/* Whether another process had a GPU. Nothing else decides that. */
#pragma once

#include "judge/facts/facts.h"
#include "judge/rules/limits.h"

/* Sets `busy` and `seen_idle` of each GPU. */
void busy_assess(struct run *run, const struct limits *limits);

/* Whether what was read before the run shows one. Its load does not: that may be left over. */
bool busy_from_start(const struct gpu_facts *gpu, const struct limits *limits);
