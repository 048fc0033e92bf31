/* The rows of a measuring command as C structs, for its summary. */
#pragma once

#include <math.h>

#include "base/alloc.h"
#include "report/report.h"

/* clang-format off */
/* NAN if the row has none. A flag is 0 or 1. */
#define ROW_NUMBERS(X) \
	X(gpu) X(peer) X(bytes) X(row_bytes) X(src_offset) X(dst_offset) X(threads) X(batch) \
	X(traffic_gbps) X(payload_gbps) X(pct_of_peak) X(ceiling_gbps) X(spread_pct) X(vs_driver) \
	X(latency_us) X(elapsed_ms) X(time_s) X(temperature_c) X(slowdown_pct) \
	X(numa_node) X(observed_node) X(vs_alone) X(nvlinks) \
	X(block_threads) X(blocks_per_sm) X(occupancy_pct) X(inflight_bytes) X(registers) \
	X(shared_bytes) X(access_bytes) X(element_bytes) X(coalesced)
/* Empty if it has none. */
#define ROW_TEXTS(X) \
	X(method) X(requested) X(label) X(launch) X(reason) X(op) X(memory) X(direction) \
	X(placement) X(interconnect) X(route) X(kind) X(instruction) X(path) X(scenario) X(behind) \
	X(priority) X(nic) X(peer_host) X(transport) X(device) X(ucx)
#define ROW_FLAGS(X) X(cached) X(duplex) X(together) X(loops) X(staged)

#define ROW_NUMBER(key) double key;
#define ROW_TEXT(key) const char *key;
#define ROW_FLAG(key) bool key;
/* clang-format on */

/* Its texts are the report's. */
struct row {
	json_t *json; /* for the columns that a summary fills in; NULL in no_row */
	ROW_NUMBERS(ROW_NUMBER)
	ROW_TEXTS(ROW_TEXT)
	enum status status;
	bool ok;
	ROW_FLAGS(ROW_FLAG)
};

/* Stands for a row that is not there, so that its members can be read. */
extern const struct row no_row;

struct row_set {
	struct row *items;
	size_t count;
};

#define each_row(row, set) array_each(row, (set).items, (set).count)

/* Those of an array that are about that GPU or, with NAN, all. */
struct row_set rows_decode(const json_t *rows, double gpu);
void row_set_free(struct row_set *set);

/* Declares the rows of a table until the end of the scope. */
#define table_rows(name, report, table, gpu)                                                       \
	scoped(row_set_free) struct row_set name = rows_decode(report_rows(report, table), gpu)

static inline bool is(const char *text, const char *word)
{
	return !strcmp(text, word);
}

/* Unlike ==, this is true of two NANs. */
static inline bool same_number(double a, double b)
{
	return a == b || (isnan(a) && isnan(b));
}
