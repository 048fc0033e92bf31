/* Building texts, and cleaning those of users, files and devices. */
#pragma once

#include <stddef.h>

#include "base/error.h"

/*
 * Adds to a text on the heap, which starts as NULL. `separator` goes before the addition, unless
 * the text is empty so far.
 */
void text_add(char **text, const char *separator, const char *format, ...) PRINTF(3, 4);

/* The same for a text on the heap, which it takes over. An empty one brings no separator. */
void text_take(char **text, const char *separator, char *addition);

/* Adds a sentence to a paragraph. */
#define say(text, ...) text_add(text, " ", __VA_ARGS__)

/* The ending of a noun after that number. */
static inline const char *plural(double count)
{
	return count == 1 ? "" : "s";
}

/*
 * Returns a copy in which control characters, those that change the direction of text, and bytes
 * that are not UTF-8 are written as \xNN. The result is safe on a terminal and valid in JSON. The
 * caller frees it.
 */
char *text_printable(const char *text);

/* A copy in lower case, which the caller frees. */
char *text_lower(const char *text);

/* How many letters must be added, dropped or changed to make one of the other. */
size_t text_distance(const char *one, const char *other);

/* Replaces each run of white space with one space, and drops it at both ends. */
void text_flatten(char *text);
