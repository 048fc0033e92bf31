/* Small allocations, which end the process if they fail, and release at the end of a scope. */
#pragma once

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

#define scoped(function) __attribute__((cleanup(function)))
/* For a pointer, or for a struct that starts with the only pointer that it owns. */
#define autofree scoped(free_indirect)

static inline void free_indirect(void *pointer)
{
	free(*(void **)pointer);
}

/* Returns what an allocating call returned, unless that is NULL. */
void *allocated(void *pointer) __attribute__((returns_nonnull));

void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *text) __attribute__((returns_nonnull));
char *xasprintf(const char *format, ...) PRINTF(1, 2) __attribute__((returns_nonnull));
char *xvasprintf(const char *format, va_list args) PRINTF(1, 0) __attribute__((returns_nonnull));

/* A copy on the heap of what a pointer points to. */
#define duplicate(pointer) memcpy(xcalloc(1, sizeof(*(pointer))), pointer, sizeof(*(pointer)))

/* Makes room for element `count` of an array that has grown only through this call. */
void *array_grow(void *array, size_t count, size_t size) __attribute__((returns_nonnull));

#define array_append(array, count, value)                                                          \
	((array) = array_grow(array, count, sizeof(__typeof__(*(array)))),                         \
	 (array)[(count)++] = (value))

/* Declares `item` and walks an array with it. An empty one may be NULL, which takes no offset. */
#define array_each(item, array, count)                                                             \
	for (__typeof__ (&*(array))(item) = (array); (count) && (item) < (array) + (count);        \
	     (item)++)

/* For qsort(): -1, 0 or 1. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* Walks the runs of a sorted array in which `alike` holds of the items `first` and `end`.
 * `break` does not leave it. */
#define each_group(first, end, count, alike)                                                       \
	for (size_t(first) = 0, (end) = 1; (first) < (count); (end)++)                             \
		for (; (first) < (end) && ((end) == (count) || !(alike)); (first) = (end))
