/* What the table "copy" means. */
#pragma once

#include "report/report.h"

/* Adds the ratios to the driver, and a summary for each GPU. */
void copy_conclude(json_t *report);
