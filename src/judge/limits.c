#include "judge/limits.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "base/units.h"

/* What --limit may do to an item. */
enum freedom {
	ADJUSTABLE,
	WAIVABLE, /* it has no number to change */
	FIXED,
};

#define UNDER(warning, failure)                                                                    \
	.usual = { .warn = (warning), .fail = (failure), .sense = BAD_UNDER }
#define FROM(warning, failure) .usual = { .warn = (warning), .fail = (failure), .sense = BAD_FROM }

static const struct {
	const char *name;
	const char *unit;
	struct limit usual;
	enum freedom freedom;
	double elsewhere; /* if set, `usual` is for calibrated cards, and others fail under this */
} items[ITEM_COUNT] = {
	[ITEM_GPUS] = { .name = "gpus", UNDER(NAN, NAN), .freedom = WAIVABLE },
	[ITEM_TESTED] = { .name = "tested", UNDER(NAN, NAN), .freedom = FIXED },
	/* A context alone takes more than this on a data-centre GPU. */
	[ITEM_BUSY] = { .name = "busy", .unit = "MiB", FROM(NAN, 256) },
	[ITEM_SENSORS] = { .name = "sensors", UNDER(NAN, NAN), .freedom = WAIVABLE },
	[ITEM_COPY] = { .name = "copy", .unit = "%", UNDER(87, 80), .elsewhere = 65 },
	[ITEM_READ] = { .name = "read", .unit = "%", UNDER(92, 85), .elsewhere = 65 },
	[ITEM_WRITE] = { .name = "write", .unit = "%", UNDER(92, 85), .elsewhere = 65 },
	[ITEM_DRIVER_COPY] = { .name = "driver-copy", .unit = "x", UNDER(0.9, NAN) },
	[ITEM_REGION] = { .name = "region", .unit = "% below", FROM(10, 25) },
	[ITEM_MEMORY_CLOCK] = { .name = "memory-clock", .unit = "%", UNDER(97, 90) },
	[ITEM_SLOWDOWN] = { .name = "slowdown", .unit = "%", FROM(30, 75) },
	[ITEM_DATA] = { .name = "data", FROM(NAN, 1), .freedom = FIXED },
	[ITEM_ECC] = { .name = "ecc", FROM(NAN, 1) },
	[ITEM_ROW_REMAP] = { .name = "row-remap", UNDER(NAN, NAN), .freedom = WAIVABLE },
	/* Unless the user gives these two, they are what card and slot can do. */
	[ITEM_PCIE_SPEED] = { .name = "pcie-speed", .unit = "Gen", UNDER(NAN, NAN) },
	[ITEM_PCIE_WIDTH] = { .name = "pcie-width", .unit = "lanes", UNDER(NAN, NAN) },
	[ITEM_PCIE_REPLAYS] = { .name = "pcie-replays", FROM(1, NAN) },
	[ITEM_UPLOAD] = { .name = "upload", .unit = "%", UNDER(76, 60) },
	[ITEM_DOWNLOAD] = { .name = "download", .unit = "%", UNDER(76, 60) },
	[ITEM_UPLINK] = { .name = "uplink", .unit = "% below", FROM(25, NAN) },
	[ITEM_PEER] = { .name = "peer", .unit = "% below", FROM(10, 25) },
	[ITEM_LIKE_MEMORY] = { .name = "like-memory", .unit = "% below", FROM(2, 5) },
	[ITEM_LIKE_LINK] = { .name = "like-link", .unit = "% below", FROM(10, 25) },
	[ITEM_BASELINE_MEMORY] = { .name = "baseline-memory", .unit = "% below", FROM(2, 5) },
	[ITEM_BASELINE_LINK] = { .name = "baseline-link", .unit = "% below", FROM(10, 25) },
};

const char *item_name(enum item item)
{
	return items[item].name;
}

const char *item_unit(enum item item)
{
	return items[item].unit;
}

static int find_item(char *name, enum item *item, struct error *err)
{
	char names[512] = "";

	for (char *underscore; (underscore = strchr(name, '_'));)
		*underscore = '-';
	for (*item = 0; *item < ITEM_COUNT; (*item)++) {
		if (!strcasecmp(name, items[*item].name))
			return 0;
		if (items[*item].freedom != FIXED)
			snprintf(names + strlen(names), sizeof(names) - strlen(names), " %s",
				 items[*item].name);
	}
	return fail(err, STATUS_USAGE, "'%s' is none of:%s", name, names);
}

