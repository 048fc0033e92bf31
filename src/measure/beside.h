/* Matrix products that run beside a transfer, as a model's do beside a server's copies. */
#pragma once

#include "measure/arithmetic.h"
#include "measure/team.h"

struct beside {
	struct arithmetic work; /* lends its kernel and operands */
	struct buffer results;
	struct events events;
	CUstream stream;
	double alone_seconds; /* of one product */
	double seconds;       /* the same, in the latest beside_run() */
};

/* Fails with STATUS_SKIPPED if the GPU has no kernel for them. Close it even after a failure. */
int beside_open(struct beside *load, struct gpu *gpu, struct error *err);
void beside_close(struct beside *load);

/* Does what team_run() does, while one more thread keeps products queued and times them. */
int beside_run(struct beside *load, struct team_site site, unsigned count, team_work *work,
	       void *context, struct error *err);
