#include "measure/timeline.h"

#include <math.h>

#include "base/alloc.h"

/* A moment at which a stage starts or stops running. */
struct edge {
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

static int compare_edges(const void *left, const void *right)
{
	double a = ((const struct edge *)left)->time;
	double b = ((const struct edge *)right)->time;

	return (a > b) - (a < b);
}

struct overlap timeline_overlap(const struct timeline *timeline, struct stage_times alone)
{
	const size_t count = 2 * timeline->count;
	autofree struct edge *edges = xcalloc(count, sizeof(*edges));
	int running[STAGE_COUNT] = { 0 };
	struct overlap overlap = { 0 };

	for (size_t i = 0; i < timeline->count; i++) {
		const struct span *span = &timeline->spans[i];
		double start = fmax(span->ready, span->end - alone.seconds[span->stage]);

		edges[2 * i] = (struct edge){ .time = start, .stage = span->stage, .change = 1 };
		edges[2 * i + 1] =
			(struct edge){ .time = span->end, .stage = span->stage, .change = -1 };
	}
	qsort(edges, count, sizeof(*edges), compare_edges);
	for (size_t i = 0; i + 1 < count; i++) {
		running[edges[i].stage] += edges[i].change;

		double pct = 100 * (edges[i + 1].time - edges[i].time) / timeline->seconds;
		int copies = (running[STAGE_UPLOAD] > 0) + (running[STAGE_DOWNLOAD] > 0);

		if (copies + (running[STAGE_KERNEL] > 0) >= 2)
			overlap.any_pct += pct;
		if (copies == 2)
			overlap.duplex_pct += pct;
	}
	return overlap;
}
