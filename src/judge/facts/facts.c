#include "judge/facts/facts.h"

#include <math.h>

#include "base/alloc.h"

/* NOLINTNEXTLINE(misc-no-recursion): a baseline has none of its own */
void run_free(struct run *run)
{
	if (!run)
		return;
	array_each(gpu, run->gpus, run->count) {
		free(gpu->failures);
		free(gpu->rates);
	}
	array_each(pair, run->pairs, run->pair_count)
		free(pair->failure);
	run_free(run->criteria.baseline);
	list_free(&run->criteria.limits);
	list_free(&run->criteria.contract);
	free(run->node.events);
	array_each(group, run->groups, run->group_count) {
		list_free(&group->hosts);
		free(group->host_numbers);
	}
	free(run->groups);
	free(run->failure);
	free(run->gpus);
	free(run->pairs);
	free(run->ports);
	free(run->sessions);
	free(run);
}

const struct failure *failure_from(const struct gpu_facts *gpu, enum error_source source,
				   uint64_t code)
{
	for (size_t i = 0; i < gpu->failure_count; i++)
		if (gpu->failures[i].source == source && (!code || gpu->failures[i].code == code))
			return &gpu->failures[i];
	return NULL;
}

const struct failure *failure_with(const struct gpu_facts *gpu, enum status status)
{
	for (size_t i = 0; i < gpu->failure_count; i++)
		if (gpu->failures[i].status == status)
			return &gpu->failures[i];
	return NULL;
}

const struct failure *failure_of_data(const struct gpu_facts *gpu, bool own_kernel)
{
	for (size_t i = 0; i < gpu->failure_count; i++)
		if (gpu->failures[i].status == STATUS_CORRUPT &&
		    gpu->failures[i].source != SOURCE_ARITHMETIC &&
		    gpu->failures[i].own_kernel == own_kernel)
			return &gpu->failures[i];
	return NULL;
}

const struct failure *failure_of_test(const struct gpu_facts *gpu)
{
	for (size_t i = 0; i < gpu->failure_count; i++) {
		const struct failure *failure = &gpu->failures[i];

		if (failure->status == STATUS_TIMEOUT ||
		    (!failure->harmless && failure->source != SOURCE_NVML &&
		     failure->status != STATUS_CORRUPT))
			return failure;
	}
	return NULL;
}

/* The rest of cuda.h, as of CUDA 13.0, tells of a bad call, a limit or this process's setup. */
static const struct {
	uint64_t first, last;
	unsigned shows;
} cuda_errors[] = {
	{ 3, 3, SHOWS_NO_START },       /* not initialised */
	{ 46, 46, SHOWS_NO_START },     /* unavailable */
	{ 102, 102, SHOWS_NO_START },   /* not licensed */
	{ 226, 226, SHOWS_BAD_KERNEL }, /* contained */
	{ 700, 700, SHOWS_BAD_KERNEL }, /* a bad address */
	{ 714, 719, SHOWS_BAD_KERNEL }, /* a bad stack, instruction or access */
	{ 721, 721, SHOWS_BAD_KERNEL }, /* tensor memory was not freed */
	{ 802, 803, SHOWS_NO_START },   /* the system is not ready, or its driver is another */
	{ 805, 810, SHOWS_BUSY_MPS },
	{ 999, 999, SHOWS_NO_START | SHOWS_BAD_KERNEL }, /* unknown */
};

bool failure_shows(const struct failure *failure, unsigned what)
{
	for (size_t i = 0; failure->source == SOURCE_CUDA && i < ARRAY_SIZE(cuda_errors); i++)
		if (cuda_errors[i].first <= failure->code && failure->code <= cuda_errors[i].last)
			return cuda_errors[i].shows & what;
	return false;
}

bool failure_is_fault(const struct failure *failure)
{
	return (failure->status == STATUS_CORRUPT && !failure->own_kernel) ||
	       (failure->source == SOURCE_CUDA && (failure->code == CUDA_ECC_UNCORRECTABLE ||
						   failure->code == CUDA_NVLINK_UNCORRECTABLE));
}

double run_gpu_total(const struct run *run)
{
	return fmax(fmax(run->visible.value, run->on_bus.value), (double)run->count);
}

struct gpu_facts *run_gpu(const struct run *run, double index)
{
	if (index >= 0 && index < (double)run->count && run->gpus[(size_t)index].index == index)
		return &run->gpus[(size_t)index];
	for (size_t i = 0; i < run->count; i++)
		if (run->gpus[i].index == index)
			return &run->gpus[i];
	return NULL;
}

/* The pairs of each GPU lie together, without the one with itself. */
struct pair *run_pair(const struct run *run, const struct gpu_facts *gpu,
		      const struct gpu_facts *peer)
{
	if (!run->pair_count || !gpu || !peer || gpu == peer)
		return NULL;
	return &run->pairs[(size_t)(gpu - run->gpus) * (run->count - 1) +
			   (size_t)(peer - run->gpus) - (peer > gpu)];
}

bool run_is_later(const struct run *run, const struct run *than)
{
	return run->dating == than->dating && run->started > than->started;
}

int model_order(const struct gpu_facts *a, const struct gpu_facts *b)
{
	int order = a->name == b->name ? ORDER(a->slice, b->slice) : strcmp(a->name, b->name);

	return order || !a->slice ? order
				  : ORDER(value_of(a, FACT_SM_COUNT), value_of(b, FACT_SM_COUNT));
}

int clique_order(const struct gpu_facts *a, const struct gpu_facts *b)
{
	return a->cluster != b->cluster ? strcmp(a->cluster, b->cluster)
					: ORDER(value_of(a, FACT_CLIQUE), value_of(b, FACT_CLIQUE));
}
