#include "judge/compare/comparison.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/hostlist.h"

const char *scope_name(enum scope scope)
{
	static const char *const names[] = {
		[SCOPE_GPU] = "gpu",       [SCOPE_NODE] = "node",     [SCOPE_SLOT] = "slot",
		[SCOPE_CHANGE] = "change", [SCOPE_REPORT] = "report",
	};

	return names[scope];
}

void host_set_add(struct host_set *set, const char *name)
{
	if (!set->count || set->names[set->count - 1] != name)
		array_append(set->names, set->count, name);
}

void host_set_free(struct host_set *set)
{
	free(set->names);
}

char *host_set_brief(const struct host_set *set, size_t width)
{
	autofree char *list = hostlist_write(set->names, set->count);
	const char *comma = strlen(list) > width ? strchr(list + width, ',') : NULL;

	return comma ? xasprintf("%.*s,...", (int)(comma - list), list) : xstrdup(list);
}

void comparison_put(struct comparison *comparison, json_t *row, const char *key, const char *text)
{
	if (!json_object_get(comparison->texts, text))
		json_object_set_new_nocheck(comparison->texts, text, text_value(text));
	json_object_set(row, key, json_object_get(comparison->texts, text));
}

const char *comparison_metric(struct comparison *comparison, const struct series *series)
{
	if (!comparison->several_models)
		return series->measurement->label;
	return fleet_text(comparison->fleet, "%s (%s)", series->measurement->label, series->model);
}

struct limit series_limit(const struct comparison *comparison, const struct series *series,
			  bool baseline)
{
	static const char *const items[2][2] = { { "like-link", "like-memory" },
						 { "baseline-link", "baseline-memory" } };

	return comparison_limit(comparison,
				!strcmp(series->measurement->table, "compute")
					? "like-compute"
					: items[baseline][series->measurement->in_memory]);
}

struct limit comparison_limit(const struct comparison *comparison, const char *item)
{
	struct criteria criteria = { .limits = comparison->rules->limits };

	return limit_for(&(struct subject){ .rule = rule_named(item), .criteria = &criteria });
}

double series_value(const struct series *series, double rate)
{
	return series->measurement->lower_is_better ? 1 / rate : rate;
}

enum verdict deviation_judge(struct limit limit, double deviation_pct, double noise_pct)
{
	enum verdict verdict = limit_judge(limit, -deviation_pct);

	if (-deviation_pct <= noise_pct)
		return verdict == VERDICT_FAIL ? VERDICT_WARN : VERDICT_PASS;
	return verdict;
}

enum verdict sample_judge(const struct series *series, const struct sample *sample,
			  enum verdict verdict)
{
	/* Drivers compile it differently, and at the power limit healthy chips differ. */
	if (verdict == VERDICT_FAIL && strstr(series->measurement->unit, "FLOP"))
		verdict = VERDICT_WARN;
	if (verdict == VERDICT_PASS || sample->of->gpu->seen_idle)
		return verdict;
	sample->of->card->in_doubt = true;
	return VERDICT_UNKNOWN;
}

void comparison_add(struct comparison *comparison, const struct table *table, json_t *row,
		    struct fleet_finding finding)
{
	struct host *host = &comparison->fleet->hosts[finding.host];

	if (comparison->rules->strict && finding.verdict == VERDICT_WARN)
		finding.verdict = VERDICT_FAIL;
	comparison_put(comparison, row, "host", host->name);
	put_number(row, "gpu", finding.gpu);
	put_number(row, "deviation_pct", finding.deviation_pct);
	comparison_put(comparison, row, "verdict", verdict_name(finding.verdict));
	if (finding.verdict != VERDICT_PASS)
		comparison_put(comparison, row, "scope", scope_name(finding.scope));
	finding.row = table_append(report_table(comparison->report, table), row);
	if (finding.verdict == VERDICT_PASS)
		return;
	array_append(comparison->findings, comparison->finding_count, finding);
	comparison->verdict = verdict_worse(comparison->verdict, finding.verdict);
	/* What every host has is no reason to take any one of them out of service. */
	host->verdict = verdict_worse(host->verdict,
				      finding.scope == SCOPE_SLOT ? VERDICT_WARN : finding.verdict);
}

void comparison_add_problem(struct comparison *comparison, struct fleet_finding finding,
			    const char *item, const char *cause)
{
	json_auto_t *row = json_object();

	finding.scope = SCOPE_REPORT;
	finding.deviation_pct = NAN;
	comparison_put(comparison, row, "metric", item);
	comparison_put(comparison, row, "cause", cause);
	comparison_add(comparison, &compare_table, row, finding);
}
