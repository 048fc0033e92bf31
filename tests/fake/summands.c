/* The kernels of kernels/summands.m4. With idle, they do nothing. */
#include <string.h>
#include <sys/param.h>

#include "kernel.h"
#include "measure/pattern.h"

#define GOLDEN UINT64_C(0x9e3779b97f4a7c15)

fake_helper fake_summands_write;
fake_helper fake_summands_check;

static CUresult visit(const struct fake_launch *launch, struct tally *tally)
{
	float *data = fake_pointer(fake_parameter(launch, 0));
	const uint64_t count = fake_parameter(launch, 1), first = fake_parameter(launch, 2);
	const uint64_t mask = fake_parameter(launch, 3), weight = fake_parameter(launch, 4);

	if (fake_owner((uintptr_t)data, count * sizeof(float)) == NO_GPU)
		return fake_ruin(CUDA_ERROR_ILLEGAL_ADDRESS);
	if (fake_matches(fake_context()->gpu, "idle", launch->function->kernel.name))
		return CUDA_SUCCESS;
	for (uint64_t i = 0; i < count; i++) {
		const uint64_t word = (first + i) * GOLDEN;
		const float value =
			(float)(int)(weight * (1 + ((word ^ word >> 32) * GOLDEN >> 32 & mask)));

		if (!tally) {
			data[i] = value;
		} else if (data[i] != value) {
			uint32_t bits[2];

			memcpy(bits, (float[]){ data[i], value }, sizeof(bits));
			tally->flipped_bits |= bits[0] ^ bits[1];
			tally->wrong_bytes += sizeof(float);
			tally->first_address = MIN(tally->first_address, (uintptr_t)&data[i]);
		}
	}
	return CUDA_SUCCESS;
}

CUresult fake_summands_write(const struct fake_launch *launch)
{
	return visit(launch, NULL);
}

CUresult fake_summands_check(const struct fake_launch *launch)
{
	return visit(launch, fake_pointer(fake_parameter(launch, 5)));
}
