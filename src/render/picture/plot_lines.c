/* Lines, in as many panels as it takes to keep each readable. All panels have the same axes. */
#include <math.h>

#include "base/alloc.h"
#include "base/units.h"
#include "render/picture/plot.h"

#define LEVEL_LIMIT 3
#define MARK_LIMIT 32
/* Beyond this ratio, the low end of a linear scale would be a flat line. */
#define LOG_RATIO 100

struct lines {
	const struct plot *plot;
	json_t *colouring; /* the columns that tell a panel's lines apart */
	json_t *dividing;  /* those that tell the panels apart */
	json_t *colours;   /* the points, grouped by the first; at most SERIES_LIMIT groups */
	json_t *levels;    /* the results without an `x`, grouped by all but their GPU */
	struct axis x;
	struct axis y;
};

static size_t count_groups(const json_t *columns, const json_t *rows)
{
	json_auto_t *groups = group_rows(columns, rows);

	return json_array_size(groups);
}

/* Words, such as methods, are what people compare: the last such column. Else the richest. */
static const json_t *choose_colouring(const json_t *columns, const json_t *points)
{
	const json_t *chosen = NULL;
	size_t best = 0;

	json_each(column, columns) {
		json_auto_t *groups = group_rows_by(points, get_text(column, "key"), NULL);
		size_t merit =
			has_numbers(column, points) ? json_array_size(groups) : SERIES_LIMIT + 1;

		if (json_array_size(groups) <= SERIES_LIMIT && merit >= best) {
			chosen = column;
			best = merit;
		}
	}
	return chosen;
}

static void share_out_parameters(struct lines *lines, const json_t *points)
{
	const struct plot *plot = lines->plot;
	json_auto_t *columns = parameters_varying(plot->table, plot->x, NULL, points);

	/*
	 * An `x` that is no parameter follows from one, as bytes in flight do from the blocks. The
	 * last parameter then changes along a line, and does not begin a new one.
	 */
	if (!has_text(plot->x, "role", "parameter") &&
	    count_groups(columns, points) == json_array_size(points))
		json_array_remove(columns, json_array_size(columns) - 1);

	bool together = count_groups(columns, points) <= SERIES_LIMIT;
	const json_t *chosen = choose_colouring(columns, points);

	json_each(column, columns)
		json_array_append(together || column == chosen ? lines->colouring : lines->dividing,
				  column);
}

static struct short_text line_style(const struct lines *lines, size_t colour)
{
	size_t baselines = 0;

	json_each(group, lines->colours)
		baselines += row_is_baseline(first_of(group));
	if (baselines != 1 || json_array_size(lines->colours) == 1 ||
	    !row_is_baseline(first_of(json_array_get(lines->colours, colour))))
		return short_text("curve s%zu", colour);
	return short_text("curve ink");
}

static size_t colour_of(const struct lines *lines, json_t *row)
{
	json_each(group, lines->colours) {
		json_auto_t *both = json_pack("[OO]", row, first_of(group));

		if (count_groups(lines->colouring, both) == 1)
			return group_index;
	}
	return 0;
}

static void paint_point(const struct lines *lines, const json_t *row, size_t colour,
			struct box area)
{
	const struct plot *plot = lines->plot;
	double x = axis_place(&lines->x, number_in(plot->x, row), area.left, area.right);
	double y = axis_place(&lines->y, plot_value(plot, row), area.bottom, area.top);

	tooltip_begin(plot->picture, group_label(plot->shown, row));
	if (row_has_failed(row))
		paint_mark(plot->picture, x, area.bottom - 6, MARK_CROSS,
			   tone_style(row_tone(row)));
	else
		paint_mark(plot->picture, x, y, (enum mark)colour, line_style(lines, colour).text);
	tooltip_end(plot->picture);
}

static void paint_curve(const struct lines *lines, const json_t *unsorted, struct box area)
{
	const struct plot *plot = lines->plot;
	json_auto_t *rows = rows_sorted(unsorted, plot->x);
	size_t colour = colour_of(lines, first_of(rows));
	size_t stride = json_array_size(rows) > MARK_LIMIT ? json_array_size(rows) / 6 : 1;
	bool joined = false;

	fprintf(plot->picture->out, "<path class=\"line %s\" d=\"", line_style(lines, colour).text);
	json_each(row, rows) {
		double value = plot_value(plot, row);

		if (!isnan(value))
			fprintf(plot->picture->out, "%c%.1f %.1f", joined ? 'L' : 'M',
				axis_place(&lines->x, number_in(plot->x, row), area.left,
					   area.right),
				axis_place(&lines->y, value, area.bottom, area.top));
		joined = !isnan(value);
	}
	fputs("\"/>\n", plot->picture->out);
	json_each(row, rows)
		if (row_has_failed(row) || (!isnan(plot_value(plot, row)) &&
					    row_index % stride == colour * stride / SERIES_LIMIT))
			paint_point(lines, row, colour, area);
}

