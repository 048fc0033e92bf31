/* Each copy kernel over block sizes and blocks per SM, and the latency that explains the curve. */
#pragma once

#include "experiments/experiment.h"

extern const struct experiment occupancy_experiment;
