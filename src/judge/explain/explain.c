#include "judge/explain/explain.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "judge/explain/beside.h"
#include "judge/explain/wording.h"
#include "report/columns.h"

static const struct column source_columns[] = {
	COLUMN_SOURCE,
	{ .key = "tool", .heading = "Tool" },
	{ .key = "test", .heading = "Test" },
	{ .key = "unit" },
	{ .key = "file", .heading = "File" },
	{ .key = "line" },
	{ .key = "best_gbps", .heading = "Best", .unit = "GB/s", .decimals = 2 },
	{ .key = "worst_gbps", .heading = "Worst", .unit = "GB/s", .decimals = 2 },
	{ .key = "link_gbps", .heading = "Link", .unit = "GB/s", .decimals = 2 },
	{ .key = "answer", .heading = "Answer" },
	{ 0 },
};

const struct table source_table = {
	.name = "source",
	.title = "What was read",
	.columns = source_columns,
};

static const struct column figure_columns[] = {
	COLUMN_SOURCE,
	{ .key = "batch", .heading = "Batch", .role = ROLE_PARAMETER },
	COLUMN_BYTES,
	COLUMN_METRIC("payload_gbps", "Payload", "GB/s", BETTER_HIGHER, 2),
	{ .key = "latency_us", .heading = "Time", .unit = "us", .decimals = 1 },
	{ .key = "overhead_pct", .heading = "Overhead", .unit = "%", .decimals = 1 },
	{ .key = "pct_of_link",
	  .heading = "Of link",
	  .unit = "%",
	  .style = STYLE_BAR,
	  .decimals = 1 },
	{ .key = "link_gbps", .unit = "GB/s" },
	{ 0 },
};

const struct table figure_table = {
	.name = "explain",
	.title = "The figures given",
	.columns = figure_columns,
	.chart = { .kind = CHART_LINES,
		   .value = "payload_gbps",
		   .x = "bytes",
		   .log_x = true,
		   .ceiling = "link_gbps" },
};

/* A source, and the answer for each of its batches. */
struct judged {
	size_t number; /* from 1; 0 if it is the only one */
	struct figure *sorted;
	struct diagnosis *batches;
	size_t count;
};

static json_t *new_row(const struct judged *judged)
{
	json_t *row = json_object();

	put_count(row, "source", judged->number);
	return row;
}

/* Returns the answer for the source, which is that of its fastest batch. */
static struct diagnosis judge_source(struct judged *judged, const struct log_table *source,
				     struct given_link link)
{
	if (!source->count)
		return answer_of(source, (struct curve){ 0 }, link);

	struct figure *sorted = xcalloc(source->count, sizeof(*sorted));
	size_t best = 0;

	memcpy(sorted, source->figures, source->count * sizeof(*sorted));
	qsort(sorted, source->count, sizeof(*sorted), figure_compare);
	judged->sorted = sorted;
	for (size_t first = 0, end = 0; first < source->count; first = end) {
		while (end < source->count && sorted[end].batch == sorted[first].batch)
			end++;

		const struct curve curve = curve_fit(sorted + first, end - first, source->traffic);

		if (judged->count && curve.best->gbps > judged->batches[best].curve.best->gbps)
			best = judged->count;
		array_append(judged->batches, judged->count, answer_of(source, curve, link));
	}
	return judged->batches[best];
}

static double best_of(const struct diagnosis *answer)
{
	return answer->curve.count            ? answer->curve.best->gbps
	       : answer->source->matrix.cells ? answer->source->matrix.most_gbps
					      : NAN;
}

static void add_source(json_t *report, const struct judged *judged, const struct diagnosis *answer)
{
	const struct log_table *source = answer->source;
	json_auto_t *row = new_row(judged);

	put_text(row, "tool", source->tool);
	put_text(row, "test", source->detail);
	put_text(row, "unit", source->unit);
	put_text(row, "file", source->file);
	put_count(row, "line", source->line);
	put_number(row, "best_gbps", best_of(answer));
	put_number(row, "worst_gbps", source->matrix.cells ? source->matrix.least_gbps : NAN);
	put_number(row, "link_gbps", answer->link.gbps);
	put_text(row, "answer", answer_name(answer->kind));
	table_append(report_table(report, &source_table), row);
}