static char *trimmed(char *text)
{
	text_flatten(text);
	return text;
}

/* Nothing is no limit. */
static int parse_bound(enum item item, char *text, double *bound, struct error *err)
{
	const char *unit = items[item].unit ? items[item].unit : "";
	char *end;

	*bound = *trimmed(text) ? strtod(text, &end) : NAN;
	if (!*text)
		return 0;
	if (end != text && isfinite(*bound) && *bound >= 0 &&
	    (!*trimmed(end) || (*end == *unit && !end[1])) && (*unit != '%' || *bound <= 100))
		return 0;
	return fail(err, STATUS_USAGE, "the limit of %s must be a %s, not '%s'", items[item].name,
		    *unit == '%' ? "percentage from 0 to 100" : "number from 0 up", text);
}

static int parse_bounds(enum item item, char *text, struct limit *limit, struct error *err)
{
	struct limit usual = items[item].usual;
	bool only_warns = isnan(usual.fail) && !isnan(usual.warn);
	char *first = strsep(&text, ":");

	if (parse_bound(item, first, text || only_warns ? &limit->warn : &limit->fail, err) < 0 ||
	    (text && parse_bound(item, text, &limit->fail, err) < 0))
		return -1;
	if (isnan(limit->warn) && isnan(limit->fail))
		return fail(err, STATUS_USAGE, "%s has no value; %s=off drops the item",
			    items[item].name, items[item].name);
	if (limit->sense == BAD_UNDER ? limit->warn < limit->fail : limit->warn > limit->fail)
		return fail(err, STATUS_USAGE, "%s would fail before it warns: write WARN:FAIL",
			    items[item].name);
	return 0;
}

static int parse_one(struct limits *limits, char *text, struct error *err)
{
	char *name = trimmed(strsep(&text, "="));
	enum item item;

	if (!text)
		return fail(err, STATUS_USAGE, "'%s' is not ITEM=VALUE", name);
	if (find_item(name, &item, err) < 0)
		return -1;
	if (items[item].freedom == FIXED)
		return fail(err, STATUS_USAGE, "%s has no limit that can be changed", name);

	struct limit limit = {
		.warn = NAN,
		.fail = NAN,
		.sense = items[item].usual.sense,
		.given = strcasecmp(trimmed(text), "default") != 0,
	};

	if (limit.given && strcasecmp(text, "off") != 0) {
		if (items[item].freedom == WAIVABLE)
			return fail(err, STATUS_USAGE, "%s can only be off or default%s", name,
				    item == ITEM_GPUS ? "; see --expect-gpus" : "");
		if (parse_bounds(item, text, &limit, err) < 0)
			return -1;
	}
	limits->items[item] = limit;
	return 0;
}

int limits_parse(struct limits *limits, const char *text, struct error *err)
{
	scoped(list_free) struct list list = { 0 };

	if (parse_list(text, &list, err) < 0)
		return -1;
	for (size_t i = 0; i < list.count; i++)
		if (parse_one(limits, list.items[i], err) < 0)
			return -1;
	return 0;
}

/* A MIG slice has too few SMs for the figures of a whole card to carry over. */
static bool is_calibrated(const json_t *gpu)
{
	return has_text(gpu, "compute_capability", "9.0") &&
	       strncmp(get_text(gpu, "uuid"), "MIG-", 4) != 0;
}

struct limit limits_get(const struct limits *limits, enum item item, const json_t *gpu)
{
	if (limits->items[item].given)
		return limits->items[item];
	if (items[item].elsewhere > 0 && !is_calibrated(gpu))
		return (struct limit){ .warn = NAN,
				       .fail = items[item].elsewhere,
				       .uncalibrated = true };
	return items[item].usual;
}

bool limits_waive(const struct limits *limits, enum item item)
{
	const struct limit *limit = &limits->items[item];

	return limit->given && isnan(limit->warn) && isnan(limit->fail);
}

static bool breaks(enum sense sense, double value, double bound)
{
	return sense == BAD_UNDER ? value < bound : value >= bound && value > 0;
}

enum verdict limit_judge(struct limit limit, double value)
{
	if (isnan(value))
		return VERDICT_UNKNOWN;
	if (breaks(limit.sense, value, limit.fail))
		return VERDICT_FAIL;
	return breaks(limit.sense, value, limit.warn) ? VERDICT_WARN : VERDICT_PASS;
}
