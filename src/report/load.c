#include "report/load.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "report/parse.h"

/* After this many flaws with no report between them, a file is not worth reading on. */
#define FLAW_LIMIT 100
#define QUOTE_BYTES 60

struct reading {
	const char *name;
	const struct report_reader *reader;
	size_t pieces;
	size_t flaws;    /* since the last report */
	size_t cut_line; /* of the first report without a label that broke off */
	json_t *held;
	struct error stray; /* about the first line that is part of no report */
	size_t stray_count;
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

static json_t *parse(const char *name, const struct piece *piece, struct error *err)
{
	struct error flaw = { 0 };
	json_error_t syntax;
	json_auto_t *report = parse_text(piece->text, piece->size, &syntax);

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
		return json_incref(report);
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

static bool release_held(struct reading *reading)
{
	json_auto_t *report = reading->held;

	reading->held = NULL;
	return !report || reading->reader->take(report, reading->reader->context);
}

/*
 * Where srun has mixed the lines of several nodes, the head of one report and the tail of another
 * can make a whole one, which would blame the wrong host. The sign is a report that breaks off,
 * and its remains further on. So after a break, each report waits until the next proves sound.
 */
static bool refuse_mixture(struct reading *reading)
{
	json_decref(reading->held);
	reading->held = NULL;
	complain(reading->reader,
		 "%s:%zu: from here on, lines of several reports seem to be mixed; give srun "
		 "--label, or save a file for each node with --output %%h.json",
		 reading->name, reading->cut_line);
	return false;
}

static bool take_piece(const struct piece *piece, void *context)
{
	struct reading *reading = context;
	bool suspect = reading->cut_line && !piece->labelled;
	struct error flaw = { 0 };
	json_t *report = piece->kind == PIECE_STRAY ? NULL : parse(reading->name, piece, &flaw);

	reading->pieces++;
	if (report) {
		bool wanted = release_held(reading);

		reading->flaws = 0;
		if (!wanted) {
			json_decref(report);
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
	complain(reading->reader, "%s", flaw.text);
	if (++reading->flaws < FLAW_LIMIT)
		return true;
	complain(reading->reader, "%s:%zu: giving up after %d flaws in a row", reading->name,
		 piece->line, FLAW_LIMIT);
	return false;
}

void report_read_each(FILE *in, const char *name, const struct report_reader *reader)
{
	struct reading reading = { .name = name, .reader = reader };
	struct error err = { 0 };

	if (split_stream(in, name, take_piece, &reading, &err) < 0)
		complain(reader, "%s", err.text);
	else if (!reading.pieces)
		complain(reader, "%s:1: not a whole JSON report: it is empty", name);
	else if (reading.stray_count == 1)
		complain(reader, "%s", reading.stray.text);
	else if (reading.stray_count)
		complain(reader, "%s, the first of %zu such lines", reading.stray.text,
			 reading.stray_count);
	release_held(&reading);
}

void report_load_each(const char *path, const struct report_reader *reader)
{
	if (!strcmp(path, "-")) {
		report_read_each(stdin, "standard input", reader);
		return;
	}

	FILE *in = fopen(path, "re");

	if (!in) {
		complain(reader, "cannot read %s: %s", path, strerror(errno));
		return;
	}
	report_read_each(in, path, reader);
	fclose(in);
}

struct single {
	const char *path;
	json_t *report;
	struct error *err;
};

static bool take_single(json_t *report, void *context)
{
	struct single *single = context;

	if (single->report) {
		error_set(single->err, STATUS_USAGE, "%s has several reports, where one is needed",
			  single->path);
		return false;
	}
	single->report = json_incref(report);
	return true;
}

static void keep_flaw(const struct error *flaw, void *context)
{
	error_set(((struct single *)context)->err, flaw->status, "%s", flaw->text);
}

json_t *report_load(const char *path, struct error *err)
{
	struct error flaw = { 0 };
	struct single single = { .path = path, .err = &flaw };

	report_load_each(path, &(struct report_reader){ .take = take_single,
							.complain = keep_flaw,
							.context = &single });
	if (flaw.status == STATUS_OK)
		return single.report;
	json_decref(single.report);
	error_set(err, flaw.status, "%s", flaw.text);
	return NULL;
}
