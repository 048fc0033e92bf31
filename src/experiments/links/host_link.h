/* What joins a GPU to its host, and how fast that could be. */
#pragma once

#include "experiments/job.h"

/*
 * Reads the links up to the CPU during an upload into `target`, and runs the cases of the tables
 * host_link and host_path. The ceiling is of the links as trained, and NAN if there is none.
 */
int host_link_survey(struct job *job, const struct buffer *target, double *ceiling_gbps,
		     struct error *err);
