#include "report/load.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/message.h"
#include "base/queue.h"
#include "base/text.h"
#include "report/migrate.h"
#include "report/split.h"

/* After this many flaws with no report between them, a file is not worth reading on. */
#define FLAW_LIMIT 100
#define QUOTE_BYTES 60

/* Of one file. */
struct loading {
	const char *name;
	const struct report_reader *reader;
	struct queue *queue;
	bool has_report;
	bool stopped;
	size_t cut_line;      /* of the first report without a label that broke off */
	json_t *held;         /* a report that may be a mixture */
	json_t *flaws;        /* the texts of those since the last report */
	struct error failure; /* that ended the reading */
	struct error stray;   /* about the first line that is part of no report */
	size_t stray_count;
};

/* One piece of a file on its way through the queue or, without a text, the end of the file. */
struct queued {
	struct loading *reading;
	struct piece piece;
	json_t *report;
	struct error flaw;
	char text[]; /* the piece's */
};

static int check_objects(const json_t *parent, const char *key, size_t limit, struct error *err)
{
	const json_t *array = get(parent, key);

	if (!json_is_array(array))
		return fail(err, STATUS_USAGE, "\"%s\" is missing or not an array", key);
	if (json_array_size(array) > limit)
		return fail(err, STATUS_USAGE, "\"%s\" has more than %zu entries", key, limit);
	json_each(item, array)
		if (!json_is_object(item))
			return fail(err, STATUS_USAGE, "entry %zu of \"%s\" is not an object",
				    item_index + 1, key);
	return 0;
}

static bool is_long(const json_t *object, const char *key)
{
	return json_string_length(get(object, key)) > REPORT_KEY_LIMIT;
}

static int check_table(const json_t *table, struct error *err)
{
	const json_t *chart = get(table, "chart");

	if (!*get_text(table, "name"))
		return fail(err, STATUS_USAGE, "a table has no \"name\"");
	if (check_objects(table, "columns", REPORT_COLUMN_LIMIT, err) < 0)
		return -1;
	json_each(column, get(table, "columns"))
		if (!*get_text(column, "key") || is_long(column, "key"))
			return fail(err, STATUS_USAGE,
				    "a column of table \"%s\" has no \"key\" of 1 to %d bytes",
				    get_text(table, "name"), REPORT_KEY_LIMIT);
	if (is_long(chart, "value") || is_long(chart, "x") || is_long(chart, "y") ||
	    is_long(chart, "ceiling"))
		return fail(err, STATUS_USAGE,
			    "the chart of table \"%s\" has a key of over %d bytes",
			    get_text(table, "name"), REPORT_KEY_LIMIT);
	return check_objects(table, "rows", SIZE_MAX, err);
}

static int check_report(const json_t *report, struct error *err)
{
	double format = get_number(report, "format");

	if (!(format >= 1) || format != trunc(format))
		return fail(err, STATUS_USAGE, "it has no \"format\" number");
	if (check_objects(report, "gpus", REPORT_GPU_LIMIT, err) < 0 ||
	    check_objects(report, "tables", REPORT_TABLE_LIMIT, err) < 0 ||
	    (get(report, "notes") && check_objects(report, "notes", SIZE_MAX, err) < 0))
		return -1;
	json_each(table, get(report, "tables"))
		if (check_table(table, err) < 0)
			return -1;
	return 0;
}

static json_t *parse(const struct piece *piece, size_t *line, struct error *err)
{
	struct error flaw = { 0 };
	json_error_t syntax;
	json_auto_t *report = json_loadb(piece->text, piece->size, 0, &syntax);

	if (!report) {
		bool cut = piece->kind == PIECE_CUT && (size_t)syntax.position >= piece->size;

		*line += (size_t)(syntax.line > 1 ? syntax.line - 1 : 0);
		error_set(err, STATUS_USAGE, "not a whole JSON report: %s",
			  cut ? "it is cut off" : syntax.text);
	} else if (get_number(report, "format") > REPORT_FORMAT) {
		error_set(err, STATUS_USAGE,
			  "this is report format %g, from gpusol %s; this gpusol reads up to "
			  "format %d",
			  get_number(report, "format"),
			  get(report, "version") ? get_text(report, "version")
						 : "(unknown version)",
			  REPORT_FORMAT);
	} else if (check_report(report, &flaw) < 0) {
		error_set(err, STATUS_USAGE, "not a gpusol report: %s", flaw.text);
	}
	return err->status == STATUS_OK ? report_migrate(json_incref(report)) : NULL;
}

