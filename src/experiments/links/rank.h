/*
 * A worker that is one rank of a collective. All ranks must make the same calls, so none decides
 * anything: each does the parent's orders and replies, with the members of COLUMNS_OUTCOME.
 *
 *   start      first, ranks,         loads NCCL; the rank is "first" plus the task's "slot",
 *              network, self         and rank 0 replies with the group's "id"
 *   join       id                    replies with the "room" for a buffer, and the "ring"
 *   prepare    op, bytes, position
 *   run        repeats               replies with "seconds", "path" and "nvls"
 *   multicast                        replies with "gpus" and "bytes"
 *   leave                            has no reply
 *
 * A failure for which another rank may be to blame is marked as that of a "witness".
 */
#pragma once

#include "experiments/job.h"

extern const struct table collective_table;
extern const struct table multicast_table;

static inline bool job_is_rank(const struct job *job)
{
	return get(job->task, "slot");
}

int rank_serve(struct job *job, struct error *err);
