/* Options, as rows of tables. */
#pragma once

#include <stddef.h>

#include "base/alloc.h"
#include "base/units.h"

struct request;

/* One use of an option. */
struct given {
	const struct option_row *row;
	const char *text;
	void *to; /* the row's place */
	struct request *request;
	struct error *err; /* is printed after the option's name */
};

struct option_row {
	const char *name;
	const char *arg; /* NULL if it takes no value */
	int (*read)(const struct given *given);
	bool in_settings; /* its place is in the command's settings, and not in the request */
	size_t offset;
	char letter;
	const char *implied;   /* the value if none is given, which makes it optional */
	bool each;             /* the value is a list, and the reader gets one item at a time */
	bool input;            /* the value names a file or a directory that the command reads */
	unsigned least, most;  /* for the readers that say so */
	const char *either[2]; /* for read_either() */
	const char *help;
	/* Returns the help with what only the program can list. May be absent. */
	char *(*complete_help)(const struct request *request, const char *help);
};

#define OPTION(long_name, value, reader) .name = (long_name), .arg = (value), .read = (reader)
#define RANGE(from, to) .least = (from), .most = (to)
/* A row's place. Without one, the reader gets the whole request. */
#define REQUEST(member) .offset = offsetof(struct request, member)
#define SETTING(tag, member) .in_settings = true, .offset = offsetof(struct tag, member)

struct option_group {
	const struct option_row *rows; /* ends with { 0 }; may be absent */
	/* Sets the defaults that are not zero, before any option is read. May be absent. */
	void (*start)(void *settings);
	/* Runs when all options are read, after that of each later group. May be absent. */
	void (*finish)(struct request *request);
};

/* For a group that is only rows. */
#define ROWS(...)                                                                                  \
	.rows = (const struct option_row[])                                                        \
	{                                                                                          \
		__VA_ARGS__,                                                                       \
		{                                                                                  \
			0                                                                          \
		}                                                                                  \
	}

/* Fills the request from the words after the command's name. `words[0]` is for messages. */
void options_parse(struct request *request, int count, char **words, const char *help);

/* Prints a message and exits with EXIT_USAGE. */
_Noreturn void usage_error(const char *format, ...) PRINTF(1, 2);

/* The readers, and the type of the place that each needs. Those of lists append. */
int read_on(const struct given *given);       /* bool */
int read_off(const struct given *given);      /* bool */
int read_text(const struct given *given);     /* const char * */
int read_list(const struct given *given);     /* struct list */
int read_either(const struct given *given);   /* bool[2]; sets that of the row's word */
int read_size(const struct given *given);     /* uint64_t */
int read_sizes(const struct given *given);    /* struct numbers */
int read_count(const struct given *given);    /* unsigned, within the row's RANGE */
int read_counts(const struct given *given);   /* struct numbers */
int read_positive(const struct given *given); /* double, up to the row's `most` if it has one */
int read_seconds(const struct given *given);  /* double; "90", "90s", "10m" or "2h" */
int read_duration(const struct given *given); /* the same, up to 30 days */

/* For `return reject(given, ...)` in a reader. */
#define reject(given, ...) fail((given)->err, STATUS_USAGE, __VA_ARGS__)

extern const struct option_group options_output;    /* --format, --json, --output, --host-name */
extern const struct option_group options_gpus;      /* --gpu */
extern const struct option_group options_placement; /* --cpus, --numa-node, --no-pin */
extern const struct option_group options_timeout;   /* --timeout */
extern const struct option_group options_peak;      /* --peak */
extern const struct option_group options_size;      /* --size */
extern const struct option_group options_rows;      /* --row, --pitch */
extern const struct option_group options_methods;   /* --method, --ptx, --kernel, --launch */
/* For settings that start with a sweep_settings, and with a crossing_settings. */
extern const struct option_group options_batches;  /* --batch, --threads */
extern const struct option_group options_crossing; /* --no-duplex, --no-latency */

/* What every command that starts workers has. */
#define OPTIONS_MEASURING &options_gpus, &options_placement, &options_timeout, &options_output
