#include "judge/facts/facts.h"

#include <math.h>

#include "base/alloc.h"

void node_free(struct node_facts *node)
{
	for (size_t i = 0; i < node->count; i++)
		free(node->gpus[i].failures);
	if (node->store)
		obstack_free(node->store, NULL);
	free(node->store);
	free(node->gpus);
	free(node->pairs);
	free(node->ports);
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

const struct failure *failure_of_data(const struct gpu_facts *gpu)
{
	for (size_t i = 0; i < gpu->failure_count; i++)
		if (gpu->failures[i].status == STATUS_CORRUPT &&
		    gpu->failures[i].source != SOURCE_ARITHMETIC)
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
	return failure->status == STATUS_CORRUPT ||
	       (failure->source == SOURCE_CUDA && (failure->code == CUDA_ECC_UNCORRECTABLE ||
						   failure->code == CUDA_NVLINK_UNCORRECTABLE));
}

double node_gpu_total(const struct node_facts *node)
{
	return fmax(fmax(node->visible.value, node->on_bus.value), (double)node->count);
}

struct gpu_facts *node_gpu(const struct node_facts *node, double index)
{
	if (index >= 0 && index < (double)node->count && node->gpus[(size_t)index].index == index)
		return &node->gpus[(size_t)index];
	for (size_t i = 0; i < node->count; i++)
		if (node->gpus[i].index == index)
			return &node->gpus[i];
	return NULL;
}
