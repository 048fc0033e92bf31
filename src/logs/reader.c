#include "logs/reader.h"

#include <errno.h>
#include <jansson.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"
#include "logs/columns.h"
#include "logs/job.h"
#include "logs/matrix.h"

/* No header or title is shorter. */
#define SHORTEST_HEADER 6
/* Above this algbw, a busbw of 0.00 is no matter of rounding: there is only one GPU. */
#define LEAST_BUS_GBPS 0.1
#define COUNT_LIMIT 65536

struct reader {
	struct log *log;
	const char *name;
	unsigned batch;
	size_t line;
	size_t rows;
	char start[8]; /* of the file */

	char titles[LOG_FORMAT_COUNT][TITLE_LIMIT][LINE_LIMIT]; /* the latest of each format */
	size_t unclaimed[LOG_FORMAT_COUNT]; /* tests that have had their titles, but no header */
	struct columns columns;
	struct log_table table; /* that is being read */
	struct log_row fastest; /* of its rows */
	bool is_split;          /* the last row was spoiled, and its end may follow */
	struct log_job job;
	struct matrix_reader matrix;
	struct words words;
};

/* The text from `key` on, in the titles of the table that is being read. NULL if there is none. */
static const char *in_titles(const struct reader *reader, const char *key)
{
	const size_t format = (size_t)(reader->columns.format - log_formats);
	const char *found = NULL;

	for (size_t i = 0; key && !found && i < TITLE_LIMIT; i++)
		found = strstr(reader->titles[format][i], key);
	return found;
}

static double number_after(const struct reader *reader, const char *key)
{
	const char *text = in_titles(reader, key);

	return text ? strtod(text + strcspn(text, "0123456789"), NULL) : NAN;
}

static unsigned count_after(const struct reader *reader, const char *key)
{
	const double count = number_after(reader, key);

	return count >= 1 && count <= COUNT_LIMIT ? (unsigned)count : 1;
}

static void add_detail(struct log_table *table, const char *text)
{
	const size_t used = strlen(table->detail);

	text += strspn(text, " \t");
	if (*text)
		snprintf(table->detail + used, sizeof(table->detail) - used, "%s%.*s",
			 used ? ", " : "", (int)strcspn(text, "\t|"), text);
}

static void apply_titles(const struct reader *reader, struct log_table *table)
{
	const struct log_format *format = reader->columns.format;
	const char *detail = in_titles(reader, format->detail);

	table->format = format;
	table->tool = format->tool;
	table->full_bytes = format->full_bytes;
	table->is_latency = format->is_latency;
	table->links = count_after(reader, format->devices);
	table->traffic = table->links * count_after(reader, format->threads);
	if (detail)
		add_detail(table, strchr(detail, ':') ? strrchr(detail, ':') + 1 : detail);
	for (const struct clue *clue = format->clues; clue && clue->text; clue++) {
		if (!in_titles(reader, clue->text))
			continue;
		table->tool = clue->tool ? clue->tool : table->tool;
		table->traffic *= clue->both_ways || clue->is_local ? 2 : 1;
		table->links *= clue->is_local ? 0 : clue->both_ways ? 2 : 1;
		table->is_pairwise |= clue->is_pairwise;
		add_detail(table, clue->detail ? clue->detail : "");
	}
}

/* busbw is a fixed multiple of size over time, which the fastest row gives most exactly. */
static void apply_bus_rate(struct log_table *table, const struct log_row *fastest)
{
	table->is_collective = !isnan(fastest->bus_gbps);
	if (fastest->bus_gbps == 0) {
		table->links = fastest->figure.gbps <= LEAST_BUS_GBPS;
		table->unit = "the out-of-place time in us, as algbw: busbw is zero";
	}
	if (!(fastest->bus_gbps > 0))
		return;
	table->traffic = fastest->bus_gbps / fastest->figure.gbps;
	for (size_t i = 0; i < table->count; i++)
		table->figures[i].gbps *= table->traffic;
}

/* Further rows under the same header start another table. */
static void end_table(struct reader *reader)
{
	struct log_table *table = &reader->table;

	if (table->count) {
		table->unit = reader->columns.unit;
		table->is_gathered = table->count == 1;
		apply_titles(reader, table);
		apply_bus_rate(table, &reader->fastest);
		table->job = reader->job;
		reader->job = (struct log_job){ 0 };
		log_add_table(reader->log, table);
	}
	free(table->figures);
	*table = (struct log_table){ 0 };
	reader->fastest = (struct log_row){ 0 };
}

static void leave_table(struct reader *reader)
{
	end_table(reader);
	reader->columns.format = NULL;
}

