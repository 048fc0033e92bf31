#include "judge/rules/limits.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

char *limits_names(void)
{
	char *names = NULL;

	for (const struct rule *rule = rules; rule->name; rule++)
		if (rule->freedom != FIXED)
			text_add(&names, "", " %s", rule->name);
	return names;
}

static char *trimmed(char *text)
{
	text_flatten(text);
	return text;
}

/* As contracts spell the units of rates, in any letter case. */
static const struct spelling {
	const char *text;
	const char *unit;
	double scale;
} spellings[] = {
	{ "GB/s", "GB/s", 1 },         { "GBps", "GB/s", 1 },        { "GB/sec", "GB/s", 1 },
	{ "TB/s", "GB/s", 1e3 },       { "TFLOP/s", "TFLOP/s", 1 },  { "TFLOPS", "TFLOP/s", 1 },
	{ "PFLOP/s", "TFLOP/s", 1e3 }, { "PFLOPS", "TFLOP/s", 1e3 }, { "Gb/s", "Gb/s", 1 },
	{ "Gbps", "Gb/s", 1 },         { "Gb/sec", "Gb/s", 1 },      { "Gbit/s", "Gb/s", 1 },
	{ "Gbit", "Gb/s", 1 },         { "Gb", "Gb/s", 1 },          { "G", "Gb/s", 1 },
};

/* What a number in that spelling is in the unit. 0 for another unit: bits are never bytes. */
static double scale_to(const char *unit, const char *text)
{
	double scale = 0;

	array_each(spelling, spellings, ARRAY_SIZE(spellings)) {
		bool fits = unit && !strcmp(spelling->unit, unit);

		if (!fits && !strcmp(spelling->text, text))
			return 0;
		scale = fits && !strcasecmp(spelling->text, text) ? spelling->scale : scale;
	}
	return scale;
}

static bool is_rate(const char *unit)
{
	return unit && scale_to(unit, unit) > 0;
}

/* The rule that takes this one's limit as a rate, in place of a percentage; or NULL. */
static const struct rule *rate_rule(const struct rule *rule)
{
	const char *name = rule->subjects == OF_PAIR && rule->follows ? rule->follows : rule->name;

	for (const struct rule *other = rules; other->name; other++)
		if (other->in_place_of && !strcmp(other->in_place_of, name))
			return other;
	return NULL;
}

/* Nothing is no limit. People write "85%" and "0.9x", but "x8" and "Gen4". */
static int parse_bound(const struct rule *rule, char *text, double *bound, struct error *err)
{
	const char *unit = rule->unit ? rule->unit : "";
	const char *prefix = rule->prefix ? rule->prefix : "";
	char *start =
		trimmed(text) + (strncasecmp(text, prefix, strlen(prefix)) ? 0 : strlen(prefix));
	char *end;

	*bound = *text ? strtod(start, &end) : NAN;
	if (!*text)
		return 0;

	const char *rest = end + (*end == ' ');
	double scale = is_rate(unit) && *rest
			       ? scale_to(unit, rest)
			       : !*rest || !strcasecmp(rest, unit) || !strcasecmp(rest, prefix) ||
					 (*rest == *unit && !rest[1]);

	*bound *= scale;
	if (end != start && scale > 0 && isfinite(*bound) && *bound >= 0 &&
	    (*unit != '%' || *bound <= 100))
		return 0;
	if (*end == ',')
		return fail(
			err, STATUS_USAGE,
			"the limit of %s has an ambiguous comma, in '%s': write as in 4200 or 4.2",
			rule->name, text);

	const struct rule *rate = is_rate(unit) ? rule : rate_rule(rule);

	return fail(err, STATUS_USAGE, "the limit of %s must be a %s%s%s, not '%s'", rule->name,
		    *unit == '%' ? "percentage from 0 to 100" : "number from 0 up",
		    !rate          ? ""
		    : rate == rule ? ", in "
				   : ", or end in ",
		    rate ? rate->unit : "", text);
}

static int parse_bounds(const struct rule *rule, char *text, struct limit *limit, struct error *err)
{
	bool only_warns = rule->freedom == ADVISORY;
	char *first = strsep(&text, ":");

	if (parse_bound(rule, first, text || only_warns ? &limit->warn : &limit->fail, err) < 0 ||
	    (text && parse_bound(rule, text, &limit->fail, err) < 0))
		return -1;
	if (isnan(limit->warn) && isnan(limit->fail))
		return fail(err, STATUS_USAGE, "%s has no value; %s=off drops the item", rule->name,
			    rule->name);
	if (limit->sense == BAD_UNDER ? limit->warn < limit->fail : limit->warn > limit->fail)
		return fail(err, STATUS_USAGE, "%s would fail before it warns: write WARN:FAIL",
			    rule->name);
	return 0;
}

