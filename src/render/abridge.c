#include "render/abridge.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "render/rows.h"

static json_t *merged_row(const json_t *table, const json_t *rows)
{
	json_t *merged = json_copy(first_of(rows));
	autofree char *gpus = rows_name_gpus(rows);

	json_each(column, get(table, "columns")) {
		autofree char *range = cell_range(column, rows);

		if (range)
			put_text(merged, get_text(column, "key"), range);
	}
	if (*gpus)
		put_text(merged, "gpu", strchr(gpus, ' ') + 1);
	return merged;
}

json_t *abridge_gpus(const json_t *report, const json_t *table)
{
	json_auto_t *words =
		list_where(column, get(table, "columns"), !has_numbers(column, get(table, "rows")));
	json_auto_t *rows = json_array();
	json_auto_t *merged = json_array();

	json_array_append_new(words, json_pack("{ss}", "key", "likeness"));
	json_each(row, get(table, "rows")) {
		json_t *copy = json_copy(row);
		bool apart = row_tone(row) > TONE_GOOD || isnan(get_number(row, "gpu"));

		put_textf(copy, "likeness", "%zu %s", apart ? row_index + 1 : 0,
			  get_text(report_gpu(report, get_number(row, "gpu")), "name"));
		json_array_append_new(rows, copy);
	}

	json_auto_t *groups = group_rows(words, rows);

	json_each(group, groups)
		json_array_append_new(merged, merged_row(table, group));
	return table_with(table, merged, SIZE_MAX);
}

/* Of a table that is cut to its best rows. */
struct cut {
	const json_t *slowest; /* the least of those rows */
	json_t *failed;        /* a row for each GPU and status that is a fault */
};

static json_t *best_rows(const json_t *table, struct cut *cut, size_t most)
{
	const json_t *value = column_named(table, table_chart(table, 0).value);
	json_auto_t *gpus = group_rows_by(get(table, "rows"), "gpu", "nic");
	json_auto_t *gravest = rows_sorted(get(table, "rows"), NULL);
	json_auto_t *ways = json_object();
	json_auto_t *rows = json_array();

	json_each(own, gpus) {
		json_t *best = NULL;

		json_each(row, own)
			if (!isnan(number_in(value, row)) &&
			    !(number_in(value, best) >= number_in(value, row)))
				best = row;
		if (best && !(number_in(value, cut->slowest) <= number_in(value, best)))
			cut->slowest = best;
		json_array_append(rows, best);
	}
	json_each(row, gravest) {
		size_t count = json_object_size(ways);
		autofree char *way = row_tone(row) == TONE_BAD
					     ? xasprintf("%g %s", get_number(row, "gpu"),
							 get_text(row, "status"))
					     : xstrdup(get_text(row, "reason"));

		if (!row_has_failed(row) || number_for(ways, way, count) < count)
			continue;
		if (row_tone(row) == TONE_BAD)
			json_array_append(cut->failed, row);
		if (count < most || row_tone(row) == TONE_BAD)
			json_array_append(rows, row);
	}

	json_t *copy = table_with(table, rows, SIZE_MAX);

	put_textf(copy, "title", "%s: each %s's best%s", get_text(table, "title"),
		  get(first_of(get(table, "rows")), "gpu") ? "GPU" : "port",
		  json_object_size(ways) ? ", and one of each failure" : "");
	return copy;
}

/* Whether a row or a note stays, beside a table that is cut. */
static bool stays(const struct cut *cut, const json_t *item)
{
	const json_t *gpu = get(item, "gpu");

	return !cut->slowest || !gpu || row_has_failed(item) ||
	       same_value(gpu, get(cut->slowest, "gpu")) ||
	       list_find(row, cut->failed, same_value(get(row, "gpu"), gpu));
}

static json_t *cut_table(const json_t *table, const struct cut *cut, size_t most)
{
	size_t count = 0;
	json_auto_t *rows = list_where(row, get(table, "rows"),
				       stays(cut, row) && (count++ < most || row_has_failed(row)));
	json_t *copy = table_with(table, rows, SIZE_MAX);

	if (count > json_array_size(rows))
		put_textf(copy, "title", "%s: %zu of %zu rows", get_text(table, "title"),
			  json_array_size(rows), count);
	return copy;
}

static bool has_verdict_per_gpu(const json_t *table)
{
	json_auto_t *parameters = parameters_but(table, NULL, NULL);

	return column_named(table, "verdict") && json_array_size(parameters) == 1 &&
	       has_text(first_of(parameters), "key", "gpu");
}

json_t *abridge_report(const json_t *report, size_t most)
{
	json_t *abridged = copy_of(report);
	json_auto_t *failed = json_array();
	json_auto_t *best = NULL;
	struct cut cut = { .failed = failed };
	const json_t *long_table = NULL;
	bool lacks = false;

	json_each(table, get(report, "tables"))
		if (get_flag(table, "summarised") && json_array_size(get(table, "rows")) > most)
			long_table = table;
	if (long_table)
		best = best_rows(long_table, &cut, most);
	put(abridged, "tables", json_array());
	json_each(table, get(report, "tables")) {
		json_t *shown = get_flag(table, "folded")    ? NULL
				: table == long_table        ? json_incref(best)
				: long_table                 ? cut_table(table, &cut, most)
				: has_verdict_per_gpu(table) ? abridge_gpus(report, table)
							     : json_incref(table);

		lacks |= json_array_size(get(shown, "rows")) < json_array_size(get(table, "rows"));
		json_array_append_new(get(abridged, "tables"), shown);
	}
	put(abridged, "notes",
	    list_where(note, get(report, "notes"),
		       !note_is(note, NOTE_SUMMARY) || stays(&cut, note)));
	if (get(cut.slowest, "gpu") && json_array_size(get(report, "gpus")) > 1)
		report_note(
			abridged, NULL, NOTE_REMARK,
			"This sums up GPU %g, whose best is the lowest. --details prints every GPU "
			"and row.",
			get_number(cut.slowest, "gpu"));
	else if (lacks && !report_found_no_gpu(report))
		report_note(abridged, NULL, NOTE_REMARK, "--details prints every row.");
	return abridged;
}
