/* Setting rates beside the driver's. */
#pragma once

#include "report/report.h"

/*
 * Sets vs_driver in each row of a table: its traffic over that of the driver's copy of the same
 * size and offsets on the same GPU.
 */
void ratio_to_driver(const json_t *report, const char *table);
