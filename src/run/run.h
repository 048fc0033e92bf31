/* The parent's side of a measurement. It never loads libcuda. */
#pragma once

#include "experiments/experiment.h"
#include "run/workers.h"

/* Whether a worker may start on a GPU, by its entry in the report. NULL admits every one. */
typedef bool admission_fn(json_t *gpu, const struct plan *plan);

struct setup {
	const struct experiment *experiment;
	const struct plan *plan;
	const struct machine *machine;
	const struct supervision *supervision;
	json_t *tasks; /* one for each GPU of the report */
	progress_fn *progress;
};

/* Starts the workers, where they do not just run side by side. Fails with the supervision. */
typedef int conduct_fn(const struct setup *setup);

/* What a command without a conduct of its own gets. */
conduct_fn run_side_by_side;

/* The task of a worker that has no GPU, and is placed beside the device at that address. */
json_t *run_host_task(const struct setup *setup, const char *pci);

/*
 * Lists the GPUs, runs the experiment on those that the plan names, and fills the report. A
 * failure of one GPU is a row. This fails if the run as a whole does, and the report then has what
 * was finished; with STATUS_USAGE the request was wrong, and the report is of no use.
 */
int run_experiment(const struct experiment *experiment, admission_fn *admits, conduct_fn *conduct,
		   const struct plan *plan, char *const *argv, progress_fn *progress,
		   json_t *report, struct error *err);
