/* The options that several commands have for what to measure, and where. */
#include "cli/command.h"
#include "experiments/links/crossing.h"
#include "experiments/sweep/sweep.h"
#include "run/selection.h"

/* The driver's 2D copy takes no more. */
#define PITCH_LIMIT (2 * GIB - 1)

static int read_gpus(const struct given *given)
{
	const struct list *gpus = given->to;

	if (read_list(given) < 0)
		return -1;
	array_each(name, gpus->items, gpus->count)
		if (selection_check(*name, given->err) < 0)
			return -1;
	return 0;
}

const struct option_group options_gpus = { ROWS(
	{ OPTION("--gpu", "LIST", read_gpus), REQUEST(plan.gpus), .letter = 'g',
	  .help = "Indices, ranges, UUIDs or PCI addresses (default: all)" }) };

const struct option_group options_size = { ROWS(
	{ OPTION("--size", "SIZES", read_sizes), REQUEST(plan.sizes), .letter = 's',
	  .help = "Bytes in a transfer: 1G, a list 1M,1G or a doubling range 4K:64M" }) };

const struct option_group options_timeout = { ROWS(
	{ OPTION("--timeout", "SECONDS", read_seconds), REQUEST(plan.timeout),
	  .help = "The longest that one step may take (default: 30)" }) };

const struct option_group options_peak = { ROWS(
	{ OPTION("--peak", "GB/S", read_positive), REQUEST(plan.peak_gbps),
	  .help = "The memory's peak, where the driver's figures are missing or wrong" }) };

static int read_cpus(const struct given *given)
{
	hwloc_bitmap_t *cpus = given->to;

	*cpus = *cpus ? *cpus : bitmap_new();
	return bitmap_parse(given->text, *cpus, given->err);
}

static void finish_placement(struct request *request)
{
	if (request->plan.wish.unpinned && request->plan.wish.cpus)
		usage_error("--no-pin contradicts --cpus");
}

static const struct option_row placement[] = {
	{ OPTION("--cpus", "LIST", read_cpus), REQUEST(plan.wish.cpus),
	  .help = "Pin the workers to CPUs from this list, such as 0-7,16" },
	{ OPTION("--numa-node", "NODE", read_count), REQUEST(plan.wish.node), RANGE(0, INDEX_LIMIT),
	  .help = "Take host memory, and CPUs if it has any, from this node" },
	{ OPTION("--no-pin", NULL, read_on), REQUEST(plan.wish.unpinned),
	  .help = "Leave the workers where the system puts them" },
	{ 0 },
};

const struct option_group options_placement = { .rows = placement, .finish = finish_placement };

static int read_extent(const struct given *given)
{
	if (read_size(given) < 0)
		return -1;
	if (!*(uint64_t *)given->to)
		usage_error("%s cannot be 0", given->row->name);
	return 0;
}

static void finish_rows(struct request *request)
{
	struct plan *plan = &request->plan;
	struct pitch *rows = &plan->rows;

	if (!rows->width && rows->pitch)
		usage_error("--pitch needs --row");
	if (!rows->width)
		return;
	rows->pitch = rows->pitch ? rows->pitch : 2 * rows->width;
	if (rows->pitch < rows->width || rows->pitch > PITCH_LIMIT)
		usage_error("--pitch must be at least --row, and under 2 GiB");
	if (request->method_names.count)
		return;
	plan_add_method(plan, (struct means){ .method = &method_driver });
	plan_add_method(plan, (struct means){ .method = &method_lib });
}

static const struct option_row pitched[] = {
	{ OPTION("--row", "BYTES", read_extent), REQUEST(plan.rows.width),
	  .help = "Copy rows of this width, and leave gaps between them" },
	{ OPTION("--pitch", "BYTES", read_extent), REQUEST(plan.rows.pitch),
	  .help = "From one row to the next (default: twice the width)" },
	{ 0 },
};

const struct option_group options_rows = { .rows = pitched, .finish = finish_rows };

const struct option_group options_batches = { ROWS(
	{ OPTION("--batch", "COUNTS", read_counts), SETTING(sweep_settings, batches),
	  .help = "Blocks in one submission: a value, a list or a doubling range (default: "
		  "1,32,1024)" },
	{ OPTION("--threads", "COUNTS", read_counts), SETTING(sweep_settings, threads),
	  .help = "Threads that submit, each pinned to a CPU of its own (default: 1)" }) };

static void start_crossing(void *memory)
{
	struct crossing_settings *settings = memory;

	settings->duplex = settings->latency = true;
	settings->usual_bytes = CROSSING_BYTES;
}

static void finish_crossing(struct request *request)
{
	struct crossing_settings *settings = request->plan.settings;

	if (!settings->directions[0] && !settings->directions[1])
		settings->directions[0] = settings->directions[1] = true;
}

static const struct option_row crossing[] = {
	{ OPTION("--no-duplex", NULL, read_off), SETTING(crossing_settings, duplex),
	  .help = "Leave out both directions at once" },
	{ OPTION("--no-latency", NULL, read_off), SETTING(crossing_settings, latency),
	  .help = "Leave out the latency" },
	{ 0 },
};

const struct option_group options_crossing = { .rows = crossing,
					       .start = start_crossing,
					       .finish = finish_crossing };
