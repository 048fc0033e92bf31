#include "report/value.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

#define EXACT_LIMIT 0x1p53

json_t *text_value(const char *text)
{
	if (!text || !*text)
		return json_null();

	autofree char *printable = text_printable(text);

	return allocated(json_string(printable));
}

json_t *number_value(double number)
{
	char digits[32];

	if (!isfinite(number))
		return json_null();
	if (number != trunc(number)) {
		snprintf(digits, sizeof(digits), "%.6g", number);
		number = strtod(digits, NULL);
	}
	if (number == trunc(number) && fabs(number) <= EXACT_LIMIT)
		return json_integer((json_int_t)number);
	return json_real(number);
}

void put(json_t *object, const char *key, json_t *value)
{
	json_object_set_new(object, key, allocated(value));
}

void put_text(json_t *object, const char *key, const char *text)
{
	put(object, key, text_value(text));
}

void put_textf(json_t *object, const char *key, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	autofree char *text = xvasprintf(format, args);
	va_end(args);
	put_text(object, key, text);
}

void put_number(json_t *object, const char *key, double number)
{
	put(object, key, number_value(number));
}

void put_integer(json_t *object, const char *key, uint64_t integer)
{
	put(object, key, json_integer((json_int_t)integer));
}

void put_time(json_t *object, const char *key, time_t time)
{
	char text[32];
	struct tm utc;

	strftime(text, sizeof(text), "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&time, &utc));
	put_text(object, key, text);
}

void put_flag(json_t *object, const char *key, bool flag)
{
	put(object, key, json_boolean(flag));
}

void put_count(json_t *object, const char *key, uint64_t count)
{
	put(object, key, count ? json_integer((json_int_t)count) : json_null());
}

json_t *get(const json_t *object, const char *key)
{
	json_t *value = json_object_get(object, key);

	return json_is_null(value) ? NULL : value;
}

const char *get_text(const json_t *object, const char *key)
{
	const char *text = json_string_value(get(object, key));

	return text ? text : "";
}

double get_number(const json_t *object, const char *key)
{
	const json_t *value = get(object, key);

	return json_is_number(value) ? json_number_value(value) : NAN;
}

bool get_flag(const json_t *object, const char *key)
{
	const json_t *value = get(object, key);

	return json_is_true(value);
}

uint64_t get_integer(const json_t *object, const char *key)
{
	double number = get_number(object, key);

	return number >= 0 && number <= EXACT_LIMIT ? (uint64_t)number : 0;
}

bool has_text(const json_t *object, const char *key, const char *text)
{
	return !strcmp(get_text(object, key), text);
}

bool has_any_text(const json_t *object, const char *key, const char *const *texts)
{
	while (*texts && !has_text(object, key, *texts))
		texts++;
	return *texts;
}

bool has_word(const json_t *object, const char *key, const char *word)
{
	const json_t *words = get(object, key);

	json_each(item, words)
		if (json_is_string(item) && !strcmp(json_string_value(item), word))
			return true;
	return false;
}

void add_word(json_t *object, const char *key, const char *word)
{
	if (!json_is_array(get(object, key)))
		put(object, key, json_array());
	if (!has_word(object, key, word))
		json_array_append_new(get(object, key), text_value(word));
}

size_t number_for(json_t *numbers, const char *key, size_t next)
{
	const json_t *number = get(numbers, key);

	if (number)
		return (size_t)json_integer_value(number);
	json_object_set_new_nocheck(numbers, key, json_integer((json_int_t)next));
	return next;
}

bool same_value(const json_t *a, const json_t *b)
{
	if (json_is_number(a) && json_is_number(b))
		return json_number_value(a) == json_number_value(b);
	return json_equal(a ? a : json_null(), b ? b : json_null());
}
