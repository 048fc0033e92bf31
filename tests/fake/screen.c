/*
 * The screen. The first step of an exact kind gives what it gave on a real H200, and the other
 * steps a digest of the launch's parameters. The keys that take a pattern match the names of kinds:
 *
 *   screen_sm=N           that SM is wrong in the kinds of screen_kind=PATTERN (fma.f32)
 *   screen_alike=PATTERN  all SMs are wrong alike; only an exact kind then differs from the CPU
 */
#include "measure/screen.h"

#include "base/alloc.h"
#include "health.h"
#include "kernel.h"

#define STEP_SECONDS 5e-7
#define LEAST_SHARED_BYTES 32768

static const struct {
	const char *kind;
	uint32_t digest;
} first_steps[] = {
#include "first_steps.h"
};

static uint64_t digest_of(const struct screen_kind *kind, uint64_t seed, uint64_t steps)
{
	uint64_t digest =
		(uint32_t)((seed + steps * 31 + (uint64_t)(kind - screen_kinds)) * 0x2545f491);

	array_each(step, first_steps, ARRAY_SIZE(first_steps))
		if (!strcmp(step->kind, kind->name))
			return (uint64_t)step->digest << 32 | digest;
	return digest;
}

CUresult fake_screen(const struct fake_launch *launch)
{
	struct block_result *results = fake_pointer(fake_parameter(launch, 1));
	const struct screen_kind *kind = screen_kinds;
	int gpu = fake_context()->gpu;
	unsigned sms = (unsigned)fake_number(gpu, "reached_sms", launch->blocks);

	while (kind->number != fake_parameter(launch, 3) ||
	       strcmp(kind->kernel, launch->function->kernel.name) != 0)
		if (++kind == screen_kinds + screen_kind_count)
			return fake_ruin(CUDA_ERROR_ILLEGAL_ADDRESS);
	if (fake_owner(fake_parameter(launch, 0), sizeof(uint64_t[SCREEN_SAMPLES][3])) != gpu ||
	    fake_owner(fake_parameter(launch, 1), launch->blocks * sizeof(*results)) != gpu ||
	    launch->shared_bytes < LEAST_SHARED_BYTES)
		return fake_ruin(CUDA_ERROR_ILLEGAL_ADDRESS);
	fake_progress(gpu, kind->kernel);

	uint64_t digest = digest_of(kind, fake_parameter(launch, 2), fake_parameter(launch, 4)) ^
			  (fake_matches(gpu, "screen_alike", kind->name) ? 0x100000001 : 0);
	bool chosen = *fake_text(gpu, "screen_kind", "").text
			      ? fake_matches(gpu, "screen_kind", kind->name)
			      : !strcmp(kind->name, "fma.f32");
	double wrong_sm = chosen ? fake_number(gpu, "screen_sm", -1) : -1;

	for (unsigned block = 0; block < launch->blocks; block++) {
		unsigned sm = (launch->blocks - 1 - block) % sms;

		results[block].digest = digest ^ (sm == wrong_sm ? 2 : 0);
		results[block].sm = sm;
	}
	fake_advance(launch->stream, STEP_SECONDS * (double)fake_parameter(launch, 4));
	return CUDA_SUCCESS;
}
