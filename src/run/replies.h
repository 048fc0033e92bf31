/* What the replies of a group's ranks say together. */
#pragma once

#include "report/table.h"

/* The least and the greatest of a member. NAN if no reply has it. */
double replies_least(const json_t *replies, const char *key);
double replies_most(const json_t *replies, const char *key);

/*
 * Gives the row the outcome that best tells what went wrong, and a "host" and a "gpu" if that
 * points to only one. It is a success only if all of the `ranks` have said so.
 */
void replies_put_outcome(const json_t *replies, size_t ranks, json_t *row);

/* Whether all of the `ranks` can go on: wrong data allows that, and no other failure does. */
bool replies_are_in_step(const json_t *replies, size_t ranks);
