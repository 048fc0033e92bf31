#include "judge/rules/cohort.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/stats.h"
#include "judge/rules/answer.h"

/* Of the rates of a kind of pair. The median is a bad one already if one GPU of four is. */
#define PAIR_QUANTILE 0.75

static int order_of(double a, double b)
{
	return (a > b) - (a < b);
}

int cohort_order(const struct gpu_facts *a, const struct gpu_facts *b)
{
	int order = strcmp(a->name, b->name);

	order = order ? order : order_of(a->slice, b->slice);
	return order || !a->slice
		       ? order
		       : order_of(value_of(a, FACT_SM_COUNT), value_of(b, FACT_SM_COUNT));
}

bool pays_for_ecc(const struct gpu_facts *gpu)
{
	return gpu->profile->gddr && value_of(gpu, FACT_ECC_ON) > 0;
}

bool ecc_is_comparable(const struct gpu_facts *gpu, const struct gpu_facts *other)
{
	return !pays_for_ecc(gpu) || value_of(other, FACT_ECC_ON) > 0;
}

bool is_sound(const struct gpu_facts *gpu)
{
	return *gpu->name && !*gpu->busy && !gpu->flaw && !failure_of_test(gpu) &&
	       !failure_with(gpu, STATUS_CORRUPT);
}

/* A slice is no reference: it shares its card's clocks and power with its neighbours. */
bool cohort_has(const struct gpu_facts *gpu, const struct gpu_facts *other)
{
	return !cohort_order(gpu, other) && is_sound(other) && !other->slice &&
	       ecc_is_comparable(gpu, other);
}

bool has_same_link(const struct gpu_facts *gpu, const struct gpu_facts *other)
{
	return value_of(gpu, FACT_LINK_GBPS) == value_of(other, FACT_LINK_GBPS);
}

static bool is_comparable(const struct gpu_facts *gpu, const struct gpu_facts *other,
			  enum fact_id id)
{
	return is_known(other, id) && other->facts[id].bytes == gpu->facts[id].bytes;
}

/* `own` is the index to leave out. */
static double quantile(const struct node_facts *node, const struct gpu_facts *gpu, double own,
		       enum fact_id id, cohort_filter *filter, double fraction)
{
	autofree double *values = xcalloc(node->count, sizeof(*values));
	size_t count = 0;

	array_each(other, node->gpus, node->count)
		if (other->index != own && is_comparable(gpu, other, id) &&
		    cohort_has(gpu, other) && (!filter || filter(gpu, other)))
			values[count++] = value_of(other, id);
	return count ? stats_quantile(values, count, fraction) : 0;
}

double cohort_median(const struct node_facts *node, const struct gpu_facts *gpu, enum fact_id id,
		     cohort_filter *filter)
{
	return quantile(node, gpu, gpu->index, id, filter, 0.5);
}

double cohort_most(const struct node_facts *node, const struct gpu_facts *gpu, enum fact_id id,
		   cohort_filter *filter)
{
	return quantile(node, gpu, gpu->index, id, filter, 1);
}

const struct gpu_facts *cohort_own(const struct node_facts *earlier, const struct gpu_facts *gpu)
{
	for (size_t i = 0; i < earlier->count; i++)
		if (*gpu->uuid && !strcmp(earlier->gpus[i].uuid, gpu->uuid) &&
		    !cohort_order(gpu, &earlier->gpus[i]))
			return &earlier->gpus[i];
	return NULL;
}

/* For the best pair it is the lowest of its model, since some may have no NVLink by design. */
double cohort_earlier(const struct node_facts *earlier, const struct gpu_facts *gpu,
		      enum fact_id rate)
{
	const struct gpu_facts *own = cohort_own(earlier, gpu);

	if (own && is_comparable(gpu, own, rate) && ecc_is_comparable(gpu, own))
		return value_of(own, rate);
	return quantile(earlier, gpu, NAN, rate, NULL, rate == FACT_BEST_PAIR ? 0 : 0.5);
}

static int compare_models(const void *left, const void *right)
{
	return cohort_order(*(const struct gpu_facts *const *)left,
			    *(const struct gpu_facts *const *)right);
}

/* Links that lead over a bridge to one other card are not those of a board. */
static double setting_of(const struct gpu_facts *gpu, enum fact_id id)
{
	return id == FACT_NVLINKS && value_of(gpu, FACT_NVLINK_PEERS) == 1 ? 0 : value_of(gpu, id);
}

