/* Errors. A function that can fail returns 0 or -1 and describes the failure in a caller's error.
 */
#pragma once

#define PRINTF(format_index, first_argument)                                                       \
	__attribute__((format(printf, format_index, first_argument)))

enum exit_status {
	EXIT_OK = 0,
	EXIT_FAULT = 1,
	EXIT_USAGE = 2,
	EXIT_UNMEASURED = 3,
};

/* How a piece of work ended. All but STATUS_USAGE can be the status of a row. */
enum status {
	STATUS_OK,
	STATUS_SKIPPED, /* cannot be done here, and nothing is broken */
	STATUS_CORRUPT,
	STATUS_TIMEOUT,
	STATUS_ERROR,
	STATUS_USAGE, /* the user asked for something wrong */
};

struct error {
	enum status status;
	char text[1024];
};

/* Records a failure. An error keeps its first cause: later ones are usually its effects. */
void error_set(struct error *err, enum status status, const char *format, ...) PRINTF(3, 4);

/* For `return fail(err, ...)`. A macro, so that static analysis sees the -1. */
#define fail(...) (error_set(__VA_ARGS__), -1)

const char *status_name(enum status status);

/* Prints "gpusol: ..." on standard error, with nothing in it that a terminal would obey. */
void message(const char *format, ...) PRINTF(1, 2);

/* Prints the error and returns the exit status that goes with it. */
enum exit_status error_exit_status(const struct error *err);
