#include <dirent.h>
#include <fnmatch.h>
#include <malloc.h>
#include <string.h>

#include "base/alloc.h"
#include "base/hostlist.h"
#include "base/message.h"
#include "cli/options.h"
#include "cli/output.h"
#include "judge/compare/compare.h"
#include "judge/rules/limits.h"
#include "report/load.h"

enum {
	KEY_EXPECT_HOSTS = KEY_LONG,
	KEY_BAD_HOSTS,
	KEY_LIMIT,
	KEY_STRICT,
};

struct compare_settings {
	struct compare_rules rules;
	unsigned bad_verdicts; /* a bit for each; none without --bad-hosts */
};

static void release(void *settings)
{
	list_free(&((struct compare_settings *)settings)->rules.expected);
}

static unsigned parse_verdicts(const char *text)
{
	scoped(list_free) struct list names = { 0 };
	unsigned bits = 0;

	option_list("--bad-hosts", text, &names);
	for (size_t i = 0; i < names.count; i++) {
		enum verdict verdict = verdict_named(names.items[i]);

		if (verdict == VERDICT_PASS || strcmp(verdict_name(verdict), names.items[i]) != 0)
			usage_error("--bad-hosts: '%s' is none of: fail unknown warn",
				    names.items[i]);
		bits |= 1U << verdict;
	}
	return bits;
}

