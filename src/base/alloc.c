#include "base/alloc.h"

#include <stdio.h>
#include <string.h>

void *allocated(void *pointer)
{
	if (!pointer) {
		fputs("gpusol: out of memory\n", stderr);
		exit(EXIT_UNMEASURED);
	}
	return pointer;
}

void *xcalloc(size_t count, size_t size)
{
	return allocated(calloc(count ? count : 1, size));
}

char *xstrdup(const char *text)
{
	return allocated(strdup(text));
}

char *xvasprintf(const char *format, va_list args)
{
	char *text;

	return allocated(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *xasprintf(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *text = xvasprintf(format, args);
	va_end(args);
	return text;
}

void *array_grow(void *array, size_t count, size_t size)
{
	/* The capacity is the next power of two, so it need not be stored. */
	if (count & (count - 1))
		return array;
	return allocated(reallocarray(array, count ? 2 * count : 1, size));
}
