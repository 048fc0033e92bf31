/* Errors. A function that can fail returns 0 or -1 and describes the failure in a caller's error.
 */
#pragma once

#include <stdint.h>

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

/* Who gave an error. With its number, that is all that a verdict may go by. */
enum error_source {
	SOURCE_NONE,
	SOURCE_CUDA,
	SOURCE_NVML,
	SOURCE_DATA,       /* the check of what arrived; the number is that of the wrong bytes */
	SOURCE_ARITHMETIC, /* the number is that of the wrong results */
	SOURCE_STUCK,      /* a worker that even SIGKILL does not end */
	SOURCE_COUNT,
};

struct error {
	enum status status;
	enum error_source source;
	uint64_t code; /* 0 for none */
	char text[1024];
};

/* Records a failure. An error keeps its first cause: later ones are usually its effects. */
void error_set(struct error *err, enum status status, const char *format, ...) PRINTF(3, 4);

/* For `return fail(err, ...)`. A macro, so that static analysis sees the -1. */
#define fail(...) (error_set(__VA_ARGS__), -1)

/* Like error_set(), with the status, the source and the number of `cause`. */
void error_pass(struct error *err, const struct error *cause, const char *format, ...) PRINTF(3, 4);

#define fail_as(...) (error_pass(__VA_ARGS__), -1)

/* For a cause that is made on the spot. */
#define ERROR_FROM(how, who, number)                                                               \
	(&(struct error){ .status = (how), .source = (who), .code = (uint64_t)(number) })

const char *status_name(enum status status);

/* Empty for SOURCE_NONE. */
const char *error_source_name(enum error_source source);
