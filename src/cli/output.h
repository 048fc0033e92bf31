/* Where a report goes: standard output, and the files of --output. */
#pragma once

#include "cli/command.h"

/* For the reader of an option that names an output. The extension may turn JSON into another. */
int output_add(const struct given *given, const struct format *format);

/*
 * Settles the name and the format of each output, before the work. Exits if one has no format,
 * would replace an input or another output, or plainly cannot be saved.
 */
void output_prepare(struct request *request);

/* Does nothing for an output that is not the report. */
int output_save(const struct request *request, const struct output *output, const json_t *report,
		struct error *err);

/*
 * Saves and prints the report, and its errors on standard error. Returns `status`, or EXIT_USAGE
 * if something could not be written. A fault outranks that, so that no scheduler misses one.
 */
enum exit_status output_deliver(const struct request *request, const json_t *report,
				enum exit_status status);
