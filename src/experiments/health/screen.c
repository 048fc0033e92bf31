/* The screen for silent faults, with the seed that all GPUs share. */
#include "measure/screen.h"

#include <inttypes.h>

#include "base/alloc.h"
#include "experiments/health/compute.h"
#include "gpu/nvml.h"

#define SEED 1

const struct table screen_table = {
	.name = "screen",
	.title = "Screen for silent faults",
	.columns =
		(const struct column[]){
			COLUMN_GPU,
			{ .key = "seed" },
			{ .key = "work" },
			{ .key = "kinds", .heading = "Kinds" },
			{ .key = "exact_kinds", .heading = "Held to the CPU" },
			{ .key = "sms", .heading = "SMs" },
			{ .key = "missed_sms" },
			{ .key = "wrong_sms" },
			{ .key = "results" },
			{ .key = "digests" },
			{ .key = "not_tested" },
			COLUMNS_OUTCOME,
			{ 0 },
		},
};

static void put_kinds(json_t *row, const struct screen *screen)
{
	unsigned exact = 0;
	unsigned cost = 1;

	put(row, "digests", json_object());
	put(row, "not_tested", json_object());
	for (size_t i = 0; i < screen_kind_count; i++) {
		const struct screen_kind *kind = &screen_kinds[i];

		if (!screen->kinds[i].function) {
			put_text(get(row, "not_tested"), kind->name, screen->kinds[i].lack);
			continue;
		}
		put_textf(get(row, "digests"), kind->name, "%08" PRIx32, screen->kinds[i].digest);
		exact += kind->exact;
		cost = kind->cost > cost ? kind->cost : cost;
	}
	put_integer(row, "kinds", json_object_size(get(row, "digests")));
	put_integer(row, "exact_kinds", exact);
	put_integer(row, "results", (uint64_t)SCREEN_THREADS * SCREEN_STEPS / cost);
}

void screen_measure(struct job *job)
{
	scoped(screen_close) struct screen screen = { 0 };
	json_auto_t *row = job_row(job);
	struct error err = { 0 };
	int cuda = 0;

	if (!job_begin(job, &screen_table, row, "screening for silent faults"))
		return;
	put_integer(row, "seed", SEED);
	if (CU(&err, cuDriverGetVersion(&cuda)) == 0 && screen_open(&screen, job->gpu, &err) == 0) {
		screen_run(&screen, SEED, SCREEN_STEPS, &err);
		/* Another driver may compile an approximation or a NaN to other bits. */
		put_textf(row, "work", "%08" PRIx32 "/%d/%d/%d/%s", screen_checksum, SCREEN_STEPS,
			  SEED, cuda, nvml_driver_version().text);
		compute_put_sms(row, screen.score, job->gpu);
		if (screen.score->runs)
			put_kinds(row, &screen);
	}
	job_finish(job, row, &err);
}
