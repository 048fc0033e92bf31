/* The table "peer" of a full check, as a fact for each ordered pair. */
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

static void take_failure(const struct decoder *decoder, struct pair_facts *pair, const json_t *row)
{
	const struct failure *failure = decode_failure(decoder, row, get_text(row, "direction"));

	pair->hangs += failure->status == STATUS_TIMEOUT && failure->source == SOURCE_CUDA;
	if (gravity(failure) > gravity(pair->failure))
		pair->failure = failure;
}

static void take_pushes(const struct decoder *decoder, struct pair_facts *pair,
			struct row_list pushes)
{
	const json_t *row = pushes.count ? pushes.items[0] : NULL;

	pair->push = fold_rate(pushes, "payload_gbps", 2, false);
	pair->route = decoder_keep(decoder, get_text(row, "route"));
	pair->junction = decoder_keep(decoder, get_text(row, "junction"));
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

static void sum_up(struct node_facts *node, const struct pair_facts *pair)
{
	struct gpu_facts *gpu = &node->gpus[pair->gpu - node->gpus];

	if (pair->push.value > value_of(gpu, FACT_BEST_PAIR))
		gpu->facts[FACT_BEST_PAIR] = pair->push;
	if (pair->failure && failure_is_fault(pair->failure)) {
		gpu->faulty_pairs++;
		node->gpus[pair->peer - node->gpus].faulty_pairs++;
	}
}

/* The pairs of each GPU lie together, without the one with itself. */
static size_t place_of(const struct node_facts *node, const struct gpu_facts *gpu,
		       const struct gpu_facts *peer)
{
	return (size_t)(gpu - node->gpus) * (node->count - 1) + (size_t)(peer - node->gpus) -
	       (peer > gpu);
}

void decode_pairs(const struct decoder *decoder)
{
	struct node_facts *node = decoder->node;
	const json_t *rows = report_rows(decoder->report, "peer");

	node->pair_count = node->count ? node->count * (node->count - 1) : 0;
	node->pairs = xcalloc(node->pair_count, sizeof(*node->pairs));

	autofree struct row_list *pushes = xcalloc(node->pair_count, sizeof(*pushes));

	json_each(row, rows) {
		const struct gpu_facts *gpu = node_gpu(node, get_number(row, "gpu"));
		const struct gpu_facts *peer = node_gpu(node, get_number(row, "peer"));

		if (!gpu || !peer || gpu == peer)
			continue;

		size_t place = place_of(node, gpu, peer);

		if (!row_is_ok(row))
			take_failure(decoder, &node->pairs[place], row);
		node->pairs[place].pulled |= has_text(row, "direction", "pull");
		if (!has_text(row, "direction", "push") || !has_text(row, "requested", "driver"))
			continue;
		pushes[place].items =
			array_grow(pushes[place].items, pushes[place].count, sizeof(void *));
		pushes[place].items[pushes[place].count++] = row;
	}
	for (size_t i = 0; i < node->pair_count; i++) {
		struct pair_facts *pair = &node->pairs[i];
		size_t own = i / (node->count - 1);
		size_t other = i % (node->count - 1);

		pair->gpu = &node->gpus[own];
		pair->peer = &node->gpus[other + (other >= own)];
		take_pushes(decoder, pair, pushes[i]);
		sum_up(node, pair);
		free(pushes[i].items);
	}
}
