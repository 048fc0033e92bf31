#include "base/message.h"
#include "base/text.h"
#include "cli/collect.h"
#include "cli/output.h"
#include "cli/saved.h"
#include "experiments/health/check.h"
#include "judge/findings/check.h"
#include "judge/rules/contract.h"
#include "run/groups.h"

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
	const char *contract_path;
	json_t *baseline; /* only the parent reads these two files */
	struct list contract;
	struct list worker_options;
};

static void release(void *memory)
{
	struct check_settings *settings = memory;

	list_free(&settings->limit_texts);
	list_free(&settings->contract);
	list_free(&settings->worker_options);
	json_decref(settings->baseline);
}

static int read_limit(const struct given *given)
{
	struct check_settings *settings = given->request->plan.settings;

	if (limits_parse(&settings->limits, given->text, given->err) < 0)
		return -1;
	settings->plan.allows_processes = limits_given(&settings->limits, "busy").given;
	settings->plan.allows_load = limit_is_off(limits_given(&settings->limits, "busy"));
	return read_list(given);
}

static void reject_short_deadline(const struct request *request)
{
	const struct check_settings *settings = request->plan.settings;

	if (request->plan.deadline > 0 && request->plan.deadline <= settings->plan.duration)
		usage_error("--deadline would end the run before the --duration of the burn-in");
}

static void reject_contradictions(struct request *request)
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
	if (settings->from && plan->kernel_log)
		usage_error("--kernel-log goes into a new report, so it cannot go with --from");
	if (settings->plan.method[0] + settings->plan.method[1] > (settings->plan.duration > 0))
		usage_error("--method chooses one load for the burn-in of --duration");
	reject_short_deadline(request);
}

static char *list_items(const struct request *request, const char *help)
{
	autofree char *names = limits_names();

	(void)request;
	return xasprintf("%s%s", help, names);
}

#define OWN(member) SETTING(check_settings, member)

static const struct option_row options[] = {
	{ OPTION("--quick", NULL, read_on), OWN(plan.quick),
	  .help = "Leave out the whole-memory test, the arithmetic and the peers" },
	{ OPTION("--duration", "SECONDS", read_duration), OWN(plan.duration),
	  .help = "Also burn in for this long, such as 600, 10m or 2h" },
	{ OPTION("--method", "NAME", read_either), OWN(plan.method), .either = { "ptx", "cublas" },
	  .help = "The burn-in's load: ptx or cublas (default: cuBLAS only where it is faster)" },
	{ OPTION("--deadline", "SECONDS", read_seconds), REQUEST(plan.deadline),
	  .help = "End the whole run by then, and judge what was finished" },
	{ OPTION("--spec", "FILE", read_text), OWN(contract_path), .input = true,
	  .help = "Run what this contract demands, and hold the node to it" },
	{ OPTION("--expect-gpus", "N", read_count), OWN(expect_gpus), RANGE(1, REPORT_GPU_LIMIT),
	  .help = "Fail if there are fewer" },
	{ OPTION("--expect-nics", "N", read_count), OWN(expect_nics), RANGE(1, REPORT_GPU_LIMIT),
	  .help = "Fail if fewer InfiniBand or RoCE rails are active" },
	{ OPTION("--baseline", "REPORT", read_text), OWN(baseline_path), .input = true,
	  .help = "Also hold the rates to those of this report" },
	{ OPTION("--limit", "ITEM=VALUE", read_limit), OWN(limit_texts),
	  .complete_help = list_items,
	  .help = "Change a limit: copy=85, upload=70:50 (warn:fail) or peer=off. Repeatable. The "
		  "items are:" },
	{ OPTION("--kernel-log", "FILE", read_text), REQUEST(plan.kernel_log), .input = true,
	  .help = "Read this output of dmesg or 'journalctl -k' in place of /dev/kmsg" },
	{ OPTION("--strict", NULL, read_on), OWN(strict), .help = "Fail on warnings" },
	{ OPTION("--brief", NULL, read_on), OWN(brief),
	  .help = "Print one line, fit for a drain reason" },
	{ OPTION("--from", "REPORT", read_text), OWN(from), .input = true,
	  .help = "Judge a saved report instead of measuring; needs no driver" },
	{ 0 },
};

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
	if (settings->contract_path) {
		put(criteria, "contract", json_array());
		put_text(criteria, "contract_file", settings->contract_path);
	}
	array_each(line, settings->contract.items, settings->contract.count)
		json_array_append_new(get(criteria, "contract"), text_value(*line));
}

