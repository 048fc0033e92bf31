#include "cli/output.h"

#include <errno.h>
#include <stdio_ext.h>
#include <string.h>
#include <unistd.h>

#include "base/message.h"
#include "base/text.h"
#include "render/prose.h"

#define HOST_NAME_LIMIT 255

/* A variable that was not set would give every node of a fleet the same name. */
static int read_host_name(const struct given *given)
{
	char *name = xstrdup(given->text);

	free(given->request->host_name);
	given->request->host_name = name;
	text_flatten(name);
	if (!*name)
		usage_error("--host-name is empty");
	if (*name == '$')
		return reject(given, "'%s' is a variable that was not replaced by its value",
			      given->text);
	if (strlen(name) > HOST_NAME_LIMIT)
		usage_error("--host-name is longer than the limit of %d bytes", HOST_NAME_LIMIT);
	return 0;
}

static int read_format(const struct given *given)
{
	autofree char *names = NULL;

	given->request->format = format_named(given->text);
	if (given->request->format)
		return 0;
	for (const struct format *const *format = formats; *format; format++)
		text_add(&names, " ", "%s", (*format)->name);
	return reject(given, "'%s' is none of: %s", given->text, names);
}

int output_add(const struct given *given, const struct format *format)
{
	struct output output = { .option = given->row->name, .format = format };

	if (!strcmp(given->text, "-"))
		usage_error("%s takes a file; for standard output use --format, or --json",
			    output.option);
	output.path = xstrdup(given->text);
	array_append(given->request->outputs, given->request->output_count, output);
	return 0;
}

static int read_output(const struct given *given)
{
	return output_add(given, &format_json);
}

static const struct option_row rows[] = {
	{ OPTION("--format", "FORMAT", read_format), .letter = 'f',
	  .help = "What to print: table (default), json, csv, svg, html or prometheus" },
	{ OPTION("--json", NULL, read_format), .implied = "json",
	  .help = "The same as --format json" },
	{ OPTION("--details", NULL, read_on), REQUEST(details),
	  .help = "Print every GPU and every row, not a summary" },
	{ OPTION("--output", "FILE", read_output), .letter = 'o',
	  .help = "Also save, in the format of the extension (JSON without one); %h is the host "
		  "name and %t the time. Repeatable" },
	{ OPTION("--host-name", "NAME", read_host_name),
	  .help = "Call this machine so in the report and for %h, as from inside a container" },
	{ 0 },
};

const struct option_group options_output = { .rows = rows };

int output_save(const struct request *request, const struct output *output, const json_t *report,
		struct error *err)
{
	if (!output->format)
		return 0;

	scoped(contents_free) struct contents contents =
		render(output->format, report, (struct canvas){ .details = request->details });

	return file_save(output->path, &contents, err);
}

static bool wants_colour(void)
{
	const char *refusal = getenv("NO_COLOR");
	const char *terminal = getenv("TERM");

	return isatty(STDOUT_FILENO) && !(refusal && *refusal) && terminal &&
	       strcmp(terminal, "dumb") != 0;
}

static bool print(const struct format *format, const json_t *report, bool details)
{
	scoped(contents_free) struct contents contents = render(
		format, report, (struct canvas){ .colour = wants_colour(), .details = details });

	if (fwrite(contents.data, 1, contents.size, stdout) == contents.size && fflush(stdout) == 0)
		return true;
	message("cannot write to standard output: %s", strerror(errno));
	__fpurge(stdout);
	clearerr(stdout);
	return false;
}

enum exit_status output_deliver(const struct request *request, const json_t *report,
				enum exit_status status)
{
	bool written = true;

	array_each(output, request->outputs, request->output_count) {
		struct error err = { 0 };

		if (output_save(request, output, report, &err) < 0) {
			message("%s", err.text);
			written = false;
		}
	}
	written &= !request->format || print(request->format, report, request->details);
	json_each(note, get(report, "notes")) {
		autofree char *text = prose_note(note);

		if (note_is(note, NOTE_ERROR))
			message("%s", text);
	}
	return written || status == EXIT_FAULT ? status : EXIT_USAGE;
}
