/* A table's header, and the rows that fit it. */
#pragma once

#include "logs/formats.h"

struct columns {
	const struct log_format *format; /* NULL outside a table */
	size_t prefix;                   /* the words before the first column */
	size_t count;
	const struct heading *headings[WORD_LIMIT]; /* NULL for a column that is not read */
	size_t blank;                               /* the format's; 0 for none */
	const char *unit;
};

struct log_row {
	struct figure figure; /* the batch is 0 if no column has it */
	double bus_gbps;      /* NAN for the same reason */
	bool has_wrong_data;  /* also of a spoiled row */
};

enum row_kind {
	ROW_NONE,     /* some other line */
	ROW_SPOILED,  /* it starts like a row, but is none */
	ROW_ZERO,     /* no size, or no rate */
	ROW_MEASURED, /* the only kind that has a figure */
};

/* Whether the words are a header of that format. If not, `columns` is left as it was. */
bool columns_find(struct columns *columns, const struct log_format *format,
		  const struct words *words);

/* Whether the words are the header of some other table that starts with the same column. */
bool columns_end_at(const struct columns *columns, const struct words *words);

/* Uses up the words. `stated_bytes` is the size in the table's title, or NAN. */
enum row_kind columns_read(const struct columns *columns, struct words *words, double stated_bytes,
			   struct log_row *row);
