/* Transfers between GPUs. */
#pragma once

#include "experiments/experiment.h"
#include "experiments/links/crossing.h"

/* Shorter than a copy's, because the pairs grow with the square of the GPUs. */
#define SAMPLING_PEER ((struct sampling){ .count = 5, .seconds = 2e-3 })

struct peer_settings {
	struct crossing_settings crossing;
	bool self; /* also pair each GPU with itself, through a second context */
};

/*
 * A row for each transfer of each ordered pair. `gpu` does the work: it pushes to `peer` or pulls
 * from it. route is "nvlink" (with nvlinks), "pcie", "direct" (one of the two, but NVML does not
 * tell), "staged" or "self". Over PCIe, junction is as machine_junction() gives it.
 * advertised and enabled are the two steps of peer access.
 */
extern const struct table peer_table;

/* The same pairs, with latency_ns. */
extern const struct table peer_latency_table;

/* For the list of an experiment that calls peer_measure(). */
#define PEER_TABLES &peer_table, &peer_latency_table

/*
 * Every worker of the run must call this with the same settings, and without the turn. It starts
 * when all have come, and returns when all pairs are done. One worker at a time measures for all,
 * so that a GPU needs one more context and two buffers however many pairs there are. It makes no
 * rows if there is no pair.
 */
void peer_measure(struct job *job, const struct peer_settings *settings);

extern const struct experiment peer_experiment;
