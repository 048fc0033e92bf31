/* Where one side of a copy lies, and whether a kernel can reach it. */
#pragma once

#include "lib/handle.h"

enum home {
	HOME_LOCAL,
	HOME_PINNED,
	HOME_OTHER, /* a peer's, or managed */
};

struct extent {
	uint64_t start, pitch, end;
	/* extent_check() finds these. */
	enum home home;
	bool split; /* among allocations, which the driver's copies may refuse */
};

/* False if the rows span too much. */
bool extent_find_end(struct extent *rows, uint64_t width, uint64_t height);
bool extents_overlap(struct extent a, struct extent b, uint64_t width);
/* GPUSOL_OK if a kernel can use the addresses of all the rows as they are. */
int extent_check(const gpusol *g, struct extent *rows, uint64_t width, void *stream);
