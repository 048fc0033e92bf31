/* One rectangle for the whole report: a "table" field, and then every table's columns. */
#include <string.h>

#include "base/alloc.h"
#include "render/cell.h"
#include "render/render.h"

static void write_field(FILE *out, const json_t *value)
{
	autofree char *text = cell_exact(value);
	/* A spreadsheet would run text that starts like a formula. The apostrophe stops it. */
	const char *start = text + strspn(text, " ");
	bool formula = !json_is_number(value) && *start && strchr("=+-@", *start);
	bool quoted = strpbrk(text, "\",;") != NULL;

	if (quoted)
		fputc('"', out);
	if (formula)
		fputc('\'', out);
	for (const char *p = text; *p; p++) {
		if (*p == '"')
			fputc('"', out);
		fputc(*p, out);
	}
	if (quoted)
		fputc('"', out);
}

/* Every column key once, in the order of first use. */
static json_t *all_keys(const json_t *report)
{
	json_auto_t *seen = json_object();
	json_t *keys = json_array();

	json_each(table, get(report, "tables"))
		json_each(column, get(table, "columns"))
			if (number_for(seen, get_text(column, "key"), json_array_size(keys)) ==
			    json_array_size(keys))
				json_array_append(keys, get(column, "key"));
	return keys;
}

static void render_csv(const json_t *report, const struct canvas *canvas)
{
	json_auto_t *keys = all_keys(report);
	FILE *out = canvas->out;

	fputs("table", out);
	json_each(key, keys) {
		fputc(',', out);
		write_field(out, key);
	}
	fputc('\n', out);
	json_each(table, get(report, "tables"))
		json_each(row, get(table, "rows")) {
			write_field(out, get(table, "name"));
			json_each(key, keys) {
				fputc(',', out);
				write_field(out, get(row, json_string_value(key)));
			}
			fputc('\n', out);
		}
}

const struct format format_csv = {
	.name = "csv",
	.extension = "csv",
	.render = render_csv,
};
