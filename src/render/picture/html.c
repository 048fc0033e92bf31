/* The format "html": one page that needs no other file and runs no script. */
#include "base/alloc.h"
#include "render/group.h"
#include "render/headline.h"
#include "render/picture/figure.h"
#include "render/picture/markup.h"
#include "render/prose.h"
#include "render/render.h"

/* A browser takes seconds over more rows than this. */
#define ROW_LIMIT 2000
/* Under a chart, a longer table is closed until the reader opens it. */
#define OPEN_ROWS 24

static const char head[] =
	"<!DOCTYPE html>\n<html lang=\"en\" class=\"paper\">\n<head>\n<meta charset=\"utf-8\">\n"
	"<meta http-equiv=\"Content-Security-Policy\" "
	"content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
	"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n";

static const char page_style[] =
	"html{background:currentColor}\n"
	"body{font:15px/1.45 Helvetica,Arial,\"Liberation Sans\",sans-serif;max-width:960px;"
	"margin:2em auto;padding:0 1em}\n"
	"h1{font-size:1.7em;margin:0 0 .3em}\n"
	"h2{font-size:1.15em;margin:1.8em 0 .5em;break-after:avoid}\n"
	"h1,h2,p{overflow-wrap:anywhere}\n"
	"p{margin:.5em 0}\n"
	".caption{margin-top:-.4em;break-after:avoid}\n"
	"svg{display:block;break-inside:avoid}\n"
	".headline{border-left:.3em solid;padding:.15em .5em}\n"
	".rows{overflow-x:auto;margin:.8em 0}\n"
	"table{border-collapse:collapse;font-size:13px}\n"
	"tr{break-inside:avoid}\n"
	"th,td{padding:.2em .6em;text-align:left;vertical-align:top;border-bottom:1px solid "
	"#8884}\n"
	"thead th{vertical-align:bottom}\n"
	".right,.number{text-align:right}\n"
	".number{white-space:nowrap}\n"
	"tbody+tbody{border-top:2px solid #888}\n"
	"td.bad,td.doubt{font-weight:bold}\n"
	"summary{cursor:pointer}\n"
	"@media screen{html{color-scheme:light dark}}\n"
	"@media print{body{margin:0;font-size:12px}table{font-size:10px}.rows{overflow:visible}}\n";

static void write_paragraph(FILE *out, const char *style, char *text)
{
	markup_element(out, "p", style, text);
	fputc('\n', out);
}

static void write_notes(FILE *out, const json_t *report, enum note_kind kind, const char *style)
{
	json_auto_t *notes = prose_notes(report, kind);

	json_each(note, notes) {
		char *text = xstrdup(json_string_value(note));
		char *command = prose_cut_command(text);

		write_paragraph(out, style, text);
		markup_element(out, "p", "soft caption", command);
	}
}

static const char *word_style(const json_t *column, const json_t *row)
{
	enum tone tone = tone_of(get_text(row, get_text(column, "key")));

	return tone == TONE_NONE ? NULL : tone_style(tone);
}

static void write_record(FILE *out, const struct view *view, const json_t *row)
{
	fputs("<tbody>\n", out);
	json_each(column, view->columns) {
		fputs("<tr>", out);
		markup_element(out, "th", NULL, view_name(column));
		markup_element(out, "td", word_style(column, row), view_field(view, column, row));
		fputs("</tr>\n", out);
	}
	fputs("</tbody>\n", out);
}

static void write_headings(FILE *out, const struct view *view, const json_t *numeric)
{
	fputs("<thead><tr>", out);
	json_each(column, view->columns)
		markup_element(out, "th", list_has(numeric, column) ? "right" : NULL,
			       view_heading(column));
	fputs("</tr></thead>\n", out);
}

static void write_row(FILE *out, const struct view *view, const json_t *numeric, const json_t *row)
{
	fputs("<tr>", out);
	json_each(column, view->columns)
		markup_element(out, "td",
			       list_has(numeric, column) ? "number" : word_style(column, row),
			       view_cell(view, column, row));
	fputs("</tr>\n", out);
}

static enum tone row_tone(const json_t *row)
{
	return tone_of(get_text(row, get(row, "verdict") ? "verdict" : "status"));
}

