/* Reading saved reports. Whatever loads is safe to hand to any judge or renderer. */
#pragma once

#include "report/report.h"
#include "report/split.h"

#define REPORT_SIZE_LIMIT SPLIT_SIZE_LIMIT
#define REPORT_GPU_LIMIT 1024
#define REPORT_TABLE_LIMIT 64
#define REPORT_COLUMN_LIMIT 64
/* Of a column's key, which is looked up in every row. */
#define REPORT_KEY_LIMIT 255

struct report_reader {
	/* Borrows the report; json_incref() keeps it. Returns false to have no more. */
	bool (*take)(json_t *report, void *context);
	/* Hears of what is not a report, with its file, line and cause. Reading goes on. */
	void (*complain)(const struct error *flaw, void *context);
	void *context;
};

/*
 * Reads a file, or standard input for "-", one report at a time: see split.h for the forms that
 * it may have. Unless a report is taken, there is a complaint.
 */
void report_load_each(const char *path, const struct report_reader *reader);

/* The same for an open stream. */
void report_read_each(FILE *in, const char *name, const struct report_reader *reader);

/* Reads a file that has one report and nothing else. NULL on failure, with STATUS_USAGE. */
json_t *report_load(const char *path, struct error *err);
