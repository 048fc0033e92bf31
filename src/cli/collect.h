/* What the commands that start workers have in common. */
#pragma once

#include "cli/command.h"

typedef int judge_fn(const struct request *request, json_t *report, struct error *err);

/*
 * Runs the command's experiment and concludes. NULL, after a message, if the request was wrong.
 * With `judge`, the output files meanwhile hold the report so far, as incomplete and judged by it.
 * The workers get `options` after those of the command line.
 */
json_t *command_collect(const struct request *request, judge_fn *judge, const struct list *options);

/* Collects the report, delivers it with its findings. */
enum exit_status command_measure(const struct request *request);
