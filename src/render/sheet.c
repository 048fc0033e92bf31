#include "render/sheet.h"

#include <string.h>

#include "render/view.h"

struct libscols_table *sheet_new(const struct canvas *canvas, const char *separator)
{
	struct libscols_table *sheet = allocated(scols_new_table());

	scols_table_set_termforce(sheet, SCOLS_TERMFORCE_NEVER);
	scols_table_enable_ascii(sheet, 1);
	scols_table_enable_noencoding(sheet, 1);
	scols_table_enable_noheadings(sheet, 1);
	scols_table_enable_colors(sheet, canvas->colour);
	scols_table_set_column_separator(sheet, separator);
	return sheet;
}

void sheet_free(struct libscols_table **sheet)
{
	scols_unref_table(*sheet);
}

void sheet_add_column(struct libscols_table *sheet, int flags)
{
	allocated(scols_table_new_column(sheet, " ", 0, flags));
}

struct libscols_line *sheet_add_line(struct libscols_table *sheet)
{
	return allocated(scols_table_new_line(sheet, NULL));
}

void sheet_set(struct libscols_line *line, size_t index, char *text, const char *colour)
{
	scols_line_refer_data(line, index, text);
	scols_cell_set_color(scols_line_get_cell(line, index), colour);
}

const char *sheet_colour(const char *word)
{
	static const char *const colours[] = {
		[TONE_NONE] = NULL,
		[TONE_GOOD] = "green",
		[TONE_DOUBT] = "brown",
		[TONE_BAD] = "red",
	};

	return colours[tone_of(word)];
}

void sheet_print(struct libscols_table *sheet, FILE *out)
{
	autofree char *text = NULL;

	scols_print_table_to_string(sheet, &text);

	char *rest = text;

	/* libsmartcols pads empty cells at the end of a line. */
	for (const char *line; (line = strsep(&rest, "\n"));) {
		size_t length = strlen(line);

		while (length && line[length - 1] == ' ')
			length--;
		if (length || rest)
			fprintf(out, "%.*s\n", (int)length, line);
	}
}
