/* The table of rules. gpusol-check(1) gives the reason for each. */
#include <math.h>
#include <strings.h>

#include "base/alloc.h"
#include "judge/facts/xid.h"
#include "judge/rules/finding.h"

static void set_floors(struct floors floors, const struct profile *profile, struct limit *limit)
{
	limit->warn = floors.warn > 0 ? floors.warn : NAN;
	limit->fail = floors.fail > 0 ? floors.fail : NAN;
	limit->uncalibrated = profile->figures == FIGURES_NONE;
}

static void copy_floors(const struct profile *profile, struct limit *limit)
{
	set_floors(profile->copy, profile, limit);
}

static void read_floors(const struct profile *profile, struct limit *limit)
{
	set_floors(profile->read, profile, limit);
}

static void write_floors(const struct profile *profile, struct limit *limit)
{
	set_floors(profile->write, profile, limit);
}

static void driver_floor(const struct profile *profile, struct limit *limit)
{
	set_floors((struct floors){ .warn = profile->driver_copy }, profile, limit);
}

/* Under CUDA, GDDR runs up to 5% below its rating. */
static void clock_floors(const struct profile *profile, struct limit *limit)
{
	limit->warn -= profile->gddr ? 3 : 0;
}

/* Healthy hosts have been published at 57% of Gen3 and 67% of Gen4. */
static void link_floors(const struct profile *profile, struct limit *limit)
{
	if (profile->pcie_generation == 3)
		*limit = (struct limit){ .warn = 56, .fail = 45 };
	else if (profile->pcie_generation == 4 || profile->gddr)
		*limit = (struct limit){ .warn = 66, .fail = 55 };
}

/* Only where we have measured a healthy card is it known that our kernels reach its peak. */
static void compute_floors(const struct profile *profile, struct limit *limit)
{
	if (profile->figures != FIGURES_OURS)
		*limit = (struct limit){ .warn = 50, .fail = NAN, .uncalibrated = true };
}

/* clang-format off */
#define UNDER(warning, failure) .usual = { .warn = (warning), .fail = (failure), .sense = BAD_UNDER }
#define FROM(warning, failure) .usual = { .warn = (warning), .fail = (failure), .sense = BAD_FROM }

#define ALWAYS (RUN_CHECK | RUN_MEMORY | RUN_OTHER)
#define RULE(item, kinds, function) \
	.name = (item), .subjects = OF_GPU, .runs = (kinds), .judge = (function)
#define TIMED(item, function) RULE(item, RUN_CHECK, function), .timed = true
#define COMPUTE(item, function) RULE(item, RUN_FULL, function), .timed = true, .command = "compute"
#define PORTS(item, function) \
	.name = (item), .subjects = OF_NODE, .runs = RUN_CHECK, .judge = (function), \
	.needs_ports = true, .unless = unless_no_ports

#define SOAK "memory --duration 10"
#define LINK_CASE "host --direction h2d --memory pinned --method driver --no-duplex --no-latency"
#define DEVICE_RATES { FACT_COPY, FACT_READ, FACT_WRITE }
#define LINK_RATES { FACT_UPLOAD, FACT_DOWNLOAD }

