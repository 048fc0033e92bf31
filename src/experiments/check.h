/* Gathering the evidence that a node's verdict rests on. */
#pragma once

#include "experiments/experiment.h"

struct check_plan {
	bool quick;     /* leaves out the whole-memory test and the peers */
	bool when_busy; /* goes on even if the GPU does not come to rest */
};

/* The plan's settings must start with a struct check_plan. */
extern const struct experiment check_experiment;
