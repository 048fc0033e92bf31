/* The facts that take more than one column to tell. */
#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/stats.h"
#include "base/terms.h"
#include "judge/facts/decoder.h"
#include "judge/facts/xid.h"

static const struct fact absent = { .state = FACT_ABSENT };

static bool is_beyond_l2(const struct gpu_facts *gpu, double bytes)
{
	return is_known(gpu, FACT_L2_BYTES) &&
	       bytes >= VERDICT_L2_MULTIPLE * value_of(gpu, FACT_L2_BYTES);
}

static void drop_cached_rates(const struct decoder *decoder, struct gpu_facts *gpu)
{
	for (enum fact_id id = FACT_COPY; id <= FACT_DRIVER_COPY; id++) {
		if (!is_known(gpu, id) || is_beyond_l2(gpu, gpu->facts[id].bytes))
			continue;

		autofree char *reason =
			xasprintf("only %s fitted, which is too near the size of L2",
				  format_rough_size(gpu->facts[id].bytes).text);
		struct failure failure = { .status = STATUS_SKIPPED,
					   .rows = fact_rows(id),
					   .table = "",
					   .reason = store_copy(decoder->store, reason),
					   .harmless = true };

		array_append(gpu->failures, gpu->failure_count, failure);
		gpu->facts[id] = (struct fact){ 0 };
	}
}

/* The clock and the width of an integrated GPU can be wrong several times over. */
static void derive_peak(struct gpu_facts *gpu, const json_t *entry)
{
	bool has_clock = get(entry, "rated_clock_mhz") || get(entry, "memory_clock_mhz");

	/* A measuring command has no rows of sensors, and keeps what it saw here. */
	if (gpu->run->kind == RUN_OTHER && has_text(entry, "clock_source", "measured"))
		gpu->facts[FACT_MEMORY_CLOCK] =
			fact_known((double)get_integer(entry, "memory_clock_mhz"), 1);
	if (gpu->run->kind == RUN_OTHER && get_flag(entry, "power_capped"))
		gpu->facts[FACT_POWER_CAPPED] = fact_known(1, 1);
	if (gpu->integrated || (*gpu->name && !has_clock))
		gpu->facts[FACT_RATED_CLOCK] = absent;
	if (*gpu->name && !is_known(gpu, FACT_RATED_GBPS) &&
	    (gpu->integrated || !has_clock || !get(entry, "bus_width_bits")))
		gpu->facts[FACT_RATED_GBPS] = absent;
}

static void derive_contents(struct gpu_facts *gpu, struct row_list regions)
{
	struct fact wrong = fact_known(0, 1);
	double covered = 0;
	double verified = 0;

	for (size_t i = 0; i < regions.count; i++) {
		const json_t *row = regions.items[i];

		wrong.value += (double)get_integer(row, "errors");
		wrong.partial |= !row_is_ok(row) || !(get_number(row, "errors") >= 0);
		verified += row_is_ok(row) ? (double)get_integer(row, "bytes") : 0;
		/* Up to the first gap, and counting no region twice. */
		if (get_number(row, "offset") == covered && get(row, "errors"))
			covered += (double)get_integer(row, "bytes");
		else
			wrong.partial = true;
	}
	wrong.latest = wrong.value;
	gpu->facts[FACT_WRONG_BYTES] = wrong;
	if (regions.count)
		gpu->facts[FACT_COVERED_BYTES] = fact_known(covered, 1);
	if (verified > 0)
		gpu->facts[FACT_VERIFIED_BYTES] = fact_known(verified, 1);
}

/* Regions that are too small to tell are left out. */
static void derive_evenness(struct gpu_facts *gpu, struct row_list regions)
{
	autofree double *rates = NULL;
	const json_t *slowest = NULL;
	bool partial = false;
	size_t count = 0;

	for (size_t i = 0; i < regions.count; i++) {
		const json_t *row = regions.items[i];
		double gbps = get_number(row, "traffic_gbps");

		if (get(row, "bytes") && !is_beyond_l2(gpu, get_number(row, "bytes")))
			continue;
		if (!row_is_ok(row) || !(gbps > 0) || !get(row, "bytes")) {
			partial = true;
			continue;
		}
		array_append(rates, count, gbps);
		slowest = get_number(slowest, "traffic_gbps") <= gbps ? slowest : row;
	}
	if (!count)
		return;
	gpu->facts[FACT_MEDIAN_REGION] = fact_known(stats_median(rates, count), 1);
	gpu->facts[FACT_SLOWEST_OFFSET] = fact_known((double)get_integer(slowest, "offset"), 1);
	gpu->facts[FACT_SLOWEST_REGION] =
		fact_known(get_number(slowest, "traffic_gbps"),
			   json_array_size(get(slowest, "attempts_gbps")) > 1 ? 2 : 1);
	gpu->facts[FACT_SLOWEST_REGION].partial = partial;
}

