/* What a healthy GPU delivers: the figures that measuring code and judges must agree on. */
#pragma once

#include "judge/limits.h"

/* Smaller transfers lose a point or more to their start and end, so they get no verdict. */
#define VERDICT_L2_MULTIPLE 16

/* Up to this utilisation a GPU is at rest: a display or a monitoring agent causes a little. */
#define RESTING_PCT 5

/* The most that a healthy card loses of a rate by running into its default power cap. */
#define POWER_CAP_COST_PCT 10

/* The default limit, for commands that have no --limit. */
struct limit expectation_for(enum item item, const json_t *gpu);

/* Whether a transfer of that size says enough about the GPU's memory to judge it. */
bool expectation_applies(const json_t *gpu, double bytes);
