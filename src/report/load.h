/* Reading a saved report. Whatever loads is safe to hand to any judge or renderer. */
#pragma once

#include "base/units.h"
#include "report/report.h"

#define REPORT_SIZE_LIMIT (128 * MIB)
#define REPORT_GPU_LIMIT 1024
#define REPORT_TABLE_LIMIT 64
#define REPORT_COLUMN_LIMIT 64

/* Reads a file, or standard input for "-". NULL on failure, with STATUS_USAGE. */
json_t *report_load(const char *path, struct error *err);
