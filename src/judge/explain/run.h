/* The parts of an answer that go by the run, and not by its curve. */
#pragma once

#include "judge/explain/diagnosis.h"

/* Whether it failed, was cut short, or sent nothing over the link. */
bool run_broke(const struct log_table *source, const struct given_link *link);
void say_broken(char **text, const struct diagnosis *answer);

/* The link that was given, or else that of the card which the log names. */
struct given_link run_link(const struct log_table *source, struct given_link given);

/* Of a collective whose ranks the log lists. */
struct expectation run_expectation(const struct diagnosis *answer);

/* What NCCL's debug lines give as the cause of a low rate. False if they give none. */
bool say_causes(char **text, const struct log_job *job);

enum answer_kind matrix_answer(const struct diagnosis *answer);
void say_matrix(char **text, const struct diagnosis *answer);