/* The matrices of one run share its job, but for an error. */
static void end_matrix(struct reader *reader)
{
	struct log_table *table = &reader->matrix.table;

	snprintf(table->job.card, sizeof(table->job.card), "%s", reader->job.card);
	table->file = reader->name;
	if (table->matrix.cells) {
		log_add_table(reader->log, table);
		reader->rows++;
	}
	*table = (struct log_table){ 0 };
}

/* A run that has left no table is a source too. */
static void end_job(struct reader *reader)
{
	struct log_table rest = { .file = reader->name,
				  .has_wrong_data = reader->table.has_wrong_data };

	leave_table(reader);
	end_matrix(reader);
	rest.job = reader->job;
	rest.line = rest.job.error_line;
	if (rest.job.error_line || job_was_cut_short(&rest.job, 0)) {
		log_add_table(reader->log, &rest);
		reader->rows++;
	}
	reader->job = (struct log_job){ 0 };
}

/* Any two numbers look like a row of two columns, so there the sizes must go on rising. */
static bool is_stray(const struct reader *reader, const struct log_row *row)
{
	const struct log_table *table = &reader->table;

	return reader->columns.count == 2 && table->count &&
	       row->figure.bytes < table->figures[table->count - 1].bytes;
}

static void add_row(struct reader *reader, struct log_row row)
{
	struct log_table *table = &reader->table;

	row.figure.batch = row.figure.batch ? row.figure.batch : reader->batch;
	/* The size is worked out anew for each row, and may differ in its last digits. */
	if (reader->columns.format->is_running && table->count) {
		if (fabs(log((double)row.figure.bytes / (double)table->figures->bytes)) > 0.02)
			end_table(reader);
		else
			*table->figures = row.figure;
	}
	if (!table->count) {
		table->file = reader->name;
		table->line = reader->line;
	}
	if (row.figure.gbps > reader->fastest.figure.gbps)
		reader->fastest = row;
	table->has_wrong_data |= row.has_wrong_data;
	source_add_figure(table, row.figure);
	job_go_on(&reader->job);
	reader->rows++;
	if (table->count > LOG_FIGURE_LIMIT)
		end_table(reader);
}

static void read_row(struct reader *reader)
{
	const double stated_bytes = number_after(reader, reader->columns.format->bytes);
	struct log_row row;
	const enum row_kind kind =
		columns_read(&reader->columns, &reader->words, stated_bytes, &row);

	reader->table.has_wrong_data |= reader->is_split && row.has_wrong_data;
	reader->is_split = kind == ROW_NONE ? reader->is_split : kind == ROW_SPOILED;
	if (kind == ROW_MEASURED && !is_stray(reader, &row))
		add_row(reader, row);
	else if (kind != ROW_NONE)
		omission_add(kind == ROW_ZERO ? &reader->log->zeros : &reader->log->spoiled,
			     reader->name, reader->line);
}

static void keep_only(struct words *words, bool numbers)
{
	for (size_t i = words->count; i-- > 0;)
		if (isnan(words_number(words, i)) == numbers)
			words_splice(words, i, 1, 0, NULL);
}

/* Its names are a header, and its numbers the only row. */
static void read_inline(struct reader *reader, const char *text)
{
	words_split(&reader->words, text, reader->columns.format->at_commas);
	keep_only(&reader->words, true);
	reader->columns.prefix = 0;
	read_row(reader);
	leave_table(reader);
}

/* A server and its client may both print their titles before either prints its table. */
static void claim_titles(struct reader *reader, size_t format)
{
	const size_t waiting = reader->unclaimed[format];

	memset(reader->unclaimed, 0, sizeof(reader->unclaimed));
	reader->unclaimed[format] = waiting ? waiting - 1 : 0;
	for (size_t i = 0; !waiting && i < TITLE_LIMIT; i++)
		reader->titles[format][i][0] = '\0';
}

static bool read_header(struct reader *reader, const struct log_format *format, const char *line)
{
	const char *key = strstr(line, format->header);
	struct columns columns;

	if (!key || (format->is_titled && !reader->unclaimed[format - log_formats]))
		return false;
	words_split(&reader->words, format->is_inline ? key : line, format->at_commas);
	if (format->is_inline)
		keep_only(&reader->words, false);
	if (!columns_find(&columns, format, &reader->words))
		return false;
	end_table(reader);
	claim_titles(reader, (size_t)(format - log_formats));
	reader->columns = columns;
	if (format->is_inline)
		read_inline(reader, key);
	return true;
}

