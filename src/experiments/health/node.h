/* The host's settings and what its kernel has logged, as the tables "node" and "kernel_log". */
#pragma once

#include "logs/kernel.h"

/*
 * Adds both to a report that has its GPUs and its ports. `log` is what was read from the user's
 * `path`. If that is NULL, the running kernel's is read into it.
 */
void node_describe(json_t *report, const char *path, struct kernel_log *log);
