/* Commands that take saved reports one by one. */
#pragma once

#include "cli/command.h"

/* Does for one report what the command is for, such as output_deliver(). */
typedef enum exit_status saved_handler(const struct request *request, json_t *report);

/*
 * Hands on each report of a file ("-" is standard input), or only those of `host` unless that is
 * NULL. What is not a report gets a message, and so do several reports where the request's output
 * can hold only one. Returns the gravest status.
 */
enum exit_status saved_each(const struct request *request, const char *path, const char *host,
			    saved_handler *handle);

/* A fault outranks bad input, which outranks having no measurement. */
enum exit_status status_graver(enum exit_status a, enum exit_status b);
