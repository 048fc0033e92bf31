/* Charts with a lane for each group of rows: its label, a bar or a histogram, and its figures. */
#include <math.h>

#include "base/alloc.h"
#include "render/picture/markup.h"
#include "render/picture/plot.h"

#define LANE_LIMIT 400
#define LANES_IN_STRIP 30
#define PITCH 24.0
#define THICKNESS 14.0
#define TEXT_LIMIT 360.0
#define GAP 10.0
#define BINS 96

struct plot_lane {
	const json_t *rows;
	char *label;
	char *figures;
	enum tone tone; /* of those */
};

struct lanes {
	const struct plot *plot;
	const json_t *telling; /* the columns for the labels */
	struct axis axis;
	/* Sets the figures and the tone. */
	void (*describe)(const struct plot *plot, struct plot_lane *lane);
	void (*paint)(const struct lanes *lanes, const json_t *rows, struct box area);
};

/* A lane's rows may differ in a word, such as the kernel that each GPU chose. */
static char *label_of(const json_t *telling, const json_t *rows)
{
	json_auto_t *measured = rows_failed(rows, false);
	json_auto_t *varying = columns_varying(telling, measured);
	json_auto_t *columns = list_where(column, telling, !list_has(varying, column));
	char *label = group_label(columns, first_of(json_array_size(measured) ? measured : rows));

	if (json_array_size(varying))
		text_add(&label, ", ", "various");
	return label;
}

static void paint_strip(const struct lanes *lanes, const struct plot_lane *lane, size_t count,
			struct box area)
{
	struct picture *picture = lanes->plot->picture;

	area.bottom = area.top + PITCH * (double)count;
	strip_begin(picture, area.bottom + AXIS_BOTTOM_ROOM);
	axis_paint_bottom(picture, &lanes->axis, area);
	for (; count--; lane++) {
		struct label label = { .x = PICTURE_MARGIN,
				       .y = area.top + PITCH / 2,
				       .room = TEXT_LIMIT };

		area.bottom = area.top + PITCH;
		paint_text(picture, label, lane->label);
		label.x = area.right + GAP;
		label.style = tone_style(lane->tone);
		paint_text(picture, label, lane->figures);
		lanes->paint(lanes, lane->rows, area);
		area.top = area.bottom;
	}
	strip_end(picture);
}

static void paint_lanes(const struct lanes *lanes, const json_t *groups)
{
	size_t count = json_array_size(groups) < LANE_LIMIT ? json_array_size(groups) : LANE_LIMIT;
	autofree struct plot_lane *all = xcalloc(count, sizeof(*all));
	double left = 0;
	double right = 0;

	for (size_t i = 0; i < count; i++) {
		all[i].rows = json_array_get(groups, i);
		all[i].label = label_of(lanes->telling, all[i].rows);
		lanes->describe(lanes->plot, &all[i]);
		left = fmin(fmax(left, markup_width(all[i].label)), TEXT_LIMIT);
		right = fmin(fmax(right, markup_width(all[i].figures)), TEXT_LIMIT);
	}
	for (size_t i = 0; i < count; i += LANES_IN_STRIP)
		paint_strip(lanes, all + i, count - i < LANES_IN_STRIP ? count - i : LANES_IN_STRIP,
			    (struct box){ .left = PICTURE_MARGIN + left + GAP,
					  .top = 4,
					  .right = PICTURE_RIGHT - right - GAP });
	for (size_t i = 0; i < count; i++) {
		free(all[i].label);
		free(all[i].figures);
	}
	plot_omitted(lanes->plot, json_array_size(groups) - count, "more lines");
}

/* The gravest of the rows that have a value, and of those the one with the worst. May be NULL. */
static json_t *worst_of(const struct plot *plot, const json_t *rows)
{
	double sign = has_text(plot->value, "better", "lower") ? -1 : 1;
	json_t *worst = NULL;

	json_each(row, rows)
		if (!isnan(plot_value(plot, row)) && row_tone(row) >= row_tone(worst) &&
		    (row_tone(row) > row_tone(worst) ||
		     !(sign * plot_value(plot, row) >= sign * plot_value(plot, worst))))
			worst = row;
	return worst;
}

