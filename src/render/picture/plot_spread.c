/* Distributions: a histogram for each `y`, and under it a line for each `x` that stands out. */
#include <math.h>

#include "base/alloc.h"
#include "base/stats.h"
#include "render/picture/plot.h"

#define BINS 48
#define OUTLIER_LIMIT 8
#define HISTOGRAM_HEIGHT 84.0

struct outlier {
	const json_t *row;
	enum tone tone;
	double distance; /* from the median */
	size_t count;    /* of the rows with the same `x` that stand out; `row` is the worst */
};

struct spread {
	const json_t *rows;
	double *values;
	size_t count;
	double median;
	struct outlier *outliers; /* the gravest first */
	size_t outlier_count;
	size_t order;
};

static int compare_outliers(const void *left, const void *right)
{
	const struct outlier *a = left;
	const struct outlier *b = right;

	if (a->tone != b->tone)
		return a->tone < b->tone ? 1 : -1;
	return (a->distance < b->distance) - (a->distance > b->distance);
}

static struct outlier worst_of(const struct plot *plot, const json_t *rows, double median)
{
	struct outlier worst = { 0 };

	json_each(row, rows) {
		struct outlier outlier = { .row = row,
					   .tone = tone_of(get_text(row, "verdict")),
					   .distance = fabs(plot_value(plot, row) - median),
					   .count = json_array_size(rows) };

		if (compare_outliers(&outlier, &worst) < 0)
			worst = outlier;
	}
	return worst;
}

/* What stands out is for the table's verdicts to say, so that picture and text agree. */
static struct spread spread_of(const struct plot *plot, const json_t *rows, size_t order)
{
	struct spread spread = { .rows = rows, .order = order };
	json_auto_t *odd = json_array();

	json_each(row, rows) {
		if (isnan(plot_value(plot, row)))
			continue;
		array_append(spread.values, spread.count, plot_value(plot, row));
		if (tone_of(get_text(row, "verdict")) >= TONE_DOUBT)
			json_array_append(odd, row);
	}
	spread.median = stats_median(spread.values, spread.count);

	json_auto_t *groups = group_rows_by(plot->x, odd);

	json_each(group, groups)
		array_append(spread.outliers, spread.outlier_count,
			     worst_of(plot, group, spread.median));
	if (spread.outliers)
		qsort(spread.outliers, spread.outlier_count, sizeof(*spread.outliers),
		      compare_outliers);
	return spread;
}

static int compare_spreads(const void *left, const void *right)
{
	const struct spread *a = left;
	const struct spread *b = right;
	enum tone first = a->outliers ? a->outliers->tone : TONE_NONE;
	enum tone second = b->outliers ? b->outliers->tone : TONE_NONE;

	if (first != second)
		return first < second ? 1 : -1;
	return (a->order > b->order) - (a->order < b->order);
}

static void paint_histogram(const struct plot *plot, const struct spread *spread,
			    const struct axis *axis, struct box area)
{
	json_auto_t *column = json_pack("{ss}", "heading", "Count");
	double width = (area.right - area.left) / BINS;
	double bins[BINS + 1] = { 0 };
	struct range counts = { 0, 3 };

	for (size_t i = 0; i < spread->count; i++)
		range_add(&counts,
			  ++bins[(size_t)axis_place(axis, spread->values[i], 0, BINS - 1e-9)]);

	struct axis height = axis_over(column, counts, false);

	axis_paint_left(plot->picture, &height, area);
	for (size_t i = 0; i < BINS; i++) {
		double left = area.left + width * (double)i;
		/* One among thousands must still show. */
		double top =
			fmin(axis_place(&height, bins[i], area.bottom, area.top), area.bottom - 2);

		if (bins[i] > 0)
			paint_box(plot->picture,
				  (struct box){ left, top, left + width - 1, area.bottom }, "s0");
	}
}

static char *outlier_name(const struct plot *plot, const struct outlier *outlier)
{
	const json_t *row = outlier->row;
	json_auto_t *columns = json_array();

	json_array_append(columns, plot->x);
	json_array_append(columns, plot->gpu == plot->x ? NULL : plot->gpu);

	autofree char *who = group_label(columns, row);
	autofree char *figure = view_quantity(plot->value, row);
	autofree char *others =
		outlier->count > 1 ? xasprintf(" (worst of %zu)", outlier->count) : xstrdup("");

	return xasprintf("%s%s: %s, %s", who, others, figure, get_text(row, "verdict"));
}

static void paint_outlier(const struct plot *plot, const struct outlier *outlier, double x,
			  struct box lane)
{
	autofree char *name = outlier_name(plot, outlier);
	bool leftwards = x - lane.left > lane.right - x;
	const char *style = tone_style(outlier->tone);
	double y = (lane.top + lane.bottom) / 2;

