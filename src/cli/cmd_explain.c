#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/message.h"
#include "cli/output.h"
#include "judge/explain/explain.h"
#include "logs/reader.h"
#include "report/load.h"

#define FIGURE_LIMIT 256

struct explain_settings {
	struct given_link link;
	unsigned batch;
	const char *report;
};

static void start(void *settings)
{
	*(struct explain_settings *)settings =
		(struct explain_settings){ .link = link_none(), .batch = 1 };
}

static int read_link(const struct given *given)
{
	return link_parse(given->text, given->to, given->err);
}

static const struct option_row options[] = {
	{ OPTION("--link", "LINK", read_link), SETTING(explain_settings, link),
	  .help = "The link's rate, such as 50 (GB/s) and 400Gb/s, or its name, such as pcie5x16" },
	{ OPTION("--batch", "COUNT", read_count), SETTING(explain_settings, batch),
	  RANGE(1, BATCH_LIMIT), .help = "The blocks that were submitted together (default: 1)" },
	{ OPTION("--report", "FILE", read_text), SETTING(explain_settings, report), .input = true,
	  .help = "Set the figures beside this saved sweep" },
	{ 0 },
};

/* As a tool prints a rate that is too low for its decimals: "0.00", with or without a unit. */
static bool is_zero(const char *text)
{
	char *end;

	if (strtod(text, &end) != 0 || end == text || strpbrk(text, "-xX"))
		return false;

	autofree char *one = xasprintf("1 %s", end);

	return parse_rate(one, &(struct stated_rate){ 0 }, &(struct error){ 0 }) == 0;
}

/* The rate is 0 if it was rounded to that. */
static struct figure read_figure(const char *text, unsigned batch)
{
	const char *value = strchr(text, '=') + 1;
	autofree char *size = allocated(strndup(text, (size_t)(value - 1 - text)));
	struct figure figure = { .batch = batch };
	struct error err = { 0 };
	struct stated_rate rate = { 0 };
	double seconds;

	if (parse_size(size, &figure.bytes, &err) < 0)
		usage_error("%s: %s", text, err.text);
	if (!figure.bytes)
		usage_error("%s: the size must be above zero", text);
	if (parse_latency(value, &seconds)) {
		rate.gbps = (double)figure.bytes * batch / seconds / 1e9;
		if (rate.gbps < LEAST_GBPS || rate.gbps > MOST_GBPS)
			usage_error("%s: no transfer of that size takes that time", text);
	} else if (!is_zero(value) && parse_rate(value, &rate, &err) < 0) {
		usage_error("%s: %s; or give a time, such as 12.6us", text, err.text);
	}
	figure.gbps = rate.gbps;
	return figure;
}

/* A file can have = in its name too. */
static bool is_figure(const char *argument)
{
	return argument[strcspn(argument, "=/")] == '=' && access(argument, F_OK) < 0;
}

static void read_figures(const struct request *request, struct log *log)
{
	const struct explain_settings *settings = request->plan.settings;
	struct figure figures[FIGURE_LIMIT];
	size_t count = 0;

	for (size_t i = 0; i < request->arguments.count; i++) {
		if (!is_figure(request->arguments.items[i]))
			continue;
		if (count == FIGURE_LIMIT)
			usage_error("more than %d figures", FIGURE_LIMIT);
		figures[count] = read_figure(request->arguments.items[i], settings->batch);
		if (figures[count].gbps > 0)
			count++;
		else
			log->zeros.count++;
	}
	if (count)
		log_add_typed(log, figures, count);
}

static int read_file(const struct request *request, const char *path, struct log *log,
		     struct error *err)
{
	const struct explain_settings *settings = request->plan.settings;

	if (!strcmp(path, "-")) {
		if (settings->report && !strcmp(settings->report, "-"))
			return fail(err, STATUS_USAGE,
				    "standard input cannot be both the log and --report");
		return log_read(log, stdin, "standard input", settings->batch, err);
	}

	struct stat status;

	if (request->arguments.count > 1 && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
	    !status.st_size) {
		log_add_dead(log, path);
		return 0;
	}

	FILE *file = fopen(path, "re");

	if (!file)
		return fail(err, STATUS_USAGE,
			    "cannot read %s: %s; and it is not SIZE=GB/S, such as 4KiB=0.324", path,
			    strerror(errno));

	const int result = log_read(log, file, path, settings->batch, err);

	fclose(file);
	return result;
}

static enum exit_status run(const struct request *request)
{
	const struct explain_settings *settings = request->plan.settings;
	scoped(log_free) struct log log = { 0 };
	struct error err = { 0 };

	read_figures(request, &log);
	for (size_t i = 0; i < request->arguments.count; i++)
		if (!is_figure(request->arguments.items[i]) &&
		    read_file(request, request->arguments.items[i], &log, &err) < 0)
			return error_exit_status(&err);

	json_auto_t *sweep = settings->report ? report_load(settings->report, &err) : NULL;
	json_auto_t *report = request_new_report(request);
	const struct inquiry inquiry = { .log = &log, .link = settings->link, .sweep = sweep };

	if (err.status != STATUS_OK || explain(report, &inquiry, &err) < 0)
		return error_exit_status(&err);
	return output_deliver(request, report,
			      has_text(report, "verdict", "fail") ? EXIT_FAULT : EXIT_OK);
}

const struct command command_explain = {
	.name = "explain",
	.summary = "Say whether another tool's output is normal; needs no driver",
	.arguments = "FILE...\nSIZE=RATE...",
	.own = { .rows = options, .start = start },
	.shared = { &options_output },
	.settings_size = sizeof(struct explain_settings),
	.run = run,
};