static struct range range_of(const struct plot *plot)
{
	struct range range = RANGE_EMPTY;

	json_each(row, plot->rows) {
		range_add(&range, plot_value(plot, row));
		range_add(&range, plot_ceiling(plot, row));
	}
	return range;
}

/* Says whose the last figures are, if the lane is shared. */
static void name_gpus(struct plot_lane *lane, const json_t *rows)
{
	autofree char *who = rows_name_gpus(rows);

	if (json_array_size(lane->rows) > 1 && *who)
		text_add(&lane->figures, " ", "(%s)", who);
}

static void describe_bar(const struct plot *plot, struct plot_lane *lane)
{
	json_auto_t *gravest = rows_sorted(lane->rows, NULL);
	json_auto_t *failed = rows_failed(gravest, true);
	json_auto_t *ways = group_rows_by(failed, "status", NULL);
	json_auto_t *worst = json_pack("[O*]", worst_of(plot, lane->rows));
	json_auto_t *shares = list_where(column, plot->shown,
					 column != plot->value && has_text(column, "style", "bar"));

	lane->tone = row_tone(first_of(failed));
	lane->figures = first_of(failed) ? cell_display(NULL, get(first_of(failed), "status"))
					 : xstrdup("");
	name_gpus(lane, first_of(ways));
	if (!first_of(worst))
		return;
	text_take(&lane->figures, ", ", cell_quantity(plot->value, first_of(worst)));
	text_take(&lane->figures, ", ", group_label(shares, first_of(worst)));
	name_gpus(lane, worst);
}

static void paint_bar(const struct lanes *lanes, const json_t *rows, struct box area)
{
	const struct plot *plot = lanes->plot;
	const json_t *worst = worst_of(plot, rows);
	double y = (area.top + area.bottom) / 2;
	double base = axis_place(&lanes->axis, 0, area.left, area.right);
	double end = axis_place(&lanes->axis, plot_value(plot, worst), area.left, area.right);
	double ceiling = plot_ceiling(plot, worst ? worst : first_of(rows));
	double x = axis_place(&lanes->axis, ceiling, area.left, area.right);

	if (worst) {
		tooltip_begin(plot->picture, group_label(plot->shown, worst));
		paint_box(plot->picture,
			  (struct box){ base, y - THICKNESS / 2, end, y + THICKNESS / 2 },
			  row_is_baseline(worst) ? "grey" : "s0");
		tooltip_end(plot->picture);
	}
	json_each(row, json_array_size(rows) > 1 ? rows : NULL)
		if (!isnan(plot_value(plot, row)))
			paint_mark(plot->picture,
				   axis_place(&lanes->axis, plot_value(plot, row), area.left,
					      area.right),
				   y, MARK_SERIES, "ink");
	if (!isnan(ceiling))
		paint_line(plot->picture, (struct box){ x, area.top, x, area.bottom }, "ink dash0");
}

/* The parameters and words that tell rows apart. */
static json_t *telling_columns(const struct plot *plot, const json_t *rows, const json_t *but)
{
	json_auto_t *columns = json_array();

	json_each(column, get(plot->table, "columns")) {
		bool word = list_has(plot->shown, column) && !has_text(column, "key", "status") &&
			    !has_numbers(column, rows);

		if (column != but && get(column, "heading") &&
		    (word || has_text(column, "role", "parameter")))
			json_array_append(columns, column);
	}
	return columns_varying(columns, rows);
}

/* A row that stands for a GPU that failed between measurements has no bar. */
static bool has_bar(const json_t *row, const json_t *parameters)
{
	return !row_has_failed(row) || !json_array_size(parameters) ||
	       list_find(column, parameters, value_in(column, row));
}

