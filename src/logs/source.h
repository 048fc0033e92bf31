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

/* What NCCL's debug lines show. */
enum {
	SIGN_NETWORK = 1, /* some channel goes over it */
	SIGN_SOCKETS = 2,
	SIGN_GPUDIRECT = 4,
	SIGN_NO_GPUDIRECT = 8,
	SIGN_NO_PEER_ACCESS = 16,
	SIGN_NO_NVLS = 32,
	SIGN_NVLS_OFF = 64, /* by the user's choice */
	SIGN_TREE = 128,
};

/* The run that printed a table. Zeros where the log does not say. */
struct log_job {
	char card[64];
	char host[64]; /* and the process, of the first rank */
	double process;
	unsigned jobs; /* that each have a rank 0 */
	unsigned ranks;
	unsigned listed; /* of those, in all and on that host */
	unsigned listed_here;
	unsigned devices; /* the highest index, plus one */
	bool has_several_hosts;
	unsigned signs;

	bool has_begun; /* these three of nccl-tests */
	bool has_ended;
	double most_bytes;
	size_t error_line;
	bool error_is_final;
	char error[200];
};

/* Rates of no stated size, between each GPU and the host or another GPU. */
struct log_matrix {
	size_t cells;
	double least_gbps;
	double most_gbps;
	double staged_gbps; /* the least of the same test without peer access, or 0 */
	unsigned row;       /* of the least */
	unsigned column;
	bool is_of_pairs;
	bool is_staged;
	bool is_aside; /* no one link sets its rates */
};

/* A matrix has no figures, and neither has a run that died early. */
struct log_table {
	struct log_job job;
	struct log_matrix matrix;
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
