/* Where a report goes: standard output, and the files of --output. */
#pragma once

#include "cli/command.h"

/* Exits if a file plainly cannot be saved. Call it before the work. */
void output_check(const struct request *request);

/*
 * Saves and prints the report, and its errors on standard error. Returns `status`, or EXIT_USAGE
 * if something could not be written. A fault outranks that, so that no scheduler misses one.
 */
enum exit_status output_deliver(const struct request *request, const json_t *report,
				enum exit_status status);
