#include "render/picture/paint.h"

#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "render/picture/markup.h"

#define ELLIPSIS "..."

void strip_begin(struct picture *picture, double height)
{
	if (picture->in_html)
		fprintf(picture->out, "<svg viewBox=\"0 0 %g %.0f\">\n", PICTURE_WIDTH, height);
	else
		fprintf(picture->out, "<g transform=\"translate(0 %.0f)\">\n", picture->height);
	picture->height += height;
}

void strip_end(struct picture *picture)
{
	fputs(picture->in_html ? "</svg>\n" : "</g>\n", picture->out);
}

/* The width of text in that style, against plain text. */
static double scale_of(const char *style)
{
	return strstr(style, "large")   ? 1.5
	       : strstr(style, "bold")  ? BOLD_SCALE
	       : strstr(style, "small") ? SMALL_SCALE
					: 1;
}

void paint_text(struct picture *picture, struct label label, const char *text)
{
	static const char *const anchors[] = {
		[ANCHOR_START] = "",
		[ANCHOR_MIDDLE] = " text-anchor=\"middle\"",
		[ANCHOR_END] = " text-anchor=\"end\"",
	};
	const char *style = label.style ? label.style : "ink";
	autofree char *shown = text_printable(text);
	double room = label.room / scale_of(style);
	bool cut = label.room != 0 && shown[markup_fitting(shown, room)];
	FILE *out = picture->out;

	if (!*text)
		return;
	fprintf(out, "<text class=\"%s\" x=\"%.1f\" y=\"%.1f\"%s", style, label.x, label.y + 4,
		anchors[label.anchor]);
	if (label.upright)
		fprintf(out, " transform=\"rotate(-90 %.1f %.1f)\"", label.x, label.y);
	fputc('>', out);
	if (cut) {
		markup_element(out, "title", NULL, xstrdup(shown));
		shown[markup_fitting(shown, room - markup_width(ELLIPSIS))] = '\0';
	}
	markup_text(out, shown);
	fprintf(out, "%s</text>\n", cut ? ELLIPSIS : "");
}

void paint_line(struct picture *picture, struct box ends, const char *style)
{
	fprintf(picture->out, "<path class=\"line %s\" d=\"M%.1f %.1fL%.1f %.1f\"/>\n", style,
		ends.left, ends.top, ends.right, ends.bottom);
}

void paint_box(struct picture *picture, struct box box, const char *style)
{
	fprintf(picture->out, "<path class=\"area %s\" d=\"M%.1f %.1fH%.1fV%.1fH%.1fz\"/>\n", style,
		box.left, box.top, box.right, box.bottom, box.left);
}

void paint_mark(struct picture *picture, double x, double y, enum mark mark, const char *style)
{
	static const char *const shapes[] = {
		"m-3.2 0a3.2 3.2 0 1 0 6.4 0a3.2 3.2 0 1 0-6.4 0",
		"m-3-3h6v6h-6",
		"m0-4.4l4 7.4h-8",
		"m0-4.4l4.4 4.4l-4.4 4.4l-4.4-4.4",
		"m0 4.4l4-7.4h-8",
		"m-1.3-4.3h2.6v3h3v2.6h-3v3h-2.6v-3h-3v-2.6h3",
		"m4.4 0l-7.4 4v-8",
		"m-4.4 0l7.4 4v-8",
		[MARK_CROSS] =
			"m0-1.6l3-3l1.6 1.6l-3 3l3 3l-1.6 1.6l-3-3l-3 3l-1.6-1.6l3-3l-3-3l1.6-1.6",
	};

	if (mark != MARK_NONE)
		fprintf(picture->out, "<path class=\"area %s\" d=\"M%.1f %.1f%sz\"/>\n", style, x,
			y, shapes[mark]);
}

void tooltip_begin(struct picture *picture, char *text)
{
	fputs("<g>", picture->out);
	markup_element(picture->out, "title", NULL, text);
}

void tooltip_end(struct picture *picture)
{
	fputs("</g>\n", picture->out);
}

void paint_paragraph(struct picture *picture, const char *style, char *text)
{
	autofree char *printable = text_printable(text ? text : "");
	double height = strstr(style, "large") ? LINE_HEIGHT + 6 : LINE_HEIGHT;

	free(text);
	if (picture->in_html && *printable) {
		markup_element(picture->out, "p", style, xstrdup(printable));
		return;
	}
	for (const char *rest = printable; *rest; rest += strspn(rest, " ")) {
		size_t length = markup_fitting(rest, PICTURE_ROOM / scale_of(style));
		const char *space = rest[length] ? memrchr(rest, ' ', length + 1) : NULL;
		autofree char *line =
			allocated(strndup(rest, space ? (size_t)(space - rest) : length));

		strip_begin(picture, height);
		paint_text(picture,
			   (struct label){ .x = PICTURE_MARGIN, .y = height / 2, .style = style },
			   line);
		strip_end(picture);
		rest += strlen(line);
	}
}

void paint_space(struct picture *picture, double height)
{
	picture->height += height;
}

const char *tone_style(enum tone tone)
{
	static const char *const styles[] = {
		[TONE_NONE] = "ink",    [TONE_PARTIAL] = "soft",   [TONE_GOOD] = "good",
		[TONE_DOUBT] = "doubt", [TONE_UNKNOWN] = "unsure", [TONE_BAD] = "bad",
	};

	return styles[tone];
}
