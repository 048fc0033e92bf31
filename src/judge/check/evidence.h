/* What a report has on each GPU, sorted for the judges. All of it borrows from the report. */
#pragma once

#include "judge/limits.h"
#include "report/report.h"

enum rate_kind {
	RATE_COPY, /* these three by the best kernel */
	RATE_READ,
	RATE_WRITE,
	RATE_DRIVER_COPY,
	RATE_UPLOAD, /* pinned, by the driver, one GPU at a time */
	RATE_DOWNLOAD,
	RATE_PEER, /* its best push to any other GPU, by the driver */
	RATE_UPLOAD_TOGETHER,
	RATE_KINDS,
};

/* The best of the attempts at the largest size. Noise only ever makes a rate lower. */
struct rate {
	double gbps; /* NAN if no attempt succeeded */
	unsigned attempts;
	const json_t *row;
	const json_t *failure; /* an attempt that gave no rate */
};

void rate_add(struct rate *rate, const json_t *row, const char *key);

/* The sensors, over all the times that they were read under load. */
struct load {
	unsigned readings;
	unsigned clock_readings; /* of those, the ones with a memory clock */
	unsigned slowdown_readings;
	double memory_mhz; /* the highest */
	double temperature_c;
	double slowdown_pct; /* the mean */
	bool power_capped;
	const char *throttle; /* the reasons, from the reading with the most slowdown */
};

struct evidence {
	json_t *gpu;
	struct rate rates[RATE_KINDS];
	struct load load;
	json_t *regions;    /* an array of the rows of the table "memory" */
	json_t *bridges;    /* and of "host_path" */
	const json_t *link; /* the best row of "host_link" */
	unsigned link_readings;

	/* Rows of the table "health". Like the rest, NULL if there is none. */
	const json_t *before;
	const json_t *after;
	const json_t *latest; /* the last reading after the first */
	double processes;     /* the most that any of those rows has */
	double utilization_pct;
	double used_bytes;

	/* The first row of each kind, not counting those of pairs. */
	const json_t *corrupt;
	const char *corrupt_table;
	const json_t *ecc_failure; /* a call that ended in an uncorrectable error */
	const json_t *nvml_failure;
	const json_t *failure; /* any other that means that something went untested */

	const char *flaw; /* how the report contradicts itself about this GPU, or NULL */

	char busy[160]; /* the sign of another process; empty if there is none */
	bool seen_idle; /* there was a way to see one */
};

struct dossier {
	struct evidence *gpus; /* in the report's order */
	size_t count;
};

struct dossier dossier_gather(const json_t *report, const struct limits *limits);
void dossier_free(struct dossier *dossier);

/* NULL if the report has no GPU of that index. */
struct evidence *dossier_find(const struct dossier *dossier, double index);

/* By how much a counter of the table "health" rose. NAN unless it was read at both ends. */
double evidence_rise(const struct evidence *evidence, const char *key);

/* Whether its test ran without a fault, so that other GPUs can be held to its rates. */
bool evidence_is_sound(const struct evidence *evidence);

/* Whether two entries of "gpus", or profiles, are of the same kind of GPU. */
bool gpus_are_alike(const json_t *gpu, const json_t *other);

/* The members that they then agree in. The last is NULL. */
extern const char *const gpu_traits[];

/* Whether a GPU's entry alone shows another process on it. */
bool gpu_is_taken(const json_t *gpu, const struct limits *limits);
