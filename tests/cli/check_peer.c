/* gpusol check on eight GPUs: the links from one to its peers are at fault. */
#include "support/verdicts.h"

/* The fake's settings, the options, and then the item, its verdict, cause and command. */
static const struct fault faults[] = {
	{ "3:peer_corrupt.5=*", "", "peer", "fail", "peer path", "peer" },
	/* Only a kernel's reads come back empty. */
	{ "3:peer_idle.5=stride16x4", "", "peer", "fail", "peer path", "peer" },
	{ "3:peer_hang.5=*", "--timeout 5", "peer", "fail", "peer path", "peer" },
	{ "3:peer_gbps.5=90", "", "peer", "fail", "peer link", "peer" },
	{ "3:peer_access=0", "", "peer", "fail", "peer link", "peer" },
	/* The others see it too, and must not be blamed. */
	{ "3:nvlinks=12;3:peer_gbps=245;peer_gbps.3=245", "", "peer", "fail", "peer link", "peer" },
	{ "3:peer_ruin.5=stride16x4", "", "peer", "unknown", "not tested", "check" },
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
