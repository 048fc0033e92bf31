/* A worker process, from its own side. */
#pragma once

#include "experiments/experiment.h"

/* Takes a task from the parent and does it. */
_Noreturn void worker_main(const struct experiment *experiment, const struct plan *plan);
