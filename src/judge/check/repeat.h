/* The command that shows a fault again, and exits with 1 if it does. */
#pragma once

#include "judge/rules/engine.h"

/* The caller frees it. */
char *repeat_command(const struct node_facts *node, const struct criteria *criteria,
		     const struct cell *cell);
