/* What a healthy GPU's memory delivers to the best kernel, as a share of its rated peak. */
#pragma once

#include "report/report.h"

struct expectation {
	double warn_pct; /* NAN where there is no calibration */
	double fail_pct;
	bool calibrated; /* on real cards of this kind */
};

/* Below this share of the best kernel's rate, the driver's copy is slow. */
#define SLOW_DRIVER_RATIO 0.9
/* Below this share of its rating, the memory clock is low. */
#define LOW_CLOCK_RATIO 0.97

/* `op` is "copy", "read" or "write". */
struct expectation expectation_for(const json_t *gpu, const char *op);
