/* Whether a curve is normal for its link. */
#pragma once

#include "judge/explain/diagnosis.h"

/* The curve is all zeros for a source without figures. */
struct diagnosis answer_of(const struct log_table *source, struct curve curve,
			   struct given_link link);

/* Whether the rates are a busbw that can count bytes which the link never carries. */
bool answer_may_exceed_link(const struct diagnosis *answer);

/* Whether they are held to one GPU's port, and not to all of a node's. */
bool answer_goes_by_port(const struct diagnosis *answer);

/* The share of a figure's time in which the limit would not have been moving its bytes, or NAN. */
double answer_overhead(const struct diagnosis *answer, const struct figure *figure);

/* The seconds that a figure takes beyond what the link needs. */
double answer_excess(const struct diagnosis *answer, const struct figure *figure);

/* The slowest figure after the rate has been reached, if it is far below. Otherwise NULL. */
const struct figure *answer_fall(const struct diagnosis *answer);
