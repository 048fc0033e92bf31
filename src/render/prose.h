/* Sentences about a report, the same in every format that people read. The caller frees them. */
#pragma once

#include <stdio.h>

#include "report/report.h"

/* "gpusol 1.0 on node7, driver 580.1, 2026-01-01T00:00:00Z" */
char *prose_origin(const json_t *report);

/* "GPU 0: NVIDIA H200 (0000:45:00.0)" */
char *prose_gpu(const json_t *gpu);

/* The peak and its inputs, or why there is none. */
char *prose_peak(const json_t *gpu);

/* Where the GPU's worker ran. NULL if there was none. */
char *prose_binding(const json_t *gpu);

/* A note, with its GPU if it has one. */
char *prose_note(const json_t *note);

/* A new list of the notes of a kind, where what several GPUs share is said once: "GPUs 0, 2: ...".
 */
json_t *prose_notes(const json_t *report, enum note_kind kind);

/* Cuts "Repeat: gpusol ..." off a note, to be printed in one piece. NULL if it has none. */
char *prose_cut_command(char *note);

/* Like strsep(): cuts off the words that fit in `width` bytes, and at least one. */
char *prose_next_line(char **rest, size_t width);

/* Prints text made printable, broken at spaces, with `indent` spaces before each line. */
void prose_print(FILE *out, int indent, const char *text);
