#include "report/report.h"

#include <math.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>

#include "base/alloc.h"

static const char *const note_kinds[] = {
	[NOTE_REMARK] = "remark",
	[NOTE_SUMMARY] = "summary",
	[NOTE_ERROR] = "error",
};

static json_t *describe_host(void)
{
	json_t *host = json_object();
	struct utsname system = { 0 };

	uname(&system);
	put_text(host, "name", system.nodename);
	put_text(host, "kernel", system.release);
	put_text(host, "architecture", system.machine);
	put_text(host, "driver", NULL);
	return host;
}

json_t *report_new(char *const *argv)
{
	json_t *report = json_object();
	json_t *command = json_array();
	struct timespec now;

	for (; *argv; argv++)
		json_array_append_new(command, **argv ? text_value(*argv) : json_string(""));
	clock_gettime(CLOCK_REALTIME, &now);

	put_integer(report, "format", REPORT_FORMAT);
	put_text(report, "version", PACKAGE_VERSION);
	put(report, "command", command);
	put_time(report, "started", now.tv_sec);
	put_integer(report, "started_us", (uint64_t)now.tv_nsec / 1000);
	put_flag(report, "complete", true);
	put(report, "host", describe_host());
	put(report, "gpus", json_array());
	put(report, "tables", json_array());
	put(report, "notes", json_array());
	return report;
}

json_t *report_find_table(const json_t *report, const char *name)
{
	json_each(table, get(report, "tables"))
		if (has_text(table, "name", name))
			return table;
	return NULL;
}

json_t *report_table(json_t *report, const struct table *table)
{
	json_t *found = report_find_table(report, table->name);

	if (!found) {
		found = table_describe(table);
		json_array_append_new(get(report, "tables"), found);
	}
	return found;
}

void report_lead_with(json_t *report, const struct table *table)
{
	json_array_insert_new(get(report, "tables"), 0, table_describe(table));
}

void report_forget(json_t *report, const char *const *tables)
{
	json_t *kept = json_array();
	json_t *notes = json_array();

	json_each(table, get(report, "tables"))
		if (!has_any_text(table, "name", tables))
			json_array_append(kept, table);
	json_each(note, get(report, "notes"))
		if (!note_is(note, NOTE_SUMMARY))
			json_array_append(notes, note);
	put(report, "tables", kept);
	put(report, "notes", notes);
}

void report_fold(json_t *report, const char *const *on_screen, const char *const *on_paper)
{
	json_each(table, get(report, "tables")) {
		bool folded = !has_any_text(table, "name", on_screen);

		put_flag(table, "folded", folded);
		put_flag(table, "appendix", folded && !has_any_text(table, "name", on_paper));
	}
}

json_t *report_entry(const json_t *report, size_t place)
{
	return json_array_get(get(report, "gpus"), place);
}

json_t *report_rows(const json_t *report, const char *table)
{
	return get(report_find_table(report, table), "rows");
}

json_t *report_gpu(const json_t *report, double index)
{
	json_each(gpu, get(report, "gpus"))
		if (get_number(gpu, "index") == index)
			return gpu;
	return NULL;
}

double report_started(const json_t *report)
{
	struct tm time = { 0 };
	const char *rest = strptime(get_text(report, "started"), "%Y-%m-%d", &time);

	rest = rest && *rest ? strptime(rest + 1, "%H:%M:%S", &time) : NULL;
	if (!rest || !strptime(rest + strspn(rest, ".0123456789"), "%z", &time))
		return NAN;

	long offset = time.tm_gmtoff;

	return (double)(timegm(&time) - offset) +
	       (double)(get_integer(report, "started_us") % 1000000) / 1e6;
}

bool report_found_no_gpu(const json_t *report)
{
	const json_t *host = get(report, "host");

	/* A run that needs no GPU has selected none. */
	return get(host, "status") && !get(host, "selected_gpus") &&
	       !json_array_size(get(report, "gpus"));
}

json_t *report_note(json_t *report, const json_t *gpu, enum note_kind kind, const char *format, ...)
{
	json_auto_t *note = json_object();
	json_t *notes = get(report, "notes");
	va_list args;

	va_start(args, format);
	autofree char *text = xvasprintf(format, args);
	va_end(args);

	put_number(note, "gpu", get_number(gpu, "index"));
	put_text(note, "kind", note_kinds[kind]);
	put_text(note, "text", text);
	json_each(earlier, notes)
		if (json_equal(earlier, note))
			return earlier;
	json_array_append(notes, note);
	return note;
}

void note_add_line(json_t *note, const char *label, const char *format, ...)
{
	json_t *line = json_object();
	va_list args;

	va_start(args, format);
	autofree char *text = xvasprintf(format, args);
	va_end(args);

	if (!get(note, "heading"))
		put_text(note, "heading", get_text(note, "text"));
	if (!get(note, "lines"))
		put(note, "lines", json_array());
	put_text(line, "label", label);
	put_text(line, "text", text);
	json_array_append_new(get(note, "lines"), line);
	put_textf(note, "text", "%s %s%s%s", get_text(note, "text"), label ? label : "",
		  label ? ": " : "", text);
}

bool note_is(const json_t *note, enum note_kind kind)
{
	return has_text(note, "kind", note_kinds[kind]);
}

bool is_about(const json_t *row, const json_t *gpu)
{
	return get_number(row, "gpu") == get_number(gpu, "index");
}
