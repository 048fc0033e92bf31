/* The screen for silent faults: every SM does the same work. See kernels/screen.m4. */
#pragma once

#include "measure/arithmetic.h"

#define SCREEN_THREADS 1024
#define SCREEN_SAMPLES 256
#define SCREEN_STEPS 16384 /* of a thread, in a whole screen */

/* The build makes these from the rows in kernels/, and a checksum of their PTX. */
extern const struct screen_kind {
	const char *name;
	const char *kernel;
	int least_sm; /* the compute capability, as in "sm_80" */
	bool only_there;
	uint64_t number; /* in its kernel */
	unsigned cost;   /* divides the steps */
	bool exact;
	const char *spellings; /* between blanks */
} screen_kinds[];
extern const size_t screen_kind_count;
extern const uint32_t screen_checksum;

struct screened {
	CUfunction function;                 /* NULL if the kind is not tested */
	char lack[32];                       /* why not */
	uint64_t samples[SCREEN_SAMPLES][3]; /* the operands of the first step */
	uint32_t expected;                   /* the CPU's digest of that step, for an exact kind */
	uint32_t first, digest;              /* the majority's, of that step and of the others */
	bool wrong[SM_LIMIT];
};

struct screen {
	struct gpu *gpu;
	struct buffer memory; /* the samples, and then the results */
	int shared_bytes;
	struct screened *kinds; /* one for each of screen_kinds */
	struct score *score;    /* of the latest run; it has no runs if that was cut short */
};

/* Fails with STATUS_SKIPPED if no kind can be tested. Close it even after a failure. */
int screen_open(struct screen *screen, struct gpu *gpu, struct error *err);
void screen_close(struct screen *screen);

/* The GPU must be idle. Fails with STATUS_CORRUPT for a wrong result, and names its SM and kind. */
int screen_run(struct screen *screen, uint32_t seed, uint64_t steps, struct error *err);

/*
 * exact.c. Chooses the samples, the same each time, and works out `expected`. For an exact kind
 * they are such that PTX defines every bit of every result.
 */
void screen_choose_samples(const struct screen_kind *kind, struct screened *screened);