static double usual_of(struct gpu_facts *const *gpus, size_t count, enum fact_id id, double share)
{
	autofree double *values = xcalloc(count, sizeof(*values));
	double last = (double)(count - 1);

	for (size_t i = 0; i < count; i++)
		values[i] = setting_of(gpus[i], id);
	return round(stats_quantile(values, count, ceil((1 - share) * last) / fmax(last, 1)));
}

/* These are settings and not rates, so even a busy GPU shows them. */
void cohort_survey(struct gpu_facts **gpus, size_t count, double share)
{
	if (count)
		qsort(gpus, count, sizeof(void *), compare_models);
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && !cohort_order(gpus[first], gpus[end]))
			end++;

		double sms = usual_of(gpus + first, end - first, FACT_SM_COUNT, share);
		double nvlinks = usual_of(gpus + first, end - first, FACT_NVLINKS, share);
		bool ecc = usual_of(gpus + first, end - first, FACT_ECC_ON, share) > 0;

		for (size_t i = first; i < end; i++) {
			gpus[i]->usual_sms = fmax(gpus[i]->usual_sms, sms);
			gpus[i]->usual_nvlinks = fmax(gpus[i]->usual_nvlinks, nvlinks);
			gpus[i]->usually_ecc |= ecc;
		}
	}
}

bool is_on_switch(const struct gpu_facts *gpu)
{
	return value_of(gpu, FACT_NVLINKS) > 0 && is_known(gpu, FACT_NVLINK_PEERS) &&
	       value_of(gpu, FACT_NVLINK_PEERS) == 0 && !gpu->profile->bridged;
}

static bool is_switched(const struct pair_facts *pair)
{
	return !cohort_order(pair->gpu, pair->peer) &&
	       (is_on_switch(pair->gpu) || is_on_switch(pair->peer));
}

/*
 * A switch gives every pair the same. In a mesh pairs have more or fewer links by design, and over
 * PCIe they differ by where their paths meet.
 */
static int compare_pairs(const void *left, const void *right)
{
	const struct pair_facts *a = *(const struct pair_facts *const *)left;
	const struct pair_facts *b = *(const struct pair_facts *const *)right;
	int order = cohort_order(a->gpu, b->gpu);

	order = order ? order : cohort_order(a->peer, b->peer);
	order = order ? order : order_of(is_switched(a), is_switched(b));
	if (order || is_switched(a))
		return order;
	order = strcmp(a->route, b->route);
	order = order ? order : strcmp(a->junction, b->junction);
	order = order ? order : order_of(a->junction_depth, b->junction_depth);
	order = order ? order : order_of(a->nvlinks, b->nvlinks);
	return order ? order : order_of(a->ceiling_gbps, b->ceiling_gbps);
}

void cohort_survey_pairs(struct node_facts *node)
{
	autofree struct pair_facts **pairs = xcalloc(node->pair_count, sizeof(void *));
	autofree double *rates = xcalloc(node->pair_count, sizeof(*rates));
	size_t count = 0;

	for (size_t i = 0; i < node->pair_count; i++)
		if (node->pairs[i].push.state == FACT_KNOWN && is_paired(node->pairs[i].gpu) &&
		    is_paired(node->pairs[i].peer))
			pairs[count++] = &node->pairs[i];
	qsort(pairs, count, sizeof(void *), compare_pairs);
	for (size_t first = 0, end = 0; first < count; first = end) {
		for (; end < count && !compare_pairs(&pairs[first], &pairs[end]); end++)
			rates[end] = pairs[end]->push.value;

		double reference = stats_quantile(rates + first, end - first, PAIR_QUANTILE);

		for (size_t i = first; i < end; i++)
			pairs[i]->reference_gbps = reference;
	}
}

const char *cohort_rate_name(enum fact_id id)
{
	static const char *const names[FACT_COUNT] = {
		[FACT_COPY] = "copy",         [FACT_READ] = "read",
		[FACT_WRITE] = "write",       [FACT_UPLOAD] = "upload",
		[FACT_DOWNLOAD] = "download", [FACT_UPLOAD_TOGETHER] = "upload_together",
		[FACT_BEST_PAIR] = "peer",
	};

	return names[id];
}