	tooltip_begin(plot->picture, plot_describe(plot, outlier->row));
	paint_mark(plot->picture, x, y, outlier->tone == TONE_BAD ? MARK_CROSS : MARK_SERIES + 2,
		   style);
	paint_text(plot->picture,
		   (struct label){ .x = leftwards ? x - 9 : x + 9,
				   .y = y,
				   .anchor = leftwards ? ANCHOR_END : ANCHOR_START,
				   .style = style,
				   .room = (leftwards ? x - lane.left : lane.right - x) - 9 },
		   name);
	tooltip_end(plot->picture);
}

/* A line for each that is named, and one for the count of the others. */
static size_t lane_count(const struct spread *spread)
{
	return spread->outlier_count > OUTLIER_LIMIT ? OUTLIER_LIMIT + 1 : spread->outlier_count;
}

static void paint_spread(const struct plot *plot, const struct spread *spread, struct box area)
{
	struct range range = RANGE_EMPTY;

	for (size_t i = 0; i < spread->count; i++)
		range_add(&range, spread->values[i]);

	struct axis axis = axis_over(plot->value, range, false);

	area.left += AXIS_LEFT_ROOM;
	area.bottom = area.top + HISTOGRAM_HEIGHT + LINE_HEIGHT * (double)lane_count(spread) + 4;
	axis_paint_bottom(plot->picture, &axis, area);
	area.bottom = area.top + HISTOGRAM_HEIGHT;
	paint_histogram(plot, spread, &axis, area);

	double middle = axis_place(&axis, spread->median, area.left, area.right);

	paint_line(plot->picture, (struct box){ middle, area.top, middle, area.bottom },
		   "ink dash0");
	for (size_t i = 0; i < spread->outlier_count && i < OUTLIER_LIMIT; i++) {
		double value = plot_value(plot, spread->outliers[i].row);

		area.top = area.bottom + (i ? 0 : 2);
		area.bottom = area.top + LINE_HEIGHT;
		paint_outlier(plot, &spread->outliers[i],
			      axis_place(&axis, value, area.left, area.right), area);
	}
	if (spread->outlier_count > OUTLIER_LIMIT) {
		autofree char *more =
			xasprintf("and %zu more", spread->outlier_count - OUTLIER_LIMIT);

		paint_text(plot->picture,
			   (struct label){ .x = area.left + 9,
					   .y = area.bottom + LINE_HEIGHT / 2,
					   .style = "soft" },
			   more);
	}
}

/* A table of several quantities has the unit in each row. */
static void paint_panel(const struct plot *plot, const struct spread *spread, struct box area)
{
	json_auto_t *value = column_for_row(plot->value, json_array_get(spread->rows, 0));
	struct plot own = *plot;

	own.value = value;
	paint_spread(&own, spread, area);
}

static void paint_spreads(const struct plot *plot, const json_t *dividing,
			  const struct spread *spreads, size_t count)
{
	struct panels panels = { .count = count, .across = count > 1 ? 2 : 1 };
	struct legend legend = { 0 };

	legend_add(&legend, (struct key){ .text = xstrdup("Median"),
					  .style = xstrdup("ink dash0"),
					  .mark = MARK_NONE,
					  .line = true });
	legend_paint(plot->picture, &legend);
	for (size_t i = 0; i < count; i++) {
		autofree char *title = group_label(dividing, json_array_get(spreads[i].rows, 0));

		panels.across = panels_across(panels.across, title);
	}
	for (size_t i = 0; i < count; i++) {
		autofree char *title = group_label(dividing, json_array_get(spreads[i].rows, 0));
		double lanes = fmax((double)lane_count(&spreads[i]),
				    i + 1 < count ? (double)lane_count(&spreads[i + 1]) : 0);

		panels.height = HISTOGRAM_HEIGHT + LINE_HEIGHT * lanes + 4 + AXIS_BOTTOM_ROOM;
		paint_panel(plot, &spreads[i], panel_begin(plot->picture, panels, i, title));
		panel_end(plot->picture, panels, i);
	}
}

void plot_distributions(const struct plot *plot)
{
	json_auto_t *others = parameters_but(plot->table, plot->x, plot->gpu);
	json_auto_t *dividing = columns_varying(others, plot->rows);

	if (!list_has(dividing, plot->y))
		json_array_append(dividing, plot->y);

	json_auto_t *groups = group_rows(dividing, plot->rows);
	autofree struct spread *spreads = xcalloc(json_array_size(groups), sizeof(*spreads));
	size_t count = 0;

	json_each(rows, groups) {
		spreads[count] = spread_of(plot, rows, count);
		count += spreads[count].count > 0;
	}
	qsort(spreads, count, sizeof(*spreads), compare_spreads);

	size_t shown = count < PANEL_LIMIT ? count : PANEL_LIMIT;

	paint_spreads(plot, dividing, spreads, shown);
	plot_omitted(plot, count - shown, "more distributions");
	for (size_t i = 0; i < count; i++) {
		free(spreads[i].values);
		free(spreads[i].outliers);
	}
}
