/* What rates from any tool mean. */
#pragma once

#include "judge/explain/link.h"
#include "logs/log.h"
#include "report/report.h"

struct inquiry {
	const struct log *log; /* typed figures are a source of it, with no tool */
	struct given_link link;
	const json_t *sweep; /* a saved report, or NULL */
};

/*
 * Adds the verdict, the tables "source", "explain" and "model" and a summary; with a sweep,
 * "beside" and "winner" too. Fails with STATUS_USAGE if all the figures contradict the link, or if
 * there are none.
 */
int explain(json_t *report, const struct inquiry *inquiry, struct error *err);
