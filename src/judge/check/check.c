#include "judge/check/check.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "judge/check/check_summary.h"
#include "judge/check/criteria.h"
#include "judge/check/record.h"
#include "judge/check/repeat.h"
#include "judge/facts/decode.h"
#include "judge/rules/busy.h"

/* clang-format off */
#define COLUMN_ITEM { .key = "item", .heading = "Item", .role = ROLE_PARAMETER }
#define COLUMN_SHARE(name, title) { .key = (name), .heading = (title), .unit = "%", .decimals = 1 }
/* clang-format on */

static const struct table check_table = {
	.name = "check",
	.title = "Each item against its limit",
	.columns =
		(const struct column[]){
			COLUMN_GPU,
			COLUMN_ITEM,
			{ .key = "verdict", .heading = "Verdict" },
			{ .key = "value", .heading = "Value", .decimals = 1 },
			{ .key = "limit", .heading = "Limit", .decimals = 1 },
			{ .key = "unit", .heading = "Unit" },
			{ .key = "uncalibrated", .heading = "Uncalibrated" },
			{ .key = "finding" },
			{ .key = "cause", .heading = "Cause" },
			{ .key = "evidence" },
			{ .key = "advice" },
			{ .key = "repeat" },
			{ .key = "bound" },
			{ .key = "meaning" },
			{ 0 },
		},
};

static const struct table overview_table = {
	.name = "overview",
	.title = "Overview",
	.columns =
		(const struct column[]){
			COLUMN_GPU,
			{ .key = "verdict", .heading = "Verdict" },
			COLUMN_SHARE("copy_pct", "Copy"),
			COLUMN_SHARE("read_pct", "Read"),
			COLUMN_SHARE("write_pct", "Write"),
			{ .key = "link", .heading = "Link" },
			{ .key = "upload_gbps", .heading = "Up", .unit = "GB/s", .decimals = 1 },
			{ .key = "download_gbps",
			  .heading = "Down",
			  .unit = "GB/s",
			  .decimals = 1 },
			{ .key = "verified_bytes",
			  .heading = "Verified",
			  .unit = "B",
			  .style = STYLE_ROUGH_SIZE },
			{ .key = "cause", .heading = "Cause" },
			{ .key = "profile" },
			{ 0 },
		},
};

static const struct table not_judged_table = {
	.name = "not_judged",
	.title = "Not judged",
	.columns =
		(const struct column[]){
			COLUMN_GPU, COLUMN_ITEM, { .key = "reason", .heading = "Because" }, { 0 } },
};

/* The verdicts come first, for formats that show the tables in order. */
static void start_afresh(json_t *report)
{
	json_auto_t *earlier = json_incref(get(report, "tables"));
	json_t *notes = json_array();

	put(report, "tables", json_array());
	report_table(report, &check_table);
	report_table(report, &overview_table);
	json_each(table, earlier)
		if (!has_text(table, "name", check_table.name) &&
		    !has_text(table, "name", overview_table.name) &&
		    !has_text(table, "name", not_judged_table.name) &&
		    !has_text(table, "name", record_table.name))
			json_array_append(get(report, "tables"), table);
	report_table(report, &not_judged_table);
	json_each(note, get(report, "notes"))
		if (!note_is(note, NOTE_SUMMARY))
			json_array_append(notes, note);
	put(report, "notes", notes);
}

static void add_cell(json_t *report, const struct node_facts *node, const struct criteria *criteria,
		     const struct cell *cell)
{
	const struct answer *finding = cell->finding;
	json_auto_t *row = json_object();

	put_number(row, "gpu", cell->gpu ? cell->gpu->index : NAN);
	put_text(row, "item", cell->rule->name);
	put_text(row, "reason", cell->not_judged);
	put_text(row, "verdict", verdict_name(cell->verdict));
	put_number(row, "value", cell->value);
	put_number(row, "limit", cell->limit);
	put_text(row, "unit", isnan(cell->value) ? NULL : cell->rule->unit);
	put_text(row, "bound",
		 isnan(cell->limit)               ? NULL
		 : cell->rule->sense == BAD_UNDER ? "at least"
						  : "under");
	put_text(row, "meaning", cell->rule->meaning);
	put_flag(row, "uncalibrated", cell->uncalibrated);
	if (finding) {
		put_text(row, "finding", finding->text);
		put_text(row, "cause", cause_name(finding->cause));
		put_text(row, "evidence", finding->evidence);
		put_text(row, "advice", cause_advice(finding->cause));
		autofree char *repeat = repeat_command(node, criteria, cell);

		put_text(row, "repeat", repeat);
	}
	table_append(report_table(report, cell->not_judged ? &not_judged_table : &check_table),
		     row);
}

static double known_or_nan(const struct gpu_facts *gpu, enum fact_id id)
{
	return is_known(gpu, id) ? value_of(gpu, id) : NAN;
}

