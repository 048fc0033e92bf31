/* What a check is judged by. The report carries it as "criteria", so it can be judged again. */
#pragma once

#include "judge/limits.h"

struct criteria {
	bool quick;
	bool strict;
	double expect_gpus; /* NAN for any number */
	struct limits limits;
	const json_t *baseline; /* an array of profiles, as like.h has them; NULL for none */
};

/* Borrows from the report. Fails with STATUS_USAGE if it has none, or limits that do not parse. */
int criteria_read(const json_t *report, struct criteria *criteria, struct error *err);
