/* The cost model of figures over a range of sizes, with the overhead free to change once. */
#pragma once

#include "judge/summaries/cost.h"
#include "logs/source.h"

struct curve {
	const struct figure *figures; /* by their bytes in flight */
	size_t count;
	double traffic; /* as in a source */
	const struct figure *best;

	/* Tools change their protocol with the size. `lower` is for the figures before `split`. */
	size_t split;
	struct cost lower;
	struct cost upper; /* both have its rate, which is never below the best figure */
};

double figure_in_flight(const struct figure *figure);
double figure_seconds(const struct figure *figure, double traffic);

/* There must be a figure. Sizes that lie close together tell neither overhead nor rate. */
struct curve curve_fit(const struct figure *figures, size_t count, double traffic);

/* Fits the overheads again, for a limit that is known. */
void curve_set_limit(struct curve *curve, double gbps);

/* Whether the sizes span a factor of two. */
bool curve_is_wide(const struct curve *curve);

/* The root mean square of the relative errors. 0 if the points are too few to have any. */
double curve_error(const struct curve *curve);

/* The first figure that reaches this share of the best. */
const struct figure *curve_reach(const struct curve *curve, double share);
