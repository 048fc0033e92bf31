/* Sorting rows into groups by some of their columns. Lists of both are JSON arrays. */
#pragma once

#include "report/value.h"

/* A row's value in a column, which may be NULL. */
json_t *value_in(const json_t *column, const json_t *row);
double number_in(const json_t *column, const json_t *row);

/* Whether any of the rows has a number there. */
bool has_numbers(const json_t *column, const json_t *rows);

/*
 * A new reference to the column, or a copy with the row's "unit" if it has none of its own. A
 * column without decimals holds counts or indices, and takes no unit.
 */
json_t *column_for_row(json_t *column, const json_t *row);

bool any_failed(const json_t *rows);

/* Whether that very row or column is in the list. */
bool list_has(const json_t *list, const json_t *wanted);

/* The table's column with that key, or NULL. */
json_t *column_named(const json_t *table, const char *key);

/* A new list of the table's parameters, less `x` and `y`, which may be NULL. */
json_t *parameters_but(const json_t *table, const json_t *x, const json_t *y);

/* A new list of those columns in which the rows differ. */
json_t *columns_varying(const json_t *columns, const json_t *rows);

/* Text that is the same for rows that agree in these columns. The caller frees it. */
char *group_key(const json_t *columns, const json_t *row);

/* A new list of lists of the rows that agree in these columns, in the order of first use. */
json_t *group_rows(const json_t *columns, const json_t *rows);

/* The same, for one column. */
json_t *group_rows_by(json_t *column, const json_t *rows);

/* The row's values in few words: "GPU 1, push, duplex, 4 MiB". The caller frees it. */
char *group_label(const json_t *columns, const json_t *row);

/* Adds a phrase to a list of them, unless it is empty. Takes over both; `list` may be NULL. */
char *phrase_add(char *list, char *phrase);
