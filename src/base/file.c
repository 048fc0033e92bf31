#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <iconv.h>
#include <libgen.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define LINK_LIMIT 40

void contents_free(struct contents *contents)
{
	free(contents->data);
	*contents = (struct contents){ 0 };
}

int file_check_plain(const char *name, const char *start, size_t size, struct error *err)
{
	static const struct {
		const char *magic;
		const char *kind;
		const char *filter;
	} packings[] = {
		{ "\x1f\x8b", "compressed with gzip", "zcat" },
		{ "\3757zXZ", "compressed with xz", "xzcat" },
		{ "\x28\xb5\x2f\xfd", "compressed with zstd", "zstdcat" },
		{ "BZh91AY", "compressed with bzip2", "bzcat" },
		{ "PK\3\4", "a zip archive", "funzip" },
		{ "\xff\xfe", "in UTF-16, not UTF-8", "'iconv -f UTF-16 -t UTF-8'" },
		{ "\xfe\xff", "in UTF-16, not UTF-8", "'iconv -f UTF-16 -t UTF-8'" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(packings); i++) {
		size_t length = strlen(packings[i].magic);

		if (size >= length && !memcmp(start, packings[i].magic, length))
			return fail(err, STATUS_USAGE, "%s is %s: pipe it through %s first", name,
				    packings[i].kind, packings[i].filter);
	}
	return 0;
}

/* Stops at the end, or as soon as there is more than `limit`. */
static int read_all(int fd, size_t limit, struct contents *contents)
{
	size_t capacity = 0;
	ssize_t got;

	do {
		if (contents->size == capacity) {
			capacity = capacity ? 2 * capacity : 64 * KIB;
			capacity = capacity > limit ? limit + 1 : capacity;
			contents->data = allocated(realloc(contents->data, capacity + 1));
		}
		got = read(fd, contents->data + contents->size, capacity - contents->size);
		if (got < 0)
			return -1;
		contents->size += (size_t)got;
	} while (got > 0 && contents->size <= limit);
	contents->data[contents->size] = '\0';
	return 0;
}

int file_read(const char *path, size_t limit, struct contents *contents, struct error *err)
{
	int fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);

	*contents = (struct contents){ 0 };
	if (fd < 0)
		return fail(err, STATUS_USAGE, "cannot read %s: %s", path, strerror(errno));

	int cause = read_all(fd, limit, contents) < 0 ? errno : 0;

	close(fd);
	if (cause)
		return fail(err, STATUS_USAGE, "cannot read %s: %s", path, strerror(cause));
	if (contents->size > limit)
		return fail(err, STATUS_USAGE, "%s is larger than the limit of %s", path,
			    format_size(limit).text);
	return 0;
}

/* Windows saves text so. What is not valid stays as it is. */
static void convert_utf16(struct contents *contents)
{
	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	struct contents from = *contents;
	scoped(contents_free) struct contents other = { xcalloc(2 * from.size + 1, 1), 0 };
	size_t room = 2 * from.size;
	char *to = other.data;

	if (iconv(converter, &from.data, &from.size, &to, &room) != (size_t)-1) {
		from = (struct contents){ other.data, (size_t)(to - other.data) };
		other = *contents;
		*contents = from;
	}
	iconv_close(converter);
}

int file_read_text(const char *path, size_t limit, struct contents *contents, struct error *err)
{
	const size_t mark = strlen(BYTE_ORDER_MARK);

	if (file_read(path, limit, contents, err) < 0)
		return -1;
	if (!strncmp(contents->data, "\xff\xfe", 2) || !strncmp(contents->data, "\xfe\xff", 2))
		convert_utf16(contents);
	if (file_check_plain(path, contents->data, contents->size, err) < 0)
		return -1;
	if (strlen(contents->data) != contents->size)
		return fail(err, STATUS_USAGE, "%s is not text in UTF-8: it has NUL bytes", path);
	if (!strncmp(contents->data, BYTE_ORDER_MARK, mark)) {
		contents->size -= mark;
		memmove(contents->data, contents->data + mark, contents->size + 1);
	}
	return 0;
}

static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

size_t file_list(const char *path, const char *pattern, struct list *files)
{
	autofree struct dirent **entries = NULL;
	int count = strcmp(path, "-") ? scandir(path, &entries, is_visible, versionsort) : -1;
	size_t others = 0;

	if (count < 0)
		list_add(files, path);
	for (int i = 0; i < count; i++) {
		autofree struct dirent *entry = entries[i];
		autofree char *file = xasprintf(
			"%s%s%s", path, path[strlen(path) - 1] == '/' ? "" : "/", entry->d_name);

		if (fnmatch(pattern, entry->d_name, FNM_CASEFOLD) == 0)
			list_add(files, file);
		else
			others++;
	}
	return others;
}

static int write_all(int fd, const struct contents *contents)
{
	for (size_t done = 0; done < contents->size;) {
		ssize_t wrote = write(fd, contents->data + done, contents->size - done);

		if (wrote < 0)
			return -1;
		done += (size_t)wrote;
	}
	return 0;
}

