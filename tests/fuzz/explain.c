#include "fuzz/explain.h"

#include <math.h>

#include "judge/explain.h"

json_t *explain_beside(const json_t *sweep)
{
	struct figure figures[] = { { .bytes = 4096, .gbps = 0.4 },
				    { .bytes = 16384, .gbps = 1.5 } };
	const struct inquiry inquiry = {
		.figures = figures, .count = 2, .batch = 1, .link_gbps = NAN, .sweep = sweep
	};
	json_t *report = report_new((char *const[]){ NULL });
	struct error err = { 0 };

	explain(report, &inquiry, &err);
	return report;
}
