/* What the table "occupancy" means: how much must be in flight before the memory is the limit. */
#pragma once

#include "report/report.h"

/* Adds the ratios to the driver, the table "knee", and a summary for each GPU. */
void knee_conclude(json_t *report);
