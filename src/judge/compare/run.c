#include "judge/compare/run.h"

#include <math.h>
#include <string.h>
#include <time.h>

#include "base/alloc.h"
#include "judge/check/criteria.h"
#include "judge/facts/decode.h"

/* By how much the clocks of two machines may differ. */
#define CLOCK_SLACK_SECONDS 300

void *run_decode(const json_t *report)
{
	struct run *run = xcalloc(1, sizeof(*run));
	double started = report_started(report);
	struct error flaw = { 0 };

	run->is_comparison = report_find_table(report, "compare");
	if (run->is_comparison)
		return run;
	run->is_net = has_text(report, "subcommand", "net");

	json_auto_t *without_peers = run->is_net ? run_take_net_results(run, report) : NULL;

	report = run->is_net ? without_peers : report;
	run->node = node_decode(report, report_kind(report));
	/* With host memory, to have no GPU is no failure. */
	if (run->is_net && !run->node.count && get_flag(report, "complete"))
		run->node.failure = NULL;
	if (!*run->node.host)
		error_set(&flaw, STATUS_USAGE, "a report names no host");
	if (criteria_decode(report, &run->criteria, &flaw) < 0 || flaw.status != STATUS_OK) {
		run->flaw = xcalloc(1, sizeof(flaw));
		*run->flaw = flaw;
	}
	snprintf(run->command, sizeof(run->command), "%s", run->node.command);
	run->started = fmax(started, 0);
	run->dating = isnan(started)                                       ? DATED_NOT
		      : started > (double)time(NULL) + CLOCK_SLACK_SECONDS ? DATED_AHEAD
									   : DATED_WELL;
	run_read_entries(run, report);
	return run;
}

void measurement_free(struct measurement *measurement)
{
	free(measurement->label);
	free(measurement->routeless);
	free(measurement->table);
	free(measurement->unit);
}

void run_free(void *memory)
{
	autofree struct run *run = memory;

	for (size_t i = 0; i < run->measurement_count; i++)
		measurement_free(&run->measurements[i]);
	for (size_t i = 0; i < run->net_result_count; i++)
		net_result_free(&run->net_results[i]);
	free(run->net_results);
	node_free(&run->node);
	criteria_free(&run->criteria);
	free(run->flaw);
	free(run->measurements);
	free(run->entries);
	free(run->gpus);
	free(run->problems);
}

bool run_is_later(const struct run *run, const struct run *than)
{
	return run->dating == than->dating && run->started > than->started;
}
