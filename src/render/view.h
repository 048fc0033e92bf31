/* What people see of a table: the columns that tell its rows apart, and one line for the rest. */
#pragma once

#include "report/report.h"

struct view {
	char *title;
	char *shared;    /* the parameters that every row has, "GPU 0, Size 4 GiB", or NULL */
	json_t *columns; /* to show */
	json_t *reasons; /* of the rows that failed, each once */
	json_t *numbers; /* of the reasons, counted from 1, by their text */
};

struct view view_of(const json_t *table);
void view_free(struct view *view);

/* A cell's text. A status is followed by the number of its reason. The caller frees it. */
char *view_cell(const struct view *view, const json_t *column, const json_t *row);

/* A cell's text in a record, where the heading has no unit. The caller frees it. */
char *view_field(const struct view *view, const json_t *column, const json_t *row);

/* "corrupt [2]". The caller frees it. */
char *view_status(const struct view *view, const json_t *row);

/* The heading, or the key of a column that has none. The caller frees it. */
char *view_name(const json_t *column);

/* The heading with its unit. The caller frees it. */
char *view_heading(const json_t *column);

/* A cell's text with its unit. The caller frees it. */
char *view_quantity(const json_t *column, const json_t *row);

enum tone {
	TONE_NONE,
	TONE_GOOD,
	TONE_DOUBT,
	TONE_BAD,
};

/* How a status or a verdict is coloured. */
enum tone tone_of(const char *word);
