#include "judge/findings/check.h"

#include <math.h>

#include "base/alloc.h"
#include "base/text.h"
#include "judge/findings/findings.h"
#include "judge/rules/busy.h"
#include "report/columns.h"

#define BRIEF_FINDING_LIMIT 100

/* clang-format off */
#define COLUMN_ITEM { .key = "item", .heading = "Item", .role = ROLE_PARAMETER }
#define COLUMN_SHARE(name, title) { .key = (name), .heading = (title), .unit = "%", .decimals = 1 }
/* clang-format on */

const struct table check_table = {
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

const struct table overview_table = {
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
			COLUMN_ROUGH_SIZE("verified_bytes", "Verified"),
			{ .key = "cause", .heading = "Cause" },
			{ .key = "profile" },
			{ 0 },
		},
};

const struct table burn_in_summary_table = {
	.name = "burn_in_summary",
	.title = "The burn-in",
	.columns =
		(const struct column[]){
			COLUMN_GPU,
			{ .key = "time_s", .heading = "Time", .unit = "s" },
			{ .key = "tflops", .heading = "Worst", .unit = "TFLOP/s" },
			{ .key = "watts", .heading = "Power", .unit = "W" },
			{ .key = "temperature_c", .heading = "Hottest", .unit = "C" },
			{ .key = "sm_clock_mhz", .heading = "Lowest clock", .unit = "MHz" },
			{ .key = "failures", .heading = "Errors" },
			{ 0 },
		},
};

const struct table not_judged_table = {
	.name = "not_judged",
	.title = "Not judged",
	.columns =
		(const struct column[]){
			COLUMN_GPU, COLUMN_ITEM, { .key = "reason", .heading = "Because" }, { 0 } },
};

const struct table record_table = {
	.name = "record",
	.title = "For the vendor",
	.layout = LAYOUT_RECORDS,
	.columns =
		(const struct column[]){
			COLUMN_GPU,
			{ .key = "name", .heading = "Model" },
			{ .key = "serial", .heading = "Serial" },
			{ .key = "part_number", .heading = "Part number" },
			{ .key = "uuid", .heading = "UUID" },
			{ .key = "place", .heading = "Place" },
			{ .key = "versions", .heading = "Versions" },
			{ .key = "started", .heading = "Time" },
			{ .key = "findings", .heading = "Findings", .style = STYLE_LINES },
			{ .key = "counters", .heading = "Counters", .style = STYLE_LINES },
			{ .key = "repeat", .heading = "Repeat", .style = STYLE_COMMAND },
			{ 0 },
		},
};

static void add_cell(json_t *report, const struct judgement *judgement, const struct gpu_facts *gpu,
		     const struct rule *rule)
{
	const struct cell *cell = cell_of(judgement, judgement->fleet.runs[0], gpu, rule);
	const struct fault *fault = fault_numbered(judgement, cell->fault);
	autofree char *repeat = fault ? fault_repeat(fault) : NULL;
	json_auto_t *row = json_object();

	if (rule->on_demand && cell->state == CELL_LEFT_OUT)
		return;
	put_number(row, "gpu", gpu ? gpu->index : NAN);
	put_text(row, "item", rule->name);
	put_text(row, "reason", cell->why_not);
	put_text(row, "verdict", verdict_name(cell->verdict));
	put_number(row, "value", cell->value);
	put_number(row, "limit", cell->limit);
	put_text(row, "unit", isnan(cell->value) ? NULL : rule->unit);
	put_text(row, "bound",
		 isnan(cell->limit)         ? NULL
		 : rule->sense == BAD_UNDER ? "at least"
					    : "under");
	put_text(row, "meaning", rule->meaning);
	put_flag(row, "uncalibrated", cell->uncalibrated);
	if (fault) {
		put_text(row, "finding", fault->text);
		put_text(row, "cause", cause_name(fault->cause));
		put_text(row, "evidence", fault->evidence);
		put_text(row, "advice", cause_advice(fault->cause));
		put_text(row, "repeat", repeat);
	}
	table_append(
		report_table(report, cell->state == CELL_JUDGED ? &check_table : &not_judged_table),
		row);
}

static bool rule_is_listed(const struct rule *rule, bool for_gpu)
{
	return rule->runs & RUN_CHECK &&
	       (for_gpu ? rule_is_of_gpus(rule) : rule->subjects & (OF_NODE | OF_PORT));
}

static void add_cells(json_t *report, const struct judgement *judgement,
		      const struct gpu_facts *gpu)
{
	for (const struct rule *rule = rules; rule->name; rule++)
		if (rule_is_listed(rule, gpu))
			add_cell(report, judgement, gpu, rule);
}

