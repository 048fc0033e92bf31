#include "render/prose.h"

#include <math.h>
#include <string.h>

static const char *text_or(const json_t *object, const char *key, const char *otherwise)
{
	return *get_text(object, key) ? get_text(object, key) : otherwise;
}

char *prose_origin(const json_t *report)
{
	const json_t *host = get(report, "host");
	const char *driver = get_text(host, "driver");

	return xasprintf("gpusol %s on %s%s%s, %s", text_or(report, "version", "(unknown version)"),
			 text_or(host, "name", "an unknown host"), *driver ? ", driver " : "",
			 driver, text_or(report, "started", "at an unknown time"));
}

static char *peak_of(const json_t *gpu)
{
	double peak = get_number(gpu, "peak_gbps");
	double rated = get_number(gpu, "rated_gbps");

	if (isnan(peak))
		return xasprintf(
			"Peak unknown: %s. --peak supplies one.",
			get_flag(gpu, "integrated")
				? "the clock and width of an integrated GPU cannot be trusted"
				: "the driver gives no memory clock or bus width");
	if (has_text(gpu, "peak_source", "user"))
		return xasprintf("Peak %.1f GB/s, as given by --peak", peak);
	if (isnan(get_number(gpu, "memory_clock_mhz") + get_number(gpu, "bus_width_bits")))
		return xasprintf("Peak %.1f GB/s", peak);

	autofree char *aside = fabs(rated - peak) > rated / 200
				       ? xasprintf("; rated %.1f GB/s", rated)
				       : xstrdup("");

	return xasprintf("Peak %.1f GB/s = 2 x %g MHz (%s) x %g bit / 8%s", peak,
			 get_number(gpu, "memory_clock_mhz"), text_or(gpu, "clock_source", "rated"),
			 get_number(gpu, "bus_width_bits"), aside);
}

static char *binding_of(const json_t *gpu)
{
	const json_t *binding = get(gpu, "binding");

	if (!binding)
		return NULL;

	autofree char *nodes = cell_exact(get(binding, "numa_nodes"));
	const char *cpus = text_or(binding, "cpus", "unknown");
	const char *nearness = !get(binding, "local")       ? "locality unknown"
			       : get_flag(binding, "local") ? "local"
							    : "not local";

	return xasprintf("Worker on CPU%s %s (%s), memory policy %s%s%s",
			 strpbrk(cpus, ",-") ? "s" : "", cpus, nearness,
			 text_or(binding, "memory_policy", "unverified"), *nodes ? " on node " : "",
			 nodes);
}

void prose_add_gpus(struct sheets *sheets, const json_t *report, bool details)
{
	json_auto_t *described = json_array();

	json_each(gpu, get(report, "gpus")) {
		json_t *row = json_copy(gpu);
		autofree char *peak = peak_of(gpu);
		bool apart = details || json_is_false(get(get(gpu, "binding"), "local"));

		put_number(row, "gpu", get_number(gpu, "index"));
		put_textf(row, "likeness", "%zu %s", apart ? gpu_index + 1 : 0, peak);
		json_array_append_new(described, row);
	}

	json_auto_t *groups = group_rows_by(described, "name", "likeness");

	json_each(group, groups) {
		const json_t *gpu = first_of(group);
		bool lone = json_array_size(group) == 1;
		autofree char *who = rows_name_gpus(group);
		autofree char *place = xasprintf(" (%s)", text_or(gpu, "pci", "unknown address"));
		struct sheet *sheet =
			sheets_add(sheets, SHEET_RECORD, 2,
				   xasprintf("%s: %s%s", who, text_or(gpu, "name", "unknown"),
					     lone ? place : ""));

		sheet_footnote(sheet, peak_of(gpu));
		sheet_footnote(sheet, lone ? binding_of(gpu) : NULL);
	}
}

char *prose_note(const json_t *note)
{
	if (isnan(get_number(note, "gpu")))
		return xstrdup(get_text(note, "text"));
	return xasprintf("GPU %g: %s", get_number(note, "gpu"), get_text(note, "text"));
}

static void add_note(struct sheets *sheets, const json_t *note, char *text)
{
	struct sheet *sheet = sheets_add(sheets, SHEET_RECORD, 2, text);

	sheet->tone = note_is(note, NOTE_ERROR) ? TONE_BAD : row_tone(note);
	json_each(line, get(note, "lines")) {
		const char *label = get_text(line, "label");

		sheet_put(sheet,
			  (struct field){ .text = xasprintf("%.20s%s", label, *label ? ":" : "") });
		sheet_put(sheet, (struct field){ .text = xstrdup(get_text(line, "text")),
						 .command = !strcmp(label, "Repeat") });
	}
}

void prose_add_notes(struct sheets *sheets, const json_t *report, enum note_kind kind, bool details,
		     bool leading)
{
	json_auto_t *notes = json_array();

	json_each(note, get(report, "notes"))
		if (note_is(note, kind) && (details || !get_flag(note, "folded")) &&
		    leading == (get_flag(note, "leads") && kind == NOTE_SUMMARY))
			json_array_append(notes, note);

	json_auto_t *groups = group_rows_by(notes, "text", "heading");

	json_each(group, groups) {
		autofree char *who = rows_name_gpus(group);
		bool of_gpus = true;

		json_each(note, group)
			of_gpus &= !isnan(get_number(note, "gpu"));

		const json_t *note = first_of(group);
		const char *text = get_text(note, get(note, "heading") ? "heading" : "text");

		/* The heading of a finding says whose it is. */
		of_gpus &= !get(note, "heading") ||
			   (!get(note, "verdict") && strncmp(text, "GPU ", 4) != 0);
		add_note(sheets, note,
			 xasprintf("%s%s%s", of_gpus ? who : "", of_gpus ? ": " : "", text));
	}
}

/* Wrong data stops no run, and a skipped row seldom does. A check's findings tell their own. */
static const char *why_incomplete(const json_t *report)
{
	const char *skipped = "";

	json_each(note, get(report, "notes"))
		if (note_is(note, NOTE_ERROR))
			return get_text(note, "text");
	json_each(table, get(report, "verdict") ? NULL : get(report, "tables"))
		json_each(row, get(table, "rows")) {
			if (has_text(row, "status", "error") || has_text(row, "status", "timeout"))
				return get_text(row, "reason");
			if (has_text(row, "status", "skipped"))
				skipped = get_text(row, "reason");
		}
	return skipped;
}

void prose_add_trouble(struct sheets *sheets, const json_t *report)
{
	size_t rows = 0;
	size_t failed = 0;

	json_each(table, get(report, "verdict") ? NULL : get(report, "tables"))
		json_each(row, get(table, "rows")) {
			rows += get(row, "status") != NULL;
			failed += tone_of(get_text(row, "status")) == TONE_BAD;
		}
	if (failed)
		sheets_add(sheets, SHEET_RECORD, 2,
			   xasprintf("%zu of %zu measurements failed.", failed, rows))
			->tone = TONE_BAD;
	if (!json_is_false(get(report, "complete")) || report_found_no_gpu(report))
		return;

	const char *cause = why_incomplete(report);

	sheets_add(sheets, SHEET_RECORD, 2,
		   xasprintf("This report is incomplete.%s%s", *cause ? " Cause: " : "", cause))
		->tone = TONE_UNKNOWN;
}
