/* What the kinds of chart share. */
#pragma once

#include "render/picture/axis.h"
#include "render/rows.h"
#include "report/report.h"

/* A picture has at most this many panels of one chart, and says how many it left out. */
#define PANEL_LIMIT 96
#define PANEL_TITLE_ROOM 34.0

struct plot {
	struct picture *picture;
	const json_t *report;
	const json_t *table;
	const json_t *rows;
	const json_t *shown; /* the columns for people, which a tooltip has */
	struct chart chart;
	/* The chart's columns. Only `value` is never NULL. */
	json_t *value;
	json_t *x;
	json_t *y;
	json_t *gpu;
};

void plot_bars(const struct plot *plot);
void plot_lines(const struct plot *plot);
void plot_matrices(const struct plot *plot);
void plot_distributions(const struct plot *plot);

/* NAN for a row that failed, or that has no number that can be drawn. */
double plot_value(const struct plot *plot, const json_t *row);
double plot_ceiling(const struct plot *plot, const json_t *row);

/* "Peak", with its figure if the rows share one. NULL if they have none. The caller frees it. */
char *plot_ceiling_name(const struct plot *plot, const json_t *rows);

/* Says that `count` of `things` are not drawn, unless that is zero. */
void plot_omitted(const struct plot *plot, size_t count, const char *things);

struct legend {
	struct key {
		char *text;
		char style[16]; /* of the mark, and of a line if it is a curve or dashed */
		enum mark mark;
	} * keys;
	size_t count;
};

/* Takes over `text`, and does nothing if there is none. */
void legend_add(struct legend *legend, char *text, const char *style, enum mark mark);

/* Paints strips of its own, and frees the legend. */
void legend_paint(struct picture *picture, struct legend *legend);

struct panels {
	size_t count;
	size_t across;
	double height;
};

/* The most panels, up to `across`, that can stand in a strip and show all of this title. */
size_t panels_across(size_t across, const char *title);

/*
 * Begins panel `index` of `count`, which stand `across` to a strip, and paints its title. Returns
 * the room under the title. panel_end() ends the strip after its last panel.
 */
struct box panel_begin(struct picture *picture, struct panels panels, size_t index,
		       const char *title);
void panel_end(struct picture *picture, struct panels panels, size_t index);
