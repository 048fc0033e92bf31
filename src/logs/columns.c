#include "logs/columns.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* The first heading that the words spell at `at`, other than those in `used`. */
static const struct heading *heading_at(const struct log_format *format, const struct words *words,
					size_t at, uint32_t used, size_t *length)
{
	for (size_t i = 0; format->headings[i].name; i++) {
		*length = used >> i & 1 ? 0 : words_spell(words, at, format->headings[i].name);
		if (*length)
			return &format->headings[i];
	}
	return NULL;
}

/* The words of a heading that is not listed. It ends with its unit, or at a gap. */
static size_t unknown_length(const struct log_format *format, const struct words *words, size_t at)
{
	size_t end = at + 1;

	while (format->is_spaced && end < words->count && !words->items[end].after_gap &&
	       !strchr(words->items[end - 1].text, ')'))
		end++;
	return end - at;
}

static size_t first_column(const struct log_format *format, const struct words *words)
{
	size_t at = 0;

	for (size_t length; at < words->count; at++) {
		const struct heading *heading = heading_at(format, words, at, 0, &length);

		if (heading && heading->is_first)
			break;
	}
	return at;
}

bool columns_find(struct columns *columns, const struct log_format *format,
		  const struct words *words)
{
	struct columns found = { .format = format, .prefix = first_column(format, words) };
	bool has[FIELD_COUNT] = { false };
	uint32_t used = 0;

	for (size_t at = found.prefix, length; at < words->count; at += length, found.count++) {
		const struct heading *heading = heading_at(format, words, at, used, &length);

		if (format->blank && words_spell(words, at, format->blank))
			found.blank = found.count;
		if (!heading) {
			length = unknown_length(format, words, at);
			continue;
		}
		used |= 1U << (heading - format->headings);
		if (has[heading->field] && heading->field != FIELD_WRONG &&
		    heading->field != FIELD_NONE)
			continue;
		has[heading->field] = true;
		found.headings[found.count] = heading;
		found.unit = heading->unit ? heading->unit : found.unit;
	}
	if (!found.unit || !(has[FIELD_BYTES] || has[FIELD_MESSAGE_RATE]))
		return false;
	*columns = found;
	return true;
}

bool columns_end_at(const struct columns *columns, const struct words *words)
{
	size_t length;
	const struct heading *heading =
		heading_at(columns->format, words, columns->prefix, 0, &length);
	bool has_unit = false;

	for (size_t i = columns->prefix; heading && i < words->count; i++) {
		if (!isnan(words_number(words, i)))
			return false;
		has_unit |= strpbrk(words->items[i].text, "(/") != NULL;
	}
	return has_unit && heading->is_first;
}

struct interval {
	double low;
	double high;
};

/* The multiple of the largest power of 2 or of 10 that the range has. */
static double roundest(struct interval range)
{
	double best = round((range.low + range.high) / 2);
	double largest = 1;

	for (unsigned base = 2; base <= 10; base += 8) {
		for (uint64_t power = base; power <= SIZE_LIMIT; power *= base) {
			const double step = (double)power;
			const double multiple = ceil(range.low / step) * step;

			if (multiple > range.high)
				break;
			best = step > largest ? multiple : best;
			largest = fmax(step, largest);
		}
	}
	return best;
}

/* The size of a message, as far as the printed digits of ucx_perftest tell it. */
static double message_bytes(const double *values, double stated)
{
	const struct interval rate = { values[FIELD_RATE] - 0.005 * MIB,
				       values[FIELD_RATE] + 0.005 * MIB };
	const double messages = values[FIELD_MESSAGE_RATE];
	const double seconds = values[FIELD_MESSAGE_TIME] / 1e6;
	const struct interval timed = { rate.low * (seconds - 0.5e-9),
					rate.high * (seconds + 0.5e-9) };
	struct interval size = { rate.low / (messages + 0.5), rate.high / fmax(messages - 0.5, 0) };

	/* The time is of one thread, or of half a round trip, and then says something else. */
	if (timed.low <= size.high && timed.high >= size.low)
		size = (struct interval){ fmax(size.low, timed.low), fmin(size.high, timed.high) };
	return stated >= size.low && stated <= size.high ? stated : roundest(size);
}

static bool is_whole(double number, double most)
{
	return number == floor(number) && number <= most;
}

