#include "judge/rules/reference.h"

#include <math.h>

#include "base/alloc.h"
#include "base/stats.h"
#include "judge/rules/limits.h"

bool is_sound(const struct gpu_facts *gpu)
{
	return *gpu->name && !*gpu->busy && !gpu->flaw && !failure_of_test(gpu) &&
	       !failure_of_data(gpu, false) && !failure_from(gpu, SOURCE_ARITHMETIC, 0);
}

bool pays_for_ecc(const struct gpu_facts *gpu)
{
	return gpu->profile->gddr && value_of(gpu, FACT_ECC_ON) > 0;
}

bool is_on_switch(const struct gpu_facts *gpu)
{
	return value_of(gpu, FACT_NVLINKS) > 0 && is_known(gpu, FACT_NVLINK_PEERS) &&
	       value_of(gpu, FACT_NVLINK_PEERS) == 0 && !gpu->profile->bridged;
}

static bool is_comparable(const struct gpu_facts *gpu, const struct gpu_facts *other,
			  enum fact_id id)
{
	return other != gpu && is_known(other, id) && !model_order(gpu, other) &&
	       other->facts[id].bytes == gpu->facts[id].bytes &&
	       (other->facts[id].bytes == 0 || !pays_for_ecc(gpu) || pays_for_ecc(other));
}

static double quantile(const struct run *run, const struct gpu_facts *gpu, enum fact_id id,
		       double fraction)
{
	autofree double *values = NULL;
	size_t count = 0;

	for (size_t i = 0; run && i < run->count; i++)
		if (is_comparable(gpu, &run->gpus[i], id))
			array_append(values, count, setting_of(&run->gpus[i], id));
	return count ? stats_quantile(values, count, fraction) : 0;
}

static double others(const struct subject *subject, enum fact_id id, double fraction)
{
	const struct gpu_facts *gpu = subject->gpu;
	const struct fleet *fleet = subject->fleet;
	bool is_rate = gpu->facts[id].bytes > 0;

	return fmax(fmax(quantile(gpu->run, gpu, id, fraction),
			 is_rate ? 0 : quantile(gpu->run->criteria.baseline, gpu, id, fraction)),
		    fleet->run_count > 1 ? fleet->models[gpu->model].usual[id] : 0);
}

double others_most(const struct subject *subject, enum fact_id id)
{
	return others(subject, id, 1);
}

double others_median(const struct subject *subject, enum fact_id id)
{
	return others(subject, id, 0.5);
}

const struct gpu_facts *in_baseline(const struct gpu_facts *gpu)
{
	const struct run *baseline = gpu->run->criteria.baseline;

	for (size_t i = 0; baseline && *gpu->uuid && i < baseline->count; i++)
		if (baseline->gpus[i].uuid == gpu->uuid && !model_order(gpu, &baseline->gpus[i]))
			return &baseline->gpus[i];
	return NULL;
}

/* For the best pair it is the lowest of its model, since some may have no NVLink by design. */
double baseline_rate(const struct gpu_facts *gpu, enum fact_id rate)
{
	const struct gpu_facts *own = in_baseline(gpu);

	if (own && is_comparable(gpu, own, rate))
		return value_of(own, rate);
	return quantile(gpu->run->criteria.baseline, gpu, rate, rate == FACT_BEST_PAIR ? 0 : 0.5);
}

/* No fault makes a GPU faster. So one that would fail against the top does, however many are slow.
 */
size_t reference(const struct subject *subject, struct standard standards[STANDARD_LIMIT])
{
	const struct rate *rate = subject->rate;
	double fails_at =
		limit_for(&(struct subject){ .rule = subject->rule, .limits = subject->limits })
			.fail;
	size_t count = 0;

	for (enum basis basis = 0; basis < BASIS_COUNT; basis++) {
		struct reference known = rate->references[basis];

		if (subject->rule->looks_back != (basis >= BASIS_EARLIER) || known.usual == 0)
			continue;
		standards[count++] =
			(struct standard){ known.usual, known.noise_pct, basis, false };
		if (pct_below(rate->value, known.top) >= fails_at &&
		    pct_below(rate->value, known.usual) < fails_at)
			standards[count++] =
				(struct standard){ known.top, known.noise_pct, basis, true };
	}
	return count;
}
