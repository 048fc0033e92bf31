#include "judge/summaries/summary.h"

/* A rate has visibly suffered if it is under this share of another. */
#define SUFFERS_RATIO 0.9

/* The good rows of one GPU at its largest size. */
struct crossings {
	const struct row *best[2]; /* the fastest pinned upload and download, alone and one way */
	const struct row *far; /* the slowest that differs from the best upload only by its node */
	const struct row *pageable;
	const struct row *duplex[2]; /* by the method and on the node of the best upload */
	const struct row *crowded;   /* that loses the most to the other GPUs */
};

enum {
	BY_NODE = 1,
	BY_MEMORY = 2,
	BY_DIRECTION = 4,
	BY_COMPANY = 8,
};

/* If no node was asked for, because the GPU's is unknown, the pages tell which it was. */
static double node_of(const struct row *row)
{
	return isnan(row->numa_node) ? row->observed_node : row->numa_node;
}

/* Whether two rows measured the same, but for what `differing` names. */
static bool alike(const struct row *a, const struct row *b, unsigned differing)
{
	return a->bytes == b->bytes &&
	       (differing & BY_COMPANY ? same_number(node_of(a), node_of(b))
				       : a->together == b->together &&
						 (differing & BY_NODE ||
						  same_number(a->numa_node, b->numa_node))) &&
	       (differing & BY_MEMORY ||
		(is(a->memory, b->memory) && is(a->requested, b->requested))) &&
	       (differing & BY_DIRECTION ||
		(is(a->direction, b->direction) && a->duplex == b->duplex));
}

static void relate_to_alone(struct row_set rows)
{
	each_row(row, rows) {
		double alone = NAN;

		if (!row->together)
			continue;
		each_row(other, rows)
			if (!other->together && alike(row, other, BY_COMPANY))
				alone = fmax(alone, other->payload_gbps);
		row->vs_alone = row->payload_gbps / alone;
		put_number(row->json, "vs_alone", row->vs_alone);
	}
}

static void find_best(struct crossings *found, const struct row *row)
{
	const struct row **best = &found->best[is(row->direction, "d2h")];

	if (!isnan(row->vs_alone) && !(found->crowded->vs_alone <= row->vs_alone))
		found->crowded = row;
	if (is(row->memory, "pinned") && !row->together &&
	    !((*best)->payload_gbps >= row->payload_gbps))
		*best = row;
}

static const struct row *leading(const struct crossings *found)
{
	return found->best[!found->best[0]->ok];
}

static void find_contrasts(struct crossings *found, const struct row *row)
{
	const struct row *best = leading(found);

	if (alike(row, best, BY_NODE) && is(row->placement, "verified") &&
	    !(found->far->payload_gbps <= row->payload_gbps))
		found->far = row;
	if (alike(row, best, BY_MEMORY) && is(row->memory, "pageable"))
		found->pageable = row;
	if (alike(row, best, BY_DIRECTION) && row->duplex)
		found->duplex[is(row->direction, "d2h")] = row;
}

static struct crossings gather(struct row_set rows)
{
	const struct row *none = &no_row;
	struct crossings found = { { none, none }, none, none, { none, none }, none };
	double largest = 0;

	each_row(row, rows)
		if (row->ok && is(row->memory, "pinned"))
			largest = fmax(largest, row->bytes);
	each_row(row, rows)
		if (row->ok && row->bytes == largest && !row->duplex)
			find_best(&found, row);
	each_row(row, rows)
		if (row->ok)
			find_contrasts(&found, row);
	return found;
}

static void describe_rate(const struct row *row, const char *what, char **text)
{
	if (row->ok && isnan(row->pct_of_peak))
		say(text, "Pinned %s reach %.1f GB/s.", what, row->payload_gbps);
	else if (row->ok)
		say(text, "Pinned %s reach %.1f GB/s, %.0f%% of the link.", what, row->payload_gbps,
		    row->pct_of_peak);
}

static void describe_contrasts(const struct crossings *found, char **text)
{
	const struct row *best = leading(found);
	double far = found->far->payload_gbps / best->payload_gbps;
	double pageable = found->pageable->payload_gbps / best->payload_gbps;

	if (found->duplex[0]->ok && found->duplex[1]->ok)
		say(text, "Both at once get %.1f up and %.1f down.", found->duplex[0]->payload_gbps,
		    found->duplex[1]->payload_gbps);
	if (far < SUFFERS_RATIO)
		say(text, "Memory on NUMA node %g gets only %.0f%% of what node %g does.",
		    found->far->numa_node, 100 * far, best->observed_node);
	if (pageable < SUFFERS_RATIO)
		say(text, "Pageable memory gets only %.0f%% of what pinned memory does.",
		    100 * pageable);
	if (found->crowded->vs_alone < SUFFERS_RATIO)
		say(text,
		    "With all GPUs at once it keeps only %.0f%% of its rate: they share an uplink, "
		    "or host memory is the limit.",
		    100 * found->crowded->vs_alone);
	else if (found->crowded->ok)
		say(text, "With all GPUs at once it keeps its rate.");
}

void host_summarise(json_t *report, const struct judgement *judgement)
{
	each_gpu(gpu, judgement) {
		table_rows(links, report, "host_link", gpu->index);
		table_rows(rows, report, "host", gpu->index);
		char *text = NULL;

		relate_to_alone(rows);

		struct crossings found = gather(rows);
		bool proved = !isnan(leading(&found)->numa_node);

		describe_rate(found.best[0], "uploads", &text);
		describe_rate(found.best[1], "downloads", &text);
		if (links.count && !is(links.items->interconnect, "pcie"))
			say(&text, "The host link is not PCIe, so no PCIe ceiling applies.");
		else if (links.count && isnan(links.items->ceiling_gbps))
			say(&text, "The link's speed and width are unknown, so it has no ceiling.");
		describe_contrasts(&found, &text);
		each_row(row, rows)
			proved &= isnan(row->numa_node) || is(row->placement, "verified");
		if (proved)
			say(&text, "The pages were found on the NUMA nodes that the rows name.");
		publish(&text, report, gpu->index);
	}
}
