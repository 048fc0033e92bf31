#include "cli/output.h"

#include <errno.h>
#include <stdio_ext.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/message.h"
#include "base/text.h"
#include "render/prose.h"

#define HOST_NAME_LIMIT 255

/* Replaces %h with the host's name, and %% with %. */
static char *expand(const char *pattern, const char *host)
{
	char *path = NULL;
	size_t size;
	FILE *out = allocated(open_memstream(&path, &size));

	for (const char *p = pattern; *p; p++) {
		bool escape = p[0] == '%' && (p[1] == 'h' || p[1] == '%');

		p += escape;
		if (escape && *p == 'h' && strchr(host, '/'))
			usage_error("--output: the host name '%s' has a slash, so it cannot stand "
				    "for %%h",
				    host);
		if (escape && *p == 'h')
			fputs(host, out);
		else
			fputc(*p, out);
	}
	fclose(out);
	return allocated(path);
}

/* Last, since --host-name may follow --output. */
static void expand_outputs(struct request *request)
{
	struct utsname system = { 0 };

	uname(&system);
	for (size_t i = 0; i < request->outputs.count; i++) {
		autofree char *pattern = request->outputs.items[i];

		request->outputs.items[i] =
			expand(pattern, request->host_name ? request->host_name : system.nodename);
	}
}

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

static int read_output(const struct given *given)
{
	if (!strcmp(given->text, "-"))
		usage_error("--output takes a file; for standard output use --format, or --json");
	list_add(&given->request->outputs, given->text);
	return 0;
}

static const struct option_row rows[] = {
	{ OPTION("--format", "FORMAT", read_format), .letter = 'f',
	  .help = "What to print: table (default), json, csv, svg, html or prometheus" },
	{ OPTION("--json", NULL, read_format), .implied = "json",
	  .help = "The same as --format json" },
	{ OPTION("--details", NULL, read_on), REQUEST(details),
	  .help = "Print every GPU and every row, not a summary" },
	{ OPTION("--output", "FILE", read_output), .letter = 'o',
	  .help = "Also save, in the format of the extension (else JSON); %h is the host name. "
		  "Repeatable" },
	{ OPTION("--host-name", "NAME", read_host_name),
	  .help = "Call this machine so in the report and for %h, as from inside a container" },
	{ 0 },
};

const struct option_group options_output = { .rows = rows, .finish = expand_outputs };

void output_check(const struct request *request)
{
	struct error err = { 0 };

	for (size_t i = 0; i < request->outputs.count; i++)
		if (file_check_writable(request->outputs.items[i], &err) < 0)
			usage_error("%s", err.text);
}

/* A name without an extension, such as /dev/stdout, promises no format. */
static void remark_on_extension(const char *path, const struct format *used)
{
	const char *name = basename(path);
	const char *dot = strrchr(name, '.');
	char known[256] = "";

	if (!dot || dot == name || !strcasecmp(dot + 1, used->extension))
		return;
	for (const struct format *const *format = formats; *format; format++)
		snprintf(known + strlen(known), sizeof(known) - strlen(known), " .%s",
			 (*format)->extension);
	message("%s was written as JSON, since '%s' is none of:%s", path, dot, known);
}

static bool save(const char *path, const json_t *report, bool details)
{
	const struct format *format = format_for_path(path);
	scoped(contents_free) struct contents contents =
		render(format, report, (struct canvas){ .details = details });
	struct error err = { 0 };

	if (file_save(path, &contents, &err) < 0) {
		message("%s", err.text);
		return false;
	}
	remark_on_extension(path, format);
	return true;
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

	for (size_t i = 0; i < request->outputs.count; i++)
		written &= save(request->outputs.items[i], report, request->details);
	written &= print(request->format, report, request->details);
	json_each(note, get(report, "notes")) {
		autofree char *text = prose_note(note);

		if (note_is(note, NOTE_ERROR))
			message("%s", text);
	}
	return written || status == EXIT_FAULT ? status : EXIT_USAGE;
}
