#include "judge/expectation.h"

#include <math.h>
#include <string.h>

struct expectation expectation_for(const json_t *gpu, const char *op)
{
	bool copy = !strcmp(op, "copy");

	if (!has_text(gpu, "compute_capability", "9.0"))
		return (struct expectation){ .warn_pct = NAN, .fail_pct = 65 };
	return (struct expectation){
		.warn_pct = copy ? 87 : 92,
		.fail_pct = copy ? 80 : 85,
		.calibrated = true,
	};
}
