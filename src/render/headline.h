/* What a reader should see first. */
#pragma once

#include "render/view.h"

struct headline {
	char *text; /* NULL for a whole report that has neither a verdict nor a failure */
	enum tone tone;
};

/* The verdict if there is one, and otherwise what went wrong. The caller frees the text. */
struct headline headline_of(const json_t *report);
