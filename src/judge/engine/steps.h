/* What the parts of engine_judge() share. */
#pragma once

#include "judge/engine/judgement.h"

/* What one subject gets from one rule. */
struct decision {
	struct cell cell;
	struct answer answer;
	struct limit limit;
};

/* What the cell is while nothing has been judged for it. */
struct cell cell_before(const struct subject *subject);

/* The only way to a pass. */
void decide(const struct subject *subject, struct decision *decision);

/* Adds the fault of a decision that was judged and did not pass, and returns it. Or else NULL. */
struct fault *add_fault(struct judgement *judgement, const struct subject *subject,
			const struct decision *decision);

struct reference reference_from(const double *values, size_t count, enum rate_kind kind);

/* Sets the references of every rate, and lists the newest. */
void survey_rates(struct judgement *judgement);

void judge_network(struct judgement *judgement, struct subject subject);

/* Takes `stands` from the faults that have been cleared since. */
void apply_history(struct judgement *judgement);

/* Finds the faults that are a node's or a slot's rather than a GPU's. */
void find_scopes(struct judgement *judgement);
