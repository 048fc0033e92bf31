/* Choosing, sorting and grouping a table's rows and columns. A list is a new JSON array. */
#pragma once

#include "base/text.h"
#include "render/cell.h"
#include "report/table.h"

/* The items of a list that meet a condition, in which each has the name `item`. */
#define list_where(item, list, condition)                                                          \
	__extension__({                                                                            \
		json_t *item##_chosen = json_array();                                              \
		json_each(item, list)                                                              \
			if (condition)                                                             \
				json_array_append(item##_chosen, item);                            \
		item##_chosen;                                                                     \
	})

/* The first of them, or NULL. */
#define list_find(item, list, condition)                                                           \
	__extension__({                                                                            \
		json_t *item; /* NOLINT(bugprone-macro-parentheses): a declarator */               \
		size_t item##_index = 0;                                                           \
		while (((item) = json_array_get(list, item##_index)) && !(condition))              \
			item##_index++;                                                            \
		(item);                                                                            \
	})

/* Whether that very row or column is in the list. */
bool list_has(const json_t *list, const json_t *wanted);

/* The table's column with that key, or NULL. */
json_t *column_named(const json_t *table, const char *key);

/* Whether any of the rows has a number there. */
bool has_numbers(const json_t *column, const json_t *rows);

/* The table's parameters, less `x` and `y`, which may be NULL. */
json_t *parameters_but(const json_t *table, const json_t *x, const json_t *y);

/* Those of the columns in which the rows differ. */
json_t *columns_varying(const json_t *columns, const json_t *rows);

/* Those of the parameters but `x` and `y`. */
json_t *parameters_varying(const json_t *table, const json_t *x, const json_t *y,
			   const json_t *rows);

/* The columns for people: those in which some row says something, less a list's shared ones. */
json_t *columns_shown(const json_t *table);

/* Those shared parameters, "GPU 0, Size 4 GiB", or NULL. The caller frees it. */
char *columns_shared(const json_t *table);

/* The rows that have failed, or with false the others. */
json_t *rows_failed(const json_t *rows, bool failed);

/* By their numbers in a column, or with NULL the gravest first. Ties keep their order. */
json_t *rows_sorted(const json_t *rows, const json_t *column);

/* The title, or the name of a table that has none. The caller frees it. */
char *table_title(const json_t *table);

/* A shallow copy of an object. */
json_t *copy_of(const json_t *object);

/* A shallow copy of the table, with the first `most` of these rows. */
json_t *table_with(const json_t *table, const json_t *rows, size_t most);

/* A list of lists of the rows that agree in these columns, in the order of first use. */
json_t *group_rows(const json_t *columns, const json_t *rows);

/* The same, for one or two keys. `second` may be NULL. */
json_t *group_rows_by(const json_t *rows, const char *key, const char *second);

/* The row's values in few words: "GPU 1, push, duplex, 4 MiB". The caller frees it. */
char *group_label(const json_t *columns, const json_t *row);

static inline json_t *first_of(const json_t *list)
{
	return json_array_get(list, 0);
}
