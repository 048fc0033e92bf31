/* The worker that lists the GPUs. It creates no context, so it disturbs nothing that is running. */
#pragma once

#include "experiments/job.h"

/* Sends the facts of the host and of every GPU. One that cannot be asked has only a "reason". */
int probe_gpus(struct job *job, struct error *err);
