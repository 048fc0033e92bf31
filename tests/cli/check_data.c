/* gpusol check on eight GPUs: one has wrong data, errors in its memory, or cannot be tested. */
#include "support/verdicts.h"

/* The fake's settings, the options, and then the item, its verdict, cause and command. */
static const struct fault faults[] = {
	{ "3:stuck=4", "", "data", "fail", "bad memory", "memory" },
	{ "3:corrupt=cuMemcpyDtoDAsync_v2", "--quick", "data", "fail", "bad memory", "copy" },
	{ "3:corrupt=cuMemcpyHtoDAsync_v2", "--quick", "data", "fail", "link errors", "host" },
	{ BETWEEN_ROUNDS("3", "ecc_errors=2"), "--quick", "ecc", "fail", "bad memory", "memory" },
	{ "3:fail=cuMemcpyDtoDAsync_v2;error=214", "--quick", "ecc", "fail", "bad memory",
	  "memory" },
	{ "3:remap_failed=1", "--quick", "row-remap", "fail", "bad memory", "check --quick" },
	{ "3:remap_pending=1", "--quick", "row-remap", "warn", "pending remap", "check" },
	{ "3:fail=cuMemAlloc_v2;error=2", "", "tested", "unknown", "not tested", "check" },
	{ "3:fail=cuDevicePrimaryCtxRetain;error=46", "--quick", "tested", "unknown", "not tested",
	  "check" },
	{ BETWEEN_ROUNDS("3", "crash=cuEventElapsedTime"), "--quick", "tested", "unknown",
	  "not tested", "check" },
	{ "3:fail=nvmlDeviceGetTotalEccErrors;error=15", "--quick", "sensors", "unknown",
	  "no sensors", "check" },
};

START_TEST(a_fault_is_found_on_its_gpu_alone)
{
	assert_found(&faults[_i]);
}
END_TEST

const struct test tests[] = {
	TEST_EACH(a_fault_is_found_on_its_gpu_alone, faults),
	{ 0 },
};