static void add_overview(json_t *report, json_t *entry, const struct gpu_facts *gpu,
			 const struct cells *cells)
{
	const struct cell *worst = cells_gravest(cells, gpu);
	const char *verdict = verdict_name(cells_verdict(cells, gpu));
	double rated = known_or_nan(gpu, FACT_RATED_GBPS);
	json_auto_t *row = json_object();

	put_text(entry, "verdict", verdict);
	put_flag(entry, "busy", *gpu->busy);
	put_number(row, "gpu", gpu->index);
	put_text(row, "verdict", verdict);
	put_number(row, "copy_pct", 100 * known_or_nan(gpu, FACT_COPY) / rated);
	put_number(row, "read_pct", 100 * known_or_nan(gpu, FACT_READ) / rated);
	put_number(row, "write_pct", 100 * known_or_nan(gpu, FACT_WRITE) / rated);
	put_text(row, "link", gpu->link);
	put_number(row, "upload_gbps", known_or_nan(gpu, FACT_UPLOAD));
	put_number(row, "download_gbps", known_or_nan(gpu, FACT_DOWNLOAD));
	put_number(row, "verified_bytes", known_or_nan(gpu, FACT_VERIFIED_BYTES));
	put_text(row, "cause", worst && worst->finding ? cause_name(worst->finding->cause) : NULL);
	put_text(row, "profile",
		 gpu->profile->figures == FIGURES_NONE ? "no profile" : gpu->profile->name);
	table_append(report_table(report, &overview_table), row);
}

int check_judge(json_t *report, struct error *err)
{
	scoped(criteria_free) struct criteria criteria = { 0 };

	if (!json_is_object(get(report, "criteria")))
		return fail(err, STATUS_USAGE,
			    "the report has no \"criteria\", so it is not from 'gpusol check'");
	if (criteria_decode(report, &criteria, err) < 0)
		return -1;
	start_afresh(report);
	check_name_profiles(report);

	scoped(node_free) struct node_facts node = node_decode(report, report_kind(report));
	scoped(cells_free) struct cells cells = engine_judge(&node, &criteria);

	for (size_t i = 0; i < cells.count; i++)
		add_cell(report, &node, &criteria, &cells.items[i]);
	json_each(entry, get(report, "gpus"))
		add_overview(report, entry, &node.gpus[entry_index], &cells);
	put_text(report, "verdict", verdict_name(cells_verdict(&cells, NULL)));
	put_textf(report, "title", "GPU sign-off: %s", get_text(get(report, "host"), "name"));
	record_failures(report);
	check_summarise(report, &node, &criteria, &cells);
	return 0;
}

enum exit_status verdict_status(enum verdict verdict)
{
	return verdict == VERDICT_FAIL      ? EXIT_FAULT
	       : verdict == VERDICT_UNKNOWN ? EXIT_UNMEASURED
					    : EXIT_OK;
}

/* If NVML hung on it, there is no telling who has it, and each further try costs the timeout. */
bool check_admits(json_t *entry, const struct limits *limits)
{
	scoped(node_free) struct node_facts node = entry_decode(entry);

	return !busy_from_start(node.gpus, limits) && !failure_with(node.gpus, STATUS_TIMEOUT);
}

void check_name_profiles(json_t *report)
{
	json_each(entry, get(report, "gpus")) {
		const struct profile *profile = entry_profile(entry);

		if (!get(entry, "name"))
			continue;
		put_text(entry, "profile", profile->name);
		put_text(entry, "profile_figures", figures_name(profile->figures));
		put_text(entry, "profile_source", profile->source);
	}
}

static void number_attempts(json_t *table)
{
	static const struct column columns[] = {
		{ .key = "attempt", .heading = "Attempt", .role = ROLE_PARAMETER }, { 0 }
	};
	json_auto_t *described = table_describe(&(struct table){ .columns = columns });
	json_auto_t *seen = json_object();

	json_each(row, get(table, "rows")) {
		json_auto_t *parameters = json_array();

		json_each(column, get(table, "columns"))
			if (has_text(column, "role", "parameter"))
				json_array_append(parameters,
						  json_object_get(row, get_text(column, "key")));

		autofree char *key = allocated(json_dumps(parameters, JSON_COMPACT));

		put_integer(row, "attempt", get_integer(seen, key) + 1);
		put_integer(seen, key, get_integer(row, "attempt"));
	}
	json_array_extend(get(table, "columns"), get(described, "columns"));
}

void check_number_attempts(json_t *report)
{
	json_each(table, get(report, "tables"))
		if (!has_text(table, "name", "memory") && !has_text(table, "name", "nic") &&
		    !has_text(table, "name", "xids"))
			number_attempts(table);
}

static bool is_among(const json_t *table, const char *const *names)
{
	while (*names && !has_text(table, "name", *names))
		names++;
	return *names;
}

void check_fold(json_t *report)
{
	static const char *const on_screen[] = { "overview", "record", "topo", NULL };
	static const char *const on_paper[] = { "check", "not_judged", "peer", "burn_in",
						"xids",  "nic",        NULL };

	json_each(table, get(report, "tables")) {
		put_flag(table, "folded", !is_among(table, on_screen));
		put_flag(table, "appendix",
			 !is_among(table, on_screen) && !is_among(table, on_paper));
	}
}
