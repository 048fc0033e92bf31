#include "base/text.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <wchar.h>
#include <wctype.h>

#include "base/alloc.h"

void text_add(char **text, const char *separator, const char *format, ...)
{
	autofree char *before = *text;
	va_list args;

	va_start(args, format);
	autofree char *added = xvasprintf(format, args);
	va_end(args);
	*text = before && *before ? xasprintf("%s%s%s", before, separator, added) : xstrdup(added);
}

void text_take(char **text, const char *separator, char *addition)
{
	text_add(text, *addition ? separator : "", "%s", addition);
	free(addition);
}

/*
 * libc calls these printable, but they have no width, and reorder or hide in the text around them.
 * The joiners U+200C and U+200D stay, since some scripts are spelt with them.
 */
static bool is_invisible(wchar_t character)
{
	static const wchar_t ranges[][2] = {
		{ 0x061c, 0x061c }, { 0x200b, 0x200b }, { 0x200e, 0x200f }, { 0x2028, 0x202e },
		{ 0x2060, 0x206f }, { 0xfeff, 0xfeff }, { 0xfff9, 0xfffb }, { 0xe0000, 0xe007f },
	};

	for (size_t i = 0; i < ARRAY_SIZE(ranges) && character >= ranges[i][0]; i++)
		if (character <= ranges[i][1])
			return true;
	return false;
}

char *text_printable(const char *text)
{
	const char *end = text + strlen(text);
	char *printable = xcalloc((size_t)(end - text) + 1, strlen("\\xNN"));
	char *out = printable;

	while (text < end) {
		mbstate_t state = { 0 };
		wchar_t character;
		size_t left = (size_t)(end - text);
		size_t length = mbrtowc(&character, text, left, &state);

		if (length <= left && iswprint((wint_t)character) && !is_invisible(character)) {
			out = mempcpy(out, text, length);
			text += length;
		} else {
			out += sprintf(out, "\\x%02x", (unsigned char)*text++);
		}
	}
	return printable;
}

char *text_lower(const char *text)
{
	char *lower = xstrdup(text);

	for (char *c = lower; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	return lower;
}

size_t text_distance(const char *one, const char *other)
{
	const size_t length = strlen(other);
	autofree size_t *costs = xcalloc(length + 1, sizeof(*costs));

	for (size_t j = 0; j <= length; j++)
		costs[j] = j;
	for (; *one; one++) {
		size_t diagonal = costs[0]++;

		for (size_t j = 1; j <= length; j++) {
			size_t changed = diagonal + (*one != other[j - 1]);

			diagonal = costs[j];
			costs[j] = MIN(changed, MIN(costs[j], costs[j - 1]) + 1);
		}
	}
	return costs[length];
}

void text_flatten(char *text)
{
	char *out = text;

	for (const char *in = text; *in; in++) {
		if (!isspace((unsigned char)*in))
			*out++ = *in;
		else if (out > text && out[-1] != ' ')
			*out++ = ' ';
	}
	if (out > text && out[-1] == ' ')
		out--;
	*out = '\0';
}
