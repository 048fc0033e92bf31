/* A worker process, from the parent's side. */
#pragma once

#include <sys/types.h>

#include "process/channel.h"

/* A worker is this program with this as its name, and its channel on this descriptor. */
#define WORKER_NAME "gpusol-worker"
#define WORKER_FD 3

/* Long enough to give back a GPU's memory. A process that outlasts it is stuck in the driver. */
#define KILL_WAIT_SECONDS 3.0

struct child {
	pid_t pid; /* 0 if there is none */
	struct channel channel;
	int output; /* the pipe from its standard output and error, or -1 */
};

/*
 * Call this before the first worker starts. One that cannot be killed would keep the caller's pipes
 * and locks open for ever, so no worker gets a descriptor that this process has inherited.
 */
void child_withhold_descriptors(void);

/* Starts a worker on the same command line, and sends it its task. It dies with this thread. */
int child_start(struct child *child, char *const *argv, json_t *task, struct error *err);

/* The same for any process that this program can be, as argv[0] says. It prints to `output`. */
int child_start_as(struct child *child, char *const *argv, int output, json_t *task,
		   struct error *err);

/* Copies to standard error what the worker has printed. Does not wait for more. */
void child_relay(const struct child *child);

/*
 * Gives the worker `grace` seconds to exit, and then kills it. Returns its wait status, or -1 if
 * it is still there after KILL_WAIT_SECONDS.
 */
int child_stop(struct child *child, double grace);

/* The same by times of clock_awake(), so that several workers can share one wait. */
int child_stop_by(struct child *child, double kill_time, double end_time);
