/* What the table "peer" means. */
#pragma once

#include "report/report.h"

/* Adds a summary: what each route delivers, and the pairs that stand out. */
void peer_conclude(json_t *report);
