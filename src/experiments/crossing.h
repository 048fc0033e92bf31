/* What host and peer share: transfers that cross a link, and the cases that measure them. */
#pragma once

#include "experiments/rates.h"

#define CROSSING_BYTES (256 * MIB)

/* What to measure of a link. */
struct crossing_settings {
	bool directions[2]; /* h2d and d2h, or push and pull */
	bool duplex;        /* as well as one way; a host link needs both directions for it */
	bool latency;
	const struct means *methods; /* copies only; none for the driver and the best kernel */
	size_t method_count;
	struct numbers sizes; /* none for `usual_bytes`, or as much of that as fits */
	uint64_t usual_bytes;
	struct sampling sampling;
};

#define COLUMNS_CROSSING                                                                           \
	COLUMN_BYTES, { .key = "requested", .role = ROLE_PARAMETER },                              \
		{ .key = "method", .heading = "Method" },                                          \
		{ .key = "direction", .heading = "Direction", .role = ROLE_PARAMETER },            \
	{                                                                                          \
		.key = "duplex", .heading = "Duplex", .role = ROLE_PARAMETER                       \
	}

#define COLUMNS_LINK_RATES                                                                         \
	COLUMN_GBPS("payload_gbps", "Payload"), { .key = "traffic_gbps", .unit = "GB/s" },         \
		{ .key = "ceiling_gbps", .unit = "GB/s", .decimals = 1 }, COLUMN_PCT_OF_PEAK,      \
		COLUMNS_SAMPLES

#define COLUMNS_LATENCY                                                                            \
	{ .key = "latency_ns",                                                                     \
	  .heading = "Latency",                                                                    \
	  .unit = "ns",                                                                            \
	  .role = ROLE_METRIC,                                                                     \
	  .better = BETTER_LOWER },                                                                \
		COLUMNS_SAMPLES
