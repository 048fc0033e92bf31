/* Gathering the evidence that a node's verdict rests on. */
#pragma once

#include "experiments/experiment.h"

struct check_plan {
	bool quick;            /* leaves out the whole-memory test, the arithmetic and the peers */
	double duration;       /* of the burn-in; 0 for none */
	bool method[2];        /* of its load, if one was chosen: ptx, cublas */
	bool allows_processes; /* others may hold memory on the GPU */
	bool allows_load;      /* and even work on it */
};

/* The plan's settings must start with a struct check_plan. */
extern const struct experiment check_experiment;

/* Gives the rows of each table an "attempt": 1, then 2 for a row with the same parameters. */
void check_number_attempts(json_t *report);
