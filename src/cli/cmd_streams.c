#include <string.h>

#include "base/message.h"
#include "cli/collect.h"
#include "cli/output.h"
#include "cli/saved.h"
#include "experiments/streams/blocking.h"
#include "experiments/streams/scenarios.h"
#include "experiments/streams/streams.h"
#include "experiments/streams/trace.h"
#include "judge/summaries/summaries.h"
#include "measure/blocking.h"
#include "measure/team.h"

/* One for each stage of a job. */
#define DEFAULT_THREADS 3
/* Well below the watchdog of a GPU that drives a display. */
#define KERNEL_MS_LIMIT 1000

static int read_percent(const struct given *given)
{
	autofree char *number = xstrdup(given->text);
	char *sign = strchr(number, '%');
	struct given bare = *given;

	if (sign && sign > number && !sign[1])
		*sign = '\0';
	bare.text = number;
	return read_positive(&bare);
}

static int read_large_size(const struct given *given)
{
	if (read_size(given) < 0)
		return -1;
	if (*(uint64_t *)given->to <= SMALL_BYTES)
		return reject(given, "'%s' is no larger than the small copy, %s", given->text,
			      format_size(SMALL_BYTES).text);
	return 0;
}

static int read_table(const struct given *given)
{
	const struct table *const *table = streams_experiment.tables;

	while (*table && strcasecmp(given->text, (*table)->name) != 0)
		table++;
	*(const struct table **)given->to = *table;
	return *table ? 0 : reject(given, "'%s' is neither streams nor blocking", given->text);
}

static void finish(struct request *request)
{
	struct streams_settings *settings = request->plan.settings;

	if (!settings->threads.count)
		array_append(settings->threads.values, settings->threads.count, DEFAULT_THREADS);
	for (size_t i = 0; i < settings->threads.count; i++) {
		uint64_t threads = settings->threads.values[i];

		if (threads > TEAM_LIMIT)
			usage_error("--threads: there can be at most %d", TEAM_LIMIT);
		if (settings->jobs && settings->jobs < threads)
			usage_error("--jobs: %u is too few to give each of %u threads one",
				    settings->jobs, (unsigned)threads);
	}
	if (!settings->trace)
		return;
	if (!strcmp(settings->trace, "-"))
		usage_error("--trace takes a file; standard output has the report");
	if (settings->only == &blocking_table)
		usage_error("--only blocking leaves nothing for --trace to save");
	array_append(request->outputs, request->output_count,
		     ((struct output){ .option = "--trace", .path = xstrdup(settings->trace) }));
}

#define OWN(member) SETTING(streams_settings, member)

static const struct option_row options[] = {
	{ OPTION("--threads", "COUNTS", read_counts), OWN(threads),
	  .help = "Threads that run jobs: 12, a list 1,3 or a doubling range 1:16 (default: 3)" },
	{ OPTION("--concurrent", "COUNT", read_count), OWN(concurrent), RANGE(1, TEAM_LIMIT),
	  .help = "How many of the threads may use the GPU at once (default: all)" },
	{ OPTION("--jobs", "COUNT", read_count), OWN(jobs), RANGE(1, JOB_LIMIT),
	  .help = "Jobs in a round (default: 24, rounded up to a multiple of the threads)" },
	{ OPTION("--kernel-ms", "MS", read_positive), OWN(kernel_ms), .most = KERNEL_MS_LIMIT,
	  .help = "How long a job's kernel takes (default: 0.3)" },
	{ OPTION("--stray-pct", "PERCENT", read_percent), OWN(stray_pct), .most = 100,
	  .help = "The share of launches on the legacy stream in stray-legacy (default: 10)" },
	{ OPTION("--behind-size", "BYTES", read_large_size), OWN(behind_bytes),
	  .help = "The large copy that small ones wait behind (default: 4G local, else 512M)" },
	{ OPTION("--only", "TABLE", read_table), OWN(only),
	  .help = "Measure one table: streams or blocking" },
	{ OPTION("--trace", "FILE", read_text), OWN(trace),
	  .help = "Save the jobs' timelines, for Perfetto" },
	{ 0 },
};

/* Without a timeline the file stays as it was, and the rows say why. */
static int save_trace(const char *path, json_t *report, struct error *err)
{
	json_auto_t *trace = trace_take(report);
	scoped(contents_free) struct contents contents = { 0 };

	if (!trace)
		return fail(err, STATUS_SKIPPED, "%s was not written: no scenario was measured",
			    path);
	contents.data = allocated(json_dumps(trace, JSON_COMPACT | JSON_REAL_PRECISION(13)));
	contents.size = strlen(contents.data);
	return file_save(path, &contents, err);
}

static enum exit_status run(const struct request *request)
{
	const char *trace = ((const struct streams_settings *)request->plan.settings)->trace;
	struct error unsaved = { 0 };
	struct error why = { 0 };
	json_auto_t *report = command_collect(request, NULL, &(struct list){ 0 });

	if (!report)
		return EXIT_USAGE;

	enum exit_status status = closing_judge(report, streams_summarise, &why);

	if (trace && save_trace(trace, report, &unsaved) < 0)
		status = status_graver(status, error_exit_status(&unsaved));

	status = output_deliver(request, report, status);
	if (why.status != STATUS_OK)
		message("%s", why.text);
	return status;
}

static void release(void *settings)
{
	numbers_free(&((struct streams_settings *)settings)->threads);
}

const struct command command_streams = {
	.name = "streams",
	.summary = "Show what serialises streams, and what frees them",
	.own = { .rows = options, .finish = finish },
	.shared = { &options_size, OPTIONS_MEASURING },
	.settings_size = sizeof(struct streams_settings),
	.release = release,
	.experiment = &streams_experiment,
	.run = run,
};
