/* Whole files, in and out. Failures are STATUS_USAGE and name the file. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/units.h"

/* What a file holds, followed by a NUL. */
struct contents {
	char *data;
	size_t size;
};

void contents_free(struct contents *contents);

/* Fails, with the remedy, if a file that starts so is compressed or in UTF-16. */
int file_check_plain(const char *name, const char *start, size_t size, struct error *err);

/* Reads at most `limit` bytes. "-" is standard input. */
int file_read(const char *path, size_t limit, struct contents *contents, struct error *err);

/* The same for text, which comes as UTF-8 without a byte-order mark. */
int file_read_text(const char *path, size_t limit, struct contents *contents, struct error *err);

/*
 * Appends the files that a path stands for: those of a directory that match the shell pattern, in
 * either case, or else the path itself. Returns how many entries do not match. Hidden ones are
 * neither appended nor counted.
 */
size_t file_list(const char *path, const char *pattern, struct list *files);

/*
 * Replaces a file atomically, so that a failure leaves the older one as it was. A symbolic link
 * is followed. A device or a pipe is written to, and stays what it is.
 */
int file_save(const char *path, const struct contents *contents, struct error *err);

/* Fails if file_save() plainly would, so that nobody waits for a result that cannot be kept. */
int file_check_writable(const char *path, struct error *err);

/* Whether file_save() would write into it and not replace it: a device, a pipe or our own output.
 */
bool file_is_stream(const char *path);

/* Whether both paths lead to one file, by any link. It need not exist yet. */
bool file_is_same(const char *one, const char *other);

/* Whether `output` is the regular file that file_read() would find at `input`, by any link. */
bool file_overwrites(const char *output, const char *input);
