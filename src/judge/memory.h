/* What the tables "memory" and "soak" mean. */
#pragma once

#include "report/report.h"

/* How even the rates of a GPU's regions are. Those that are too small to tell are left out. */
struct evenness {
	const json_t *slowest; /* NULL if no region has a rate */
	double median_gbps;
	double below_pct; /* the slowest, against the median */
};

/* `regions` is an array of that GPU's rows. */
struct evenness memory_evenness(const json_t *gpu, const json_t *regions);

/* Adds the table "drift" after a soak, and a summary for each GPU. */
void memory_conclude(json_t *report);

/* Like outcome_of(), but an uncorrectable ECC error during the run is a fault too. */
enum exit_status memory_outcome(const json_t *report, struct error *why);
