#include "base/units.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

#define DIGITS "0123456789"

static const char *const binary_units[] = { "B", "KiB", "MiB", "GiB", "TiB" };

void numbers_free(struct numbers *numbers)
{
	free(numbers->values);
	*numbers = (struct numbers){ 0 };
}

void list_free(struct list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->items[i]);
	free(list->items);
	*list = (struct list){ 0 };
}

/* Returns what follows a number above zero, without its spaces, or NULL. The caller frees it. */
static char *unit_after(const char *text, double *value)
{
	char *end;

	strtod(text, &end);

	autofree char *number = allocated(strndup(text, (size_t)(end - text)));

	if (parse_positive(number, value, &(struct error){ 0 }) < 0)
		return NULL;

	char *unit = xstrdup(end);

	text_flatten(unit);
	return unit;
}

struct time_unit {
	const char *name;
	double seconds;
};

static bool read_time(const char *text, const struct time_unit *units, size_t count,
		      double *seconds)
{
	autofree char *unit = unit_after(text, seconds);

	for (size_t i = 0; unit && i < count; i++) {
		if (!strcasecmp(unit, units[i].name)) {
			*seconds *= units[i].seconds;
			return true;
		}
	}
	return false;
}

int parse_seconds(const char *text, double *seconds, struct error *err)
{
	static const struct time_unit units[] = { { "", 1 },     { "s", 1 },    { "sec", 1 },
						  { "m", 60 },   { "min", 60 }, { "h", 3600 },
						  { "d", 86400 } };

	if (read_time(text, units, ARRAY_SIZE(units), seconds))
		return 0;
	return fail(err, STATUS_USAGE, "'%s' is not a time above zero, such as 90, 10m or 2h",
		    text);
}

int parse_duration(const char *text, double *seconds, struct error *err)
{
	if (parse_seconds(text, seconds, err) < 0)
		return -1;
	return *seconds > 30 * 24 * 3600.0
		       ? fail(err, STATUS_USAGE, "'%s' is more than 30 days", text)
		       : 0;
}

bool parse_latency(const char *text, double *seconds)
{
	/* The micro sign, and the Greek letter that looks the same. */
	static const struct time_unit units[] = {
		{ "ns", 1e-9 },      { "nsec", 1e-9 },    { "us", 1e-6 }, { "usec", 1e-6 },
		{ "\u00b5s", 1e-6 }, { "\u03bcs", 1e-6 }, { "ms", 1e-3 }, { "msec", 1e-3 },
		{ "s", 1 },          { "sec", 1 },
	};

	return read_time(text, units, ARRAY_SIZE(units), seconds);
}

void list_add(struct list *list, const char *item)
{
	array_append(list->items, list->count, xstrdup(item));
}

int parse_list(const char *text, struct list *list, struct error *err)
{
	autofree char *copy = xstrdup(text);
	char *rest = copy;

	for (char *item; (item = strsep(&rest, ","));) {
		text_flatten(item);
		if (!*item)
			return fail(err, STATUS_USAGE, "a value is missing in '%s'", text);
		if (list->count == LIST_LIMIT)
			return fail(err, STATUS_USAGE, "more than %d values", LIST_LIMIT);
		list_add(list, item);
	}
	return 0;
}

/* The bytes in one of a unit, or 0 if it is none. */
static uint64_t unit_bytes(const char *unit)
{
	static const char prefixes[] = "kmgt";
	uint64_t bytes = 1;
	uint64_t base;

	if (!*unit || !strcasecmp(unit, "b"))
		return 1;

	const char *prefix = strchr(prefixes, tolower((unsigned char)*unit));

	if (!prefix)
		return 0;
	if (!unit[1] || !strcasecmp(unit + 1, "i") || !strcasecmp(unit + 1, "ib"))
		base = 1024;
	else if (!strcasecmp(unit + 1, "b"))
		base = 1000;
	else
		return 0;
	for (const char *p = prefixes; p <= prefix; p++)
		bytes *= base;
	return bytes;
}

/* Cuts the ending off the text, if it has it. */
static bool cut_ending(char *text, const char *ending)
{
	const size_t length = strlen(text);
	const bool found =
		length >= strlen(ending) && !strcasecmp(text + length - strlen(ending), ending);

	if (found)
		text[length - strlen(ending)] = '\0';
	return found;
}

/* The bytes a second in one of a unit. 0 if it is none, and NAN if it could be bits or bytes. */
static double rate_unit(char *unit, bool *in_bits)
{
	if (!*unit)
		return 1e9;
	if (!cut_ending(unit, "/s") && !cut_ending(unit, "/sec") && !cut_ending(unit, "ps"))
		return 0;

	const bool bits = cut_ending(unit, "its") || cut_ending(unit, "it");
	const bool bytes = !bits && (cut_ending(unit, "ytes") || cut_ending(unit, "yte"));
	const size_t length = strlen(unit);

	if (!length || tolower((unsigned char)unit[length - 1]) != 'b' || !unit_bytes(unit))
		return 0;
	*in_bits = bits || (!bytes && unit[length - 1] == 'b');
	if (*in_bits && !bits && islower((unsigned char)*unit))
		return NAN;
	return (double)unit_bytes(unit) / (*in_bits ? 8 : 1);
}

