/* All the free memory of a GPU, in buffers of one size as far as it goes. */
#pragma once

#include "experiments/job.h"

#define REGION_LIMIT 4000
#define REGION_LEAST_BYTES (64 * KIB)

struct regions {
	struct buffer *items;
	size_t count;
	uint64_t bytes;         /* in all */
	uint64_t refused_bytes; /* that the driver calls free and did not give */
};

/* A power of two that makes `parts` regions or more, unless those would be too near L2 in size. */
uint64_t regions_usual_size(const struct device *device, unsigned parts);

/* How many there can be, however much is free. */
size_t regions_most(const struct device *device, uint64_t size);

/* Fails with STATUS_SKIPPED if nothing can be had. Free them even after a failure. */
int regions_claim(struct regions *regions, struct job *job, uint64_t size, struct error *err);
void regions_free(struct regions *regions);

/* A copy from one half of a region to the other. */
struct transfer region_copy(const struct buffer *region, struct means means);

/* The best kernel for such copies, or the driver if none can run. Spoils the first region. */
int regions_choose_means(const struct regions *regions, struct job *job, struct means *means,
			 struct error *err);
