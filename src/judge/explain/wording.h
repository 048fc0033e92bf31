/* An answer in words. */
#pragma once

#include "base/text.h"
#include "judge/explain/answer.h"

/* Adds a sentence to a paragraph. */
#define say(text, ...) text_add(text, " ", __VA_ARGS__)

/* The first sentence says whether the figures are normal, and the rest what would change them. */
void say_answer(char **text, const struct answer *answer);

/* How many of several tables got each answer. */
void say_tally(char **text, const struct answer *answers, size_t count);

/* As the report has it: "slower-path". */
const char *answer_name(enum answer_kind kind);
