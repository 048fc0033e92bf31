/* A bar for each mix of parameters. The GPUs share it: it ends at the worst, and each has a dot. */
#include <math.h>

#include "base/alloc.h"
#include "render/cell.h"
#include "render/picture/markup.h"
#include "render/picture/plot.h"

#define BAR_LIMIT 400
#define BARS_IN_STRIP 40
#define PITCH 22.0
#define THICKNESS 14.0
#define LABEL_LIMIT 420.0
#define FIGURE_LIMIT 310.0
#define GAP 10.0

struct bar {
	const json_t *rows;
	const json_t *worst;  /* NULL if none has a value */
	const json_t *failed; /* the gravest failure, if there is one */
	char *figure;
};

/* The columns to the left of the bars. */
struct labels {
	json_t *columns;
	double *widths;
	double total;
};

static bool is_worse(const struct plot *plot, const json_t *row, const json_t *than)
{
	double sign = has_text(plot->value, "better", "lower") ? -1 : 1;

	return !isnan(plot_value(plot, row)) &&
	       !(sign * plot_value(plot, row) >= sign * plot_value(plot, than));
}

/* A bar's GPUs may differ in a word, such as the kernel they chose. A flag that is off is blank. */
static char *label_text(const json_t *column, const struct bar *bar)
{
	const json_t *sample = bar->worst ? bar->worst : json_array_get(bar->rows, 0);
	const json_t *value = value_in(column, sample);

	json_each(row, bar->rows)
		if (!row_has_failed(row) && !same_value(value_in(column, row), value))
			return xstrdup("various");
	return value && !json_is_false(value) ? view_quantity(column, sample) : xstrdup("");
}

/* The parameters and words that tell rows apart. */
static json_t *telling_columns(const struct plot *plot, const json_t *rows, const json_t *but)
{
	json_auto_t *columns = json_array();

	json_each(column, get(plot->table, "columns")) {
		bool word = list_has(plot->view->columns, column) &&
			    !has_text(column, "key", "status") && !has_numbers(column, rows);

		if (column != but && (word || has_text(column, "role", "parameter")))
			json_array_append(columns, column);
	}
	return columns_varying(columns, rows);
}

static char *on_gpu(const struct bar *bar, const char *text, const json_t *row)
{
	autofree char *gpu = cell_display(NULL, get(row, "gpu"));

	return json_array_size(bar->rows) > 1 && get(row, "gpu")
		       ? xasprintf("%s (GPU %s)", text, gpu)
		       : xstrdup(text);
}

/* A percentage that is printed after the bar's own figure. */
static bool is_share(const struct plot *plot, const json_t *column)
{
	return column != plot->value && has_text(column, "style", "bar");
}

static char *figure_heading(const struct plot *plot)
{
	char *heading = view_name(plot->value);

	json_each(column, plot->view->columns)
		if (is_share(plot, column))
			heading = phrase_add(heading, view_name(column));
	return heading;
}

/* To name one of several GPUs that failed alike would clear the others. */
static char *failure_of(const struct bar *bar)
{
	autofree char *status = cell_display(NULL, get(bar->failed, "status"));
	size_t others = 0;

	json_each(row, bar->rows)
		others += same_value(get(row, "status"), get(bar->failed, "status")) &&
			  !same_value(get(row, "gpu"), get(bar->failed, "gpu"));
	return others ? xasprintf("%s (%zu GPUs)", status, others + 1)
		      : on_gpu(bar, status, bar->failed);
}

static char *figure_of(const struct plot *plot, const struct bar *bar)
{
	autofree char *figures = view_quantity(plot->value, bar->worst);

	json_each(column, plot->view->columns)
		if (is_share(plot, column) && value_in(column, bar->worst))
			figures = phrase_add(figures, view_quantity(column, bar->worst));
	return phrase_add(bar->failed ? failure_of(bar) : NULL,
			  bar->worst ? on_gpu(bar, figures, bar->worst) : xstrdup(""));
}