/* In the order in which they were typed. Those of a log are sorted as the batches are. */
static void add_figures(json_t *report, const struct judged *judged, const struct log_table *source)
{
	const struct diagnosis *answer = judged->batches;

	for (size_t i = 0; i < source->count; i++) {
		const struct figure *figure = &source->figures[i];
		json_auto_t *row = new_row(judged);

		answer += figure->batch != answer->curve.best->batch;
		put_integer(row, "batch", figure->batch);
		put_integer(row, "bytes", figure->bytes);
		put_number(row, "payload_gbps", figure->gbps);
		put_number(row, "latency_us", figure_seconds(figure, source->traffic) * 1e6);
		put_number(row, "overhead_pct", 100 * answer_overhead(answer, figure));
		put_number(row, "pct_of_link", 100 * figure->gbps / answer->link.gbps);
		put_number(row, "link_gbps", answer->link.gbps);
		table_append(report_table(report, &figure_table), row);
	}
}

static void add_model(json_t *report, const struct judged *judged, const struct curve *curve,
		      size_t first)
{
	const struct cost *cost = first < curve->split ? &curve->lower : &curve->upper;
	json_auto_t *row = new_row(judged);

	put_text(row, "method", "given");
	put_integer(row, "batch", curve->best->batch);
	put_count(row, "from_bytes", curve->split ? curve->figures[first].bytes : 0);
	if (!isnan(cost->overhead) || !isnan(cost->rate))
		cost_tabulate(report, row, cost);
}

static void summarise(json_t *report, const struct judged *judged, const struct diagnosis *answer)
{
	const struct log_table *source = answer->source;
	autofree char *text = NULL;

	if (judged->number)
		say(&text, "Table %zu (%s%s%s).", judged->number,
		    source->file ? source->file : "typed", *source->detail ? ", " : "",
		    source->detail);
	say_answer(&text, answer);
	if (source->varies)
		say(&text, "Some sizes came more than once, at rates over 10%% apart; the "
			   "slowest of each counts.");
	report_note(report, NULL, NOTE_SUMMARY, "%s", text);
}

/* A bare number may have been meant in MB/s, in Gb/s, or for both directions. */
static void remark_on_link(json_t *report, const struct diagnosis *answer)
{
	const struct log_table *source = answer->source;
	const double gbps = answer->link.gbps;
	const double share = best_of(answer) / gbps;
	const bool may_be_bits =
		fmod(gbps, 25) == 0 || (source->unit && strstr(source->unit, "bits"));

	if (*answer->link.name.text || answer->link.kind->has_ports || source->links != 1)
		return;
	if (gbps > link_most_pcie_gbps() && 1000 * share > 0.5 && 1000 * share < 2)
		report_note(
			report, NULL, NOTE_REMARK,
			"No PCIe link carries %g GB/s, and %g MB/s would about match the figure: "
			"check the link's unit.",
			gbps, gbps);
	else if (may_be_bits && 8 * share > 0.7 && 8 * share <= 1)
		report_note(report, NULL, NOTE_REMARK,
			    "The link was taken as %g GB/s, and --link %gG, in bits, would match "
			    "the figure: check the link's unit.",
			    gbps, gbps);
	else if (link_nvlink_name(gbps / 2) && share > 0.3 && share < 0.55)
		report_note(report, NULL, NOTE_REMARK,
			    "%g GB/s is both directions of %s together, and the link is that of "
			    "one: --link %g would match the figure.",
			    gbps, link_nvlink_name(gbps / 2), gbps / 2);
}

static void remark_on(json_t *report, const struct omission *omission, const char *what)
{
	if (omission->count && omission->file)
		report_note(report, NULL, NOTE_REMARK, "Left out: %s (%zu, from line %zu of %s).",
			    what, omission->count, omission->line, omission->file);
	else if (omission->count)
		report_note(report, NULL, NOTE_REMARK, "Left out: %s (%zu).", what,
			    omission->count);
}

static void remark(json_t *report, const struct inquiry *inquiry, const struct diagnosis *answers)
{
	const struct log *log = inquiry->log;

	for (size_t i = 0; i < log->count; i++) {
		if (log->sources[i].tool)
			report_note(report, NULL, NOTE_REMARK, "Read %s as the output of %s: %s.",
				    log->count > 1 ? "some" : log->sources[i].file,
				    log->sources[i].tool, log->sources[i].unit);
		if (answers[i].link.kind == inquiry->link.kind)
			remark_on_link(report, &answers[i]);
		else if (!isnan(answers[i].link.gbps))
			report_note(report, NULL, NOTE_REMARK,
				    "The link was taken to be that of the %s: %s, with %.4g GB/s.",
				    log->sources[i].job.card, answers[i].link.kind->name,
				    answers[i].link.gbps / log->sources[i].links);
	}
	if (*inquiry->link.name.text)
		report_note(report, NULL, NOTE_REMARK, "%s is %.4g GB/s in each direction.",
			    inquiry->link.name.text, inquiry->link.gbps);
	remark_on(report, &log->zeros, "rows with a size of zero, or a rate rounded to zero");
	remark_on(report, &log->spoiled, "lines that do not fit their table's header");
	remark_on(report, &log->repeats, "tables that repeat earlier ones exactly");
}

