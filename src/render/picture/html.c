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
#define HOSTS_BYTES ((size_t)2000000)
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
	".host{display:none;min-height:100vh}.host:target{display:block}\n"
	"a{color:inherit}.tiles td{position:relative}.tiles a{position:absolute;inset:0}\n"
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

/* What a grid's tiles tell of their rows. */
struct extras {
	const json_t *tips;  /* the columns of a tooltip; may be NULL */
	const json_t *hosts; /* the number of each that has a section of its own; may be NULL */
};

static void write_field(FILE *out, const char *tag, const struct field *field, struct extras extras)
{
	autofree char *tip = group_label(extras.tips, field->row);
	const json_t *section = get(extras.hosts, get_text(field->row, "host"));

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
	if (section)
		fprintf(out, "<a href=\"#h%.0f\">", json_number_value(section));
	markup_text(out, field->text);
	fprintf(out, "%s</%s>", section ? "</a>" : "", tag);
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

static void write_sheet(FILE *out, const struct sheet *sheet, struct extras extras)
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
		write_field(out, (record ? !x : i == x) ? "th" : "td", &sheet->fields[i], extras);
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
static void write_sheets(FILE *out, struct sheets *sheets, struct extras extras)
{
	for (size_t i = 0; i < sheets->count; i++)
		write_sheet(out, &sheets->items[i], extras);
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
	write_sheets(out, &sheets, (struct extras){ 0 });
}

/* Tiles have no room to say what is wrong. They lead to their hosts, or else a list follows. */
static void write_verdicts(FILE *out, const json_t *table, const json_t *hosts)
{
	const bool linked = json_object_size(hosts);
	json_auto_t *shown = list_where(column, get(table, "columns"),
					has_any_text(column, "key", KEYS("host", "gpu", "serial")));
	json_auto_t *others = list_where(row, get(table, "rows"), row_tone(row) > TONE_GOOD);
	struct sheets sheets = { 0 };

	matrix_add_verdicts(&sheets, table, ROW_LIMIT);

	bool terse = !sheets.count || sheets.items->kind == SHEET_TILES;

	write_sheets(out, &sheets, terse ? (struct extras){ shown, hosts } : (struct extras){ 0 });
	if (terse && !linked)
		write_rows(out, table, others, WORST_ROWS);
}

static void write_table(FILE *out, const json_t *report, const json_t *whole, const json_t *hosts)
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
		write_verdicts(out, table, hosts);
	if (drawn)
		figure_paint(&picture, report, table);
	if (closed)
		fprintf(out, "<details><summary class=\"soft\">%zu rows</summary>\n", count);
	write_rows(out, table, get(table, "rows"), ROW_LIMIT);
	fputs(closed || appendix ? "</details>\n" : "", out);
}

/* The rows of the linked tables by their hosts, the gravest first, as pairs of a table and a row.
 */
static json_t *rows_of_hosts(const struct page *page)
{
	json_t *hosts = json_object();

	array_each(section, page->sections, page->count) {
		json_auto_t *rows = section->kind == SECTION_LINKED
					    ? rows_sorted(get(section->table, "rows"), NULL)
					    : NULL;

		json_each(row, rows) {
			const char *host = get_text(row, "host");

			if (!get(hosts, host) && json_object_size(hosts) < ROW_LIMIT)
				put(hosts, host, json_array());
			json_array_append_new(get(hosts, host),
					      json_pack("[OO]", section->table, row));
		}
	}
	return hosts;
}

static void write_record(FILE *out, const json_t *table, const json_t *row)
{
	json_auto_t *rows = json_pack("[O]", row);
	json_auto_t *record = table_with(table, rows, 1);
	struct sheets sheets = { 0 };

	put_text(record, "layout", "records");
	put(record, "columns", list_where(column, get(table, "columns"), value_in(column, row)));
	sheets_add_rows(&sheets, record, rows);
	if (sheets.count)
		sheets.items->tone = row_tone(row);
	write_sheets(out, &sheets, (struct extras){ 0 });
}

/* Each is shown when a tile has led to it. They share the room of a page that opens at once. */
static void write_hosts(FILE *out, json_t *hosts, const json_t *numbers)
{
	const long start = ftell(out);
	const char *host;
	json_t *pairs;

	json_object_foreach(hosts, host, pairs) {
		size_t number = get_integer(numbers, host);
		long end = start + (long)((number + 1) * HOSTS_BYTES / json_object_size(hosts));
		size_t count = 0;

		fprintf(out, "<div class=\"host\" id=\"h%zu\">", number);
		markup_element(out, "h2", NULL, xstrdup(host));
		for (; count < json_array_size(pairs) && (count < 2 || ftell(out) < end); count++)
			write_record(out, json_array_get(json_array_get(pairs, count), 0),
				     json_array_get(json_array_get(pairs, count), 1));
		if (count < json_array_size(pairs))
			fprintf(out, "<p class=\"soft\">JSON and CSV have %zu more findings.</p>",
				json_array_size(pairs) - count);
		fputs("<p><a href=\"#\">Back to the top</a></p></div>\n", out);
	}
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
	write_sheets(out, &sheets, (struct extras){ 0 });
	write_sheets(out, models, (struct extras){ 0 });
	sheets_add_rows(&sheets, gpus, get(gpus, "rows"));
	write_sheets(out, &sheets, (struct extras){ 0 });
}

static void render_html(const json_t *report, const struct canvas *canvas)
{
	const char *title =
		*get_text(report, "title") ? get_text(report, "title") : "gpusol report";
	scoped(page_free) struct page page = page_of(report, report, PAGE_RANKED);
	json_auto_t *hosts = rows_of_hosts(&page);
	json_auto_t *numbers = json_object();
	FILE *out = canvas->out;

	for (void *host = json_object_iter(hosts); host; host = json_object_iter_next(hosts, host))
		number_for(numbers, json_object_iter_key(host), json_object_size(numbers));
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
		if (section->kind == SECTION_ANSWER && section->sheets.count && section[-1].table)
			fputs("<h2>Findings</h2>\n", out);
		if (section->kind == SECTION_LINKED)
			continue;
		if (section->table)
			write_table(out, report, section->table, numbers);
		else if (section->kind == SECTION_GPUS && section->sheets.count)
			write_identity(out, report, &section->sheets);
		else if (section->kind != SECTION_ORIGIN) /* the header has that */
			write_sheets(out, &section->sheets, (struct extras){ 0 });
	}
	write_hosts(out, hosts, numbers);
	fputs("</body>\n</html>\n", out);
}

const struct format format_html = {
	.name = "html",
	.extension = "html",
	.render = render_html,
};
