/* What a log says of its run, outside the table: the ranks, NCCL's debug lines and how it ended. */
#pragma once

#include "logs/source.h"
#include "logs/words.h"

/* Whether a tool prints this line when it starts. */
bool job_starts_at(const char *line);

/* Takes what a clean line says. `words` is for scratch. */
void job_read(struct log_job *job, const char *line, size_t number, struct words *words);

/* After a row of results, a launcher's earlier complaint was not the end of the run. */
void job_go_on(struct log_job *job);

/* Whether a run of nccl-tests began, and neither ended nor came to its last size. */
bool job_was_cut_short(const struct log_job *job, uint64_t largest_bytes);
