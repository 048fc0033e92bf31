#include "report/table.h"

#include <math.h>

#include "base/alloc.h"

static const char *const roles[] = {
	[ROLE_INFO] = "info",
	[ROLE_PARAMETER] = "parameter",
	[ROLE_METRIC] = "metric",
};

static const char *const directions[] = {
	[BETTER_NEITHER] = NULL,
	[BETTER_HIGHER] = "higher",
	[BETTER_LOWER] = "lower",
};

static const char *const styles[] = {
	[STYLE_PLAIN] = "plain",     [STYLE_SIZE] = "size",   [STYLE_ROUGH_SIZE] = "rough-size",
	[STYLE_OFFSET] = "offset",   [STYLE_BAR] = "bar",     [STYLE_TREE] = "tree",
	[STYLE_COMMAND] = "command", [STYLE_LINES] = "lines",
};

static const char *const layouts[] = {
	[LAYOUT_GRID] = "grid",
	[LAYOUT_RECORDS] = "records",
};

static const char *const kinds[] = {
	[CHART_BARS] = "bars",
	[CHART_LINES] = "lines",
	[CHART_MATRIX] = "matrix",
	[CHART_DISTRIBUTION] = "distribution",
};

static json_t *column_describe(const struct column *column)
{
	json_t *described = json_object();

	put_text(described, "key", column->key);
	put_text(described, "heading", column->heading);
	put_text(described, "unit", column->unit);
	put_text(described, "role", roles[column->role]);
	put_text(described, "better", directions[column->better]);
	put_text(described, "style", styles[column->style]);
	put_integer(described, "decimals", column->decimals);
	return described;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as a table has charts */
static json_t *chart_describe(const struct chart *chart)
{
	if (chart->kind == CHART_NONE)
		return json_null();

	json_t *described = json_object();

	put_text(described, "kind", kinds[chart->kind]);
	put_text(described, "value", chart->value);
	put_text(described, "x", chart->x);
	put_text(described, "y", chart->y);
	put_flag(described, "log_x", chart->log_x);
	put_text(described, "ceiling", chart->ceiling);
	if (chart->next)
		put(described, "next", chart_describe(chart->next));
	return described;
}

json_t *table_describe(const struct table *table)
{
	json_t *described = json_object();
	json_t *columns = json_array();

	for (const struct column *column = table->columns; column->key; column++)
		json_array_append_new(columns, column_describe(column));
	put_text(described, "name", table->name);
	put_text(described, "title", table->title);
	put_text(described, "layout", layouts[table->layout]);
	put(described, "chart", chart_describe(&table->chart));
	if (table->summarised)
		put_flag(described, "summarised", true);
	put(described, "columns", columns);
	put(described, "rows", json_array());
	return described;
}

struct chart table_chart(const json_t *table, size_t index)
{
	const json_t *described = get(table, "chart");

	while (index--)
		described = get(described, "next");

	struct chart chart = {
		.value = get_text(described, "value"),
		.x = get_text(described, "x"),
		.y = get_text(described, "y"),
		.log_x = get_flag(described, "log_x"),
		.ceiling = get_text(described, "ceiling"),
	};

	for (size_t kind = CHART_NONE + 1; kind < ARRAY_SIZE(kinds); kind++)
		if (has_text(described, "kind", kinds[kind]))
			chart.kind = (enum chart_kind)kind;
	return chart;
}

json_t *table_append(json_t *table, const json_t *row)
{
	json_t *whole = json_object();

	json_each(column, get(table, "columns")) {
		const char *key = get_text(column, "key");
		json_t *value = get(row, key);

		put(whole, key, value ? json_incref(value) : json_null());
	}
	json_array_append_new(get(table, "rows"), whole);
	return whole;
}

void row_set_outcome(json_t *row, const struct error *outcome)
{
	put_text(row, "status", status_name(outcome->status));
	put_text(row, "reason", outcome->text);
	put_text(row, "error_source", error_source_name(outcome->source));
	put_count(row, "error_code", outcome->code);
}

struct error row_outcome(const json_t *row)
{
	struct error outcome = { .code = get_integer(row, "error_code") };

	while (outcome.status < STATUS_ERROR &&
	       !has_text(row, "status", status_name(outcome.status)))
		outcome.status++;
	for (enum error_source source = 0; source < SOURCE_COUNT; source++)
		if (has_text(row, "error_source", error_source_name(source)))
			outcome.source = source;
	snprintf(outcome.text, sizeof(outcome.text), "%s", get_text(row, "reason"));
	return outcome;
}

static int compare_indices(const void *left, const void *right)
{
	return (*(const double *)left > *(const double *)right) -
	       (*(const double *)left < *(const double *)right);
}

char *rows_name_gpus(const json_t *rows)
{
	autofree double *gpus = xcalloc(json_array_size(rows), sizeof(*gpus));
	size_t count = 0;
	char *text = NULL;
	size_t size;
	FILE *out = allocated(open_memstream(&text, &size));

	json_each(row, rows)
		if (!isnan(get_number(row, "gpu")))
			gpus[count++] = get_number(row, "gpu");
	qsort(gpus, count, sizeof(*gpus), compare_indices);
	for (size_t first = 0, last = 0; first < count; first = ++last) {
		while (last + 1 < count && gpus[last + 1] <= gpus[last] + 1)
			last++;
		fprintf(out, "%s%g",
			first                       ? ", "
			: gpus[0] < gpus[count - 1] ? "GPUs "
						    : "GPU ",
			gpus[first]);
		if (gpus[last] > gpus[first])
			fprintf(out, "-%g", gpus[last]);
	}
	fclose(out);
	return allocated(text);
}

json_t *row_pick(const json_t *row, const char *const *keys)
{
	json_t *picked = json_object();

	for (; *keys; keys++)
		if (get(row, *keys))
			json_object_set(picked, *keys, get(row, *keys));
	return picked;
}

json_t *rows_group(const json_t *rows, const char *const *keys)
{
	json_auto_t *by_name = json_object();
	json_t *groups = json_array();

	json_each(row, rows) {
		json_auto_t *picked = row_pick(row, keys);
		autofree char *name = allocated(json_dumps(picked, JSON_COMPACT));

		if (!get(by_name, name)) {
			put(by_name, name, json_array());
			json_array_append(groups, get(by_name, name));
		}
		json_array_append(get(by_name, name), row);
	}
	return groups;
}

bool row_is_ok(const json_t *row)
{
	return has_text(row, "status", status_name(STATUS_OK));
}

bool row_has_failed(const json_t *row)
{
	return get(row, "status") && !row_is_ok(row);
}

bool row_is_baseline(const json_t *row)
{
	return has_text(row, "method", "driver");
}
