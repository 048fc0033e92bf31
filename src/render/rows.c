#include "render/rows.h"

#include <ctype.h>
#include <math.h>

#include "base/alloc.h"

bool list_has(const json_t *list, const json_t *wanted)
{
	return list_find(item, list, item == wanted);
}

json_t *column_named(const json_t *table, const char *key)
{
	return list_find(column, get(table, "columns"), has_text(column, "key", key));
}

bool has_numbers(const json_t *column, const json_t *rows)
{
	return list_find(row, rows, json_is_number(value_in(column, row)));
}

json_t *parameters_but(const json_t *table, const json_t *x, const json_t *y)
{
	return list_where(column, get(table, "columns"),
			  has_text(column, "role", "parameter") && column != x && column != y);
}

static bool varies(const json_t *column, const json_t *rows)
{
	return list_find(row, rows,
			 !same_value(value_in(column, row), value_in(column, first_of(rows))));
}

json_t *columns_varying(const json_t *columns, const json_t *rows)
{
	return list_where(column, columns, varies(column, rows));
}

json_t *parameters_varying(const json_t *table, const json_t *x, const json_t *y,
			   const json_t *rows)
{
	json_auto_t *parameters = parameters_but(table, x, y);

	return columns_varying(parameters, rows);
}

static bool says_something(const json_t *column, const json_t *row)
{
	const json_t *value = value_in(column, row);

	return value && !json_is_false(value) &&
	       !(has_text(column, "key", "status") && row_is_ok(row)) &&
	       !(has_text(column, "style", "offset") && number_in(column, row) == 0);
}

static json_t *columns_for_people(const json_t *table, bool shared)
{
	const json_t *rows = get(table, "rows");
	bool records = has_text(table, "layout", "records");
	json_t *columns = json_array();

	json_each(column, get(table, "columns")) {
		bool kept = records && !has_text(column, "key", "status");

		if (get(column, "heading") &&
		    (kept || list_find(row, rows, says_something(column, row))) &&
		    shared == (!records && has_text(column, "role", "parameter") &&
			       !varies(column, rows)))
			json_array_append(columns, column);
	}
	return columns;
}

json_t *columns_shown(const json_t *table)
{
	return columns_for_people(table, false);
}

char *columns_shared(const json_t *table)
{
	json_auto_t *columns = columns_for_people(table, true);
	char *text = NULL;

	json_each(column, columns) {
		autofree char *name = column_name(column);
		autofree char *quantity = cell_quantity(column, first_of(get(table, "rows")));

		text_add(&text, ", ", "%s %s", name, quantity);
	}
	return text;
}

json_t *rows_failed(const json_t *rows, bool failed)
{
	return list_where(row, rows, row_has_failed(row) == failed);
}

struct ranked {
	double rank;
	size_t index;
};

static int compare_places(const void *left, const void *right)
{
	const struct ranked *a = left;
	const struct ranked *b = right;

	if (a->rank != b->rank)
		return a->rank < b->rank ? -1 : 1;
	return (a->index > b->index) - (a->index < b->index);
}

json_t *rows_sorted(const json_t *rows, const json_t *column)
{
	autofree struct ranked *places = xcalloc(json_array_size(rows), sizeof(*places));
	json_t *sorted = json_array();

	json_each(row, rows)
		places[row_index] = (struct ranked){
			.rank = column ? fmin(number_in(column, row), INFINITY)
				       : -(double)row_tone(row),
			.index = row_index,
		};
	qsort(places, json_array_size(rows), sizeof(*places), compare_places);
	for (size_t i = 0; i < json_array_size(rows); i++)
		json_array_append(sorted, json_array_get(rows, places[i].index));
	return sorted;
}

char *table_title(const json_t *table)
{
	return cell_display(NULL, get(table, get(table, "title") ? "title" : "name"));
}

json_t *copy_of(const json_t *object)
{
	json_auto_t *reference = json_pack("O", object);

	return json_copy(reference);
}

json_t *table_with(const json_t *table, const json_t *rows, size_t most)
{
	json_t *copy = copy_of(table);

	put(copy, "rows", json_array());
	for (size_t i = 0; i < most && i < json_array_size(rows); i++)
		json_array_append(get(copy, "rows"), json_array_get(rows, i));
	return copy;
}

json_t *group_rows(const json_t *columns, const json_t *rows)
{
	json_auto_t *by_key = json_object();
	json_t *groups = json_array();

	json_each(row, rows) {
		autofree char *key = xstrdup("");

		json_each(column, columns) {
			autofree char *text = cell_exact(value_in(column, row));

			text_add(&key, "", "%s\n", text);
		}
		if (!get(by_key, key)) {
			json_object_set_new_nocheck(by_key, key, json_array());
			json_array_append(groups, get(by_key, key));
		}
		json_array_append(get(by_key, key), row);
	}
	return groups;
}

json_t *group_rows_by(const json_t *rows, const char *key, const char *second)
{
	json_auto_t *columns = json_pack("[{ss}{ss}]", "key", key, "key", second ? second : key);

	return group_rows(columns, rows);
}

/* A word speaks for itself, a flag is its heading, and a number needs both. */
char *group_label(const json_t *columns, const json_t *row)
{
	char *label = xstrdup("");

	json_each(column, columns) {
		const json_t *value = value_in(column, row);
		autofree char *name = column_name(column);
		autofree char *quantity = cell_quantity(column, row);

		if (!value || json_is_false(value) || !*quantity)
			continue;
		if (json_is_true(value) && *name && islower((unsigned char)name[1]))
			name[0] = (char)tolower((unsigned char)name[0]);
		if (json_is_true(value) || json_is_string(value))
			text_take(&label, ", ", xstrdup(json_is_true(value) ? name : quantity));
		else
			text_add(&label, ", ", "%s %s", name, quantity);
	}
	return label;
}
