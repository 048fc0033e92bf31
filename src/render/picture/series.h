/* How the rows of a chart of lines are divided into lines, and the lines among panels. */
#pragma once

#include "render/picture/plot.h"

struct series {
	json_t *points;     /* the rows that have an `x` */
	json_t *references; /* measured rows that have none, which are levels to compare with */
	json_t *colouring;  /* the columns that tell a panel's lines apart */
	json_t *dividing;   /* those that tell the panels apart */
	json_t *colours; /* the points, grouped by each of the two; at most SERIES_LIMIT colours */
	json_t *panels;
};

struct series series_of(const struct plot *plot);
void series_free(struct series *series);
