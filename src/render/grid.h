/* The rows of one table, aligned for a terminal. */
#pragma once

#include "render/render.h"
#include "render/view.h"

/* A line for each row. Headings fold and bars shrink if the lines would be too long. */
void grid_print(const json_t *rows, const struct view *view, const struct canvas *canvas);

/* A list of headings and values for each row. */
void grid_print_records(const json_t *rows, const struct view *view, const struct canvas *canvas);

/* As matrices. Returns false, having printed nothing, if the table's chart gives none. */
bool grid_print_matrices(const json_t *table, const struct view *view, const struct canvas *canvas);
