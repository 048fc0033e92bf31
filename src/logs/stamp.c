#include "logs/stamp.h"

#include <ctype.h>
#include <math.h>
#include <time.h>

#include "base/alloc.h"

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyz "
/* A priority is 8 times the facility plus the level, and the kernel's facility is 0. */
#define LEVELS 8

static struct short_text wall_time(time_t seconds)
{
	struct short_text time = { "" };
	struct tm utc;

	if (gmtime_r(&seconds, &utc))
		strftime(time.text, sizeof(time.text), "%Y-%m-%dT%H:%M:%SZ", &utc);
	return time;
}

/* Passes over the start of the text if it is made of those characters, and ends with `last`. */
static bool skip(const char **text, const char *characters, char last)
{
	size_t length = strspn(*text, characters);

	if (!length || (*text)[length] != last)
		return false;
	*text += length + 1;
	*text += strspn(*text, " ");
	return true;
}

/* The first time in a line stands. Syslog repeats the kernel's after its own. */
static void set_uptime(struct stamp *stamp, double seconds, double booted)
{
	if (!*stamp->time.text && seconds < 1e10)
		stamp->time = isnan(booted) ? short_text("%.1f s after boot", seconds)
					    : wall_time((time_t)(booted + seconds));
	stamp->author = FROM_KERNEL;
}

/* "3,1021,5140900,-;" of /dev/kmsg: priority, sequence, microseconds and flags. */
static void read_record(struct stamp *stamp, double booted)
{
	const char *at = stamp->text;

	for (int i = 0; i < 2; i++)
		if (!skip(&at, DIGITS, ','))
			return;

	double microseconds = strtod(at, NULL);

	if (!skip(&at, DIGITS, ',') || !strchr(at, ';'))
		return;
	set_uptime(stamp, microseconds / 1e6, booted);
	stamp->text = strchr(at, ';') + 1;
}

/* "[ 5140.900000]" */
static void read_uptime(struct stamp *stamp, double booted)
{
	const char *at = stamp->text;

	if (!skip(&at, "[ " DIGITS, '.') || *stamp->text != '[' || !skip(&at, DIGITS, ']'))
		return;
	set_uptime(stamp, strtod(stamp->text + 1, NULL), booted);
	stamp->text = at;
}

/* A date without its year or its zone is kept as it is written. Only dmesg's has a comma. */
static void read_date(struct stamp *stamp)
{
	static const char *const formats[] = { "[%a %b %d %T %Y", "%Y-%m-%dT%T", "%b %d %T" };
	const char *start = stamp->text + (*stamp->text == '[');
	const char *end = NULL;
	struct tm date = { 0 };

	for (size_t i = 0; !end && i < ARRAY_SIZE(formats); i++)
		end = strptime(stamp->text, formats[i], &date);
	if (!end)
		return;
	stamp->author = *end == ']' || *end == ',' ? FROM_KERNEL : FROM_PROGRAM;
	stamp->time = short_text("%.*s", (int)(end - start), start);
	end += strspn(end, ".," DIGITS);
	if (isdigit((unsigned char)*start) && *end != ' ' && strptime(end, "%z", &date)) {
		long east = date.tm_gmtoff;

		stamp->time = wall_time(timegm(&date) - east);
	}
	end += strcspn(end, " ");
	stamp->text = end + strspn(end, " ");
}

/* "node7 kernel: " or "node7 sshd[812]: " */
static void read_tag(struct stamp *stamp)
{
	const char *end = strstr(stamp->text, ": ");
	size_t length = end ? (size_t)(end - stamp->text) : 0;

	if (length >= 6 && !strncmp(end - 6, "kernel", 6) && (length == 6 || end[-7] == ' ')) {
		stamp->author = *stamp->time.text ? FROM_KERNEL : FROM_ANYONE;
		stamp->text = end + strspn(end, ": ");
	} else if (length >= 2 && end[-1] == ']' && isdigit((unsigned char)end[-2])) {
		stamp->author = FROM_PROGRAM;
	}
}

struct stamp stamp_read(const char *line, double booted)
{
	struct stamp stamp = { .text = line };
	const char *level = line;
	bool foreign = false;

	read_record(&stamp, booted);
	/* dmesg -r starts with "<3>", and dmesg -x with "kern  :err   : ". */
	if (stamp.text != line || (*line == '<' && skip(&stamp.text, "<" DIGITS, '>'))) {
		foreign = strtol(line + (*line == '<'), NULL, 10) >= LEVELS;
	} else if (skip(&level, LETTERS DIGITS, ':') && skip(&level, LETTERS, ':')) {
		foreign = strncmp(line, "kern ", 5) != 0;
		stamp.text = level;
	}
	read_uptime(&stamp, booted);
	if (!*stamp.time.text)
		read_date(&stamp);
	read_tag(&stamp);
	foreign |= stamp.author == FROM_PROGRAM;
	read_uptime(&stamp, booted);
	/* Some kernels name the thread or the CPU: "[  T812]". */
	skip(&stamp.text, "[ TC" DIGITS, ']');
	stamp.author = foreign ? FROM_PROGRAM : stamp.author;
	return stamp;
}
