/* What the tables "streams" and "blocking" mean: what costs most, and what removes that cost. */
#pragma once

#include "report/report.h"

/* Adds the speed-ups over the legacy stream, and advice for each GPU. */
void streams_conclude(json_t *report);
