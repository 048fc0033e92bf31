/* What a comparison keeps of each report: a few kilobytes, so that thousands fit. */
#pragma once

#include "base/units.h"
#include "judge/limits.h"
#include "report/report.h"

#define NOBODY SIZE_MAX

/* Texts are interned: equal ones are the same pointer, and last as long as the fleet. */

struct host {
	const char *name;
	const char *listed_as; /* its spelling in the list of expected hosts, or NULL */
	const char *kind;      /* of its first GPU */
	size_t reports;
	size_t devices;
	size_t newest;    /* of its runs */
	size_t last_read; /* likewise */
	double most_visible;
	enum verdict verdict;
};

/* One report. */
struct run {
	size_t host;
	double started;   /* in seconds since the epoch; 0 if unknown */
	const char *task; /* host and command: a later run of the same task replaces its problems */
	const char *words;  /* its command line */
	double visible;     /* the GPUs that CUDA showed */
	bool full;          /* a check that is not a quick one */
	size_t read_before; /* the run of the same host, or NOBODY */
	size_t first_sighting;
	size_t end_sighting;
};

/* A place for a GPU in a host. */
struct fleet_device {
	size_t newest; /* of its sightings */
	bool compared; /* with any other, or with itself before */
	bool in_slow_slot;
	bool in_doubt; /* a rate is low, but from a sighting that was stirred */
};

enum trait {
	TRAIT_DRIVER,
	TRAIT_VBIOS,
	TRAIT_ECC,
	TRAIT_VERSION, /* of gpusol, whose best kernel may differ */
	TRAIT_COUNT,
};

/* A device in one run. */
struct sighting {
	size_t run;
	size_t device;
	double index;     /* CUDA's, which stands for the slot */
	const char *kind; /* the next two together */
	const char *name;
	double sm_count;
	const char *uuid;
	const char *task; /* as a run's, for the device */
	const char *traits[TRAIT_COUNT];
	bool stirred; /* under load just before the run, with no other sign of a process */
	bool judged[ITEM_COUNT]; /* by a full check that could test the GPU */
};

struct sample {
	size_t sighting;
	double rate; /* the value, or its inverse if lower is better */
	double spread_pct;
	double peer; /* the other GPU, or NAN */
};

/* One measurement of one kind of GPU. */
struct series {
	const char *kind;
	const char *table;
	const char *label;
	const char *routeless; /* of pairs: the kind and the label, without the route */
	const char *unit;
	bool lower_is_better;
	bool in_memory; /* bound by device memory, which is far steadier than a link */
	size_t hosts;   /* that have a sample, once compared */
	bool ahead;     /* the median would fail against the best */
	struct sample *samples;
	size_t count;
};

/* A row of a report, on its way to a sample. */
struct entry {
	size_t series;
	size_t sighting;
	size_t gpu;  /* its place in the report's list */
	size_t peer; /* likewise, or NOBODY */
	double place;
	double rate;
	double spread_pct;
};

struct entries {
	struct entry *items;
	size_t count;
};

/* The entries of one table of one report. */
struct batch {
	struct entries entries;
	size_t gpu_count;
	bool paired;
};

/* What a report itself says is wrong. */
struct problem {
	size_t run;
	size_t sighting; /* or NOBODY */
	double gpu;      /* its index, or NAN */
	enum verdict verdict;
	const char *item;
	const char *cause;
	bool wrong_pair; /* it is of wrong data between this GPU and another */
};

/* All zeros is an empty fleet. */
struct fleet {
	struct host *hosts;
	struct run *runs;
	struct fleet_device *devices;
	struct sighting *sightings;
	struct series *series;
	struct problem *problems;
	struct batch *batches; /* pairs that wait for fleet_settle() */
	size_t batch_count;
	size_t host_count, run_count, device_count, sighting_count, series_count, problem_count;
	json_t *texts;
	/* From keys to numbers of the arrays above. */
	json_t *host_numbers, *device_numbers, *series_numbers, *newest_of_task;
};

void fleet_free(struct fleet *fleet);

/* Fails, with STATUS_USAGE, for a report that names no host. */
int fleet_add(struct fleet *fleet, const json_t *report, struct error *err);

/*
 * After the last report: adds the hosts that sent none. A name without a domain matches the same
 * name with any, and letter case does not count.
 */
void fleet_expect(struct fleet *fleet, const struct list *names);

/* After the last report, and once: makes samples of the pairs. It may leave a series empty. */
void fleet_settle(struct fleet *fleet);

const char *fleet_text(struct fleet *fleet, const char *text);

/* The number that `key` has in `numbers`. If it has none it gets `next`, which is returned. */
size_t fleet_number(json_t **numbers, const char *key, size_t next);

/* By the time that they started, and then by the order of reading. */
bool fleet_is_newer(const struct fleet *fleet, size_t run, size_t other);

/*
 * False once a later run of the same command has seen the same GPU or host. What only a full check
 * can find stands until another has judged the same item.
 */
bool fleet_is_current(const struct fleet *fleet, const struct problem *problem);

static inline struct host *fleet_host_of(const struct fleet *fleet, size_t sighting)
{
	return &fleet->hosts[fleet->runs[fleet->sightings[sighting].run].host];
}

/*
 * The parts of fleet_add(). `sightings` has one for each GPU of the report, or NOBODY for a GPU
 * whose rates do not count. The first part finds more of those.
 */
void fleet_add_problems(struct fleet *fleet, const json_t *report, size_t run, size_t *sightings);
void fleet_add_samples(struct fleet *fleet, const json_t *report, const size_t *sightings);

/* The place in the report's "gpus" of the one with that index, or NOBODY. */
size_t fleet_gpu_place(const json_t *report, double index);
