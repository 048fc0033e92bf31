#include "judge/ratio.h"

#include <math.h>

#include "base/alloc.h"

static char *peer_key(const json_t *row)
{
	return xasprintf("%.17g %.17g %.17g %.17g", get_number(row, "gpu"),
			 get_number(row, "bytes"), get_number(row, "src_offset"),
			 get_number(row, "dst_offset"));
}

void ratio_to_driver(const json_t *report, const char *table)
{
	json_auto_t *drivers = json_object();

	json_each(row, report_rows(report, table)) {
		autofree char *key = peer_key(row);

		if (has_text(row, "method", "driver"))
			put_number(drivers, key, get_number(row, "traffic_gbps"));
	}
	json_each(row, report_rows(report, table)) {
		autofree char *key = peer_key(row);

		put_number(row, "vs_driver",
			   get_number(row, "traffic_gbps") / get_number(drivers, key));
	}
}
