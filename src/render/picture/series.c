#include "render/picture/series.h"

#include <math.h>

static size_t count_groups(const json_t *columns, const json_t *rows)
{
	json_auto_t *groups = group_rows(columns, rows);

	return json_array_size(groups);
}

/*
 * An `x` that is no parameter follows from one, as bytes in flight do from the blocks. The last
 * parameters then change along a line, and do not begin a new one.
 */
static json_t *line_columns(const struct plot *plot, const json_t *points)
{
	json_auto_t *others = parameters_but(plot->table, plot->x, NULL);
	json_t *columns = columns_varying(others, points);
	size_t count = json_array_size(columns);

	if (!has_text(plot->x, "role", "parameter") && count &&
	    count_groups(columns, points) == json_array_size(points))
		json_array_remove(columns, count - 1);
	return columns;
}

/* Words, such as methods, are what people compare: the last such column. Else the richest. */
static json_t *choose_colouring(const json_t *columns, const json_t *points)
{
	json_t *chosen = NULL;
	size_t best = 0;

	json_each(column, columns) {
		json_auto_t *groups = group_rows_by(column, points);
		size_t merit =
			has_numbers(column, points) ? json_array_size(groups) : SERIES_LIMIT + 1;

		if (json_array_size(groups) <= SERIES_LIMIT && merit >= best) {
			chosen = column;
			best = merit;
		}
	}
	return chosen;
}

struct series series_of(const struct plot *plot)
{
	struct series series = { .points = json_array(),
				 .references = json_array(),
				 .colouring = json_array(),
				 .dividing = json_array() };

	json_each(row, plot->rows) {
		if (!isnan(drawable(number_in(plot->x, row))))
			json_array_append(series.points, row);
		else if (!isnan(plot_value(plot, row)))
			json_array_append(series.references, row);
	}

	json_auto_t *columns = line_columns(plot, series.points);
	bool together = count_groups(columns, series.points) <= SERIES_LIMIT;
	const json_t *chosen = choose_colouring(columns, series.points);

	json_each(column, columns)
		json_array_append(together || column == chosen ? series.colouring : series.dividing,
				  column);
	series.colours = group_rows(series.colouring, series.points);
	series.panels = group_rows(series.dividing, series.points);
	return series;
}

void series_free(struct series *series)
{
	json_decref(series->points);
	json_decref(series->references);
	json_decref(series->colouring);
	json_decref(series->dividing);
	json_decref(series->colours);
	json_decref(series->panels);
}
