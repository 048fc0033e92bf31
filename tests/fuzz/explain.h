#pragma once

#include "report/report.h"

/* What `gpusol explain` makes of some figures beside this saved sweep. */
json_t *explain_beside(const json_t *sweep);
