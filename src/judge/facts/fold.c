/* From the readings in several rows to one fact. */
#include <math.h>

#include "base/alloc.h"
#include "judge/facts/decoder.h"

#define FACT_ORIGIN(name, from, text, how) [FACT_##name] = { text, ROWS_##from, FOLD_##how },

static const struct origin {
	const char *key;
	enum rows rows;
	enum fold fold;
} origins[FACT_COUNT] = { FACTS(FACT_ORIGIN) };

const char *fact_key(enum fact_id id)
{
	return origins[id].key;
}

enum rows fact_rows(enum fact_id id)
{
	return origins[id].rows;
}

/* How many rows of a kind a run that finishes leaves. A check has two rounds. */
static size_t expected_rows(const struct run *run, enum rows rows)
{
	if (rows == ROWS_ENTRY)
		return 1;
	if (rows == ROWS_REST)
		return run->kind & RUN_CHECK ? 3 : run->kind == RUN_MEMORY ? 2 : 0;
	if (!(run->kind & RUN_CHECK) || rows == ROWS_UPLOAD_TOGETHER || rows == ROWS_BURN_IN)
		return 0;
	return rows == ROWS_ALONE ? 3 : 2;
}

/* A flag is 0 or 1. Nothing that is read can be negative. */
static double reading_in(const json_t *row, const char *key)
{
	const json_t *value = get(row, key);

	if (json_is_boolean(value))
		return json_is_true(value);
	return json_is_number(value) && json_number_value(value) >= 0 ? json_number_value(value)
								      : NAN;
}

static void add_reading(struct fact *fact, double *first, enum fold fold, double reading)
{
	double previous = fact->readings ? fact->latest : reading;

	*first = fact->readings ? *first : reading;
	if (fold == FOLD_BEST || fold == FOLD_RATE)
		fact->value = fmax(previous, reading);
	else if (fold == FOLD_LAST)
		fact->value = reading;
	else if (fold == FOLD_RISE)
		fact->value = fmax(reading - *first, fact->value);
	else if (fold == FOLD_SUSTAINED)
		fact->value = fmax((previous + reading) / 2, fact->readings > 1 ? fact->value : 0);
	else if (fold == FOLD_SAG)
		fact->value =
			fmin((previous + reading) / 2, fact->readings > 1 ? fact->value : INFINITY);
	else if (fold == FOLD_LEAST && fact->readings)
		fact->value = fmin(fact->value, reading);
	else
		fact->value = fmax(fact->value, reading);
	fact->latest = reading;
	fact->readings++;
	fact->state = FACT_KNOWN;
}

struct fact fold_rate(struct row_list rows, const char *key, size_t expected)
{
	struct fact fact = { 0 };
	double first = 0;

	for (size_t i = 0; i < rows.count; i++) {
		double gbps = reading_in(rows.items[i], key);
		double bytes = reading_in(rows.items[i], "bytes");

		if (!row_is_ok(rows.items[i]) || !(gbps > 0) || !(bytes >= fact.bytes))
			continue;
		if (bytes > fact.bytes)
			fact = (struct fact){ .bytes = bytes };
		add_reading(&fact, &first, expected ? FOLD_RATE : FOLD_MOST, gbps);
	}
	fact.latest = expected ? fact.latest : fact.value;
	fact.partial = expected && (fact.readings < expected || fact.readings < rows.count);
	if (!rows.count && !expected)
		fact.state = FACT_ABSENT;
	return fact;
}

static struct fact fold_readings(const struct decoder *decoder, size_t place,
				 const struct origin *origin)
{
	struct row_list rows = decoder->rows[place][origin->rows];
	size_t expected = expected_rows(decoder->run, origin->rows);
	double before = reading_in(decoder->rows[place][ROWS_ENTRY].items[0], origin->key);
	struct fact fact = { 0 };
	size_t lacking = 0;
	double first = 0;

	for (size_t i = 0; i < rows.count; i++) {
		double reading = reading_in(rows.items[i], origin->key);

		if (!isnan(reading))
			add_reading(&fact, &first, origin->fold, reading);
		else
			lacking += has_word(rows.items[i], "absent", origin->key);
	}
	fact.partial = fact.readings < expected || fact.readings < rows.count;
	if (origin->fold == FOLD_EVER && !isnan(before))
		add_reading(&fact, &first, origin->fold, before);
	if (origin->fold != FOLD_BEST)
		fact.latest = fact.value;
	if (fact.readings)
		return fact;
	if (lacking == rows.count && (lacking || !expected))
		return (struct fact){ .state = FACT_ABSENT };
	return (struct fact){ .state = (unsigned char)state_without(decoder, origin->key) };
}

void fold_facts(const struct decoder *decoder, size_t place)
{
	for (enum fact_id id = FACT_NONE + 1; id < FACT_COUNT; id++) {
		const struct origin *origin = &origins[id];
		struct fact *fact = &decoder->run->gpus[place].facts[id];

		if (origin->fold == FOLD_RATE)
			*fact = fold_rate(decoder->rows[place][origin->rows], origin->key,
					  expected_rows(decoder->run, origin->rows));
		else if (origin->rows != ROWS_DERIVED)
			*fact = fold_readings(decoder, place, origin);
	}
}
