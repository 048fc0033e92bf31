/*
 * A stage is a fixed number of a job's cases that share a costly set-up. The number holds even if
 * the set-up leaves some of them nothing to do, so later cases keep their places in the series.
 */
#pragma once

#include "experiments/job.h"

/* Passes over the next `cases` cases if earlier workers have begun them all. */
static inline bool stage_is_over(struct job *job, size_t cases)
{
	if (job->cases + cases > job->resume)
		return false;
	job->cases += cases;
	return true;
}

/* Passes over cases that turn out not to be needed. */
static inline void stage_skip(struct job *job, size_t cases)
{
	job->cases += cases;
}
