/* The tasks of a step of srun, one on each node, and who meets whom. */
#pragma once

#include "process/tcp.h"

/* Ranks take turns at so many ports, only so that several nodes can share one machine. */
#define RANK_PORTS 16

struct ranks {
	struct list hosts; /* by rank; empty outside srun, and for its one task on one node */
	unsigned own;
	unsigned first_port;
};

/* From Slurm's variables. `first_port` is 0 to derive it from the step. Fails with STATUS_USAGE. */
int ranks_read(struct ranks *ranks, unsigned first_port, struct error *err);

/* For hosts that the user has listed: finds this one, by its `name` or for NULL by the system's. */
int ranks_find(struct ranks *ranks, const char *name, struct error *err);

/* Where that rank listens: on its node's name, at a port of its own. */
struct address ranks_address(const struct ranks *ranks, unsigned rank);

/* The rounds after which every rank has met every other. */
unsigned rounds_possible(unsigned count);

/* The fewest in which each rank meets two others, if there are two. */
unsigned rounds_needed(unsigned count);

/* With an odd count, one rank in each round gets itself, and rests. */
unsigned round_partner(unsigned count, unsigned round, unsigned rank);
