/* The tables that other tools print. */
#pragma once

#include "logs/source.h"
#include "logs/words.h"

#define TITLE_LIMIT 3

enum log_field {
	FIELD_NONE, /* a number that is not read */
	FIELD_BYTES,
	FIELD_BATCH,
	FIELD_RATE,
	FIELD_MICROSECONDS, /* of one transfer; where there is one, it gives the rate */
	FIELD_BUS_RATE,
	FIELD_MESSAGE_RATE, /* with the rate, this gives the size where no column has it */
	FIELD_MESSAGE_TIME,
	FIELD_WRONG,
	FIELD_WORD, /* is not read, but tells a row from any other line of numbers */
	FIELD_COUNT,
};

/* A name that is listed several times stands for its columns in turn. */
struct heading {
	const char *name;
	enum log_field field;
	bool is_first;    /* what comes before it in the header is a timestamp or a rank */
	double bytes;     /* a second, in the unit of a rate */
	const char *unit; /* for the reader: the column that gives the rate, and what it means */
};

/* What it means if a title has this text. */
struct clue {
	const char *text;
	const char *tool;
	const char *detail;
	bool both_ways; /* the rates add two directions */
	bool is_local;  /* they add the reads and the writes of a copy within a GPU */
	bool is_pairwise;
};

/* The texts are looked for in lines as line_clean() leaves them. Arrays end with a NULL text. */
struct log_format {
	const char *tool;
	const char *header; /* a text that every header has, and no row unless `is_inline` */
	const struct heading *headings;
	const char *blank; /* a column of words that a row may leave empty */
	bool at_commas;
	bool is_inline;  /* each row has the names beside its numbers, and is its own title */
	bool is_spaced;  /* headings have spaces in them */
	bool is_ragged;  /* a row may have more words than the header */
	bool is_titled;  /* the header is this tool's only after one of its titles */
	bool is_latency; /* one message is in flight at a time */
	bool is_running; /* rows show the progress of one run, and the last counts */
	uint64_t full_bytes;

	/* Lines with these texts describe the table. Each voids the later ones. */
	const char *titles[TITLE_LIMIT];
	const struct clue *clues;
	const char *detail;  /* in a title; what follows the last colon describes the test */
	const char *bytes;   /* in a title, before the size */
	const char *devices; /* before the number of GPUs whose rates are added */
	const char *threads; /* the same, for threads that share a link */
	const char *check;   /* in a line after the rows, with FAILED if the data was wrong */

	/* Gives a row the header's columns, where the tool leaves some out. May be NULL. */
	void (*mend)(struct words *row);
};

#define LOG_FORMAT_COUNT 11

extern const struct log_format log_formats[LOG_FORMAT_COUNT];

/* For messages. */
extern const char log_tools[];
