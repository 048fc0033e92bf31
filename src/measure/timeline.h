/* When each stage of each job ran, and how much of that was at the same time. */
#pragma once

#include <stddef.h>

enum stage {
	STAGE_UPLOAD,
	STAGE_KERNEL,
	STAGE_DOWNLOAD,
	STAGE_COUNT,
};

/* The lane of the legacy stream. Thread N's own stream is lane N + 1. */
#define LANE_LEGACY 0

/* Times are seconds since the round began. */
struct span {
	unsigned job;
	unsigned lane;
	enum stage stage;
	double ready; /* its stream had finished all that came before */
	double end;
};

struct timeline {
	struct span *spans;
	size_t count;
	double seconds; /* until the last thread had finished */
};

void timeline_free(struct timeline *timeline);

const char *stage_name(enum stage stage);

/* The shortest span of each stage. */
struct stage_times {
	double seconds[STAGE_COUNT];
};

struct stage_times timeline_shortest(const struct timeline *timeline);

/* Percentages of the round. */
struct overlap {
	double any_pct;    /* two or three different stages were running */
	double duplex_pct; /* an upload and a download were */
};

/*
 * A span includes any wait for an engine, a lock or another stream, and waiting beside other work
 * is no overlap. So only its end counts as running: as long as the stage takes `alone`.
 */
struct overlap timeline_overlap(const struct timeline *timeline, struct stage_times alone);
