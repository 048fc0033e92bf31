/* From a command line to a request. */
#include <string.h>

#include "base/alloc.h"
#include "cli/command.h"
#include "cli/options.h"

#define DEFAULT_TIMEOUT_SECONDS 30

const char *argp_program_version = PACKAGE_STRING;

static const struct command *command_named(const char *name)
{
	for (const struct command *const *command = commands; *command; command++)
		if (!strcmp(name, (*command)->name))
			return *command;
	return NULL;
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
	case ARGP_KEY_ARG:
		if (!command->arguments)
			usage_error("unexpected argument '%s'%s", arg,
				    command_named(arg) ? ": the command comes before the options"
						       : "");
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
	      "Measure how close an NVIDIA GPU gets to its speed of light.\n\nCommands:\n",
	      out);
	for (const struct command *const *command = commands; *command; command++)
		fprintf(out, "  %-10s %s\n", (*command)->name, (*command)->summary);
	fputs("\nWith no command, gpusol runs copy, whose options are:\v"
	      "Exit status: 0 measured or passed, 1 a fault was found, 2 bad usage, input or "
	      "output, 3 could not measure.\n\nSee 'gpusol COMMAND --help' and gpusol(1).",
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

void request_parse(struct request *request, int argc, char **argv)
{
	bool has_name = argc > 1 && argv[1][0] != '-';
	const struct command *named = has_name ? command_named(argv[1]) : NULL;

	if (has_name && !named)
		usage_error("there is no command '%s'; 'gpusol --help' lists them", argv[1]);
	request_init(request, named ? named : &command_copy, argv);

	autofree char *program = named ? xasprintf("gpusol %s", named->name) : xstrdup("gpusol");
	autofree char *help = help_text(named);
	autofree struct argp_child *children = option_groups(request->command);
	/* argp reorders its arguments, and the report and the workers need them as typed. */
	autofree char **words = xcalloc((size_t)argc + 1, sizeof(*words));
	const struct argp argp = {
		.parser = parse_rest,
		.args_doc = named ? named->arguments : NULL,
		.doc = help,
		.children = children,
	};

	memcpy(words, argv + has_name, (size_t)(argc - has_name) * sizeof(*words));
	words[0] = program;
	argp_err_exit_status = EXIT_USAGE;
	argp_parse(&argp, argc - has_name, words, 0, NULL, request);
}

void request_free(struct request *request)
{
	struct plan *plan = &request->plan;

	if (request->command->release)
		request->command->release(plan->settings);
	list_free(&request->arguments);
	list_free(&request->outputs);
	list_free(&request->method_names);
	list_free(&plan->gpus);
	hwloc_bitmap_free(plan->wish.cpus);
	catalogue_free(&plan->catalogue);
	numbers_free(&plan->sizes);
	free(plan->methods);
	free(plan->settings);
}
