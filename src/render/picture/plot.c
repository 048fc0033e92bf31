#include "render/picture/plot.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "render/picture/markup.h"

#define SAMPLE_WIDTH 26.0
#define KEY_GAP 18.0
#define PANEL_GAP 16.0

double plot_value(const struct plot *plot, const json_t *row)
{
	return row_has_failed(row) ? NAN : drawable(number_in(plot->value, row));
}

double plot_ceiling(const struct plot *plot, const json_t *row)
{
	const char *key = plot->chart.ceiling;

	if (!*key || json_object_get(row, key))
		return drawable(get_number(row, key));
	return drawable(get_number(report_gpu(plot->report, get_number(row, "gpu")), key));
}

/* A GPU's members have no headings: "power_limit_w" is "Power limit". */
static char *ceiling_heading(const struct plot *plot)
{
	const json_t *column = column_named(plot->table, plot->chart.ceiling);

	if (get(column, "heading"))
		return column_name(column);

	char *heading = xasprintf("%.40s", plot->chart.ceiling);

	for (char *gap = strchr(heading, '_'); gap; gap = strchr(gap + 1, '_'))
		*gap = strchr(gap + 1, '_') ? ' ' : '\0';
	heading[0] = (char)toupper((unsigned char)heading[0]);
	return heading;
}

char *plot_ceiling_name(const struct plot *plot, const json_t *rows)
{
	struct range range = RANGE_EMPTY;

	json_each(row, rows)
		range_add(&range, plot_ceiling(plot, row));
	if (isnan(range.most))
		return NULL;

	autofree char *heading = ceiling_heading(plot);
	json_auto_t *sample = json_pack("{sf}", get_text(plot->value, "key"), range.most);
	autofree char *figure = cell_quantity(plot->value, sample);

	return range.least == range.most ? xasprintf("%s %s", heading, figure) : xstrdup(heading);
}

void plot_omitted(const struct plot *plot, size_t count, const char *things)
{
	if (count)
		paint_paragraph(plot->picture, "soft",
				xasprintf("Not drawn: %zu %s. JSON and CSV have every row.", count,
					  things));
}

void legend_add(struct legend *legend, char *text, const char *style, enum mark mark)
{
	struct key key = { .text = text, .mark = mark };

	snprintf(key.style, sizeof(key.style), "%s", style);
	if (text && *text)
		array_append(legend->keys, legend->count, key);
	else
		free(text);
}

static void paint_key(struct picture *picture, const struct key *key, double x)
{
	double y = LINE_HEIGHT / 2 + 2;
	double start = x + SAMPLE_WIDTH + 6;

	if (strchr(key->style, ' '))
		paint_line(picture, (struct box){ x, y, x + SAMPLE_WIDTH, y }, key->style);
	paint_mark(picture, x + SAMPLE_WIDTH / 2, y, key->mark, key->style);
	paint_text(picture, (struct label){ .x = start, .y = y, .room = PICTURE_RIGHT - start },
		   key->text);
}

void legend_paint(struct picture *picture, struct legend *legend)
{
	for (size_t i = 0; i < legend->count;) {
		double x = PICTURE_MARGIN;

		strip_begin(picture, LINE_HEIGHT + 2);
		for (size_t first = i; i < legend->count; i++) {
			struct key *key = &legend->keys[i];
			double width = SAMPLE_WIDTH + 6 + markup_width(key->text);

			if (i > first && x + width > PICTURE_RIGHT)
				break;
			paint_key(picture, key, x);
			x += width + KEY_GAP;
			free(key->text);
		}
		strip_end(picture);
	}
	free(legend->keys);
	*legend = (struct legend){ 0 };
}

size_t panels_across(size_t across, const char *title)
{
	double pitch = markup_width(title) * BOLD_SCALE + PANEL_GAP;

	return (size_t)fmax(fmin((PICTURE_ROOM + PANEL_GAP) / pitch, (double)across), 1);
}

struct box panel_begin(struct picture *picture, struct panels panels, size_t index,
		       const char *title)
{
	double pitch = (PICTURE_ROOM + PANEL_GAP) / (double)panels.across;
	double left = PICTURE_MARGIN + pitch * (double)(index % panels.across);
	double top = *title || panels.count > 1 ? PANEL_TITLE_ROOM : 12;

	if (index % panels.across == 0)
		strip_begin(picture, top + panels.height);
	paint_text(picture,
		   (struct label){
			   .x = left, .y = 16, .style = "ink bold", .room = pitch - PANEL_GAP },
		   title);
	return (struct box){ left, top, left + pitch - PANEL_GAP, top + panels.height };
}

void panel_end(struct picture *picture, struct panels panels, size_t index)
{
	if ((index + 1) % panels.across == 0 || index + 1 == panels.count)
		strip_end(picture);
}