/* Closes `fd` after work that returned `result`, and keeps the errno of the first failure. */
static int close_after(int fd, int result)
{
	int cause = errno;

	if (close(fd) < 0 && result == 0)
		return -1;
	errno = cause;
	return result;
}

/* Where a chain of symbolic links ends. Unlike realpath(), the end need not exist. */
static char *link_target(const char *path)
{
	char *current = xstrdup(path);

	for (int i = 0; i < LINK_LIMIT; i++) {
		char target[PATH_MAX] = "";

		if (readlink(current, target, sizeof(target) - 1) < 0)
			break;

		autofree char *link = current;

		current = target[0] == '/' ? xstrdup(target)
					   : xasprintf("%s/%s", dirname(link), target);
	}
	return current;
}

static char *directory_of(const char *path)
{
	autofree char *copy = xstrdup(path);

	return xstrdup(dirname(copy));
}

static bool same_inode(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Our own output stream, if that is what `file` is: replacing it would lose what it holds. */
static int standard_stream(const struct stat *file)
{
	struct stat stream;

	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
		if (fstat(fd, &stream) == 0 && same_inode(&stream, file))
			return fd;
	return -1;
}

static mode_t new_file_mode(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return 0666 & ~mask;
}

/* So that a new name outlasts a loss of power. Not every directory allows it. */
static void sync_directory(const char *path)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0)
		return;
	fsync(fd);
	close(fd);
}

static int replace(const char *path, mode_t mode, const struct contents *contents)
{
	autofree char *target = link_target(path);
	autofree char *directory = directory_of(target);
	autofree char *temporary = xasprintf("%s/.gpusol-XXXXXX", directory);
	int fd = mkostemp(temporary, O_CLOEXEC);

	if (fd < 0)
		return -1;

	bool written = fchmod(fd, mode) == 0 && write_all(fd, contents) == 0 && fsync(fd) == 0;

	if (close_after(fd, written ? 0 : -1) == 0 && rename(temporary, target) == 0) {
		sync_directory(directory);
		return 0;
	}

	int cause = errno;

	unlink(temporary);
	errno = cause;
	return -1;
}

static int save(const char *path, const struct contents *contents)
{
	struct stat file;

	if (stat(path, &file) < 0)
		return errno == ENOENT ? replace(path, new_file_mode(), contents) : -1;

	int fd = standard_stream(&file);

	if (fd >= 0)
		return write_all(fd, contents);
	if (S_ISREG(file.st_mode))
		return replace(path, file.st_mode & 0777, contents);
	fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	return fd < 0 ? -1 : close_after(fd, write_all(fd, contents));
}

int file_save(const char *path, const struct contents *contents, struct error *err)
{
	if (save(path, contents) < 0)
		return fail(err, STATUS_USAGE, "cannot write %s: %s", path, strerror(errno));
	return 0;
}

static int refusal(const char *path, int mode)
{
	return access(path, mode) < 0 ? errno : 0;
}

/* The errno that saving would meet, or 0. */
static int obstacle(const char *path)
{
	autofree char *target = link_target(path);
	autofree char *directory = directory_of(target);
	struct stat file;

	if (stat(path, &file) < 0) {
		bool creatable = errno == ENOENT && *path && path[strlen(path) - 1] != '/';

		return creatable ? refusal(directory, W_OK | X_OK) : errno;
	}
	if (S_ISDIR(file.st_mode))
		return EISDIR;
	if (standard_stream(&file) >= 0)
		return 0;

	int cause = refusal(path, W_OK);

	return cause || !S_ISREG(file.st_mode) ? cause : refusal(directory, W_OK | X_OK);
}

int file_check_writable(const char *path, struct error *err)
{
	int cause = obstacle(path);

	if (cause)
		return fail(err, STATUS_USAGE, "cannot write %s: %s", path, strerror(cause));
	return 0;
}

bool file_is_stream(const char *path)
{
	struct stat file;

	return stat(path, &file) == 0 && (!S_ISREG(file.st_mode) || standard_stream(&file) >= 0);
}

/* One spelling for all the paths to a file. */
static char *resolved(const char *path)
{
	autofree char *target = link_target(path);
	autofree char *directory = directory_of(target);
	autofree char *real = realpath(directory, NULL);

	return xasprintf("%s/%s", real ? real : directory, basename(target));
}

bool file_is_same(const char *one, const char *other)
{
	struct stat first, second;

	if (stat(one, &first) == 0 && stat(other, &second) == 0)
		return same_inode(&first, &second);

	autofree char *a = resolved(one);
	autofree char *b = resolved(other);

	return !strcmp(a, b);
}

bool file_overwrites(const char *output, const char *input)
{
	struct stat out, in;

	return stat(output, &out) == 0 && S_ISREG(out.st_mode) &&
	       (strcmp(input, "-") ? stat(input, &in) : fstat(STDIN_FILENO, &in)) == 0 &&
	       same_inode(&out, &in);
}
