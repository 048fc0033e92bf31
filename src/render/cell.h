/* Values as text. Every result is printable, and the caller frees it. */
#pragma once

#include "report/value.h"

/* For programs: all the digits, "true" or "false", nothing for null. Spaces join an array. */
char *cell_exact(const json_t *value);

/* For people: as the column says, "yes" or "no", "-" for null, and cut at 1000 bytes. */
char *cell_display(const json_t *column, const json_t *value);

/* The unit that cell_display() leaves for a heading to show. "" if there is none. */
const char *cell_unit(const json_t *column);
