/* The table of rules. man/items.txt says in words what each is. */
#include <math.h>
#include <stddef.h>
#include <strings.h>

#include "base/alloc.h"
#include "judge/rules/answer.h"

/* clang-format off */
#define NONE NAN
#define UNDER(...) .sense = BAD_UNDER, .bounds = { __VA_ARGS__ }
#define FROM(...) .sense = BAD_FROM, .bounds = { __VA_ARGS__ }
#define AT(warning, failure) { .warn = (warning), .fail = (failure) }
#define WHEN(condition, warning, failure) \
	{ .warn = (warning), .fail = (failure), .when = (condition), .name = #condition }
#define TIMES(figure, warning, failure) \
	{ .warn = (warning), .fail = (failure), .of = (figure), .name = #figure }
#define PROFILE(member) { .floors = offsetof(struct profile, member) }
#define ONLY_WARNS(condition) WHEN(condition, 0, NONE)

#define ALWAYS (RUN_CHECK | RUN_MEMORY | RUN_OTHER)
#define RULE(item, kinds, function) \
	.name = (item), .subjects = OF_GPU, .runs = (kinds), .judge = (function)
#define ALONE(item, kinds, function) RULE(item, kinds, function), .alone = true
#define TIMED(item, function) RULE(item, RUN_CHECK, function), .timed = true
#define LOADED(item, function) TIMED(item, function), .alone = true
#define COMPUTE(item, function) RULE(item, RUN_FULL, function), .timed = true
/* A floor that also holds for the rates of a measuring command. */
#define FLOOR(item, kinds, function) \
	RULE(item, (kinds) | RUN_OTHER, function), .timed = true, .closes = CLOSES_AS_REMARK
#define BURN_IN(item, function) \
	RULE(item, RUN_FULL, function), .thorough = true, .unless = unless_no_burn_in
#define PORTS(item, kind, kinds, function) \
	.name = (item), .subjects = (kind), .runs = (kinds), .judge = (function), \
	.needs_ports = true, .unless = unless_no_ports

#define MEMORY_RATE(member) UNDER(ONLY_WARNS(is_capped_at_full_load), PROFILE(member)), \
	.unit = "%", .alone = true, .unless = unless_not_measured
/* Sound virtual hosts get 40% of a link. Healthy ones get 66% of NVLink-C2C. */
#define LINK_RATE \
	UNDER(ONLY_WARNS(may_be_encrypted), WHEN(is_host_at_fault, 0, 15), WHEN(has_c2c, 55, 40), \
	      PROFILE(link), AT(76, 60)), \
	.unit = "%", .uses = { FACT_LINK_GBPS }, .unless = unless_not_the_link

/* The same limits hold a rate to other GPUs of its model, and to its own past. */
#define AGAINST(item, kinds) \
	.name = (item), .rates = (kinds), .runs = ALWAYS, .timed = true, .unit = "% below"
#define LIKE(item, kinds) AGAINST(item, kinds), .judge = judge_against
#define PAST(item, kinds) \
	AGAINST(item, kinds), .subjects = OF_GPU, .looks_back = true, .judge = judge_against_past, \
	.unless = unless_no_baseline
#define OF_MEMORY \
	FROM(ONLY_WARNS(is_capped_at_full_load), ONLY_WARNS(is_slice), ONLY_WARNS(may_be_the_driver), \
	     AT(2, 5))
#define OF_LINKS FROM(ONLY_WARNS(is_slice), ONLY_WARNS(may_be_the_host), AT(10, 25))
#define OF_COMPUTE FROM(ONLY_WARNS(may_be_the_compiler), AT(2, 5))
#define OF_CLOCKS \
	FROM(WHEN(is_of_heavy_load, 25, NONE), WHEN(draws_full_power, 40, NONE), \
	     WHEN(is_capped, 25, NONE), AT(15, NONE)), .freedom = ADVISORY, .follows = "sm-clock"
#define NET(item, function) .name = (item), .subjects = OF_LINK, .runs = RUN_OTHER, .judge = (function)

#define PATTERN(item, kind, function) \
	.name = (item), .subjects = (kind), .runs = RUN_CHECK, .judge = judge_text, .text = (function), \
	.on_demand = true, .freedom = FIXED, .alone = true
#define LEAST(item, kinds, fact, in, other) \
	ALONE(item, kinds, judge_least), .timed = true, .on_demand = true, .needs = { fact }, \
	.unit = (in), .in_place_of = (other)
#define GBPS(other, fact) LEAST(other "-gbps", RUN_CHECK, fact, "GB/s", other)
#define TFLOPS(item, fact, other) LEAST(item, RUN_FULL, fact, "TFLOP/s", other)

const struct rule rules[] = {
	{ "driver", .subjects = OF_NODE, .runs = RUN_CHECK, .judge = judge_driver, .freedom = FIXED,
	  .meaning = "The driver starts" },
	{ "gpus", .subjects = OF_NODE | OF_HOST, .runs = RUN_CHECK, .judge = judge_count,
	  UNDER(TIMES(expected_gpus, NONE, 1), TIMES(gpus_on_bus, 1, NONE)), .freedom = WAIVABLE,
	  .option = "--expect-gpus", .meaning = "GPUs that CUDA shows" },
	{ "tested", .subjects = OF_NODE | OF_GPU, .runs = ALWAYS, .judge = judge_tested,
	  .freedom = FIXED, .thorough = true, .alone = true, .closes = CLOSES_ALL,
	  .meaning = "Every step finished" },
	{ ALONE("responding", ALWAYS, judge_responding), .freedom = FIXED, .thorough = true,
	  .closes = CLOSES_HEALTH_TESTS,
	  .meaning = "Not lost, hung or faulting" },
	/* A context alone takes more than this on a data-centre GPU. */
	{ ALONE("busy", ALWAYS, judge_busy), FROM(AT(NONE, 256)), .unit = "MiB",
	  .uses = { FACT_PROCESSES_BEFORE, FACT_USED_BEFORE }, .meaning = "Memory held by others" },
	{ ALONE("sensors", RUN_CHECK, judge_sensors), .freedom = WAIVABLE,
	  .meaning = "Sensors can be read" },
	{ ALONE("recovery", ALWAYS, judge_recovery), .freedom = WAIVABLE, .needs = { FACT_RECOVERY },
	  .closes = CLOSES_HEALTH_TESTS,
	  .meaning = "No reset is asked for" },
	{ ALONE("xid", RUN_CHECK | RUN_MEMORY, judge_xid), .freedom = WAIVABLE, .thorough = true,
	  .uses = { FACT_XIDS_WATCHED, FACT_GRAVEST_XID },
	  .closes = CLOSES_HEALTH_TESTS, .lasting = true,
	  .meaning = "No hardware Xid in the run", .part = "Xids" },
	{ "kernel-log", .subjects = OF_GPU | OF_NODE, .runs = RUN_CHECK, .judge = judge_kernel_log,
	  .alone = true, .freedom = WAIVABLE, .unless = unless_log_is_unread,
	  .meaning = "No hardware fault since the boot", .part = "kernel log" },
	{ ALONE("licence", RUN_CHECK, judge_licence), .freedom = WAIVABLE, .needs = { FACT_LICENSED },
	  .unless = unless_no_vgpu, .meaning = "A vGPU has its licence" },

	{ "data", .subjects = OF_GPU | OF_PAIR, .runs = ALWAYS, .judge = judge_data, .alone = true,
	  FROM(AT(NONE, 1)), .freedom = FIXED, .thorough = true,
	  .uses = { FACT_WRONG_BYTES, FACT_MEMORY_BYTES },
	  .unless = unless_sound_pair, .closes = CLOSES_ALL, .lasting = true,
	  .meaning = "Wrong bytes", .part = "whole memory" },
	{ ALONE("own-kernel", RUN_OTHER, judge_own_kernel), .freedom = FIXED, .closes = CLOSES_ALL,
	  .meaning = "The user's kernel is right" },
	{ ALONE("ecc", ALWAYS, judge_ecc), FROM(AT(NONE, 1)), .thorough = true,
	  .uses = { FACT_ECC_ERRORS, FACT_BURN_IN_ECC },
	  .closes = CLOSES_HEALTH_TESTS, .lasting = true,
	  .meaning = "Uncorrectable ECC errors", .part = "ECC" },
	{ ALONE("row-remap", ALWAYS, judge_remap), .freedom = WAIVABLE,
	  .uses = { FACT_REMAP_FAILED, FACT_REMAP_PENDING, FACT_RETIRE_PENDING },
	  .closes = CLOSES_HEALTH_TESTS,
	  .meaning = "No remap failed or pending" },
	{ ALONE("repair", RUN_CHECK, judge_repair), .freedom = WAIVABLE,
	  .uses = { FACT_SRAM_EXCEEDED, FACT_UNREPAIRABLE, FACT_REPAIR_PENDING },
	  .meaning = "No repair or return is due" },
	{ ALONE("remapped-rows", RUN_CHECK | RUN_MEMORY, judge_remapped), .freedom = ADVISORY,
	  FROM(WHEN(has_spent_bank, 1, NONE), AT(16, NONE)),
	  .uses = { FACT_REMAPPED_SINGLE, FACT_REMAPPED_DOUBLE, FACT_RETIRED_SINGLE,
		    FACT_RETIRED_DOUBLE, FACT_SPENT_BANKS },
	  .closes = CLOSES_HEALTH_TESTS,
	  .meaning = "Rows of memory replaced" },
	{ ALONE("ecc-corrected", RUN_CHECK | RUN_MEMORY, judge_corrected), FROM(AT(100, NONE)),
	  .freedom = ADVISORY, .needs = { FACT_NEW_CORRECTED }, .uses = { FACT_BURN_IN_CORRECTED },
	  .closes = CLOSES_HEALTH_TESTS,
	  .meaning = "New corrected ECC errors" },
	{ ALONE("ecc-lifetime", RUN_CHECK, judge_lifetime_ecc), FROM(AT(10, NONE)), .freedom = ADVISORY,
	  .needs = { FACT_LIFETIME_ECC }, .meaning = "Uncorrectable errors in its life" },
	{ RULE("ecc-mode", ALWAYS, judge_ecc_mode), .freedom = WAIVABLE, .needs = { FACT_ECC_ON },
	  .closes = CLOSES_HEALTH_TESTS,
	  .meaning = "ECC is on where it should be" },
	{ RULE("sm-count", ALWAYS, judge_sm_count), UNDER(TIMES(expected_sms, 1, NONE)),
	  .freedom = ADVISORY, .needs = { FACT_SM_COUNT }, .closes = CLOSES_HEALTH_TESTS,
	  .meaning = "SMs" },

	{ FLOOR("copy", RUN_CHECK, judge_rate), MEMORY_RATE(copy), .needs = { FACT_COPY, FACT_RATED_GBPS },
	  .meaning = "Copy, of the rated peak", .part = "memory rates" },
	{ FLOOR("read", RUN_CHECK, judge_rate), MEMORY_RATE(read), .needs = { FACT_READ, FACT_RATED_GBPS },
	  .meaning = "Read, of the rated peak" },
	{ FLOOR("write", RUN_CHECK, judge_rate), MEMORY_RATE(write), .needs = { FACT_WRITE, FACT_RATED_GBPS },
	  .meaning = "Write, of the rated peak" },
	{ LOADED("driver-copy", judge_driver_copy), UNDER(PROFILE(driver_copy)), .freedom = ADVISORY,
	  .unit = "x", .needs = { FACT_DRIVER_COPY, FACT_COPY },
	  .meaning = "Driver's copy against a kernel" },
	{ ALONE("region", RUN_FULL | RUN_MEMORY, judge_region), .timed = true, FROM(AT(10, 25)),
	  .unit = "% below", .unless = unless_not_measured, .closes = CLOSES_AS_REMARK,
	  .needs = { FACT_SLOWEST_REGION, FACT_MEDIAN_REGION },
	  .meaning = "Slowest region of memory" },

	{ ALONE("arithmetic", RUN_FULL | RUN_OTHER, judge_arithmetic), FROM(AT(NONE, 1)),
	  .freedom = FIXED, .uses = { FACT_TESTED_SMS, FACT_SCREENED_KINDS }, .thorough = true,
	  .closes = CLOSES_ALL, .lasting = true,
	  .meaning = "Wrong results", .part = "arithmetic" },
	{ RULE("screen", RUN_FULL | RUN_OTHER, judge_screen), .freedom = WAIVABLE,
	  .needs = { FACT_SCREENED_KINDS }, .closes = CLOSES_ALL, .lasting = true,
	  .meaning = "No result differs from another GPU's", .part = "silent faults" },
	{ FLOOR("slow-sm", RUN_FULL, judge_slow_sm), .alone = true, FROM(AT(3, 25)), .unit = "%",
	  .needs = { FACT_SLOWEST_SM_PCT }, .unless = unless_not_measured, .meaning = "Slowest SM's extra time" },
	/* Only where we have measured a healthy card is it known that our kernels reach its peak. */
	{ COMPUTE("compute", judge_compute_rate), .alone = true, .unit = "%",
	  UNDER(WHEN(is_calibrated, 94, 85), { .warn = 50, .fail = 35, .uncalibrated = true }),
	  .needs = { FACT_TENSOR_PCT }, .meaning = "Tensor cores, of their peak" },
	/* How a driver's compiler assigns the registers can cost fma up to half of its rate. */
	{ COMPUTE("compute-fma", judge_compute_rate), .alone = true, UNDER(AT(45, 35)), .unit = "%",
	  .follows = "compute", .needs = { FACT_FMA_PCT }, .meaning = "fp32 and fp64, of their peak" },
	{ COMPUTE("compute-clock", judge_compute_clock), .freedom = ADVISORY, .unit = "%",
	  UNDER(AT(25, NONE)), .thorough = true,
	  .needs = { FACT_COMPUTE_CLOCK }, .uses = { FACT_MAX_SM_CLOCK },
	  .meaning = "SM clock in arithmetic" },
	{ BURN_IN("burn-in", judge_burn_in), .timed = true, .unit = "% below",
	  FROM(WHEN(lost_work, 15, 45), ONLY_WARNS(burns_at_its_limit), AT(25, 45)),
	  .needs = { FACT_BURN_IN_WORST, FACT_BURN_IN_BEST },
	  .meaning = "Burn-in, worst against best", .part = "burn-in" },
	/* A card at its cap draws all of it. Our load may be a light one for a card, but not this. */
	{ BURN_IN("burn-in-power", judge_burn_in_power), .alone = true, .unit = "%",
	  UNDER(WHEN(was_capped_in_burn_in, 80, 0), AT(NONE, 35)),
	  .needs = { FACT_BURN_IN_WATTS, FACT_POWER_LIMIT }, .meaning = "Burn-in's power, of its limit" },
	{ BURN_IN("burn-in-load", judge_burn_in_load), .freedom = WAIVABLE, .alone = true,
	  .needs = { FACT_BURN_IN_PARTIAL }, .meaning = "Burn-in's load is a full one" },
	{ BURN_IN("burn-in-memory", judge_burn_in_memory), .timed = true, .alone = true,
	  FROM(AT(15, 30)), .unit = "% below",
	  .needs = { FACT_BURN_IN_COPY, FACT_BURN_IN_TOP_COPY }, .meaning = "Memory's rate in the burn-in" },
	{ BURN_IN("burn-in-link", judge_burn_in_link), .freedom = WAIVABLE, .alone = true,
	  .needs = { FACT_BURN_IN_WIDTH, FACT_BURN_IN_SPEED },
	  .meaning = "PCIe link holds in the burn-in" },

	/* Under CUDA, GDDR runs up to 5% below its rating. */
	{ LOADED("memory-clock", judge_memory_clock), UNDER(WHEN(has_gddr, 94, 90), AT(97, 90)),
	  .unit = "%", .needs = { FACT_MEMORY_CLOCK, FACT_RATED_CLOCK },
	  .uses = { FACT_BURN_IN_MEMORY }, .meaning = "Memory clock, of rated", .part = "clocks" },
	/* A window of a burn-in can last minutes, in which a sound card never slows down. */
	{ RULE("slowdown", RUN_CHECK | RUN_MEMORY, judge_slowdown), .timed = true, .unit = "%",
	  FROM(WHEN(had_burn_in, 1, 75), AT(30, 75)), .needs = { FACT_SLOWDOWN },
	  .closes = CLOSES_HEALTH_TESTS,
	  .meaning = "Time spent throttled" },
	{ TIMED("temperature", judge_heat), .freedom = ADVISORY, .unit = "C",
	  FROM(TIMES(hottest_gpu, 1, NONE), AT(88, NONE)), .needs = { FACT_TEMPERATURE },
	  .uses = { FACT_SLOWDOWN_AT }, .meaning = "GPU temperature", .part = "heat" },
	{ TIMED("memory-temperature", judge_heat), .freedom = ADVISORY, .unit = "C",
	  FROM(TIMES(hottest_memory, 1, NONE), AT(95, NONE)), .needs = { FACT_MEMORY_HEAT },
	  .uses = { FACT_MEMORY_HOT_AT }, .meaning = "Memory temperature" },
	/* A module that shares its power with a CPU moves the limit a little. */
	{ RULE("power-limit", RUN_CHECK, judge_power_limit), UNDER(TIMES(usual_power_limit, 0.98, NONE)),
	  .freedom = ADVISORY, .unit = "W", .needs = { FACT_POWER_LIMIT },
	  .uses = { FACT_DEFAULT_POWER, FACT_BURN_IN_LIMIT }, .meaning = "Enforced power limit" },
	{ LOADED("power", judge_power), UNDER(AT(35, NONE)), .freedom = ADVISORY, .unit = "%",
	  .needs = { FACT_POWER, FACT_POWER_CAPPED }, .uses = { FACT_DEFAULT_POWER },
	  .meaning = "Power drawn, if capped" },
	/* A small card that draws all that it may is meant to drop its clock far. */
	{ TIMED("sm-clock", judge_sm_clock), .unit = "%",
	  UNDER(WHEN(draws_full_power, 30, NONE),
		ONLY_WARNS(is_capped_at_full_load), WHEN(is_capped, 60, 30), AT(75, 30)),
	  .needs = { FACT_SM_CLOCK }, .uses = { FACT_MAX_SM_CLOCK },
	  .meaning = "SM clock, of its highest" },

	{ FLOOR("pcie-speed", RUN_CHECK, judge_pcie_speed), .unit = "Gen", .prefix = "Gen",
	  UNDER(TIMES(lost_speed, 0, 1), TIMES(card_speed, 1, 0)),
	  .needs = { FACT_SPEED, FACT_PATH_SPEED }, .unless = unless_not_measured,
	  .meaning = "PCIe speed under load" },
	{ FLOOR("pcie-width", RUN_CHECK, judge_pcie_width), .unit = "lanes", .prefix = "x",
	  UNDER(ONLY_WARNS(may_have_half_a_slot), TIMES(lost_width, 0, 1), TIMES(card_width, 1, 0)),
	  .needs = { FACT_WIDTH, FACT_PATH_WIDTH }, .unless = unless_not_measured,
	  .meaning = "PCIe width under load" },
	{ ALONE("pcie-replays", RUN_CHECK, judge_replays), FROM(AT(1, NONE)), .freedom = ADVISORY,
	  .needs = { FACT_NEW_REPLAYS }, .meaning = "New PCIe replays" },
	{ FLOOR("upload", RUN_CHECK, judge_transfer), LINK_RATE, .needs = { FACT_UPLOAD },
	  .meaning = "Upload, of the link", .part = "host link" },
	{ FLOOR("download", RUN_CHECK, judge_transfer), LINK_RATE, .needs = { FACT_DOWNLOAD },
	  .meaning = "Download, of the link" },

	{ TIMED("nvlinks", judge_nvlinks),
	  UNDER(ONLY_WARNS(has_nvlink_turned_off), TIMES(expected_nvlinks, 1, 1)),
	  .uses = { FACT_NVLINKS, FACT_NVLINK_PEERS },
	  .meaning = "NVLinks that are up", .part = "NVLinks" },
	{ RULE("nvlink-errors", RUN_CHECK, judge_nvlink_errors), FROM(AT(1, NONE)),
	  .freedom = ADVISORY, .needs = { FACT_NEW_LINK_ERRORS }, .meaning = "New NVLink errors" },
	{ LOADED("fabric", judge_fabric), .freedom = WAIVABLE,
	  .needs = { FACT_FABRIC_STATE, FACT_FABRIC_STATUS }, .meaning = "Registered with the fabric" },
	{ ALONE("fabric-health", RUN_CHECK, judge_fabric_health), .freedom = WAIVABLE, .follows = "fabric",
	  .needs = { FACT_FABRIC_HEALTH }, .uses = { FACT_FABRIC_SUMMARY }, .unless = unless_no_fabric,
	  .meaning = "The fabric is healthy" },
	{ RULE("clique", RUN_CHECK, judge_clique), .freedom = WAIVABLE, .follows = "fabric",
	  .needs = { FACT_CLIQUE }, .unless = unless_no_fabric, .meaning = "In its neighbours' clique" },
	{ "imex", .subjects = OF_NODE, .runs = RUN_CHECK, .judge = judge_imex, .freedom = WAIVABLE,
	  .unless = unless_no_rack, .meaning = "A rack's node has an IMEX channel" },
	{ "peer", .subjects = OF_PAIR, .runs = RUN_FULL | RUN_OTHER, .judge = judge_pair, .timed = true,
	  FROM(ONLY_WARNS(has_doubtful_route), ONLY_WARNS(may_be_the_host), AT(10, 25)),
	  .rates = RATE_PEER, .unit = "% below", .unless = unless_not_checked, .closes = CLOSES_AS_REMARK,
	  .meaning = "Slowest pair of GPUs" },
	/* Between the sockets, PCIe has no floor: some hosts are slow there by design. */
	{ "peer-rate", .subjects = OF_PAIR, .runs = RUN_FULL, .judge = judge_pair_rate, .timed = true,
	  UNDER(WHEN(crosses_sockets, NONE, NONE), WHEN(is_off_nvlink, 40, NONE), PROFILE(peer),
		{ .warn = 55, .fail = 30, .uncalibrated = true }),
	  .unit = "%", .follows = "peer", .meaning = "Slowest pair, of its links", .part = "peers" },
	{ "collective", .subjects = OF_NODE | OF_GROUP, .runs = RUN_FULL | RUN_OTHER, .thorough = true,
	  .judge = judge_collective, .freedom = WAIVABLE, .follows = "all-reduce", .closes = CLOSES_ALL,
	  .unless = unless_no_collective, .meaning = "NCCL finishes, and is right" },
	{ "all-reduce", .subjects = OF_NODE, .runs = RUN_FULL | RUN_OTHER, .judge = judge_all_reduce,
	  UNDER(TIMES(expected_bus_rate, COLLECTIVE_HEALTHY_SHARE, 0.6), TIMES(slowest_pair, 0.5, NONE)),
	  .unit = "GB/s", .unless = unless_no_collective, .closes = CLOSES_AS_REMARK,
	  .meaning = "All-reduce's bus rate", .part = "all-reduce" },
	{ "collective-rate", .subjects = OF_GROUP, .runs = RUN_OTHER, .judge = judge_group_rate,
	  UNDER(AT(100 * COLLECTIVE_HEALTHY_SHARE, 60)), .unit = "%", .closes = CLOSES_AS_REMARK,
	  .meaning = "Bus rate, of what is expected" },
	{ "multicast", .subjects = OF_NODE, .runs = RUN_FULL, .judge = judge_multicast,
	  .freedom = WAIVABLE, .unless = unless_no_multicast, .meaning = "A multicast group binds" },

	{ LIKE("like-memory", RATE_MEMORY), OF_MEMORY, .meaning = "Memory against other GPUs" },
	{ LIKE("like-link", RATE_LINK), OF_LINKS, .subjects = OF_LINK,
	  .meaning = "Host link against other GPUs" },
	{ LIKE("like-compute", RATE_COMPUTE), OF_COMPUTE, .meaning = "Arithmetic against other GPUs" },
	{ LIKE("like-clock", RATE_CLOCK), OF_CLOCKS, .meaning = "SM clock against other GPUs" },
	{ AGAINST("uplink", RATE_TOGETHER), .judge = judge_uplink, FROM(AT(25, NONE)),
	  .freedom = ADVISORY, .meaning = "Upload when all GPUs do" },
	{ PAST("baseline-memory", RATE_MEMORY), OF_MEMORY, .alone = true,
	  .meaning = "Memory against the baseline" },
	{ PAST("baseline-link", RATE_LINK | RATE_TOGETHER | RATE_PEER), OF_LINKS,
	  .meaning = "Links against the baseline" },
	{ PAST("baseline-compute", RATE_COMPUTE), OF_COMPUTE, .alone = true,
	  .meaning = "Arithmetic against the baseline" },
	{ PAST("baseline-clock", RATE_CLOCK), OF_CLOCKS, .meaning = "SM clock against the baseline" },

	{ PORTS("nics", OF_NODE, RUN_CHECK, judge_port_count), 
	  UNDER(TIMES(expected_rails, NONE, 1), TIMES(usual_rails, 1, NONE)),
	  .freedom = WAIVABLE, .option = "--expect-nics", .meaning = "Active network rails" },
	{ PORTS("nic-state", OF_PORT, RUN_CHECK, judge_port_state), .freedom = WAIVABLE,
	  .meaning = "Network ports are up", .part = "network ports" },
	{ PORTS("nic-rate", OF_PORT, RUN_CHECK, judge_port_rate), FROM(AT(10, 70)), .unit = "% below",
	  .meaning = "Slowest network port" },
	{ PORTS("nic-errors", OF_PORT, RUN_CHECK | RUN_OTHER, judge_port_errors), FROM(AT(1, NONE)), .freedom = ADVISORY,
	  .closes = CLOSES_AS_REMARK, .meaning = "New errors on network ports" },
	{ PORTS("nic-retries", OF_PORT, RUN_CHECK | RUN_OTHER, judge_port_retries), FROM(AT(1, NONE)),
	  .freedom = ADVISORY, .follows = "nic-errors", .closes = CLOSES_AS_REMARK,
	  .meaning = "Packets lost on network ports" },
	{ NET("net", judge_session), .freedom = FIXED, .closes = CLOSES_ALL,
	  .meaning = "Data crosses the network" },
	{ NET("net-rate", judge_session_rate), UNDER(AT(75, 40)), .unit = "%",
	  .unless = unless_off_the_network, .closes = CLOSES_AS_REMARK,
	  .meaning = "Network, of the port's rate" },
	{ NET("net-path", judge_session_path), .freedom = WAIVABLE, .unless = unless_off_the_network,
	  .meaning = "RDMA, straight to the GPU" },

	{ PATTERN("model", OF_GPU, model_of), .meaning = "The GPU's name" },
	{ PATTERN("driver-version", OF_NODE, driver_of), .meaning = "The driver's version" },
	{ PATTERN("vbios", OF_GPU, vbios_of), .meaning = "The VBIOS's version" },
	{ ALONE("burn-in-time", RUN_FULL, judge_burn_in_time), .on_demand = true, .freedom = FIXED,
	  .unit = "s", .unless = unless_burn_in_is_short, .meaning = "Length of the burn-in" },
	{ GBPS("copy", FACT_COPY), .meaning = "Copy, reads plus writes" },
	{ GBPS("read", FACT_READ), .meaning = "Read" },
	{ GBPS("write", FACT_WRITE), .meaning = "Write" },
	{ GBPS("upload", FACT_UPLOAD), .meaning = "Upload" },
	{ GBPS("download", FACT_DOWNLOAD), .meaning = "Download" },
	{ TFLOPS("fp64", FACT_FP64_TFLOPS, NULL), .meaning = "fp64, without tensor cores" },
	{ TFLOPS("fp32", FACT_FP32_TFLOPS, "compute-fma"), .meaning = "fp32, without tensor cores" },
	{ TFLOPS("fp16", FACT_FP16_TFLOPS, NULL), .meaning = "Dense fp16, before Ampere" },
	{ TFLOPS("bf16", FACT_BF16_TFLOPS, "compute"), .meaning = "Dense bf16" },
	{ TFLOPS("fp8", FACT_FP8_TFLOPS, NULL), .meaning = "Dense fp8" },
	{ TFLOPS("burn-in-tflops", FACT_BURN_IN_WORST, "burn-in"), .thorough = true,
	  .unless = unless_no_burn_in, .meaning = "The burn-in's worst rate" },
	{ "peer-gbps", .subjects = OF_PAIR, .runs = RUN_FULL, .judge = judge_least_pair, .timed = true,
	  .on_demand = true, .unit = "GB/s", .in_place_of = "peer", .meaning = "Slowest pair, one way" },
	{ PORTS("nic-gbit", OF_PORT, RUN_CHECK, judge_least_port), .on_demand = true, .unit = "Gb/s",
	  .in_place_of = "nic-rate", .meaning = "Slowest rail" },

	{ "report", .subjects = OF_HOST, .judge = judge_reports, .freedom = FIXED,
	  .meaning = "The host has reported" },
	{ "compared", .subjects = OF_CARD | OF_LINK, .runs = RUN_OTHER, .judge = judge_compared,
	  .freedom = FIXED, .unless = unless_judged_already, .meaning = "There is another to go by" },
	{ "replaced", .subjects = OF_CARD, .judge = judge_replaced, .freedom = FIXED,
	  .meaning = "No failed card has vanished" },
	{ 0 },
};
/* clang-format on */

const size_t rule_count = ARRAY_SIZE(rules) - 1;

_Static_assert(ARRAY_SIZE(rules) <= RULE_LIMIT, "a limit for each rule");

bool rule_needs_time(const struct rule *rule)
{
	return rule->thorough || fact_rows(rule->needs[0]) == ROWS_HEAT ||
	       fact_rows(rule->uses[0]) == ROWS_BURN_IN || fact_rows(rule->uses[1]) == ROWS_BURN_IN;
}

const struct rule *rule_named(const char *name)
{
	for (const struct rule *rule = rules; rule->name; rule++)
		if (!strcasecmp(name, rule->name))
			return rule;
	return NULL;
}
