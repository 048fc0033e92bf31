#include "render/grid.h"

#include <libsmartcols.h>
#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "render/cell.h"

#define BAR_WIDTH 20
#define DEPTH_LIMIT 32

#define autogrid scoped(grid_free_indirect)

static void grid_free_indirect(struct libscols_table **grid)
{
	scols_unref_table(*grid);
}

/* The same bytes on any terminal and in any locale, so that a saved report prints as it first did.
 */
static struct libscols_table *grid_new(const struct canvas *canvas)
{
	struct libscols_table *grid = allocated(scols_new_table());

	scols_table_set_termforce(grid, SCOLS_TERMFORCE_NEVER);
	scols_table_enable_ascii(grid, 1);
	scols_table_enable_noencoding(grid, 1);
	scols_table_enable_colors(grid, canvas->colour);
	scols_table_set_column_separator(grid, "  ");
	return grid;
}

/* libsmartcols pads empty cells at the end of a line. */
static void print_trimmed(struct libscols_table *grid, FILE *out)
{
	autofree char *text = NULL;

	scols_print_table_to_string(grid, &text);

	char *rest = text;

	for (const char *line; (line = strsep(&rest, "\n"));) {
		size_t length = strlen(line);

		while (length && line[length - 1] == ' ')
			length--;
		if (length || rest)
			fprintf(out, "%.*s\n", (int)length, line);
	}
}

/* Takes over `text`. */
static struct libscols_cell *set_cell(struct libscols_line *line, size_t index, char *text)
{
	scols_line_refer_data(line, index, text);
	return scols_line_get_cell(line, index);
}

static const char *colour_of(const char *word)
{
	static const struct {
		const char *word;
		const char *colour;
	} colours[] = {
		{ "pass", "green" },    { "skipped", "brown" }, { "warn", "brown" },
		{ "unknown", "brown" }, { "corrupt", "red" },   { "timeout", "red" },
		{ "error", "red" },     { "fail", "red" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(colours); i++)
		if (!strcmp(word, colours[i].word))
			return colours[i].colour;
	return NULL;
}

static char *bar(double percent)
{
	char *text = xcalloc(BAR_WIDTH + 1, 1);

	if (!isnan(percent)) {
		memset(text, '.', BAR_WIDTH);
		memset(text, '#', (size_t)lround(fmin(fmax(percent, 0), 100) * BAR_WIDTH / 100));
	}
	return text;
}

static bool is_numeric(const json_t *column, const json_t *rows)
{
	json_each(row, rows)
		if (!isnan(get_number(row, get_text(column, "key"))))
			return true;
	return false;
}

/* Only a table's first column can be a tree. */
static bool is_tree(const json_t *column, size_t index)
{
	return index == 0 && has_text(column, "style", "tree");
}

static void add_columns(struct libscols_table *grid, const struct view *view, const json_t *rows)
{
	json_each(column, view->columns) {
		autofree char *heading = view_heading(column);
		int flags = is_tree(column, column_index) ? SCOLS_FL_TREE
			    : is_numeric(column, rows)    ? SCOLS_FL_RIGHT
							  : 0;

		allocated(scols_table_new_column(grid, heading, 0, flags));
		if (has_text(column, "style", "bar"))
			allocated(scols_table_new_column(grid, " ", 0, 0));
	}
}

/* The branch that the previous row hangs on. Rows come in tree order. */
struct branch {
	const json_t *path;
	struct libscols_line *lines[DEPTH_LIMIT];
};

/* Adds the lines of a path that the previous row did not have, and returns the last. */
static struct libscols_line *grow(struct libscols_table *grid, struct branch *branch,
				  const json_t *path)
{
	size_t length = json_array_size(path) < DEPTH_LIMIT ? json_array_size(path) : DEPTH_LIMIT;
	size_t depth = 0;

	if (!length)
		return allocated(scols_table_new_line(grid, NULL));
	while (depth + 1 < length &&
	       json_equal(json_array_get(path, depth), json_array_get(branch->path, depth)))
		depth++;
	for (; depth < length; depth++) {
		branch->lines[depth] = allocated(
			scols_table_new_line(grid, depth ? branch->lines[depth - 1] : NULL));
		set_cell(branch->lines[depth], 0, cell_display(NULL, json_array_get(path, depth)));
	}
	branch->path = path;
	return branch->lines[length - 1];
}

static void add_row(struct libscols_table *grid, struct branch *branch, const struct view *view,
		    const json_t *row)
{
	const json_t *first = json_array_get(view->columns, 0);
	struct libscols_line *line =
		grow(grid, branch, is_tree(first, 0) ? get(row, get_text(first, "key")) : NULL);
	size_t index = 0;

	json_each(column, view->columns) {
		const char *key = get_text(column, "key");

		if (!is_tree(column, column_index))
			scols_cell_set_color(set_cell(line, index, view_cell(view, column, row)),
					     colour_of(get_text(row, key)));
		index++;
		if (has_text(column, "style", "bar"))
			scols_cell_set_color(set_cell(line, index++, bar(get_number(row, key))),
					     "cyan");
	}
}

static void print_rows(const json_t *rows, const struct view *view, const struct canvas *canvas)
{
	autogrid struct libscols_table *grid = grid_new(canvas);
	struct branch branch = { 0 };

	add_columns(grid, view, rows);
	json_each(row, rows)
		add_row(grid, &branch, view, row);
	print_trimmed(grid, canvas->out);
}

static void print_record(const json_t *row, const struct view *view, const struct canvas *canvas)
{
	autogrid struct libscols_table *grid = grid_new(canvas);

	scols_table_enable_noheadings(grid, 1);
	allocated(scols_table_new_column(grid, "heading", 0, 0));
	allocated(scols_table_new_column(grid, "value", 0, 0));
	json_each(column, view->columns) {
		struct libscols_line *line = allocated(scols_table_new_line(grid, NULL));

		set_cell(line, 0, cell_display(NULL, get(column, "heading")));
		set_cell(line, 1,
			 *cell_unit(column) ? view_quantity(column, row)
					    : view_cell(view, column, row));
	}
	print_trimmed(grid, canvas->out);
}

void grid_print(const json_t *table, const struct view *view, const struct canvas *canvas)
{
	if (!json_array_size(view->columns))
		return;
	if (!has_text(table, "layout", "records")) {
		print_rows(get(table, "rows"), view, canvas);
		return;
	}
	json_each(row, get(table, "rows")) {
		fputs(row_index ? "\n" : "", canvas->out);
		print_record(row, view, canvas);
	}
}
