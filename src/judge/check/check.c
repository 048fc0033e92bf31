#include "judge/check/check.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "judge/check/check_summary.h"
#include "judge/check/items.h"
#include "judge/check/like.h"
#include "judge/check/pairs.h"

static bool is_derived(const json_t *table)
{
	return has_text(table, "name", check_table.name) ||
	       has_text(table, "name", overview_table.name);
}

/* The verdicts come first, for formats that show the tables in order. */
static void start_afresh(json_t *report)
{
	json_auto_t *earlier = json_incref(get(report, "tables"));
	json_t *notes = json_array();

	put(report, "tables", json_array());
	report_table(report, &check_table);
	report_table(report, &overview_table);
	json_each(table, earlier)
		if (!is_derived(table))
			json_array_append(get(report, "tables"), table);
	json_each(note, get(report, "notes"))
		if (!note_is(note, NOTE_SUMMARY))
			json_array_append(notes, note);
	put(report, "notes", notes);
}

static bool is_crowded(const json_t *report, const struct dossier *dossier)
{
	const json_t *host = get(report, "host");

	for (size_t i = 0; i < dossier->count; i++)
		if (*dossier->gpus[i].busy)
			return true;
	return fmax(get_number(host, "visible_gpus"), get_number(host, "pci_gpus")) >
	       (double)dossier->count;
}

/* Another process can slow a GPU down, but it cannot make its data wrong. */
static void judge_gpu(struct hearing *hearing, const json_t *profiles, const struct pairs *pairs)
{
	judge_failed_remap(hearing);

	bool measured = judge_conditions(hearing);

	judge_integrity(hearing, pairs_unheard(hearing, pairs), !measured);
	if (!measured)
		return;
	judge_device(hearing);
	judge_sensors(hearing);
	judge_host_link(hearing);
	judge_pairs(hearing, pairs);
	judge_like(hearing, profiles);
}

int check_judge(json_t *report, struct error *err)
{
	struct criteria criteria;

	if (criteria_read(report, &criteria, err) < 0)
		return -1;
	start_afresh(report);

	scoped(dossier_free) struct dossier dossier = dossier_gather(report, &criteria.limits);
	struct hearing hearing = {
		.report = report,
		.criteria = &criteria,
		.dossier = &dossier,
		.crowded = is_crowded(report, &dossier),
	};

	hearing.all_paired = !hearing.crowded && pairs_take_all(&dossier);

	scoped(pairs_free) struct pairs pairs = pairs_gather(&hearing);
	json_auto_t *profiles = like_profiles(&dossier, &criteria.limits);

	for (size_t i = 0; i < dossier.count; i++) {
		hearing.evidence = &dossier.gpus[i];
		judge_gpu(&hearing, profiles, &pairs);
	}
	hearing.evidence = NULL;
	judge_node(&hearing);
	check_summarise(&hearing);
	return 0;
}

json_t *check_baseline(const json_t *report)
{
	struct criteria criteria = { 0 };
	struct error ignored = { 0 };

	criteria_read(report, &criteria, &ignored);

	scoped(dossier_free) struct dossier dossier = dossier_gather(report, &criteria.limits);

	return like_profiles(&dossier, &criteria.limits);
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
		if (!has_text(table, "name", "memory"))
			number_attempts(table);
}

/* The items of one GPU fit on a screen. Of several, the overview and the findings must do. */
void check_fold(json_t *report, bool details)
{
	bool one = json_array_size(get(report, "gpus")) == 1;

	json_each(table, get(report, "tables"))
		put_flag(table, "folded",
			 !details && !has_text(table, "name", overview_table.name) &&
				 !(one && has_text(table, "name", check_table.name)));
}
