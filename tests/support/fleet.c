#include "support/fleet.h"

json_t *report_as_host(const json_t *report, const char *name)
{
	json_t *copy = json_deep_copy(report);

	put_text(get(copy, "host"), "name", name);
	return copy;
}

static void scale_row(json_t *row, double factor)
{
	static const char *const keys[] = { "payload_gbps", "traffic_gbps", NULL };

	for (const char *const *key = keys; *key; key++)
		if (get(row, *key))
			put_number(row, *key, factor * get_number(row, *key));
}

void report_scale(json_t *report, struct target target, double factor)
{
	json_each(table, get(report, "tables")) {
		if (target.table && !has_text(table, "name", target.table))
			continue;
		json_each(row, get(table, "rows"))
			if (target.gpu == EVERY_GPU || get_number(row, "gpu") == target.gpu ||
			    get_number(row, "peer") == target.gpu)
				scale_row(row, factor);
	}
}
