#include "judge/host.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/units.h"
#include "judge/rules/limits.h"
#include "judge/sentences.h"

/* Smaller transfers are held back by their start and end, so they get no verdict. */
#define VERDICT_BYTES (16 * MIB)
/* A rate has visibly suffered if it is under this share of another. */
#define SUFFERS_RATIO 0.9

/* The good rows of one GPU at its largest size. Any may be NULL. */
struct findings {
	const json_t *gpu;
	const json_t *link;
	const json_t *best[2]; /* the fastest pinned upload and download, alone and one way */
	const json_t *far;     /* the slowest that differs from the best upload only by its node */
	const json_t *pageable;
	const json_t *duplex[2]; /* by the method and on the node of the best upload */
	const json_t *crowded;   /* that loses the most to the other GPUs */
	bool corrupt;
	bool unproved; /* some pages were not seen where they were asked to be */
};

static double rate(const json_t *row)
{
	return get_number(row, "payload_gbps");
}

/* Whether two rows measured the same, but for the keys in `except`. */
static bool alike(const json_t *a, const json_t *b, const char *except)
{
	static const char *const keys[] = { "gpu",       "numa_node", "together", "memory",
					    "requested", "direction", "duplex",   "bytes" };

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (!strstr(except, keys[i]) && !same_value(get(a, keys[i]), get(b, keys[i])))
			return false;
	return true;
}

/* If no node was asked for, because the GPU's is unknown, the pages tell which it was. */
static char *transfer_name(const json_t *row)
{
	const char *node = get(row, "numa_node") ? "numa_node" : "observed_node";

	return xasprintf("%g %g %s %s %s %d %.0f", get_number(row, "gpu"), get_number(row, node),
			 get_text(row, "memory"), get_text(row, "requested"),
			 get_text(row, "direction"), get_flag(row, "duplex"),
			 get_number(row, "bytes"));
}

/* A GPU's rows alone come before its rows together. */
void host_relate(const json_t *report)
{
	json_auto_t *alone = json_object();

	json_each(row, report_rows(report, "host")) {
		autofree char *name = transfer_name(row);

		if (!get_flag(row, "together"))
			put_number(alone, name, fmax(get_number(alone, name), rate(row)));
		else
			put_number(row, "vs_alone", rate(row) / get_number(alone, name));
	}
}

static void find_best(struct findings *found, const json_t *row)
{
	const json_t **best = &found->best[has_text(row, "direction", "d2h")];
	double loss = get_number(row, "vs_alone");

	if (get_flag(row, "duplex"))
		return;
	if (!isnan(loss) && !(get_number(found->crowded, "vs_alone") <= loss))
		found->crowded = row;
	if (has_text(row, "memory", "pinned") && !get_flag(row, "together") &&
	    !(rate(*best) >= rate(row)))
		*best = row;
}

static const json_t *leading(const struct findings *found)
{
	return found->best[0] ? found->best[0] : found->best[1];
}

static void find_contrasts(struct findings *found, const json_t *row)
{
	const json_t *best = leading(found);

	if (alike(row, best, "numa_node") && has_text(row, "placement", "verified") &&
	    !(rate(found->far) <= rate(row)))
		found->far = row;
	if (alike(row, best, "memory requested") && has_text(row, "memory", "pageable"))
		found->pageable = row;
	if (alike(row, best, "duplex direction") && get_flag(row, "duplex"))
		found->duplex[has_text(row, "direction", "d2h")] = row;
}

static struct findings gather(const json_t *report, const json_t *gpu)
{
	struct findings found = { .gpu = gpu };
	double largest = 0;

	json_each(row, report_rows(report, "host_link"))
		found.link = is_about(row, gpu) ? row : found.link;
	json_each(row, report_rows(report, "host")) {
		if (!is_about(row, gpu))
			continue;
		if (row_is_ok(row) && has_text(row, "memory", "pinned"))
			largest = fmax(largest, get_number(row, "bytes"));
		found.corrupt |= has_text(row, "status", "corrupt");
		found.unproved |= get(row, "numa_node") && !has_text(row, "placement", "verified");
	}
	json_each(row, report_rows(report, "host"))
		if (is_about(row, gpu) && row_is_ok(row) && get_number(row, "bytes") == largest)
			find_best(&found, row);
	json_each(row, report_rows(report, "host"))
		if (leading(&found) && is_about(row, gpu) && row_is_ok(row))
			find_contrasts(&found, row);
	return found;
}

