#include "render/matrix.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "render/cell.h"
#include "render/group.h"

struct matrices matrices_of(const json_t *table, struct chart chart)
{
	struct matrices matrices = {
		.x = column_named(table, chart.x),
		.y = column_named(table, chart.y),
		.value = column_named(table, chart.value),
		.strays = json_array(),
	};
	json_auto_t *others = parameters_but(table, matrices.x, matrices.y);
	json_auto_t *placed = json_array();

	if (chart.kind != CHART_MATRIX || !matrices.value)
		return matrices;
	json_each(row, get(table, "rows")) {
		bool has_place = value_in(matrices.x, row) && value_in(matrices.y, row);

		json_array_append(has_place ? placed : matrices.strays, row);
	}
	matrices.telling = columns_varying(others, placed);
	matrices.groups = group_rows(matrices.telling, placed);
	return matrices;
}

void matrices_free(struct matrices *matrices)
{
	json_decref(matrices->telling);
	json_decref(matrices->groups);
	json_decref(matrices->strays);
}

/* Where the row is along a side, or `count` if it is not. */
static size_t find(const json_t *const *side, size_t count, const json_t *column, const json_t *row)
{
	size_t i = 0;

	while (i < count && !same_value(value_in(column, side[i]), value_in(column, row)))
		i++;
	return i;
}

static void insert(const json_t **side, size_t *count, const json_t *column, const json_t *row)
{
	size_t i = find(side, *count, column, row);

	if (i < *count || i == MATRIX_SIDE_LIMIT)
		return;
	for (; i > 0 && number_in(column, side[i - 1]) > number_in(column, row); i--)
		side[i] = side[i - 1];
	side[i] = row;
	++*count;
}

struct matrix *matrix_new(struct matrices *matrices, const json_t *group)
{
	struct matrix *matrix = xcalloc(1, sizeof(*matrix));

	matrix->rows = json_array();
	matrix->label = group_label(matrices->telling, json_array_get(group, 0));
	json_each(row, group) {
		insert(matrix->across, &matrix->width, matrices->x, row);
		insert(matrix->down, &matrix->height, matrices->y, row);
	}
	json_each(row, group) {
		size_t x = find(matrix->across, matrix->width, matrices->x, row);
		size_t y = find(matrix->down, matrix->height, matrices->y, row);
		bool vacant = x < matrix->width && y < matrix->height && !matrix->cells[y][x];

		if (vacant)
			matrix->cells[y][x] = row;
		json_array_append(vacant ? matrix->rows : matrices->strays, row);
	}
	return matrix;
}

void matrix_free(struct matrix **matrix)
{
	json_decref((*matrix)->rows);
	free((*matrix)->label);
	free(*matrix);
}

json_t *matrix_metrics(const struct matrices *matrices, const struct matrix *matrix,
		       const json_t *table)
{
	json_t *metrics = json_array();

	json_each(column, get(table, "columns")) {
		bool apart = has_text(column, "role", "metric") && get(column, "heading") &&
			     *cell_unit(column) &&
			     !has_text(column, "unit", get_text(matrices->value, "unit"));

		if ((column == matrices->value || apart) && has_numbers(column, matrix->rows))
			json_array_append(metrics, column);
	}
	if (!json_array_size(metrics))
		json_array_append(metrics, matrices->value);
	return metrics;
}

char *matrix_number(const struct matrix *matrix, const json_t *metric, const json_t *row)
{
	double number = number_in(metric, row);

	if (matrix->width > MATRIX_NARROW && *cell_unit(metric) && number >= 99.95 && number < 1e15)
		return xasprintf("%.0f", number);
	return cell_display(metric, value_in(metric, row));
}
