/* The format "svg": a report's charts in one picture, with what they mean. */
#include <math.h>
#include <string.h>

#include "render/page.h"
#include "render/picture/figure.h"
#include "render/picture/markup.h"
#include "render/prose.h"
#include "render/render.h"

#define NOTE_LIMIT 24
#define TEXT_LINE_LIMIT 2000
#define SECTION_GAP 14.0
#define CHARACTER_WIDTH 7.3

static void paint_sheets(struct picture *picture, const struct sheets *sheets, const char *style)
{
	for (size_t i = 0; i < sheets->count && i < NOTE_LIMIT; i++) {
		const struct sheet *sheet = &sheets->items[i];
		autofree char *marked = xasprintf("%s bold", tone_style(sheet->tone));

		paint_paragraph(picture, sheet->tone ? marked : style, xstrdup(sheet->caption));
		for (size_t j = 0; j < sheet->count; j += 2)
			paint_paragraph(picture, style,
					xasprintf("%s %s", sheet->fields[j].text,
						  sheet->fields[j + 1].text));
		json_each(footnote, sheet->footnotes)
			paint_paragraph(picture, "soft", xstrdup(json_string_value(footnote)));
		paint_space(picture, 6);
	}
	if (sheets->count > NOTE_LIMIT)
		paint_paragraph(picture, "soft",
				xasprintf("The other formats have %zu more notes.",
					  sheets->count - NOTE_LIMIT));
}

static void paint_table(struct picture *picture, const json_t *report, const json_t *table)
{
	if (!figure_exists(table) && !list_find(row, get(table, "rows"), row_has_failed(row)))
		return;
	paint_paragraph(picture, "ink large", table_title(table));
	paint_paragraph(picture, "soft", columns_shared(table));
	figure_paint(picture, report, table);
	paint_space(picture, SECTION_GAP);
}

/* A report with nothing to draw is shown as a terminal has it. Returns the width that it needs. */
static double paint_as_text(struct picture *picture, const json_t *report)
{
	scoped(contents_free) struct contents text =
		render(&format_table, report, (struct canvas){ 0 });
	double width = 0;
	char *rest = text.data;
	const char *line;

	for (size_t i = 0; i < TEXT_LINE_LIMIT && (line = strsep(&rest, "\n")); i++) {
		strip_begin(picture, LINE_HEIGHT);
		paint_text(picture,
			   (struct label){ .x = PICTURE_MARGIN,
					   .y = LINE_HEIGHT / 2,
					   .style = "ink fixed" },
			   line);
		strip_end(picture);
		width = fmax(width, CHARACTER_WIDTH * (double)strlen(line));
	}
	if (rest && *rest)
		paint_paragraph(picture, "soft", xstrdup("The other formats have the rest."));
	return fmax(ceil(width) + 2 * PICTURE_MARGIN, PICTURE_WIDTH);
}

static void render_svg(const json_t *report, const struct canvas *canvas)
{
	/* The size comes first in the file, and is known last. */
	scoped(contents_free) struct contents body = { 0 };
	struct picture picture = { .out = allocated(open_memstream(&body.data, &body.size)),
				   .height = PICTURE_MARGIN };
	double width = PICTURE_WIDTH;
	scoped(page_free) struct page page = page_of(report, report, PAGE_PLAIN);
	const bool has_figures = list_find(table, get(report, "tables"), figure_exists(table));
	FILE *out = canvas->out;

	array_each(section, page.sections, page.count) {
		if (section->kind == SECTION_ERRORS)
			paint_sheets(&picture, &section->sheets, "bad");
		else if (has_figures && section->table)
			paint_table(&picture, report, section->table);
		else if (has_figures)
			paint_sheets(&picture, &section->sheets,
				     section->kind == SECTION_ANSWER ? "ink" : "soft");
	}
	if (!has_figures)
		width = paint_as_text(&picture, report);
	paint_space(&picture, PICTURE_MARGIN);
	allocated(fclose(picture.out) == 0 ? body.data : NULL);
	fprintf(out,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" xml:space=\"preserve\" width=\"%.0f\" "
		"height=\"%.0f\" viewBox=\"0 0 %.0f %.0f\">\n",
		width, picture.height, width, picture.height);
	markup_element(out, "title", NULL, prose_origin(report));
	fputs("\n<style>\n", out);
	markup_style(out);
	fprintf(out,
		"</style>\n<rect class=\"area paper\" width=\"100%%\" "
		"height=\"100%%\"/>\n%s</svg>\n",
		body.data);
}

const struct format format_svg = {
	.name = "svg",
	.extension = "svg",
	.render = render_svg,
};