static double known_or_nan(const struct gpu_facts *gpu, enum fact_id id)
{
	return is_known(gpu, id) ? value_of(gpu, id) : NAN;
}

static void add_overview(json_t *report, const struct gpu_facts *gpu, const struct fault *worst)
{
	json_t *entry = report_entry(report, (size_t)(gpu - gpu->run->gpus));
	const char *verdict = verdict_name(worst ? worst->verdict : VERDICT_PASS);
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
	put_text(row, "cause", worst ? cause_name(worst->cause) : NULL);
	put_text(row, "profile",
		 gpu->profile->figures == FIGURES_NONE ? "no profile" : gpu->profile->name);
	table_append(report_table(report, &overview_table), row);
}

static void add_burn_in(json_t *report, const struct gpu_facts *gpu)
{
	json_auto_t *row = json_object();
	unsigned errors = 0;

	array_each(failure, gpu->failures, gpu->failure_count)
		errors += (failure->rows == ROWS_BURN_IN || failure->rows == ROWS_SWING) &&
			  !failure->harmless;
	put_number(row, "gpu", gpu->index);
	put_number(row, "time_s", known_or_nan(gpu, FACT_SOAK_SECONDS));
	put_number(row, "tflops", known_or_nan(gpu, FACT_BURN_IN_WORST));
	put_number(row, "watts", known_or_nan(gpu, FACT_BURN_IN_WATTS));
	put_number(row, "temperature_c", known_or_nan(gpu, FACT_TEMPERATURE));
	put_number(row, "sm_clock_mhz", known_or_nan(gpu, FACT_BURN_IN_CLOCK));
	put_integer(row, "failures", errors);
	table_append(report_table(report, &burn_in_summary_table), row);
}

static void add_record(json_t *report, const struct judgement *judgement, const struct fault *worst)
{
	json_auto_t *record = report_record(report, worst->index);
	autofree char *repeat = fault_repeat(worst);
	autofree char *findings = NULL;

	for (const struct rule *rule = rules; rule->name; rule++) {
		const struct cell *cell = cell_of(judgement, worst->run, worst->gpu, rule);
		const struct fault *fault = fault_numbered(judgement, cell->fault);

		if (!fault || fault->verdict != VERDICT_FAIL)
			continue;
		text_add(&findings, LINE_BREAK, "Item %s: %s", rule->name, fault->text);
		if (!isnan(cell->limit))
			text_add(&findings, " ", "(value %.4g, limit %g)", cell->value,
				 cell->limit);
		text_add(&findings, "", ".");
		if (!strstr(findings, fault->evidence))
			text_add(&findings, LINE_BREAK, "Evidence: %s.", fault->evidence);
	}
	put_text(record, "findings", findings);
	put_text(record, "repeat", repeat);
	table_append(report_table(report, &record_table), record);
}

/* Such as "7 GPUs pass, 1 fails". */
static char *tally_gpus(const size_t *counts)
{
	static const char *const verbs[][2] = {
		[VERDICT_PASS] = { "passes", "pass" },
		[VERDICT_WARN] = { "passes with a warning", "pass with warnings" },
		[VERDICT_UNKNOWN] = { "is unknown", "are unknown" },
		[VERDICT_FAIL] = { "fails", "fail" },
	};
	char *text = NULL;

	for (size_t i = ARRAY_SIZE(verbs); i-- > 0;)
		if (counts[i])
			text_add(&text, ", ", "%zu %s%s", counts[i],
				 text            ? ""
				 : counts[i] > 1 ? "GPUs "
						 : "GPU ",
				 verbs[i][counts[i] > 1]);
	return text ? text : xstrdup("no GPU was tested");
}

/* Cuts a long text after a word, if it has one that fits. */
static char *shortened(const char *text)
{
	if (strlen(text) <= BRIEF_FINDING_LIMIT)
		return xstrdup(text);

	const char *space = memrchr(text, ' ', BRIEF_FINDING_LIMIT);
	int length = space ? (int)(space - text) : BRIEF_FINDING_LIMIT;

	while (length && strchr(" ,;:.", text[length - 1]))
		length--;
	return xasprintf("%.*s...", length, text);
}

