/* Every fact about a GPU that a rule can ask for, and where a report has it. */
#pragma once

/* The rows of a report that are about one GPU, by what they measure. */
enum rows {
	ROWS_OTHER,
	ROWS_DERIVED, /* none: the decoder works the fact out */
	ROWS_ENTRY,   /* its entry in "gpus" */
	ROWS_REST,    /* the counters, at each moment of rest */
	ROWS_ALONE,   /* those at which no other worker had a context on it */
	ROWS_LOAD,    /* the sensors, under load or in a soak */
	ROWS_HEAT,    /* those, and the windows and swings of a burn-in */
	ROWS_BURN_IN,
	ROWS_SWING,
	ROWS_COMPUTE,
	ROWS_SCREEN,
	ROWS_COPY, /* these three by the best kernel */
	ROWS_READ,
	ROWS_WRITE,
	ROWS_DRIVER_COPY,
	ROWS_UPLOAD, /* pinned, by the driver, one GPU at a time */
	ROWS_DOWNLOAD,
	ROWS_UPLOAD_TOGETHER,
	ROWS_LINK,
	ROWS_BRIDGE, /* the links above the slot */
	ROWS_REGION,
	ROWS_XID,
	ROWS_COUNT,
};

/* How several readings become one value. */
enum fold {
	FOLD_MOST,
	FOLD_LEAST,
	FOLD_LAST,
	FOLD_EVER,      /* the most, with the reading in the GPU's entry too */
	FOLD_BEST,      /* the better of the last two: noise only ever makes a reading lower */
	FOLD_RATE,      /* the same, of the transfers of the largest size that succeeded */
	FOLD_RISE,      /* from the first to the last */
	FOLD_SUSTAINED, /* the highest mean of two in a row */
	FOLD_SAG,       /* the lowest */
};

/* clang-format off */

