/* Hands the rows of a command's options to argp. */
#include <argp.h>
#include <string.h>

#include "cli/command.h"

enum {
	KEY_USAGE = 0x100,
	KEY_FIRST_ROW, /* for those without a letter */
};

/* In place of argp's own, which lack -h. Group -1 comes last. */
static const struct argp_option help_options[] = {
	{ .name = "help", .key = 'h', .doc = "Show this help", .group = -1 },
	{ .key = '?', .flags = OPTION_ALIAS | OPTION_HIDDEN },
	{ .name = "usage", .key = KEY_USAGE, .doc = "List the options briefly" },
	{ .name = "version", .key = 'V', .doc = "Print the version" },
	{ 0 },
};

struct parsing {
	struct request *request;
	struct option_row *rows;
	struct argp_option *options; /* one for each row, and then the help options */
	struct list helps;
	size_t count;
};

static void add_group(struct parsing *parsing, const struct option_group *group)
{
	if (group->start)
		group->start(parsing->request->plan.settings);
	for (const struct option_row *row = group->rows; row && row->name; row++)
		array_append(parsing->rows, parsing->count, *row);
}

static void make_options(struct parsing *parsing)
{
	parsing->options =
		xcalloc(parsing->count + ARRAY_SIZE(help_options), sizeof(*help_options));
	for (size_t i = 0; i < parsing->count; i++) {
		const struct option_row *row = &parsing->rows[i];
		autofree char *help =
			row->complete_help ? row->complete_help(parsing->request, row->help) : NULL;

		list_add(&parsing->helps, help ? help : row->help);
		parsing->options[i] = (struct argp_option){
			.name = row->name + strlen("--"),
			.key = row->letter ? row->letter : KEY_FIRST_ROW + (int)i,
			.arg = row->arg,
			.flags = row->arg && row->implied ? OPTION_ARG_OPTIONAL : 0,
			.doc = parsing->helps.items[i],
		};
	}
	memcpy(parsing->options + parsing->count, help_options, sizeof(help_options));
}

static const struct option_row *row_with(const struct parsing *parsing, int key)
{
	for (size_t i = 0; i < parsing->count; i++)
		if (parsing->options[i].key == key)
			return &parsing->rows[i];
	return NULL;
}

static int read_each(struct given given)
{
	scoped(list_free) struct list items = { 0 };

	if (parse_list(given.text, &items, given.err) < 0)
		return -1;
	array_each(item, items.items, items.count) {
		given.text = *item;
		if (given.row->read(&given) < 0)
			return -1;
	}
	return 0;
}

static void read_option(struct request *request, const struct option_row *row, const char *text)
{
	char *base = row->in_settings ? request->plan.settings : (void *)request;
	struct error err = { 0 };
	const struct given given = { .row = row,
				     .text = text ? text : row->implied,
				     .to = base + row->offset,
				     .request = request,
				     .err = &err };

	if ((row->each ? read_each(given) : row->read(&given)) < 0)
		usage_error("%s: %s", row->name, err.text);
	if (row->input)
		list_add(&request->inputs, given.text);
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
	const struct parsing *parsing = state->input;
	const struct option_row *row = row_with(parsing, key);

	if (row) {
		read_option(parsing->request, row, arg);
	} else if (key == ARGP_KEY_ARG) {
		request_add_argument(parsing->request, arg);
	} else if (key == 'h' || key == '?') {
		argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
	} else if (key == KEY_USAGE) {
		argp_state_help(state, stdout, ARGP_HELP_USAGE | ARGP_HELP_EXIT_OK);
	} else if (key == 'V') {
		puts(PACKAGE_STRING);
		exit(EXIT_OK);
	} else {
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

void options_parse(struct request *request, int count, char **words, const char *help)
{
	const struct command *command = request->command;
	struct parsing parsing = { .request = request };
	size_t groups = 0;

	add_group(&parsing, &command->own);
	while (groups < ARRAY_SIZE(command->shared) && command->shared[groups])
		add_group(&parsing, command->shared[groups++]);
	make_options(&parsing);

	const struct argp argp = { .options = parsing.options,
				   .parser = parse,
				   .args_doc = command->arguments,
				   .doc = help };

	argp_err_exit_status = EXIT_USAGE;
	argp_parse(&argp, count, words, ARGP_NO_HELP, NULL, &parsing);
	free(parsing.rows);
	free(parsing.options);
	list_free(&parsing.helps);
	while (groups-- > 0)
		if (command->shared[groups]->finish)
			command->shared[groups]->finish(request);
	if (command->own.finish)
		command->own.finish(request);
}