static int refuse_nonsense(const struct inquiry *inquiry, const struct diagnosis *answers,
			   struct error *err)
{
	const size_t count = inquiry->log->count;
	size_t above = 0;

	if (!inquiry->sweep && !count)
		return fail(err, STATUS_USAGE,
			    "too few points: give a tool's output as FILE or -, or SIZE=RATE");
	for (size_t i = 0; i < count; i++)
		above += answers[i].kind == ANSWER_ABOVE_LINK &&
			 !answers[i].source->is_collective && answers[i].curve.count;
	if (count && above == count)
		return fail(err, STATUS_USAGE,
			    "%g GB/s at %s is above the link's %g GB/s: check the units, that both "
			    "are for one direction, and that no cache served the data",
			    answers->curve.best->gbps, format_size(answers->curve.best->bytes).text,
			    answers->link.gbps);
	return 0;
}

/* A slow table is news whatever else cannot be told. What no link explains has no say. */
static enum verdict verdict_of(const struct diagnosis *answers, size_t count)
{
	unsigned seen = 0;

	array_each(answer, answers, count)
		seen |= answer->source->matrix.is_aside ? 0 : 1U << answer_verdict(answer);
	return seen & 1U << VERDICT_FAIL    ? VERDICT_FAIL
	       : seen & 1U << VERDICT_WARN  ? VERDICT_WARN
	       : seen == 1U << VERDICT_PASS ? VERDICT_PASS
					    : VERDICT_UNKNOWN;
}

static void publish(json_t *report, const struct inquiry *inquiry, const struct judged *all,
		    const struct diagnosis *answers)
{
	const struct log *log = inquiry->log;
	autofree char *text = NULL;
	enum verdict verdict = verdict_of(answers, log->count);

	put_text(report, "verdict",
		 verdict_name(verdict == VERDICT_PASS && log->excess.count ? VERDICT_UNKNOWN
									   : verdict));
	if (log->count > 1)
		say_tally(&text, answers, log->count);
	if (log->excess.count)
		say(&text,
		    "Nothing from line %zu of %s on was read: the limits are %d tables and "
		    "%d figures.",
		    log->excess.line, log->excess.file, LOG_TABLE_LIMIT, LOG_FIGURE_LIMIT);
	if (text)
		report_note(report, NULL, NOTE_SUMMARY, "%s", text);
	for (size_t i = 0; i < log->count; i++) {
		summarise(report, &all[i], &answers[i]);
		add_figures(report, &all[i], &log->sources[i]);
		array_each(batch, all[i].batches, all[i].count) {
			add_model(report, &all[i], &batch->curve, 0);
			if (batch->curve.split)
				add_model(report, &all[i], &batch->curve, batch->curve.split);
		}
	}
	for (size_t i = 0; i < log->count; i++)
		add_source(report, &all[i], &answers[i]);
	remark(report, inquiry, answers);
}

int explain(json_t *report, const struct inquiry *inquiry, struct error *err)
{
	const struct log *log = inquiry->log;
	autofree struct judged *all = xcalloc(log->count + 1, sizeof(*all));
	autofree struct diagnosis *answers = xcalloc(log->count + 1, sizeof(*answers));

	if (!log->count && log->excess.count)
		return fail(err, STATUS_USAGE, "%s, line %zu: the table has more than %d figures",
			    log->excess.file, log->excess.line, LOG_FIGURE_LIMIT);
	for (size_t i = 0; i < log->count; i++) {
		all[i].number = log->count > 1 ? i + 1 : 0;
		answers[i] = judge_source(&all[i], &log->sources[i], inquiry->link);
	}

	const int result = refuse_nonsense(inquiry, answers, err);

	if (result == 0)
		publish(report, inquiry, all, answers);
	for (size_t i = 0; i < log->count; i++) {
		free(all[i].sorted);
		free(all[i].batches);
	}
	return result == 0 && inquiry->sweep ? beside_add(report, log, inquiry->sweep, err)
					     : result;
}
