#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "base/alloc.h"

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

		if (length <= left && iswprint((wint_t)character)) {
			out = mempcpy(out, text, length);
			text += length;
		} else {
			out += sprintf(out, "\\x%02x", (unsigned char)*text++);
		}
	}
	return printable;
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
