#include "judge/rules/contract.h"

#include <math.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"
#include "report/load.h"

#define FILE_LIMIT MIB
#define LINE_LIMIT 256
#define LIMIT_PREFIX "limit."
#define EQUALS " = "

static int read_count(const char *value, double *count, struct error *err)
{
	if (parse_positive(value, count, &(struct error){ 0 }) == 0 && *count == floor(*count) &&
	    *count <= REPORT_GPU_LIMIT)
		return 0;
	return fail(err, STATUS_USAGE, "'%s' is not a whole number from 1 to %d", value,
		    REPORT_GPU_LIMIT);
}

/* The names besides "limit.ITEM". Without a reader, the value is that of --limit, or a pattern. */
static const struct term {
	const char *name;
	const char *item;
	int (*read)(const char *value, double *least, struct error *err);
} terms[] = {
	{ "gpus", "gpus", read_count },
	{ "nics", "nics", read_count },
	{ "burn-in", "burn-in-time", parse_duration },
	{ "nic-rate", "nic-gbit", NULL },
	{ "model", "model", NULL },
	{ "driver", "driver-version", NULL },
	{ "vbios", "vbios", NULL },
};

static void keep_nearer(char **nearest, const char *name, const char *prefix, const char *other)
{
	const char *bare = strchr(name, '.') ? strchr(name, '.') + 1 : name;
	const char *old = *nearest && strchr(*nearest, '.') ? strchr(*nearest, '.') + 1 : *nearest;

	if (old && text_distance(bare, old) < text_distance(bare, other) + (bare == name))
		return;
	free(*nearest);
	*nearest = xasprintf("%s%s", prefix, other);
}

static void reject_name(const char *name, struct error *err)
{
	autofree char *nearest = NULL;

	array_each(term, terms, ARRAY_SIZE(terms))
		keep_nearer(&nearest, name, "", term->name);
	for (const struct rule *rule = rules; rule->name; rule++)
		if (rule->freedom != FIXED)
			keep_nearer(&nearest, name, LIMIT_PREFIX, rule->name);
	error_set(err, STATUS_USAGE, "a contract has no '%s'; the nearest name is '%s'", name,
		  nearest);
}

static const struct rule *apply_value(struct limits *limits, const char *name, const char *value,
				      struct error *err)
{
	bool is_limit = !strncmp(name, LIMIT_PREFIX, strlen(LIMIT_PREFIX));
	const struct rule *rule = is_limit ? rule_named(name + strlen(LIMIT_PREFIX)) : NULL;
	struct limit limit = { .warn = NAN, .fail = NAN, .given = true };

	if (rule)
		return limits_set(limits, rule, value, err);
	array_each(term, terms, ARRAY_SIZE(terms)) {
		if (strcmp(name, term->name) != 0)
			continue;
		rule = rule_named(term->item);
		if (!term->read && !rule->text)
			return limits_set(limits, rule, value, err);
		limits->items[rule - rules] = limit;
		return term->read && term->read(value, &limits->items[rule - rules].fail, err) < 0
			       ? NULL
			       : rule;
	}
	reject_name(name, err);
	return NULL;
}

const struct rule *contract_apply(struct limits *limits, const char *line, struct error *err)
{
	const char *equals = strstr(line, EQUALS);

	if (!equals || strlen(line) > LINE_LIMIT) {
		error_set(err, STATUS_USAGE, "this is not NAME = VALUE, in at most %d bytes",
			  LINE_LIMIT);
		return NULL;
	}

	autofree char *name = allocated(strndup(line, (size_t)(equals - line)));
	const char *value = equals + strlen(EQUALS);
	const struct rule *rule = apply_value(limits, name, value, err);
	struct limit *limit = rule ? &limits->items[rule - rules] : NULL;

	if (limit) {
		limit->in_contract = value;
		limit->demanded = rule->text || !limit_is_off(*limit);
	}
	return rule;
}

/* Whatever its spacing, its quotes and the letter case of its name. Empty if it says nothing. */
static char *tidied(char *line)
{
	char *value = strsep(&line, "#");

	for (char *space; (space = strstr(value, "\u00a0"));)
		memset(space, ' ', strlen("\u00a0"));

	char *name = strsep(&value, "=");

	text_flatten(name);
	if (!value)
		return xstrdup(name);
	for (char *letter = name; (letter = strpbrk(letter, "_ "));)
		*letter = '-';
	text_flatten(value);
	if (strlen(value) > 1 && strchr("\"'", *value) && value[strlen(value) - 1] == *value) {
		value[strlen(value) - 1] = '\0';
		value++;
	}

	autofree char *lower = text_lower(name);

	return xasprintf("%s%s%s", lower, *value ? EQUALS : " =", value);
}

int contract_read(const char *path, struct list *lines, struct error *err)
{
	scoped(contents_free) struct contents file = { 0 };
	size_t set_in[RULE_LIMIT] = { 0 };
	struct limits limits = { 0 };
	struct error flaw = { 0 };
	size_t number = 0;

	if (file_read_text(path, FILE_LIMIT, &file, err) < 0)
		return -1;
	for (char *rest = file.data; number++, rest;) {
		autofree char *line = tidied(strsep(&rest, "\n"));

		if (!*line)
			continue;

		const struct rule *rule = contract_apply(&limits, line, &flaw);

		if (!rule)
			return fail(err, STATUS_USAGE, "%s:%zu: %s", path, number, flaw.text);
		if (set_in[rule - rules])
			return fail(err, STATUS_USAGE, "%s:%zu: line %zu has set that already",
				    path, number, set_in[rule - rules]);
		set_in[rule - rules] = number;
		list_add(lines, line);
	}
	return lines->count ? 0 : fail(err, STATUS_USAGE, "%s demands nothing", path);
}

int limits_of_run(struct limits *limits, const struct run *run, struct error *err)
{
	const struct criteria *criteria = &run->criteria;
	struct error flaw = { 0 };

	array_each(text, criteria->limits.items, criteria->limits.count)
		limits_parse(limits, *text, &flaw);
	array_each(line, criteria->contract.items, criteria->contract.count)
		contract_apply(limits, *line, &flaw);
	return flaw.status == STATUS_OK
		       ? 0
		       : fail(err, STATUS_USAGE, "a limit in the report is wrong: %s", flaw.text);
}
