/* Gathering the evidence that a node's verdict rests on. */
#pragma once

#include "experiments/experiment.h"
#include "judge/limits.h"

struct check_plan {
	bool quick;           /* leaves out the whole-memory test and the peers */
	struct limits limits; /* of which the worker needs only "busy" */
};

/* The plan's settings must start with a struct check_plan. */
extern const struct experiment check_experiment;
