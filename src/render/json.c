#include "render/render.h"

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
