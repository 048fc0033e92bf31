/* Kinds of column that many tables have. */
#pragma once

#include "report/table.h"

/* clang-format off */
#define COLUMN_IN_BYTES(name, title, how) \
	{ .key = (name), .heading = (title), .unit = "B", .role = ROLE_PARAMETER, .style = (how) }

#define COLUMN_BYTES COLUMN_IN_BYTES("bytes", "Size", STYLE_SIZE)

#define COLUMN_ROUGH_SIZE(name, title) \
	{ .key = (name), .heading = (title), .unit = "B", .style = STYLE_ROUGH_SIZE }

#define COLUMN_METRIC(name, title, in, aim, digits) \
	{ .key = (name), .heading = (title), .unit = (in), .role = ROLE_METRIC, .better = (aim), \
	  .decimals = (digits) }

#define COLUMN_GBPS(name, title) COLUMN_METRIC(name, title, "GB/s", BETTER_HIGHER, 1)
#define COLUMN_MICROSECONDS(name, title) COLUMN_METRIC(name, title, "us", BETTER_LOWER, 1)
/* clang-format on */