const struct rule rules[] = {
	{ "gpus", .subjects = OF_NODE, .runs = RUN_CHECK, .judge = judge_count, UNDER(NAN, NAN),
	  .freedom = WAIVABLE, .option = "--expect-gpus", .command = "info",
	  .meaning = "GPUs that CUDA shows" },
	{ "tested", .subjects = OF_NODE | OF_GPU, .runs = ALWAYS, .judge = judge_tested,
	  FROM(NAN, 1), .freedom = FIXED, .thorough = true, .meaning = "Every step finished" },
	{ RULE("responding", ALWAYS, judge_responding), FROM(NAN, 1), .freedom = FIXED,
	  .thorough = true, .meaning = "Not lost or hung" },
	/* A context alone takes more than this on a data-centre GPU. */
	{ RULE("busy", ALWAYS, judge_busy), FROM(NAN, 256), .unit = "MiB",
	  .uses = { FACT_PROCESSES_BEFORE, FACT_USED_BEFORE },
	  .meaning = "Memory held by others" },
	{ RULE("sensors", RUN_CHECK, judge_sensors), FROM(NAN, 1), .freedom = WAIVABLE,
	  .meaning = "Sensors can be read" },
	{ RULE("recovery", ALWAYS, judge_recovery), FROM(NAN, 1), .freedom = WAIVABLE,
	  .needs = { FACT_RECOVERY }, .meaning = "No reset is asked for" },
	{ RULE("xid", RUN_CHECK | RUN_MEMORY, judge_xid), FROM(XID_DOUBTFUL, XID_HARDWARE),
	  .freedom = WAIVABLE, .uses = { FACT_XIDS_WATCHED, FACT_GRAVEST_XID }, .thorough = true,
	  .meaning = "No hardware Xid in the run", .part = "Xids" },

	{ RULE("data", ALWAYS, judge_data), FROM(NAN, 1), .freedom = FIXED, .thorough = true,
	  .uses = { FACT_WRONG_BYTES, FACT_MEMORY_BYTES },
	  .meaning = "Wrong bytes", .part = "whole memory" },
	{ RULE("ecc", ALWAYS, judge_ecc), FROM(NAN, 1), .command = "memory",
	  .uses = { FACT_ECC_ERRORS }, .thorough = true,
	  .meaning = "Uncorrectable ECC errors", .part = "ECC" },
	{ RULE("row-remap", ALWAYS, judge_remap), FROM(1, 2), .freedom = WAIVABLE,
	  .uses = { FACT_REMAP_FAILED, FACT_REMAP_PENDING, FACT_RETIRE_PENDING },
	  .meaning = "No remap failed or pending" },
	{ RULE("repair", RUN_CHECK, judge_repair), FROM(1, 2), .freedom = WAIVABLE,
	  .uses = { FACT_SRAM_EXCEEDED, FACT_UNREPAIRABLE, FACT_REPAIR_PENDING },
	  .meaning = "No repair or return is due" },
	{ RULE("remapped-rows", RUN_CHECK | RUN_MEMORY, judge_remapped), FROM(16, NAN),
	  .uses = { FACT_REMAPPED_SINGLE, FACT_REMAPPED_DOUBLE, FACT_RETIRED_SINGLE,
		    FACT_RETIRED_DOUBLE, FACT_SPENT_BANKS },
	  .meaning = "Rows of memory replaced" },
	{ RULE("ecc-corrected", RUN_CHECK | RUN_MEMORY, judge_corrected), FROM(100, NAN),
	  .needs = { FACT_NEW_CORRECTED }, .command = "memory",
	  .meaning = "New corrected ECC errors" },
	{ RULE("ecc-mode", ALWAYS, judge_ecc_mode), FROM(1, NAN), .freedom = WAIVABLE,
	  .needs = { FACT_ECC_ON }, .command = "info",
	  .meaning = "ECC is on where it should be" },
	{ RULE("sm-count", ALWAYS, judge_sm_count), UNDER(0, NAN), .needs = { FACT_SM_COUNT },
	  .command = "info", .meaning = "SMs" },

	{ TIMED("copy", judge_rate), UNDER(87, 80), .calibrate = copy_floors, .unit = "%",
	  .needs = { FACT_COPY, FACT_RATED_GBPS },
	  .meaning = "Copy, of the rated peak", .part = "memory rates" },
	{ TIMED("read", judge_rate), UNDER(92, 85), .calibrate = read_floors, .unit = "%",
	  .needs = { FACT_READ, FACT_RATED_GBPS }, .meaning = "Read, of the rated peak" },
	{ TIMED("write", judge_rate), UNDER(92, 85), .calibrate = write_floors, .unit = "%",
	  .needs = { FACT_WRITE, FACT_RATED_GBPS }, .meaning = "Write, of the rated peak" },
	{ TIMED("driver-copy", judge_driver_copy), UNDER(0.9, NAN), .calibrate = driver_floor,
	  .unit = "x", .needs = { FACT_DRIVER_COPY, FACT_COPY },
	  .meaning = "Driver's copy against a kernel" },
	{ RULE("region", RUN_FULL, judge_region), .timed = true, FROM(10, 25), .unit = "% below",
	  .needs = { FACT_SLOWEST_REGION, FACT_MEDIAN_REGION }, .command = "memory",
	  .meaning = "Slowest region of memory" },

	{ RULE("arithmetic", RUN_FULL | RUN_OTHER, judge_arithmetic), FROM(NAN, 1), .freedom = FIXED,
	  .uses = { FACT_TESTED_SMS }, .command = "compute", .thorough = true,
	  .meaning = "Wrong results", .part = "arithmetic" },
	{ COMPUTE("slow-sm", judge_slow_sm), FROM(3, 25), .unit = "%", .needs = { FACT_SLOWEST_SM_PCT },
	  .meaning = "Slowest SM's extra time" },
	{ COMPUTE("compute", judge_compute_rate), UNDER(94, 85), .unit = "%",
	  .needs = { FACT_COMPUTE_PCT }, .calibrate = compute_floors, .meaning = "Arithmetic, of its peak" },
	{ COMPUTE("compute-clock", judge_compute_clock), UNDER(25, NAN), .unit = "%",
	  .needs = { FACT_COMPUTE_CLOCK }, .uses = { FACT_MAX_SM_CLOCK }, .thorough = true,
	  .meaning = "SM clock in arithmetic" },
	{ COMPUTE("burn-in", judge_burn_in), FROM(25, 45), .unit = "% below", .thorough = true,
	  .needs = { FACT_BURN_IN_WORST, FACT_BURN_IN_BEST }, .unless = unless_no_burn_in,
	  .meaning = "Burn-in, worst against best", .part = "burn-in" },
	{ RULE("burn-in-link", RUN_FULL, judge_burn_in_link), FROM(1, 2), .freedom = WAIVABLE,
	  .needs = { FACT_BURN_IN_WIDTH, FACT_BURN_IN_SPEED }, .unless = unless_no_burn_in,
	  .thorough = true, .meaning = "PCIe link holds in the burn-in" },

	{ TIMED("memory-clock", judge_memory_clock), UNDER(97, 90), .calibrate = clock_floors,
	  .unit = "%", .needs = { FACT_MEMORY_CLOCK, FACT_RATED_CLOCK },
	  .uses = { FACT_BURN_IN_MEMORY }, .command = SOAK,
	  .meaning = "Memory clock, of rated", .part = "clocks" },
	{ RULE("slowdown", RUN_CHECK | RUN_MEMORY, judge_slowdown), .timed = true, FROM(30, 75),
	  .unit = "%", .needs = { FACT_SLOWDOWN }, .command = SOAK,
	  .meaning = "Time spent throttled" },
	{ TIMED("temperature", judge_temperature), FROM(88, NAN), .unit = "C",
	  .needs = { FACT_TEMPERATURE }, .uses = { FACT_SLOWDOWN_AT }, .command = SOAK,
	  .meaning = "GPU temperature", .part = "heat" },
	{ TIMED("memory-temperature", judge_memory_temperature), FROM(95, NAN), .unit = "C",
	  .needs = { FACT_MEMORY_HEAT }, .uses = { FACT_MEMORY_HOT_AT }, .command = SOAK,
	  .meaning = "Memory temperature" },
	{ RULE("power-limit", RUN_CHECK, judge_power_limit), UNDER(0, NAN), .unit = "W",
	  .needs = { FACT_POWER_LIMIT }, .uses = { FACT_DEFAULT_POWER, FACT_BURN_IN_LIMIT },
	  .command = "info", .meaning = "Enforced power limit" },
	{ TIMED("power", judge_power), UNDER(35, NAN), .unit = "%", .command = SOAK,
	  .needs = { FACT_POWER, FACT_POWER_CAPPED }, .uses = { FACT_DEFAULT_POWER },
	  .meaning = "Power drawn, if capped" },
	{ TIMED("sm-clock", judge_sm_clock), UNDER(60, 30), .unit = "%", .command = SOAK,
	  .needs = { FACT_SM_CLOCK }, .uses = { FACT_MAX_SM_CLOCK },
	  .meaning = "SM clock, of its highest" },

	/* Unless the user gives these two, they are what card and slot can do. */
	{ TIMED("pcie-speed", judge_pcie_speed), UNDER(NAN, NAN), .unit = "Gen", .prefix = "Gen",
	  .needs = { FACT_SPEED, FACT_PATH_SPEED }, .command = LINK_CASE,
	  .meaning = "PCIe speed under load" },
	{ TIMED("pcie-width", judge_pcie_width), UNDER(NAN, NAN), .unit = "lanes", .prefix = "x",
	  .needs = { FACT_WIDTH, FACT_PATH_WIDTH }, .command = LINK_CASE,
	  .meaning = "PCIe width under load" },
	{ RULE("pcie-replays", RUN_CHECK, judge_replays), FROM(1, NAN), .needs = { FACT_NEW_REPLAYS },
	  .meaning = "New PCIe replays" },
	{ TIMED("upload", judge_transfer), UNDER(76, 60), .unit = "%", .needs = { FACT_UPLOAD },
	  .uses = { FACT_LINK_GBPS }, .unless = unless_confidential, .calibrate = link_floors,
	  .meaning = "Upload, of the link", .part = "host link" },
	{ TIMED("download", judge_transfer), UNDER(76, 60), .unit = "%", .needs = { FACT_DOWNLOAD },
	  .uses = { FACT_LINK_GBPS }, .unless = unless_confidential, .calibrate = link_floors,
	  .meaning = "Download, of the link" },

	{ TIMED("nvlinks", judge_nvlinks), UNDER(NAN, NAN),
	  .uses = { FACT_NVLINKS, FACT_NVLINK_PEERS },
	  .meaning = "NVLinks that are up", .part = "NVLinks" },
	{ RULE("nvlink-errors", RUN_CHECK, judge_nvlink_errors), FROM(1, NAN),
	  .needs = { FACT_NEW_LINK_ERRORS }, .meaning = "New NVLink errors" },
	{ TIMED("fabric", judge_fabric), FROM(NAN, 1), .freedom = WAIVABLE,
	  .needs = { FACT_FABRIC_STATE, FACT_FABRIC_STATUS },
	  .meaning = "Registered with the fabric" },
	{ "peer", .subjects = OF_PAIR, .runs = RUN_FULL, .judge = judge_pair, .timed = true,
	  FROM(10, 25), .unit = "% below", .command = "peer",
	  .meaning = "Slowest pair of GPUs", .part = "peers" },

	{ TIMED("like-memory", judge_against_node), FROM(2, 5), .unit = "% below",
	  .needs = DEVICE_RATES, .unless = unless_alone, .meaning = "Memory against other GPUs" },
	{ TIMED("like-link", judge_against_node), FROM(10, 25), .unit = "% below",
	  .needs = LINK_RATES, .unless = unless_alone,
	  .meaning = "Host link against other GPUs" },
	{ COMPUTE("like-compute", judge_like_compute), FROM(2, 5), .unit = "% below",
	  .needs = { FACT_TESTED_SMS }, .unless = unless_alone,
	  .meaning = "Arithmetic against other GPUs" },
	{ TIMED("uplink", judge_uplink), FROM(25, NAN), .unit = "% below", .command = LINK_CASE,
	  .needs = { FACT_UPLOAD_TOGETHER, FACT_UPLOAD }, .unless = unless_alone,
	  .meaning = "Upload when all GPUs do" },
	{ TIMED("baseline-memory", judge_against_baseline), FROM(2, 5), .unit = "% below",
	  .needs = DEVICE_RATES, .unless = unless_no_baseline,
	  .meaning = "Memory against the baseline" },
	{ TIMED("baseline-link", judge_against_baseline), FROM(10, 25), .unit = "% below",
	  .needs = LINK_RATES, .unless = unless_no_baseline,
	  .meaning = "Host link against the baseline" },

	{ PORTS("nics", judge_port_count), UNDER(NAN, NAN), .freedom = WAIVABLE,
	  .option = "--expect-nics", .meaning = "Active network ports" },
	{ PORTS("nic-state", judge_port_states), FROM(1, 2), .freedom = WAIVABLE,
	  .meaning = "Network ports are up", .part = "network ports" },
	{ PORTS("nic-rate", judge_port_rates), FROM(10, 70), .unit = "% below",
	  .meaning = "Slowest network port" },
	{ PORTS("nic-errors", judge_port_errors), FROM(1, NAN),
	  .meaning = "New errors on network ports" },
	{ 0 },
};
/* clang-format on */

_Static_assert(ARRAY_SIZE(rules) <= RULE_LIMIT, "a limit and a bit for each rule");

bool rule_needs_time(const struct rule *rule)
{
	return rule->thorough || fact_rows(rule->needs[0]) == ROWS_HEAT ||
	       fact_rows(rule->uses[0]) == ROWS_BURN_IN;
}

const struct rule *rule_named(const char *name)
{
	for (const struct rule *rule = rules; rule->name; rule++)
		if (!strcasecmp(name, rule->name))
			return rule;
	return NULL;
}

struct limit rule_limit(const struct rule *rule, const struct limits *limits,
			const struct profile *profile)
{
	struct limit limit = rule->usual;

	if (limits && limits->items[rule - rules].given)
		return limits->items[rule - rules];
	if (profile && rule->calibrate)
		rule->calibrate(profile, &limit);
	return limit;
}
