/* The format "table": the report as a person reads it in a terminal, with the answer first. */
#include <libsmartcols.h>
#include <math.h>
#include <string.h>

#include "render/abridge.h"
#include "render/matrix.h"
#include "render/page.h"
#include "render/render.h"

#define PROSE_WIDTH 96
#define LIST_WIDTH 100
#define SUMMARY_LINES 60
#define FEWEST_ROWS 3
#define LABEL_LIMIT 48
#define SHORT_HEADING 7
#define DEPTH_LIMIT 32

#define BOLD "\033[1m"
#define PLAIN "\033[0m"

static const char *const colours[] = {
	[TONE_NONE] = NULL,        [TONE_PARTIAL] = "\033[36m", [TONE_GOOD] = "\033[32m",
	[TONE_DOUBT] = "\033[33m", [TONE_UNKNOWN] = "\033[35m", [TONE_BAD] = "\033[31m",
};

/* Ways to print a list, from the widest. The first that fits is used. */
static const struct fit {
	int bar_width;
	bool folded; /* headings take two lines */
} fits[] = { { 20, false }, { 20, true }, { 10, true }, { 0, true } };

enum manner {
	ORDINARY,
	HEADING,
	UNBROKEN,
};

/* Prints a label and then text, which is broken at spaces and kept `indent` from the edge. */
static void wrap(const struct canvas *canvas, const char *label, int indent, const char *words,
		 enum tone tone, enum manner manner)
{
	autofree char *start = text_printable(label);
	autofree char *text = text_printable(words);
	size_t room = manner == UNBROKEN ? SIZE_MAX - 1 : (size_t)(PROSE_WIDTH - indent);
	const char *colour = colours[tone] ? colours[tone] : "";
	bool bold = manner == HEADING;
	bool styled = canvas->colour && (*colour || bold);

	for (const char *rest = text; *rest; rest += *rest == ' ') {
		const char *end = rest + strnlen(rest, room + 1);

		if ((size_t)(end - rest) > room)
			end = memrchr(rest, ' ', room + 1);
		end = end ? end : strchrnul(rest, ' ');
		fprintf(canvas->out, "%-*s%s%s%.*s%s\n", indent, rest == text ? start : "",
			styled && bold ? BOLD : "", styled ? colour : "", (int)(end - rest), rest,
			styled ? PLAIN : "");
		rest = end;
	}
}

static void print_record(const struct sheet *sheet, const struct canvas *canvas)
{
	size_t indent = sheet->caption ? 2 : 0;

	for (size_t i = 0; i < sheet->count; i += 2) {
		const char *label = sheet->fields[i].text;
		size_t width = *label ? strlen(label) + (strchr(label, ':') ? 1 : 2) : 0;

		indent = width > indent && width < LABEL_LIMIT ? width : indent;
	}
	for (size_t i = 0; i < sheet->count; i += 2)
		wrap(canvas, sheet->fields[i].text, (int)indent, sheet->fields[i + 1].text,
		     sheet->fields[i + 1].tone, sheet->fields[i + 1].command ? UNBROKEN : ORDINARY);
}

static bool has_bar(const struct sheet *sheet, size_t x, const struct fit *fit)
{
	return fit->bar_width && has_text(sheet->fields[x].column, "style", "bar");
}

static char *bar(const struct field *field, int width)
{
	double percent = number_in(field->column, field->row);
	int full = (int)lround(fmin(fmax(percent, 0), 100) * width / 100);

	return xasprintf("%.*s%.*s", full, "####################",
			 isnan(percent) ? 0 : width - full, "....................");
}

/* A folded heading has its last word on the lower line, and the rest on the upper. */
static char *text_of(const struct field *field, const struct fit *fit, bool upper)
{
	bool folds = fit->folded && !field->row && strlen(field->text) > SHORT_HEADING;
	const char *space = folds ? strrchr(field->text, ' ') : NULL;

	if (upper)
		return xasprintf("%.*s", space ? (int)(space - field->text) : 0, field->text);
	return xstrdup(space ? space + 1 : field->text);
}

