/* The rows of one table, in aligned columns for a terminal. */
#pragma once

#include "render/render.h"
#include "render/view.h"

void grid_print(const json_t *table, const struct view *view, const struct canvas *canvas);
