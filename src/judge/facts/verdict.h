/* What a judge says of one item, one GPU or a whole report. */
#pragma once

#include "base/error.h"

/* In rising order of weight: the verdict on several things is the greatest of theirs. */
enum verdict {
	VERDICT_PASS,
	VERDICT_WARN,
	VERDICT_UNKNOWN,
	VERDICT_FAIL,
};

const char *verdict_name(enum verdict verdict);

/* VERDICT_UNKNOWN for any other text. */
enum verdict verdict_named(const char *name);

/* The exit status that goes with it. */
enum exit_status verdict_status(enum verdict verdict);

static inline enum verdict verdict_worse(enum verdict a, enum verdict b)
{
	return a > b ? a : b;
}
