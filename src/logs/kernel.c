#include "logs/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "logs/stamp.h"
#include "topo/pci.h"

#define HEX "0123456789abcdefABCDEF"
#define LINE_BYTES 1024
#define MESSAGE_BYTES 200
/* /dev/kmsg gives a whole record or nothing. */
#define READ_BYTES (64 * KIB)
/* What has no line of the kernel's by then is no log, and may have no end. */
#define PATIENCE_BYTES (16 * MIB)

/* The first mark that a line has says what it is. One without an event leads in a later line. */
static const struct line_mark {
	const char *text;
	const char *event;
	bool numbered;
	bool follows; /* it may have left its address or its severity in the line that led in */
} marks[] = {
	{ "NVRM: Xid (", .event = "xid", .numbered = true },
	{ "SXid (", .event = "sxid", .numbered = true },
	{ "fallen off the bus", .event = "off-bus", .follows = true },
	{ "NVRM: The NVIDIA GPU ", .event = NULL },
	{ "PCIe Bus Error: severity=", .event = "aer" },
	/* Where the firmware handles PCIe errors, and not the kernel. */
	{ "[Hardware Error]:   device_id: ", .event = "aer", .follows = true },
	{ "[Hardware Error]:  Error ", .event = NULL },
};

static const struct {
	const char *name;
	const char *const *words;
} severities[] = {
	{ "non-fatal", KEYS(" Nonfatal ", ", Non-fatal", "(Non-Fatal)", "type: recoverable") },
	{ "fatal", KEYS(" Fatal ", ", Fatal", "(Fatal)", "type: fatal", "NVLink: fatal") },
	{ "corrected", KEYS("severity=Correct", "type: corrected") },
};

struct sighting {
	struct short_text pci;
	struct short_text time;
	const char *severity;
};

struct kernel_reader {
	struct kernel_log *log;
	const char *name;
	double booted;   /* NAN unless this is the running kernel's own */
	bool recognised; /* some line was the kernel's */
	bool after_command_line;
	bool reversed;
	json_t *kinds; /* how many distinct events each has */
	struct sighting lead;
	bool in_escape;
	size_t length;
	char line[LINE_BYTES];
};

void kernel_log_free(struct kernel_log *log)
{
	json_decref(log->events);
	*log = (struct kernel_log){ 0 };
}

static bool starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

/* The first that has its domain. An Xid's lacks the function. */
static struct short_text find_address(const char *text)
{
	for (; *(text += strcspn(text, HEX)); text += strspn(text, HEX)) {
		struct pci_address address;
		size_t length = strspn(text, HEX ":.");

		while (strchr(":.", text[length - 1]))
			length--;
		if (strspn(text, HEX) >= 4 &&
		    pci_parse(short_text("%.*s", (int)length, text).text, &address))
			return pci_format(address);
	}
	return (struct short_text){ "" };
}

static const char *find_severity(const char *text)
{
	array_each(severity, severities, ARRAY_SIZE(severities))
		for (const char *const *word = severity->words; *word; word++)
			if (strstr(text, *word))
				return severity->name;
	return "";
}

/* 0 if it has none, or only gives details of the SXid before it. */
static unsigned long find_code(const char *text)
{
	const char *number = strstr(text, "): ");
	char *rest = NULL;
	unsigned long code = number ? strtoul(number + 3, &rest, 10) : 0;

	return !code || code > UINT32_MAX || starts_with(rest, ", Severity ") ||
			       starts_with(rest, ", Data {")
		       ? 0
		       : code;
}

static void put_message(json_t *row, const char *text)
{
	autofree char *message = text_printable(text);
	size_t length = strnlen(message, MESSAGE_BYTES);

	/* Not within a character of UTF-8. */
	while ((message[length] & 0xc0) == 0x80)
		length--;
	put_textf(row, "message", "%.*s", (int)length, message);
}

static void count_event(struct kernel_reader *reader, const char *event, unsigned long code,
			const struct sighting *seen, const char *text)
{
	static const char repeated[] = "message repeated "; /* by syslog */
	autofree char *key = xasprintf("%s %s %lu %s", event, seen->pci.text, code, seen->severity);
	json_t *row = get(reader->log->events, key);
	uint32_t times = starts_with(text, repeated)
				 ? (uint32_t)strtoul(text + strlen(repeated), NULL, 10)
				 : 1;

	if (!row && get_integer(reader->kinds, event) == KERNEL_EVENT_LIMIT) {
		reader->log->dropped++;
		return;
	}
	if (!row) {
		put_integer(reader->kinds, event, get_integer(reader->kinds, event) + 1);
		put(reader->log->events, key, row = json_object());
		put_text(row, "event", event);
		put_text(row, "pci", seen->pci.text);
		put_count(row, "code", code);
		put_text(row, "severity", seen->severity);
		put_text(row, "first", seen->time.text);
		put_message(row, text);
	}
	put_integer(row, "count", get_integer(row, "count") + (times ? times : 1));
	put_text(row, "last", seen->time.text);
}

