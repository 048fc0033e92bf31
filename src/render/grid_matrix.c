/* Matrices for a terminal. A letter after a number points to a line with the rest of its row. */
#include <math.h>
#include <string.h>

#include "render/cell.h"
#include "render/grid.h"
#include "render/group.h"
#include "render/matrix.h"
#include "render/prose.h"
#include "render/sheet.h"

/* Sixteen columns with a few failures should stay in one piece. */
#define BAND_WIDTH 120
#define MARKS " abcdefghijklmnopqrstuvwxyz"

struct printing {
	const struct canvas *canvas;
	const struct view *view;
	const struct matrices *matrices;
	const struct matrix *matrix;
	json_t *texts; /* the columns of words and counts that the cells have no room for */
	json_t *kinds; /* the measured rows, grouped by those; the largest group is first */
};

static json_t *text_columns(const struct view *view, const json_t *rows)
{
	json_t *texts = json_array();

	json_each(column, view->columns)
		if (has_text(column, "role", "info") && !has_text(column, "key", "status") &&
		    (!get(column, "unit") || !has_numbers(column, rows)))
			json_array_append(texts, column);
	return texts;
}

static json_t *kinds_of(const json_t *texts, const json_t *rows)
{
	json_auto_t *measured = json_array();

	json_each(row, rows)
		if (!row_has_failed(row))
			json_array_append(measured, row);

	json_t *kinds = group_rows(texts, measured);

	json_each(kind, kinds) {
		if (json_array_size(kind) > json_array_size(json_array_get(kinds, 0))) {
			json_array_insert(kinds, 0, kind);
			json_array_remove(kinds, kind_index + 1);
		}
	}
	return kinds;
}

static char mark_at(size_t index)
{
	return (char)(index < strlen(MARKS) ? MARKS[index] : '*');
}

static char mark_of(const struct printing *p, const json_t *row)
{
	size_t index = 0;

	for (; index < strlen(MARKS) && index < json_array_size(p->kinds); index++)
		if (list_has(json_array_get(p->kinds, index), row))
			break;
	return mark_at(index);
}

/* Takes over `text`. If any cell has a letter, all get that much room, so that digits align. */
static char *marked(const struct printing *p, char *text, char mark)
{
	autofree char *bare = text;

	return json_array_size(p->kinds) > 1 ? xasprintf("%s%c", bare, mark) : xstrdup(bare);
}

static char *cell_text(const struct printing *p, const json_t *metric, const json_t *row)
{
	if (!row)
		return marked(p, xstrdup("."), ' ');
	if (row_has_failed(row))
		return marked(p, view_status(p->view, row), ' ');
	return marked(p, matrix_number(p->matrix, metric, row), mark_of(p, row));
}

static char *side_text(const json_t *column, const json_t *row)
{
	return cell_display(column, value_in(column, row));
}

static void print_band(const struct printing *p, const json_t *metric, size_t first, size_t end)
{
	const struct matrix *matrix = p->matrix;
	autosheet struct libscols_table *sheet =
		sheet_new(p->canvas, matrix->width > MATRIX_NARROW ? " " : "  ");

	for (size_t x = first; x <= end; x++)
		sheet_add_column(sheet, SCOLS_FL_RIGHT);

	struct libscols_line *line = sheet_add_line(sheet);

	sheet_set(line, 0, view_name(p->matrices->y), NULL);
	for (size_t x = first; x < end; x++)
		sheet_set(line, 1 + x - first,
			  marked(p, side_text(p->matrices->x, matrix->across[x]), ' '), NULL);
	for (size_t y = 0; y < matrix->height; y++) {
		line = sheet_add_line(sheet);
		sheet_set(line, 0, side_text(p->matrices->y, matrix->down[y]), NULL);
		for (size_t x = first; x < end; x++)
			sheet_set(line, 1 + x - first, cell_text(p, metric, matrix->cells[y][x]),
				  sheet_colour(get_text(matrix->cells[y][x], "status")));
	}
	sheet_print(sheet, p->canvas->out);
}

static size_t count_bands(const struct printing *p, const json_t *metric)
{
	size_t total = 0;

	for (size_t x = 0; x < p->matrix->width; x++) {
		size_t widest = 0;

		for (size_t y = 0; y < p->matrix->height; y++) {
			autofree char *text = cell_text(p, metric, p->matrix->cells[y][x]);

			widest = strlen(text) > widest ? strlen(text) : widest;
		}
		total += widest + 1;
	}
	return 1 + total / BAND_WIDTH;
}

static void print_metric(const struct printing *p, const json_t *metric)
{
	autofree char *across = view_name(p->matrices->x);
	autofree char *what = phrase_add(xstrdup(p->matrix->label), view_heading(metric));
	autofree char *title = xasprintf("%s (%s across)", what, across);
	size_t width = p->matrix->width;
	size_t step = 1 + (width - 1) / count_bands(p, metric);

	fputc('\n', p->canvas->out);
	prose_print(p->canvas->out, 0, title);
	for (size_t first = 0; first < width; first += step)
		print_band(p, metric, first, first + step < width ? first + step : width);
}

/* "Of peak 81.0% to 82.4%" */
static char *range_of(const json_t *column, const json_t *rows)
{
	const json_t *least = NULL;
	const json_t *most = NULL;

	json_each(row, rows) {
		double number = number_in(column, row);

		least = isnan(number) || number_in(column, least) <= number ? least : row;
		most = isnan(number) || number_in(column, most) >= number ? most : row;
	}
	if (!least)
		return xstrdup("");

	autofree char *name = view_name(column);
	autofree char *from = view_quantity(column, least);
	autofree char *to = view_quantity(column, most);

	return strcmp(from, to) != 0 ? xasprintf("%s %s to %s", name, from, to)
				     : xasprintf("%s %s", name, to);
}

static void print_kind(const struct printing *p, const json_t *metrics, size_t index)
{
	const json_t *rows = json_array_get(p->kinds, index);
	autofree char *text = group_label(p->texts, json_array_get(rows, 0));

	json_each(column, p->view->columns)
		if (!has_text(column, "role", "parameter") && !list_has(metrics, column) &&
		    !list_has(p->texts, column))
			text = phrase_add(text, range_of(column, rows));

	autofree char *line = index ? xasprintf("%c: %s", mark_at(index), text)
			      : json_array_size(p->kinds) > 1 ? xasprintf("Unmarked: %s", text)
							      : xstrdup(text);

	if (*line)
		prose_print(p->canvas->out, 2, line);
}

bool grid_print_matrices(const json_t *table, const struct view *view, const struct canvas *canvas)
{
	scoped(matrices_free) struct matrices matrices = matrices_of(table, table_chart(table, 0));

	if (!json_array_size(matrices.groups))
		return false;
	json_each(group, matrices.groups) {
		scoped(matrix_free) struct matrix *matrix = matrix_new(&matrices, group);
		json_auto_t *metrics = matrix_metrics(&matrices, matrix, table);
		json_auto_t *texts = text_columns(view, matrix->rows);
		json_auto_t *kinds = kinds_of(texts, matrix->rows);
		struct printing printing = { .canvas = canvas,
					     .view = view,
					     .matrices = &matrices,
					     .matrix = matrix,
					     .texts = texts,
					     .kinds = kinds };

		json_each(metric, metrics)
			print_metric(&printing, metric);
		for (size_t i = 0; i < json_array_size(kinds); i++)
			print_kind(&printing, metrics, i);
	}
	if (json_array_size(matrices.strays) || json_array_size(view->reasons))
		fputc('\n', canvas->out);
	grid_print(matrices.strays, view, canvas);
	return true;
}
