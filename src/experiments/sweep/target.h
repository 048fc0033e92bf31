/*
 * The target of the path "ipc": a second process, which owns the destination, lends it through
 * CUDA IPC and checks what arrives. It dies with the worker that started it.
 */
#pragma once

#include "experiments/job.h"
#include "measure/burst.h"
#include "process/child.h"

/* A target is this program with this as its name. */
#define TARGET_NAME "gpusol-target"

struct target {
	struct job *job;
	struct child child; /* without a pid once it has died */
};

/* Starts a target on that GPU, and gives the memory that it can have. Stop it even on failure. */
int target_start(struct target *target, struct job *job, int gpu, uint64_t *room,
		 struct error *err);

/* Every buffer that it has lent must have been freed. */
void target_stop(struct target *target);

/* Has the target allocate a buffer in place of its last, and opens that on the job's GPU. */
int target_borrow(struct target *target, struct buffer *buffer, uint64_t bytes, struct error *err);

/* Its answer to `poison` is the start barrier. It leaves the GPU alone from then until `check`. */
struct receiver target_receiver(struct target *target);

/* Fails, with the cause, if the target has died. */
int target_ping(struct target *target, struct error *err);

/* The target's own side: serves requests until the worker hangs up. */
enum exit_status target_main(void);
