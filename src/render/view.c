#include "render/view.h"

#include <inttypes.h>
#include <string.h>

#include "base/alloc.h"
#include "render/cell.h"

static bool is_status(const json_t *column)
{
	return has_text(column, "key", "status");
}

/* Whether no row has anything to say in this column. */
static bool is_silent(const json_t *column, const json_t *rows)
{
	json_each(row, rows) {
		const json_t *value = get(row, get_text(column, "key"));
		bool nothing = !value || json_is_false(value) ||
			       (is_status(column) && row_is_ok(row)) ||
			       (has_text(column, "style", "offset") &&
				get_number(row, get_text(column, "key")) == 0);

		if (!nothing)
			return false;
	}
	return true;
}

static bool is_shared(const json_t *column, const json_t *rows)
{
	const char *key = get_text(column, "key");

	json_each(row, rows)
		if (!same_value(get(row, key), get(json_array_get(rows, 0), key)))
			return false;
	return has_text(column, "role", "parameter");
}

char *view_name(const json_t *column)
{
	return cell_display(NULL, get(column, get(column, "heading") ? "heading" : "key"));
}

char *view_heading(const json_t *column)
{
	autofree char *heading = view_name(column);
	autofree char *unit = cell_display(NULL, get(column, "unit"));

	return *cell_unit(column) ? xasprintf("%s %s", heading, unit) : xstrdup(heading);
}

char *view_quantity(const json_t *column, const json_t *row)
{
	const json_t *value = get(row, get_text(column, "key"));
	autofree char *text = cell_display(column, value);
	autofree char *unit = cell_display(NULL, get(column, "unit"));

	return value && *cell_unit(column) ? xasprintf("%s %s", text, unit) : xstrdup(text);
}

static char *add_shared(char *shared, const json_t *column, const json_t *row)
{
	autofree char *before = shared;
	autofree char *heading = view_name(column);
	autofree char *quantity = view_quantity(column, row);

	return xasprintf("%s%s%s %s", before ? before : "", before ? ", " : "", heading, quantity);
}

static void number_reasons(struct view *view, const json_t *rows)
{
	json_each(row, rows) {
		const char *reason = get_text(row, "reason");

		if (*reason && !get(view->numbers, reason)) {
			json_array_append(view->reasons, get(row, "reason"));
			put_integer(view->numbers, reason, json_array_size(view->reasons));
		}
	}
}

struct view view_of(const json_t *table)
{
	struct view view = { .columns = json_array(),
			     .reasons = json_array(),
			     .numbers = json_object() };
	const json_t *rows = get(table, "rows");
	bool records = has_text(table, "layout", "records");

	view.title = cell_display(NULL, get(table, get(table, "title") ? "title" : "name"));
	json_each(column, get(table, "columns")) {
		if (!get(column, "heading"))
			continue;
		if (records ? is_status(column) && is_silent(column, rows)
			    : is_silent(column, rows))
			continue;
		if (!records && is_shared(column, rows))
			view.shared = add_shared(view.shared, column, json_array_get(rows, 0));
		else
			json_array_append(view.columns, column);
	}
	number_reasons(&view, rows);
	return view;
}

void view_free(struct view *view)
{
	free(view->title);
	free(view->shared);
	json_decref(view->columns);
	json_decref(view->reasons);
	json_decref(view->numbers);
}

char *view_status(const struct view *view, const json_t *row)
{
	autofree char *text = cell_display(NULL, get(row, "status"));
	uint64_t number = get_integer(view->numbers, get_text(row, "reason"));

	return number ? xasprintf("%s [%" PRIu64 "]", text, number) : xstrdup(text);
}

char *view_cell(const struct view *view, const json_t *column, const json_t *row)
{
	return is_status(column) ? view_status(view, row)
				 : cell_display(column, get(row, get_text(column, "key")));
}

char *view_field(const struct view *view, const json_t *column, const json_t *row)
{
	return *cell_unit(column) ? view_quantity(column, row) : view_cell(view, column, row);
}

enum tone tone_of(const char *word)
{
	static const struct {
		const char *word;
		enum tone tone;
	} tones[] = {
		{ "pass", TONE_GOOD },     { "skipped", TONE_DOUBT }, { "warn", TONE_DOUBT },
		{ "unknown", TONE_DOUBT }, { "corrupt", TONE_BAD },   { "timeout", TONE_BAD },
		{ "error", TONE_BAD },     { "fail", TONE_BAD },
	};

	for (size_t i = 0; i < ARRAY_SIZE(tones); i++)
		if (!strcmp(word, tones[i].word))
			return tones[i].tone;
	return TONE_NONE;
}
