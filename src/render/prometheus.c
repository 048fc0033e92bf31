/* The format "prometheus": a gauge for each result, in base units, labelled by its parameters. */
#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "render/metrics.h"
#include "render/render.h"
#include "render/rows.h"

static const struct unit {
	const char *symbol;
	const char *word; /* in a column's key */
	const char *base;
	double factor;
} units[] = {
	{ "GB/s", "gbps", "bytes_per_second", 1e9 },
	{ "TFLOP/s", "tflops", "flop_per_second", 1e12 },
	{ "B", "bytes", "bytes", 1 },
	{ "MiB", "mib", "bytes", 0x1p20 },
	{ "bit", "bits", "bytes", 0.125 },
	{ "%", "pct", "ratio", 0.01 },
	{ "% below", "pct", "ratio", 0.01 },
	{ "x", "", "ratio", 1 },
	{ "s", "s", "seconds", 1 },
	{ "ms", "ms", "seconds", 1e-3 },
	{ "us", "us", "seconds", 1e-6 },
	{ "ns", "ns", "seconds", 1e-9 },
	{ "MHz", "mhz", "hertz", 1e6 },
	{ "C", "c", "celsius", 1 },
	{ "W", "w", "watts", 1 },
	{ "", "", "", 1 },
};

static const char *const verdicts[] = { "pass", "warn", "unknown", "fail" };

/* The last of them for a unit that is only a count of something. */
static const struct unit *unit_of(const json_t *column)
{
	const struct unit *unit = units;

	while (*unit->symbol && !has_text(column, "unit", unit->symbol))
		unit++;
	return unit;
}

/* A new set of labels: `labels`, and one more. */
static json_t *labels_with(json_t *labels, const char *name, const char *text)
{
	json_t *more = labels ? json_copy(labels) : json_object();
	json_auto_t *value = json_string_nocheck(text);

	metrics_label(more, name, value);
	return more;
}

/* Every verdict has a series, so that an alert on one of them ends when it goes to zero. */
static void add_verdict(json_t *metrics, const char *name, const char *help, json_t *labels,
			const json_t *judged)
{
	for (size_t i = 0; i < ARRAY_SIZE(verdicts) && get(judged, "verdict"); i++) {
		json_auto_t *all = labels_with(labels, "verdict", verdicts[i]);

		metrics_add(metrics, name, help, all, has_text(judged, "verdict", verdicts[i]));
	}
}

static void add_report(json_t *metrics, const json_t *report)
{
	json_auto_t *labels = json_object();
	double errors = 0;

	json_each(note, get(report, "notes"))
		errors += note_is(note, NOTE_ERROR);
	metrics_label(labels, "version", get(report, "version"));
	metrics_label(labels, "host", get(get(report, "host"), "name"));
	metrics_label(labels, "driver", get(get(report, "host"), "driver"));
	metrics_add(metrics, "report_info", "Where the report was made.", labels, 1);
	metrics_add(metrics, "report_start_time_seconds", "When the run began, since the epoch.",
		    NULL, floor(report_started(report)));
	metrics_add(metrics, "report_complete", "0 if the run was interrupted or gave up.", NULL,
		    !json_is_false(get(report, "complete")));
	metrics_add(metrics, "report_errors", "Errors of the run, rather than of a row.", NULL,
		    errors);
	metrics_add(metrics, "report_gpus", "GPUs in the report.", NULL,
		    (double)json_array_size(get(report, "gpus")));
	add_verdict(metrics, "verdict", "1 for the verdict on the whole report.", NULL, report);
}