/* One line, fit for a drain reason. Where there is no verdict, the evidence is the news. */
static void put_brief(json_t *report, const struct judgement *judgement, const char *tally)
{
	const struct fault *fault = gravest_fault(judgement, NULL);
	const struct run *run = judgement->fleet.runs[0];
	autofree char *line = xasprintf("%s: ", verdict_name(judgement->verdict));
	bool profiled = true;

	if (fault) {
		autofree char *found = fault->verdict == VERDICT_UNKNOWN ? xstrdup(fault->evidence)
									 : fault_describe(fault);
		autofree char *news = shortened(found);

		if (fault->gpu && fault->scope == SCOPE_OWN)
			text_add(&line, "", "GPU %g (%.16s)", fault->index, fault->gpu->pci);
		else
			text_add(&line, "", "node");
		text_add(&line, "", ": %s: %s; ", cause_name(fault->cause), news);
	}
	array_each(gpu, run->gpus, run->count)
		profiled &= !*gpu->name || gpu->profile->figures != FIGURES_NONE;
	put_textf(report, "brief", "%s%s%s", line, tally,
		  profiled ? "" : "; no profile for this card");
}

/* What follows the verdict: the cause of the node's gravest fault, and of the GPUs'. */
static char *headline(const struct judgement *judgement, const char *tally)
{
	const struct fault *gravest = gravest_fault(judgement, NULL);
	const struct fault *node = NULL;
	const struct fault *own = NULL;
	char *text = xstrdup("");

	array_each(fault, judgement->faults, judgement->fault_count) {
		const struct fault **named = fault->gpu && fault->scope == SCOPE_OWN ? &own : &node;

		if (fault == gravest ||
		    (!*named && fault->stands && fault->verdict == VERDICT_FAIL))
			*named = fault;
	}
	if (node)
		text_add(&text, "", "; the node: %s", cause_name(node->cause));
	if (node && node->verdict != VERDICT_UNKNOWN)
		text_add(&text, "", " (%s)", node->rule->name);
	text_add(&text, "", "; %s", tally);
	if (own)
		text_add(&text, "", "; GPU %g: %s", own->index, cause_name(own->cause));
	return text;
}

static void summarise(json_t *report, const struct judgement *judgement, const size_t *counts)
{
	const struct run *run = judgement->fleet.runs[0];
	autofree char *tally = tally_gpus(counts);
	autofree char *rest = headline(judgement, tally);
	json_t *note = verdict_note(report, judgement->verdict, run->kind == RUN_QUICK, rest);

	/* Among several reports, this is the line that parts one from the next. */
	if (*run->host_name)
		put_textf(note, "heading", "Verdict: %s%s. (%s)", verdict_name(judgement->verdict),
			  rest, run->host_name);
	coverage_note(judgement, note);
	findings_note(judgement, report);
	put_textf(report, "title", "GPU sign-off: %s", run->host_name);
	put_brief(report, judgement, tally);
}

int check_judge(json_t *report, struct error *err)
{
	scoped(judgement_free) struct judgement judgement = { .purpose = FOR_CHECK };
	size_t counts[VERDICT_FAIL + 1] = { 0 };

	report_forget(report,
		      KEYS(check_table.name, overview_table.name, not_judged_table.name,
			   record_table.name, contract_table.name, burn_in_summary_table.name));
	if (engine_judge_report(&judgement, report, err) < 0)
		return -1;
	report_name_profiles(report);
	/* The verdicts come first, for formats that show the tables in order. */
	report_lead_with(report, &overview_table);
	report_lead_with(report, &check_table);
	contract_tabulate(&judgement, report);
	report_table(report, &not_judged_table);
	array_each(gpu, judgement.fleet.runs[0]->gpus, judgement.fleet.runs[0]->count) {
		const struct fault *worst = gravest_fault(&judgement, gpu);

		counts[worst ? worst->verdict : VERDICT_PASS]++;
		add_cells(report, &judgement, gpu);
		add_overview(report, gpu, worst);
		if (is_known(gpu, FACT_BURN_IN_SECONDS))
			add_burn_in(report, gpu);
		if (worst && worst->verdict == VERDICT_FAIL)
			add_record(report, &judgement, worst);
	}
	add_cells(report, &judgement, NULL);
	summarise(report, &judgement, counts);
	report_fold(report, KEYS("overview", "burn_in_summary", "contract", "record", "topo"),
		    KEYS("check", "not_judged", "peer", "burn_in", "swings", "collective", "xids",
			 "kernel_log", "node", "nic"));
	return (int)judgement.verdict;
}

/* If NVML hung on it, there is no telling who has it, and each further try costs the timeout. */
bool check_admits(json_t *entry, const struct limits *limits)
{
	json_auto_t *report = json_pack("{s[O]}", "gpus", entry);
	scoped(store_free) struct store store = { 0 };
	struct run *run = run_decode(report, &store);
	bool admitted =
		!busy_from_start(run->gpus, limits) && !failure_with(run->gpus, STATUS_TIMEOUT);

	run_free(run);
	return admitted;
}
