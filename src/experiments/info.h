/* The facts of each GPU, as a table. */
#pragma once

#include "report/report.h"

/* Adds the table "info" from the report's "gpus". */
void info_tabulate(json_t *report);
