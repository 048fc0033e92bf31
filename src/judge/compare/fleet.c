#include "judge/compare/fleet.h"

#include "base/alloc.h"
#include "judge/rules/answer.h"
#include "judge/rules/cohort.h"
#include "judge/rules/engine.h"

struct fleet fleet_new(void)
{
	return (struct fleet){ .texts = json_object(), .measurement_numbers = json_object() };
}

void fleet_free(struct fleet *fleet)
{
	for (size_t i = 0; i < fleet->run_count; i++)
		run_free(fleet->runs[i]);
	for (size_t i = 0; i < fleet->measurement_count; i++)
		measurement_free(&fleet->measurements[i]);
	for (size_t i = 0; i < fleet->series_count; i++)
		free(fleet->series[i].samples);
	free(fleet->runs);
	free(fleet->measurements);
	free(fleet->hosts);
	free(fleet->cards);
	free(fleet->series);
	free(fleet->gpu_runs);
	json_decref(fleet->texts);
	json_decref(fleet->measurement_numbers);
}

const char *fleet_text(struct fleet *fleet, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	autofree char *text = xvasprintf(format, args);
	va_end(args);
	if (!get(fleet->texts, text))
		json_object_set_new_nocheck(fleet->texts, text, json_string_nocheck(text));
	return get_text(fleet->texts, text);
}

void fleet_add(struct fleet *fleet, struct run *run)
{
	autofree size_t *numbers = xcalloc(run->measurement_count, sizeof(*numbers));

	for (size_t i = 0; i < run->measurement_count; i++) {
		numbers[i] = number_for(fleet->measurement_numbers, run->measurements[i].label,
					fleet->measurement_count);
		if (numbers[i] == fleet->measurement_count)
			array_append(fleet->measurements, fleet->measurement_count,
				     run->measurements[i]);
		else
			measurement_free(&run->measurements[i]);
	}
	free(run->measurements);
	run->measurements = NULL;
	run->measurement_count = 0;
	for (size_t i = 0; i < run->entry_count; i++)
		run->entries[i].measurement = numbers[run->entries[i].measurement];
	fleet->runs = array_grow(fleet->runs, fleet->run_count, sizeof(void *));
	fleet->runs[fleet->run_count++] = run;
}

/* A GPU that could not be tested has a score of unknown cells, and one of them says it all. */
static bool repeats(const struct run *run, const struct cell *cell, uint64_t *causes)
{
	uint64_t cause = UINT64_C(1) << cell->finding->cause;

	if (!run->problem_count || run->problems[run->problem_count - 1].gpu != cell->gpu)
		*causes = 0;
	if (cell->verdict != VERDICT_UNKNOWN)
		return false;

	bool known = *causes & cause;

	*causes |= cause;
	return known;
}

static void keep_cells(struct fleet *fleet, struct run *run, const struct cells *cells)
{
	uint64_t causes = 0;

	array_each(cell, cells->items, cells->count) {
		struct gpu_run *own = cell->gpu ? &run->gpus[cell->gpu - run->node.gpus] : NULL;
		struct results *results = own ? &own->results : &run->results;

		if (cell->not_judged)
			continue;
		if (own)
			own->verdict = verdict_worse(own->verdict, cell->verdict);
		if (cell->verdict != VERDICT_UNKNOWN)
			results->judged |= UINT64_C(1) << (cell->rule - rules);
		results->values[cell->rule - rules] = (float)cell->value;
		if (!cell->finding || repeats(run, cell, &causes))
			continue;

		struct problem problem = {
			.rule = cell->rule,
			.gpu = cell->gpu,
			.verdict = cell->verdict,
			.among_others =
				cell->finding->partner || cell->rule->unless == unless_alone,
			.value = cell->value,
			.limit = cell->bounds,
			.cause = fleet_text(fleet, "%s (%s)", cell->finding->text,
					    cell->finding->evidence),
		};

		array_append(run->problems, run->problem_count, problem);
	}
}

/* Sets the model of each GPU, and what is usual for that model across the fleet. */
static void survey(struct fleet *fleet)
{
	autofree struct gpu_facts **gpus = xcalloc(fleet->gpu_run_count, sizeof(void *));
	size_t count = 0;

	for (size_t i = 0; i < fleet->run_count; i++)
		for (size_t j = 0; j < fleet->runs[i]->node.count; j++)
			gpus[count++] = &fleet->runs[i]->node.gpus[j];
	cohort_survey(gpus, count, 0.5);
	count = 0;
	for (size_t i = 0; i < fleet->run_count; i++) {
		struct run *run = fleet->runs[i];

		run->gpus = xcalloc(run->node.count, sizeof(*run->gpus));
		for (size_t j = 0; j < run->node.count; j++) {
			const struct gpu_facts *gpu = &run->node.gpus[j];

			run->gpus[j] = (struct gpu_run){
				.gpu = gpu,
				.run = run,
				.model = fleet_text(fleet, "%s%s, %g SMs", gpu->name,
						    gpu->slice ? " (MIG)" : "", gpu->usual_sms),
			};
			fleet->gpu_runs[count++] = &run->gpus[j];
		}
	}
}

void fleet_judge(struct fleet *fleet, const struct limits *limits)
{
	for (size_t i = 0; i < fleet->run_count; i++)
		fleet->gpu_run_count += fleet->runs[i]->node.count;
	fleet->gpu_runs = xcalloc(fleet->gpu_run_count, sizeof(void *));
	survey(fleet);
	for (size_t i = 0; i < fleet->run_count; i++) {
		struct run *run = fleet->runs[i];

		for (size_t j = 0; j < RULE_LIMIT; j++)
			if (limits->items[j].given)
				run->criteria.limits.items[j] = limits->items[j];

		scoped(cells_free) struct cells cells = engine_judge(&run->node, &run->criteria);

		keep_cells(fleet, run, &cells);
		free(run->node.pairs);
		run->node.pairs = NULL;
		run->node.pair_count = 0;
	}
}
