#include "report/load.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/queue.h"
#include "base/text.h"
#include "report/migrate.h"
#include "report/skim.h"

/* After this many flaws with no report between them, a file is not worth reading on. */
#define FLAW_LIMIT 100
#define QUOTE_BYTES 60

struct reading {
	const char *name;
	const struct report_reader *reader;
	size_t pieces;
	size_t flaws;    /* since the last report */
	size_t cut_line; /* of the first report without a label that broke off */
	bool stopped;
	void *held;
	struct queue *queue;
	struct error failure; /* to read the file */
	struct error stray;   /* about the first line that is part of no report */
	size_t stray_count;
};

/* One piece of a file on its way through the queue or, without a text, the end of the file. */
struct queued {
	struct reading *reading;
	struct piece piece;
	char *copy; /* of the text, if it must outlast the splitter's */
	void *report;
	struct error flaw;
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

static void blame_syntax(const char *name, const struct piece *piece, const json_error_t *syntax,
			 struct error *err)
{
	size_t line = piece->line + (size_t)(syntax->line > 1 ? syntax->line - 1 : 0);
	bool cut = piece->kind == PIECE_CUT && (size_t)syntax->position >= piece->size;

	error_set(err, STATUS_USAGE, "%s:%zu: not a whole JSON report: %s", name, line,
		  cut ? "it is cut off" : syntax->text);
}

/* An error is found again in the whole text, so that its line is right. */
static json_t *parse_text(const struct piece *piece, const char *const *unwanted,
			  json_error_t *syntax)
{
	autofree char *less = unwanted && strlen(piece->text) == piece->size
				      ? allocated(malloc(piece->size + 1))
				      : NULL;
	json_t *value = less ? json_loadb(less, skim(piece->text, unwanted, less), 0, NULL) : NULL;

	return value ? value : json_loadb(piece->text, piece->size, 0, syntax);
}

static json_t *parse(const char *name, const struct piece *piece, const char *const *unwanted,
		     struct error *err)
{
	struct error flaw = { 0 };
	json_error_t syntax;
	json_auto_t *report = parse_text(piece, unwanted, &syntax);

