#include "support/verdicts.h"

const json_t *item_of(const json_t *report, int gpu, const char *item)
{
	autofree char *match = gpu < 0 ? xasprintf("{'gpu': null, 'item': '%s'}", item)
				       : xasprintf("{'gpu': %d, 'item': '%s'}", gpu, item);

	return the_row(report, "check", match);
}