/* On any thread. */
static void open_item(void *job)
{
	struct queued *item = job;
	size_t line = item->piece.line;
	struct error flaw = { 0 };

	if (item->piece.kind == PIECE_LOG) {
		text_flatten(item->text);
		error_set(&flaw, STATUS_USAGE, "%s", item->text);
	} else if (item->piece.text) {
		item->report = parse(&item->piece, &line, &flaw);
	}
	error_set(&item->flaw, STATUS_USAGE, "%s:%zu: %s", item->reading->name, line, flaw.text);
}

static void complain(const struct loading *reading, const char *text)
{
	struct error flaw = { 0 };

	error_set(&flaw, STATUS_USAGE, "%s", text);
	reading->reader->complain(&flaw, reading->reader->context);
}

static void tell_flaws(struct loading *reading)
{
	json_each(flaw, reading->flaws)
		complain(reading, json_string_value(flaw));
	json_array_clear(reading->flaws);
}

static void release_held(struct loading *reading)
{
	json_auto_t *report = reading->held;

	reading->held = NULL;
	if (report && !reading->reader->take(report, reading->name, reading->reader->context))
		reading->stopped = true;
}

/*
 * Where srun has mixed the lines of several nodes, the head of one report and the tail of another
 * can make a whole one, which would blame the wrong host. The sign is a report that breaks off,
 * and its remains further on. So after a break, each report waits until the next proves sound.
 */
static bool refuse_mixture(struct loading *reading, const struct piece *piece)
{
	if (!reading->cut_line || piece->labelled || piece->kind == PIECE_CUT ||
	    !memchr(piece->text, '"', piece->size) ||
	    memmem(piece->text, piece->size, "\"format\"", strlen("\"format\"")))
		return false;
	json_decref(reading->held);
	reading->held = NULL;
	reading->stopped = true;
	error_set(&reading->failure, STATUS_USAGE,
		  "%s:%zu: from here on, lines of several reports seem to be mixed; give srun "
		  "--label or kubectl logs --prefix, or save a file for each node with --output "
		  "%%h-%%t.json",
		  reading->name, reading->cut_line);
	return true;
}

static void take_report(struct loading *reading, const struct queued *item)
{
	reading->has_report = true;
	release_held(reading);
	tell_flaws(reading);
	reading->held = reading->stopped ? NULL : json_incref(item->report);
	if (!reading->cut_line || item->piece.labelled)
		release_held(reading);
}

static void take_flaw(struct loading *reading, const struct piece *piece, const char *text)
{
	if (piece->kind == PIECE_CUT && !piece->labelled && !reading->cut_line)
		reading->cut_line = piece->line;
	json_array_append_new(reading->flaws, json_string_nocheck(text));
	reading->stopped = json_array_size(reading->flaws) == FLAW_LIMIT;
	if (reading->stopped)
		error_set(&reading->failure, STATUS_USAGE, "%s; giving up after %d flaws in a row",
			  json_string_value(json_array_get(reading->flaws, 0)), FLAW_LIMIT);
}

/* A file without a report gets one complaint, whatever it holds. */
static void end_reading(struct loading *reading)
{
	json_auto_t *flaws = reading->flaws;
	autofree char *stray = reading->stray_count > 1
				       ? xasprintf("%s, the first of %zu such lines",
						   reading->stray.text, reading->stray_count)
				       : xstrdup(reading->stray.text);
	const char *first =
		json_array_size(flaws) ? json_string_value(json_array_get(flaws, 0)) : stray;

	if (reading->has_report)
		tell_flaws(reading);
	else if (*first)
		error_set(&reading->failure, STATUS_USAGE, "%s%s", first,
			  json_array_size(flaws) > 1 ? "; nor is there a report further on" : "");
	else
		error_set(&reading->failure, STATUS_USAGE,
			  "%s:1: not a whole JSON report: it is empty", reading->name);
	if (reading->has_report && *stray)
		message("%s; passed over", stray);
	if (reading->failure.status != STATUS_OK)
		complain(reading, reading->failure.text);
	release_held(reading);
	free(reading);
}

