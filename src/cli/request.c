/* From a command line to a request. */
#include <string.h>

#include "base/message.h"
#include "base/text.h"
#include "cli/command.h"

#define DEFAULT_TIMEOUT_SECONDS 30

static const struct command *command_named(const char *name)
{
	for (const struct command *const *command = commands; *command; command++)
		if (!strcmp(name, (*command)->name))
			return *command;
	return NULL;
}

static _Noreturn void reject_command(const char *name)
{
	char *names = NULL;

	for (const struct command *const *command = commands; *command; command++)
		text_add(&names, " ", "%s", (*command)->name);
	usage_error("there is no command '%s'; 'gpusol help' describes these: %s", name, names);
}

void request_add_argument(struct request *request, const char *text)
{
	const struct command *command = request->command;

	if (!command->arguments && command_named(text) && request->argv[1][0] == '-')
		usage_error("unexpected argument '%s': the command comes before the options", text);
	if (!command->arguments)
		usage_error(
			"unexpected argument '%s': %s takes only options, which 'gpusol help %s' "
			"lists",
			text, command->name, command->name);
	list_add(&request->arguments, text);
	list_add(&request->inputs, text);
}

/* The text of --help, before the options and after them. */
static char *help_text(const struct command *named)
{
	autofree char *list = NULL;

	if (named)
		return xasprintf("%s.\vSee gpusol-%s(1).", named->summary, named->name);
	for (const struct command *const *command = commands; *command; command++)
		text_add(&list, "\n", "  %-10s %s", (*command)->name, (*command)->summary);
	return xasprintf(
		"  or:  gpusol COMMAND [OPTION...]\n"
		"  or:  gpusol help [COMMAND]\n"
		"Measure how close an NVIDIA GPU gets to its speed of light.\n\n"
		"Commands:\n%s\n\nWith no command, gpusol runs copy, whose options are:\v"
		"Exit status: 0 measured or passed, 1 a fault was found, 2 bad usage, input or "
		"output, 3 could not measure.\n\nSee 'gpusol help COMMAND' and gpusol(1).",
		list);
}

static void request_init(struct request *request, const struct command *command, char **argv)
{
	struct error err = { 0 };

	*request = (struct request){
		.command = command,
		.argv = argv,
		.format = &format_table,
		.plan = { .wish.node = -1,
			  .timeout = DEFAULT_TIMEOUT_SECONDS,
			  .settings = xcalloc(1, command->settings_size) },
	};
	clock_gettime(CLOCK_REALTIME, &request->start);
	if (catalogue_init(&request->plan.catalogue, &err) < 0)
		exit((int)error_exit_status(&err));
}

static void parse(struct request *request, int argc, char **argv)
{
	bool has_name = argc > 1 && argv[1][0] != '-';
	const struct command *named = has_name ? command_named(argv[1]) : NULL;

	if (has_name && !named)
		reject_command(argv[1]);
	request_init(request, named ? named : &command_copy, argv);

	autofree char *program = named ? xasprintf("gpusol %s", named->name) : xstrdup("gpusol");
	autofree char *help = help_text(named);
	/* argp reorders its arguments, and the report and the workers need them as typed. */
	autofree char **words = xcalloc((size_t)argc + 1, sizeof(*words));

	memcpy(words, argv + has_name, (size_t)(argc - has_name) * sizeof(*words));
	words[0] = program;
	request_read_words(request, argc - has_name, words, help);
}

/* "gpusol help [COMMAND]" is "gpusol [COMMAND] --help". */
static void parse_help(struct request *request, int argc, char **argv)
{
	char option[] = "--help";
	bool has_name = argc > 2 && argv[2][0] != '-' && strcmp(argv[2], "help") != 0;
	char *words[] = { argv[0], has_name ? argv[2] : option, option, NULL };

	parse(request, 3, words);
}

void request_parse(struct request *request, int argc, char **argv)
{
	if (argc > 1 && !strcmp(argv[1], "help"))
		parse_help(request, argc, argv);
	else
		parse(request, argc, argv);
}

json_t *request_new_report(const struct request *request)
{
	json_t *report = report_new(request->argv);

	put_time(report, "started", request->start.tv_sec);
	put_integer(report, "started_us", (uint64_t)request->start.tv_nsec / 1000);
	put_text(report, "subcommand", request->command->name);
	for (const struct kernel *k = NULL; (k = catalogue_next(&request->plan.catalogue, k));)
		if (k->foreign)
			add_word(report, "own_kernels",
				 means_name(&(struct means){ .method = &method_ptx, .kernel = k })
					 .text);
	if (request->host_name)
		put_text(get(report, "host"), "name", request->host_name);
	return report;
}

void request_free(struct request *request)
{
	struct plan *plan = &request->plan;

	if (request->command->release)
		request->command->release(plan->settings);
	list_free(&request->arguments);
	list_free(&request->inputs);
	array_each(output, request->outputs, request->output_count)
		free(output->path);
	free(request->outputs);
	free(request->host_name);
	list_free(&request->method_names);
	list_free(&plan->gpus);
	hwloc_bitmap_free(plan->wish.cpus);
	catalogue_free(&plan->catalogue);
	numbers_free(&plan->sizes);
	free(plan->methods);
	free(plan->settings);
}
