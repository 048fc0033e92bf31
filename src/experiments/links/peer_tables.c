#include "experiments/links/peer.h"

/* clang-format off */
#define COLUMNS_PAIR \
	COLUMN_GPU, { .key = "peer", .heading = "Peer", .role = ROLE_PARAMETER }, \
	{ .key = "route", .heading = "Route" }, { .key = "nvlinks", .heading = "Links" }, \
	{ .key = "junction" }, { .key = "junction_depth" }, \
	{ .key = "advertised" }, { .key = "enabled" }
/* clang-format on */

static const struct column rate_columns[] = {
	COLUMNS_PAIR, COLUMNS_CROSSING, COLUMNS_LINK_RATES, COLUMNS_OUTCOME, { 0 },
};

const struct table peer_table = {
	.name = "peer",
	.title = "Between GPUs",
	.columns = rate_columns,
	.chart = { .kind = CHART_MATRIX,
		   .value = "payload_gbps",
		   .x = "peer",
		   .y = "gpu",
		   .ceiling = "ceiling_gbps" },
};

static const struct column latency_columns[] = {
	COLUMNS_PAIR,
	COLUMNS_LATENCY,
	COLUMNS_OUTCOME,
	{ 0 },
};

const struct table peer_latency_table = {
	.name = "peer_latency",
	.title = "One read from a peer's memory",
	.columns = latency_columns,
	.chart = { .kind = CHART_MATRIX, .value = "latency_ns", .x = "peer", .y = "gpu" },
};
