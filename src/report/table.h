/* Tables describe themselves in the report, so that no renderer knows an experiment. */
#pragma once

#include "report/value.h"

enum role {
	ROLE_INFO,
	ROLE_PARAMETER, /* together, these say what a row measured */
	ROLE_METRIC,
};

enum better {
	BETTER_NEITHER,
	BETTER_HIGHER,
	BETTER_LOWER,
};

enum style {
	STYLE_PLAIN,
	STYLE_SIZE,       /* bytes, in a binary unit */
	STYLE_ROUGH_SIZE, /* the same to three digits */
	STYLE_OFFSET,     /* bytes, as "+1"; zero is left blank */
	STYLE_BAR,        /* a percentage, with a bar beside it */
	STYLE_COMMAND,    /* for a shell, so never broken into lines */
	STYLE_LINES,      /* in a record, each part between LINE_BREAKs gets a line */
	STYLE_TREE, /* an array of names from a root down; rows share the start of their paths */
};

#define LINE_BREAK " | "

struct column {
	const char *key;
	const char *heading; /* without one, only machine-readable formats have the column */
	const char *unit;
	enum role role;
	enum better better;
	enum style style;
	unsigned decimals;
};

enum layout {
	LAYOUT_GRID,
	LAYOUT_RECORDS, /* each row as a list of headings and values */
};

enum chart_kind {
	CHART_NONE,
	CHART_BARS,   /* a bar of `value` for each row */
	CHART_LINES,  /* `value` against `x`, a line for each mix of the other parameters */
	CHART_MATRIX, /* `value` by `x` and `y`, a matrix for each mix of the other parameters */
	CHART_DISTRIBUTION, /* how `value` is spread, for each `y`; `x` names a row that stands out
			     */
};

#define CHART_LIMIT 4

/* How to draw a table. The texts are keys of its columns. */
struct chart {
	enum chart_kind kind;
	const char *value;
	const char *x;
	const char *y;
	bool log_x;
	/* The limit to draw beside the values: a key of the rows or, failing that, of their GPUs.
	 */
	const char *ceiling;
	const struct chart *next; /* another of the same rows, up to CHART_LIMIT in all */
};

struct table {
	const char *name;
	const char *title;
	enum layout layout;
	const struct column *columns; /* ends with a NULL key */
	struct chart chart;
	bool summarised; /* by other tables, so a terminal may cut it to each GPU's best row */
};

/* clang-format off */
#define COLUMN_GPU { .key = "gpu", .heading = "GPU", .role = ROLE_PARAMETER }
#define COLUMNS_OUTCOME \
	{ .key = "status", .heading = "Status" }, { .key = "reason" }, { .key = "error_source" }, \
	{ .key = "error_code" }
/* clang-format on */

/* The table as a report has it, with no rows yet. */
json_t *table_describe(const struct table *table);

/* A chart of a table in a report. No text of it is NULL, and any may name no column. */
struct chart table_chart(const json_t *table, size_t index);

/* Appends a copy of `row` that has every column, in order. Returns the table's copy. */
json_t *table_append(json_t *table, const json_t *row);

/* Sets the members of COLUMNS_OUTCOME. */
void row_set_outcome(json_t *row, const struct error *outcome);

/* The reverse. A status that is missing or means nothing is an error. */
struct error row_outcome(const json_t *row);

/* "GPU 3" or "GPUs 0-2, 5", of rows or notes; "" if none has a "gpu". The caller frees it. */
char *rows_name_gpus(const json_t *rows);

/* A new row with those members of `row`. The keys end with NULL. */
json_t *row_pick(const json_t *row, const char *const *keys);

/*
 * An array of arrays: the rows that agree in all the keys, in the order in which they first come.
 * The caller releases it.
 */
json_t *rows_group(const json_t *rows, const char *const *keys);

bool row_is_ok(const json_t *row);

/* Not the opposite: a row that was derived from others has no status. */
bool row_has_failed(const json_t *row);

/* Whether the driver did the work, which is what other methods are compared with. */
bool row_is_baseline(const json_t *row);
