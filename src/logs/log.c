#include "logs/log.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"

/* A repeated size counts as the same result within this factor. */
#define SAME_RATE 1.1

void omission_add(struct omission *omission, const char *file, size_t line)
{
	omission->count++;
	if (!omission->file) {
		omission->file = file;
		omission->line = line;
	}
}

int figure_compare(const void *left, const void *right)
{
	const struct figure *a = left;
	const struct figure *b = right;

	if (a->batch != b->batch)
		return a->batch < b->batch ? -1 : 1;
	return (a->bytes > b->bytes) - (a->bytes < b->bytes);
}

/* Where the figure's batch and size are in the source, or would be. */
static size_t position(const struct log_table *source, const struct figure *figure, bool *found)
{
	size_t low = 0;

	*found = false;
	for (size_t high = source->count; low < high;) {
		const size_t middle = (low + high) / 2;
		const int order = figure_compare(&source->figures[middle], figure);

		*found |= order == 0;
		if (order < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void source_add_figure(struct log_table *source, struct figure figure)
{
	bool found;
	const size_t at = position(source, &figure, &found);

	if (found) {
		double *gbps = &source->figures[at].gbps;

		source->varies |= fmax(*gbps, figure.gbps) > SAME_RATE * fmin(*gbps, figure.gbps);
		*gbps = fmin(*gbps, figure.gbps);
		return;
	}
	source->figures = array_grow(source->figures, source->count, sizeof(figure));
	memmove(source->figures + at + 1, source->figures + at,
		(source->count++ - at) * sizeof(figure));
	source->figures[at] = figure;
}

static bool is_same_test(const struct log_table *a, const struct log_table *b)
{
	return a->format == b->format && a->unit == b->unit && a->tool == b->tool &&
	       a->links == b->links && a->is_gathered == b->is_gathered && a->count &&
	       a->has_wrong_data == b->has_wrong_data && fabs(a->traffic / b->traffic - 1) < 0.02 &&
	       !strcmp(a->detail, b->detail) && a->job.ranks == b->job.ranks &&
	       !a->job.error_line == !b->job.error_line && a->job.has_ended == b->job.has_ended;
}

static bool includes(const struct log_table *whole, const struct log_table *part)
{
	for (size_t i = 0; i < part->count; i++) {
		bool found;
		const size_t at = position(whole, &part->figures[i], &found);

		if (!found || whole->figures[at].gbps != part->figures[i].gbps)
			return false;
	}
	return whole->varies || !part->varies;
}

void log_add_table(struct log *log, struct log_table *table)
{
	struct log_table *home = NULL;

	for (size_t i = 0; table->count && i < log->count; i++) {
		bool found;

		if (!is_same_test(&log->sources[i], table))
			continue;
		if (includes(&log->sources[i], table)) {
			omission_add(&log->repeats, table->file, table->line);
			return;
		}
		position(&log->sources[i], table->figures, &found);
		if (table->is_gathered && !found && !home)
			home = &log->sources[i];
	}
	if ((!home && log->count >= LOG_TABLE_LIMIT) ||
	    log->figures + table->count > LOG_FIGURE_LIMIT) {
		omission_add(&log->excess, table->file, table->line);
		return;
	}
	log->figures += table->count;
	if (home) {
		source_add_figure(home, *table->figures);
		home->varies |= table->varies;
	} else {
		array_append(log->sources, log->count, *table);
		table->figures = NULL;
	}
}

void log_add_typed(struct log *log, const struct figure *figures, size_t count)
{
	struct log_table typed = { .traffic = 1, .links = 1 };

	for (size_t i = 0; i < count; i++)
		array_append(typed.figures, typed.count, figures[i]);
	array_append(log->sources, log->count, typed);
}

void log_add_dead(struct log *log, const char *file)
{
	log_add_table(log, &(struct log_table){ .file = file });
}

void log_free(struct log *log)
{
	for (size_t i = 0; i < log->count; i++)
		free(log->sources[i].figures);
	free(log->sources);
	*log = (struct log){ 0 };
}