static void describe_rate(const struct findings *found, const json_t *row, struct sentences *out)
{
	bool upload = row == found->best[0];
	const char *what = upload ? "uploads" : "downloads";
	double floor_pct =
		limit_for(&(struct subject){ .rule = rule_named(upload ? "upload" : "download") })
			.warn;
	double pct = get_number(row, "pct_of_peak");

	if (isnan(pct))
		sentences_add(out, "Pinned %s reach %.1f GB/s.", what, rate(row));
	else
		sentences_add(out, "Pinned %s reach %.1f GB/s, %.0f%% of the link%s.", what,
			      rate(row), pct,
			      pct < floor_pct && get_integer(row, "bytes") >= VERDICT_BYTES
				      ? ", which is low"
				      : "");
}

static void describe_link(const json_t *link, struct sentences *out)
{
	double ceiling = get_number(link, "ceiling_gbps");
	double capable = get_number(link, "capable_gbps");

	if (!has_text(link, "interconnect", "pcie")) {
		sentences_add(out, "The host link is not PCIe, so no PCIe ceiling applies.");
		return;
	}
	if (isnan(ceiling))
		sentences_add(out, "The link's speed and width are unknown, so it has no ceiling.");
	if (ceiling < capable && get(link, "slowest_port"))
		sentences_add(out,
			      "The link below bridge %s runs at %s under load, which is less than "
			      "its ends can do.",
			      get_text(link, "slowest_port"), get_text(link, "path_link"));
	else if (ceiling < capable)
		sentences_add(out,
			      "The link runs at %s under load, where card and slot can do %s: "
			      "reseat the card, and check its riser and the firmware's settings.",
			      get_text(link, "link"), get_text(link, "capable_link"));
	if (get(link, "limited_by"))
		sentences_add(
			out, "Bridge %s allows only %.1f GB/s, which is less than the card can do.",
			get_text(link, "limited_by"), capable);
	else if (capable < get_number(link, "card_gbps") ||
		 get_number(link, "capable_generation") < get_number(link, "card_generation"))
		sentences_add(out, "The slot allows only %s, where the card can do %s.",
			      get_text(link, "capable_link"), get_text(link, "card_link"));
}

static void describe_contrasts(const struct findings *found, struct sentences *out)
{
	const json_t *best = leading(found);
	double crowded = get_number(found->crowded, "vs_alone");

	if (found->duplex[0] && found->duplex[1])
		sentences_add(out, "Both at once get %.1f up and %.1f down.",
			      rate(found->duplex[0]), rate(found->duplex[1]));
	if (rate(found->far) < SUFFERS_RATIO * rate(best))
		sentences_add(out, "Memory on NUMA node %g gets only %.0f%% of what node %g does.",
			      get_number(found->far, "numa_node"),
			      100 * rate(found->far) / rate(best),
			      get_number(best, "observed_node"));
	if (rate(found->pageable) < SUFFERS_RATIO * rate(best))
		sentences_add(out, "Pageable memory gets only %.0f%% of what pinned memory does.",
			      100 * rate(found->pageable) / rate(best));
	if (crowded < SUFFERS_RATIO)
		sentences_add(
			out,
			"With all GPUs at once it keeps only %.0f%% of its rate: they share an "
			"uplink, or host memory is the limit.",
			100 * crowded);
	else if (found->crowded)
		sentences_add(out, "With all GPUs at once it keeps its rate.");
}

static void summarise(json_t *report, const json_t *gpu)
{
	struct findings found = gather(report, gpu);
	struct sentences out = { 0 };

	if (found.corrupt)
		sentences_add(&out, "Wrong data crossed the host link. Unless the kernel is your "
				    "own, do not trust this machine.");
	for (size_t i = 0; i < ARRAY_SIZE(found.best); i++)
		if (found.best[i])
			describe_rate(&found, found.best[i], &out);
	if (found.link)
		describe_link(found.link, &out);
	describe_contrasts(&found, &out);
	if (get(leading(&found), "numa_node") && !found.unproved)
		sentences_add(&out, "The pages were found on the NUMA nodes that the rows name.");
	sentences_publish(&out, report, gpu);
}

void host_conclude(json_t *report)
{
	host_relate(report);
	json_each(gpu, get(report, "gpus"))
		summarise(report, gpu);
}