static void derive_throttle(const struct decoder *decoder, struct gpu_facts *gpu,
			    struct row_list loads)
{
	const json_t *worst = NULL;

	for (size_t i = 0; i < loads.count; i++)
		if (!worst ||
		    get_number(loads.items[i], "slowdown_pct") >= get_number(worst, "slowdown_pct"))
			worst = loads.items[i];
	gpu->throttle = decode_text(decoder, worst, "throttle");
	gpu->too_hot = strstr(gpu->throttle, "thermal");
	gpu->clocks_set = strstr(gpu->throttle, "application-clocks");
}

/* Returns the row of the best reading. */
static const json_t *derive_link(const struct decoder *decoder, struct gpu_facts *gpu,
				 struct row_list links)
{
	const json_t *best = NULL;

	for (size_t i = 0; i < links.count; i++) {
		gpu->c2c |= has_text(links.items[i], "interconnect", "c2c");
		if (!get(best, "ceiling_gbps") ||
		    get_number(links.items[i], "ceiling_gbps") > get_number(best, "ceiling_gbps"))
			best = links.items[i];
	}
	gpu->link = decode_text(decoder, best, "link");
	gpu->limited_by = decode_text(decoder, best, "limited_by");
	for (enum fact_id id = FACT_NONE + 1; (gpu->c2c || gpu->integrated) && id < FACT_COUNT;
	     id++)
		if (fact_rows(id) == ROWS_LINK || id == FACT_REPLAYS || id == FACT_NEW_REPLAYS)
			gpu->facts[id] = absent;
	return best;
}

static bool is_below(struct row_list bridges, const json_t *bridge)
{
	for (size_t i = 0; i < bridges.count; i++)
		if (has_text(bridges.items[i], "bridge", get_text(bridge, "bridge")))
			return true;
	return false;
}

/* A hypervisor's bridges make their figures up, and are marked if that shows. */
static void derive_bridges(const struct decoder *decoder, size_t place, const json_t *link)
{
	struct gpu_facts *gpu = &decoder->run->gpus[place];
	struct row_list bridges = decoder->rows[place][ROWS_BRIDGE];
	const json_t *slowest = NULL;
	double sharers = 0;

	for (size_t i = 0; i < bridges.count; i++)
		if (!slowest && !get_flag(bridges.items[i], "emulated") &&
		    (has_text(bridges.items[i], "port", get_text(link, "slowest_port")) ||
		     get_number(bridges.items[i], "ceiling_gbps") == value_of(gpu, FACT_LINK_GBPS)))
			slowest = bridges.items[i];
	gpu->bridge = decode_text(decoder, slowest, "bridge");
	gpu->facts[FACT_BRIDGE_SPEED] =
		fact_known((double)get_integer(slowest, "capable_generation"), 1);
	gpu->facts[FACT_BRIDGE_WIDTH] =
		fact_known((double)get_integer(slowest, "capable_width"), 1);
	for (size_t i = 0; bridges.count && i < decoder->run->count; i++)
		sharers +=
			is_below(decoder->rows[i][ROWS_BRIDGE], bridges.items[bridges.count - 1]);
	gpu->facts[FACT_UPLINK_SHARERS] = fact_known(sharers, 1);
}

static void derive_xid(const struct decoder *decoder, struct gpu_facts *gpu, struct row_list xids)
{
	struct fact gravest = fact_known(0, 1);

	for (size_t i = 0; i < xids.count; i++) {
		double xid = (double)get_integer(xids.items[i], "xid");

		gravest.partial |= xid == 0;
		if (xid > 0 && (gravest.value == 0 ||
				xid_meaning(xid).gravity > xid_meaning(gravest.value).gravity))
			gravest.value = gravest.latest = xid;
	}
	gravest.partial |= decoder->run->kind != RUN_OTHER &&
			   state_without(decoder, "xids") == FACT_MISSING &&
			   !report_find_table(decoder->report, "xids");
	gpu->facts[FACT_GRAVEST_XID] = gravest;
}

void derive_facts(const struct decoder *decoder, size_t place)
{
	struct gpu_facts *gpu = &decoder->run->gpus[place];
	const struct row_list *rows = decoder->rows[place];

	gpu->cluster = store_copy(decoder->store, "");
	array_each(row, rows[ROWS_REST].items, rows[ROWS_REST].count)
		gpu->cluster = decode_text(decoder, *row, "cluster_uuid");
	drop_cached_rates(decoder, gpu);
	derive_peak(gpu, rows[ROWS_ENTRY].items[0]);
	derive_contents(gpu, rows[ROWS_REGION]);
	derive_evenness(gpu, rows[ROWS_REGION]);
	derive_xid(decoder, gpu, rows[ROWS_XID]);
	derive_throttle(decoder, gpu, rows[ROWS_HEAT]);
	derive_bridges(decoder, place, derive_link(decoder, gpu, rows[ROWS_LINK]));
}
