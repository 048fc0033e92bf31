/*
 * What a GPU is held to: others of its model, in its node or in the fleet, and its own past. A
 * different SM count, ECC mode or link count is a finding, and no excuse.
 */
#pragma once

#include "judge/rules/rule.h"

#define STANDARD_LIMIT (2 * BASIS_COUNT)

/* Whether it was idle, and its test ran without a fault. No other is a reference. */
bool is_sound(const struct gpu_facts *gpu);

/* ECC takes bandwidth from GDDR, so such a GPU is held only to others that have it on. */
bool pays_for_ecc(const struct gpu_facts *gpu);

bool is_on_switch(const struct gpu_facts *gpu);

/*
 * Of a fact, the most or the median that the other GPUs of its model have in its run and in its
 * baseline, or what is usual in the fleet if that is more. 0 if none has it.
 */
double others_most(const struct subject *subject, enum fact_id id);
double others_median(const struct subject *subject, enum fact_id id);

/* The same card in the baseline of its run, or NULL. */
const struct gpu_facts *in_baseline(const struct gpu_facts *gpu);

/* Its own rate in that baseline or, failing that, its model's. 0 if there is neither. */
double baseline_rate(const struct gpu_facts *gpu, enum fact_id rate);

/* What the subject's rule holds its rate to. Returns how many there are. */
size_t reference(const struct subject *subject, struct standard standards[STANDARD_LIMIT]);

static inline double pct_below(double value, double standard)
{
	return 100 * (1 - value / standard);
}
