/* gpusol check on eight GPUs: the host link of one is at fault. */
#include "support/verdicts.h"

/* The fake's settings, the options, and then the item, its verdict, cause and command. */
static const struct fault faults[] = {
	{ "3:pcie_generation=3", "--quick", "pcie-speed", "fail", "slow link", "host" },
	{ "3:pcie_width=8", "--quick", "pcie-width", "fail", "narrow link", "host" },
	{ "3:pcie_generation=4;3:pcie_max_generation=4", "--quick", "pcie-speed", "warn", "slot",
	  "host" },
	{ BETWEEN_ROUNDS("3", "replays=40"), "--quick", "pcie-replays", "warn", "link errors",
	  "check" },
	{ "3:pinned_gbps=43", "--quick", "upload", "warn", "host", "host --direction h2d" },
	{ "3:pinned_gbps=30", "--quick", "download", "fail", "host", "host --direction d2h" },
	{ "3:pinned_gbps=39", "--quick", "like-link", "fail", "host", "host" },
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
