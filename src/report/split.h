/*
 * Cutting a stream into reports, as text, so that one broken report spoils no other.
 *
 * Values may follow one another or be the items of one array. Lines may start with a label, as
 * "srun --label", pdsh, clush and "kubectl logs --prefix" write them, and lines of different labels
 * may alternate. The times of "kubectl logs --timestamps" are passed over.
 */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "base/error.h"
#include "base/units.h"

/* Of one value, and of all the text between values. */
#define SPLIT_SIZE_LIMIT (128 * MIB)
/* Of a value that opens as a report does. Comparing 10,000 nodes writes 220 MB. */
#define SPLIT_REPORT_LIMIT (4 * GIB)
/* Of all the values that labelled lines have begun and not ended. */
#define SPLIT_PENDING_LIMIT GIB
#define SPLIT_LABEL_LIMIT 65536

enum piece_kind {
	PIECE_WHOLE,   /* its brackets balance */
	PIECE_CUT,     /* the stream ended first, or another report began */
	PIECE_STRAY,   /* a line that is part of no value, such as a prompt */
	PIECE_REMAINS, /* a line of JSON, from a value whose start is missing */
	PIECE_LOG,     /* its text says why a pod's log has no report */
};

struct piece {
	enum piece_kind kind;
	const char *text; /* has no line ends if it has a label */
	size_t size;
	size_t line; /* where it starts, from 1 */
	bool labelled;
};

/* Returns false to have no more. The piece lasts until it returns. */
typedef bool piece_taker(const struct piece *piece, void *context);

/* Fails, with STATUS_USAGE and a text that has `name`, at a limit or if it cannot read. */
int split_stream(FILE *in, const char *name, piece_taker *take, void *context, struct error *err);
