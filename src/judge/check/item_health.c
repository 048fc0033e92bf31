/* Wrong data, and what the GPU's own counters and sensors say. */
#include <math.h>
#include <string.h>

#include "base/units.h"
#include "judge/check/items.h"

/* Of the memory that was free. The context and the driver keep some from the test. */
#define LEAST_COVERED_SHARE 0.75

static double wrong_bytes(const struct evidence *evidence)
{
	double sum = 0;

	json_each(region, evidence->regions)
		sum += (double)get_integer(region, "errors");
	/* Other rows have the count only at the start of their reason. */
	sum = sum > 0 ? sum : strtod(get_text(evidence->corrupt, "reason"), NULL);
	return sum > 0 ? sum : NAN;
}

static void judge_wrong_data(struct hearing *hearing)
{
	const struct evidence *evidence = hearing->evidence;
	struct finding finding = finding_on(hearing, ITEM_DATA, wrong_bytes(evidence));
	const char *table = evidence->corrupt_table;
	bool on_link = !strcmp(table, "host");

	finding.verdict = VERDICT_FAIL;
	finding.diagnosis =
		diagnosis(on_link ? CAUSE_LINK_ERRORS : CAUSE_BAD_MEMORY, "%s",
			  get(evidence->corrupt, "reason") ? get_text(evidence->corrupt, "reason")
							   : "the test of the memory counted them");
	finding.command = on_link ? "host" : !strcmp(table, "copy") ? "copy" : "memory";

	const char *where = on_link ? "crossed the host link" : "came from its memory";

	if (isnan(finding.value))
		finding_add(hearing, finding, "wrong data %s", where);
	else
		finding_add(hearing, finding, "%.0f wrong byte%s %s", finding.value,
			    finding.value == 1 ? "" : "s", where);
}

static void judge_wrong_pair(struct hearing *hearing, const json_t *row)
{
	struct finding finding = finding_of(
		ITEM_DATA, VERDICT_FAIL, diagnosis(CAUSE_PEER_DATA, "%s", get_text(row, "reason")));
	double from = get_number(row, "gpu");
	double to = get_number(row, "peer");

	finding.command = "peer";
	finding.peer =
		report_gpu(hearing->report, is_about(row, hearing->evidence->gpu) ? to : from);
	finding_add(hearing, finding, "a %s by GPU %g with GPU %g gave wrong data",
		    get_text(row, "direction"), from, to);
}

/* Up to the first gap, and counting no region twice. */
static double covered_bytes(const struct evidence *evidence)
{
	uint64_t end = 0;

	json_each(region, evidence->regions)
		if (get_integer(region, "offset") == end)
			end += get_integer(region, "bytes");
	return (double)end;
}

/* An integrated GPU's memory is the host's, so any share of it may be in use. */
static bool is_covered(const struct evidence *evidence)
{
	const json_t *gpu = evidence->gpu;
	double room = get_number(gpu, "memory_bytes") - fmax(get_number(gpu, "used_bytes"), 0);

	return get_flag(gpu, "integrated") || covered_bytes(evidence) >= LEAST_COVERED_SHARE * room;
}

static void judge_data(struct hearing *hearing)
{
	const struct evidence *evidence = hearing->evidence;
	const json_t *gap = NULL;

	json_each(region, evidence->regions)
		gap = gap || row_is_ok(region) ? gap : region;
	if (gap || !evidence->after ||
	    (!hearing->criteria->quick && !json_array_size(evidence->regions)))
		finding_missing(hearing, ITEM_DATA, gap);
	else if (!hearing->criteria->quick && !is_covered(evidence))
		finding_add(hearing,
			    finding_of(ITEM_DATA, VERDICT_UNKNOWN,
				       diagnosis(CAUSE_NOT_TESTED,
						 "the test covers only the first %s of its memory",
						 format_rough_size(covered_bytes(evidence)).text)),
			    "no result for data");
	else
		finding_add(hearing, finding_on(hearing, ITEM_DATA, 0), "no wrong data");
}

