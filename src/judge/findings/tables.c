#include "judge/findings/comparison.h"

/* clang-format off */
#define COLUMN_HOST { .key = "host", .heading = "Host", .role = ROLE_PARAMETER }
#define COLUMN_METRIC { .key = "metric", .heading = "Measurement", .role = ROLE_PARAMETER }
#define COLUMN_VERDICT { .key = "verdict", .heading = "Verdict" }
#define COLUMNS_TESTED { .key = "tested", .heading = "Tested" }, { .key = "partial" }
#define COLUMN_UNIT { .key = "unit", .heading = "Unit" }
#define COLUMN_VALUE(name, title) { .key = (name), .heading = (title), .decimals = 1 }
#define COLUMN_PCT(name, title) { .key = (name), .heading = (title), .unit = "%", .decimals = 1 }
#define COLUMN_DEVIATION(title) \
	{ .key = "deviation_pct", .heading = (title), .unit = "%", .role = ROLE_METRIC, \
	  .better = BETTER_HIGHER, .decimals = 1 }
/* clang-format on */

static const struct column compare_columns[] = {
	COLUMN_HOST,
	COLUMN_GPU,
	COLUMN_METRIC,
	COLUMN_VALUE("value", "Value"),
	COLUMN_VALUE("reference", "Median"),
	COLUMN_UNIT,
	COLUMN_DEVIATION("Against the median"),
	COLUMN_VERDICT,
	{ .key = "scope", .heading = "Scope" },
	{ .key = "cause" },
	{ 0 },
};

const struct table compare_table = {
	.name = "compare",
	.title = "Each GPU against others of its model",
	.columns = compare_columns,
	.chart = { .kind = CHART_DISTRIBUTION,
		   .value = "deviation_pct",
		   .x = "host",
		   .y = "metric" },
};

static const struct column changes_columns[] = {
	COLUMN_HOST,
	COLUMN_GPU,
	COLUMN_METRIC,
	COLUMN_VALUE("reference", "Before"),
	COLUMN_VALUE("value", "After"),
	COLUMN_UNIT,
	COLUMN_DEVIATION("Change"),
	COLUMN_PCT("noise_pct", "Noise"),
	{ .key = "change", .heading = "Is" },
	COLUMN_VERDICT,
	{ 0 },
};

const struct table changes_table = {
	.name = "changes",
	.title = "Before and after",
	.columns = changes_columns,
	.chart = { .kind = CHART_DISTRIBUTION,
		   .value = "deviation_pct",
		   .x = "host",
		   .y = "metric" },
};

static const struct column findings_columns[] = {
	COLUMN_VERDICT,
	{ .key = "scope", .heading = "Slow", .role = ROLE_PARAMETER },
	COLUMN_HOST,
	COLUMN_GPU,
	{ .key = "metric", .heading = "Worst measurement" },
	COLUMN_VALUE("value", "Value"),
	COLUMN_VALUE("reference", "Against"),
	COLUMN_UNIT,
	COLUMN_PCT("deviation_pct", "Off by"),
	{ 0 },
};

const struct table findings_table = {
	.name = "findings",
	.title = "Outliers, the worst first",
	.columns = findings_columns,
};

static const struct column fleet_columns[] = {
	{ .key = "group", .heading = "Group", .role = ROLE_PARAMETER },
	{ .key = "table" },
	{ .key = "metric", .heading = "Measurement", .role = ROLE_PARAMETER },
	{ .key = "hosts", .heading = "Hosts" },
	{ .key = "gpus", .heading = "GPUs" },
	COLUMN_VALUE("worst", "Worst"),
	COLUMN_VALUE("median", "Median"),
	COLUMN_VALUE("best", "Best"),
	COLUMN_UNIT,
	{ .key = "sigma_pct", .heading = "Spread", .unit = "%", .decimals = 2 },
	{ 0 },
};

const struct table fleet_table = {
	.name = "fleet",
	.title = "Each measurement, by model",
	.columns = fleet_columns,
};

static const struct column differences_columns[] = {
	{ .key = "group", .heading = "Group", .role = ROLE_PARAMETER },
	{ .key = "property", .heading = "Property" },
	{ .key = "setting", .heading = "Value" },
	{ .key = "gpus", .heading = "GPUs" },
	{ .key = "some_hosts", .heading = "Hosts" },
	{ .key = "hostlist" },
	{ 0 },
};

const struct table differences_table = {
	.name = "differences",
	.title = "Differences within a model",
	.columns = differences_columns,
};

static const struct column hosts_columns[] = {
	COLUMN_HOST,
	{ .key = "reports", .heading = "Reports" },
	{ .key = "gpus", .heading = "GPUs" },
	COLUMN_VERDICT,
	COLUMNS_TESTED,
	{ .key = "not_tested", .heading = "Not tested", .style = STYLE_LINES },
	{ 0 },
};

const struct table hosts_table = { .name = "hosts", .title = "Hosts", .columns = hosts_columns };

static const struct column cards_columns[] = {
	COLUMN_HOST,
	COLUMN_GPU,
	COLUMN_VERDICT,
	{ .key = "serial", .heading = "Serial" },
	{ .key = "uuid", .heading = "UUID" },
	{ .key = "finding", .heading = "Worst finding" },
	{ .key = "name" },
	{ .key = "pci" },
	COLUMNS_TESTED,
	{ 0 },
};

const struct table cards_table = {
	.name = "cards",
	.title = "Every GPU, the worst hosts first",
	.columns = cards_columns,
};

static const struct column host_findings_columns[] = {
	{ .key = "host", .role = ROLE_PARAMETER },
	{ .key = "verdict" },
	{ .key = "finding", .heading = "Finding" },
	{ .key = "what", .heading = "What", .style = STYLE_LINES },
	{ .key = "limit", .heading = "Limit" },
	{ .key = "cause", .heading = "Cause" },
	{ .key = "next", .heading = "Next", .style = STYLE_LINES },
	{ .key = "repeat", .heading = "Repeat", .style = STYLE_COMMAND },
	{ 0 },
};

const struct table host_findings_table = {
	.name = "host_findings",
	.title = "Each host's findings",
	.layout = LAYOUT_RECORDS,
	.columns = host_findings_columns,
};

static const struct column returns_columns[] = {
	{ .key = "part", .heading = "Part" },
	{ .key = "host", .heading = "Host" },
	{ .key = "gpu", .heading = "GPU" },
	{ .key = "serial", .heading = "Serial" },
	{ .key = "place", .heading = "Place" },
	{ .key = "first", .heading = "First seen" },
	{ .key = "cause", .heading = "Cause" },
	{ .key = "finding", .heading = "Fault" },
	{ .key = "item" },
	{ .key = "evidence" },
	{ .key = "name" },
	{ .key = "uuid" },
	{ 0 },
};

const struct table returns_table = {
	.name = "returns",
	.title = "To send back or repair",
	.columns = returns_columns,
};
