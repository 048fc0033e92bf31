#include "judge/fleet/fleet.h"

#include <math.h>

#include "base/alloc.h"
#include "base/stats.h"

/* The settings that GPUs of a model should share, and what they sustain in a burn-in. */
static const enum fact_id surveyed[] = {
	FACT_SM_COUNT,      FACT_ECC_ON,        FACT_NVLINKS, FACT_POWER_LIMIT,
	FACT_CAPABLE_SPEED, FACT_CAPABLE_WIDTH, FACT_WIDTH,   FACT_BURN_IN_BEST,
};

void fleet_free(struct fleet *fleet)
{
	for (size_t i = 0; i < fleet->run_count; i++)
		run_free(fleet->runs[i]);
	free(fleet->runs);
	free(fleet->hosts);
	free(fleet->cards);
	free(fleet->models);
	free(fleet->gpus);
	free(fleet->ends);
	free(fleet->links);
	store_free(&fleet->store);
	*fleet = (struct fleet){ 0 };
}

void fleet_add(struct fleet *fleet, struct run *run)
{
	fleet->several_drivers |= fleet->run_count && run->driver != fleet->runs[0]->driver;
	fleet->runs = array_grow(fleet->runs, fleet->run_count, sizeof(void *));
	fleet->runs[fleet->run_count++] = run;
	fleet->gpu_count += run->count;
}

double setting_of(const struct gpu_facts *gpu, enum fact_id id)
{
	return id == FACT_NVLINKS && value_of(gpu, FACT_NVLINK_PEERS) == 1 ? 0 : value_of(gpu, id);
}

static double usual_of(const double *values, size_t count)
{
	return count ? stats_upper_median(values, count) : 0;
}

static void add_model(struct fleet *fleet, struct gpu_facts **gpus, size_t count)
{
	autofree double *values = xcalloc(count, sizeof(*values));
	struct model model = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(surveyed); i++) {
		size_t known = 0;

		for (size_t j = 0; j < count; j++)
			if (is_known(gpus[j], surveyed[i]))
				values[known++] = setting_of(gpus[j], surveyed[i]);
		model.usual[surveyed[i]] = usual_of(values, known);
	}
	for (size_t i = 0; i < count; i++)
		gpus[i]->model = fleet->model_count;
	model.name = store_text(&fleet->store, "%s%s, %g SMs", gpus[0]->name,
				gpus[0]->slice ? " (MIG)" : "", model.usual[FACT_SM_COUNT]);
	array_append(fleet->models, fleet->model_count, model);
}

static int compare_models(const void *left, const void *right)
{
	return model_order(*(const struct gpu_facts *const *)left,
			   *(const struct gpu_facts *const *)right);
}

static void find_models(struct fleet *fleet)
{
	struct gpu_facts **gpus = fleet->gpus = xcalloc(fleet->gpu_count, sizeof(void *));
	size_t count = 0;

	for (size_t i = 0; i < fleet->run_count; i++) {
		fleet->runs[i]->number = i;
		array_each(gpu, fleet->runs[i]->gpus, fleet->runs[i]->count) {
			gpu->number = count;
			gpus[count++] = gpu;
		}
	}
	qsort(gpus, count, sizeof(void *), compare_models);
	each_group(first, end, count, !model_order(gpus[first], gpus[end]))
		add_model(fleet, gpus + first, end - first);
}

/* By the newest check of each host. */
static void survey_hosts(const struct fleet *fleet, struct model *model)
{
	autofree double *gpus = NULL;
	autofree double *rails = NULL;
	autofree double *gbits = NULL;
	size_t counts[3] = { 0 };

	array_each(host, fleet->hosts, fleet->host_count) {
		size_t age = 0;

		if (!host->present || host->shared || &fleet->models[host->model] != model)
			continue;
		array_append(gpus, counts[0], (double)host->present);
		while (age < host->run_count && !(host->runs[age]->kind & RUN_CHECK))
			age++;
		if (age == host->run_count)
			continue;
		array_append(rails, counts[1], host->runs[age]->rails.count);
		array_append(gbits, counts[2], host->runs[age]->rails.gbit);
	}
	model->gpus = usual_of(gpus, counts[0]);
	model->rails = (struct rails){ usual_of(rails, counts[1]), usual_of(gbits, counts[2]) };
}

