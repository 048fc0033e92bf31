/* Running workers side by side, until all have ended or the run has failed or is interrupted. */
#pragma once

#include "run/member.h"

/* Called as the work goes on. `fraction` is from 0 to 1. Without a step, it clears the line. */
typedef void progress_fn(double fraction, const char *step);

/* Runs a worker for each task. Fails if the supervision's error is set, as a signal also does. */
int workers_run(const struct supervision *supervision, const json_t *tasks, progress_fn *progress);

struct workers {
	const struct supervision *supervision;
	struct member *members;
	size_t count;
};

/* For workers that do orders. Stopping kills those that are left, and may be repeated. */
struct workers workers_start(const struct supervision *supervision, const json_t *tasks);
void workers_stop(struct workers *workers);

/*
 * Gives all the same order, which has the timeout. Returns an array of their replies, each with its
 * "gpu". A death or a silence is a reply too. Soon after a death, the rest are given up.
 */
json_t *workers_ask(struct workers *workers, json_t *order, progress_fn *progress);

/*
 * Between these, SIGINT and SIGTERM do not end the process but the workers that are running, or the
 * next ones. A signal that comes after the last is dropped: the results are about to be saved.
 */
void workers_hold_signals(void);
void workers_free_signals(void);

/* For a wait between two sets of workers: fails if such a signal has come, or the error is set
 * already. */
int workers_check_signals(struct error *err);
