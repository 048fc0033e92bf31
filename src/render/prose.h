/* Sentences about a report, the same in every format that people read. The caller frees them. */
#pragma once

#include "render/sheet.h"
#include "report/report.h"

/* "gpusol 1.0 on node7, driver 580.1, 2026-01-01T00:00:00Z" */
char *prose_origin(const json_t *report);

/* A note, with its GPU if it has one. */
char *prose_note(const json_t *note);

/* That the report is incomplete, and how many rows failed, unless a verdict says that. */
void prose_add_trouble(struct sheets *sheets, const json_t *report);

/*
 * The notes of a kind, the verdict first. What several GPUs share is said once. A folded note,
 * which another stands for, needs `details`.
 */
void prose_add_notes(struct sheets *sheets, const json_t *report, enum note_kind kind, bool details,
		     bool leading);

/* The GPUs and their peaks. Those that are alike share a sheet, except with `details`. */
void prose_add_gpus(struct sheets *sheets, const json_t *report, bool details);
