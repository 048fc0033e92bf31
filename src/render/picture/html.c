/* The format "html": one page that needs no other file and runs no script. */
#include <math.h>

#include "render/abridge.h"
#include "render/matrix.h"
#include "render/page.h"
#include "render/picture/figure.h"
#include "render/picture/markup.h"
#include "render/prose.h"
#include "render/render.h"

/* A browser takes seconds over more rows than this. */
#define ROW_LIMIT 2000
/* A longer list beside a picture of it is closed until the reader opens it. */
#define OPEN_ROWS 24
#define WORST_ROWS 100
#define LONGEST_NAME 360

static const char head[] =
	"<!DOCTYPE html>\n<html lang=\"en\" class=\"paper\">\n<head>\n<meta charset=\"utf-8\">\n"
	"<meta http-equiv=\"Content-Security-Policy\" "
	"content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
	"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n";

/* clang-format off */
#define TINT(share) "background:color-mix(in srgb,currentColor " #share "%,transparent)"

static const char page_style[] =
	"html{background:currentColor;print-color-adjust:exact}\n"
	"body{font:15px/1.45 Helvetica,Arial,sans-serif;max-width:960px;margin:2em auto;\n"
	" padding:0 1em;overflow-wrap:break-word}\n"
	"header{display:flex;gap:1em;align-items:center;margin-bottom:1em}\n"
	"header>b{font-size:1.7em;padding:.2em .7em;border:2px solid;border-radius:.25em;\n"
	" text-transform:uppercase;" TINT(10) "}\n"
	"h1{font-size:1.6em;line-height:1.2;margin:0;overflow-wrap:anywhere}\n"
	"h2{font-size:1.15em;margin:1.8em 0 .5em;break-after:avoid}\n"
	"h2+p{break-after:avoid}\n"
	"p{margin:.3em 0}\n"
	"svg{display:block}\n"
	"svg,tr,.record{break-inside:avoid}\n"
	"summary{cursor:pointer;margin:.4em 0}\n"
	"section{margin:.7em 0;overflow-x:auto}\n"
	"table{border-collapse:collapse;font-size:13px;font-variant-numeric:tabular-nums}\n"
	"th,td{padding:.2em .9em .2em 0;text-align:left;vertical-align:top}\n"
	"thead th{vertical-align:bottom;border-bottom:1px solid #888}\n"
	".right{text-align:right;white-space:nowrap}\n"
	".command{font-family:ui-monospace,monospace;overflow-wrap:anywhere}\n"
	"td.bad,td.doubt,td.unsure,.marked>p{font-weight:bold}\n"
	".list td{border-bottom:1px solid #8883}\n"
	".list td:not(:last-child){white-space:nowrap}\n"
	".list+section,.record:has(table)+.record:not(.marked){margin-top:1.2em}\n"
	"p.soft,summary.soft{font-size:13px}\n"
	".record th{white-space:nowrap}\n"
	".marked{border-left:4px solid;padding:.3em .9em;" TINT(7) "}\n"
	".marked table{font-size:14px}.marked :is(th,td){padding-block:.05em}\n"
	"th:empty{padding:0}\n"
	".matrix table{width:100%;font-size:12px}\n"
	".matrix :is(th,td){padding:.1em .5em}\n"
	".matrix td{border-bottom:1px solid #8883}\n"
	".matrix td:is(:first-child,:nth-child(3)){white-space:nowrap}\n"
	".matrix td.good{" TINT(7) "}\n"
	".matrix td:is(.bad,.doubt,.unsure){white-space:normal;" TINT(22) "}\n"
		".tiles table{display:grid;grid-template-columns:repeat(auto-fill,minmax(var(--tile),auto));\n"
	" gap:2px 4px;font-size:10px;max-height:360px;overflow-y:auto}\n"
	".tiles :is(thead,tbody){display:contents}\n"
	".tiles tr{display:flex;gap:1px}\n"
	".tiles :is(th,td){flex:0 0 12px;height:13px;padding:0;border:0;line-height:13px;\n"
	" text-align:center;overflow:hidden}\n"
	".tiles tr>:first-child{flex:1 1 auto;text-align:right;padding-right:3px;white-space:nowrap}\n"
	".tiles td+td{font-size:0}\n"
	".tiles td:is(.good,.soft){" TINT(35) "}\n"
	".tiles td:is(.bad,.doubt,.unsure){background:currentColor}\n"
	".tiles td::before{font-size:10px;color:Canvas}\n"
	".tiles .bad::before{content:'X'}.tiles .doubt::before{content:'!'}\n"
	".tiles .unsure::before{content:'?'}.tiles td.soft::before{content:'-';color:inherit}\n"
	"@media screen{html{color-scheme:light dark}}\n"
	"@media print{body{margin:0;zoom:.72}section{overflow:visible}\n"
	" .tiles table{max-height:none;overflow:visible}details:not([open]),.appendix{display:none}}\n";
