#include "judge/summaries/summary.h"

#define NAMED_PAIR_LIMIT 8

static int compare_pairs(const struct row *a, const struct row *b)
{
	return a->gpu != b->gpu ? ORDER(a->gpu, b->gpu) : ORDER(a->peer, b->peer);
}

static int compare_routes(const struct row *a, const struct row *b)
{
	return strcmp(a->route, b->route) ? strcmp(a->route, b->route)
					  : ORDER(fmax(a->nvlinks, 0), fmax(b->nvlinks, 0));
}

/* By route and pair, and then the fastest first. */
static int compare_rows(const void *left, const void *right)
{
	const struct row *a = left;
	const struct row *b = right;
	int order = compare_routes(a, b);

	order = order ? order : compare_pairs(a, b);
	return order ? order : ORDER(b->payload_gbps, a->payload_gbps);
}

static void name_route(const struct row *row, char **text)
{
	if (is(row->route, "nvlink"))
		say(text, "Over NVLink x%g", row->nvlinks);
	else
		say(text, is(row->route, "self")     ? "Within one GPU"
			  : is(row->route, "staged") ? "Staged through the host"
			  : is(row->route, "pcie")   ? "Over PCIe"
						     : "With peer access");
}

/* Each pair counts with its fastest transfer. */
static void describe_route(const struct row *rows, size_t count, char **text)
{
	const struct row *slowest = rows;
	const struct row *fastest = rows;
	autofree char *names = NULL;
	size_t pairs = 0;

	each_group(first, end, count, !compare_pairs(&rows[first], &rows[end])) {
		const struct row *row = &rows[first];

		slowest = slowest->payload_gbps <= row->payload_gbps ? slowest : row;
		fastest = fastest->payload_gbps >= row->payload_gbps ? fastest : row;
		if (pairs++ < NAMED_PAIR_LIMIT)
			text_add(&names, ", ", "%g-%g", row->gpu, row->peer);
	}
	name_route(rows, text);
	text_add(text, "", ", %zu pair%s ", pairs, pairs > 1 ? "s reach" : " reaches");
	if (fastest->payload_gbps - slowest->payload_gbps >= 0.1)
		text_add(text, "", "%.1f to ", slowest->payload_gbps);
	text_add(text, "", "%.1f GB/s one way", fastest->payload_gbps);
	if (!isnan(fastest->pct_of_peak))
		text_add(text, "", ", at best %.0f%% of the ceiling", fastest->pct_of_peak);
	text_add(text, "", ".");
	if (pairs > NAMED_PAIR_LIMIT)
		say(&names, "and %zu more", pairs - NAMED_PAIR_LIMIT);
	if (is(rows->route, "staged"))
		say(text, "No peer access: pair%s %s.", plural((double)pairs), names);
}

void peer_summarise(json_t *report, const struct judgement *judgement)
{
	table_rows(rows, report, "peer", NAN);
	size_t count = 0;
	char *text = NULL;

	(void)judgement;
	each_row(row, rows)
		if (row->ok && !row->duplex)
			rows.items[count++] = *row;
	if (count)
		qsort(rows.items, count, sizeof(*rows.items), compare_rows);
	each_group(first, end, count, !compare_routes(&rows.items[first], &rows.items[end]))
		describe_route(rows.items + first, end - first, &text);
	publish(&text, report, NAN);
}
