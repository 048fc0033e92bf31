/* The table "peer", as a fact for each ordered pair. */
#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "judge/facts/decoder.h"

static int gravity(const struct failure *failure)
{
	if (!failure)
		return 0;
	if (failure_is_fault(failure))
		return failure->status == STATUS_CORRUPT ? 5 : 4;
	return failure->status == STATUS_TIMEOUT ? 3 : failure->status == STATUS_SKIPPED ? 1 : 2;
}

static void take_failure(const struct decoder *decoder, struct pair *pair, const json_t *row)
{
	struct failure failure = decode_failure(decoder, row, get_text(row, "direction"));

	pair->hangs += failure.status == STATUS_TIMEOUT && failure.source == SOURCE_CUDA;
	if (gravity(&failure) <= gravity(pair->failure))
		return;
	free(pair->failure);
	pair->failure = duplicate(&failure);
}

static void take_route(const struct decoder *decoder, struct pair *pair, const json_t *row)
{
	pair->route = decode_text(decoder, row, "route");
	pair->junction = decode_text(decoder, row, "junction");
	pair->junction_depth = (double)get_integer(row, "junction_depth");
	pair->nvlinks = (double)get_integer(row, "nvlinks");
	pair->ceiling_gbps = fmax(get_number(row, "ceiling_gbps"), 0);
	pair->staged = has_text(row, "route", "staged");
	pair->refused = json_is_false(get(row, "advertised"));
	pair->crosses_nodes = has_text(row, "junction", "system");
	pair->push.partial |=
		!*pair->route || has_text(row, "route", "nvlink") != (pair->nvlinks > 0);
	/* Some drivers give a link the version of a faster kind. */
	if (pair->nvlinks > 0 && pair->gpu->profile->nvlink_gbps > 0)
		pair->ceiling_gbps = pair->nvlinks * pair->gpu->profile->nvlink_gbps;
}

static void take_rows(const struct decoder *decoder, struct pair *pair, const json_t *rows)
{
	autofree const json_t **pushes = xcalloc(json_array_size(rows) + 1, sizeof(void *));
	struct gpu_facts *gpu = &decoder->run->gpus[pair->gpu - decoder->run->gpus];
	size_t count = 0;

	json_each(row, rows) {
		if (!row_is_ok(row))
			take_failure(decoder, pair, row);
		pair->pulled |= has_text(row, "direction", "pull");
		if (has_text(row, "direction", "push") && has_text(row, "requested", "driver") &&
		    !get_flag(row, "duplex"))
			pushes[count++] = row;
	}
	pair->push = fold_rate((struct row_list){ pushes, count }, "payload_gbps",
			       decoder->run->kind == RUN_FULL ? 2 : 0);
	take_route(decoder, pair, count ? pushes[0] : json_array_get(rows, 0));
	if (pair->push.value > value_of(gpu, FACT_BEST_PAIR))
		gpu->facts[FACT_BEST_PAIR] = pair->push;
}

void decode_pairs(const struct decoder *decoder)
{
	struct run *run = decoder->run;
	const json_t *rows = report_rows(decoder->report, "peer");

	if (!run->count || (run->kind != RUN_FULL && !json_array_size(rows)))
		return;
	run->pair_count = run->count * (run->count - 1);
	run->pairs = xcalloc(run->pair_count, sizeof(*run->pairs));

	autofree json_t **own = xcalloc(run->pair_count, sizeof(void *));

	json_each(row, rows) {
		const struct pair *pair = run_pair(run, run_gpu(run, get_number(row, "gpu")),
						   run_gpu(run, get_number(row, "peer")));

		if (pair && !own[pair - run->pairs])
			own[pair - run->pairs] = json_array();
		if (pair)
			json_array_append(own[pair - run->pairs], row);
	}
	for (size_t i = 0; i < run->count * run->count; i++) {
		const struct gpu_facts *gpu = &run->gpus[i / run->count];
		const struct gpu_facts *peer = &run->gpus[i % run->count];
		struct pair *pair = run_pair(run, gpu, peer);

		if (!pair)
			continue;
		*pair = (struct pair){ .gpu = gpu, .peer = peer };
		take_rows(decoder, pair, own[pair - run->pairs]);
		json_decref(own[pair - run->pairs]);
	}
}