/* The branch of a tree that the previous row hangs on. Rows come in tree order. */
struct branch {
	const json_t *path;
	struct libscols_line *lines[DEPTH_LIMIT];
};

/* Adds the lines of a path that the previous row did not have, and returns the last. */
static struct libscols_line *grow(struct libscols_table *table, struct branch *branch,
				  const json_t *path)
{
	size_t length = json_array_size(path) < DEPTH_LIMIT ? json_array_size(path) : DEPTH_LIMIT;
	size_t depth = 0;

	while (depth + 1 < length &&
	       json_equal(json_array_get(path, depth), json_array_get(branch->path, depth)))
		depth++;
	for (; depth < length; depth++) {
		branch->lines[depth] = allocated(
			scols_table_new_line(table, depth ? branch->lines[depth - 1] : NULL));
		scols_line_refer_data(branch->lines[depth], 0,
				      cell_display(NULL, json_array_get(path, depth)));
	}
	branch->path = path;
	return branch->lines[length - 1];
}

static void add_line(struct libscols_table *table, struct branch *branch, const struct sheet *sheet,
		     const struct field *fields, const struct fit *fit, bool upper)
{
	const json_t *path = value_in(fields->column, fields->row);
	bool tree = has_text(fields->column, "style", "tree") && json_array_size(path);
	struct libscols_line *line =
		tree ? grow(table, branch, path) : allocated(scols_table_new_line(table, NULL));

	for (size_t x = tree, place = tree; x < sheet->width; x++) {
		scols_cell_set_color(scols_line_get_cell(line, place), colours[fields[x].tone]);
		scols_line_refer_data(line, place++, text_of(&fields[x], fit, upper));
		if (!has_bar(sheet, x, fit))
			continue;
		scols_cell_set_color(scols_line_get_cell(line, place), "cyan");
		scols_line_refer_data(line, place++, bar(&fields[x], fit->bar_width));
	}
}

/* libsmartcols, set up to give the same bytes on any terminal and in any locale. */
static char *aligned(const struct sheet *sheet, const struct fit *fit, bool colour)
{
	struct libscols_table *table = allocated(scols_new_table());
	struct branch branch = { 0 };
	char *text = NULL;

	scols_table_set_termforce(table, SCOLS_TERMFORCE_NEVER);
	scols_table_enable_ascii(table, 1);
	scols_table_enable_noencoding(table, 1);
	scols_table_enable_noheadings(table, 1);
	scols_table_enable_colors(table, colour);
	scols_table_set_column_separator(
		table, sheet->kind == SHEET_MATRIX && sheet->width > 9 ? " " : "  ");
	for (size_t x = 0; x < sheet->width; x++) {
		bool tree = !x && has_text(sheet->fields->column, "style", "tree");
		int flags = tree ? SCOLS_FL_TREE : sheet->fields[x].right ? SCOLS_FL_RIGHT : 0;

		allocated(scols_table_new_column(table, " ", 0, flags));
		if (has_bar(sheet, x, fit))
			allocated(scols_table_new_column(table, " ", 0, 0));
	}
	if (fit->folded)
		add_line(table, &branch, sheet, sheet->fields, fit, true);
	for (size_t i = 0; i < sheet->count; i += sheet->width)
		add_line(table, &branch, sheet, &sheet->fields[i], fit, false);
	scols_print_table_to_string(table, &text);
	scols_unref_table(table);
	return allocated(text);
}

/* Prints the lines without padding, unless `out` is NULL, and frees them. Returns the width. */
static size_t print_trimmed(char *text, FILE *out)
{
	char *rest = text;
	size_t widest = 0;

	for (const char *line; (line = strsep(&rest, "\n"));) {
		size_t length = strlen(line);

		while (length && line[length - 1] == ' ')
			length--;
		widest = length > widest ? length : widest;
		if (out && length)
			fprintf(out, "%.*s\n", (int)length, line);
	}
	free(text);
	return widest;
}

