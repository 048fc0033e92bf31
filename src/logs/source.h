/* Rates at known sizes: one table of another tool's output, or the figures that a user typed. */
#pragma once

#include <stdbool.h>

#include "base/units.h"

#define BATCH_LIMIT (1U << 30)

struct figure {
	uint64_t bytes; /* of one block */
	unsigned batch; /* the blocks that were submitted together */
	double gbps;
};

struct log_table {
	struct figure *figures;
	size_t count;

	/* How often the rates count each byte: 2 if they add both directions. */
	double traffic;
	/* The links whose rates they add up: 0 for a copy that crosses none. */
	unsigned links;
	/* From this size on the tool fills a link. 0 if that is not known. */
	uint64_t full_bytes;
	bool is_collective; /* the rates are a bus bandwidth, which can exceed the link */
	bool is_pairwise;   /* each GPU sends straight to the others, through its own port */
	bool is_latency;    /* of a test that sends one message at a time */

	const char *tool; /* NULL for typed figures, which have none of the following */
	const struct log_format *format;
	const char *unit; /* the column that was read, and what its unit means */
	char detail[128]; /* what the tool says of the test, such as its device */
	const char *file;
	size_t line;
	bool has_wrong_data; /* by the tool's own check */
	bool varies;         /* a size came again at another rate, and the slowest was kept */
	bool is_gathered;    /* from runs of one size each */
};
