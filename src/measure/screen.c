#include "measure/screen.h"

#include <stdio.h>

#include "base/alloc.h"
#include "base/text.h"
#include "gpu/module.h"

#define SAMPLE_BYTES sizeof(((struct screened *)0)->samples)
#define NAMED_KINDS 6

/* A block takes all of an SM's shared memory, so that each SM gets one. */
static int load_kind(struct screen *screen, size_t index, struct error *refusal, struct error *err)
{
	const struct screen_kind *kind = &screen_kinds[index];
	struct screened *screened = &screen->kinds[index];
	struct product needs = { .least_sm = kind->least_sm, .only_there = kind->only_there };

	if (!product_runs_on(&needs, &screen->gpu->device)) {
		snprintf(screened->lack, sizeof(screened->lack), "needs sm_%d%s", kind->least_sm,
			 kind->only_there ? "a" : "");
		return 0;
	}
	if (module_function(screen->gpu, kind->kernel, &screened->function, refusal) < 0) {
		snprintf(screened->lack, sizeof(screened->lack), "the driver refused it");
		screened->function = NULL;
		return refusal->status == STATUS_SKIPPED
			       ? 0
			       : fail_as(err, refusal, "%s", refusal->text);
	}
	screen_choose_samples(kind, screened);
	return CU(err, cuFuncSetAttribute(screened->function,
					  CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
					  screen->shared_bytes));
}

int screen_open(struct screen *screen, struct gpu *gpu, struct error *err)
{
	size_t result_bytes = (size_t)gpu->device.sm_count * sizeof(struct block_result);
	struct error refusal = { 0 };
	bool any = false;

	*screen = (struct screen){ .gpu = gpu,
				   .kinds = xcalloc(screen_kind_count, sizeof(*screen->kinds)),
				   .score = xcalloc(1, sizeof(*screen->score)) };
	if (buffer_alloc(&screen->memory, gpu, SAMPLE_BYTES + result_bytes, err) < 0 ||
	    CU(err, cuDeviceGetAttribute(&screen->shared_bytes,
					 CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
					 gpu->device.handle)) < 0)
		return -1;
	for (size_t i = 0; i < screen_kind_count; i++) {
		if (load_kind(screen, i, &refusal, err) < 0)
			return -1;
		any |= screen->kinds[i].function != NULL;
	}
	return any ? 0
		   : fail(err, STATUS_SKIPPED, "%s",
			  *refusal.text ? refusal.text : "the screen needs sm_60");
}

void screen_close(struct screen *screen)
{
	buffer_free(&screen->memory);
	free(screen->kinds);
	free(screen->score);
}

/* Gives 1 if most SMs agree, but not with the CPU. */
static int run_kind(struct screen *screen, size_t index, uint64_t seed, uint64_t steps,
		    struct error *err)
{
	struct screen_kind kind = screen_kinds[index];
	struct screened *screened = &screen->kinds[index];
	struct gpu *gpu = screen->gpu;
	size_t count = (size_t)gpu->device.sm_count;
	autofree struct block_result *results = xcalloc(count, sizeof(*results));
	CUdeviceptr left_at = screen->memory.address + SAMPLE_BYTES;
	void *parameters[] = { &screen->memory.address, &left_at, &seed, &kind.number, &steps };

	steps /= kind.cost;
	if (gpu_upload(gpu, screen->memory.address, screened->samples, SAMPLE_BYTES, err) < 0 ||
	    module_launch(screened->function, count, SCREEN_THREADS, (unsigned)screen->shared_bytes,
			  gpu->stream, parameters, err) < 0 ||
	    gpu_download(gpu, results, left_at, count * sizeof(*results), err) < 0)
		return -1;

	uint64_t usual = blocks_majority(results, count, results->digest);

	screened->first = (uint32_t)(usual >> 32);
	screened->digest = (uint32_t)usual;
	memset(screened->wrong, 0, sizeof(screened->wrong));
	array_each(result, results, count) {
		if (result->sm >= SM_LIMIT)
			return fail(err, STATUS_ERROR,
				    "invalid measurement: a block left no result");
		screened->wrong[result->sm] |= result->digest != usual;
		screen->score->sms[result->sm].runs++;
		screen->score->sms[result->sm].wrong += result->digest != usual;
		screen->score->wrong += result->digest != usual;
	}
	return kind.exact && screened->first != screened->expected;
}

/* Adds the kind that is the `count`th, from 1, to a list of the first few. */
static void name_kind(char **list, uint64_t count, size_t index)
{
	if (count <= NAMED_KINDS)
		text_add(list, ", ", "%s", screen_kinds[index].name);
	else if (count == NAMED_KINDS + 1)
		text_add(list, " ", "and more");
}

int screen_run(struct screen *screen, uint32_t seed, uint64_t steps, struct error *err)
{
	struct score *score = memset(screen->score, 0, sizeof(*score));
	autofree char *alike = NULL;
	autofree char *own = NULL;
	struct error failure = { 0 };

	for (size_t i = 0; i < screen_kind_count && failure.status == STATUS_OK; i++)
		if (screen->kinds[i].function && run_kind(screen, i, seed, steps, &failure) > 0)
			name_kind(&alike, ++score->wrong_alike, i);

	size_t worst = score_worst(score);

	score->runs = failure.status == STATUS_OK;
	for (size_t i = 0, count = 0; i < screen_kind_count; i++)
		if (screen->kinds[i].wrong[worst])
			name_kind(&own, ++count, i);

	autofree char *how = xasprintf("differs from the other SMs in %s", own ? own : "");

	/* A wrong result is told even if a later kind could not run. */
	if (score->wrong)
		return score_blame(score, how, err);
	if (alike)
		return fail_as(err,
			       ERROR_FROM(STATUS_CORRUPT, SOURCE_ARITHMETIC, score->wrong_alike),
			       "every SM differs from the CPU in %s", alike);
	return failure.status == STATUS_OK ? 0 : fail_as(err, &failure, "%s", failure.text);
}
