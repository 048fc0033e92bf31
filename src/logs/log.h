/* The tables that were found, each once, and what was left out. */
#pragma once

#include "logs/source.h"

#define LOG_TABLE_LIMIT 1024
#define LOG_FIGURE_LIMIT 16384

/* Lines of some kind, and where the first is. */
struct omission {
	size_t count;
	const char *file;
	size_t line;
};

/* Start it zeroed. Each source is sorted by batch and then by size, and has no pair twice. */
struct log {
	struct log_table *sources;
	size_t count;
	size_t figures;
	struct omission zeros;   /* rows with no size or no rate */
	struct omission spoiled; /* rows that could not be read */
	struct omission repeats; /* tables that are copies of earlier ones */
	struct omission excess;  /* where the limit on tables or figures ended the reading */
};

/* For qsort(): by batch, and then by size. */
int figure_compare(const void *left, const void *right);

void omission_add(struct omission *omission, const char *file, size_t line);

/* Keeps the source sorted. Of a size that comes again, the slower rate stays. */
void source_add_figure(struct log_table *source, struct figure figure);

/*
 * Runs of one size each, as a loop in a script makes them, are gathered into one source. If the log
 * takes the table's figures, it leaves NULL in their place.
 */
void log_add_table(struct log *log, struct log_table *table);

/* Adds a source with no tool. Its figures stay in their order, and may repeat a size. */
void log_add_typed(struct log *log, const struct figure *figures, size_t count);

/* Adds a source for a file that its run left empty. */
void log_add_dead(struct log *log, const char *file);

void log_free(struct log *log);
