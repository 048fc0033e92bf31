#include "cli/collect.h"

#include <math.h>

#include "base/clock.h"
#include "base/message.h"
#include "cli/output.h"
#include "cli/progress.h"

/* The pause after saving is so many times what that took, within bounds. */
#define PAUSE_FACTOR 20
#define LEAST_PAUSE_SECONDS 2.0
#define MOST_PAUSE_SECONDS 60.0

/* The run that is going on. A progress_fn has no argument for it. */
static struct running {
	const struct request *request;
	judge_fn *judge;
	const json_t *report;
	json_t *saved; /* the report as it last was */
	double due;
	bool complained;
} running;

static void conclude(const struct command *command, json_t *report)
{
	report_name_profiles(report);
	if (command->conclude)
		command->conclude(report);
}

static void save_unfinished(const struct request *request, struct error *err)
{
	json_auto_t *report = json_deep_copy(running.report);

	put_flag(report, "complete", false);
	report_note(report, NULL, NOTE_ERROR, "this was saved while the run was still going");
	conclude(request->command, report);
	if (running.judge(request, report, err) < 0)
		return;
	array_each(output, request->outputs, request->output_count)
		if (!file_is_stream(output->path))
			output_save(request, output, report, err);
}

static void show_and_save(double fraction, const char *step)
{
	double now = clock_seconds();
	struct error err = { 0 };

	progress_show(fraction, step);
	/* Until there are tables, the request may yet prove wrong and must leave older files be. */
	if (now < running.due || !json_array_size(get(running.report, "tables")))
		return;
	if (!json_equal(running.report, running.saved)) {
		save_unfinished(running.request, &err);
		json_decref(running.saved);
		running.saved = err.status == STATUS_OK ? json_deep_copy(running.report) : NULL;
	}
	if (err.status != STATUS_OK && !running.complained) {
		progress_clear();
		message("%s; the run goes on", err.text);
		running.complained = true;
	}

	double pause = fmax(PAUSE_FACTOR * (clock_seconds() - now), LEAST_PAUSE_SECONDS);

	running.due = clock_seconds() + fmin(pause, MOST_PAUSE_SECONDS);
}

static char **worker_argv(const struct request *request, const struct list *options)
{
	char **argv = NULL;
	size_t count = 0;

	for (char *const *word = request->argv; *word; word++)
		if (word[1] || strcmp(*word, "--") != 0)
			array_append(argv, count, *word);
	array_each(option, options->items, options->count)
		array_append(argv, count, *option);
	array_append(argv, count, NULL);
	return argv;
}

json_t *command_collect(const struct request *request, judge_fn *judge, const struct list *options)
{
	const struct command *command = request->command;
	json_auto_t *report = request_new_report(request);
	struct error err = { 0 };
	autofree char **argv = worker_argv(request, options);

	running = (struct running){ .request = request, .judge = judge, .report = report };
	run_experiment(command->experiment, command->admits, command->conduct, &request->plan, argv,
		       judge && request->output_count ? show_and_save : progress_show, report,
		       &err);
	json_decref(running.saved);
	progress_clear();
	if (err.status == STATUS_USAGE) {
		message("%s", err.text);
		return NULL;
	}
	conclude(command, report);
	return json_incref(report);
}

enum exit_status command_measure(const struct request *request)
{
	json_auto_t *report = command_collect(request, NULL, &(struct list){ 0 });
	struct error why = { 0 };

	if (!report)
		return EXIT_USAGE;

	enum exit_status status = output_deliver(
		request, report, closing_judge(report, request->command->summarise, &why));

	if (why.status != STATUS_OK)
		message("%s", why.text);
	return status;
}