/* A rate in its own unit is the limit of another rule, and leaves this one's in force. */
static const struct rule *rule_for(const struct rule *rule, const char *text)
{
	const char *unit = text + strspn(text, "0123456789.: ");

	unit = strchr(unit, ':') ? strchr(unit, ':') + strspn(strchr(unit, ':'), "0123456789.: ")
				 : unit;

	const struct rule *rate = rate_rule(rule);

	return rate && scale_to(rate->unit, unit) > 0 ? rate : rule;
}

const struct rule *limits_set(struct limits *limits, const struct rule *rule, const char *value,
			      struct error *err)
{
	autofree char *text = trimmed(xstrdup(value));

	rule = rule_for(rule, text);

	struct limit limit = {
		.warn = NAN,
		.fail = NAN,
		.sense = rule->sense,
		.given = strcasecmp(text, "default") != 0,
	};
	bool has_number = limit.given && strcasecmp(text, "off") != 0;

	if (rule->freedom == FIXED)
		error_set(err, STATUS_USAGE, "%s has no limit that can be changed", rule->name);
	else if (has_number && rule->freedom == WAIVABLE)
		error_set(err, STATUS_USAGE, "%s can only be off or default%s%s", rule->name,
			  rule->option ? "; see " : "", rule->option ? rule->option : "");
	else if (!has_number || parse_bounds(rule, text, &limit, err) == 0) {
		limit.demanded = has_number && is_rate(rule->unit);
		limits->items[rule - rules] = limit;
		return rule;
	}
	return NULL;
}

static int parse_one(struct limits *limits, char *text, struct error *err)
{
	char *name = trimmed(strsep(&text, "="));

	if (!text)
		return fail(err, STATUS_USAGE, "'%s' is not ITEM=VALUE", name);
	for (char *underscore; (underscore = strchr(name, '_'));)
		*underscore = '-';
	if (rule_named(name))
		return limits_set(limits, rule_named(name), text, err) ? 0 : -1;

	autofree char *names = limits_names();

	return fail(err, STATUS_USAGE, "'%s' is none of:%s", name, names);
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

struct limit limits_given(const struct limits *limits, const char *item)
{
	return limits->items[rule_named(item) - rules];
}

bool limit_is_off(struct limit limit)
{
	return limit.given && !limit.demanded && isnan(limit.warn) && isnan(limit.fail);
}

bool rule_is_off(const struct rule *rule, const struct limits *limits)
{
	struct limit own = limits->items[rule - rules];

	return limit_is_off(own.given || !rule->follows ? own
							: limits_given(limits, rule->follows));
}

static void apply(struct limit *limit, const struct subject *subject, struct bounds bounds)
{
	if ((bounds.when || bounds.of || bounds.floors) && !subject->run)
		return;

	double scale = bounds.of ? bounds.of(subject) : 1;

	if (!(scale > 0) || (bounds.when && !bounds.when(subject)))
		return;
	if (bounds.floors) {
		const struct profile *profile = subject->gpu->profile;
		const struct floors *floors = (const void *)((const char *)profile + bounds.floors);

		bounds = (struct bounds){ .warn = floors->warn,
					  .fail = floors->fail,
					  .uncalibrated = profile->figures == FIGURES_NONE };
	}
	if (limit->warn != 0 && limit->fail != 0)
		return;
	limit->uncalibrated |= bounds.uncalibrated;
	limit->warn = limit->warn == 0 ? scale * bounds.warn : limit->warn;
	limit->fail = limit->fail == 0 ? scale * bounds.fail : limit->fail;
}

struct limit limit_for(const struct subject *subject)
{
	const struct rule *rule = subject->rule;
	struct limit limit = { .sense = rule->sense };

	if (subject->limits && subject->limits->items[rule - rules].given)
		return subject->limits->items[rule - rules];
	for (size_t i = 0; i < BOUNDS_LIMIT; i++)
		apply(&limit, subject, rule->bounds[i]);
	apply(&limit, subject, (struct bounds){ .warn = NAN, .fail = NAN });
	return limit;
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
