#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/message.h"
#include "base/text.h"
#include "cli/collect.h"
#include "cli/options.h"
#include "cli/output.h"
#include "cli/saved.h"
#include "experiments/health/check.h"
#include "judge/check/check.h"
#include "judge/check/check_summary.h"
#include "judge/check/criteria.h"
#include "judge/rules/limits.h"
#include "report/load.h"

enum {
	KEY_QUICK = KEY_LONG,
	KEY_EXPECT_GPUS,
	KEY_EXPECT_NICS,
	KEY_BASELINE,
	KEY_LIMIT,
	KEY_STRICT,
	KEY_BRIEF,
	KEY_FROM,
	KEY_DEADLINE,
	KEY_DURATION,
};

struct check_settings {
	struct check_plan plan;
	struct limits limits;
	struct list limit_texts; /* as typed, for the report */
	unsigned expect_gpus;    /* 0 for any number */
	unsigned expect_nics;
	bool strict;
	bool brief;
	const char *from;
	const char *baseline_path;
	json_t *baseline; /* only the parent reads the file */
};

static void release(void *memory)
{
	struct check_settings *settings = memory;

	list_free(&settings->limit_texts);
	json_decref(settings->baseline);
}

static void add_limit(struct check_settings *settings, const char *text)
{
	struct error err = { 0 };

	if (limits_parse(&settings->limits, text, &err) < 0)
		usage_error("--limit: %s", err.text);
	option_list("--limit", text, &settings->limit_texts);
	settings->plan.allows_processes = limits_given(&settings->limits, "busy").given;
	settings->plan.allows_load = limit_is_off(limits_given(&settings->limits, "busy"));
}

static void reject_contradictions(const struct request *request)
{
	const struct check_settings *settings = request->plan.settings;
	const struct plan *plan = &request->plan;

	if (settings->brief && (request->format != &format_table || request->details))
		usage_error("--brief is all that is printed; --output saves the report as well");
	if (settings->from &&
	    (settings->plan.quick || plan->gpus.count || plan->peak_gbps > 0 || plan->deadline > 0))
		usage_error("--from measures nothing, so --quick, --gpu, --peak and --deadline do "
			    "not apply");
	if (settings->plan.duration > 0 && (settings->from || settings->plan.quick))
		usage_error("--duration is part of a full check, so it cannot go with --quick or "
			    "--from");
	if (plan->deadline > 0 && plan->deadline <= settings->plan.duration)
		usage_error("--deadline would end the run before the --duration of the burn-in");
}

