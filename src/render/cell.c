#include "render/cell.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "base/units.h"

/* One huge cell would otherwise pad every row of its column to its own length. */
#define DISPLAY_LIMIT 1000
#define MOST_DECIMALS 9

json_t *value_in(const json_t *column, const json_t *row)
{
	return column ? get(row, get_text(column, "key")) : NULL;
}

double number_in(const json_t *column, const json_t *row)
{
	return get_number(column ? row : NULL, get_text(column, "key"));
}

json_t *column_for_row(json_t *column, const json_t *row)
{
	if (get(column, "unit") || !get_integer(column, "decimals") || !get(row, "unit"))
		return json_incref(column);

	json_t *copy = json_copy(column);

	json_object_set(copy, "unit", get(row, "unit"));
	return copy;
}

static char *scalar_text(const json_t *value)
{
	if (json_is_integer(value))
		return xasprintf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
	if (json_is_real(value))
		return xasprintf("%.15g", json_real_value(value));
	if (json_is_boolean(value))
		return xstrdup(json_is_true(value) ? "true" : "false");
	return xstrdup(json_is_string(value) ? json_string_value(value) : "");
}

static char *to_text(const json_t *value, size_t limit)
{
	autofree char *text = scalar_text(value);
	size_t length = strlen(text);

	/* A loaded array may be too long for text_add(), which copies all that came before. */
	json_each(item, value) {
		autofree char *word = scalar_text(item);

		text = allocated(realloc(text, length + strlen(word) + 2));
		length += (size_t)sprintf(text + length, "%s%s", item_index ? " " : "", word);
	}
	if (length > limit)
		memcpy(text + limit - 3, "...", 4);
	return text_printable(text);
}

char *cell_exact(const json_t *value)
{
	return to_text(value, SIZE_MAX);
}

static bool is_size(const json_t *column)
{
	return has_text(column, "style", "size") || has_text(column, "style", "rough-size") ||
	       has_text(column, "style", "offset");
}

/* Units that read better on the number than in the heading. */
static bool unit_is_suffix(const json_t *column)
{
	return has_text(column, "unit", "%") || has_text(column, "unit", "x");
}

const char *cell_unit(const json_t *column)
{
	return is_size(column) || unit_is_suffix(column) ? "" : get_text(column, "unit");
}

static char *display_number(const json_t *column, double number)
{
	const char *suffix = unit_is_suffix(column) ? get_text(column, "unit") : "";

	if (has_text(column, "style", "offset"))
		return number == 0 ? xstrdup("") : xasprintf("%+.15g", number);
	if (is_size(column) && number >= 0 && number <= (double)SIZE_LIMIT)
		return xstrdup(has_text(column, "style", "size")
				       ? format_size((uint64_t)number).text
				       : format_rough_size(number).text);
	if (!get(column, "decimals") || fabs(number) >= 1e15)
		return xasprintf("%.15g%s", number, suffix);

	int decimals = (int)fmin((double)get_integer(column, "decimals"), MOST_DECIMALS);

	/* A small rate keeps three digits, rather than look like none at all. */
	if (decimals && !*suffix && number != 0 && fabs(number) < pow(10, 2 - decimals))
		return fabs(number) < 1e-4 ? xstrdup(format_number(number, 3).text)
					   : xasprintf("%#.3g", number);
	return xasprintf("%.*f%s", decimals, number, suffix);
}

char *cell_display(const json_t *column, const json_t *value)
{
	if (!value || json_is_null(value))
		return xstrdup("-");
	if (json_is_boolean(value))
		return xstrdup(json_is_true(value) ? "yes" : "no");
	if (json_is_number(value))
		return display_number(column, json_number_value(value));
	return to_text(value, DISPLAY_LIMIT);
}

/* Takes over `text`. */
static char *with_unit(char *text, const json_t *column)
{
	autofree char *bare = text;
	autofree char *unit = cell_display(NULL, get(column, "unit"));

	return *cell_unit(column) ? xasprintf("%s %s", bare, unit) : xstrdup(bare);
}

char *cell_quantity(const json_t *column, const json_t *row)
{
	char *text = cell_display(column, value_in(column, row));

	return value_in(column, row) ? with_unit(text, column) : text;
}

char *cell_range(const json_t *column, const json_t *rows)
{
	const json_t *least = NULL;
	const json_t *most = NULL;

	json_each(row, rows) {
		double number = number_in(column, row);

		least = isnan(number) || number_in(column, least) <= number ? least : row;
		most = isnan(number) || number_in(column, most) >= number ? most : row;
	}

	autofree char *from = cell_display(column, value_in(column, least));
	autofree char *to = cell_display(column, value_in(column, most));
	int digits = (int)strlen(from) - unit_is_suffix(column);

	if (!least)
		return NULL;
	return strcmp(from, to) != 0 ? xasprintf("%.*s-%s", digits, from, to) : xstrdup(to);
}

char *column_name(const json_t *column)
{
	return cell_display(NULL, get(column, get(column, "heading") ? "heading" : "key"));
}

char *column_heading(const json_t *column)
{
	return with_unit(column_name(column), column);
}

enum tone tone_of(const char *word)
{
	static const struct {
		const char *word;
		enum tone tone;
	} tones[] = {
		{ "pass", TONE_GOOD },       { "skipped", TONE_DOUBT }, { "warn", TONE_DOUBT },
		{ "unknown", TONE_UNKNOWN }, { "corrupt", TONE_BAD },   { "timeout", TONE_BAD },
		{ "error", TONE_BAD },       { "fail", TONE_BAD },
	};

	for (size_t i = 0; i < ARRAY_SIZE(tones); i++)
		if (!strcmp(word, tones[i].word))
			return tones[i].tone;
	return TONE_NONE;
}

enum tone row_tone(const json_t *row)
{
	enum tone tone = tone_of(get_text(row, get(row, "verdict") ? "verdict" : "status"));

	return tone == TONE_GOOD && get_flag(row, "partial") ? TONE_PARTIAL : tone;
}
