/* Lines, in as many panels as it takes to keep each readable. All panels have the same axes. */
#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "render/picture/series.h"

#define REFERENCE_LIMIT 3
#define MARK_LIMIT 32
/* Beyond this ratio, the low end of a linear scale would be a flat line. */
#define LOG_RATIO 100

struct lines {
	const struct plot *plot;
	struct series series;
	json_t *levels; /* the references, grouped by all but their GPU */
	struct axis x;
	struct axis y;
};

struct point {
	double x;
	double y;
	const json_t *row;
};

static int compare_points(const void *left, const void *right)
{
	double a = ((const struct point *)left)->x;
	double b = ((const struct point *)right)->x;

	return (a > b) - (a < b);
}

static size_t colour_of(const struct lines *lines, const json_t *row)
{
	autofree char *key = group_key(lines->series.colouring, row);

	json_each(group, lines->series.colours) {
		autofree char *other = group_key(lines->series.colouring, json_array_get(group, 0));

		if (!strcmp(key, other))
			return group_index;
	}
	return 0;
}

static char *line_style(const struct lines *lines, size_t colour)
{
	size_t baselines = 0;

	json_each(group, lines->series.colours)
		baselines += row_is_baseline(json_array_get(group, 0));
	if (baselines == 1 && json_array_size(lines->series.colours) > 1 &&
	    row_is_baseline(json_array_get(json_array_get(lines->series.colours, colour), 0)))
		return xstrdup("curve ink");
	return xasprintf("curve s%zu", colour);
}

/* In pixels, from left to right. A point that failed has no y. */
static struct point *place_points(const struct lines *lines, const json_t *rows, struct box area)
{
	struct point *points = xcalloc(json_array_size(rows), sizeof(*points));

	json_each(row, rows) {
		double value = plot_value(lines->plot, row);

		points[row_index] = (struct point){
			.x = axis_place(&lines->x, number_in(lines->plot->x, row), area.left,
					area.right),
			.y = isnan(value) ? NAN
					  : axis_place(&lines->y, value, area.bottom, area.top),
			.row = row,
		};
	}
	qsort(points, json_array_size(rows), sizeof(*points), compare_points);
	return points;
}

static void paint_curve(const struct lines *lines, const json_t *rows, struct box area)
{
	struct picture *picture = lines->plot->picture;
	size_t colour = colour_of(lines, json_array_get(rows, 0));
	autofree char *style = line_style(lines, colour);
	autofree struct point *points = place_points(lines, rows, area);
	size_t count = json_array_size(rows);
	size_t stride = count > MARK_LIMIT ? count / 6 : 1;

	fprintf(picture->out, "<path class=\"line %s\" d=\"", style);
	for (size_t i = 0; i < count; i++)
		if (!isnan(points[i].y))
			fprintf(picture->out, "%c%.1f %.1f",
				i && !isnan(points[i - 1].y) ? 'L' : 'M', points[i].x, points[i].y);
	fputs("\"/>\n", picture->out);
	for (size_t i = 0; i < count; i++) {
		const struct point *point = &points[i];
		bool failed = row_has_failed(point->row);

		if (!failed && (isnan(point->y) || i % stride != colour * stride / SERIES_LIMIT))
			continue;
		tooltip_begin(picture, plot_describe(lines->plot, point->row));
		if (failed)
			paint_mark(picture, point->x, area.bottom - 6, MARK_CROSS,
				   tone_style(tone_of(get_text(point->row, "status"))));
		else
			paint_mark(picture, point->x, point->y, (enum mark)colour, style);
		tooltip_end(picture);
	}
}

/* `drawn` has the levels of this panel so far: lines over each other would fill their dashes. */
static void paint_level(const struct lines *lines, double level, size_t dash, struct box area,
			json_t *drawn)
{
	double y = axis_place(&lines->y, level, area.bottom, area.top);
	autofree char *key = xasprintf("%zu %.0f", dash, y);
	autofree char *style = xasprintf("ink dash%zu", dash);

	if (isnan(level) || get(drawn, key))
		return;
	put_flag(drawn, key, true);
	paint_line(lines->plot->picture, (struct box){ area.left, y, area.right, y }, style);
}

static void paint_levels(const struct lines *lines, const json_t *rows, struct box area)
{
	const struct plot *plot = lines->plot;
	json_auto_t *drawn = json_object();
	bool all_gpus = !list_has(lines->series.dividing, plot->gpu);

	json_each(row, rows)
		paint_level(lines, plot_ceiling(plot, row), 0, area, drawn);
	for (size_t i = 0; i < REFERENCE_LIMIT; i++)
		json_each(row, json_array_get(lines->levels, i))
			if (all_gpus ||
			    same_value(get(row, "gpu"), get(json_array_get(rows, 0), "gpu")))
				paint_level(lines, plot_value(plot, row), 1 + i, area, drawn);
}

