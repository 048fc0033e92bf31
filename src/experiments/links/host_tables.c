#include "experiments/links/host.h"

/* clang-format off */
#define COLUMNS_PLACEMENT \
	{ .key = "numa_node", .heading = "Node", .role = ROLE_PARAMETER }, \
	{ .key = "observed_node" }, { .key = "placement" }, { .key = "local", \
	  .heading = "Local" }

/* A link as people write it, and as two numbers. */
#define COLUMNS_PCIE(prefix, title) \
	{ .key = prefix "link", .heading = (title) }, { .key = prefix "generation" }, \
	{ .key = prefix "width" }

#define COLUMN_CEILING(name, title) \
	{ .key = (name), .heading = (title), .unit = "GB/s", .decimals = 1 }
/* clang-format on */

static const struct column rate_columns[] = {
	COLUMN_GPU,
	COLUMNS_PLACEMENT,
	{ .key = "together", .heading = "Together", .role = ROLE_PARAMETER },
	{ .key = "memory", .heading = "Memory", .role = ROLE_PARAMETER },
	COLUMNS_CROSSING,
	COLUMNS_LINK_RATES,
	/* Left for the judge, which sees both rows. */
	{ .key = "vs_alone", .heading = "Vs alone", .unit = "x", .decimals = 2 },
	COLUMNS_OUTCOME,
	{ 0 },
};

const struct table host_table = {
	.name = "host",
	.title = "Host memory",
	.columns = rate_columns,
	.chart = { .kind = CHART_BARS, .value = "payload_gbps", .ceiling = "ceiling_gbps" },
};

static const struct column latency_columns[] = {
	COLUMN_GPU, COLUMNS_PLACEMENT, COLUMNS_LATENCY, COLUMNS_OUTCOME, { 0 },
};

const struct table host_latency_table = {
	.name = "host_latency",
	.title = "One read from host memory",
	.columns = latency_columns,
	.chart = { .kind = CHART_BARS, .value = "latency_ns" },
};

static const struct column link_columns[] = {
	COLUMN_GPU,
	{ .key = "interconnect", .heading = "Kind" },
	COLUMNS_PCIE("", "Under load"),
	COLUMNS_PCIE("card_", "Card"),
	COLUMNS_PCIE("slot_", "Slot"),
	COLUMNS_PCIE("capable_", NULL),
	COLUMNS_PCIE("path_", "Path"),
	COLUMN_CEILING("ceiling_gbps", "Ceiling"),
	COLUMN_CEILING("capable_gbps", "Capable"),
	COLUMN_CEILING("card_gbps", NULL),
	{ .key = "slowest_port" },
	{ .key = "limited_by", .heading = "Limited by" },
	{ 0 },
};

const struct table host_link_table = {
	.name = "host_link",
	.title = "Host link",
	.columns = link_columns,
};

static const struct column path_columns[] = {
	COLUMN_GPU,
	{ .key = "bridge", .heading = "Bridge", .role = ROLE_PARAMETER },
	{ .key = "port", .heading = "In port" },
	COLUMNS_PCIE("", "Under load"),
	COLUMNS_PCIE("capable_", "Capable"),
	COLUMN_CEILING("ceiling_gbps", "Ceiling"),
	{ .key = "emulated", .heading = "Emulated" },
	{ 0 },
};

const struct table host_path_table = {
	.name = "host_path",
	.title = "Links above the slot",
	.columns = path_columns,
};