static void judge_ecc(struct hearing *hearing, bool faults_only)
{
	const struct evidence *evidence = hearing->evidence;
	double rise = evidence_rise(evidence, "ecc_uncorrected");
	struct finding finding =
		finding_on(hearing, ITEM_ECC, evidence->ecc_failure ? fmax(rise, 1) : rise);

	finding.command = "memory";
	finding.diagnosis = evidence->ecc_failure
				    ? diagnosis(CAUSE_BAD_MEMORY, "%s",
						get_text(evidence->ecc_failure, "reason"))
				    : diagnosis(CAUSE_BAD_MEMORY,
						"NVML has counted %g since the driver was loaded",
						get_number(evidence->latest, "ecc_uncorrected"));
	if (faults_only && finding.verdict != VERDICT_FAIL)
		return;
	if (!isnan(finding.value))
		finding_add(hearing, finding, "%g new uncorrectable ECC error%s", finding.value,
			    finding.value == 1 ? "" : "s");
	else if (get(evidence->before, "ecc_uncorrected"))
		finding_missing(hearing, ITEM_ECC, evidence->nvml_failure);
	else
		hearing->lacking[ITEM_ECC] = true;
}

void judge_integrity(struct hearing *hearing, const json_t *wrong_pair, bool faults_only)
{
	if (hearing->evidence->corrupt)
		judge_wrong_data(hearing);
	else if (wrong_pair)
		judge_wrong_pair(hearing, wrong_pair);
	else if (!faults_only)
		judge_data(hearing);
	judge_ecc(hearing, faults_only);
}

static bool ever(const struct evidence *evidence, const char *key)
{
	return get_flag(evidence->gpu, key) || get_flag(evidence->before, key) ||
	       get_flag(evidence->latest, key);
}

void judge_failed_remap(struct hearing *hearing)
{
	struct diagnosis why = diagnosis(CAUSE_BAD_MEMORY, "a bad row could not be remapped");

	why.excuses = *hearing->evidence->busy;
	if (ever(hearing->evidence, "remap_failed"))
		finding_add(hearing, finding_of(ITEM_ROW_REMAP, VERDICT_FAIL, why),
			    "a row remap has failed");
}

static void judge_remap(struct hearing *hearing)
{
	const struct evidence *evidence = hearing->evidence;

	if (ever(evidence, "remap_failed"))
		return;
	if (ever(evidence, "remap_pending"))
		finding_add(hearing,
			    finding_of(ITEM_ROW_REMAP, VERDICT_WARN,
				       diagnosis(CAUSE_PENDING_REMAP, "a bad row awaits a reset")),
			    "a row remap is pending");
	else if (!get(evidence->before, "remap_failed"))
		hearing->lacking[ITEM_ROW_REMAP] = true;
	else if (get(evidence->latest, "remap_failed"))
		finding_pass(hearing, ITEM_ROW_REMAP);
	else
		finding_missing(hearing, ITEM_ROW_REMAP, evidence->nvml_failure);
}

static void judge_reading(struct hearing *hearing, enum item item, double value, unsigned readings,
			  const char *what, const char *of)
{
	const struct evidence *evidence = hearing->evidence;
	struct finding finding = finding_on(hearing, item, value);

	finding.attempts = readings;
	finding.diagnosis = diagnose_device(evidence);
	finding.command = "memory --duration 10";
	if (!evidence->load.readings)
		finding_missing(hearing, item, NULL);
	else if (isnan(value))
		hearing->lacking[item] = true;
	else
		finding_add(hearing, finding, "%s %.1f%% of %s", what, value, of);
}

void judge_sensors(struct hearing *hearing)
{
	const struct evidence *evidence = hearing->evidence;
	/* The clock that an integrated GPU reports as rated can be wrong several times over. */
	double rated = get_flag(evidence->gpu, "integrated")
			       ? NAN
			       : get_number(evidence->gpu, "rated_clock_mhz");

	judge_reading(hearing, ITEM_MEMORY_CLOCK, 100 * evidence->load.memory_mhz / rated,
		      evidence->load.clock_readings, "the memory clock is", "its rating");
	judge_reading(hearing, ITEM_SLOWDOWN, evidence->load.slowdown_pct,
		      evidence->load.slowdown_readings, "it slows down in", "the readings");
	judge_remap(hearing);
}
