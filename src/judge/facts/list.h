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
	ROWS_HEAT,    /* those, and the windows of a burn-in */
	ROWS_BURN_IN,
	ROWS_COMPUTE,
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
	FOLD_EVER,      /* the most, with the reading in the GPU's entry too */
	FOLD_BEST,      /* the better of the last two: noise only ever makes a reading lower */
	FOLD_RATE,      /* the same, of the transfers of the largest size that succeeded */
	FOLD_RISE,      /* from the first to the last */
	FOLD_SUSTAINED, /* the highest mean of two in a row */
	FOLD_SAG,       /* the lowest */
};

/* clang-format off */

/*
 * X(name, rows, key, fold, listed). A listed fact is newer than version 0.2.0, and is expected only
 * of a report that has its key in "gathered".
 */
#define FACTS(X) \
	X(SM_COUNT,         ENTRY, "sm_count", MOST, false) \
	X(L2_BYTES,         ENTRY, "l2_bytes", MOST, false) \
	X(MEMORY_BYTES,     ENTRY, "memory_bytes", MOST, false) \
	X(ECC_ON,           ENTRY, "ecc", MOST, false) \
	X(RATED_GBPS,       ENTRY, "rated_gbps", MOST, false) \
	X(RATED_CLOCK,      ENTRY, "rated_clock_mhz", MOST, false) \
	X(MAX_SM_CLOCK,     ENTRY, "max_sm_clock_mhz", MOST, true) \
	X(DEFAULT_POWER,    ENTRY, "default_power_limit_w", MOST, true) \
	X(POWER_LIMIT,      ENTRY, "power_limit_w", MOST, true) \
	X(SLOWDOWN_AT,      ENTRY, "slowdown_temperature_c", MOST, true) \
	X(MEMORY_HOT_AT,    ENTRY, "max_memory_temperature_c", MOST, true) \
	X(SPENT_BANKS,      ENTRY, "banks_spares_none", MOST, true) \
	X(SRAM_EXCEEDED,    ENTRY, "sram_threshold_exceeded", MOST, true) \
	X(REPAIR_PENDING,   ENTRY, "repair_pending", MOST, true) \
	X(UNREPAIRABLE,     ENTRY, "unrepairable_memory", MOST, true) \
	X(CONFIDENTIAL,     ENTRY, "confidential", MOST, true) \
	X(NVLINK_PEERS,     ENTRY, "nvlink_peers", MOST, true) \
	X(PROCESSES_BEFORE, ENTRY, "processes", MOST, false) \
	X(USED_BEFORE,      ENTRY, "used_bytes", MOST, false) \
	X(LOAD_BEFORE,      ENTRY, "utilization_pct", MOST, false) \
	\
	X(PROCESSES,        ALONE, "processes", MOST, false) \
	X(USED_LEAST,       ALONE, "used_bytes", LEAST, false) \
	X(USED_MOST,        ALONE, "used_bytes", MOST, false) \
	X(LOAD_AT_REST,     REST, "utilization_pct", MOST, false) \
	X(ECC_ERRORS,       REST, "ecc_uncorrected", EVER, false) \
	X(NEW_ECC_ERRORS,   REST, "ecc_uncorrected", RISE, false) \
	X(REMAP_PENDING,    REST, "remap_pending", EVER, false) \
	X(REMAP_FAILED,     REST, "remap_failed", EVER, false) \
	X(REPLAYS,          REST, "pcie_replays", MOST, false) \
	X(NEW_REPLAYS,      REST, "pcie_replays", RISE, false) \
	X(NEW_CORRECTED,    REST, "ecc_corrected", RISE, true) \
	X(REMAPPED_SINGLE,  REST, "remapped_corrected", EVER, true) \
	X(REMAPPED_DOUBLE,  REST, "remapped_uncorrected", EVER, true) \
	X(RETIRED_SINGLE,   REST, "retired_corrected", EVER, true) \
	X(RETIRED_DOUBLE,   REST, "retired_uncorrected", EVER, true) \
	X(RETIRE_PENDING,   REST, "retirement_pending", EVER, true) \
	X(RECOVERY,         REST, "recovery_action", EVER, true) \
	X(FABRIC_STATE,     REST, "fabric_state", BEST, true) \
	X(FABRIC_STATUS,    REST, "fabric_status", EVER, true) \
	X(XIDS_WATCHED,     REST, "xids_watched", MOST, true) \
	X(NEW_LINK_ERRORS,  REST, "nvlink_errors", RISE, true) \
	X(NVLINKS,          REST, "nvlinks", BEST, true) \
	X(FEWEST_NVLINKS,   REST, "nvlinks", LEAST, true) \
	X(MOST_NVLINKS,     REST, "nvlinks", EVER, true) \
	\
	X(MEMORY_CLOCK,     LOAD, "memory_clock_mhz", BEST, false) \
	X(SM_CLOCK,         LOAD, "sm_clock_mhz", BEST, false) \
	X(TEMPERATURE,      HEAT, "temperature_c", MOST, false) \
	X(MEMORY_HEAT,      HEAT, "memory_temperature_c", MOST, true) \
	X(POWER,            LOAD, "power_w", MOST, false) \
	X(SOAK_SECONDS,     HEAT, "time_s", MOST, false) \
	X(SLOWDOWN,         HEAT, "slowdown_pct", SUSTAINED, false) \
	X(POWER_CAPPED,     LOAD, "power_capped", SUSTAINED, false) \
	\
	X(BURN_IN_SECONDS,  ENTRY, "burn_in_s", MOST, false) \
	X(BURN_IN_BEST,     BURN_IN, "tflops", SUSTAINED, false) \
	X(BURN_IN_WORST,    BURN_IN, "tflops", SAG, false) \
	X(BURN_IN_CLOCK,    BURN_IN, "sm_clock_mhz", SAG, false) \
	X(BURN_IN_TOP_CLOCK, BURN_IN, "sm_clock_mhz", SUSTAINED, false) \
	X(BURN_IN_MEMORY,   BURN_IN, "memory_clock_mhz", SAG, false) \
	X(BURN_IN_MISSED,   BURN_IN, "missed_sms", SUSTAINED, false) \
	X(BURN_IN_SPEED,    BURN_IN, "pcie_generation", LEAST, true) \
	X(BURN_IN_WIDTH,    BURN_IN, "pcie_width", LEAST, true) \
	X(BURN_IN_LIMIT,    BURN_IN, "current_power_limit_w", LEAST, true) \
	\
	X(COPY,             COPY, "traffic_gbps", RATE, false) \
	X(READ,             READ, "traffic_gbps", RATE, false) \
	X(WRITE,            WRITE, "traffic_gbps", RATE, false) \
	X(DRIVER_COPY,      DRIVER_COPY, "traffic_gbps", RATE, false) \
	X(UPLOAD,           UPLOAD, "payload_gbps", RATE, false) \
	X(DOWNLOAD,         DOWNLOAD, "payload_gbps", RATE, false) \
	X(UPLOAD_TOGETHER,  UPLOAD_TOGETHER, "payload_gbps", RATE, false) \
	X(PAGES_LOCAL,      UPLOAD, "local", MOST, false) \
	X(PAGES_NODE,       UPLOAD, "observed_node", MOST, false) \
	\
	X(LINK_GBPS,        LINK, "ceiling_gbps", BEST, false) \
	X(SPEED,            LINK, "generation", BEST, false) \
	X(CAPABLE_SPEED,    LINK, "capable_generation", MOST, false) \
	X(CARD_SPEED,       LINK, "card_generation", MOST, false) \
	X(PATH_SPEED,       LINK, "path_generation", BEST, false) \
	X(BRIDGE_SPEED,     DERIVED, "best speed of the slowest bridge", MOST, false) \
	X(WIDTH,            LINK, "width", BEST, false) \
	X(CAPABLE_WIDTH,    LINK, "capable_width", MOST, false) \
	X(CARD_WIDTH,       LINK, "card_width", MOST, false) \
	X(PATH_WIDTH,       LINK, "path_width", BEST, false) \
	X(BRIDGE_WIDTH,     DERIVED, "best width of the slowest bridge", MOST, false) \
	X(SLOT_WIDTH,       LINK, "slot_width", MOST, false) \
	\
	X(WRONG_BYTES,      DERIVED, "count of wrong bytes", MOST, false) \
	X(COVERED_BYTES,    DERIVED, "test of the memory", MOST, false) \
	X(VERIFIED_BYTES,   DERIVED, "test of the memory", MOST, false) \
	X(MEDIAN_REGION,    DERIVED, "rate of a region", MOST, false) \
	X(SLOWEST_REGION,   DERIVED, "rate of a region", MOST, false) \
	X(SLOWEST_OFFSET,   DERIVED, "rate of a region", MOST, false) \
	X(UPLINK_SHARERS,   DERIVED, "path to the host", MOST, false) \
	X(GRAVEST_XID,      DERIVED, "Xid", MOST, false) \
	X(TESTED_SMS,       DERIVED, "test of the arithmetic", MOST, false) \
	X(MISSED_SMS,       DERIVED, "test of the arithmetic", MOST, false) \
	X(SLOWEST_SM,       DERIVED, "time of an SM", MOST, false) \
	X(SLOWEST_SM_PCT,   DERIVED, "time of an SM", MOST, false) \
	X(COMPUTE_PCT,      DERIVED, "rate of the arithmetic", MOST, false) \
	X(COMPUTE_CLOCK,    DERIVED, "clock of the arithmetic", MOST, false) \
	X(FP64,             DERIVED, "fp64", MOST, false) \
	X(FP32,             DERIVED, "fp32", MOST, false) \
	X(FP16,             DERIVED, "fp16", MOST, false) \
	X(BF16,             DERIVED, "bf16", MOST, false) \
	X(FP8,              DERIVED, "fp8", MOST, false) \
	X(BEST_PAIR,        DERIVED, "rate to a peer", MOST, false)

/* clang-format on */

#define FACT_ENUMERATOR(name, rows, key, fold, listed) FACT_##name,
enum fact_id {
	FACT_NONE, /* ends a list */
	FACTS(FACT_ENUMERATOR) FACT_COUNT,
};
