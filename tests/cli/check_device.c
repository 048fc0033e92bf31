/* gpusol check on eight GPUs: the rates and the clocks of one are at fault. */
#include "support/verdicts.h"

/* The fake's settings, the options, and then the item, its verdict, cause and command. */
static const struct fault faults[] = {
	{ "3:speed=0.63", "--quick", "copy", "fail", "slow memory", "copy --method ptx" },
	{ "3:speed=0.955", "--quick", "read", "warn", "slow memory", "copy" },
	{ "3:speed=0.975", "--quick", "like-memory", "warn", "slow memory", "copy" },
	{ "3:speed=0.945", "--quick", "like-memory", "fail", "slow memory", "copy" },
	{ "3:driver_efficiency=0.68", "--quick", "driver-copy", "warn", "driver",
	  "copy --method driver,ptx" },
	{ "3:load_mhz=3090", "--quick", "memory-clock", "warn", "low clock", "memory" },
	{ "3:load_mhz=2619", "--quick", "memory-clock", "fail", "low clock", "memory" },
	{ "3:throttle=0x40;3:temperature=92", "--quick", "slowdown", "fail", "heat",
	  "memory --duration" },
	{ "3:throttle=0x88;3:speed=0.5", "--quick", "write", "fail", "power brake", "copy" },
	{ BETWEEN_ROUNDS("3", "throttle=0x20"), "--quick", "slowdown", "warn", "heat", "memory" },
	{ "3:throttle=4;3:sm_mhz=1500;3:speed=0.945", "--quick", "like-memory", "unknown",
	  "power cap", "copy" },
	{ "3:slow=2", "", "region", "fail", "slow memory", "memory" },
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
