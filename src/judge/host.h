/* What the tables of host links mean. */
#pragma once

#include "report/report.h"

/* Sets vs_alone in each row that ran together with other GPUs. */
void host_relate(const json_t *report);

/* Does that, and adds a summary for each GPU. */
void host_conclude(json_t *report);
