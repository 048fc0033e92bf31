#include "render/group.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "render/cell.h"
#include "render/view.h"

json_t *value_in(const json_t *column, const json_t *row)
{
	return column ? get(row, get_text(column, "key")) : NULL;
}

double number_in(const json_t *column, const json_t *row)
{
	return get_number(column ? row : NULL, get_text(column, "key"));
}

bool has_numbers(const json_t *column, const json_t *rows)
{
	json_each(row, rows)
		if (json_is_number(value_in(column, row)))
			return true;
	return false;
}

json_t *column_for_row(json_t *column, const json_t *row)
{
	if (get(column, "unit") || !get_integer(column, "decimals") || !get(row, "unit"))
		return json_incref(column);

	json_t *copy = json_copy(column);

	json_object_set(copy, "unit", get(row, "unit"));
	return copy;
}

bool any_failed(const json_t *rows)
{
	json_each(row, rows)
		if (row_has_failed(row))
			return true;
	return false;
}

bool list_has(const json_t *list, const json_t *wanted)
{
	json_each(item, list)
		if (item == wanted)
			return true;
	return false;
}

json_t *column_named(const json_t *table, const char *key)
{
	json_each(column, get(table, "columns"))
		if (has_text(column, "key", key))
			return column;
	return NULL;
}

json_t *parameters_but(const json_t *table, const json_t *x, const json_t *y)
{
	json_t *parameters = json_array();

	json_each(column, get(table, "columns"))
		if (has_text(column, "role", "parameter") && column != x && column != y)
			json_array_append(parameters, column);
	return parameters;
}

static bool varies(const json_t *column, const json_t *rows)
{
	json_each(row, rows)
		if (!same_value(value_in(column, row), value_in(column, json_array_get(rows, 0))))
			return true;
	return false;
}

json_t *columns_varying(const json_t *columns, const json_t *rows)
{
	json_t *varying = json_array();

	json_each(column, columns)
		if (varies(column, rows))
			json_array_append(varying, column);
	return varying;
}

char *group_key(const json_t *columns, const json_t *row)
{
	char *key = NULL;
	size_t size;
	FILE *out = allocated(open_memstream(&key, &size));

	json_each(column, columns) {
		autofree char *text = cell_exact(value_in(column, row));

		fprintf(out, "%s\n", text);
	}
	fclose(out);
	return allocated(key);
}

json_t *group_rows(const json_t *columns, const json_t *rows)
{
	json_auto_t *by_key = json_object();
	json_t *groups = json_array();

	json_each(row, rows) {
		autofree char *key = group_key(columns, row);

		if (!get(by_key, key)) {
			json_object_set_new_nocheck(by_key, key, json_array());
			json_array_append(groups, get(by_key, key));
		}
		json_array_append(get(by_key, key), row);
	}
	return groups;
}

json_t *group_rows_by(json_t *column, const json_t *rows)
{
	json_auto_t *columns = json_array();

	json_array_append(columns, column);
	return group_rows(columns, rows);
}

char *phrase_add(char *list, char *phrase)
{
	autofree char *before = list;
	autofree char *added = phrase;

	return xasprintf("%s%s%s", before ? before : "", before && *before && *added ? ", " : "",
			 added);
}

/* A word speaks for itself, a flag is its heading, and a number needs both. */
static char *phrase_of(const json_t *column, const json_t *row)
{
	const json_t *value = value_in(column, row);
	autofree char *name = view_name(column);
	autofree char *quantity = view_quantity(column, row);

	if (!value || json_is_false(value) || !*quantity)
		return xstrdup("");
	if (json_is_true(value) && *name && islower((unsigned char)name[1]))
		name[0] = (char)tolower((unsigned char)name[0]);
	if (json_is_true(value))
		return xstrdup(name);
	if (json_is_string(value))
		return xstrdup(quantity);
	return xasprintf("%s %s", name, quantity);
}

char *group_label(const json_t *columns, const json_t *row)
{
	char *label = xstrdup("");

	json_each(column, columns)
		label = phrase_add(label, phrase_of(column, row));
	return label;
}
