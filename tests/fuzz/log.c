/* A libFuzzer target: whatever is found in a log is explained for several links, and rendered. */
#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "judge/explain/explain.h"
#include "logs/reader.h"
#include "render/render.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool holds, const char *what)
{
	if (holds)
		return;
	fprintf(stderr, "broken: %s\n", what);
	abort();
}

static void check_limits(const json_t *report)
{
	json_each(model, report_rows(report, "model"))
		json_each(row, report_rows(report, "explain"))
			require(!same_value(get(row, "source"), get(model, "source")) ||
					!same_value(get(row, "batch"), get(model, "batch")) ||
					!(get_number(model, "limit_gbps") <
					  0.9999 * get_number(row, "payload_gbps")),
				"no limit below a measured rate");
}

static void explain_for(const struct log *log, struct given_link link, const struct format *format)
{
	json_auto_t *report = report_new((char *const[]){ NULL });
	struct error err = { 0 };

	if (explain(report, &(struct inquiry){ .log = log, .link = link }, &err) < 0)
		return;
	check_limits(report);
	json_each(note, get(report, "notes")) {
		/* The start of a summary quotes the log. */
		const char *quoted = strstr(get_text(note, "text"), "). ");
		const char *text =
			quoted && log->count > 1 ? strrchr(quoted, ')') : get_text(note, "text");

		require(!strstr(text, "nan") && !strstr(text, "inf"), "every number is one");
	}

	scoped(contents_free) struct contents out = render(format, report, (struct canvas){ 0 });

	require(!memchr(out.data, '\033', out.size), "no escape sequence");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	scoped(log_free) struct log log = { 0 };
	FILE *file = allocated(fmemopen((void *)data, size, "r"));
	struct error err = { 0 };
	struct given_link link;
	size_t count = 1;

	while (formats[count])
		count++;
	if (log_read(&log, file, "log", 1, &err) == 0) {
		explain_for(&log, link_none(), &format_table);
		link_parse(size % 2 ? "400G" : "nvlink5", &link, &err);
		explain_for(&log, link, formats[size / 2 % count]);
	}
	fclose(file);
	return 0;
}