static int compare_cliques(const void *left, const void *right)
{
	return clique_order(*(const struct gpu_facts *const *)left,
			    *(const struct gpu_facts *const *)right);
}

/* A clique is set against the largest of its cluster, and loosely against those of the others. */
static void survey_cliques(const struct fleet *fleet)
{
	autofree struct gpu_facts **gpus = xcalloc(fleet->card_count, sizeof(void *));
	autofree double *sizes = xcalloc(fleet->card_count, sizeof(*sizes));
	size_t count = 0;

	array_each(card, fleet->cards, fleet->card_count) {
		size_t age = 0;

		while (age < card->count && !is_known(card->runs[age], FACT_CLIQUE))
			age++;
		if (age < card->count && !card->gone && fleet->host_count > 1)
			gpus[count++] = card->runs[age];
	}
	qsort(gpus, count, sizeof(void *), compare_cliques);
	each_group(first, end, count, !clique_order(gpus[first], gpus[end]))
		for (size_t i = first; i < end; i++)
			sizes[i] = gpus[i]->clique_size = (double)(end - first);

	const double usual = usual_of(sizes, count);

	each_group(first, end, count, gpus[first]->cluster == gpus[end]->cluster) {
		const double largest = stats_quantile(sizes + first, end - first, 1);

		for (size_t i = first; i < end; i++)
			gpus[i]->usual_clique = fmax(largest, usual / 3);
	}
}

static int work_order(const struct gpu_facts *a, const struct gpu_facts *b)
{
	return a->model != b->model ? ORDER(a->model, b->model)
				    : strcmp(a->screen.work, b->screen.work);
}

static int compare_screens(const void *left, const void *right)
{
	const struct gpu_facts *a = *(const struct gpu_facts *const *)left;
	const struct gpu_facts *b = *(const struct gpu_facts *const *)right;

	return work_order(a, b) ? work_order(a, b)
	       : a->screen.digests != b->screen.digests
		       ? strcmp(a->screen.digests, b->screen.digests)
		       : ORDER(a->card, b->card);
}

static void find_rivals(struct gpu_facts **gpus, size_t count)
{
	const struct gpu_facts *most[2] = { NULL };

	each_group(first, end, count, gpus[first]->screen.digests == gpus[end]->screen.digests) {
		size_t cards = 1;

		for (size_t i = first + 1; i < end; i++)
			cards += gpus[i]->card != gpus[i - 1]->card;
		for (size_t i = first; i < end; i++)
			gpus[i]->screen.cards = cards;
		if (!most[0] || cards > most[0]->screen.cards) {
			most[1] = most[0];
			most[0] = gpus[first];
		} else if (!most[1] || cards > most[1]->screen.cards) {
			most[1] = gpus[first];
		}
	}
	for (size_t i = 0; i < count; i++)
		gpus[i]->screen.rival = most[gpus[i]->screen.digests == most[0]->screen.digests];
}

static void survey_screens(const struct fleet *fleet)
{
	autofree struct gpu_facts **gpus = xcalloc(fleet->gpu_count, sizeof(void *));
	size_t count = 0;

	for (size_t i = 0; i < fleet->gpu_count; i++)
		if (fleet->gpus[i]->screen.digests)
			gpus[count++] = fleet->gpus[i];
	qsort(gpus, count, sizeof(void *), compare_screens);
	each_group(first, end, count, !work_order(gpus[first], gpus[end]))
		find_rivals(gpus + first, end - first);
}

void fleet_arrange(struct fleet *fleet, const struct list *expected, const json_t *cleared)
{
	fleet_find_hosts(fleet);
	find_models(fleet);
	fleet_find_cards(fleet);
	fleet_clear(fleet, cleared);
	array_each(model, fleet->models, fleet->model_count)
		survey_hosts(fleet, model);
	survey_cliques(fleet);
	survey_screens(fleet);
	if (expected)
		fleet_expect(fleet, expected);
	/* Whatever a listener saw, its caller's report has too. */
	fleet_find_links(fleet, fleet->run_count == 1);
}
