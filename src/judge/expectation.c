#include "judge/expectation.h"

struct limit expectation_for(enum item item, const json_t *gpu)
{
	static const struct limits unchanged;

	return limits_get(&unchanged, item, gpu);
}

bool expectation_applies(const json_t *gpu, double bytes)
{
	return bytes >= VERDICT_L2_MULTIPLE * get_number(gpu, "l2_bytes");
}
