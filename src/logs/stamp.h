/* What stands before the text in a line of the kernel's log, as each tool writes it. */
#pragma once

#include "base/units.h"

struct stamp {
	enum {
		FROM_ANYONE, /* the line does not say */
		FROM_KERNEL,
		FROM_PROGRAM,
	} author;
	struct short_text time; /* RFC 3339 if that can be known, or else the log's own; or empty */
	const char *text;       /* the rest of the line */
};

/* `booted` is when the kernel's clock began, in seconds since the epoch, or NAN. */
struct stamp stamp_read(const char *line, double booted);
