#include "render/prose.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "render/cell.h"
#include "render/group.h"

#define LINE_WIDTH 96
#define SHARING_LIMIT 64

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

char *prose_gpu(const json_t *gpu)
{
	return xasprintf("GPU %g: %s (%s)", get_number(gpu, "index"),
			 text_or(gpu, "name", "unknown"), text_or(gpu, "pci", "unknown address"));
}

char *prose_peak(const json_t *gpu)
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

char *prose_binding(const json_t *gpu)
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

char *prose_note(const json_t *note)
{
	if (isnan(get_number(note, "gpu")))
		return xstrdup(get_text(note, "text"));
	return xasprintf("GPU %g: %s", get_number(note, "gpu"), get_text(note, "text"));
}

static char *shared_note(const json_t *notes)
{
	json_auto_t *gpus = json_array();

	json_each(note, notes) {
		size_t place = 0;

		if (!get(note, "gpu") || json_array_size(notes) > SHARING_LIMIT)
			return NULL;
		while (place < note_index &&
		       json_number_value(json_array_get(gpus, place)) < get_number(note, "gpu"))
			place++;
		json_array_insert(gpus, place, get(note, "gpu"));
	}

	autofree char *list = NULL;

	json_each(gpu, gpus)
		list = phrase_add(list, cell_exact(gpu));
	return xasprintf("GPU%s %s: %s", json_array_size(gpus) > 1 ? "s" : "", list,
			 get_text(json_array_get(notes, 0), "text"));
}

json_t *prose_notes(const json_t *report, enum note_kind kind)
{
	json_auto_t *text = json_pack("{ss}", "key", "text");
	json_auto_t *wanted = json_array();
	json_t *sentences = json_array();

	json_each(note, get(report, "notes"))
		if (note_is(note, kind))
			json_array_append(wanted, note);

	json_auto_t *groups = group_rows_by(text, wanted);

	json_each(group, groups) {
		autofree char *shared = shared_note(group);

		json_each(note, group) {
			autofree char *own = prose_note(note);

			if (!shared || !note_index)
				json_array_append_new(sentences,
						      json_string_nocheck(shared ? shared : own));
		}
	}
	return sentences;
}

char *prose_cut_command(char *note)
{
	char *command = strstr(note, " Repeat: gpusol ");

	if (!command)
		return NULL;
	*command = '\0';
	return text_printable(command + 1);
}

char *prose_next_line(char **rest, size_t width)
{
	char *line = *rest;
	char *end = NULL;

	if (line && strnlen(line, width + 1) > width) {
		end = memrchr(line, ' ', width + 1);
		end = end ? end : strchr(line, ' ');
	}
	if (end)
		*end = '\0';
	*rest = end ? end + 1 : NULL;
	return line;
}

void prose_print(FILE *out, int indent, const char *text)
{
	autofree char *printable = text_printable(text);
	char *rest = printable;

	for (const char *line; (line = prose_next_line(&rest, (size_t)(LINE_WIDTH - indent)));)
		fprintf(out, "%*s%s\n", indent, "", line);
}
