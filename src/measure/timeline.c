#include "measure/timeline.h"

#include <math.h>

#include "base/alloc.h"
#include "base/stats.h"

/* When a stage starts or stops running. */
struct moment {
	double time;
	enum stage stage;
	int change;
};

void timeline_free(struct timeline *timeline)
{
	free(timeline->spans);
	*timeline = (struct timeline){ 0 };
}

const char *stage_name(enum stage stage)
{
	static const char *const names[] = {
		[STAGE_UPLOAD] = "upload",
		[STAGE_KERNEL] = "kernel",
		[STAGE_DOWNLOAD] = "download",
	};

	return names[stage];
}

struct stage_times timeline_shortest(const struct timeline *timeline)
{
	struct stage_times shortest = { { NAN, NAN, NAN } };

	for (size_t i = 0; i < timeline->count; i++) {
		const struct span *span = &timeline->spans[i];
		double *seconds = &shortest.seconds[span->stage];

		*seconds = fmin(*seconds, span->end - span->ready);
	}
	return shortest;
}

struct overlap timeline_overlap(const struct timeline *timeline, struct stage_times alone)
{
	const size_t count = 2 * timeline->count;
	autofree struct moment *moments = xcalloc(count, sizeof(*moments));
	int running[STAGE_COUNT] = { 0 };
	struct overlap overlap = { 0 };

	for (size_t i = 0; i < timeline->count; i++) {
		const struct span *span = &timeline->spans[i];
		double start = fmax(span->ready, span->end - alone.seconds[span->stage]);

		moments[2 * i] =
			(struct moment){ .time = start, .stage = span->stage, .change = 1 };
		moments[2 * i + 1] =
			(struct moment){ .time = span->end, .stage = span->stage, .change = -1 };
	}
	qsort(moments, count, sizeof(*moments), compare_doubles);
	for (size_t i = 0; i + 1 < count; i++) {
		running[moments[i].stage] += moments[i].change;

		double pct = 100 * (moments[i + 1].time - moments[i].time) / timeline->seconds;
		int copies = (running[STAGE_UPLOAD] > 0) + (running[STAGE_DOWNLOAD] > 0);

		if (copies + (running[STAGE_KERNEL] > 0) >= 2)
			overlap.any_pct += pct;
		if (copies == 2)
			overlap.duplex_pct += pct;
	}
	return overlap;
}
