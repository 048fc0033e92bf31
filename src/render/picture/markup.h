/* Text in SVG and HTML. */
#pragma once

#include <stdio.h>

/* Writes text so that it stays text, in an element or in a quoted attribute. */
void markup_text(FILE *out, const char *text);

/* <tag class="style">text</tag>. `style` may be NULL. Takes over `text`; NULL writes nothing. */
void markup_element(FILE *out, const char *tag, const char *style, char *text);

/* Pixels, at a font size of 12. Enough for the common sans-serif fonts, since we cannot ask. */
double markup_width(const char *text);

/* How many bytes of the text fit in that width. It never divides a character. */
size_t markup_fitting(const char *text, double width);

/* The rules for the classes that paint.h names, light and dark. */
void markup_style(FILE *out);