/* A title can come between a header and its rows. After them, it is that of the next test. */
static void read_titles(struct reader *reader, size_t format, const char *line, size_t length)
{
	const char *const *keys = log_formats[format].titles;

	for (size_t i = 0; i < TITLE_LIMIT && keys[i]; i++) {
		if (!strstr(line, keys[i]))
			continue;
		if (reader->table.count && reader->columns.format == &log_formats[format])
			leave_table(reader);
		for (size_t later = i + 1; later < TITLE_LIMIT; later++)
			reader->titles[format][later][0] = '\0';
		memcpy(reader->titles[format][i], line, length + 1);
		reader->unclaimed[format] += i == 0 || !reader->unclaimed[format];
	}
}

/* False unless the line is part of a matrix. */
static bool read_run(struct reader *reader, const char *line)
{
	if (matrix_go_on(&reader->matrix, line, &reader->words))
		return true;
	end_matrix(reader);
	if (job_starts_at(line) && (reader->table.count || reader->job.error_is_final))
		end_job(reader);
	job_read(&reader->job, line, reader->line, &reader->words);
	if (!matrix_begin(&reader->matrix, line))
		return false;
	leave_table(reader);
	job_go_on(&reader->job);
	reader->matrix.table.line = reader->line;
	return true;
}

/* Docker saves each line in an object. Returns the new length. */
static size_t unwrap(char *line, size_t length)
{
	json_auto_t *object = *line == '{' ? json_loadb(line, length, 0, NULL) : NULL;
	const char *text = json_string_value(json_object_get(object, "log"));

	return text ? (size_t)snprintf(line, length, "%s", text) : length;
}

static void read_line(struct reader *reader, char *line, size_t length)
{
	const bool is_text = !memchr(line, '\0', length);

	length = line_clean(line, unwrap(line, length));
	if (length && is_text && read_run(reader, line))
		return;
	for (size_t i = 0; length >= SHORTEST_HEADER && i < LOG_FORMAT_COUNT; i++) {
		read_titles(reader, i, line, length);
		if (read_header(reader, &log_formats[i], line))
			return;
	}
	if (!length || !reader->columns.format)
		return;

	const char *check = reader->columns.format->check;

	reader->table.has_wrong_data |= check && strstr(line, check) && strstr(line, "FAILED");
	words_split(&reader->words, line, reader->columns.format->at_commas);
	if (columns_end_at(&reader->columns, &reader->words)) {
		leave_table(reader);
		return;
	}
	read_row(reader);
	if (reader->columns.format->is_running && strstr(line, "Final:"))
		end_table(reader);
}

/* A line ends with LF, CR or both. One that is too long for a table is passed over. */
static int read_lines(struct reader *reader, FILE *file, struct error *err)
{
	char line[LINE_LIMIT];
	size_t length = 0;
	int byte = 0;
	struct stat status;
	const bool too_large = fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode) &&
			       (uint64_t)status.st_size > LOG_BYTES_LIMIT;

	for (uint64_t total = 0; byte != EOF; total++) {
		const int before = byte;

		if (too_large || total > LOG_BYTES_LIMIT)
			return fail(err, STATUS_USAGE, "%s is larger than the limit of %s",
				    reader->name, format_size(LOG_BYTES_LIMIT).text);
		byte = getc_unlocked(file);
		if (total < sizeof(reader->start))
			reader->start[total] = (char)byte;
		if (byte != '\n' && byte != '\r' && byte != EOF) {
			if (length < sizeof(line))
				line[length++] = (char)byte;
			continue;
		}
		reader->line += byte != '\n' || before != '\r';
		if (length && length < sizeof(line) && !reader->log->excess.count)
			read_line(reader, line, length);
		length = 0;
	}
	if (ferror(file))
		return fail(err, STATUS_USAGE, "cannot read %s: %s", reader->name, strerror(errno));
	return 0;
}

int log_read(struct log *log, FILE *file, const char *name, unsigned batch, struct error *err)
{
	autofree struct reader *reader = xcalloc(1, sizeof(*reader));

	reader->log = log;
	reader->name = name;
	reader->batch = batch;

	const int result = read_lines(reader, file, err);

	end_job(reader);
	if (result < 0 || reader->rows || log->excess.count)
		return result;
	if (log->spoiled.file == name)
		return fail(err, STATUS_USAGE,
			    "%s, line %zu: no row fits its table's header; each needs all its "
			    "columns, numbers that agree and have a decimal point, and no other "
			    "output in between",
			    name, log->spoiled.line);
	if (log->zeros.file == name)
		return fail(err, STATUS_USAGE,
			    "%s, line %zu: every row has a size or a rate of zero", name,
			    log->zeros.line);
	if (file_check_plain(name, reader->start, sizeof(reader->start), err) < 0)
		return -1;
	return fail(err, STATUS_USAGE,
		    "%s has no table with a header and rows; the formats are those of %s", name,
		    log_tools);
}