static enum tone status_tone(const json_t *row)
{
	return tone_of(get_text(row, "status"));
}

static struct bar bar_of(const struct plot *plot, const json_t *rows)
{
	struct bar bar = { .rows = rows };

	json_each(row, rows) {
		if (is_worse(plot, row, bar.worst))
			bar.worst = row;
		if (row_has_failed(row) && status_tone(row) >= status_tone(bar.failed))
			bar.failed = row;
	}
	bar.figure = figure_of(plot, &bar);
	return bar;
}

static void paint_bar(const struct plot *plot, const struct axis *axis, const struct bar *bar,
		      struct box lane)
{
	struct picture *picture = plot->picture;
	double y = (lane.top + lane.bottom) / 2;
	double base = axis_place(axis, 0, lane.left, lane.right);
	double end = axis_place(axis, plot_value(plot, bar->worst), lane.left, lane.right);
	double ceiling = plot_ceiling(plot, bar->worst ? bar->worst : bar->failed);

	paint_text(picture,
		   (struct label){ .x = lane.right + GAP,
				   .y = y,
				   .style = tone_style(status_tone(bar->failed)),
				   .room = FIGURE_LIMIT },
		   bar->figure);
	if (bar->worst) {
		tooltip_begin(picture, plot_describe(plot, bar->worst));
		paint_box(picture, (struct box){ base, y - THICKNESS / 2, end, y + THICKNESS / 2 },
			  row_is_baseline(bar->worst) ? "grey" : "s0");
		tooltip_end(picture);
	}
	json_each(row, json_array_size(bar->rows) > 1 ? bar->rows : NULL)
		if (!isnan(plot_value(plot, row)))
			paint_mark(picture,
				   axis_place(axis, plot_value(plot, row), lane.left, lane.right),
				   y, MARK_SERIES, "ink");
	if (!isnan(ceiling)) {
		double x = axis_place(axis, ceiling, lane.left, lane.right);

		paint_line(picture, (struct box){ x, lane.top, x, lane.bottom }, "ink dash0");
	}
}

static struct axis axis_of(const struct plot *plot)
{
	struct range range = RANGE_EMPTY;

	json_each(row, plot->rows) {
		range_add(&range, plot_value(plot, row));
		range_add(&range, plot_ceiling(plot, row));
	}
	range_add(&range, plot->chart.log_x ? range.least / 2 : 0);
	range_add(&range, has_text(plot->value, "style", "bar") ? 100 : NAN);
	return axis_over(plot->value, range, plot->chart.log_x);
}

static void paint_legend(const struct plot *plot, bool shared)
{
	struct legend legend = { 0 };

	legend_add(&legend, (struct key){ .text = plot_ceiling_name(plot, plot->rows),
					  .style = xstrdup("ink dash0"),
					  .mark = MARK_NONE,
					  .line = true });
	if (shared)
		legend_add(&legend,
			   (struct key){ .text = xstrdup("One GPU. The bar and the figure are "
							 "those of the worst."),
					 .style = xstrdup("ink") });
	legend_paint(plot->picture, &legend);
}

static struct labels labels_of(const json_t *columns, const struct bar *bars, size_t count)
{
	struct labels labels = { .columns = json_array(),
				 .widths = xcalloc(json_array_size(columns), sizeof(double)) };

	json_each(column, columns) {
		autofree char *heading = view_name(column);
		double width = markup_width(heading);

		for (size_t i = 0; i < count; i++) {
			autofree char *text = label_text(column, &bars[i]);

			width = fmax(width, markup_width(text));
		}
		width = fmin(fmin(width, LABEL_LIMIT / 2), LABEL_LIMIT - labels.total);
		if (!get(column, "heading") || width < 2 * GAP)
			continue;
		labels.widths[json_array_size(labels.columns)] = width;
		labels.total += width + GAP;
		json_array_append(labels.columns, column);
	}
	return labels;
}

static void labels_free(struct labels *labels)
{
	json_decref(labels->columns);
	free(labels->widths);
}

