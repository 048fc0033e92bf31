/* The rates of a fleet as tables: each against the others, and against its own past. */
#include <math.h>

#include "base/alloc.h"
#include "base/stats.h"
#include "judge/findings/comparison.h"

#define MOST_OUTLIERS 20
/*
 * Samples within a run agree far better than runs do: those of one H200 differ by up to 0.9%. So
 * a change must also reach this share of the limit, to be called one.
 */
#define SHARE_OF_LIMIT 0.5

/* A row that does not pass. */
struct outlier {
	const struct fault *fault;
	double deviation_pct;
	json_t *row;
};

struct outliers {
	struct outlier *items;
	size_t count;
	size_t changes[3]; /* worse, the same and better */
};

static const char *const change_names[] = { "worse", "same", "better" };

static const struct fault *fault_of(const struct comparison *comparison, const struct rate *rate,
				    bool past)
{
	const struct fault *fault = fault_numbered(comparison->judgement, rate->faults[past]);

	return fault && fault->stands ? fault : NULL;
}

/* What its fault was found against, or else the widest view that there is. */
static struct standard standard_of(const struct comparison *comparison, const struct rate *rate,
				   bool past)
{
	enum basis basis = past                                      ? BASIS_EARLIER
			   : rate->references[BASIS_FLEET].usual > 0 ? BASIS_FLEET
								     : BASIS_NODE;
	const struct fault *fault = fault_of(comparison, rate, past);

	return fault ? fault->standard
		     : (struct standard){ rate->references[basis].usual,
					  rate->references[basis].noise_pct, basis, false };
}

static double deviation_of(const struct comparison *comparison, const struct rate *rate, bool past)
{
	return 100 * (rate->value / standard_of(comparison, rate, past).value - 1);
}

static const char *scope_name(const struct fault *fault)
{
	static const char *const names[] = {
		[SCOPE_OWN] = "gpu", [SCOPE_NODE] = "node", [SCOPE_SLOT] = "slot"
	};

	return fault->rule->looks_back ? "change" : names[fault->scope];
}

/* Returns its place in change_names. */
static size_t change_of(const struct comparison *comparison, const struct rate *rate,
			double noise_pct)
{
	struct subject subject = { .rule = rules, .limits = &comparison->judgement->limits };
	double change_pct = deviation_of(comparison, rate, true);

	while (!subject.rule->looks_back || !(subject.rule->rates & rate->of->kind))
		subject.rule++;

	struct limit limit = limit_for(&subject);

	if (fabs(change_pct) <= noise_pct ||
	    fabs(change_pct) < SHARE_OF_LIMIT * fmin(limit.warn, limit.fail))
		return 1;
	return change_pct > 0 ? 2 : 0;
}

static void add_row(const struct comparison *comparison, const struct rate *rate, bool past,
		    const char *metric, struct outliers *outliers)
{
	const struct fault *fault = fault_of(comparison, rate, past);
	const struct gpu_facts *gpu = fault ? fault->gpu : rate->gpu;
	struct standard standard = standard_of(comparison, rate, past);

	if (standard.value == 0 || (!fault && !past && comparison->terse))
		return;

	json_auto_t *row = json_object();

	comparison_put(comparison, row, "host", comparison->fleet->hosts[gpu->run->host].name);
	put_number(row, "gpu", gpu->index);
	comparison_put(comparison, row, "metric", metric);
	put_number(row, "value", rate_figure(rate->of, rate->value));
	put_number(row, "reference", rate_figure(rate->of, standard.value));
	comparison_put(comparison, row, "unit", rate->of->unit);
	put_number(row, "deviation_pct", deviation_of(comparison, rate, past));
	comparison_put(comparison, row, "verdict",
		       verdict_name(fault ? fault->verdict : VERDICT_PASS));
	if (past) {
		size_t change = change_of(comparison, rate, standard.noise_pct);

		outliers->changes[change]++;
		put_number(row, "noise_pct", standard.noise_pct);
		comparison_put(comparison, row, "change", change_names[change]);
	}
	if (fault && fault->earlier)
		put_text(row, "cause", "that is from an earlier run, and was not measured again");
	else if (fault && fault->partner)
		put_textf(row, "cause", "its slowest pair is with GPU %g", fault->partner->index);
	if (fault) {
		comparison_put(comparison, row, "scope", scope_name(fault));
		array_append(outliers->items, outliers->count,
			     ((struct outlier){ fault, deviation_of(comparison, rate, past),
						json_incref(row) }));
	}
	table_append(report_table(comparison->report, past ? &changes_table : &compare_table), row);
}

/* `row` says whose they are. */
static void add_spread(const struct comparison *comparison, json_t *row, const struct rate *rate,
		       const double *values, size_t count)
{
	double median = stats_upper_median(values, count);

	put_textf(row, "metric", "%s%s%s", rate->of->table, rate->route ? rate->route : "",
		  rate->of->label);
	put_number(row, "worst", rate_figure(rate->of, stats_quantile(values, count, 0)));
	put_number(row, "median", rate_figure(rate->of, median));
	put_number(row, "best", rate_figure(rate->of, stats_quantile(values, count, 1)));
	put_text(row, "unit", rate->of->unit);
	put_number(row, "sigma_pct",
		   count < LEAST_FOR_SPREAD ? NAN
					    : 100 * stats_sigma(values, count, median) / median);
	table_append(report_table(comparison->report, &fleet_table), row);
}

/* The place in `worst` of the GPU that answers for the rate. */
static const struct rate **slot_of(const struct comparison *comparison, const struct rate **worst,
				   const struct rate *rate, bool past)
{
	const struct fault *fault = fault_of(comparison, rate, past);

	return &worst[(fault ? fault->gpu : rate->gpu)->card];
}

