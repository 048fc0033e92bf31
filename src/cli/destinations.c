/* The files that a command will write: their names, their formats, and what they may replace. */
#include <locale.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/output.h"
#include "cli/saved.h"

/* Replaces %h with the host's name, %t with the time of the start, and %% with %. */
static char *expand(const char *pattern, const char *host, struct timespec start)
{
	char *path = xstrdup("");
	char second[32];

	strftime(second, sizeof(second), "%Y%m%dT%H%M%S", gmtime(&start.tv_sec));
	for (const char *p = pattern; *p; p++) {
		bool escape = p[0] == '%' && p[1] && strchr("ht%", p[1]);

		p += escape;
		if (escape && *p == 'h' && strchr(host, '/'))
			usage_error("--output: the host name '%s' has a slash, so it cannot stand "
				    "for %%h",
				    host);
		if (escape && *p == 'h')
			text_add(&path, "", "%s", host);
		else if (escape && *p == 't')
			text_add(&path, "", "%s-%06ldZ", second, start.tv_nsec / 1000);
		else
			text_add(&path, "", "%c", *p);
	}
	return path;
}

/* A dot starts no extension if it leads the name, is in the host's, or has %h or %t after it. */
static const struct format *choose_format(const char *pattern, const char *path, const char *host)
{
	const char *name = basename(pattern);
	const char *dot = strrchr(name, '.');
	const char *spelt = strstr(name, host);
	const struct format *chosen = format_for_path(name);
	char *known = NULL;

	if (!dot || !strcasecmp(dot + 1, chosen->extension) || dot == name ||
	    (spelt && spelt < dot && dot < spelt + strlen(host)) || strstr(dot, "%h") ||
	    strstr(dot, "%t") || file_is_stream(path))
		return chosen;
	for (const struct format *const *format = formats; *format; format++)
		text_add(&known, " ", ".%s", (*format)->extension);
	usage_error("--output: the extension of %s is none of: %s", path, known);
}

static void spare_input(const struct output *output, const char *input)
{
	scoped(list_free) struct list files = { 0 };

	file_list(input, SAVED_PATTERN, &files);
	array_each(file, files.items, files.count)
		if (file_overwrites(output->path, *file))
			usage_error("%s %s would replace the input %s", output->option,
				    output->path, strcmp(*file, "-") ? *file : "on standard input");
}

/* Some shells sort by the bytes, and others as the user's locale does. */
static bool sorts_before(const char *a, const char *b)
{
	setlocale(LC_COLLATE, "");

	bool before = strcmp(a, b) < 0 || strcoll(a, b) < 0;

	setlocale(LC_COLLATE, "C");
	return before;
}

/* Whether a wildcard could give both names, in this order. */
static bool match_one_wildcard(const char *a, const char *b)
{
	const char *dots[] = { strrchr(basename(a), '.'), strrchr(basename(b), '.') };
	size_t directory = (size_t)(basename(a) - a);

	return sorts_before(a, b) && !strncmp(a, b, directory) && basename(b) == b + directory &&
	       !strcmp(dots[0] ? dots[0] : "", dots[1] ? dots[1] : "");
}

/* A wildcard straight after -o makes the first of the inputs the output. */
static void spare_first_match(const struct request *request, const struct output *output)
{
	if (!request->arguments.count || access(output->path, F_OK) < 0)
		return;
	for (char *const *word = request->argv; word[0] && word[1]; word++)
		if (!strcmp(word[0], output->path) && !strcmp(word[1], *request->arguments.items) &&
		    match_one_wildcard(word[0], word[1]))
			usage_error("%s %s would replace what looks like an input, as %s is. To "
				    "replace it, name the inputs first",
				    output->option, word[0], word[1]);
}

static void spare_inputs(const struct request *request, const struct output *output)
{
	const char *topology = getenv("HWLOC_XMLFILE");
	struct saved_kinds held = { 0 };

	if (request->command->compares && !file_is_stream(output->path))
		held = saved_kinds(output->path);
	if (held.others)
		usage_error("%s %s would replace a node's report with a comparison", output->option,
			    output->path);
	if (held.comparisons && !held.flaws)
		return;
	array_each(input, request->inputs.items, request->inputs.count)
		spare_input(output, *input);
	if (topology)
		spare_input(output, topology);
	spare_first_match(request, output);
}

void output_prepare(struct request *request)
{
	struct utsname system = { 0 };
	const char *host = request->host_name ? request->host_name : system.nodename;
	struct error err = { 0 };

	uname(&system);
	array_each(output, request->outputs, request->output_count) {
		if (output->format) {
			autofree char *pattern = output->path;

			output->path = expand(pattern, host, request->start);
			if (output->format == &format_json)
				output->format = choose_format(pattern, output->path, host);
		}
		spare_inputs(request, output);
		if (file_check_writable(output->path, &err) < 0)
			usage_error("%s", err.text);
		for (const struct output *other = request->outputs; other < output; other++)
			if (other->format != output->format &&
			    file_is_same(other->path, output->path))
				usage_error(
					"%s %s and %s %s both name one file, in different formats",
					other->option, other->path, output->option, output->path);
	}
}