/* A bar's labels, or the headings if `bar` is NULL. */
static void paint_labels(const struct plot *plot, const struct labels *labels,
			 const struct bar *bar, double y)
{
	struct label label = { .x = PICTURE_MARGIN, .y = y, .style = bar ? "ink" : "soft" };

	json_each(column, labels->columns) {
		autofree char *text = bar ? label_text(column, bar) : view_name(column);

		label.room = labels->widths[column_index];
		paint_text(plot->picture, label, text);
		label.x += label.room + GAP;
	}
}

static void paint_strip(const struct plot *plot, const struct labels *labels,
			const struct bar *bars, size_t count, struct box area)
{
	struct axis axis = axis_of(plot);
	autofree char *heading = figure_heading(plot);

	area.bottom = area.top + PITCH * (double)count;
	strip_begin(plot->picture, area.bottom + AXIS_BOTTOM_ROOM);
	axis_paint_bottom(plot->picture, &axis, area);
	paint_labels(plot, labels, NULL, area.top - PITCH / 2);
	paint_text(plot->picture,
		   (struct label){ .x = area.right + GAP,
				   .y = area.top - PITCH / 2,
				   .style = "soft",
				   .room = FIGURE_LIMIT },
		   heading);
	for (size_t i = 0; i < count; i++) {
		area.bottom = area.top + PITCH;
		paint_labels(plot, labels, &bars[i], area.top + PITCH / 2);
		paint_bar(plot, &axis, &bars[i], area);
		area.top = area.bottom;
	}
	strip_end(plot->picture);
}

static void paint_bars(const struct plot *plot, const json_t *columns, const json_t *groups,
		       size_t count)
{
	autofree struct bar *bars = xcalloc(count, sizeof(*bars));
	autofree char *heading = figure_heading(plot);
	double figures = markup_width(heading);

	for (size_t i = 0; i < count; i++) {
		bars[i] = bar_of(plot, json_array_get(groups, i));
		figures = fmin(fmax(figures, markup_width(bars[i].figure)), FIGURE_LIMIT);
	}

	scoped(labels_free) struct labels labels = labels_of(columns, bars, count);
	struct box area = { .left = PICTURE_MARGIN + labels.total + GAP,
			    .top = PITCH,
			    .right = PICTURE_RIGHT - figures - GAP };
	size_t step = 1 + (count - 1) / (1 + (count - 1) / BARS_IN_STRIP);

	for (size_t i = 0; i < count; i += step)
		paint_strip(plot, &labels, bars + i, count - i < step ? count - i : step, area);
	for (size_t i = 0; i < count; i++)
		free(bars[i].figure);
}

/* A row that stands for a GPU that failed between measurements has no bar. */
static json_t *rows_with_bars(const struct plot *plot, const json_t *parameters)
{
	json_t *rows = json_array();

	json_each(row, plot->rows) {
		bool placed = !row_has_failed(row) || !json_array_size(parameters);

		json_each(column, parameters)
			placed |= value_in(column, row) != NULL;
		if (placed)
			json_array_append(rows, row);
	}
	return rows;
}

void plot_bars(const struct plot *plot)
{
	json_auto_t *others = parameters_but(plot->table, plot->gpu, NULL);
	json_auto_t *rows = rows_with_bars(plot, others);
	json_auto_t *varying = columns_varying(others, rows);
	/* With nothing else to compare, the GPUs are compared. */
	bool shared = json_array_size(varying) > 0;
	json_auto_t *telling = telling_columns(plot, rows, shared ? plot->gpu : NULL);
	json_auto_t *groups = group_rows(shared ? varying : telling, rows);
	size_t count = json_array_size(groups) < BAR_LIMIT ? json_array_size(groups) : BAR_LIMIT;

	if (!count)
		return;
	paint_legend(plot, json_array_size(groups) < json_array_size(rows));
	paint_bars(plot, telling, groups, count);
	plot_omitted(plot, json_array_size(groups) - count, "more bars");
}