	if (!report)
		blame_syntax(name, piece, &syntax, err);
	else if (get_number(report, "format") > REPORT_FORMAT)
		error_set(
			err, STATUS_USAGE,
			"%s:%zu: this is report format %g, from gpusol %s; this gpusol reads up to "
			"format %d",
			name, piece->line, get_number(report, "format"),
			get(report, "version") ? get_text(report, "version") : "(unknown version)",
			REPORT_FORMAT);
	else if (check_report(report, &flaw) < 0)
		error_set(err, STATUS_USAGE, "%s:%zu: not a gpusol report: %s", name, piece->line,
			  flaw.text);
	else
		return report_migrate(json_incref(report));
	return NULL;
}

static void complain(const struct report_reader *reader, const char *format, ...) PRINTF(2, 3);

static void complain(const struct report_reader *reader, const char *format, ...)
{
	struct error flaw = { .status = STATUS_USAGE };
	va_list args;

	va_start(args, format);
	vsnprintf(flaw.text, sizeof(flaw.text), format, args);
	va_end(args);
	reader->complain(&flaw, reader->context);
}

static void note_stray(struct reading *reading, const struct piece *piece)
{
	char quote[QUOTE_BYTES + 1] = "";

	if (reading->stray_count++)
		return;
	memcpy(quote, piece->text, piece->size < QUOTE_BYTES ? piece->size : QUOTE_BYTES);
	text_flatten(quote);
	error_set(&reading->stray, STATUS_USAGE,
		  "%s:%zu: not a gpusol report, which is JSON in UTF-8: '%s'", reading->name,
		  piece->line, quote);
}

static void drop(const struct report_reader *reader, void *report)
{
	if (report && reader->decode)
		reader->release(report);
	else
		json_decref(report);
}

static bool release_held(struct reading *reading)
{
	void *report = reading->held;

	reading->held = NULL;
	return !report || reading->reader->take(report, reading->name, reading->reader->context);
}

/*
 * Where srun has mixed the lines of several nodes, the head of one report and the tail of another
 * can make a whole one, which would blame the wrong host. The sign is a report that breaks off,
 * and its remains further on. So after a break, each report waits until the next proves sound.
 */
static bool refuse_mixture(struct reading *reading)
{
	drop(reading->reader, reading->held);
	reading->held = NULL;
	complain(reading->reader,
		 "%s:%zu: from here on, lines of several reports seem to be mixed; give srun "
		 "--label or kubectl logs --prefix, or save a file for each node with --output "
		 "%%h.json",
		 reading->name, reading->cut_line);
	return false;
}

/* False if the rest of the file is of no use. */
static bool take_item(const struct queued *item)
{
	struct reading *reading = item->reading;
	const struct piece *piece = &item->piece;
	bool suspect = reading->cut_line && !piece->labelled;
	void *report = item->report;

	reading->pieces++;
	if (report) {
		bool wanted = release_held(reading);

		reading->flaws = 0;
		if (!wanted) {
			drop(reading->reader, report);
			return false;
		}
		reading->held = report;
		return suspect || release_held(reading);
	}
	if (suspect && piece->kind != PIECE_CUT && memchr(piece->text, '"', piece->size) &&
	    !memmem(piece->text, piece->size, "\"format\"", strlen("\"format\"")))
		return refuse_mixture(reading);
	if (piece->kind == PIECE_STRAY) {
		note_stray(reading, piece);
		return true;
	}
	if (piece->kind == PIECE_CUT && !piece->labelled && !reading->cut_line)
		reading->cut_line = piece->line;
	complain(reading->reader, "%s", item->flaw.text);
	if (++reading->flaws < FLAW_LIMIT)
		return true;
	complain(reading->reader, "%s:%zu: giving up after %d flaws in a row", reading->name,
		 piece->line, FLAW_LIMIT);
	return false;
}

static void end_reading(struct reading *reading)
{
	const struct report_reader *reader = reading->reader;

	if (reading->failure.status != STATUS_OK)
		complain(reader, "%s", reading->failure.text);
	else if (!reading->pieces)
		complain(reader, "%s:1: not a whole JSON report: it is empty", reading->name);
	else if (reading->stray_count == 1)
		complain(reader, "%s", reading->stray.text);
	else if (reading->stray_count)
		complain(reader, "%s, the first of %zu such lines", reading->stray.text,
			 reading->stray_count);
	release_held(reading);
	free(reading);
}

static void blame_log(const char *name, const struct piece *piece, struct error *err)
{
	autofree char *quote = allocated(strndup(piece->text, piece->size));

	text_flatten(quote);
	if (piece->kind == PIECE_TAIL)
		error_set(err, STATUS_USAGE,
			  "%s:%zu: the start of this report is missing, so give kubectl logs "
			  "--tail=-1: %s",
			  name, piece->line, quote);
	else
		error_set(err, STATUS_USAGE, "%s:%zu: a pod gave no report: %s", name, piece->line,
			  quote);
}

static void open_item(void *job)
{
	struct queued *item = job;
	const struct report_reader *reader = item->reading->reader;

	if (!item->piece.text || item->piece.kind == PIECE_STRAY)
		return;
	if (item->piece.kind == PIECE_TAIL || item->piece.kind == PIECE_MESSAGE) {
		blame_log(item->reading->name, &item->piece, &item->flaw);
		return;
	}
	item->report = parse(item->reading->name, &item->piece, reader->unwanted, &item->flaw);
}

static void deliver_item(void *job)
{
	autofree struct queued *item = job;
	struct reading *reading = item->reading;

	/*
	 * Not in the thread that parsed it: what lasts would be left among the JSON in that
	 * thread's heap, and parsing into the holes takes half as long again after some thousand
	 * reports.
	 */
	if (item->report && reading->reader->decode) {
		json_auto_t *report = item->report;

		item->report = reading->reader->decode(report);
	}
	if (!item->piece.text)
		end_reading(reading);
	else if (reading->stopped)
		drop(reading->reader, item->report);
	else
		reading->stopped = !take_item(item);
	free(item->copy);
}

static bool send_piece(const struct piece *piece, void *context)
{
	struct reading *reading = context;
	struct queued *item = xcalloc(1, sizeof(*item));
	bool ends = !piece->text;

	item->reading = reading;
	item->piece = *piece;
	if (!ends && reading->queue->width)
		item->piece.text = item->copy =
			memcpy(xcalloc(piece->size + 1, 1), piece->text, piece->size);
	queue_add(reading->queue, item);
	return !ends && !reading->stopped;
}

/* `in` is NULL if the file could not be opened. */
static void send_file(struct queue *queue, FILE *in, const char *name,
		      const struct report_reader *reader)
{
	int cause = errno;
	struct reading *reading = xcalloc(1, sizeof(*reading));

	*reading = (struct reading){ .name = name, .reader = reader, .queue = queue };
	if (in)
		split_stream(in, name, send_piece, reading, &reading->failure);
	else
		error_set(&reading->failure, STATUS_USAGE, "cannot read %s: %s", name,
			  strerror(cause));
	send_piece(&(struct piece){ 0 }, reading);
}

static struct queue queue_for(const struct report_reader *reader)
{
	/* Jansson must have its seed before threads use it. */
	json_object_seed(0);
	return (struct queue){ .work = open_item,
			       .finish = deliver_item,
			       .width = reader->decode ? queue_usual_width() : 0 };
}

void report_read_each(FILE *in, const char *name, const struct report_reader *reader)
{
	struct queue queue = queue_for(reader);

	send_file(&queue, in, name, reader);
	queue_drain(&queue);
}

void report_load_each(const char *const *paths, size_t count, const struct report_reader *reader)
{
	struct queue queue = queue_for(reader);

	for (size_t i = 0; i < count; i++) {
		bool standard = !strcmp(paths[i], "-");
		FILE *in = standard ? stdin : fopen(paths[i], "re");

		send_file(&queue, in, standard ? "standard input" : paths[i], reader);
		if (in && !standard)
			fclose(in);
	}
	queue_drain(&queue);
}

struct single {
	json_t *report;
	struct error *err;
};

static bool take_single(void *report, const char *file, void *context)
{
	struct single *single = context;

	if (single->report) {
		error_set(single->err, STATUS_USAGE, "%s has several reports, where one is needed",
			  file);
		json_decref(report);
		return false;
	}
	single->report = report;
	return true;
}

static void keep_flaw(const struct error *flaw, void *context)
{
	error_set(((struct single *)context)->err, flaw->status, "%s", flaw->text);
}

json_t *report_load(const char *path, struct error *err)
{
	struct error flaw = { 0 };
	struct single single = { .err = &flaw };

	report_load_each(&path, 1,
			 &(struct report_reader){
				 .take = take_single, .complain = keep_flaw, .context = &single });
	if (flaw.status == STATUS_OK)
		return single.report;
	json_decref(single.report);
	error_set(err, flaw.status, "%s", flaw.text);
	return NULL;
}
