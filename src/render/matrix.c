#include "render/matrix.h"

#include <math.h>
#include <string.h>

#include "base/units.h"

#define SIDE_LIMIT 64
/* With more columns than this, fields are kept short. */
#define NARROW 8
/* A letter after a number points to a footnote with the rest of its row. */
#define MARKS " abcdefghijklmnopqrstuvwxyz*"

struct matrix {
	const json_t *x;
	const json_t *y;
	json_t *across; /* a row for each value of `x`, in rising order */
	json_t *lines;  /* the rows, grouped by `y` */
	json_t *words;  /* the columns of words and counts, which a field has no room for */
	json_t *kinds;  /* the measured rows, grouped by those; the largest group is first */
};

static void matrix_free(struct matrix *matrix)
{
	json_decref(matrix->across);
	json_decref(matrix->lines);
	json_decref(matrix->words);
	json_decref(matrix->kinds);
}

static struct matrix matrix_of(const json_t *rows, const json_t *x, const json_t *y)
{
	json_auto_t *by_x = rows_sorted(rows, x);
	json_auto_t *by_y = rows_sorted(rows, y);
	json_auto_t *columns = group_rows_by(by_x, get_text(x, "key"), NULL);
	struct matrix matrix = { .x = x,
				 .y = y,
				 .across = json_array(),
				 .lines = group_rows_by(by_y, get_text(y, "key"), NULL) };

	json_each(column, columns)
		json_array_append(matrix.across, first_of(column));
	return matrix;
}

/* The gravest row of a line that stands under `heading`, or NULL. */
static const json_t *row_at(const struct matrix *matrix, const json_t *line, const json_t *heading)
{
	const json_t *found = NULL;

	json_each(row, line)
		if (same_value(value_in(matrix->x, row), value_in(matrix->x, heading)) &&
		    (!found || row_tone(row) > row_tone(found)))
			found = row;
	return found;
}

static void find_kinds(struct matrix *matrix, const json_t *columns, const json_t *rows)
{
	json_auto_t *measured = rows_failed(rows, false);

	matrix->words =
		list_where(column, columns,
			   has_text(column, "role", "info") && !has_text(column, "key", "status") &&
				   (!get(column, "unit") || !has_numbers(column, rows)));
	matrix->kinds = group_rows(matrix->words, measured);
	json_each(kind, matrix->kinds) {
		if (json_array_size(kind) > json_array_size(first_of(matrix->kinds))) {
			json_array_insert(matrix->kinds, 0, kind);
			json_array_remove(matrix->kinds, kind_index + 1);
		}
	}
}

/* If any field has a letter, all get that much room, so that digits align. */
static void put_marked(struct sheet *sheet, const struct matrix *matrix, struct field field)
{
	autofree char *bare = field.text;
	size_t kind = 0;

	while (field.row && !row_has_failed(field.row) && MARKS[kind + 1] &&
	       !list_has(json_array_get(matrix->kinds, kind), field.row))
		kind++;
	field.text = xasprintf("%s%.*s", bare, json_array_size(matrix->kinds) > 1, &MARKS[kind]);
	field.right = true;
	sheet_put(sheet, field);
}

static char *rate_text(struct sheet *sheet, const json_t *metric, const json_t *row)
{
	bool wide = sheet->width > 1 + NARROW;
	double number = number_in(metric, row);

	if (row_has_failed(row))
		return sheet_status(sheet, row, wide);
	if (wide && *cell_unit(metric) && number >= 99.95 && number < 1e15)
		return xasprintf("%.0f", number);
	return row ? cell_display(metric, value_in(metric, row)) : xstrdup(".");
}

static void fill_rates(struct sheet *sheet, const struct matrix *matrix, const json_t *metric)
{
	sheet_put(sheet, (struct field){ .text = column_name(matrix->y), .right = true });
	json_each(heading, matrix->across)
		put_marked(sheet, matrix,
			   (struct field){
				   .text = cell_display(matrix->x, value_in(matrix->x, heading)) });
	json_each(line, matrix->lines) {
		char *name = cell_display(matrix->y, value_in(matrix->y, first_of(line)));

		sheet_put(sheet, (struct field){ .text = name, .right = true });
		json_each(heading, matrix->across) {
			const json_t *row = row_at(matrix, line, heading);

			put_marked(sheet, matrix,
				   (struct field){ .text = rate_text(sheet, metric, row),
						   .column = metric,
						   .row = row,
						   .tone = row_tone(row) });
		}
	}
}

