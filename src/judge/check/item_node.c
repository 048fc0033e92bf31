/* Whether the GPUs are there, and whether each could be tested. */
#include <math.h>
#include <string.h>

#include "judge/check/items.h"

static const char *run_error(const json_t *report)
{
	json_each(note, get(report, "notes"))
		if (note_is(note, NOTE_ERROR))
			return get_text(note, "text");
	return NULL;
}

/* NAN if the driver could not be asked. */
static double visible_gpus(const json_t *report)
{
	const char *error = run_error(report);

	if (error && strstr(error, "CUDA_ERROR_NO_DEVICE"))
		return 0;
	return get_number(get(report, "host"), "visible_gpus");
}

/* Schedulers set CUDA_VISIBLE_DEVICES, even for an epilog, and a MIG slice hides whole GPUs. */
static bool view_is_narrowed(const json_t *report)
{
	json_each(gpu, get(report, "gpus"))
		if (!strncmp(get_text(gpu, "uuid"), "MIG-", 4))
			return true;
	return get_flag(get(report, "host"), "gpus_filtered");
}

static void judge_count(struct hearing *hearing)
{
	double visible = visible_gpus(hearing->report);
	double on_bus = get_number(get(hearing->report, "host"), "pci_gpus");
	double expected = hearing->criteria->expect_gpus;
	bool narrowed = view_is_narrowed(hearing->report);
	struct finding finding = finding_on(hearing, ITEM_GPUS, visible);

	if (isnan(visible)) {
		if (!isnan(expected) && !run_error(hearing->report))
			finding_add(
				hearing,
				finding_of(ITEM_GPUS, VERDICT_UNKNOWN,
					   diagnosis(CAUSE_BAD_REPORT,
						     "it does not say how many GPUs CUDA shows")),
				"the GPUs cannot be counted");
		return;
	}
	finding.limit.fail = expected;
	finding.command = "info";
	finding.diagnosis = diagnosis(CAUSE_MISSING_GPU, "the PCI bus has %g", on_bus);
	/* No GPU at all on the bus means that the bus cannot be seen. */
	if (visible < expected && narrowed && (on_bus == 0 || on_bus >= expected)) {
		finding.verdict = VERDICT_UNKNOWN;
		finding.diagnosis =
			diagnosis(CAUSE_HIDDEN_GPU, "CUDA_VISIBLE_DEVICES or MIG narrows the view");
	} else if (visible < expected) {
		finding.verdict = VERDICT_FAIL;
	} else if (visible > expected) {
		finding.verdict = VERDICT_WARN;
		finding.diagnosis.cause = CAUSE_EXTRA_GPU;
	} else if (visible < on_bus && isnan(expected) && !narrowed) {
		finding.verdict = VERDICT_WARN;
		finding.limit.warn = on_bus;
	}
	finding_add(hearing, finding, "CUDA shows %g GPU%s", visible, visible == 1 ? "" : "s");
}

static bool is_unlisted(const struct dossier *dossier, const json_t *row, const char *key)
{
	return get(row, key) && !dossier_find(dossier, get_number(row, key));
}

static bool has_stray_rows(const struct hearing *hearing)
{
	json_each(table, get(hearing->report, "tables"))
		json_each(row, get(table, "rows"))
			if (is_unlisted(hearing->dossier, row, "gpu") ||
			    is_unlisted(hearing->dossier, row, "peer"))
				return true;
	return false;
}

static void report_flaw(struct hearing *hearing, const char *flaw)
{
	finding_add(
		hearing,
		finding_of(ITEM_TESTED, VERDICT_UNKNOWN, diagnosis(CAUSE_BAD_REPORT, "%s", flaw)),
		"the report contradicts itself");
}

void judge_node(struct hearing *hearing)
{
	const char *error = run_error(hearing->report);

	if (!error && !hearing->dossier->count)
		error = "the report has no GPU";
	if (!error && !get_flag(hearing->report, "complete"))
		error = "the report is not marked as complete";
	judge_count(hearing);
	if (error)
		finding_add(hearing,
			    finding_of(ITEM_TESTED, VERDICT_UNKNOWN,
				       diagnosis(CAUSE_NOT_TESTED, "%s", error)),
			    "the check did not finish");
	else if (has_stray_rows(hearing))
		report_flaw(hearing, "it has rows for a GPU that it does not list");
}

static void judge_tested(struct hearing *hearing)
{
	const struct evidence *evidence = hearing->evidence;
	const json_t *failure = evidence->failure ? evidence->failure : evidence->ecc_failure;
	const char *reason = failure ? get_text(failure, "reason") : "the run did not get that far";

	if (evidence->flaw)
		report_flaw(hearing, evidence->flaw);
	else if (!failure && evidence->before && evidence->after)
		finding_pass(hearing, ITEM_TESTED);
	else
		finding_add(hearing,
			    finding_of(ITEM_TESTED, VERDICT_UNKNOWN,
				       diagnosis(CAUSE_NOT_TESTED, "%s", reason)),
			    "its test did not finish");
}

static void judge_busy(struct hearing *hearing)
{
	const struct evidence *evidence = hearing->evidence;
	double used = get_number(evidence->gpu, "used_bytes");
	struct finding finding = finding_on(hearing, ITEM_BUSY, round(used / (1 << 20)));

	finding.verdict = *evidence->busy ? VERDICT_UNKNOWN : VERDICT_PASS;
	finding.diagnosis = diagnosis(CAUSE_ANOTHER_PROCESS, "%s", evidence->busy);
	if (*evidence->busy || evidence->seen_idle)
		finding_add(hearing, finding, "it is in use");
	else
		hearing->lacking[ITEM_BUSY] |= evidence->after != NULL;
}

bool judge_conditions(struct hearing *hearing)
{
	const struct evidence *evidence = hearing->evidence;
	const json_t *refusal = evidence->nvml_failure;

	if (!*evidence->busy)
		judge_tested(hearing);
	judge_busy(hearing);
	if (*evidence->busy)
		return false;
	if (refusal)
		finding_add(
			hearing,
			finding_of(ITEM_SENSORS, VERDICT_UNKNOWN,
				   diagnosis(CAUSE_NO_SENSORS, "%s", get_text(refusal, "reason"))),
			"its sensors could not be read");
	return evidence->before && !evidence->flaw;
}
