/* Heat maps. The colour darkens evenly with the value, and each field that has room says it too. */
#include <math.h>

#include "render/matrix.h"
#include "render/picture/markup.h"
#include "render/picture/plot.h"

#define WIDEST 54.0
#define NARROWEST 40.0
#define HEIGHT 22.0
/* Above this share of the scale, white text has more contrast than black. */
#define DARK_SHARE 0.68

/* From pale yellow through teal to navy. The same on light and dark paper. */
static void paint_shade(struct picture *picture, struct box box, double share)
{
	static const double stops[][3] = { { 250, 245, 200 }, { 70, 170, 185 }, { 24, 56, 130 } };
	size_t stop = share > 0.5;
	double along = 2 * share - (double)stop;

	fputs("<path fill=\"#", picture->out);
	for (size_t i = 0; i < 3; i++)
		fprintf(picture->out, "%02lx",
			lround(stops[stop][i] + (stops[stop + 1][i] - stops[stop][i]) * along));
	fprintf(picture->out, "\" d=\"M%.1f %.1fH%.1fV%.1fH%.1fz\"/>\n", box.left, box.top,
		box.right, box.bottom, box.left);
}

/* A failure is hollow, so that it differs from every shade without its colour. */
static void paint_field(const struct plot *plot, const struct field *field, double most,
			struct box box)
{
	double share = fmin(fmax(plot_value(plot, field->row) / most, 0), 1);
	bool failed = row_has_failed(field->row);
	const char *colour = !field->row          ? "soft"
			     : failed             ? tone_style(field->tone)
			     : share > DARK_SHARE ? "white"
						  : "black";
	autofree char *style = xasprintf("%s small", colour);
	autofree char *text =
		failed ? cell_display(NULL, get(field->row, "status")) : xstrdup(field->text);

	tooltip_begin(plot->picture, field->row ? group_label(plot->shown, field->row) : NULL);
	if (failed) {
		paint_box(plot->picture, box, colour);
		paint_box(plot->picture,
			  (struct box){ box.left + 2, box.top + 2, box.right - 2, box.bottom - 2 },
			  "paper");
	} else if (field->row) {
		paint_shade(plot->picture, box, share);
	}
	if (markup_width(text) * SMALL_SCALE <= box.right - box.left + 2)
		paint_text(plot->picture,
			   (struct label){ .x = (box.left + box.right) / 2,
					   .y = (box.top + box.bottom) / 2,
					   .anchor = ANCHOR_MIDDLE,
					   .style = style },
			   text);
	tooltip_end(plot->picture);
}

static void paint_matrix(const struct plot *plot, const struct sheet *sheet, double most,
			 struct box area)
{
	double width = fmin((area.right - area.left) / (double)sheet->width, WIDEST);

	for (size_t i = 0; i < sheet->count; i++) {
		size_t line = i / sheet->width;
		double left = area.left + width * (double)(i % sheet->width);
		double top = area.top + HEIGHT * (double)line - 6;

		paint_field(plot, &sheet->fields[i], most,
			    (struct box){ left, top, left + width - 1, top + HEIGHT - 1 });
	}
}

void plot_matrices(const struct plot *plot)
{
	autosheets struct sheets sheets = { 0 };
	json_auto_t *strays = matrix_add_rates(&sheets, plot->table, plot->chart, true);
	json_auto_t *measured = rows_failed(strays, false);
	struct panels panels = { .count = sheets.count < PANEL_LIMIT ? sheets.count : PANEL_LIMIT,
				 .across = 4 };
	double most = 0;

	if (!sheets.count) {
		plot_bars(plot);
		return;
	}
	json_each(row, plot->rows)
		most = fmax(most, plot_value(plot, row));
	for (size_t i = 0; i < panels.count; i++) {
		const struct sheet *sheet = &sheets.items[i];
		size_t lines = sheet->count / sheet->width;
		double fitting = PICTURE_ROOM / (NARROWEST * (double)sheet->width + PICTURE_MARGIN);

		panels.across =
			panels_across((size_t)fmin((double)panels.across, fitting), sheet->caption);
		panels.height = fmax(panels.height, HEIGHT * (double)lines);
	}
	for (size_t i = 0; i < panels.count; i++) {
		paint_matrix(plot, &sheets.items[i], most,
			     panel_begin(plot->picture, panels, i, sheets.items[i].caption));
		panel_end(plot->picture, panels, i);
	}
	plot_omitted(plot, json_array_size(measured), "rows that have no cell");
	plot_omitted(plot, sheets.count - panels.count, "more matrices");
}
