#include "render/sheet.h"

#include <string.h>

/* Of one record. */
#define LINE_LIMIT 200

void sheets_free(struct sheets *sheets)
{
	for (size_t i = 0; i < sheets->count; i++) {
		struct sheet *sheet = &sheets->items[i];

		while (sheet->count)
			free(sheet->fields[--sheet->count].text);
		free(sheet->fields);
		free(sheet->caption);
		json_decref(sheet->footnotes);
		json_decref(sheet->numbers);
	}
	free(sheets->items);
}

struct sheet *sheets_add(struct sheets *sheets, enum sheet_kind kind, size_t width, char *caption)
{
	struct sheet sheet = {
		.kind = kind, .width = width, .footnotes = json_array(), .numbers = json_object()
	};

	sheet.caption = caption;
	array_append(sheets->items, sheets->count, sheet);
	return &sheets->items[sheets->count - 1];
}

void sheet_put(struct sheet *sheet, struct field field)
{
	array_append(sheet->fields, sheet->count, field);
}

void sheet_footnote(struct sheet *sheet, char *text)
{
	if (text && *text)
		json_array_append_new(sheet->footnotes, text_value(text));
	free(text);
}

char *sheet_status(struct sheet *sheet, const json_t *row, bool brief)
{
	autofree char *status = cell_display(NULL, get(row, "status"));
	autofree char *reason = xasprintf("%s%s%s", brief ? status : "", brief ? ": " : "",
					  get_text(row, "reason"));
	size_t next = json_object_size(sheet->numbers) + 1;

	if (!*reason)
		return xstrdup(status);

	size_t number = number_for(sheet->numbers, reason, next);

	if (number == next)
		sheet_footnote(sheet, xasprintf("[%zu] %s", number, reason));
	return brief ? xasprintf("[%zu]", number) : xasprintf("%s [%zu]", status, number);
}

static void put_cell(struct sheet *sheet, const json_t *column, const json_t *row, bool right)
{
	bool status = has_text(column, "key", "status");
	char *text = status                        ? sheet_status(sheet, row, false)
		     : sheet->kind == SHEET_RECORD ? cell_quantity(column, row)
						   : cell_display(column, value_in(column, row));

	sheet_put(sheet, (struct field){
				 .text = text,
				 .column = column,
				 .row = row,
				 .tone = status ? tone_of(get_text(row, "status"))
					 : has_text(column, "key", "verdict") ? row_tone(row)
									      : TONE_NONE,
				 .right = right,
				 .command = has_text(column, "style", "command"),
			 });
}

/* Moves all but the first part of the last field to lines of their own. */
static void break_lines(struct sheet *sheet)
{
	for (char *end; (end = strstr(sheet->fields[sheet->count - 1].text, LINE_BREAK));) {
		struct field next = sheet->fields[sheet->count - 1];

		next.text = xstrdup(end + strlen(LINE_BREAK));
		*end = '\0';
		sheet_put(sheet, (struct field){ .text = xstrdup("") });
		sheet_put(sheet, next);
		if (sheet->count >= 2 * (size_t)LINE_LIMIT)
			return;
	}
}

static void fill_record(struct sheet *sheet, const json_t *columns, const json_t *row)
{
	json_each(column, columns) {
		sheet_put(sheet, (struct field){ .text = column_name(column) });
		put_cell(sheet, column, row, false);
		if (has_text(column, "style", "lines"))
			break_lines(sheet);
	}
}

static void fill_list(struct sheet *sheet, const json_t *columns, const json_t *rows)
{
	json_each(column, columns)
		sheet_put(sheet, (struct field){ .text = column_heading(column),
						 .column = column,
						 .right = has_numbers(column, rows) ||
							  get(column, "unit") });
	json_each(row, rows)
		json_each(column, columns)
			put_cell(sheet, column, row, sheet->fields[column_index].right);
}

void sheets_add_rows(struct sheets *sheets, const json_t *table, const json_t *rows)
{
	json_auto_t *columns = columns_shown(table);

	if (!json_array_size(columns) || !json_array_size(rows))
		return;
	if (!has_text(table, "layout", "records"))
		fill_list(sheets_add(sheets, SHEET_LIST, json_array_size(columns), NULL), columns,
			  rows);
	else
		json_each(row, rows)
			fill_record(sheets_add(sheets, SHEET_RECORD, 2, NULL), columns, row);
}
