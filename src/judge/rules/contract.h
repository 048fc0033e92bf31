/* A contract: what every node must have and reach. Each of its lines sets the limit of one rule. */
#pragma once

#include "judge/rules/limits.h"

/* Adds the lines of a file as "name = value". Both fail with STATUS_USAGE. */
int contract_read(const char *path, struct list *lines, struct error *err);

/* Applies one such line, which must last as long as the limits. Returns its rule, or NULL. */
const struct rule *contract_apply(struct limits *limits, const char *line, struct error *err);

/* Sets the limits that a saved check was given, with those of its contract on top. */
int limits_of_run(struct limits *limits, const struct run *run, struct error *err);