static void deliver_item(void *job)
{
	autofree struct queued *item = job;
	struct loading *reading = item->reading;

	if (!item->piece.text)
		end_reading(reading);
	else if (!reading->stopped && item->report)
		take_report(reading, item);
	else if (!reading->stopped && !refuse_mixture(reading, &item->piece))
		take_flaw(reading, &item->piece, item->flaw.text);
	json_decref(item->report);
}

static void enqueue(struct loading *reading, const struct piece *piece)
{
	struct queued *item = xcalloc(1, sizeof(*item) + piece->size + 1);

	item->reading = reading;
	item->piece = *piece;
	if (piece->text)
		item->piece.text = memcpy(item->text, piece->text, piece->size);
	queue_add(reading->queue, item);
}

static void quote_line(const char *name, const struct piece *piece, struct error *err)
{
	autofree char *quote = allocated(strndup(piece->text, MIN(piece->size, QUOTE_BYTES)));

	text_flatten(quote);
	error_set(err, STATUS_USAGE, "%s:%zu: not a gpusol report, which is JSON in UTF-8: '%s'",
		  name, piece->line, quote);
}

/* There may be millions of single lines, so these get no thread, and only the first is quoted. */
static bool take_piece(const struct piece *piece, void *context)
{
	struct loading *reading = context;

	if (piece->kind == PIECE_STRAY) {
		if (!reading->stray_count++)
			quote_line(reading->name, piece, &reading->stray);
	} else if (piece->kind == PIECE_REMAINS) {
		queue_drain(reading->queue);
		if (!reading->stopped && !refuse_mixture(reading, piece) &&
		    !json_array_size(reading->flaws)) {
			struct error flaw = { 0 };

			quote_line(reading->name, piece, &flaw);
			take_flaw(reading, piece, flaw.text);
		}
	} else {
		enqueue(reading, piece);
	}
	return !reading->stopped;
}

static void read_file(struct queue *queue, const char *path, const struct report_reader *reader)
{
	struct loading *reading = xcalloc(1, sizeof(*reading));
	bool standard = !strcmp(path, "-");

	*reading = (struct loading){ .name = standard ? "standard input" : path,
				     .reader = reader,
				     .queue = queue,
				     .flaws = json_array() };

	FILE *in = standard ? stdin : fopen(path, "re");

	if (in)
		split_stream(in, reading->name, take_piece, reading, &reading->failure);
	else
		error_set(&reading->failure, STATUS_USAGE, "cannot read %s: %s", path,
			  strerror(errno));
	if (in && !standard)
		fclose(in);
	enqueue(reading, &(struct piece){ 0 });
}

void report_load_each(const char *const *paths, size_t count, const struct report_reader *reader)
{
	struct queue queue = { .work = open_item,
			       .finish = deliver_item,
			       .parallel = reader->parallel };

	/* Jansson must have its seed before threads use it. */
	json_object_seed(0);
	for (size_t i = 0; i < count; i++)
		read_file(&queue, paths[i], reader);
	queue_drain(&queue);
}

struct single {
	json_t *report;
	struct error flaw;
};

static bool take_single(json_t *report, const char *file, void *context)
{
	struct single *single = context;

	if (single->report)
		error_set(&single->flaw, STATUS_USAGE,
			  "%s has several reports, where one is needed", file);
	else
		single->report = json_incref(report);
	return single->report == report;
}

static void keep_flaw(const struct error *flaw, void *context)
{
	error_set(&((struct single *)context)->flaw, flaw->status, "%s", flaw->text);
}

json_t *report_load(const char *path, struct error *err)
{
	struct single single = { 0 };

	report_load_each(&path, 1,
			 &(struct report_reader){
				 .take = take_single, .complain = keep_flaw, .context = &single });
	if (single.flaw.status == STATUS_OK)
		return single.report;
	json_decref(single.report);
	error_set(err, STATUS_USAGE, "%s", single.flaw.text);
	return NULL;
}