/* clang-format on */

static const struct table host_table = {
	.title = "Machine",
	.layout = LAYOUT_RECORDS,
	.columns =
		(const struct column[]){
			{ .key = "machine", .heading = "Machine" },
			{ .key = "command", .heading = "Command", .style = STYLE_COMMAND },
			{ 0 } },
};

static const struct table gpus_table = {
	.columns = (const struct column[]){ { .key = "index", .heading = "GPU" },
					    { .key = "verdict", .heading = "Verdict" },
					    { .key = "serial", .heading = "Serial" },
					    { .key = "uuid", .heading = "UUID" },
					    { .key = "pci", .heading = "PCI" },
					    { .key = "part_number", .heading = "Part number" },
					    { .key = "vbios", .heading = "VBIOS" },
					    { 0 } },
};

static void write_field(FILE *out, const char *tag, const struct field *field, const json_t *tips)
{
	autofree char *tip = group_label(tips, field->row);

	fprintf(out, "<%s", tag);
	if (field->tone || field->right || field->command)
		fprintf(out, " class=\"%s%s%s\"", field->tone ? tone_style(field->tone) : "",
			field->right ? " right" : "", field->command ? " command" : "");
	if (*tip) {
		fputs(" title=\"", out);
		markup_text(out, tip);
		fputc('"', out);
	}
	fputc('>', out);
	markup_text(out, field->text);
	fprintf(out, "</%s>", tag);
}

/* A tile is as wide as the longest name and its squares. */
static void begin_tiles(FILE *out, const struct sheet *sheet)
{
	double name = 0;

	for (size_t i = 0; i < sheet->count; i += sheet->width)
		name = fmax(name,
			    fmin(markup_width(sheet->fields[i].text) * SMALL_SCALE, LONGEST_NAME));
	fprintf(out, "<table style=\"--tile:%.0fpx\"><thead>\n",
		name + 13 * (double)(sheet->width - 1));
}

/* A field's tooltip has its row's values in the columns `tips`, which may be NULL. */
static void write_sheet(FILE *out, const struct sheet *sheet, const json_t *tips)
{
	static const char *const kinds[] = { [SHEET_RECORD] = "record",
					     [SHEET_LIST] = "list",
					     [SHEET_MATRIX] = "matrix",
					     [SHEET_TILES] = "tiles" };
	bool record = sheet->kind == SHEET_RECORD;

	fprintf(out, "<section class=\"%s%s %s\">", kinds[sheet->kind],
		sheet->tone ? " marked" : "", tone_style(sheet->tone));
	markup_element(out, "p", NULL, sheet->caption ? xstrdup(sheet->caption) : NULL);
	if (sheet->kind == SHEET_TILES)
		begin_tiles(out, sheet);
	else if (sheet->count)
		fputs(record ? "<table class=\"ink\">\n" : "<table><thead>\n", out);
	for (size_t i = 0; i < sheet->count; i++) {
		size_t x = i % sheet->width;

		fputs(x ? "" : "<tr>", out);
		write_field(out, (record ? !x : i == x) ? "th" : "td", &sheet->fields[i], tips);
		fputs(x + 1 < sheet->width ? ""
		      : !record && i == x  ? "</tr></thead>\n"
					   : "</tr>\n",
		      out);
	}
	fputs(sheet->count ? "</table>" : "", out);
	json_each(footnote, sheet->footnotes)
		markup_element(out, "p", "soft", xstrdup(json_string_value(footnote)));
	fputs("</section>\n", out);
}

/* Leaves the sheets empty. */
static void write_sheets(FILE *out, struct sheets *sheets, const json_t *tips)
{
	for (size_t i = 0; i < sheets->count; i++)
		write_sheet(out, &sheets->items[i], tips);
	sheets_free(sheets);
	*sheets = (struct sheets){ 0 };
}

/* The first `most` of the rows, if there are more, are the gravest. */
static void write_rows(FILE *out, const json_t *table, const json_t *rows, size_t most)
{
	size_t count = json_array_size(rows);
	json_auto_t *gravest = rows_sorted(rows, NULL);
	json_auto_t *chosen = table_with(table, count > most ? gravest : rows, most);
	struct sheets sheets = { 0 };

	if (count > most)
		markup_element(out, "p", "soft",
			       xasprintf("These are %zu of %zu rows, the gravest first. JSON and "
					 "CSV have every row.",
					 most, count));
	sheets_add_rows(&sheets, table, get(chosen, "rows"));
	write_sheets(out, &sheets, NULL);
}

