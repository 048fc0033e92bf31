/* The pointer chase. A load takes latency_ns; corrupt=chase sends it astray. */
#include "kernel.h"

#define LINE_WORDS 16

fake_helper fake_chase_link;
fake_helper fake_chase;

CUresult fake_chase_link(const struct fake_launch *launch)
{
	uint64_t *chain = fake_pointer(fake_parameter(launch, 0));
	uint64_t lines = fake_parameter(launch, 1);

	for (uint64_t i = 0; i < lines && i < (uint64_t)launch->blocks * launch->threads; i++)
		chain[i * LINE_WORDS] = (i * fake_parameter(launch, 2) + 1) % lines;
	return CUDA_SUCCESS;
}

CUresult fake_chase(const struct fake_launch *launch)
{
	const uint64_t *chain = fake_pointer(fake_parameter(launch, 0));
	uint64_t lines = fake_parameter(launch, 1);
	uint64_t hops = fake_parameter(launch, 2);
	uint64_t *cursor = fake_pointer(fake_parameter(launch, 3));
	int gpu = fake_context()->gpu;

	for (uint64_t i = fake_matches(gpu, "corrupt", "chase"); i < hops; i++)
		*cursor = chain[*cursor % lines * LINE_WORDS];
	fake_advance(launch->stream, (double)hops * fake_number(gpu, "latency_ns", 500) * 1e-9);
	return CUDA_SUCCESS;
}
