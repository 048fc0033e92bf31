#include "judge/check/finding.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"

static const struct column columns[] = {
	COLUMN_GPU,
	{ .key = "item", .heading = "Item", .role = ROLE_PARAMETER },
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
	{ 0 },
};

const struct table check_table = { .name = "check", .title = "Items", .columns = columns };

struct finding finding_on(const struct hearing *hearing, enum item item, double value)
{
	struct limit limit = limits_get(&hearing->criteria->limits, item,
					hearing->evidence ? hearing->evidence->gpu : NULL);

	return (struct finding){
		.item = item, .value = value, .limit = limit, .verdict = limit_judge(limit, value)
	};
}

struct finding finding_of(enum item item, enum verdict verdict, struct diagnosis why)
{
	return (struct finding){
		.item = item,
		.value = NAN,
		.limit = { .warn = NAN, .fail = NAN },
		.verdict = verdict,
		.diagnosis = why,
	};
}

/* Someone will paste the command into a shell, and a saved report can say anything. */
static char *gpu_word(const json_t *gpu)
{
	const char *uuid = get_text(gpu, "uuid");

	if (*uuid && !uuid[strspn(uuid, "GPUMI-0123456789abcdef")])
		return xstrdup(uuid);
	return xasprintf("%g", get_number(gpu, "index"));
}

static void put_repeat(json_t *row, const struct hearing *hearing, const struct finding *finding)
{
	const char *command = finding->command           ? finding->command
			      : hearing->criteria->quick ? "check --quick"
							 : "check";

	if (!hearing->evidence || finding->everyone) {
		put_textf(row, "repeat", "gpusol %s", command);
		return;
	}

	autofree char *own = gpu_word(hearing->evidence->gpu);
	autofree char *peer = finding->peer ? gpu_word(finding->peer) : xstrdup("");

	put_textf(row, "repeat", "gpusol %s --gpu %s%s%s", command, own, *peer ? "," : "", peer);
}

static enum verdict settle(const struct hearing *hearing, struct finding *finding)
{
	bool fails = finding->verdict == VERDICT_FAIL ||
		     (finding->verdict == VERDICT_WARN && hearing->criteria->strict);

	if (!fails)
		return finding->verdict;
	if (finding->attempts == 1)
		finding->diagnosis = diagnosis(CAUSE_NOT_TESTED, "it was not measured again");
	else if (finding->attempts && !hearing->evidence->seen_idle)
		finding->diagnosis =
			diagnosis(CAUSE_ANOTHER_PROCESS, "nothing shows whether one was there; "
							 "--limit busy=off takes it that none was");
	else if (!finding->diagnosis.excuses)
		return VERDICT_FAIL;
	return VERDICT_UNKNOWN;
}

void finding_add(struct hearing *hearing, struct finding finding, const char *format, ...)
{
	const struct limit *limit = &finding.limit;
	double bound =
		finding.verdict == VERDICT_FAIL || isnan(limit->warn) ? limit->fail : limit->warn;
	enum verdict verdict = settle(hearing, &finding);
	json_auto_t *row = json_object();
	va_list args;

	if (limits_waive(&hearing->criteria->limits, finding.item))
		return;
	va_start(args, format);
	autofree char *text = xvasprintf(format, args);
	va_end(args);

	put_number(row, "gpu",
		   hearing->evidence ? get_number(hearing->evidence->gpu, "index") : NAN);
	put_text(row, "item", item_name(finding.item));
	put_text(row, "verdict", verdict_name(verdict));
	put_number(row, "value", finding.value);
	put_number(row, "limit", bound);
	put_text(row, "unit", isnan(finding.value) ? NULL : item_unit(finding.item));
	put_flag(row, "uncalibrated", limit->uncalibrated);
	if (verdict != VERDICT_PASS) {
		put_text(row, "finding", text);
		put_text(row, "cause", cause_name(finding.diagnosis.cause));
		put_text(row, "evidence", finding.diagnosis.evidence);
		put_text(row, "advice", cause_advice(finding.diagnosis.cause));
		put_repeat(row, hearing, &finding);
	}
	table_append(report_table(hearing->report, &check_table), row);
}

void finding_pass(struct hearing *hearing, enum item item)
{
	finding_add(hearing, finding_of(item, VERDICT_PASS, (struct diagnosis){ 0 }), "passed");
}

void finding_missing(struct hearing *hearing, enum item item, const json_t *failure)
{
	struct diagnosis why;

	failure = failure ? failure : hearing->evidence->failure;
	why = diagnosis(CAUSE_NOT_TESTED, "%s",
			failure ? get_text(failure, "reason") : "the run did not get that far");
	finding_add(hearing, finding_of(item, VERDICT_UNKNOWN, why), "no result for %s",
		    item_name(item));
}
