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
	if (end != start && isfinite(*bound) && *bound >= 0 && (*unit != '%' || *bound <= 100) &&
	    (!*trimmed(end) || !strcasecmp(end, unit) || !strcasecmp(end, prefix) ||
	     (*end == *unit && !end[1])))
		return 0;
	return fail(err, STATUS_USAGE, "the limit of %s must be a %s, not '%s'", rule->name,
		    *unit == '%' ? "percentage from 0 to 100" : "number from 0 up", text);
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

static int parse_one(struct limits *limits, char *text, struct error *err)
{
	char *name = trimmed(strsep(&text, "="));

	if (!text)
		return fail(err, STATUS_USAGE, "'%s' is not ITEM=VALUE", name);
	for (char *underscore; (underscore = strchr(name, '_'));)
		*underscore = '-';

	const struct rule *rule = rule_named(name);

	if (!rule) {
		autofree char *names = limits_names();

		return fail(err, STATUS_USAGE, "'%s' is none of:%s", name, names);
	}
	if (rule->freedom == FIXED)
		return fail(err, STATUS_USAGE, "%s has no limit that can be changed", name);

	struct limit limit = {
		.warn = NAN,
		.fail = NAN,
		.sense = rule->sense,
		.given = strcasecmp(trimmed(text), "default") != 0,
	};

	if (limit.given && strcasecmp(text, "off") != 0) {
		if (rule->freedom == WAIVABLE)
			return fail(err, STATUS_USAGE, "%s can only be off or default%s%s", name,
				    rule->option ? "; see " : "", rule->option ? rule->option : "");
		if (parse_bounds(rule, text, &limit, err) < 0)
			return -1;
	}
	limits->items[rule - rules] = limit;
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

int limits_of_run(struct limits *limits, const struct run *run, struct error *err)
{
	struct error flaw = { 0 };

	array_each(text, run->criteria.limits.items, run->criteria.limits.count)
		if (limits_parse(limits, *text, &flaw) < 0)
			return fail(err, STATUS_USAGE, "a limit in the report is wrong: %s",
				    flaw.text);
	return 0;
}

struct limit limits_given(const struct limits *limits, const char *item)
{
	return limits->items[rule_named(item) - rules];
}

bool limit_is_off(struct limit limit)
{
	return limit.given && isnan(limit.warn) && isnan(limit.fail);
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
