/* An answer in words. */
#pragma once

#include "base/text.h"
#include "judge/explain/answer.h"
#include "judge/facts/verdict.h"

/* The first sentence says whether the figures are normal, and the rest what would change them. */
void say_answer(char **text, const struct diagnosis *answer);

/* How many of several tables got each answer. */
void say_tally(char **text, const struct diagnosis *answers, size_t count);

/* As the report has it: "slower-path". */
const char *answer_name(enum answer_kind kind);

enum verdict answer_verdict(const struct diagnosis *answer);
