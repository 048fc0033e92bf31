#include "base/hostlist.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"

#define NAME_BYTES 255
#define DIGITS "0123456789"
#define MOST_DIGITS 9
#define SEPARATORS " \t\r\f\v,;\""

bool hostlist_allows(const char *name)
{
	for (const char *c = name; *c; c++)
		if (!isalnum((unsigned char)*c) && (c == name || !strchr("-_.", *c)))
			return false;
	return *name && strlen(name) <= NAME_BYTES && strcasecmp(name, "ALL") != 0;
}

struct name_range {
	unsigned long first;
	unsigned long last;
	int width;
};

/* Returns where "7" or "07-12" ends, or NULL if the text starts with neither. */
static const char *read_range(const char *text, struct name_range *range)
{
	size_t digits = strspn(text, DIGITS);

	range->width = (int)digits;
	range->first = range->last = strtoul(text, NULL, 10);
	if (digits && digits <= MOST_DIGITS && text[digits] == '-') {
		text += digits + 1;
		digits = strspn(text, DIGITS);
		range->last = strtoul(text, NULL, 10);
	}
	return digits && digits <= MOST_DIGITS && range->first <= range->last ? text + digits
									      : NULL;
}

static int add_name(const char *name, struct list *names, struct error *err)
{
	if (!hostlist_allows(name))
		return fail(err, STATUS_USAGE, "is not a host name or a list such as node[01-16]");
	if (names->count == HOSTLIST_LIMIT)
		return fail(err, STATUS_USAGE, "makes more than the limit of %d hosts",
			    HOSTLIST_LIMIT);
	array_append(names->items, names->count, xstrdup(name));
	return 0;
}

/* Appends `head` followed by each text that `rest` stands for. */
/* NOLINTNEXTLINE(misc-no-recursion): the length of a name bounds it */
static int expand(const char *head, const char *rest, struct list *names, struct error *err)
{
	const char *open = strchr(rest, '[');
	const char *close = open ? strchr(open, ']') : NULL;
	struct name_range range;

	if (!close || strlen(head) > NAME_BYTES) {
		autofree char *name = xasprintf("%s%s", head, rest);

		return add_name(name, names, err);
	}
	for (const char *at = open; at != close;) {
		at = read_range(at + 1 + strspn(at + 1, " "), &range);
		if (!at || (*at != ',' && at != close))
			return fail(err, STATUS_USAGE, "needs rising numbers in its brackets");
		for (unsigned long number = range.first; number <= range.last; number++) {
			autofree char *longer = xasprintf("%s%.*s%0*lu", head, (int)(open - rest),
							  rest, range.width, number);

			if (expand(longer, close + 1, names, err) < 0)
				return -1;
		}
	}
	return 0;
}

static size_t entry_length(const char *text)
{
	bool in_brackets = false;
	size_t length = 0;

	for (; text[length] && (in_brackets || !strchr(SEPARATORS, text[length])); length++)
		in_brackets = text[length] == '[' || (in_brackets && text[length] != ']');
	return length;
}

static int read_line(char *line, struct list *names, struct error *err)
{
	*strchrnul(line, '#') = '\0';
	while (*(line += strspn(line, SEPARATORS))) {
		autofree char *entry = allocated(strndup(line, entry_length(line)));
		struct error flaw = { 0 };

		if (expand("", entry, names, &flaw) < 0)
			return fail(err, STATUS_USAGE, "'%.100s' %s", entry, flaw.text);
		line += strlen(entry);
	}
	return 0;
}

int hostlist_expand(const char *text, struct list *names, struct error *err)
{
	autofree char *line = xstrdup(text);

	return read_line(line, names, err);
}

int hostlist_read(const char *path, struct list *names, struct error *err)
{
	scoped(contents_free) struct contents file = { 0 };
	struct error flaw = { 0 };
	size_t before = names->count;

	if (file_read_text(path, HOSTLIST_FILE_LIMIT, &file, err) < 0)
		return -1;

	char *rest = file.data;

	for (size_t line = 1; rest; line++)
		if (read_line(strsep(&rest, "\n"), names, &flaw) < 0)
			return fail(err, STATUS_USAGE, "%s:%zu: %s", path, line, flaw.text);
	return names->count > before ? 0 : fail(err, STATUS_USAGE, "%s names no host", path);
}

/* The length of the name without the number that it ends in. */
static size_t stem_length(const char *name)
{
	size_t whole = strlen(name);
	size_t length = whole;

	while (length && isdigit((unsigned char)name[length - 1]))
		length--;
	return length && whole - length <= MOST_DIGITS ? length : whole;
}

static bool share_stem(const char *a, const char *b)
{
	size_t stem = stem_length(a);

	return a[stem] && stem_length(b) == stem && b[stem] && !strncmp(a, b, stem);
}

/* Whether a range that starts with the digits `first` has `digits` so many steps on. */
static bool is_in_step(const char *first, size_t steps, const char *digits)
{
	char expected[32];

	snprintf(expected, sizeof(expected), "%0*lu", (int)strlen(first),
		 strtoul(first, NULL, 10) + steps);
	return !strcmp(expected, digits);
}

static void write_ranges(FILE *out, const char *const *names, size_t count)
{
	size_t stem = stem_length(names[0]);

	fprintf(out, "%.*s", (int)stem, names[0]);
	for (size_t i = 0, next; i < count; i = next) {
		next = i + 1;
		while (next < count && is_in_step(names[i] + stem, next - i, names[next] + stem))
			next++;
		fprintf(out, "%c%s", i ? ',' : '[', names[i] + stem);
		if (next > i + 1)
			fprintf(out, "-%s", names[next - 1] + stem);
	}
	fputc(']', out);
}

static int compare_names(const void *a, const void *b)
{
	return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

char *hostlist_write(const char *const *names, size_t count)
{
	autofree const char **sorted = xcalloc(count, sizeof(*sorted));
	size_t distinct = 0;
	char *text = NULL;
	size_t size;
	FILE *out = allocated(open_memstream(&text, &size));

	for (size_t i = 0; i < count; i++)
		sorted[i] = names[i];
	qsort(sorted, count, sizeof(*sorted), compare_names);
	for (size_t i = 0; i < count; i++)
		if (!distinct || strcmp(sorted[distinct - 1], sorted[i]) != 0)
			sorted[distinct++] = sorted[i];
	for (size_t i = 0, next; i < distinct; i = next) {
		next = i + 1;
		while (next < distinct && share_stem(sorted[i], sorted[next]))
			next++;
		fputs(i ? "," : "", out);
		if (next > i + 1)
			write_ranges(out, sorted + i, next - i);
		else
			fputs(sorted[i], out);
	}
	fclose(out);
	return allocated(text);
}
