#include "cli/saved.h"

#include <string.h>

#include "base/message.h"

struct handling {
	const struct request *request;
	const char *path;
	const char *host;
	saved_handler *handle;
	size_t count;
	json_t *only; /* waits here until it is known to be the only one */
	char *only_file;
	enum exit_status status;
};

enum exit_status status_graver(enum exit_status a, enum exit_status b)
{
	return a == EXIT_OK || (b != EXIT_OK && b < a) ? b : a;
}

void saved_read(const char *const *paths, size_t count, const struct report_reader *reader)
{
	scoped(list_free) struct list files = { 0 };

	array_each(path, paths, count) {
		size_t before = files.count;
		size_t others = file_list(*path, SAVED_PATTERN, &files);
		struct error flaw = { 0 };

		if (files.count == before) {
			error_set(&flaw, STATUS_USAGE, "%s has no file named " SAVED_PATTERN,
				  *path);
			reader->complain(&flaw, reader->context);
		} else if (others) {
			message("%s: passing over %zu of its entries, not named " SAVED_PATTERN,
				*path, others);
		}
	}
	report_load_each((const char *const *)files.items, files.count, reader);
}

static bool take_kind(json_t *report, const char *file, void *context)
{
	struct saved_kinds *kinds = context;

	(void)file;
	*(report_find_table(report, "compare") ? &kinds->comparisons : &kinds->others) = true;
	return !kinds->others;
}

static void note_flaw(const struct error *flaw, void *context)
{
	(void)flaw;
	((struct saved_kinds *)context)->flaws = true;
}

struct saved_kinds saved_kinds(const char *path)
{
	struct saved_kinds kinds = { 0 };

	report_load_each(&path, 1,
			 &(struct report_reader){
				 .take = take_kind, .complain = note_flaw, .context = &kinds });
	return kinds;
}

/* Terminal text and JSON can simply follow one another. A file or a picture cannot. */
static bool takes_several(const struct request *request)
{
	return !request->output_count &&
	       (request->format == &format_table || request->format == &format_json);
}

static void handle_one(struct handling *handling, json_t *report, const char *file)
{
	handling->status =
		status_graver(handling->status, handling->handle(handling->request, report, file));
}

static bool take(json_t *report, const char *file, void *context)
{
	struct handling *handling = context;

	if (report_find_table(report, "compare") && strcmp(handling->path, "-") != 0 &&
	    strcmp(handling->path, file) != 0) {
		message("%s: passing over an earlier comparison", file);
		return true;
	}
	if (handling->host && !has_text(get(report, "host"), "name", handling->host))
		return true;
	handling->count++;
	if (takes_several(handling->request)) {
		handle_one(handling, report, file);
		return true;
	}
	if (!handling->only) {
		handling->only = json_incref(report);
		handling->only_file = xstrdup(file);
	}
	return handling->count == 1;
}

static void complain(const struct error *flaw, void *context)
{
	struct handling *handling = context;

	handling->status = status_graver(handling->status, error_exit_status(flaw));
}

enum exit_status saved_each(const struct request *request, const char *path, const char *host,
			    saved_handler *handle)
{
	struct handling handling = {
		.request = request, .path = path, .host = host, .handle = handle
	};

	if (request->host_name)
		message("a saved report keeps its own host name, so --host-name sets only %%h");
	saved_read(&path, 1,
		   &(struct report_reader){
			   .take = take, .complain = complain, .context = &handling });

	json_auto_t *only = handling.only;
	autofree char *only_file = handling.only_file;

	if (only && handling.count > 1) {
		const char *rule = "--output and every format other than table and json take one";

		if (host)
			message("%s has several reports from host %s, but %s", path, host, rule);
		else
			message("%s has several reports, but %s; "
				"'gpusol report --json --host NAME' picks a host's",
				path, rule);
		return EXIT_USAGE;
	}
	if (!handling.count && (host || handling.status == EXIT_OK)) {
		message("%s has no report from %s%s", path, host ? "host " : "a node",
			host ? host : "");
		return EXIT_USAGE;
	}
	if (only)
		handle_one(&handling, only, only_file);
	return handling.status;
}
