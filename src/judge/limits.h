/* The items that gpusol judges, their limits, and the user's changes to those. */
#pragma once

#include "judge/verdict.h"
#include "report/value.h"

enum item {
	ITEM_GPUS,
	ITEM_TESTED,
	ITEM_BUSY,
	ITEM_SENSORS,
	ITEM_COPY,
	ITEM_READ,
	ITEM_WRITE,
	ITEM_DRIVER_COPY,
	ITEM_REGION,
	ITEM_MEMORY_CLOCK,
	ITEM_SLOWDOWN,
	ITEM_DATA,
	ITEM_ECC,
	ITEM_ROW_REMAP,
	ITEM_PCIE_SPEED,
	ITEM_PCIE_WIDTH,
	ITEM_PCIE_REPLAYS,
	ITEM_UPLOAD,
	ITEM_DOWNLOAD,
	ITEM_UPLINK,
	ITEM_PEER,
	ITEM_LIKE_MEMORY, /* the percentage by which a rate in device memory is below its like */
	ITEM_LIKE_LINK,   /* the same for a rate over a link */
	ITEM_BASELINE_MEMORY,
	ITEM_BASELINE_LINK,
	ITEM_COUNT,
};

/* Which values are out of bounds. */
enum sense {
	BAD_UNDER,
	BAD_FROM, /* the limit itself, and more */
};

struct limit {
	double warn; /* NAN for none */
	double fail;
	enum sense sense;
	bool given;        /* by the user */
	bool uncalibrated; /* no card of this kind was measured to set it */
};

/* The user's changes. All zeros is none. */
struct limits {
	struct limit items[ITEM_COUNT];
};

/* As --limit and the report spell it. */
const char *item_name(enum item item);

/* Of the item's value and limits. NULL for a plain count. */
const char *item_unit(enum item item);

/*
 * Applies the value of one --limit: ITEM=VALUE, ITEM=WARN:FAIL, ITEM=off or ITEM=default, or
 * several between commas. A lone value becomes the item's only limit. Fails with STATUS_USAGE.
 */
int limits_parse(struct limits *limits, const char *text, struct error *err);

/* The limit in force. `gpu` is an entry of a report's "gpus"; only copy, read and write need it. */
struct limit limits_get(const struct limits *limits, enum item item, const json_t *gpu);

/* Whether the user has said ITEM=off. */
bool limits_waive(const struct limits *limits, enum item item);

/* VERDICT_UNKNOWN for NAN. */
enum verdict limit_judge(struct limit limit, double value);