/* Tiles have no room to say what is wrong, so a list of the rows that do not pass follows them. */
static void write_verdicts(FILE *out, const json_t *table)
{
	json_auto_t *shown = columns_shown(table);
	json_auto_t *others = list_where(row, get(table, "rows"), row_tone(row) > TONE_GOOD);
	struct sheets sheets = { 0 };

	matrix_add_verdicts(&sheets, table, ROW_LIMIT);

	bool terse = !sheets.count || sheets.items->kind == SHEET_TILES;

	write_sheets(out, &sheets, terse ? shown : NULL);
	if (terse)
		write_rows(out, table, others, WORST_ROWS);
}

static void write_table(FILE *out, const json_t *report, const json_t *whole)
{
	const bool has_figures = list_find(column, get(whole, "columns"),
					   !has_text(column, "key", "gpu") &&
						   has_numbers(column, get(whole, "rows")));
	json_auto_t *table = has_figures || matrix_suits_verdicts(whole)
				     ? copy_of(whole)
				     : abridge_gpus(report, whole);
	struct picture picture = { .out = out, .in_html = true };
	size_t count = json_array_size(get(table, "rows"));
	bool verdicts = matrix_suits_verdicts(table);
	bool drawn = figure_exists(table);
	bool appendix = get_flag(table, "appendix");
	bool closed = !appendix &&
		      (verdicts || ((drawn || get_flag(table, "folded")) && count > OPEN_ROWS));

	fputs(appendix ? "<details>" : "", out);
	markup_element(out, appendix ? "summary" : "h2", NULL, table_title(table));
	markup_element(out, "p", "soft", columns_shared(table));
	if (verdicts)
		write_verdicts(out, table);
	if (drawn)
		figure_paint(&picture, report, table);
	if (closed)
		fprintf(out, "<details><summary class=\"soft\">%zu rows</summary>\n", count);
	write_rows(out, table, get(table, "rows"), ROW_LIMIT);
	fputs(closed || appendix ? "</details>\n" : "", out);
}

static void write_identity(FILE *out, const json_t *report, struct sheets *models)
{
	static const char *const facts[][2] = { { "product", "" },
						{ "architecture", "" },
						{ "kernel", "Linux " },
						{ "driver", "driver " },
						{ "cuda", "CUDA " } };
	json_auto_t *host = table_describe(&host_table);
	json_auto_t *gpus = table_describe(&gpus_table);
	json_t *row = table_append(host, report);
	autofree char *machine = xstrdup(get_text(get(report, "host"), "name"));
	struct sheets sheets = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(facts); i++) {
		const char *text = get_text(get(report, "host"), facts[i][0]);

		if (*text)
			text_add(&machine, ", ", "%s%s", facts[i][1], text);
	}
	put_text(row, "machine", machine);
	json_object_set(gpus, "rows", get(report, "gpus"));
	fputs("<h2>Identity</h2>\n", out);
	sheets_add_rows(&sheets, host, get(host, "rows"));
	write_sheets(out, &sheets, NULL);
	write_sheets(out, models, NULL);
	sheets_add_rows(&sheets, gpus, get(gpus, "rows"));
	write_sheets(out, &sheets, NULL);
}

static void render_html(const json_t *report, const struct canvas *canvas)
{
	const char *title =
		*get_text(report, "title") ? get_text(report, "title") : "gpusol report";
	scoped(page_free) struct page page = page_of(report, report, PAGE_RANKED);
	FILE *out = canvas->out;

	fputs(head, out);
	markup_element(out, "title", NULL, prose_origin(report));
	fprintf(out, "\n<style>\n%s", page_style);
	markup_style(out);
	fputs("</style>\n</head>\n<body class=\"ink\">\n<header>", out);
	if (get(report, "verdict"))
		markup_element(out, "b", tone_style(row_tone(report)),
			       cell_display(NULL, get(report, "verdict")));
	fputs("<div>", out);
	markup_element(out, "h1", NULL, xstrdup(title));
	markup_element(out, "p", "soft", prose_origin(report));
	fputs("</div></header>\n", out);
	array_each(section, page.sections, page.count) {
		if (section->kind == SECTION_REMARKS && section->sheets.count)
			fputs("<h2>Notes</h2>\n", out);
		if (section->kind == SECTION_APPENDIX && section[-1].kind != SECTION_APPENDIX)
			fputs("<h2 class=\"appendix\">Appendix</h2>\n", out);
		if (section->table)
			write_table(out, report, section->table);
		else if (section->kind == SECTION_GPUS && section->sheets.count)
			write_identity(out, report, &section->sheets);
		else if (section->kind != SECTION_ORIGIN) /* the header has that */
			write_sheets(out, &section->sheets, NULL);
	}
	fputs("</body>\n</html>\n", out);
}

const struct format format_html = {
	.name = "html",
	.extension = "html",
	.render = render_html,
};
