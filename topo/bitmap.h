/* Sets of CPUs and of NUMA nodes, by the numbers that the operating system gives them. */
#pragma once

#include <hwloc.h>

#include "base/alloc.h"

#define autobitmap scoped(bitmap_free_indirect)

#define hwloc_bitmap_each(index, bitmap)                                                           \
	for (int(index) = hwloc_bitmap_first(bitmap); (index) >= 0;                                \
	     (index) = hwloc_bitmap_next(bitmap, index))

static inline void bitmap_free_indirect(hwloc_bitmap_t *bitmap)
{
	hwloc_bitmap_free(*bitmap);
}

hwloc_bitmap_t bitmap_new(void);

/* "0-15,32-47". The caller frees it. */
char *bitmap_text(hwloc_const_bitmap_t bitmap);

/* Adds the members of such a list. Stricter than hwloc's parser, which accepts nearly anything. */
int bitmap_parse(const char *text, hwloc_bitmap_t bitmap, struct error *err);

/* Narrows `set` to what it shares with `preferred`, unless that is nothing. */
void bitmap_prefer(hwloc_bitmap_t set, hwloc_const_bitmap_t preferred);