static void paint_panel(const struct lines *lines, struct panels panels, size_t index)
{
	struct picture *picture = lines->plot->picture;
	const json_t *rows = json_array_get(lines->series.panels, index);
	autofree char *title = group_label(lines->series.dividing, json_array_get(rows, 0));
	json_auto_t *curves = group_rows(lines->series.colouring, rows);
	struct box area = panel_begin(picture, panels, index, title);

	area.left += AXIS_LEFT_ROOM;
	area.bottom -= AXIS_BOTTOM_ROOM;
	axis_paint_left(picture, &lines->y, area);
	axis_paint_bottom(picture, &lines->x, area);
	paint_levels(lines, rows, area);
	json_each(curve, curves)
		paint_curve(lines, curve, area);
	panel_end(picture, panels, index);
}

static char *level_name(const struct plot *plot, const json_t *rows)
{
	json_auto_t *others = parameters_but(plot->table, plot->gpu, NULL);
	json_auto_t *telling = columns_varying(others, plot->rows);
	autofree char *name = group_label(telling, json_array_get(rows, 0));
	autofree char *figure = view_quantity(plot->value, json_array_get(rows, 0));

	return json_array_size(rows) == 1 ? xasprintf("%s %s", name, figure) : xstrdup(name);
}

static void paint_legend(const struct lines *lines)
{
	const struct plot *plot = lines->plot;
	struct legend legend = { 0 };

	json_each(group, lines->series.colours)
		legend_add(&legend, (struct key){ .text = group_label(lines->series.colouring,
								      json_array_get(group, 0)),
						  .style = line_style(lines, group_index),
						  .mark = (enum mark)group_index,
						  .line = true });
	for (size_t i = 0; i <= REFERENCE_LIMIT && i <= json_array_size(lines->levels); i++)
		legend_add(&legend,
			   (struct key){ .text = i ? level_name(plot, json_array_get(lines->levels,
										     i - 1))
						   : plot_ceiling_name(plot, plot->rows),
					 .style = xasprintf("ink dash%zu", i),
					 .mark = MARK_NONE,
					 .line = true });
	if (any_failed(lines->series.points))
		legend_add(&legend, (struct key){ .text = xstrdup("No result"),
						  .style = xstrdup("ink"),
						  .mark = MARK_CROSS });
	legend_paint(plot->picture, &legend);
}

static void choose_axes(struct lines *lines)
{
	const struct plot *plot = lines->plot;
	struct range x = RANGE_EMPTY;
	struct range y = RANGE_EMPTY;

	json_each(row, plot->rows) {
		range_add(&x, drawable(number_in(plot->x, row)));
		range_add(&y, plot_value(plot, row));
		range_add(&y, plot_ceiling(plot, row));
	}

	bool log_y = plot->chart.log_x && y.least > 0 && y.most > LOG_RATIO * y.least;

	range_add(&x, plot->chart.log_x ? NAN : 0);
	range_add(&y, log_y ? NAN : 0);
	lines->x = axis_over(plot->x, x, plot->chart.log_x);
	lines->y = axis_over(plot->value, y, log_y);
}

static struct panels arrange(size_t count)
{
	if (count == 1)
		return (struct panels){ .count = 1, .across = 1, .height = 300 };
	if (count == 2 || count == 4)
		return (struct panels){ .count = count, .across = 2, .height = 280 };
	return (struct panels){ .count = count < PANEL_LIMIT ? count : PANEL_LIMIT,
				.across = 3,
				.height = count == 3 ? 300 : 210 };
}

void plot_lines(const struct plot *plot)
{
	struct lines lines = { .plot = plot, .series = series_of(plot) };
	json_auto_t *others = parameters_but(plot->table, plot->gpu, NULL);
	json_auto_t *levels = group_rows(others, lines.series.references);
	struct panels panels = arrange(json_array_size(lines.series.panels));
	size_t omitted = 0;

	/* With nothing along the axis there are only levels, which is what bars show. */
	if (!panels.count) {
		series_free(&lines.series);
		plot_bars(plot);
		return;
	}
	lines.levels = levels;
	json_each(rows, lines.series.panels) {
		autofree char *title = group_label(lines.series.dividing, json_array_get(rows, 0));

		panels.across = panels_across(panels.across, title);
	}
	choose_axes(&lines);
	paint_legend(&lines);
	for (size_t i = 0; i < panels.count; i++)
		paint_panel(&lines, panels, i);
	for (size_t i = REFERENCE_LIMIT; i < json_array_size(levels); i++)
		omitted += json_array_size(json_array_get(levels, i));
	plot_omitted(plot, omitted, "rows that have no place on the horizontal axis");
	plot_omitted(plot, json_array_size(lines.series.panels) - panels.count, "more panels");
	series_free(&lines.series);
}