/* X(name, rows, key, fold) */
#define FACTS(X) \
	X(SM_COUNT,         ENTRY, "sm_count", MOST) \
	X(L2_BYTES,         ENTRY, "l2_bytes", MOST) \
	X(MEMORY_BYTES,     ENTRY, "memory_bytes", MOST) \
	X(ECC_ON,           ENTRY, "ecc", MOST) \
	X(RATED_GBPS,       ENTRY, "rated_gbps", MOST) \
	X(RATED_CLOCK,      ENTRY, "rated_clock_mhz", MOST) \
	X(MAX_SM_CLOCK,     ENTRY, "max_sm_clock_mhz", MOST) \
	X(DEFAULT_POWER,    ENTRY, "default_power_limit_w", MOST) \
	X(POWER_LIMIT,      ENTRY, "power_limit_w", MOST) \
	X(SLOWDOWN_AT,      ENTRY, "slowdown_temperature_c", MOST) \
	X(MEMORY_HOT_AT,    ENTRY, "max_memory_temperature_c", MOST) \
	X(SPENT_BANKS,      ENTRY, "banks_spares_none", MOST) \
	X(LIFETIME_ECC,     ENTRY, "lifetime_ecc_uncorrected", MOST) \
	X(SRAM_EXCEEDED,    ENTRY, "sram_threshold_exceeded", MOST) \
	X(REPAIR_PENDING,   ENTRY, "repair_pending", MOST) \
	X(UNREPAIRABLE,     ENTRY, "unrepairable_memory", MOST) \
	X(CONFIDENTIAL,     ENTRY, "confidential", MOST) \
	X(PINNING_REFUSED,  ENTRY, "pinning_refused", MOST) \
	X(COMPUTE_MODE,     ENTRY, "compute_mode", MOST) \
	X(NVLINK_PEERS,     ENTRY, "nvlink_peers", MOST) \
	X(PROCESSES_BEFORE, ENTRY, "processes", MOST) \
	X(USED_BEFORE,      ENTRY, "used_bytes", MOST) \
	X(LOAD_BEFORE,      ENTRY, "utilization_pct", MOST) \
	\
	X(PROCESSES,        ALONE, "processes", MOST) \
	X(USED_LEAST,       ALONE, "used_bytes", LEAST) \
	X(USED_MOST,        ALONE, "used_bytes", MOST) \
	X(LOAD_AT_REST,     REST, "utilization_pct", MOST) \
	X(ECC_ERRORS,       REST, "ecc_uncorrected", EVER) \
	X(NEW_ECC_ERRORS,   REST, "ecc_uncorrected", RISE) \
	X(REMAP_PENDING,    REST, "remap_pending", EVER) \
	X(REMAP_FAILED,     REST, "remap_failed", EVER) \
	X(REPLAYS,          REST, "pcie_replays", MOST) \
	X(NEW_REPLAYS,      REST, "pcie_replays", RISE) \
	X(NEW_CORRECTED,    REST, "ecc_corrected", RISE) \
	X(REMAPPED_SINGLE,  REST, "remapped_corrected", EVER) \
	X(REMAPPED_DOUBLE,  REST, "remapped_uncorrected", EVER) \
	X(RETIRED_SINGLE,   REST, "retired_corrected", EVER) \
	X(RETIRED_DOUBLE,   REST, "retired_uncorrected", EVER) \
	X(RETIRE_PENDING,   REST, "retirement_pending", EVER) \
	X(RECOVERY,         REST, "recovery_action", EVER) \
	X(FABRIC_STATE,     REST, "fabric_state", BEST) \
	X(FABRIC_STATUS,    REST, "fabric_status", EVER) \
	X(FABRIC_HEALTH,    REST, "fabric_health", LAST) \
	X(FABRIC_SUMMARY,   REST, "fabric_summary", LAST) \
	X(CLIQUE,           REST, "clique", LAST) \
	X(LICENSED,         REST, "licensed", LAST) \
	X(XIDS_WATCHED,     REST, "xids_watched", MOST) \
	X(NEW_LINK_ERRORS,  REST, "nvlink_errors", RISE) \
	X(NVLINKS,          REST, "nvlinks", BEST) \
	X(FEWEST_NVLINKS,   REST, "nvlinks", LEAST) \
	X(MOST_NVLINKS,     REST, "nvlinks", EVER) \
	\
	X(MEMORY_CLOCK,     LOAD, "memory_clock_mhz", BEST) \
	X(SM_CLOCK,         LOAD, "sm_clock_mhz", BEST) \
	X(TEMPERATURE,      HEAT, "temperature_c", MOST) \
	X(MEMORY_HEAT,      HEAT, "memory_temperature_c", MOST) \
	X(POWER,            LOAD, "power_w", MOST) \
	X(SOAK_SECONDS,     HEAT, "time_s", MOST) \
	X(SLOWDOWN,         HEAT, "slowdown_pct", SUSTAINED) \
	X(POWER_CAPPED,     LOAD, "power_capped", SUSTAINED) \
	\
	X(BURN_IN_SECONDS,  ENTRY, "burn_in_s", MOST) \
	X(BURN_IN_PARTIAL,  BURN_IN, "partial_load", MOST) \
	X(BURN_IN_BEST,     BURN_IN, "tflops", SUSTAINED) \
	X(BURN_IN_WORST,    BURN_IN, "tflops", SAG) \
	X(BURN_IN_CLOCK,    BURN_IN, "sm_clock_mhz", SAG) \
	X(BURN_IN_TOP_CLOCK, BURN_IN, "sm_clock_mhz", SUSTAINED) \
	X(BURN_IN_MEMORY,   BURN_IN, "memory_clock_mhz", SAG) \
	X(BURN_IN_MISSED,   BURN_IN, "missed_sms", SUSTAINED) \
	X(BURN_IN_WATTS,    BURN_IN, "watts", SUSTAINED) \
	X(BURN_IN_CAPPED,   BURN_IN, "power_capped", SUSTAINED) \
	X(BURN_IN_COPY,     BURN_IN, "traffic_gbps", SAG) \
	X(BURN_IN_TOP_COPY, BURN_IN, "traffic_gbps", SUSTAINED) \
	X(BURN_IN_ECC,      BURN_IN, "ecc_uncorrected", MOST) \
	X(BURN_IN_CORRECTED, BURN_IN, "ecc_corrected", RISE) \
	X(BURN_IN_SPEED,    BURN_IN, "pcie_generation", LEAST) \
	X(BURN_IN_WIDTH,    BURN_IN, "pcie_width", LEAST) \
	X(BURN_IN_LIMIT,    BURN_IN, "current_power_limit_w", LEAST) \
	\
	X(COPY,             COPY, "traffic_gbps", RATE) \
	X(READ,             READ, "traffic_gbps", RATE) \
	X(WRITE,            WRITE, "traffic_gbps", RATE) \
	X(DRIVER_COPY,      DRIVER_COPY, "traffic_gbps", RATE) \
	X(UPLOAD,           UPLOAD, "payload_gbps", RATE) \
	X(DOWNLOAD,         DOWNLOAD, "payload_gbps", RATE) \
	X(UPLOAD_TOGETHER,  UPLOAD_TOGETHER, "payload_gbps", RATE) \
	X(PAGES_LOCAL,      UPLOAD, "local", MOST) \
	X(PAGES_NODE,       UPLOAD, "observed_node", MOST) \
	\
	X(LINK_GBPS,        LINK, "ceiling_gbps", BEST) \
	X(SPEED,            LINK, "generation", BEST) \
	X(CAPABLE_SPEED,    LINK, "capable_generation", MOST) \
	X(CARD_SPEED,       LINK, "card_generation", MOST) \
	X(PATH_SPEED,       LINK, "path_generation", BEST) \
	X(BRIDGE_SPEED,     DERIVED, "best speed of the slowest bridge", MOST) \
	X(WIDTH,            LINK, "width", BEST) \
	X(CAPABLE_WIDTH,    LINK, "capable_width", MOST) \
	X(CARD_WIDTH,       LINK, "card_width", MOST) \
	X(PATH_WIDTH,       LINK, "path_width", BEST) \
	X(BRIDGE_WIDTH,     DERIVED, "best width of the slowest bridge", MOST) \
	X(SLOT_WIDTH,       LINK, "slot_width", MOST) \
	\
	X(WRONG_BYTES,      DERIVED, "count of wrong bytes", MOST) \
	X(COVERED_BYTES,    DERIVED, "test of the memory", MOST) \
	X(VERIFIED_BYTES,   DERIVED, "test of the memory", MOST) \
	X(MEDIAN_REGION,    DERIVED, "rate of a region", MOST) \
	X(SLOWEST_REGION,   DERIVED, "rate of a region", MOST) \
	X(SLOWEST_OFFSET,   DERIVED, "rate of a region", MOST) \
	X(UPLINK_SHARERS,   DERIVED, "path to the host", MOST) \
	X(GRAVEST_XID,      DERIVED, "Xid", MOST) \
	X(TESTED_SMS,       DERIVED, "test of the arithmetic", MOST) \
	X(SCREENED_KINDS,   DERIVED, "screen for silent faults", MOST) \
	X(MISSED_SMS,       DERIVED, "test of the arithmetic", MOST) \
	X(SLOWEST_SM,       DERIVED, "time of an SM", MOST) \
	X(SLOWEST_SM_PCT,   DERIVED, "time of an SM", MOST) \
	X(FMA_PCT,          DERIVED, "rate of the arithmetic", MOST) \
	X(TENSOR_PCT,       DERIVED, "rate of the arithmetic", MOST) \
	X(COMPUTE_CLOCK,    DERIVED, "clock of the arithmetic", MOST) \
	X(FP64,             DERIVED, "fp64", MOST) \
	X(FP32,             DERIVED, "fp32", MOST) \
	X(FP16,             DERIVED, "fp16", MOST) \
	X(BF16,             DERIVED, "bf16", MOST) \
	X(FP8,              DERIVED, "fp8", MOST) \
	X(FP64_TFLOPS,      DERIVED, "rate of fp64", MOST) \
	X(FP32_TFLOPS,      DERIVED, "rate of fp32", MOST) \
	X(FP16_TFLOPS,      DERIVED, "rate of fp16", MOST) \
	X(BF16_TFLOPS,      DERIVED, "rate of bf16", MOST) \
	X(FP8_TFLOPS,       DERIVED, "rate of fp8", MOST) \
	X(BEST_PAIR,        DERIVED, "rate to a peer", MOST)

/* clang-format on */

#define FACT_ENUMERATOR(name, rows, key, fold) FACT_##name,
enum fact_id {
	FACT_NONE, /* ends a list */
	FACTS(FACT_ENUMERATOR) FACT_COUNT,
};
