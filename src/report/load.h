/* Reading saved reports. Whatever loads is safe to hand to any judge or renderer. */
#pragma once

#include "report/report.h"

#define REPORT_GPU_LIMIT 1024
#define REPORT_TABLE_LIMIT 64
#define REPORT_COLUMN_LIMIT 64
/* Of a column's key, which is looked up in every row. */
#define REPORT_KEY_LIMIT 255

struct report_reader {
	bool parallel; /* several threads parse ahead; the hooks still run in order, on the caller's
			*/
	/* The report lasts until this returns. Returns false to have no more of the file. */
	bool (*take)(json_t *report, const char *file, void *context);
	/* Hears of what is not a report, with its file, line and cause. Reading goes on. */
	void (*complain)(const struct error *flaw, void *context);
	void *context;
};

/*
 * Reads files, or standard input for "-", one report at a time: see split.h for the forms that
 * each may have. A file without a report gets one complaint. Other text among reports, such as
 * a prompt, gets none, but a note on standard error.
 */
void report_load_each(const char *const *paths, size_t count, const struct report_reader *reader);

/* Reads a file that has one report and no flaw. NULL on failure, with STATUS_USAGE. */
json_t *report_load(const char *path, struct error *err);