static bool is_worse(const struct comparison *comparison, const struct rate *rate,
		     const struct rate *than, bool past)
{
	const struct fault *own = fault_of(comparison, rate, past);
	const struct fault *other = fault_of(comparison, than, past);

	if (own || other)
		return !other ||
		       (own && (own->verdict != other->verdict ? own->verdict > other->verdict
							       : own->value > other->value));
	return rate->value < than->value;
}

/* A GPU stands for the worst of the pairs that it answers for. `worst` is left as zeros. */
static void add_series(const struct comparison *comparison, struct rate *const *rates, size_t count,
		       const struct rate **worst, struct outliers *outliers)
{
	const struct rate *first = rates[0];
	const char *model = comparison->fleet->models[first->gpu->model].name;
	const bool several = comparison->fleet->model_count > 1;
	autofree char *metric =
		xasprintf("%s%s%s%s%s%s", first->of->table, first->route, first->of->label,
			  several ? " (" : "", several ? model : "", several ? ")" : "");
	autofree double *values = xcalloc(count, sizeof(*values));
	json_auto_t *spread = json_object();
	size_t hosts = 0;
	size_t gpus = 0;

	for (int past = 0; past < 2; past++) {
		for (size_t i = 0; i < count; i++) {
			const struct rate **slot = slot_of(comparison, worst, rates[i], past);

			*slot = *slot && !is_worse(comparison, rates[i], *slot, past) ? *slot
										      : rates[i];
		}
		for (size_t i = 0; i < count; i++) {
			const struct rate **slot = slot_of(comparison, worst, rates[i], past);

			hosts += !past &&
				 (!i || rates[i]->gpu->run->host != rates[i - 1]->gpu->run->host);
			if (*slot != rates[i])
				continue;
			*slot = NULL;
			add_row(comparison, rates[i], past, metric, outliers);
			if (!past)
				values[gpus++] = rates[i]->value;
		}
	}
	put_text(spread, "group", model);
	put_text(spread, "table", first->of->table);
	put_integer(spread, "hosts", hosts);
	put_integer(spread, "gpus", gpus);
	add_spread(comparison, spread, first, values, gpus);
}

static void add_links(const struct comparison *comparison, const struct net_link *links,
		      size_t count)
{
	autofree double *values = xcalloc(count, sizeof(*values));
	json_auto_t *spread = json_object();
	size_t measured = 0;

	array_each(link, links, count)
		if (link->session->failure.status == STATUS_OK)
			values[measured++] = link->session->rate.value;
	put_text(spread, "group", links->group);
	put_text(spread, "table", "sweep");
	if (measured)
		add_spread(comparison, spread, &links->session->rate, values, measured);
}

static int compare_outliers(const void *left, const void *right)
{
	const struct outlier *a = left;
	const struct outlier *b = right;
	int order = ORDER(b->fault->verdict, a->fault->verdict);

	order = order ? order : ORDER(a->deviation_pct, b->deviation_pct);
	return order ? order : ORDER(a->fault, b->fault);
}

/* A line for each slow GPU, node or slot. */
static void list_worst(const struct comparison *comparison, struct outliers *outliers)
{
	json_auto_t *listed = json_object();

	if (outliers->count)
		qsort(outliers->items, outliers->count, sizeof(*outliers->items), compare_outliers);
	array_each(outlier, outliers->items, outliers->count) {
		const struct fault *fault = outlier->fault;
		json_auto_t *row = outlier->row;
		autofree char *subject = xasprintf("%s %zu %g", scope_name(fault),
						   fault->scope == SCOPE_SLOT ? 0 : fault->host,
						   fault->scope == SCOPE_NODE ? 0 : fault->index);
		size_t next = json_object_size(listed);

		if (number_for(listed, subject, next) != next || next >= MOST_OUTLIERS)
			continue;
		if (fault->scope != SCOPE_OWN)
			put(row, fault->scope == SCOPE_NODE ? "gpu" : "host", json_null());
		table_append(report_table(comparison->report, &findings_table), row);
	}
	if (json_object_size(listed) > MOST_OUTLIERS)
		report_note(comparison->report, NULL, NOTE_SUMMARY,
			    "There are %zu more outliers. JSON and CSV have every row.",
			    json_object_size(listed) - MOST_OUTLIERS);
}

void compare_rates(const struct comparison *comparison)
{
	const struct fleet *fleet = comparison->fleet;
	const struct net_link *links = fleet->links;
	struct rate *const *rates = comparison->judgement->rates;
	autofree const struct rate **worst = xcalloc(fleet->card_count, sizeof(void *));
	struct outliers outliers = { 0 };

	each_group(first, end, comparison->judgement->rate_count,
		   is_same_series(rates[first], rates[end]))
		add_series(comparison, rates + first, end - first, worst, &outliers);
	each_group(first, end, fleet->link_count,
		   links[first].group == links[end].group &&
			   links[first].session->rate.of == links[end].session->rate.of)
		add_links(comparison, links + first, end - first);
	list_worst(comparison, &outliers);
	free(outliers.items);
	if (outliers.changes[0] + outliers.changes[1] + outliers.changes[2])
		report_note(
			comparison->report, NULL, NOTE_SUMMARY,
			"Against earlier reports of the same hosts: %zu better, %zu worse, and %zu "
			"within the noise or too small to matter.",
			outliers.changes[2], outliers.changes[0], outliers.changes[1]);
	else if (fleet->gpu_count > fleet->card_count)
		report_note(comparison->report, NULL, NOTE_REMARK,
			    "There is no before and after: no GPU has the same measurement, of the "
			    "same size and method, in two reports.");
}
