/* From a command line to a request. */
#include <string.h>

#include "base/alloc.h"
#include "base/message.h"
#include "cli/command.h"
#include "cli/options.h"

#define DEFAULT_TIMEOUT_SECONDS 30

enum {
	KEY_USAGE = KEY_LONG
};

/* In place of argp's own, which lack -h. Group -1 comes last. */
static const struct argp_option help_options[] = {
	{ .name = "help", .key = 'h', .doc = "Show this help", .group = -1 },
	{ .key = '?', .flags = OPTION_ALIAS | OPTION_HIDDEN },
	{ .name = "usage", .key = KEY_USAGE, .doc = "List the options briefly" },
	{ .name = "version", .key = 'V', .doc = "Print the version" },
	{ 0 },
};

static const struct command *command_named(const char *name)
{
	for (const struct command *const *command = commands; *command; command++)
		if (!strcmp(name, (*command)->name))
			return *command;
	return NULL;
}

static _Noreturn void reject_command(const char *name)
{
	char names[256] = "";

	for (const struct command *const *command = commands; *command; command++)
		snprintf(names + strlen(names), sizeof(names) - strlen(names), " %s",
			 (*command)->name);
	usage_error("there is no command '%s'; 'gpusol help' describes these:%s", name, names);
}

static error_t parse_rest(int key, char *arg, struct argp_state *state)
{
	struct request *request = state->input;
	const struct command *command = request->command;

	switch (key) {
	case ARGP_KEY_INIT:
		for (size_t i = 0; command->options[i]; i++)
			state->child_inputs[i] = request;
		return 0;
	case 'h':
	case '?':
		argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
		return 0;
	case KEY_USAGE:
		argp_state_help(state, stdout, ARGP_HELP_USAGE | ARGP_HELP_EXIT_OK);
		return 0;
	case 'V':
		puts(PACKAGE_STRING);
		exit(EXIT_OK);
	case ARGP_KEY_ARG:
		if (!command->arguments && command_named(arg) && request->argv[1][0] == '-')
			usage_error(
				"unexpected argument '%s': the command comes before the options",
				arg);
		if (!command->arguments)
			usage_error("unexpected argument '%s': %s takes only options, which "
				    "'gpusol help %s' lists",
				    arg, command->name, command->name);
		array_append(request->arguments.items, request->arguments.count, xstrdup(arg));
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

/* The text of --help, before the options and after them. */
static char *help_text(const struct command *named)
{
	char *text = NULL;
	size_t size;

	if (named)
		return xasprintf("%s.\vSee gpusol-%s(1).", named->summary, named->name);

	FILE *out = allocated(open_memstream(&text, &size));

	fputs("  or:  gpusol COMMAND [OPTION...]\n"
	      "  or:  gpusol help [COMMAND]\n"
	      "Measure how close an NVIDIA GPU gets to its speed of light.\n\nCommands:\n",
	      out);
	for (const struct command *const *command = commands; *command; command++)
		fprintf(out, "  %-10s %s\n", (*command)->name, (*command)->summary);
	fputs("\nWith no command, gpusol runs copy, whose options are:\v"
	      "Exit status: 0 measured or passed, 1 a fault was found, 2 bad usage, input or "
	      "output, 3 could not measure.\n\nSee 'gpusol help COMMAND' and gpusol(1).",
	      out);
	fclose(out);
	return allocated(text);
}

static struct argp_child *option_groups(const struct command *command)
{
	size_t count = 0;

	while (command->options[count])
		count++;

	struct argp_child *children = xcalloc(count + 1, sizeof(*children));

	for (size_t i = 0; i < count; i++)
		children[i].argp = command->options[i];
	return children;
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
	autofree struct argp_child *children = option_groups(request->command);
	/* argp reorders its arguments, and the report and the workers need them as typed. */
	autofree char **words = xcalloc((size_t)argc + 1, sizeof(*words));
	const struct argp argp = {
		.options = help_options,
		.parser = parse_rest,
		.args_doc = named ? named->arguments : NULL,
		.doc = help,
		.children = children,
	};

	memcpy(words, argv + has_name, (size_t)(argc - has_name) * sizeof(*words));
	words[0] = program;
	argp_err_exit_status = EXIT_USAGE;
	argp_parse(&argp, argc - has_name, words, ARGP_NO_HELP, NULL, request);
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
	list_free(&request->outputs);
	free(request->host_name);
	list_free(&request->method_names);
	list_free(&plan->gpus);
	hwloc_bitmap_free(plan->wish.cpus);
	catalogue_free(&plan->catalogue);
	numbers_free(&plan->sizes);
	free(plan->methods);
	free(plan->settings);
}
