#include "render/picture/axis.h"

#include <math.h>

#include "base/alloc.h"
#include "base/units.h"
#include "render/picture/markup.h"

#define LARGEST 1e18
#define TICK_LIMIT 12
#define SPARE 0.04

struct ticks {
	double at[TICK_LIMIT];
	size_t count;
};

double drawable(double number)
{
	return fabs(number) > LARGEST ? NAN : fabs(number) < 1 / LARGEST ? 0 : number;
}

void range_add(struct range *range, double number)
{
	range->least = fmin(range->least, number);
	range->most = fmax(range->most, number);
}

struct axis axis_over(const json_t *column, struct range range, bool log)
{
	struct axis axis = { .column = column, .log = log && range.least > 0 };
	double span = range.most - range.least;

	if (axis.log) {
		double ratio = range.most / range.least;
		double spare = ratio < 4 ? 2 : pow(ratio, SPARE);

		axis.range = (struct range){ range.least / spare, range.most * spare };
	} else if (isnan(span) || (span == 0 && range.most == 0)) {
		axis.range = (struct range){ 0, 1 };
	} else {
		double spare = fmax(span * SPARE, fabs(range.most) * 1e-3);

		axis.range = (struct range){ range.least == 0 ? 0 : range.least - spare,
					     range.most + spare };
	}
	return axis;
}

double axis_place(const struct axis *axis, double number, double from, double to)
{
	struct range range = axis->range;
	double share = axis->log ? log(number / range.least) / log(range.most / range.least)
				 : (number - range.least) / (range.most - range.least);

	return from + (to - from) * fmin(fmax(share, 0), 1);
}

static bool in_bytes(const struct axis *axis)
{
	return has_text(axis->column, "unit", "B");
}

/* The least step of 1, 2 or 5 times a power of ten, or a power of two for bytes. */
static double round_step(const struct axis *axis, double least)
{
	double power = pow(10, floor(log10(least)));

	if (in_bytes(axis))
		return exp2(fmax(ceil(log2(least)), 0));
	return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

/* At most `wanted` steps. Sizes and short spans go by powers of two, and others of ten. */
static struct ticks ticks_of(const struct axis *axis, double wanted)
{
	double base = in_bytes(axis) || axis->range.most < 100 * axis->range.least ? 2 : 10;
	double least = axis->log ? log2(axis->range.least) / log2(base) : axis->range.least;
	double most = axis->log ? log2(axis->range.most) / log2(base) : axis->range.most;
	double rough = (most - least) / fmin(fmax(wanted, 2), TICK_LIMIT - 1);
	double step = axis->log ? ceil(rough) : round_step(axis, rough);
	struct ticks ticks = { 0 };

	for (; ticks.count < TICK_LIMIT; ticks.count++) {
		double at = (ceil(least / step) + (double)ticks.count) * step;

		if (at > most)
			break;
		ticks.at[ticks.count] = axis->log ? pow(base, at) : at;
	}
	return ticks;
}

static struct short_text tick_text(const struct axis *axis, double number)
{
	if (in_bytes(axis) && number >= 1 && number <= (double)SIZE_LIMIT)
		return format_size((uint64_t)llround(number));
	return short_text("%.6g", number);
}

static char *title_of(const struct axis *axis)
{
	autofree char *name = column_name(axis->column);
	autofree char *unit = cell_exact(in_bytes(axis) ? NULL : get(axis->column, "unit"));

	if (!*unit && !axis->log)
		return xstrdup(name);
	return xasprintf("%s (%.40s%s%s)", name, unit, *unit && axis->log ? ", " : "",
			 axis->log ? "log scale" : "");
}

void axis_paint_bottom(struct picture *picture, const struct axis *axis, struct box plot)
{
	struct ticks ticks = ticks_of(axis, (plot.right - plot.left) / 52);
	autofree char *title = title_of(axis);
	struct label label = { .y = plot.bottom + 14, .anchor = ANCHOR_MIDDLE, .style = "soft" };
	double taken = 0;

	for (size_t i = 0; i < ticks.count; i++) {
		struct short_text text = tick_text(axis, ticks.at[i]);
		double half = markup_width(text.text) / 2;

		label.x = axis_place(axis, ticks.at[i], plot.left, plot.right);
		paint_line(picture, (struct box){ label.x, plot.top, label.x, plot.bottom + 3 },
			   "faint");
		label.x = fmin(label.x, plot.right + PICTURE_MARGIN - half);
		if (label.x - half < taken)
			continue;
		paint_text(picture, label, text.text);
		taken = label.x + half;
	}
	paint_line(picture, (struct box){ plot.left, plot.bottom, plot.right, plot.bottom },
		   "soft");
	label.x = (plot.left + plot.right) / 2;
	label.y += LINE_HEIGHT;
	label.room = plot.right - plot.left + PICTURE_MARGIN;
	paint_text(picture, label, title);
}

void axis_paint_left(struct picture *picture, const struct axis *axis, struct box plot)
{
	struct ticks ticks = ticks_of(axis, (plot.bottom - plot.top) / 26);
	autofree char *title = title_of(axis);
	struct label label = { .x = plot.left - 5,
			       .anchor = ANCHOR_END,
			       .style = "soft",
			       .room = AXIS_LEFT_ROOM - 20 };

	for (size_t i = 0; i < ticks.count; i++)
		if (markup_width(tick_text(axis, ticks.at[i]).text) > label.room)
			label.style = "soft small";
	for (size_t i = 0; i < ticks.count; i++) {
		label.y = axis_place(axis, ticks.at[i], plot.bottom, plot.top);
		paint_line(picture, (struct box){ plot.left, label.y, plot.right, label.y },
			   "faint");
		paint_text(picture, label, tick_text(axis, ticks.at[i]).text);
	}
	paint_text(picture,
		   (struct label){ .x = plot.left - AXIS_LEFT_ROOM + 7,
				   .y = (plot.top + plot.bottom) / 2,
				   .anchor = ANCHOR_MIDDLE,
				   .style = "soft",
				   .room = plot.bottom - plot.top + 2 * LINE_HEIGHT,
				   .upright = true },
		   title);
}
