#include "judge/facts/rows.h"

#define NO_NUMBER(key) .key = NAN,
#define NO_TEXT(key) .key = "",

const struct row no_row = { ROW_NUMBERS(NO_NUMBER) ROW_TEXTS(NO_TEXT).status = STATUS_SKIPPED };

static double number_in(const json_t *row, const char *key)
{
	return json_is_boolean(get(row, key)) ? get_flag(row, key) : get_number(row, key);
}

#define READ_NUMBER(key) .key = number_in(row, #key),
#define READ_TEXT(key) .key = get_text(row, #key),
#define READ_FLAG(key) .key = get_flag(row, #key),

struct row_set rows_decode(const json_t *rows, double gpu)
{
	struct row_set set = { 0 };

	json_each(row, rows) {
		if (!isnan(gpu) && get_number(row, "gpu") != gpu)
			continue;
		array_append(set.items, set.count,
			     ((struct row){ .json = row,
					    .status = row_outcome(row).status,
					    .ok = row_is_ok(row),
					    ROW_NUMBERS(READ_NUMBER) ROW_TEXTS(READ_TEXT)
						    ROW_FLAGS(READ_FLAG) }));
	}
	return set;
}

void row_set_free(struct row_set *set)
{
	free(set->items);
}
