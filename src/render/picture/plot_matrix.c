/* Heat maps. The colour darkens evenly with the value, and each cell that has room says it too. */
#include <math.h>

#include "base/alloc.h"
#include "render/cell.h"
#include "render/matrix.h"
#include "render/picture/markup.h"
#include "render/picture/plot.h"

#define SIDE_ROOM 48.0
#define CELL_WIDTH 54.0
#define NARROWEST_CELL 44.0
#define CELL_HEIGHT 24.0
/* Above this share of the scale, white text has more contrast than black. */
#define DARK_SHARE 0.68
#define SCALE_WIDTH 360
#define SCALE_STEP 6

struct heat {
	const struct plot *plot;
	const struct matrices *matrices;
	struct axis axis;
};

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

static void paint_scale(const struct heat *heat)
{
	struct picture *picture = heat->plot->picture;
	double left = PICTURE_MARGIN + SIDE_ROOM;

	strip_begin(picture, 18 + AXIS_BOTTOM_ROOM);
	axis_paint_bottom(picture, &heat->axis, (struct box){ left, 18, left + SCALE_WIDTH, 18 });
	for (int x = 0; x < SCALE_WIDTH; x += SCALE_STEP)
		paint_shade(picture, (struct box){ left + x, 6, left + x + SCALE_STEP + 1, 18 },
			    (double)x / SCALE_WIDTH);
	strip_end(picture);
}

/* Hollow, so that it differs from every shade without its colour. */
static void paint_frame(struct picture *picture, struct box box, const char *style)
{
	paint_box(picture, box, style);
	paint_box(picture, (struct box){ box.left + 2, box.top + 2, box.right - 2, box.bottom - 2 },
		  "paper");
}

static void paint_cell(const struct heat *heat, const struct matrix *matrix, const json_t *row,
		       struct box box)
{
	const struct plot *plot = heat->plot;
	bool failed = row_has_failed(row);
	double share = axis_place(&heat->axis, plot_value(plot, row), 0, 1);
	const char *colour = failed               ? tone_style(tone_of(get_text(row, "status")))
			     : share > DARK_SHARE ? "white"
						  : "black";
	autofree char *text = failed ? cell_display(NULL, get(row, "status"))
				     : matrix_number(matrix, plot->value, row);
	autofree char *style = xasprintf("%s small", colour);
	struct label label = { .x = (box.left + box.right) / 2,
			       .y = (box.top + box.bottom) / 2,
			       .anchor = ANCHOR_MIDDLE,
			       .style = style };

	if (!failed && isnan(plot_value(plot, row)))
		return;
	tooltip_begin(plot->picture, plot_describe(plot, row));
	if (failed)
		paint_frame(plot->picture, box, colour);
	else
		paint_shade(plot->picture, box, share);
	if (markup_width(text) * SMALL_SCALE <= box.right - box.left)
		paint_text(plot->picture, label, text);
	else if (failed)
		paint_mark(plot->picture, label.x, label.y, MARK_CROSS, colour);
	tooltip_end(plot->picture);
}

static void paint_side(struct picture *picture, struct label label, const json_t *column,
		       const json_t *row)
{
	autofree char *text = row ? cell_display(column, value_in(column, row)) : view_name(column);

	label.style = "soft";
	paint_text(picture, label, text);
}

static void paint_matrix(const struct heat *heat, const struct matrix *matrix, struct box area)
{
	struct picture *picture = heat->plot->picture;
	const json_t *across = heat->matrices->x;
	const json_t *down = heat->matrices->y;
	double left = area.left + SIDE_ROOM;
	double width = fmin((area.right - left) / (double)matrix->width, CELL_WIDTH);
	double bottom = area.top + CELL_HEIGHT * (double)matrix->height;
	size_t stride = width < 24 ? 2 : 1;

	for (size_t y = 0; y < matrix->height; y++) {
		double top = area.top + CELL_HEIGHT * (double)y;

		paint_side(picture,
			   (struct label){ .x = left - 6,
					   .y = top + CELL_HEIGHT / 2,
					   .anchor = ANCHOR_END,
					   .room = SIDE_ROOM - 22 },
			   down, matrix->down[y]);
		for (size_t x = 0; x < matrix->width; x++) {
			double start = left + width * (double)x;

			if (matrix->cells[y][x])
				paint_cell(heat, matrix, matrix->cells[y][x],
					   (struct box){ start, top, start + width - 1,
							 top + CELL_HEIGHT - 1 });
		}
	}

	struct label label = { .y = bottom + 10,
			       .anchor = ANCHOR_MIDDLE,
			       .room = width * (double)stride };

	for (size_t x = 0; x < matrix->width; x += stride) {
		label.x = left + width * ((double)x + 0.5);
		paint_side(picture, label, across, matrix->across[x]);
	}
	label.x = left + width * (double)matrix->width / 2;
	label.y += LINE_HEIGHT;
	label.room = width * (double)matrix->width + SIDE_ROOM;
	paint_side(picture, label, across, NULL);
	label.x = area.left + 7;
	label.y = (area.top + bottom) / 2;
	label.room = bottom - area.top + LINE_HEIGHT;
	label.upright = true;
	paint_side(picture, label, down, NULL);
}

static struct panels arrange(struct matrix *const *matrices, size_t count)
{
	double width = 0;
	double height = 0;
	size_t across = count > 3 ? 4 : count;

	for (size_t i = 0; i < count; i++) {
		across = panels_across(across, matrices[i]->label);
		width = fmax(width, NARROWEST_CELL * (double)matrices[i]->width + SIDE_ROOM +
					    PICTURE_MARGIN);
		height = fmax(height, CELL_HEIGHT * (double)matrices[i]->height);
	}
	return (struct panels){ .count = count,
				.across =
					(size_t)fmin(fmax(PICTURE_ROOM / width, 1), (double)across),
				.height = height + AXIS_BOTTOM_ROOM };
}

static void paint_all(struct heat heat, struct matrix *const *matrices, size_t count)
{
	struct picture *picture = heat.plot->picture;
	struct panels panels = arrange(matrices, count);
	struct range range = { 0, 0 };

	json_each(row, heat.plot->rows)
		range_add(&range, plot_value(heat.plot, row));
	heat.axis = axis_over(heat.plot->value, range, false);
	paint_scale(&heat);
	for (size_t i = 0; i < count; i++) {
		paint_matrix(&heat, matrices[i],
			     panel_begin(picture, panels, i, matrices[i]->label));
		panel_end(picture, panels, i);
	}
}

void plot_matrices(const struct plot *plot)
{
	scoped(matrices_free) struct matrices matrices = matrices_of(plot->table, plot->chart);
	struct matrix *laid[PANEL_LIMIT];
	size_t count = 0;
	size_t strays = 0;

	if (!json_array_size(matrices.groups)) {
		plot_bars(plot);
		return;
	}
	for (; count < PANEL_LIMIT && count < json_array_size(matrices.groups); count++)
		laid[count] = matrix_new(&matrices, json_array_get(matrices.groups, count));
	paint_all((struct heat){ .plot = plot, .matrices = &matrices }, laid, count);
	json_each(row, matrices.strays)
		strays += !row_has_failed(row);
	plot_omitted(plot, strays, "rows that have no cell");
	plot_omitted(plot, json_array_size(matrices.groups) - count, "more matrices");
	while (count)
		matrix_free(&laid[--count]);
}
