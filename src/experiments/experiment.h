/* An experiment: the tables that it fills, and what a worker does to fill them. */
#pragma once

#include "experiments/job.h"

struct experiment {
	/* Ends with NULL. A failure outside any case becomes a row of the first. */
	const struct table *const *tables;
	/* Runs in one worker for each GPU, with its context current. Absent if none is needed. */
	int (*measure)(struct job *job, struct error *err);
	/* After a hang of any kind the GPU gets one more try, so that a second hang is proof. */
	bool confirms_hangs;
	/* Runs before the worker asks for a context. May be absent. */
	void (*prepare)(struct job *job, const struct device *device);
	bool lists_ports; /* of the network, before the work and after it */
	/* Its settings and the kernel's log, after the work, and also if no work could be done. */
	bool describes_node;
};