/* A bar for each mix of parameters. The GPUs share it: it ends at the worst, and each has a dot. */
void plot_bars(const struct plot *plot)
{
	json_auto_t *others = parameters_but(plot->table, plot->gpu, NULL);
	json_auto_t *rows = list_where(row, plot->rows, has_bar(row, others));
	json_auto_t *varying = columns_varying(others, rows);
	/* With nothing else to compare, the GPUs are compared. */
	bool shared = json_array_size(varying) > 0;
	json_auto_t *telling = telling_columns(plot, rows, shared ? plot->gpu : NULL);
	json_auto_t *groups = group_rows(shared ? varying : telling, rows);
	struct range range = range_of(plot);
	struct legend legend = { 0 };

	range_add(&range, plot->chart.log_x ? range.least / 2 : 0);
	range_add(&range, has_text(plot->value, "style", "bar") ? 100 : NAN);
	legend_add(&legend, plot_ceiling_name(plot, plot->rows), "ink dash0", MARK_NONE);
	if (json_array_size(groups) < json_array_size(rows))
		legend_add(&legend,
			   xstrdup("One GPU. The bar and the figure are those of the worst."),
			   "ink", MARK_SERIES);
	legend_paint(plot->picture, &legend);
	paint_lanes(&(struct lanes){ .plot = plot,
				     .telling = telling,
				     .axis = axis_over(plot->value, range, plot->chart.log_x),
				     .describe = describe_bar,
				     .paint = paint_bar },
		    groups);
}

/* What stands out is for the table's verdicts to say, so that picture and text agree. */
static void describe_spread(const struct plot *plot, struct plot_lane *lane)
{
	const json_t *worst = worst_of(plot, lane->rows);
	json_auto_t *naming = json_pack("[O*O*]", plot->x, plot->gpu);
	size_t odd = 0;

	json_each(row, lane->rows)
		odd += row_tone(row) > TONE_GOOD;
	lane->tone = odd ? row_tone(worst) : TONE_NONE;
	lane->figures = group_label(naming, worst);
	text_take(&lane->figures, ", ", cell_quantity(plot->value, worst));
	if (odd)
		text_take(&lane->figures, ", ", cell_display(NULL, get(worst, "verdict")));
	if (odd > 1)
		text_add(&lane->figures, ", ", "and %zu more", odd - 1);
}

static void paint_spread(const struct lanes *lanes, const json_t *rows, struct box area)
{
	const struct plot *plot = lanes->plot;
	double width = (area.right - area.left) / BINS;
	double counts[BINS] = { 0 };
	const json_t *gravest[BINS] = { NULL };
	double most = 0;

	json_each(row, rows) {
		size_t bin =
			(size_t)axis_place(&lanes->axis, plot_value(plot, row), 0, BINS - 1e-9);

		most = fmax(most, ++counts[bin]);
		if (row_tone(row) > TONE_GOOD && row_tone(row) > row_tone(gravest[bin]))
			gravest[bin] = row;
	}
	for (size_t bin = 0; bin < BINS; bin++) {
		double left = area.left + width * (double)bin;
		/* One among thousands must still show. */
		double height = fmax((PITCH - 4) * counts[bin] / most, gravest[bin] ? 8 : 2);

		if (counts[bin] == 0)
			continue;
		tooltip_begin(plot->picture, gravest[bin] ? group_label(plot->shown, gravest[bin])
							  : xasprintf("%.0f", counts[bin]));
		paint_box(plot->picture,
			  (struct box){ left, area.bottom - height, left + width, area.bottom },
			  gravest[bin] ? tone_style(row_tone(gravest[bin])) : "s0");
		tooltip_end(plot->picture);
	}
	paint_line(plot->picture, (struct box){ area.left, area.bottom, area.right, area.bottom },
		   "faint");
}

/* A histogram for each `y`, and beside it the `x` of its worst row. */
void plot_distributions(const struct plot *plot)
{
	json_auto_t *dividing = parameters_varying(plot->table, plot->x, plot->gpu, plot->rows);
	json_auto_t *rows = list_where(row, plot->rows, !isnan(plot_value(plot, row)));
	struct legend legend = { 0 };

	if (!list_has(dividing, plot->y))
		json_array_append(dividing, plot->y);

	json_auto_t *groups = group_rows(dividing, rows);

	legend_add(&legend, xstrdup("How many have that value. The worst is named."), "s0",
		   MARK_SERIES + 1);
	legend_paint(plot->picture, &legend);
	paint_lanes(&(struct lanes){ .plot = plot,
				     .telling = dividing,
				     .axis = axis_over(plot->value, range_of(plot), false),
				     .describe = describe_spread,
				     .paint = paint_spread },
		    groups);
}
