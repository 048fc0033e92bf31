#include "render/picture/figure.h"

#include "base/alloc.h"
#include "render/picture/plot.h"

#define REASON_LIMIT 12

static void (*const plotters[])(const struct plot *plot) = {
	[CHART_BARS] = plot_bars,
	[CHART_LINES] = plot_lines,
	[CHART_MATRIX] = plot_matrices,
	[CHART_DISTRIBUTION] = plot_distributions,
};

/* A table that says nothing of a chart, not even null, gets bars of any percentage. */
static struct chart chart_of(const json_t *table, size_t index)
{
	const json_t *bar =
		list_find(column, get(table, "columns"), has_text(column, "style", "bar"));

	if (index || json_object_get(table, "chart") || !bar)
		return table_chart(table, index);
	return (struct chart){ CHART_BARS, get_text(bar, "key"), .x = "", .y = "", .ceiling = "" };
}

static bool can_draw(const json_t *table, struct chart chart)
{
	const json_t *rows = get(table, "rows");

	return chart.kind != CHART_NONE && has_numbers(column_named(table, chart.value), rows) &&
	       (chart.kind != CHART_LINES || column_named(table, chart.x));
}

bool figure_exists(const json_t *table)
{
	for (size_t i = 0; i < CHART_LIMIT; i++)
		if (can_draw(table, chart_of(table, i)))
			return true;
	return false;
}

static void paint_failures(struct picture *picture, const json_t *table)
{
	json_auto_t *telling = parameters_varying(table, NULL, NULL, get(table, "rows"));
	json_auto_t *failed = rows_failed(get(table, "rows"), true);
	json_auto_t *groups = group_rows_by(failed, "status", "reason");

	json_each(group, groups) {
		if (group_index == REASON_LIMIT) {
			paint_paragraph(picture, "bad",
					xasprintf("Rows failed for %zu more reasons.",
						  json_array_size(groups) - REASON_LIMIT));
			return;
		}

		const json_t *row = first_of(group);
		size_t count = json_array_size(group);
		autofree char *status = cell_display(NULL, get(row, "status"));
		autofree char *reason = cell_display(NULL, get(row, "reason"));
		autofree char *which =
			count > 1 ? xasprintf("%zu rows", count) : group_label(telling, row);

		paint_paragraph(picture, tone_style(tone_of(status)),
				xasprintf("%s (%s): %s", status, *which ? which : "1 row", reason));
	}
}

void figure_paint(struct picture *picture, const json_t *report, const json_t *table)
{
	json_auto_t *shown = columns_shown(table);

	for (size_t i = 0; i < CHART_LIMIT; i++) {
		struct chart chart = chart_of(table, i);
		struct plot plot = {
			.picture = picture,
			.report = report,
			.table = table,
			.rows = get(table, "rows"),
			.shown = shown,
			.chart = chart,
			.value = column_named(table, chart.value),
			.x = column_named(table, chart.x),
			.y = column_named(table, chart.y),
			.gpu = column_named(table, "gpu"),
		};

		if (can_draw(table, chart))
			plotters[chart.kind](&plot);
	}
	paint_failures(picture, table);
}