static void render_brief(const json_t *report, const struct canvas *canvas)
{
	fprintf(canvas->out, "%s\n", get_text(report, "brief"));
}

/* A stream of saved reports gives a line for each, so they must say whose they are. */
static void render_brief_saved(const json_t *report, const struct canvas *canvas)
{
	autofree char *host = text_printable(get_text(get(report, "host"), "name"));

	fprintf(canvas->out, "%s (%s)\n", get_text(report, "brief"), host);
}

static int judge(const struct request *request, json_t *report, struct error *err)
{
	const struct check_settings *settings = request->plan.settings;

	if (!settings->from)
		put(report, "criteria",
		    json_pack("{sbsbsnsnsn}", "quick", settings->plan.quick, "strict", false,
			      "expect_gpus", "limits", "baseline"));
	if (!json_is_object(get(report, "criteria")))
		return fail(err, STATUS_USAGE,
			    "the report has no \"criteria\", so it is not from 'gpusol check'");
	amend_criteria(get(report, "criteria"), settings);
	return check_judge(report, err);
}

static enum exit_status deliver(const struct request *request, json_t *report, const char *file)
{
	static const struct format format_brief = { .name = "brief", .render = render_brief };
	static const struct format format_brief_saved = { .name = "brief",
							  .render = render_brief_saved };
	const struct check_settings *settings = request->plan.settings;
	struct request delivery = *request;
	struct error err = { 0 };

	int verdict = judge(request, report, &err);

	if (verdict < 0) {
		message("%s: %s", file, err.text);
		return EXIT_USAGE;
	}
	if (settings->brief)
		delivery.format = settings->from ? &format_brief_saved : &format_brief;
	return output_deliver(&delivery, report, verdict_status((enum verdict)verdict));
}

static int load_baseline(struct check_settings *settings, struct error *err)
{
	json_auto_t *report = report_load(settings->baseline_path, err);

	if (!report)
		return -1;
	settings->baseline = baseline_from(report);
	if (!json_array_size(settings->baseline))
		return fail(
			err, STATUS_USAGE,
			"%s is no baseline: it has no rates that check measures, from an idle GPU",
			settings->baseline_path);
	return 0;
}

/* What it changes of the run, the workers get as options. */
static int load_contract(const struct request *request, struct error *err)
{
	struct check_settings *settings = request->plan.settings;

	if (contract_read(settings->contract_path, &settings->contract, err) < 0)
		return -1;
	array_each(line, settings->contract.items, settings->contract.count)
		contract_apply(&settings->limits, *line, err);

	struct limit burn_in = limits_given(&settings->limits, "burn-in-time");
	struct limit busy = limits_given(&settings->limits, "busy");

	if (!settings->from && !settings->plan.quick && burn_in.fail > settings->plan.duration) {
		settings->plan.duration = burn_in.fail;
		list_add(&settings->worker_options, "--duration");
		list_add(&settings->worker_options, burn_in.in_contract);
	}
	if (busy.in_contract) {
		autofree char *option = xasprintf("--limit=busy=%s", busy.in_contract);

		list_add(&settings->worker_options, option);
	}
	reject_short_deadline(request);
	return 0;
}

static enum exit_status run(const struct request *request)
{
	struct check_settings *settings = request->plan.settings;
	struct error err = { 0 };

	if ((settings->baseline_path && load_baseline(settings, &err) < 0) ||
	    (settings->contract_path && load_contract(request, &err) < 0))
		return error_exit_status(&err);
	if (settings->from)
		return saved_each(request, settings->from, NULL, deliver);

	json_auto_t *report = command_collect(request, settings->plan.duration > 0 ? judge : NULL,
					      &settings->worker_options);

	return report ? deliver(request, report, "this run") : EXIT_USAGE;
}

const struct command command_check = {
	.name = "check",
	.summary = "Give each GPU a verdict, with the cause of what is wrong",
	.own = { .rows = options, .finish = reject_contradictions },
	.shared = { &options_peak, OPTIONS_MEASURING },
	.settings_size = sizeof(struct check_settings),
	.release = release,
	.experiment = &check_experiment,
	.admits = admits,
	.conduct = groups_conduct_check,
	.conclude = check_number_attempts,
	.run = run,
};
