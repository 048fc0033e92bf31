/* The kernel of a job. idle=invert_and_hold leaves the data as it is. */
#include "kernel.h"

fake_helper fake_invert_and_hold;

CUresult fake_invert_and_hold(const struct fake_launch *launch)
{
	const char *name = launch->function->kernel.name;
	unsigned char *data = fake_pointer(fake_parameter(launch, 0));
	uint64_t bytes = fake_parameter(launch, 1);
	int gpu = fake_context()->gpu;

	if (fake_owner(fake_parameter(launch, 0), bytes) != gpu)
		return fake_ruin(CUDA_ERROR_ILLEGAL_ADDRESS);
	if (!fake_matches(gpu, "idle", name))
		for (uint64_t i = 0; i < bytes; i++)
			data[i] = (unsigned char)~data[i];
	fake_advance(launch->stream, (double)fake_parameter(launch, 2) * 1e-9);
	return CUDA_SUCCESS;
}
