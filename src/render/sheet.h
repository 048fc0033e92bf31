/* libsmartcols, set up to give the same bytes on any terminal and in any locale. */
#pragma once

#include <libsmartcols.h>

#include "base/alloc.h"
#include "render/render.h"

/* What lines are kept to, where that loses nothing. */
#define SHEET_WIDTH 100

#define autosheet scoped(sheet_free)

/* It has no headings: they are lines like any other. */
struct libscols_table *sheet_new(const struct canvas *canvas, const char *separator);
void sheet_free(struct libscols_table **sheet);

void sheet_add_column(struct libscols_table *sheet, int flags);
struct libscols_line *sheet_add_line(struct libscols_table *sheet);

/* Takes over `text`. `colour` may be NULL. */
void sheet_set(struct libscols_line *line, size_t index, char *text, const char *colour);

/* The colour for a status or a verdict, or NULL. */
const char *sheet_colour(const char *word);

void sheet_print(struct libscols_table *sheet, FILE *out);
