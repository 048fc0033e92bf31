/* What a report itself says is wrong, or could not be measured. */
#include <math.h>

#include "base/alloc.h"
#include "judge/check/cause.h"
#include "judge/compare/fleet.h"

/* From this load just before a run, its rates say more of the other process than of the GPU. */
#define BUSY_PCT 10
/* No context fits in this. An idle H200 has 3 MiB in use. */
#define EMPTY_BYTES (32 * MIB)

static const struct limits usual_limits;

/* A report as it is being added. */
struct intake {
	struct fleet *fleet;
	const json_t *report;
	size_t run;
	size_t *sightings; /* for each of its GPUs; NOBODY for one that did not answer */
};

static struct problem *add_problem(const struct intake *intake, double gpu, enum verdict verdict,
				   const char *item, const char *cause)
{
	size_t place = fleet_gpu_place(intake->report, gpu);
	struct problem problem = {
		.run = intake->run,
		.sighting = place == NOBODY ? NOBODY : intake->sightings[place],
		.gpu = gpu,
		.verdict = verdict,
		.item = fleet_text(intake->fleet, item),
		.cause = fleet_text(intake->fleet, cause),
	};

	array_append(intake->fleet->problems, intake->fleet->problem_count, problem);
	return &intake->fleet->problems[intake->fleet->problem_count - 1];
}

static void add_untested(const struct intake *intake, double gpu, const char *cause)
{
	add_problem(intake, gpu, VERDICT_UNKNOWN, item_name(ITEM_TESTED), cause);
}

static bool is_of_wrong_pair(const json_t *report, const json_t *finding)
{
	double gpu = get_number(finding, "gpu");

	if (!has_text(finding, "cause", cause_name(CAUSE_PEER_DATA)))
		return false;
	json_each(row, report_rows(report, "peer"))
		if (has_text(row, "status", status_name(STATUS_CORRUPT)) &&
		    (get_number(row, "gpu") == gpu || get_number(row, "peer") == gpu))
			return true;
	return false;
}

static void take_verdicts(const struct intake *intake, const json_t *rows)
{
	json_each(row, rows) {
		enum verdict verdict = verdict_named(get_text(row, "verdict"));

		if (verdict == VERDICT_PASS)
			continue;

		autofree char *cause = xasprintf("%s (%s)", get_text(row, "finding"),
						 get(row, "evidence") ? get_text(row, "evidence")
								      : get_text(row, "cause"));
		struct problem *problem = add_problem(intake, get_number(row, "gpu"), verdict,
						      get_text(row, "item"), cause);

		problem->wrong_pair = is_of_wrong_pair(intake->report, row);
	}
}

static void take_failed_rows(const struct intake *intake, const json_t *rows)
{
	json_each(row, rows) {
		double gpu = get_number(row, "gpu");

		if (has_text(row, "status", status_name(STATUS_CORRUPT)))
			add_problem(intake, gpu, VERDICT_FAIL, item_name(ITEM_DATA),
				    get_text(row, "reason"));
		else if (get(row, "status") && !row_is_ok(row) &&
			 !has_text(row, "status", status_name(STATUS_SKIPPED)))
			add_untested(intake, gpu, get_text(row, "reason"));
	}
}

/* gpusol memory fails for these, though every row of its report may be ok. */
static void take_ecc_errors(const struct intake *intake)
{
	if (!report_find_table(intake->report, "health"))
		return;

	scoped(dossier_free) struct dossier dossier = dossier_gather(intake->report, &usual_limits);

	for (size_t i = 0; i < dossier.count; i++) {
		const struct evidence *evidence = &dossier.gpus[i];

		if (evidence->ecc_failure || evidence_rise(evidence, "ecc_uncorrected") > 0)
			add_problem(intake, get_number(evidence->gpu, "index"), VERDICT_FAIL,
				    item_name(ITEM_ECC), "it had an uncorrectable ECC error");
	}
}

/* Or else a GPU that could run nothing would be judged by its earlier report. */
static void take_skipped_gpus(const struct intake *intake)
{
	const json_t *gpus = get(intake->report, "gpus");
	autofree const char **reasons = xcalloc(json_array_size(gpus), sizeof(*reasons));
	autofree bool *measured = xcalloc(json_array_size(gpus), sizeof(*measured));

	json_each(table, get(intake->report, "tables")) {
		json_each(row, get(table, "rows")) {
			size_t place = fleet_gpu_place(intake->report, get_number(row, "gpu"));

			if (place != NOBODY && has_text(row, "status", status_name(STATUS_SKIPPED)))
				reasons[place] = get_text(row, "reason");
			else if (place != NOBODY)
				measured[place] |= row_is_ok(row);
		}
	}
	json_each(gpu, gpus)
		if (reasons[gpu_index] && !measured[gpu_index])
			add_untested(intake, get_number(gpu, "index"), reasons[gpu_index]);
}

static const char *why_incomplete(const json_t *report)
{
	json_each(note, get(report, "notes"))
		if (note_is(note, NOTE_ERROR))
			return get_text(note, "text");
	return "the run did not finish";
}

/* Where check has judged the rows, its verdicts stand for them. */
static void take_problems(const struct intake *intake)
{
	const json_t *report = intake->report;
	const json_t *verdicts = report_rows(report, "check");
	size_t before = intake->fleet->problem_count;

	if (json_array_size(verdicts)) {
		take_verdicts(intake, verdicts);
	} else {
		json_each(table, get(report, "tables"))
			take_failed_rows(intake, get(table, "rows"));
		take_ecc_errors(intake);
		take_skipped_gpus(intake);
	}
	for (size_t i = before; i < intake->fleet->problem_count; i++)
		if (intake->fleet->problems[i].item ==
		    fleet_text(intake->fleet, item_name(ITEM_TESTED)))
			return;
	if (!get_flag(report, "complete"))
		add_untested(intake, NAN, why_incomplete(report));
}

/* Then nothing can be running on it, and any load is left from a run that has ended. */
static bool is_empty(const json_t *gpu)
{
	return get_number(gpu, "processes") == 0 && get_number(gpu, "used_bytes") < EMPTY_BYTES;
}

/* Rates that another process may have disturbed must neither fail a GPU nor move a median. */
static void leave_out_unfit(const struct intake *intake)
{
	json_each(gpu, get(intake->report, "gpus")) {
		double index = get_number(gpu, "index");
		bool loaded = get_number(gpu, "utilization_pct") >= BUSY_PCT;

		if (get(gpu, "verdict")) {
			if (get_flag(gpu, "busy") ||
			    verdict_named(get_text(gpu, "verdict")) == VERDICT_UNKNOWN)
				intake->sightings[gpu_index] = NOBODY;
		} else if (!get(gpu, "name")) {
			add_untested(intake, index, get_text(gpu, "reason"));
		} else if (gpu_is_taken(gpu, &usual_limits) || (loaded && !is_empty(gpu))) {
			add_problem(intake, index, VERDICT_UNKNOWN, item_name(ITEM_BUSY),
				    "another process was using the GPU");
			intake->sightings[gpu_index] = NOBODY;
		} else if (intake->sightings[gpu_index] != NOBODY) {
			intake->fleet->sightings[intake->sightings[gpu_index]].stirred = loaded;
		}
	}
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it is written through the intake */
void fleet_add_problems(struct fleet *fleet, const json_t *report, size_t run, size_t *sightings)
{
	const struct intake intake = {
		.fleet = fleet, .report = report, .run = run, .sightings = sightings
	};

	take_problems(&intake);
	leave_out_unfit(&intake);
}
