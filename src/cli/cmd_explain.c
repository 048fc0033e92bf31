#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/message.h"
#include "cli/options.h"
#include "cli/output.h"
#include "judge/explain/explain.h"
#include "logs/reader.h"
#include "report/load.h"

#define FIGURE_LIMIT 256

enum {
	KEY_LINK = KEY_LONG,
	KEY_BATCH,
	KEY_REPORT,
};

struct settings {
	struct given_link link;
	unsigned batch;
	const char *report;
};

/* NOLINTNEXTLINE(readability-non-const-parameter): argp's prototype */
static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct settings *settings = ((struct request *)state->input)->plan.settings;
	struct error err = { 0 };

	switch (key) {
	case ARGP_KEY_INIT:
		*settings = (struct settings){ .link = link_none(), .batch = 1 };
		return 0;
	case KEY_LINK:
		if (link_parse(arg, &settings->link, &err) < 0)
			usage_error("--link: %s", err.text);
		return 0;
	case KEY_BATCH:
		settings->batch = option_count("--batch", arg, 1, BATCH_LIMIT);
		return 0;
	case KEY_REPORT:
		settings->report = arg;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option facts[] = {
	{ .name = "link",
	  .key = KEY_LINK,
	  .arg = "LINK",
	  .doc = "The link's rate, such as 50 (GB/s) and 400Gb/s, or its name, such as pcie5x16" },
	{ .name = "batch",
	  .key = KEY_BATCH,
	  .arg = "COUNT",
	  .doc = "The blocks that were submitted together (default: 1)" },
	{ .name = "report",
	  .key = KEY_REPORT,
	  .arg = "FILE",
	  .doc = "Set the figures beside this saved sweep" },
	{ 0 },
};

static const struct argp own_options = { .options = facts, .parser = parse };

static const struct argp *const options[] = { &own_options, &options_output, NULL };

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
	struct figure figure = { .bytes = option_size(text, size), .batch = batch };
	struct error err = { 0 };
	struct stated_rate rate = { 0 };
	double seconds;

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
	const struct settings *settings = request->plan.settings;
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
	const struct settings *settings = request->plan.settings;

	if (!strcmp(path, "-")) {
		if (settings->report && !strcmp(settings->report, "-"))
			return fail(err, STATUS_USAGE,
				    "standard input cannot be both the log and --report");
		return log_read(log, stdin, "standard input", settings->batch, err);
	}
	for (size_t i = 0; i < request->outputs.count; i++)
		if (file_is_same(path, request->outputs.items[i]))
			return fail(err, STATUS_USAGE, "--output would replace the log %s", path);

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
	const struct settings *settings = request->plan.settings;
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
	return output_deliver(request, report, EXIT_OK);
}

const struct command command_explain = {
	.name = "explain",
	.summary = "Say whether another tool's output is normal; needs no driver",
	.arguments = "FILE...\nSIZE=RATE...",
	.options = options,
	.settings_size = sizeof(struct settings),
	.run = run,
};