/* "a: PCIe, Of peak 81.0-82.4%" */
static void explain_kinds(struct sheet *sheet, const struct matrix *matrix, const json_t *columns,
			  const json_t *metrics)
{
	json_each(rows, matrix->kinds) {
		autofree char *text = group_label(matrix->words, first_of(rows));
		char mark = MARKS[rows_index < strlen(MARKS) ? rows_index : strlen(MARKS) - 1];

		json_each(column, columns) {
			autofree char *name = column_heading(column);
			autofree char *range = cell_range(column, rows);

			if (range && !has_text(column, "role", "parameter") &&
			    !list_has(metrics, column) && !list_has(matrix->words, column))
				text_add(&text, ", ", "%s %s", name, range);
		}
		sheet_footnote(sheet, rows_index ? xasprintf("%c: %s", mark, text)
				      : json_array_size(matrix->kinds) > 1
					      ? xasprintf("Unmarked: %s", text)
					      : xstrdup(text));
	}
}

/* The chart's value gets a matrix, and so does each metric in another unit, ratios aside. */
static json_t *metrics_of(const json_t *columns, json_t *value, const json_t *rows)
{
	json_t *metrics = list_where(column, columns,
				     has_text(column, "role", "metric") && *cell_unit(column) &&
					     !has_text(column, "unit", get_text(value, "unit")) &&
					     has_numbers(column, rows));

	if (!json_array_size(metrics) || has_numbers(value, rows))
		json_array_insert(metrics, 0, value);
	return metrics;
}

/* False if the rows make too large a matrix. */
static bool add_rates(struct sheets *sheets, const json_t *table, struct chart chart,
		      const json_t *columns, const json_t *rows, const char *label)
{
	scoped(matrix_free) struct matrix matrix =
		matrix_of(rows, column_named(table, chart.x), column_named(table, chart.y));
	json_auto_t *metrics = metrics_of(columns, column_named(table, chart.value), rows);
	autofree char *across = column_name(matrix.x);
	size_t width = json_array_size(matrix.across);

	if (width > SIDE_LIMIT || json_array_size(matrix.lines) > SIDE_LIMIT)
		return false;
	find_kinds(&matrix, columns, rows);
	json_each(metric, metrics) {
		char *caption = xstrdup(label);

		text_take(&caption, ", ", column_heading(metric));
		text_add(&caption, "", " (%s across)", across);
		fill_rates(sheets_add(sheets, SHEET_MATRIX, 1 + width, caption), &matrix, metric);
	}
	explain_kinds(&sheets->items[sheets->count - 1], &matrix, columns, metrics);
	return true;
}

json_t *matrix_add_rates(struct sheets *sheets, const json_t *table, struct chart chart, bool bare)
{
	const json_t *x = column_named(table, chart.x);
	const json_t *y = column_named(table, chart.y);
	bool suits = chart.kind == CHART_MATRIX && column_named(table, chart.value);
	json_auto_t *columns = bare ? json_array() : columns_shown(table);
	json_auto_t *placed = json_array();
	json_t *strays = json_array();

	json_each(row, get(table, "rows"))
		json_array_append(suits && value_in(x, row) && value_in(y, row) ? placed : strays,
				  row);

	json_auto_t *telling = parameters_varying(table, x, y, placed);
	json_auto_t *groups = group_rows(telling, placed);

	json_each(group, groups) {
		autofree char *label = group_label(telling, first_of(group));
		json_auto_t *places = group_rows_by(group, chart.x, chart.y);
		json_auto_t *rows = json_array();

		json_each(place, places)
			json_each(row, place)
				json_array_append(row_index ? strays : rows, row);
		if (!add_rates(sheets, table, chart, columns, rows, label))
			json_array_extend(strays, rows);
	}
	return strays;
}

