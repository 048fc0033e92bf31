#include "cli/output.h"

#include <errno.h>
#include <stdio_ext.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "cli/options.h"
#include "render/prose.h"

/* Replaces %h with the host's name, and %% with %. */
static char *expand(const char *pattern)
{
	struct utsname system = { 0 };
	char *path = NULL;
	size_t size;
	FILE *out = allocated(open_memstream(&path, &size));

	uname(&system);
	for (const char *p = pattern; *p; p++) {
		bool escape = p[0] == '%' && (p[1] == 'h' || p[1] == '%');

		p += escape;
		if (escape && *p == 'h')
			fputs(system.nodename, out);
		else
			fputc(*p, out);
	}
	fclose(out);
	return allocated(path);
}

static _Noreturn void reject_format(const char *name)
{
	char names[256] = "";

	for (const struct format *const *format = formats; *format; format++)
		snprintf(names + strlen(names), sizeof(names) - strlen(names), " %s",
			 (*format)->name);
	usage_error("--format: '%s' is none of:%s", name, names);
}

static error_t parse_output(int key, char *arg, struct argp_state *state)
{
	struct request *request = state->input;

	switch (key) {
	case 'f':
		request->format = format_named(arg);
		if (!request->format)
			reject_format(arg);
		return 0;
	case KEY_LONG:
		request->format = &format_json;
		return 0;
	case 'o':
		if (!strcmp(arg, "-"))
			usage_error("--output takes a file; --format chooses what is printed");
		array_append(request->outputs.items, request->outputs.count, expand(arg));
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

const struct argp options_output = {
	.parser = parse_output,
	.options =
		(const struct argp_option[]){
			{ .name = "format",
			  .key = 'f',
			  .arg = "FORMAT",
			  .doc = "What to print: table (default), json, csv, svg, html or "
				 "prometheus" },
			{ .name = "json", .key = KEY_LONG, .doc = "The same as --format json" },
			{ .name = "output",
			  .key = 'o',
			  .arg = "FILE",
			  .doc = "Also save, in the format of the extension (else JSON); %h is the "
				 "host name. Repeatable" },
			{ 0 },
		},
};

void output_check(const struct request *request)
{
	struct error err = { 0 };

	for (size_t i = 0; i < request->outputs.count; i++)
		if (file_check_writable(request->outputs.items[i], &err) < 0)
			usage_error("%s", err.text);
}

static bool save(const char *path, const json_t *report)
{
	scoped(contents_free) struct contents contents =
		render(format_for_path(path), report, false);
	struct error err = { 0 };

	if (file_save(path, &contents, &err) == 0)
		return true;
	message("%s", err.text);
	return false;
}

static bool wants_colour(void)
{
	const char *refusal = getenv("NO_COLOR");
	const char *terminal = getenv("TERM");

	return isatty(STDOUT_FILENO) && !(refusal && *refusal) && terminal &&
	       strcmp(terminal, "dumb") != 0;
}

static bool print(const struct format *format, const json_t *report)
{
	scoped(contents_free) struct contents contents = render(format, report, wants_colour());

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
		written &= save(request->outputs.items[i], report);
	written &= print(request->format, report);
	json_each(note, get(report, "notes")) {
		autofree char *text = prose_note(note);

		if (note_is(note, NOTE_ERROR))
			message("%s", text);
	}
	return written || status == EXIT_FAULT ? status : EXIT_USAGE;
}