int parse_rate(const char *text, struct stated_rate *rate, struct error *err)
{
	*rate = (struct stated_rate){ 0 };

	autofree char *unit = unit_after(text, &rate->gbps);
	const double scale = unit ? rate_unit(unit, &rate->in_bits) : 0;

	if (isnan(scale))
		return fail(err, STATUS_USAGE,
			    "'%s' could be in bits or in bytes: write Gb/s for bits, or GB/s",
			    text);
	rate->gbps *= scale / 1e9;
	if (!(rate->gbps >= LEAST_GBPS && rate->gbps <= MOST_GBPS))
		return fail(
			err, STATUS_USAGE,
			"'%s' is not a rate above zero, such as 0.324 (GB/s), 324MB/s or 400Gb/s",
			text);
	return 0;
}

int parse_size(const char *text, uint64_t *bytes, struct error *err)
{
	autofree char *number = xstrdup(text);

	text_flatten(number);

	char *unit = number + strspn(number, DIGITS ".");
	uint64_t scale = unit_bytes(unit + (*unit == ' '));
	char *end;

	*unit = '\0';

	double value = strtod(number, &end);

	if (!scale || end == number || *end)
		return fail(err, STATUS_USAGE, "'%s' is not a size such as 4096, 64K or 1.5GiB",
			    text);
	if (scale == 1 && strchr(number, '.'))
		return fail(err, STATUS_USAGE, "'%s' is not a whole number", text);
	if (value * (double)scale > (double)SIZE_LIMIT)
		return fail(err, STATUS_USAGE, "'%s' is above the limit of %s", text,
			    format_size(SIZE_LIMIT).text);
	*bytes = (uint64_t)llround(value * (double)scale);
	return 0;
}

static int add_size(struct numbers *sizes, uint64_t bytes, struct error *err)
{
	for (size_t i = 0; i < sizes->count; i++)
		if (sizes->values[i] == bytes)
			return 0;
	if (sizes->count == LIST_LIMIT)
		return fail(err, STATUS_USAGE, "more than %d values", LIST_LIMIT);
	array_append(sizes->values, sizes->count, bytes);
	return 0;
}

static int add_size_range(struct numbers *sizes, const char *text, struct error *err)
{
	const char *colon = strchrnul(text, ':');
	autofree char *start = allocated(strndup(text, (size_t)(colon - text)));
	uint64_t first;
	uint64_t last;

	if (parse_size(start, &first, err) < 0 ||
	    parse_size(*colon ? colon + 1 : start, &last, err) < 0)
		return -1;
	if (first == 0)
		return fail(err, STATUS_USAGE, "'%s' must be above zero", start);
	if (first > last)
		return fail(err, STATUS_USAGE, "the range '%s' is reversed", text);
	for (uint64_t bytes = first; bytes < last; bytes *= 2)
		if (add_size(sizes, bytes, err) < 0)
			return -1;
	return add_size(sizes, last, err);
}

int parse_sizes(const char *text, struct numbers *sizes, struct error *err)
{
	scoped(list_free) struct list list = { 0 };

	if (parse_list(text, &list, err) < 0)
		return -1;
	for (size_t i = 0; i < list.count; i++) {
		const char *item = list.items[i];

		if (i > 0 && item[0] == '0' && isdigit((unsigned char)item[1]))
			return fail(err, STATUS_USAGE,
				    "a comma separates values: write '%s' without grouping digits",
				    text);
		if (add_size_range(sizes, item, err) < 0)
			return -1;
	}
	return 0;
}

static bool read_index(const char **text, unsigned *index)
{
	size_t length = strspn(*text, DIGITS);
	unsigned long value = strtoul(*text, NULL, 10);

	*text += length;
	*index = (unsigned)value;
	return length > 0 && value <= INDEX_LIMIT;
}

int parse_index_range(const char *text, unsigned *first, unsigned *last, struct error *err)
{
	const char *rest = text;
	bool valid = read_index(&rest, first);

	*last = *first;
	if (valid && *rest == '-') {
		rest++;
		valid = read_index(&rest, last);
	}
	if (!valid || *rest)
		return fail(err, STATUS_USAGE,
			    "'%s' is not a number up to %d or a range such as 0-3", text,
			    INDEX_LIMIT);
	if (*first > *last)
		return fail(err, STATUS_USAGE, "the range '%s' is reversed", text);
	return 0;
}

int parse_positive(const char *text, double *value, struct error *err)
{
	char *end;

	*value = strtod(text, &end);
	if (end == text || end[strspn(end, " \t\r\n")] || strpbrk(text, "xX") ||
	    !isfinite(*value) || *value <= 0)
		return fail(err, STATUS_USAGE, "'%s' is not a number above zero, such as 30 or 0.5",
			    text);
	return 0;
}

struct short_text short_text(const char *format, ...)
{
	struct short_text made;
	va_list args;

	va_start(args, format);
	vsnprintf(made.text, sizeof(made.text), format, args);
	va_end(args);
	return made;
}

struct short_text format_number(double number, int digits)
{
	const struct short_text usual = short_text("%.*g", digits, number);
	const double power = floor(log10(fabs(number)));

	if (!strchr(usual.text, 'e') || fabs(power) > 15)
		return usual;
	return short_text("%.*f", power < 0 ? digits - 1 - (int)power : 0, number);
}

struct short_text format_size(uint64_t bytes)
{
	size_t unit = 0;

	for (; bytes && bytes % 1024 == 0 && unit + 1 < ARRAY_SIZE(binary_units); unit++)
		bytes /= 1024;
	return short_text("%" PRIu64 " %s", bytes, binary_units[unit]);
}

struct short_text format_rough_size(double bytes)
{
	size_t unit = 0;

	for (; bytes >= 999.5 && unit + 1 < ARRAY_SIZE(binary_units); unit++)
		bytes /= 1024;
	return short_text("%s %s", format_number(bytes, 3).text, binary_units[unit]);
}
