#include "judge/summaries/summary.h"

void publish(char **text, json_t *report, double gpu)
{
	char *rest = *text;
	json_t *note = rest ? report_note(report, report_gpu(report, gpu), NOTE_SUMMARY, "%s",
					  strsep(&rest, "\n"))
			    : NULL;

	while (rest)
		note_add_line(note, NULL, "%s", strsep(&rest, "\n"));
	free(*text);
	*text = NULL;
}

void relate_to_driver(struct row_set rows)
{
	each_row(driver, rows) {
		if (!is(driver->method, "driver"))
			continue;
		each_row(row, rows) {
			if (row->bytes != driver->bytes ||
			    !same_number(row->src_offset, driver->src_offset) ||
			    !same_number(row->dst_offset, driver->dst_offset))
				continue;
			row->vs_driver = row->traffic_gbps / driver->traffic_gbps;
			put_number(row->json, "vs_driver", row->vs_driver);
		}
	}
}