/* NOLINTNEXTLINE(readability-non-const-parameter): argp's type */
static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct check_settings *settings = ((struct request *)state->input)->plan.settings;

	switch (key) {
	case KEY_QUICK:
		settings->plan.quick = true;
		return 0;
	case KEY_EXPECT_GPUS:
		settings->expect_gpus = option_count("--expect-gpus", arg, 1, REPORT_GPU_LIMIT);
		return 0;
	case KEY_EXPECT_NICS:
		settings->expect_nics = option_count("--expect-nics", arg, 1, REPORT_GPU_LIMIT);
		return 0;
	case KEY_BASELINE:
		settings->baseline_path = arg;
		return 0;
	case KEY_LIMIT:
		add_limit(settings, arg);
		return 0;
	case KEY_STRICT:
		settings->strict = true;
		return 0;
	case KEY_BRIEF:
		settings->brief = true;
		return 0;
	case KEY_FROM:
		settings->from = arg;
		return 0;
	case KEY_DEADLINE:
		((struct request *)state->input)->plan.deadline = option_seconds("--deadline", arg);
		return 0;
	case KEY_DURATION:
		settings->plan.duration = option_duration(arg);
		return 0;
	case ARGP_KEY_END:
		reject_contradictions(state->input);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option own[] = {
	{ .name = "quick",
	  .key = KEY_QUICK,
	  .doc = "Leave out the whole-memory test, the arithmetic and the peers" },
	{ .name = "duration",
	  .key = KEY_DURATION,
	  .arg = "SECONDS",
	  .doc = "Also burn in for this long, such as 600, 10m or 2h" },
	{ .name = "deadline",
	  .key = KEY_DEADLINE,
	  .arg = "SECONDS",
	  .doc = "End the whole run by then, and judge what was finished" },
	{ .name = "expect-gpus",
	  .key = KEY_EXPECT_GPUS,
	  .arg = "N",
	  .doc = "Fail if there are fewer" },
	{ .name = "expect-nics",
	  .key = KEY_EXPECT_NICS,
	  .arg = "N",
	  .doc = "Fail if fewer InfiniBand or RoCE ports are active" },
	{ .name = "baseline",
	  .key = KEY_BASELINE,
	  .arg = "REPORT",
	  .doc = "Also hold the rates to those of this report" },
	{ .name = "limit",
	  .key = KEY_LIMIT,
	  .arg = "ITEM=VALUE",
	  .doc = "Change a limit: copy=85, upload=70:50 (warn:fail) or peer=off. Repeatable. The "
		 "items are:" },
	{ .name = "strict", .key = KEY_STRICT, .doc = "Fail on warnings" },
	{ .name = "brief", .key = KEY_BRIEF, .doc = "Print one line, fit for a drain reason" },
	{ .name = "from",
	  .key = KEY_FROM,
	  .arg = "REPORT",
	  .doc = "Judge a saved report instead of measuring; needs no driver" },
	{ 0 },
};

/* argp frees it. */
static char *list_items(int key, const char *text, void *input)
{
	autofree char *names = key == KEY_LIMIT ? limits_names() : xstrdup("");

	(void)input;
	return text ? xasprintf("%s%s", text, names) : NULL;
}

static const struct argp own_options = { .options = own,
					 .parser = parse,
					 .help_filter = list_items };

static const struct argp *const options[] = { &own_options, &options_peak, OPTIONS_MEASURING,
					      NULL };

/* A job that is running must not lose its memory or its speed to a check. */
static bool admits(json_t *gpu, const struct plan *plan)
{
	const struct check_settings *settings = plan->settings;

	return check_admits(gpu, &settings->limits);
}

/* What the command line says goes on top of what a saved report was judged by. */
static void amend_criteria(json_t *criteria, const struct check_settings *settings)
{
	if (!json_is_array(get(criteria, "limits")))
		put(criteria, "limits", json_array());
	for (size_t i = 0; i < settings->limit_texts.count; i++) {
		autofree char *text = xstrdup(settings->limit_texts.items[i]);

		text_flatten(text);
		json_array_append_new(get(criteria, "limits"), text_value(text));
	}
	if (settings->strict)
		put_flag(criteria, "strict", true);
	if (settings->expect_gpus)
		put_integer(criteria, "expect_gpus", settings->expect_gpus);
	if (settings->expect_nics)
		put_integer(criteria, "expect_nics", settings->expect_nics);
	if (settings->baseline) {
		put(criteria, "baseline", json_incref(settings->baseline));
		put_text(criteria, "baseline_file", settings->baseline_path);
	}
}

static void render_brief(const json_t *report, const struct canvas *canvas)
{
	autofree char *line = check_brief(report);

	fprintf(canvas->out, "%s\n", line);
}

/* A stream of saved reports gives a line for each, so they must say whose they are. */
static void render_brief_saved(const json_t *report, const struct canvas *canvas)
{
	autofree char *line = check_brief(report);
	autofree char *host = text_printable(get_text(get(report, "host"), "name"));

	fprintf(canvas->out, "%s (%s)\n", line, host);
}

/* A baseline stands for a whole and healthy node, so any other run is saved beside it. */
static struct list spare_baseline(const struct request *request, const json_t *report)
{
	const struct check_settings *settings = request->plan.settings;
	const char *baseline = settings->baseline_path;
	const char *verdict = get_text(report, "verdict");
	bool passes = verdict_named(verdict) == VERDICT_PASS;
	bool whole = json_array_size(get(report, "gpus")) >= json_array_size(settings->baseline);
	struct list paths = { 0 };

	for (size_t i = 0; i < request->outputs.count; i++) {
		const char *path = request->outputs.items[i];
		const char *dot = strrchr(path, '.');
		int stem = (int)(dot && !strchr(dot, '/') ? (size_t)(dot - path) : strlen(path));

		if (!baseline || (passes && whole) || !file_is_same(path, baseline)) {
			array_append(paths.items, paths.count, xstrdup(path));
			continue;
		}
		array_append(paths.items, paths.count,
			     xasprintf("%.*s.%s%s", stem, path, verdict, path + stem));
		message("%s stays the baseline, since %s%s; this report goes to %s", path,
			passes ? "it has more GPUs" : "the verdict is ", passes ? "" : verdict,
			paths.items[i]);
	}
	return paths;
}

static enum exit_status judge(const struct request *request, json_t *report)
{
	static const struct format format_brief = { .name = "brief", .render = render_brief };
	static const struct format format_brief_saved = { .name = "brief",
							  .render = render_brief_saved };
	const struct check_settings *settings = request->plan.settings;
	struct request delivery = *request;
	struct error err = { 0 };

	if (json_is_object(get(report, "criteria")))
		amend_criteria(get(report, "criteria"), settings);
	if (check_judge(report, &err) < 0) {
		message("%s: %s", settings->from, err.text);
		return EXIT_USAGE;
	}
	check_fold(report);
	if (settings->brief)
		delivery.format = settings->from ? &format_brief_saved : &format_brief;

	scoped(list_free) struct list paths = spare_baseline(request, report);

	delivery.outputs = paths;
	return output_deliver(&delivery, report,
			      verdict_status(verdict_named(get_text(report, "verdict"))));
}

static int load_baseline(struct check_settings *settings, struct error *err)
{
	json_auto_t *report = report_load(settings->baseline_path, err);

	if (!report)
		return -1;
	settings->baseline = criteria_baseline(report);
	if (!json_array_size(settings->baseline))
		return fail(
			err, STATUS_USAGE,
			"%s is no baseline: it has no rates that check measures, from an idle GPU",
			settings->baseline_path);
	return 0;
}

static enum exit_status run(const struct request *request)
{
	struct check_settings *settings = request->plan.settings;
	struct error err = { 0 };

	if (settings->baseline_path && load_baseline(settings, &err) < 0)
		return error_exit_status(&err);
	if (settings->from)
		return saved_each(request, settings->from, NULL, judge);

	json_auto_t *report = command_collect(request);

	if (!report)
		return EXIT_USAGE;
	put(report, "criteria",
	    json_pack("{sbsbsnsnsn}", "quick", settings->plan.quick, "strict", false, "expect_gpus",
		      "limits", "baseline"));
	return judge(request, report);
}

const struct command command_check = {
	.name = "check",
	.summary = "Give each GPU a verdict, with the cause of what is wrong",
	.options = options,
	.settings_size = sizeof(struct check_settings),
	.release = release,
	.experiment = &check_experiment,
	.admits = admits,
	.conclude = check_number_attempts,
	.run = run,
};
