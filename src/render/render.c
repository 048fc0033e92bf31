#include "render/render.h"

#include <string.h>

#include "base/alloc.h"

static void render_json(const json_t *report, const struct canvas *canvas)
{
	/* Fifteen digits give back any decimal that was stored, without binary noise. */
	json_dumpf(report, canvas->out,
		   JSON_INDENT(1) | JSON_REAL_PRECISION(15) | JSON_ENSURE_ASCII);
	fputc('\n', canvas->out);
}

const struct format format_json = {
	.name = "json",
	.extension = "json",
	.render = render_json,
};

const struct format *const formats[] = {
	&format_table, &format_json,       &format_csv, &format_svg,
	&format_html,  &format_prometheus, NULL,
};

const struct format *format_named(const char *name)
{
	for (const struct format *const *format = formats; *format; format++)
		if (!strcasecmp(name, (*format)->name))
			return *format;
	return NULL;
}

const struct format *format_for_path(const char *path)
{
	const char *dot = strrchr(path, '.');

	for (const struct format *const *format = formats; dot && *format; format++)
		if (!strcasecmp(dot + 1, (*format)->extension))
			return *format;
	return &format_json;
}

struct contents render(const struct format *format, const json_t *report, struct canvas canvas)
{
	struct contents contents = { 0 };

	canvas.out = allocated(open_memstream(&contents.data, &contents.size));
	format->render(report, &canvas);
	allocated(fclose(canvas.out) == 0 ? contents.data : NULL);
	return contents;
}