/* `drawn` has the levels of this panel so far: lines over each other would fill their dashes. */
static void paint_level(const struct lines *lines, double level, size_t dash, struct box area,
			json_t *drawn)
{
	double y = axis_place(&lines->y, level, area.bottom, area.top);
	autofree char *key = xasprintf("%zu %.0f", dash, y);

	if (isnan(level) || get(drawn, key))
		return;
	put_flag(drawn, key, true);
	paint_line(lines->plot->picture, (struct box){ area.left, y, area.right, y },
		   short_text("ink dash%zu", dash).text);
}

static void paint_levels(const struct lines *lines, const json_t *rows, struct box area)
{
	const struct plot *plot = lines->plot;
	json_auto_t *drawn = json_object();
	bool all_gpus = !list_has(lines->dividing, plot->gpu);

	json_each(row, rows)
		paint_level(lines, plot_ceiling(plot, row), 0, area, drawn);
	for (size_t i = 0; i < LEVEL_LIMIT; i++)
		json_each(row, json_array_get(lines->levels, i))
			if (all_gpus || same_value(get(row, "gpu"), get(first_of(rows), "gpu")))
				paint_level(lines, plot_value(plot, row), 1 + i, area, drawn);
}

static void paint_panel(const struct lines *lines, const json_t *rows, struct box area)
{
	json_auto_t *curves = group_rows(lines->colouring, rows);

	area.left += AXIS_LEFT_ROOM;
	area.bottom -= AXIS_BOTTOM_ROOM;
	axis_paint_left(lines->plot->picture, &lines->y, area);
	axis_paint_bottom(lines->plot->picture, &lines->x, area);
	paint_levels(lines, rows, area);
	json_each(curve, curves)
		paint_curve(lines, curve, area);
}

static char *level_name(const struct plot *plot, const json_t *rows)
{
	json_auto_t *telling = parameters_varying(plot->table, plot->gpu, NULL, plot->rows);
	autofree char *name = group_label(telling, first_of(rows));
	autofree char *figure = cell_quantity(plot->value, first_of(rows));

	return json_array_size(rows) == 1 ? xasprintf("%s %s", name, figure) : xstrdup(name);
}

static void paint_legend(const struct lines *lines, const json_t *points)
{
	const struct plot *plot = lines->plot;
	struct legend legend = { 0 };

	json_each(group, lines->colours)
		legend_add(&legend, group_label(lines->colouring, first_of(group)),
			   line_style(lines, group_index).text, (enum mark)group_index);
	legend_add(&legend, plot_ceiling_name(plot, plot->rows), "ink dash0", MARK_NONE);
	for (size_t i = 0; i < LEVEL_LIMIT && i < json_array_size(lines->levels); i++)
		legend_add(&legend, level_name(plot, json_array_get(lines->levels, i)),
			   short_text("ink dash%zu", 1 + i).text, MARK_NONE);
	if (list_find(row, points, row_has_failed(row)))
		legend_add(&legend, xstrdup("No result"), "ink", MARK_CROSS);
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

static void paint_panels(const struct lines *lines, const json_t *groups)
{
	size_t count = json_array_size(groups);
	struct panels panels = {
		.count = count < PANEL_LIMIT ? count : PANEL_LIMIT,
		.across = count == 4  ? 2
			  : count < 3 ? count
				      : 3,
		.height = count > 4 || get(get(lines->plot->table, "chart"), "next") ? 210 : 300
	};

	json_each(rows, groups) {
		autofree char *title = group_label(lines->dividing, first_of(rows));

		panels.across = panels_across(panels.across, title);
	}
	for (size_t i = 0; i < panels.count; i++) {
		const json_t *rows = json_array_get(groups, i);
		autofree char *title = group_label(lines->dividing, first_of(rows));

		paint_panel(lines, rows, panel_begin(lines->plot->picture, panels, i, title));
		panel_end(lines->plot->picture, panels, i);
	}
	plot_omitted(lines->plot, count - panels.count, "more panels");
}

static bool has_place(const struct plot *plot, const json_t *row)
{
	return !isnan(drawable(number_in(plot->x, row)));
}

void plot_lines(const struct plot *plot)
{
	json_auto_t *points = list_where(row, plot->rows, has_place(plot, row));
	json_auto_t *placeless =
		list_where(row, plot->rows, !has_place(plot, row) && !isnan(plot_value(plot, row)));
	json_auto_t *colouring = json_array();
	json_auto_t *dividing = json_array();
	json_auto_t *others = parameters_but(plot->table, plot->gpu, NULL);
	struct lines lines = { .plot = plot, .colouring = colouring, .dividing = dividing };
	size_t omitted = 0;

	/* With nothing along the axis there are only levels, which is what bars show. */
	if (!json_array_size(points)) {
		plot_bars(plot);
		return;
	}
	share_out_parameters(&lines, points);

	json_auto_t *colours = group_rows(colouring, points);
	json_auto_t *levels = group_rows(others, placeless);
	json_auto_t *panels = group_rows(dividing, points);

	lines.colours = colours;
	lines.levels = levels;
	choose_axes(&lines);
	paint_legend(&lines, points);
	paint_panels(&lines, panels);
	for (size_t i = LEVEL_LIMIT; i < json_array_size(levels); i++)
		omitted += json_array_size(json_array_get(levels, i));
	plot_omitted(plot, omitted, "rows that have no place on the horizontal axis");
}
