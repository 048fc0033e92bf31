/* The PTX modules built into the program. kernels/embed.sh generates the table. */
#pragma once

struct embedded_module {
	const char *name;
	const char *text;
};

/* Ends with a NULL name. */
extern const struct embedded_module embedded_modules[];