/*
 * Whether the printed rates can be those of the size and the time. Some collectives leave a rank's
 * own share out of algbw, which is at most half, and none has a busbw of more than twice its algbw.
 */
static bool rates_agree(const double *values, double gbps)
{
	const double rounding = 0.005 + 0.01 * gbps;
	const double printed = values[FIELD_RATE] / 1e9;

	return !(printed > gbps + rounding || printed < gbps / 2 - rounding ||
		 values[FIELD_BUS_RATE] / 1e9 > 2 * (gbps + rounding));
}

static enum row_kind make_row(double *values, double stated_bytes, struct log_row *row)
{
	if (isnan(values[FIELD_BYTES]) && values[FIELD_RATE] > 0)
		values[FIELD_BYTES] = message_bytes(values, stated_bytes);

	const bool is_timed = !isnan(values[FIELD_MICROSECONDS]);

	if (values[FIELD_BYTES] == 0 || values[is_timed ? FIELD_MICROSECONDS : FIELD_RATE] == 0)
		return ROW_ZERO;

	const double batch = isnan(values[FIELD_BATCH]) ? 0 : values[FIELD_BATCH];
	const double gbps = is_timed ? values[FIELD_BYTES] / values[FIELD_MICROSECONDS] / 1e3
				     : values[FIELD_RATE] / 1e9;

	if (!is_whole(values[FIELD_BYTES], (double)SIZE_LIMIT) || !is_whole(batch, BATCH_LIMIT) ||
	    !(gbps >= LEAST_GBPS && gbps <= MOST_GBPS) || !rates_agree(values, gbps))
		return ROW_SPOILED;
	row->figure = (struct figure){ .bytes = (uint64_t)values[FIELD_BYTES],
				       .batch = (unsigned)batch,
				       .gbps = gbps };
	row->bus_gbps = values[FIELD_BUS_RATE] / 1e9;
	return ROW_MEASURED;
}

static bool starts_with_digit(const struct words *words, size_t at)
{
	return at < words->count && isdigit((unsigned char)*words->items[at].text);
}

/* What follows other output that has broken into a row is the end of that row. */
static bool ends_with_wrong_data(const struct columns *columns, const struct words *words)
{
	bool wrong = false;

	for (size_t i = 0; words->count < columns->count && i < words->count; i++) {
		const struct heading *heading =
			columns->headings[columns->count - words->count + i];

		if (!heading || heading->field == FIELD_WORD ||
		    (!i && heading->field == FIELD_WRONG) ||
		    (heading->field != FIELD_WRONG && isnan(words_number(words, i))))
			return false;
		wrong |= heading->field == FIELD_WRONG && words_number(words, i) > 0;
	}
	return wrong && words->count % 4 == 0;
}

enum row_kind columns_read(const struct columns *columns, struct words *words, double stated_bytes,
			   struct log_row *row)
{
	const struct log_format *format = columns->format;
	double values[FIELD_COUNT];

	*row = (struct log_row){ 0 };
	if (words->count <= columns->prefix)
		return ROW_NONE;
	words_splice(words, 0, columns->prefix, 0, NULL);
	if (format->mend)
		format->mend(words);
	if (!starts_with_digit(words, 1) || words->items[1].after_colon ||
	    isnan(words_number(words, 0)))
		return ROW_NONE;
	row->has_wrong_data = ends_with_wrong_data(columns, words);
	if (columns->blank && words->count > columns->blank &&
	    !isalpha((unsigned char)*words->items[columns->blank].text))
		words_splice(words, columns->blank, 0, 1, "");
	if (words->count < columns->count || (words->count > columns->count && !format->is_ragged))
		return ROW_SPOILED;

	for (size_t i = 0; i < FIELD_COUNT; i++)
		values[i] = NAN;
	for (size_t i = 0; i < columns->count; i++) {
		const struct heading *heading = columns->headings[i];

		if (!heading)
			continue;
		/* A message that starts with "host:pid:thread" has broken into the row. */
		if (i + 1 < words->count && words->items[i + 1].after_colon)
			return ROW_SPOILED;

		const double number = words_number(words, i);

		if (heading->field == FIELD_WRONG)
			row->has_wrong_data |= number > 0 || words_spell(words, i, "Fail");
		else if (isnan(number) != (heading->field == FIELD_WORD))
			return ROW_SPOILED;
		values[heading->field] = heading->bytes > 0 ? number * heading->bytes : number;
	}
	return make_row(values, stated_bytes, row);
}
