/* Saved reports as the input of a command. */
#pragma once

#include "cli/command.h"
#include "report/load.h"

/* A directory stands for these of its files. */
#define SAVED_PATTERN "*.json"

/* report_load_each(), for paths that may be directories. */
void saved_read(const char *const *paths, size_t count, const struct report_reader *reader);

struct saved_kinds {
	bool comparisons, others, flaws;
};

/* Which reports a file holds. */
struct saved_kinds saved_kinds(const char *path);

/* Does for one report what the command is for, such as output_deliver(). */
typedef enum exit_status saved_handler(const struct request *request, json_t *report,
				       const char *file);

/*
 * Hands on each report of a file ("-" is standard input) or a directory, or only those of `host`
 * unless that is NULL. A directory's comparisons are passed over. What is not a report gets a
 * message, and so do several reports where the output can hold only one. Returns the gravest
 * status.
 */
enum exit_status saved_each(const struct request *request, const char *path, const char *host,
			    saved_handler *handle);

/* A fault outranks bad input, which outranks having no measurement. */
enum exit_status status_graver(enum exit_status a, enum exit_status b);
