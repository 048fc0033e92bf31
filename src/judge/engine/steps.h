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

/* A fault has no value, and is graver than any. */
void keep_worse(struct cell *cell, struct cell other, enum sense sense);

struct reference reference_from(const double *values, size_t count, enum rate_kind kind);

/* Sets the references of every rate, and lists the newest. */
void survey_rates(struct judgement *judgement);

void judge_network(struct judgement *judgement, struct subject subject);
void judge_groups(struct judgement *judgement, struct subject subject);

/* Takes `stands` from the faults that have been cleared since. */
void apply_history(struct judgement *judgement);

/* These two find the faults that are a node's or a slot's rather than a GPU's. */
void explain_outliers(struct judgement *judgement);
void find_shared(struct judgement *judgement);

void judge_demands(struct judgement *judgement, struct subject subject);

/* The run's own, and on top of those the judgement's. A contract's stay. */
struct limits limits_in_force(const struct judgement *judgement, const struct run *run);
