/* The report: all that a run found, as the JSON of gpusol-report(5). */
#pragma once

#include "report/table.h"

#define REPORT_FORMAT 1

enum note_kind {
	NOTE_REMARK,  /* something that the reader of the figures should know */
	NOTE_SUMMARY, /* what the figures mean */
	NOTE_ERROR,   /* why the run, rather than a row, failed */
};

/* Starts a report of this command line, on this host, now. */
json_t *report_new(char *const *argv);

/* The table of that description, which is added if the report does not have it yet. */
json_t *report_table(json_t *report, const struct table *table);

/* Adds an empty table before the others. */
void report_lead_with(json_t *report, const struct table *table);

/* Takes out the tables of those names, and the summary notes. */
void report_forget(json_t *report, const char *const *tables);

/* Marks the other tables as left out of the terminal, and those in neither list as an appendix. */
void report_fold(json_t *report, const char *const *on_screen, const char *const *on_paper);

/* These give NULL for what the report does not have. */
json_t *report_find_table(const json_t *report, const char *name);
json_t *report_rows(const json_t *report, const char *table);
json_t *report_gpu(const json_t *report, double index);
json_t *report_entry(const json_t *report, size_t place); /* in "gpus" */

/* When the run began, in seconds since the epoch. NAN if the report does not say. */
double report_started(const json_t *report);

/* Whether the run failed before it had listed a GPU, as it does without a driver. */
bool report_found_no_gpu(const json_t *report);

/* `gpu` is an entry of the report's "gpus", or NULL. Returns the note, which is added only once. */
json_t *report_note(json_t *report, const json_t *gpu, enum note_kind kind, const char *format, ...)
	PRINTF(4, 5);

/* Adds to a note's text, and to the lines under its heading. `label` may be NULL. */
void note_add_line(json_t *note, const char *label, const char *format, ...) PRINTF(3, 4);

bool note_is(const json_t *note, enum note_kind kind);

/* Whether a row or a note is about that entry of "gpus". */
bool is_about(const json_t *row, const json_t *gpu);
