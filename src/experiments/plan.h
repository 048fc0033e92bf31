/* What the user asked to have measured. A worker gets it by parsing the same command line. */
#pragma once

#include "measure/method.h"
#include "topo/placement.h"

struct plan {
	struct list gpus; /* as typed; empty for all */
	bool host_only;   /* no GPU is listed or opened, and the driver is not needed */
	struct placement_wish wish;
	double timeout;         /* seconds for a step */
	double deadline;        /* seconds for the whole run, or 0 */
	double peak_gbps;       /* the user's, or 0 */
	const char *kernel_log; /* a file to read in place of /dev/kmsg, or NULL */
	struct catalogue catalogue;
	struct numbers sizes; /* empty for the experiment's default */
	struct pitch rows;
	struct means *methods; /* empty for the experiment's default */
	size_t method_count;
	void *settings; /* the command's own */
};
