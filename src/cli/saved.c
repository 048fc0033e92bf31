#include "cli/saved.h"

#include "base/message.h"
#include "report/load.h"

struct handling {
	const struct request *request;
	const char *host;
	saved_handler *handle;
	size_t count;
	json_t *only; /* waits here until it is known to be the only one */
	enum exit_status status;
};

enum exit_status status_graver(enum exit_status a, enum exit_status b)
{
	return a == EXIT_OK || (b != EXIT_OK && b < a) ? b : a;
}

/* Terminal text and JSON can simply follow one another. A file or a picture cannot. */
static bool takes_several(const struct request *request)
{
	return !request->outputs.count &&
	       (request->format == &format_table || request->format == &format_json);
}

static void handle_one(struct handling *handling, json_t *report)
{
	handling->status =
		status_graver(handling->status, handling->handle(handling->request, report));
}

static bool take(json_t *report, const char *file, void *context)
{
	struct handling *handling = context;

	(void)file;
	if (handling->host && !has_text(get(report, "host"), "name", handling->host))
		return true;
	handling->count++;
	if (takes_several(handling->request)) {
		handle_one(handling, report);
		return true;
	}
	if (!handling->only)
		handling->only = json_incref(report);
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
	struct handling handling = { .request = request, .host = host, .handle = handle };

	if (request->host_name)
		message("a saved report keeps its own host name, so --host-name sets only %%h");
	report_load_each(&path, 1,
			 &(struct report_reader){
				 .take = take, .complain = complain, .context = &handling });

	json_auto_t *only = handling.only;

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
	if (host && !handling.count) {
		message("%s has no report from host %s", path, host);
		return EXIT_USAGE;
	}
	if (only)
		handle_one(&handling, only);
	return handling.status;
}
