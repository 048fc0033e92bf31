/* Scales from numbers to pixels, with their ticks and titles. */
#pragma once

#include "render/picture/paint.h"

/* What the ticks and the title take, beside a plot and under it. */
#define AXIS_LEFT_ROOM 66.0
#define AXIS_BOTTOM_ROOM 44.0

/* Start with RANGE_EMPTY. */
struct range {
	double least;
	double most;
};

#define RANGE_EMPTY ((struct range){ NAN, NAN })

struct axis {
	const json_t *column; /* for the title and the unit */
	struct range range;
	bool log;
};

/* NAN for a number so large that sums of such would overflow, and zero for one as small. */
double drawable(double number);

/* Ignores NAN. */
void range_add(struct range *range, double number);

/* An axis that covers the range, with a little to spare. It is linear if the range reaches zero. */
struct axis axis_over(const json_t *column, struct range range, bool log);

/* Where a number lies between the pixels of the axis's two ends. Never outside them. */
double axis_place(const struct axis *axis, double number, double from, double to);

/* Grid lines across the plot, with ticks and a title under it, or to its left. */
void axis_paint_bottom(struct picture *picture, const struct axis *axis, struct box plot);
void axis_paint_left(struct picture *picture, const struct axis *axis, struct box plot);