/* All of them in their order if there is room, and otherwise the gravest. */
static json_t *choose_rows(json_t *rows)
{
	if (json_array_size(rows) <= ROW_LIMIT)
		return json_incref(rows);

	json_t *chosen = json_array();

	for (int tone = TONE_BAD; tone >= TONE_NONE; tone--)
		json_each(row, rows)
			if ((int)row_tone(row) == tone && json_array_size(chosen) < ROW_LIMIT)
				json_array_append(chosen, row);
	return chosen;
}

static void write_rows(FILE *out, const json_t *table, const struct view *view)
{
	json_auto_t *rows = choose_rows(get(table, "rows"));
	json_auto_t *numeric = json_array();
	bool records = has_text(table, "layout", "records");
	size_t count = json_array_size(get(table, "rows"));

	json_each(column, view->columns)
		if (has_numbers(column, rows))
			json_array_append(numeric, column);
	if (count > ROW_LIMIT)
		write_paragraph(out, "soft",
				xasprintf("These are %d of %zu rows, the gravest first. JSON and "
					  "CSV have every row.",
					  ROW_LIMIT, count));
	fputs("<div class=\"rows\"><table>\n", out);
	if (!records)
		write_headings(out, view, numeric);
	json_each(row, rows) {
		if (records)
			write_record(out, view, row);
		else
			write_row(out, view, numeric, row);
	}
	fputs("</table></div>\n", out);
	json_each(reason, view->reasons)
		write_paragraph(out, "soft",
				xasprintf("[%zu] %s", reason_index + 1, json_string_value(reason)));
}

static void write_table(FILE *out, const json_t *report, const json_t *table)
{
	scoped(view_free) struct view view = view_of(table);
	struct picture picture = { .out = out, .in_html = true };
	size_t count = json_array_size(get(table, "rows"));
	bool drawn = figure_exists(table);
	bool closed = (drawn || get_flag(table, "folded")) && count > OPEN_ROWS;

	if (!count)
		return;
	markup_element(out, "h2", NULL, xstrdup(view.title));
	if (view.shared)
		write_paragraph(out, "soft caption", xstrdup(view.shared));
	if (drawn)
		figure_paint(&picture, report, table, &view);
	if (closed)
		fprintf(out, "<details><summary>%zu rows</summary>\n", count);
	write_rows(out, table, &view);
	fputs(closed ? "</details>\n" : "", out);
}

static void write_gpus(FILE *out, const json_t *gpus)
{
	if (!json_array_size(gpus))
		return;
	fputs("<h2>GPUs</h2>\n<div class=\"rows\"><table>\n", out);
	json_each(gpu, gpus) {
		fputs("<tr>", out);
		markup_element(out, "th", NULL, prose_gpu(gpu));
		if (get(gpu, "verdict"))
			markup_element(out, "td", tone_style(row_tone(gpu)),
				       xstrdup(get_text(gpu, "verdict")));
		fputs("<td>", out);
		markup_element(out, "div", NULL, prose_peak(gpu));
		markup_element(out, "div", "soft", prose_binding(gpu));
		fputs("</td></tr>\n", out);
	}
	fputs("</table></div>\n", out);
}

static void write_headline(FILE *out, const json_t *report)
{
	struct headline headline = headline_of(report);
	autofree char *style = xasprintf("headline %s", tone_style(headline.tone));

	if (headline.text)
		markup_element(out, "h1", style, headline.text);
	else
		fputs("<h1>gpusol report</h1>", out);
}

static void render_html(const json_t *report, const struct canvas *canvas)
{
	FILE *out = canvas->out;

	fputs(head, out);
	markup_element(out, "title", NULL, prose_origin(report));
	fprintf(out, "\n<style>\n%s", page_style);
	markup_style(out);
	fputs("</style>\n</head>\n<body class=\"ink\">\n", out);
	write_headline(out, report);
	write_paragraph(out, "soft", prose_origin(report));
	write_notes(out, report, NOTE_ERROR, "bad");
	write_notes(out, report, NOTE_SUMMARY, NULL);
	write_notes(out, report, NOTE_REMARK, "soft");
	write_gpus(out, get(report, "gpus"));
	/* Evidence comes after the findings that rest on it. */
	for (int folded = 0; folded <= 1; folded++)
		json_each(table, get(report, "tables"))
			if (get_flag(table, "folded") == folded)
				write_table(out, report, table);
	fputs("</body>\n</html>\n", out);
}

const struct format format_html = {
	.name = "html",
	.extension = "html",
	.render = render_html,
};