static void take_marked(struct kernel_reader *reader, const struct line_mark *mark,
			const struct stamp *stamp)
{
	const char *from_mark = strstr(reader->line, mark->text);
	struct sighting seen = { .pci = find_address(stamp->text),
				 .time = stamp->time,
				 .severity = find_severity(from_mark) };
	unsigned long code = mark->numbered ? find_code(from_mark) : 0;

	if (!mark->event) {
		reader->lead = seen;
		return;
	}
	if (mark->follows) {
		seen.pci = *seen.pci.text ? seen.pci : reader->lead.pci;
		seen.time = *seen.time.text ? seen.time : reader->lead.time;
		seen.severity = reader->lead.severity ? reader->lead.severity : "";
		reader->lead = (struct sighting){ 0 };
	}
	if (!*seen.pci.text || (mark->numbered && !code))
		return;
	reader->recognised = true;
	count_event(reader, mark->event, code, &seen, stamp->text + strspn(stamp->text, " "));
}

static void begin_boot(struct kernel_reader *reader, bool wrapped)
{
	json_object_clear(reader->kinds);
	json_object_clear(reader->log->events);
	reader->log->dropped = 0;
	reader->log->wrapped = wrapped;
	reader->lead = (struct sighting){ 0 };
}

static void take_line(struct kernel_reader *reader)
{
	const char *line = reader->line + (starts_with(reader->line, "\xef\xbb\xbf") ? 3 : 0);
	const bool after_command_line = reader->after_command_line;
	const struct line_mark *mark = marks;

	reader->after_command_line = strstr(line, "Command line: ");
	if (starts_with(line, "-- Boot ") || starts_with(line, "-- Reboot "))
		begin_boot(reader, true);
	while (mark < marks + ARRAY_SIZE(marks) && !strstr(line, mark->text))
		mark++;

	const bool marked = mark < marks + ARRAY_SIZE(marks);

	/* Reading the stamp is what takes the time. */
	if (!marked && reader->recognised && !strstr(line, "Linux version "))
		return;

	const struct stamp stamp = stamp_read(line, reader->booted);

	if (stamp.author == FROM_PROGRAM)
		return;
	reader->recognised |= stamp.author == FROM_KERNEL;
	if (starts_with(stamp.text, "Linux version ")) {
		reader->recognised = true;
		reader->reversed |= after_command_line;
		begin_boot(reader, false);
	} else if (marked) {
		take_marked(reader, mark, &stamp);
	}
}

/* A crash leaves NULs where a line was cut short. Colours and the end of a long line are dropped.
 */
static void take_byte(struct kernel_reader *reader, char byte)
{
	if (byte == '\n' || byte == '\r' || !byte) {
		reader->line[reader->length] = '\0';
		if (reader->length)
			take_line(reader);
		reader->length = 0;
		reader->in_escape = false;
	} else if (byte == '\033' || reader->in_escape) {
		reader->in_escape = byte < '@' || byte == '[';
	} else if (reader->length < LINE_BYTES - 1) {
		reader->line[reader->length++] = byte;
	}
}

static int check_text(const char *name, const char *start, size_t size, struct error *err)
{
	if (file_check_plain(name, start, size, err) < 0)
		return -1;
	for (size_t i = 0; i < size && i < LINE_BYTES; i++)
		if (start[i] >= '\1' && start[i] <= '\6')
			return fail(err, STATUS_USAGE, "%s is binary, not the text of a log", name);
	return 0;
}

static int read_to_end(struct kernel_reader *reader, int fd, struct error *err)
{
	autofree char *bytes = xcalloc(READ_BYTES, 1);
	const bool live = !isnan(reader->booted);

	for (uint64_t total = 0; reader->recognised || total < PATIENCE_BYTES;) {
		ssize_t got = read(fd, bytes, READ_BYTES);

		/* The kernel has overwritten records that were not read yet. */
		if (got < 0 && live && errno == EPIPE) {
			reader->log->wrapped = true;
			continue;
		}
		if (!got || (got < 0 && live && errno == EAGAIN))
			break;
		if (got < 0)
			return fail(err, STATUS_USAGE, "cannot read %s: %s", reader->name,
				    strerror(errno));
		if (!total && check_text(reader->name, bytes, (size_t)got, err) < 0)
			return -1;
		for (ssize_t i = 0; i < got; i++)
			take_byte(reader, bytes[i]);
		total += (uint64_t)got;
	}
	take_byte(reader, '\n');
	if (reader->reversed)
		return fail(err, STATUS_USAGE, "%s has its newest line first: pipe it through tac",
			    reader->name);
	if (!reader->recognised)
		return fail(
			err, STATUS_USAGE,
			"%s has no line of a kernel's log, as dmesg or 'journalctl -k' prints it",
			reader->name);
	return 0;
}

int kernel_log_read(struct kernel_log *log, const char *path, struct error *err)
{
	struct stat status;
	const bool is_input = !strcmp(path, "-");
	const bool live = !is_input && stat(path, &status) == 0 && S_ISCHR(status.st_mode);
	int fd = is_input ? dup(STDIN_FILENO)
			  : open(path, O_RDONLY | O_CLOEXEC | (live ? O_NONBLOCK : 0));

	if (fd < 0)
		return fail(err, STATUS_USAGE, "cannot read %s: %s", path, strerror(errno));

	json_auto_t *kinds = json_object();
	struct kernel_reader reader = {
		.log = log,
		.name = is_input ? "standard input" : path,
		.booted = live ? (double)time(NULL) - clock_seconds() : NAN,
		.kinds = kinds,
	};

	*log = (struct kernel_log){ .events = json_object(), .wrapped = true };

	int result = read_to_end(&reader, fd, err);

	close(fd);
	if (result < 0)
		kernel_log_free(log);
	return result;
}
