/* The tables "collective" and "multicast": what each group of ranks got in each operation. */
#include <math.h>

#include "base/alloc.h"
#include "judge/facts/decoder.h"

/* Of the rows of one operation, the gravest failure. Wrong data comes before all else. */
static const json_t *failed_row(const json_t *rows)
{
	const json_t *failed = NULL;

	json_each(row, rows)
		if (!row_is_ok(row) && (!failed || row_outcome(failed).status == STATUS_SKIPPED ||
					row_outcome(row).status == STATUS_CORRUPT))
			failed = row;
	return failed;
}

static void add_group(const struct decoder *decoder, const json_t *rows)
{
	autofree const json_t **items = xcalloc(json_array_size(rows), sizeof(void *));
	const json_t *failed = failed_row(rows);
	const json_t *last = json_array_get(rows, 0);

	json_each(row, rows) {
		items[row_index] = row;
		last = row_is_ok(row) ? row : last;
	}

	struct rank_group group = {
		.op = decode_text(decoder, last, "op"),
		.traffic = has_text(last, "op", "all_reduce") ? TRAFFIC_ALL_REDUCE
			   : has_text(last, "op", "alltoall") ? TRAFFIC_ALL_TO_ALL
							      : TRAFFIC_RING,
		.ranks = (double)get_integer(last, "ranks"),
		.round = (double)get_integer(last, "round"),
		.rate = fold_rate((struct row_list){ items, json_array_size(rows) }, "busbw_gbps",
				  0),
		.transport = decode_text(decoder, last, "transport"),
		.version = decode_text(decoder, last, "nccl_version"),
		.rail_gbit = fmax(get_number(last, "rail_gbit"), 0),
		.nvls = get_flag(last, "nvls"),
		.is_looped = get_flag(last, "self") || get_flag(last, "forced_network"),
		.host_at_fault = decode_text(decoder, failed, "host"),
		.gpu_at_fault = get_number(failed, "gpu"),
		.had_begun = get(failed, "bytes"),
	};

	/* A size that did not fit is no failure, if another did. */
	if (failed &&
	    (row_outcome(failed).status != STATUS_SKIPPED || group.rate.state != FACT_KNOWN))
		group.failure = decode_failure(decoder, failed, "collective");
	json_each(host, get(last, "hosts"))
		list_add(&group.hosts, json_is_string(host) ? json_string_value(host) : "");
	array_append(decoder->run->groups, decoder->run->group_count, group);
}

void decode_groups(const struct decoder *decoder)
{
	const json_t *rows = report_rows(decoder->report, "collective");
	const json_t *binds = report_rows(decoder->report, "multicast");
	json_auto_t *groups = rows_group(rows, KEYS("round", "hosts", "op"));
	struct node_facts *node = &decoder->run->node;

	json_each(group, groups)
		add_group(decoder, group);
	node->collectives = rows && binds ? FACT_KNOWN : state_without(decoder, "collective");
	node->has_multicast = json_array_size(binds);
	if (node->has_multicast && !row_is_ok(json_array_get(binds, 0)))
		node->multicast_error =
			decode_failure(decoder, json_array_get(binds, 0), "multicast").reason;
}
