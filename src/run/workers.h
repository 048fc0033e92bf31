/* Running workers side by side, until all have ended or the run has failed or is interrupted. */
#pragma once

#include "run/member.h"

/* Called as the work goes on. `fraction` is from 0 to 1. Without a step, it clears the line. */
typedef void progress_fn(double fraction, const char *step);

/* Runs a worker for each task. Fails if the supervision's error is set, as a signal also does. */
int workers_run(const struct supervision *supervision, const json_t *tasks, progress_fn *progress);

/*
 * Between these, SIGINT and SIGTERM do not end the process but the workers that are running, or the
 * next ones. A signal that comes after the last is dropped: the results are about to be saved.
 */
void workers_hold_signals(void);
void workers_free_signals(void);

/* For a wait between two sets of workers: fails if such a signal has come, or the error is set
 * already. */
int workers_check_signals(struct error *err);
