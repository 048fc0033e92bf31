#include "render/metrics.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "render/cell.h"

#define NAME_LIMIT 120
#define DUPLICATE "duplicate"

char *metrics_name(const char *text, const char *unwanted)
{
	autofree char *words = allocated(strndup(text, NAME_LIMIT));
	char *name = xstrdup("");
	char *rest = words;

	for (char *p = words; *p; p++)
		*p = (char)(isascii(*p) && isalnum((unsigned char)*p) ? tolower((unsigned char)*p)
								      : '_');
	for (const char *word; (word = strsep(&rest, "_"));)
		if (*word && strcmp(word, unwanted) != 0)
			text_add(&name, "_", "%s", word);
	return name;
}

void metrics_label(json_t *labels, const char *name, const json_t *value)
{
	autofree char *words = metrics_name(name, "");
	bool usable = isalpha((unsigned char)*words) && strcmp(words, DUPLICATE) != 0;
	autofree char *key = xasprintf("%s%s", usable ? "" : "key_", words);
	autofree char *text = cell_exact(value);

	if (*text)
		put(labels, key, json_string_nocheck(text));
}

static char *escaped(const char *text, const char *special)
{
	char *copy = xcalloc(strlen(text) + 1, 2);

	for (char *end = copy; *text; *end++ = *text++)
		if (strchr(special, *text))
			*end++ = '\\';
	return copy;
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* Sorted, since the same labels in another order are the same series. */
static char *labels_text(json_t *labels)
{
	autofree const char **names = xcalloc(json_object_size(labels), sizeof(*names));
	size_t count = 0;
	char *text = xstrdup("");

	for (void *i = json_object_iter(labels); i; i = json_object_iter_next(labels, i))
		names[count++] = json_object_iter_key(i);
	qsort(names, count, sizeof(*names), compare_names);
	for (size_t i = 0; i < count; i++) {
		autofree char *value = escaped(get_text(labels, names[i]), "\\\"");

		text_add(&text, ",", "%s=\"%s\"", names[i], value);
	}
	return text;
}

/* A family has its help, and for each text of labels a list of values. */
void metrics_add(json_t *metrics, const char *name, const char *help, json_t *labels, double value)
{
	if (!isfinite(value))
		return;

	autofree char *whole = xasprintf("gpusol_%s", name);
	autofree char *key = metrics_name(whole, "");
	autofree char *text = labels_text(labels);

	if (!get(metrics, key)) {
		put(metrics, key, json_pack("{s{}}", "series"));
		put_text(get(metrics, key), "help", help);
	}

	json_t *series = get(get(metrics, key), "series");

	if (!get(series, text))
		json_object_set_new_nocheck(series, text, json_array());
	json_array_append_new(get(series, text), json_real(value));
}

static void write_series(FILE *out, const char *name, const char *labels, const json_t *values)
{
	json_each(value, values) {
		fputs(name, out);
		if (value_index)
			fprintf(out, "{%s%s" DUPLICATE "=\"%zu\"}", labels, *labels ? "," : "",
				value_index);
		else if (*labels)
			fprintf(out, "{%s}", labels);
		fprintf(out, " %.15g\n", json_real_value(value));
	}
}

void metrics_write(json_t *metrics, FILE *out)
{
	const char *name;
	json_t *family;

	json_object_foreach(metrics, name, family) {
		autofree char *help = escaped(get_text(family, "help"), "\\");
		const char *labels;
		json_t *values;

		fprintf(out, "# HELP %s %s\n# TYPE %s gauge\n", name, help, name);
		json_object_foreach(get(family, "series"), labels, values)
			write_series(out, name, labels, values);
	}
}
