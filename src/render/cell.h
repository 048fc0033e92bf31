/* A row's value in a column, and that as text. Every text is printable, and the caller frees it. */
#pragma once

#include "report/value.h"

/* The column and the row may be NULL. */
json_t *value_in(const json_t *column, const json_t *row);
double number_in(const json_t *column, const json_t *row);

/*
 * A new reference to the column, or a copy with the row's "unit" if it has none of its own. A
 * column without decimals holds counts or indices, and takes no unit.
 */
json_t *column_for_row(json_t *column, const json_t *row);

/* For programs: all the digits, "true" or "false", nothing for null. Spaces join an array. */
char *cell_exact(const json_t *value);

/* For people: as the column says, "yes" or "no", "-" for null, and cut at 1000 bytes. */
char *cell_display(const json_t *column, const json_t *value);

/* The unit that cell_display() leaves for a heading to show. "" if there is none. */
const char *cell_unit(const json_t *column);

/* With that unit. */
char *cell_quantity(const json_t *column, const json_t *row);

/* The least and the most of the rows, "81.0-82.4%", without it. NULL if they have no number. */
char *cell_range(const json_t *column, const json_t *rows);

/* The heading, or the key of a column that has none; and the same with the unit. */
char *column_name(const json_t *column);
char *column_heading(const json_t *column);

/* How a status or a verdict is marked, in rising order of weight. */
enum tone {
	TONE_NONE,
	TONE_PARTIAL, /* a pass of less than the whole test */
	TONE_GOOD,
	TONE_DOUBT,
	TONE_UNKNOWN,
	TONE_BAD,
};

enum tone tone_of(const char *word);

/* That of its verdict, or else of its status. */
enum tone row_tone(const json_t *row);