static void parse_limit(const char *text, struct limits *limits)
{
	struct error err = { 0 };

	if (limits_parse(limits, text, &err) < 0)
		usage_error("--limit: %s", err.text);
	for (const struct rule *rule = rules; rule->name; rule++) {
		struct limit limit = limits->items[rule - rules];
		bool own = !strncmp(rule->name, "like-", 5) || !strncmp(rule->name, "baseline-", 9);

		if (limit.given && !own && !limit_is_off(limit))
			usage_error("--limit: compare can only turn %s off; 'gpusol check --from' "
				    "judges a report under a new limit",
				    rule->name);
	}
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct compare_settings *settings = ((struct request *)state->input)->plan.settings;
	struct error err = { 0 };

	switch (key) {
	case KEY_EXPECT_HOSTS:
		if (hostlist_read(arg, &settings->rules.expected, &err) < 0)
			usage_error("--expect-hosts: %s", err.text);
		return 0;
	case KEY_BAD_HOSTS:
		settings->bad_verdicts |= parse_verdicts(arg ? arg : verdict_name(VERDICT_FAIL));
		return 0;
	case KEY_LIMIT:
		parse_limit(arg, &settings->rules.limits);
		return 0;
	case KEY_STRICT:
		settings->rules.strict = true;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option choices[] = {
	{ .name = "expect-hosts",
	  .key = KEY_EXPECT_HOSTS,
	  .arg = "FILE",
	  .doc = "Name those of these hosts that sent no report; lines such as node[01-16]" },
	{ .name = "bad-hosts",
	  .key = KEY_BAD_HOSTS,
	  .arg = "VERDICTS",
	  .flags = OPTION_ARG_OPTIONAL,
	  .doc = "Print only the hosts with these verdicts, as a list for scontrol: fail "
		 "(default), unknown or warn" },
	{ .name = "limit",
	  .key = KEY_LIMIT,
	  .arg = "ITEM=VALUE",
	  .doc = "Change like-memory, like-link, baseline-memory or baseline-link, or turn an item "
		 "of check off" },
	{ .name = "strict", .key = KEY_STRICT, .doc = "Fail on warnings" },
	{ 0 },
};

static const struct argp own_options = { .options = choices, .parser = parse };

static const struct argp *const options[] = { &own_options, &options_output, NULL };

struct gathering {
	struct fleet fleet;
	struct list files;
	size_t flaws;
};

static void gathering_free(struct gathering *gathering)
{
	fleet_free(&gathering->fleet);
	list_free(&gathering->files);
}

static void complain(const struct error *flaw, void *context)
{
	message("%s", flaw->text);
	((struct gathering *)context)->flaws++;
}

static bool take(json_t *report, const char *file, void *context)
{
	struct gathering *gathering = context;
	struct run *run = run_decode(report);

	if (!run->is_comparison && !run->flaw) {
		fleet_add(&gathering->fleet, run);
		return true;
	}
	/* It is natural to save a comparison beside its reports, and to compare again. */
	message("%s: %s", file, run->flaw ? run->flaw->text : "passing over an earlier comparison");
	gathering->flaws += run->flaw != NULL;
	run_free(run);
	return true;
}

static void gather_file(struct gathering *gathering, const char *path)
{
	array_append(gathering->files.items, gathering->files.count, xstrdup(path));
}

static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

static void gather(struct gathering *gathering, const char *path)
{
	autofree struct dirent **entries = NULL;
	int count = strcmp(path, "-") ? scandir(path, &entries, is_visible, versionsort) : -1;
	int others = 0;

	if (count < 0) {
		gather_file(gathering, path);
		return;
	}
	for (int i = 0; i < count; i++) {
		autofree struct dirent *entry = entries[i];
		autofree char *file = xasprintf(
			"%s%s%s", path, path[strlen(path) - 1] == '/' ? "" : "/", entry->d_name);

		if (fnmatch("*.json", entry->d_name, FNM_CASEFOLD) == 0)
			gather_file(gathering, file);
		else
			others++;
	}
	if (others == count) {
		message("%s has no file named *.json", path);
		gathering->flaws++;
	} else if (others) {
		message("%s: passing over %d of its entries, not named *.json", path, others);
	}
}

/* Slurm knows a node by its name without the domain, unless the list of hosts says otherwise. */
static char *bad_hosts(const struct fleet *fleet, unsigned verdicts)
{
	scoped(list_free) struct list names = { 0 };

	for (size_t i = 0; i < fleet->host_count; i++) {
		const struct host *host = &fleet->hosts[i];

		if (!(verdicts & 1U << host->verdict))
			continue;

		autofree char *name =
			host->listed_as ? xstrdup(host->listed_as)
					: allocated(strndup(host->name, strcspn(host->name, ".")));

		if (hostlist_allows(name))
			array_append(names.items, names.count, xstrdup(name));
		else
			message("host '%s' is left out: Slurm would misread its name", host->name);
	}
	return hostlist_write((const char *const *)names.items, names.count);
}

static void print_nothing(const json_t *report, const struct canvas *canvas)
{
	(void)report;
	(void)canvas;
}

/* The list says nothing of the other hosts, so the verdict goes to standard error. */
static enum exit_status deliver_list(const struct request *request, const json_t *report,
				     const char *list, enum exit_status status)
{
	const json_t *notes = get(report, "notes");
	struct request silent = *request;

	silent.format = &(struct format){ .render = print_nothing };
	if (*list)
		puts(list);
	if (status != EXIT_OK)
		message("%s", get_text(json_array_get(notes, json_array_size(notes) - 1), "text"));
	return output_deliver(&silent, report, status);
}

static enum exit_status run(const struct request *request)
{
	const struct compare_settings *settings = request->plan.settings;
	scoped(gathering_free) struct gathering gathering = { .fleet = fleet_new() };
	struct compare_rules asked = settings->rules;

	if (!request->arguments.count)
		usage_error(
			"compare takes files or directories of reports, or - for standard input");
	if (settings->bad_verdicts && request->format != &format_table)
		usage_error("--bad-hosts takes the place of --format; --output saves the report");
	output_check(request);
	for (size_t i = 0; i < request->arguments.count; i++)
		gather(&gathering, request->arguments.items[i]);
	report_load_each((const char *const *)gathering.files.items, gathering.files.count,
			 &(struct report_reader){ .parallel = true,
						  .take = take,
						  .complain = complain,
						  .context = &gathering });
	if (!gathering.fleet.run_count && !asked.expected.count) {
		if (!gathering.flaws)
			message("there is no report to compare");
		return EXIT_USAGE;
	}

	json_auto_t *report = request_new_report(request);

	if (gathering.flaws) {
		put_flag(report, "complete", false);
		report_note(report, NULL, NOTE_ERROR,
			    "not all of the input could be read, so hosts may be missing");
	}

	asked.findings_only =
		request->format == &format_table && !request->outputs.count && !request->details;

	enum verdict verdict = compare_fleet(&gathering.fleet, &asked, report);
	enum exit_status status = verdict == VERDICT_FAIL      ? EXIT_FAULT
				  : gathering.flaws            ? EXIT_USAGE
				  : verdict == VERDICT_UNKNOWN ? EXIT_UNMEASURED
							       : EXIT_OK;
	autofree char *list =
		settings->bad_verdicts ? bad_hosts(&gathering.fleet, settings->bad_verdicts) : NULL;

	/* Rendering a large fleet needs the room. */
	fleet_free(&gathering.fleet);
	gathering.fleet = (struct fleet){ 0 };
	malloc_trim(0);
	return list ? deliver_list(request, report, list, status)
		    : output_deliver(request, report, status);
}

const struct command command_compare = {
	.name = "compare",
	.summary = "Find the outliers or the changes in reports; needs no driver",
	.arguments = "FILE|DIR...",
	.options = options,
	.settings_size = sizeof(struct compare_settings),
	.release = release,
	.run = run,
};