static void add_gpu(json_t *metrics, const json_t *gpu)
{
	static const char *const identity[] = { "name", "uuid", "pci", "vbios" };
	json_auto_t *labels = json_object();

	metrics_label(labels, "gpu", get(gpu, "index"));
	add_verdict(metrics, "gpu_verdict", "1 for the verdict on a GPU.", labels, gpu);
	metrics_add(metrics, "gpu_peak_bytes_per_second",
		    "The memory's peak at its clock in the run.", labels,
		    get_number(gpu, "peak_gbps") * 1e9);
	metrics_add(metrics, "gpu_rated_bytes_per_second", "The memory's peak at its rated clock.",
		    labels, get_number(gpu, "rated_gbps") * 1e9);
	metrics_add(metrics, "gpu_memory_clock_hertz", "The memory clock behind the peak.", labels,
		    get_number(gpu, "memory_clock_mhz") * 1e6);
	if (get(gpu, "profile")) {
		json_auto_t *profile = labels_with(labels, "profile", get_text(gpu, "profile"));

		metrics_label(profile, "figures", get(gpu, "profile_figures"));
		metrics_add(metrics, "gpu_profile_info",
			    "The profile behind its limits; the figures are none if the card has "
			    "no profile.",
			    profile, 1);
	}
	for (size_t i = 0; i < ARRAY_SIZE(identity); i++)
		metrics_label(labels, identity[i], get(gpu, identity[i]));
	metrics_add(metrics, "gpu_info", "Which GPU an index stands for.", labels, 1);
}

static void add_result(json_t *metrics, const json_t *table, json_t *labels, const json_t *column,
		       const json_t *row)
{
	const struct unit *unit = unit_of(column);
	autofree char *stem = metrics_name(get_text(column, "key"), unit->word);
	autofree char *name = xasprintf("%.40s_%s_%s", get_text(table, "name"),
					strcmp(stem, unit->base) ? stem : "", unit->base);
	autofree char *help = xasprintf("Column %.100s of the table %.40s in gpusol-report(5).",
					get_text(column, "key"), get_text(table, "name"));

	metrics_add(metrics, name, help, labels, number_in(column, row) * unit->factor);
}

/* Only the state that the row is in: a series for each would be most of the file. */
static void add_state(json_t *metrics, const json_t *table, json_t *labels, const json_t *row,
		      const char *key)
{
	if (!*get_text(row, key))
		return;

	json_auto_t *all = labels_with(labels, key, get_text(row, key));
	autofree char *name = xasprintf("%.40s_%s", get_text(table, "name"), key);
	autofree char *help = xasprintf("1 for the %s of a row of the table %.40s.", key,
					get_text(table, "name"));

	metrics_add(metrics, name, help, all, 1);
}

static void add_row(json_t *metrics, const json_t *table, const json_t *parameters,
		    const json_t *row)
{
	json_auto_t *labels = json_object();

	json_each(column, parameters)
		metrics_label(labels, get_text(column, "key"), value_in(column, row));
	add_state(metrics, table, labels, row, "status");
	add_state(metrics, table, labels, row, "verdict");
	json_each(column, get(table, "columns")) {
		if (!json_is_number(value_in(column, row)) || list_has(parameters, column))
			continue;

		json_auto_t *own = column_for_row(column, row);

		if (has_text(own, "role", "metric") || get(own, "unit"))
			add_result(metrics, table, labels, own, row);
	}
}

static void add_counts(json_t *metrics, const json_t *table)
{
	json_auto_t *labels = labels_with(NULL, "table", get_text(table, "name"));

	for (enum status status = STATUS_OK; status <= STATUS_ERROR; status++) {
		json_auto_t *all = labels_with(labels, "status", status_name(status));
		double count = 0;

		json_each(row, get(table, "rows"))
			count += has_text(row, "status", status_name(status));
		metrics_add(metrics, "rows", "Rows of a table that ended with a status.", all,
			    count);
	}
}

static void render_prometheus(const json_t *report, const struct canvas *canvas)
{
	json_auto_t *metrics = json_object();

	add_report(metrics, report);
	json_each(gpu, get(report, "gpus"))
		add_gpu(metrics, gpu);
	json_each(table, get(report, "tables")) {
		/* An alert must say where to look, even if the table does not call that a
		 * parameter. */
		json_auto_t *parameters = list_where(column, get(table, "columns"),
						     has_text(column, "role", "parameter") ||
							     has_text(column, "key", "host") ||
							     has_text(column, "key", "gpu"));

		if (column_named(table, "status"))
			add_counts(metrics, table);
		json_each(row, get(table, "rows"))
			add_row(metrics, table, parameters, row);
	}
	metrics_write(metrics, canvas->out);
}

const struct format format_prometheus = {
	.name = "prometheus",
	.extension = "prom",
	.render = render_prometheus,
};