bool matrix_suits_verdicts(const json_t *table)
{
	const json_t *gpu = column_named(table, "gpu");
	json_auto_t *others = parameters_but(table, gpu, NULL);

	return gpu && column_named(table, "verdict") && json_array_size(others) == 1;
}

static char *figure(const json_t *row, const char *key)
{
	double number = get_number(row, key);

	return xstrdup(isnan(number) ? "" : format_number(number, 3).text);
}

/* "at least 87%" */
static char *limit_text(const json_t *row)
{
	autofree char *limit = figure(row, "limit");
	const char *unit = get_text(row, "unit");

	return xasprintf("%.20s %s%s%.20s%s", get_text(row, "bound"), limit,
			 strchr("%x", *unit) ? "" : " ", unit,
			 get_flag(row, "uncalibrated") ? ", uncalibrated" : "");
}

/* Its value, with its verdict and its own limit unless those go without saying. */
static char *verdict_text(const json_t *row, const json_t *usual)
{
	char *text = figure(row, "value");
	autofree char *limit = figure(row, "limit");

	if (row && (!*text || row_tone(row) != TONE_GOOD))
		text_take(&text, ", ", cell_display(NULL, get(row, "verdict")));
	if (*limit && !same_value(get(row, "limit"), get(usual, "limit")))
		text_add(&text, ", ", "limit %s", limit);
	return text;
}

static void put_verdicts(struct sheet *sheet, const struct matrix *matrix, const json_t *line)
{
	const json_t *usual = first_of(line);

	json_each(row, line)
		if (get(row, "limit") && (!get(usual, "limit") || row_tone(row) < row_tone(usual)))
			usual = row;
	sheet_put(sheet, (struct field){ .text = cell_quantity(matrix->y, usual) });
	if (sheet->kind == SHEET_MATRIX) {
		sheet_put(sheet, (struct field){ .text = cell_exact(get(usual, "meaning")) });
		sheet_put(sheet, (struct field){ .text = limit_text(usual) });
	}
	json_each(heading, matrix->across) {
		const json_t *row = row_at(matrix, line, heading);

		sheet_put(sheet, (struct field){ .text = verdict_text(row, usual),
						 .row = row,
						 .tone = row_tone(row),
						 .right = true });
	}
}

void matrix_add_verdicts(struct sheets *sheets, const json_t *table, size_t most)
{
	const json_t *gpu = column_named(table, "gpu");
	json_auto_t *others = parameters_but(table, gpu, NULL);
	scoped(matrix_free) struct matrix matrix =
		matrix_of(get(table, "rows"), gpu, first_of(others));
	size_t width = json_array_size(matrix.across);
	size_t height = json_array_size(matrix.lines);
	bool tiles = !column_named(table, "value");

	if (width > SIDE_LIMIT)
		return;

	struct sheet *sheet = sheets_add(sheets, tiles ? SHEET_TILES : SHEET_MATRIX,
					 width + (tiles ? 1 : 3), NULL);

	sheet_put(sheet, (struct field){ .text = column_name(tiles ? gpu : matrix.y) });
	if (!tiles) {
		sheet_put(sheet, (struct field){ .text = xstrdup("") });
		sheet_put(sheet, (struct field){ .text = xstrdup("Limit") });
	}
	json_each(heading, matrix.across) {
		char *name = !get(heading, "gpu") ? xstrdup(tiles ? "N" : "Node")
			     : tiles              ? cell_quantity(gpu, heading)
						  : xasprintf("GPU %g", get_number(heading, "gpu"));

		sheet_put(sheet, (struct field){ .text = name, .right = true });
	}
	for (size_t i = 0; i < height && i < most; i++)
		put_verdicts(sheet, &matrix, json_array_get(matrix.lines, i));
	sheet_footnote(sheet, xstrdup(tiles ? "X fails, ! has a warning, ? is unknown, and a plain "
					      "square passes. - passed less than a full check. N "
					      "is the node as a whole."
					    : "A blank does not apply, or was not judged."));
	if (height > most)
		sheet_footnote(sheet, xasprintf("These are the first %zu of %zu. JSON and CSV have "
						"every row.",
						most, height));
}
