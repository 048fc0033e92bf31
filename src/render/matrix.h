/* The rows of a table whose chart is a matrix, laid out for a terminal or a heat map. */
#pragma once

#include "report/table.h"

#define MATRIX_SIDE_LIMIT 64
/* With more columns than this, a matrix is wide. */
#define MATRIX_NARROW 8

struct matrix {
	json_t *rows; /* of the table, that have a cell */
	char *label;  /* the parameters that tell it from the table's other matrices */
	size_t width;
	size_t height;
	/* For each column and each line, in rising order, a row that has its `x` or `y`. */
	const json_t *across[MATRIX_SIDE_LIMIT];
	const json_t *down[MATRIX_SIDE_LIMIT];
	const json_t *cells[MATRIX_SIDE_LIMIT][MATRIX_SIDE_LIMIT]; /* by line, then column */
};

struct matrices {
	json_t *x; /* columns of the table */
	json_t *y;
	json_t *value;
	json_t *telling; /* the parameters in which the groups differ */
	json_t *groups;  /* a list of rows for each matrix; none if the table is no matrix */
	json_t *strays;  /* rows without a cell, which must be shown in some other way */
};

struct matrices matrices_of(const json_t *table, struct chart chart);
void matrices_free(struct matrices *matrices);

/* Lays out one of the groups. Rows that find their cell taken, or no room, join the strays. */
struct matrix *matrix_new(struct matrices *matrices, const json_t *group);
void matrix_free(struct matrix **matrix);

/*
 * A new list of the columns that each deserve a copy of the matrix: the chart's value, and the
 * metrics in other units, ratios aside. It is never empty.
 */
json_t *matrix_metrics(const struct matrices *matrices, const struct matrix *matrix,
		       const json_t *table);

/* A cell's number, in three digits if the matrix is wide. The caller frees it. */
char *matrix_number(const struct matrix *matrix, const json_t *metric, const json_t *row);