static void print_sheet(const struct sheet *sheet, const struct canvas *canvas)
{
	const struct fit *fit = fits;

	if (sheet->caption)
		wrap(canvas, "", 0, sheet->caption, sheet->tone, sheet->tone ? HEADING : ORDINARY);
	while (sheet->kind == SHEET_LIST && fit + 1 < fits + ARRAY_SIZE(fits) &&
	       print_trimmed(aligned(sheet, fit, false), NULL) > LIST_WIDTH)
		fit++;
	if (sheet->kind == SHEET_RECORD)
		print_record(sheet, canvas);
	else
		print_trimmed(aligned(sheet, fit, canvas->colour), canvas->out);
	json_each(footnote, sheet->footnotes)
		wrap(canvas, "", 2, json_string_value(footnote), TONE_NONE, ORDINARY);
}

static void print_table(const json_t *table, const struct canvas *canvas)
{
	autosheets struct sheets sheets = { 0 };
	json_auto_t *rest = matrix_add_rates(&sheets, table, table_chart(table, 0), false);
	autofree char *title = table_title(table);
	autofree char *shared = columns_shared(table);
	autofree char *heading = shared ? xasprintf("%s (%s)", title, shared) : xstrdup(title);

	sheets_add_rows(&sheets, table, rest);
	fputc('\n', canvas->out);
	wrap(canvas, "", 0, heading, TONE_NONE, HEADING);
	for (size_t i = 0; i < sheets.count; i++) {
		fputs(i || sheets.items[i].caption ? "\n" : "", canvas->out);
		print_sheet(&sheets.items[i], canvas);
	}
}

/* Errors are left to standard error. */
static void print_report(const json_t *whole, const json_t *report, const struct canvas *canvas)
{
	scoped(page_free) struct page page =
		page_of(whole, report, canvas->details ? PAGE_DETAILED : PAGE_PLAIN);

	array_each(section, page.sections, page.count) {
		if (section->table)
			print_table(section->table, canvas);
		if (section->kind == SECTION_REMARKS && section->sheets.count)
			fputc('\n', canvas->out);
		array_each(sheet, section->sheets.items, section->sheets.count) {
			if (section->kind == SECTION_REMARKS)
				wrap(canvas, "Note:", (int)strlen("Note: "), sheet->caption,
				     TONE_NONE, ORDINARY);
			else if (section->kind != SECTION_ERRORS)
				print_sheet(sheet, canvas);
			fputs(section->kind == SECTION_ANSWER ? "\n" : "", canvas->out);
		}
	}
}

/* Takes fewer and fewer rows of a report that has a summarised table, until it fits. */
static void render_terminal(const json_t *report, const struct canvas *canvas)
{
	const bool summarised =
		list_find(table, get(report, "tables"), get_flag(table, "summarised"));

	if (canvas->details) {
		print_report(report, report, canvas);
		return;
	}
	for (size_t most = SUMMARY_LINES;; most = most * 5 / 6) {
		json_auto_t *abridged = abridge_report(report, most);
		scoped(contents_free) struct contents text = { 0 };
		struct canvas draft = { .out = allocated(open_memstream(&text.data, &text.size)),
					.colour = canvas->colour };
		size_t lines = 0;

		print_report(report, abridged, &draft);
		allocated(fclose(draft.out) == 0 ? text.data : NULL);
		for (size_t i = 0; i < text.size; i++)
			lines += text.data[i] == '\n';
		if (!summarised || lines <= SUMMARY_LINES || most <= FEWEST_ROWS) {
			fputs(text.data, canvas->out);
			return;
		}
	}
}

const struct format format_table = {
	.name = "table",
	.extension = "txt",
	.render = render_terminal,
};
