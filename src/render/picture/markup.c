#include "render/picture/markup.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

/* Series have Okabe and Ito's colours and two more; the best for colour blindness come first. */
static const struct {
	const char *name;
	const char *light;
	const char *dark;
} colours[] = {
	{ "paper", "#ffffff", "#14171c" },  { "ink", "#1b1f24", "#e6e9ee" },
	{ "soft", "#59626d", "#a3adb9" },   { "faint", "#dfe3e8", "#303741" },
	{ "grey", "#98a1ab", "#7c8692" },   { "good", "#00714f", "#3fcf9f" },
	{ "doubt", "#8a5a00", "#f0c24b" },  { "bad", "#b8320a", "#ff8266" },
	{ "unsure", "#6d4bb8", "#b9a2f5" }, { "s0", "#0072b2", "#4aa3e8" },
	{ "s1", "#d55e00", "#f07f2e" },     { "s2", "#56b4e9", "#b3e0fa" },
	{ "s3", "#009e73", "#1fbf92" },     { "s4", "#e69f00", "#f0e442" },
	{ "s5", "#5b2a86", "#9b7fe8" },     { "s6", "#cc79a7", "#dd8fba" },
	{ "s7", "#7a7a52", "#b5b58a" },
};

void markup_text(FILE *out, const char *text)
{
	autofree char *printable = text_printable(text);

	for (const char *p = printable; *p; p++) {
		if (strchr("<>&\"'", *p))
			fprintf(out, "&#%d;", *p);
		else
			fputc(*p, out);
	}
}

void markup_element(FILE *out, const char *tag, const char *style, char *text)
{
	if (!text)
		return;
	if (style)
		fprintf(out, "<%s class=\"%s\">", tag, style);
	else
		fprintf(out, "<%s>", tag);
	markup_text(out, text);
	fprintf(out, "</%s>", tag);
	free(text);
}

static double byte_width(unsigned char byte)
{
	if (byte >= 0x80)
		return byte >= 0xe0 ? 13 : byte >= 0xc0 ? 9 : 0;
	if (strchr(" .,:;!|'/ijl", byte))
		return 4;
	if (strchr("()[]-Ifrt", byte))
		return 5;
	if (strchr("mwMW@%", byte))
		return 11.8;
	return isupper(byte) || strchr("#&+<=>^~", byte) ? 9.2 : 7.6;
}

double markup_width(const char *text)
{
	double width = 0;

	for (; *text; text++)
		width += byte_width((unsigned char)*text);
	return width;
}

size_t markup_fitting(const char *text, double width)
{
	size_t length = 0;

	for (; text[length]; length++) {
		width -= byte_width((unsigned char)text[length]);
		if (width < -0.01)
			break;
	}
	return length;
}

/* No CSS variables: SVG editors and converters do not know them. */
void markup_style(FILE *out)
{
	fputs("svg{font:12px Helvetica,Arial,\"Liberation Sans\",sans-serif}\n"
	      "text,.area{fill:currentColor}\n"
	      ".line{fill:none;stroke:currentColor;stroke-linejoin:round}\n"
	      ".curve{stroke-width:1.8}\n"
	      ".dash0{stroke-dasharray:7 4;stroke-width:1.4}\n"
	      ".dash1{stroke-dasharray:2 3;stroke-width:1.6}\n"
	      ".dash2{stroke-dasharray:9 3 2 3}\n"
	      ".dash3{stroke-dasharray:2 7;stroke-width:2}\n"
	      ".bold{font-weight:bold}\n"
	      ".small{font-size:10px}\n"
	      ".large{font-size:16px;font-weight:bold}\n"
	      ".fixed{font-family:monospace;white-space:pre}\n"
	      ".black{color:#000}\n"
	      ".white{color:#fff}\n",
	      out);
	for (size_t i = 0; i < ARRAY_SIZE(colours); i++)
		fprintf(out, ".%s{color:%s}", colours[i].name, colours[i].light);
	fputs("\n@media screen and (prefers-color-scheme:dark){", out);
	for (size_t i = 0; i < ARRAY_SIZE(colours); i++)
		fprintf(out, ".%s{color:%s}", colours[i].name, colours[i].dark);
	fputs("}\n", out);
}
