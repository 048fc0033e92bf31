/* gpusol check on eight GPUs: another process has one, and slows it. */
#include "support/verdicts.h"

/* The fake's settings, the options, and then the item, its verdict, cause and command. */
static const struct fault faults[] = {
	{ "3:processes=1;3:speed=0.4", "", "busy", "unknown", "another process", "check" },
	/* From a container, the process itself cannot be seen. */
	{ "3:held_mib=9000;3:speed=0.4", "--quick", "busy", "unknown", "another process", "check" },
	{ "3:utilization=100;3:speed=0.4", "--quick", "busy", "unknown", "another process",
	  "check" },
	/* It comes in mid-run. */
	{ AFTER_FIRST_READING("3", "processes=1,speed=0.4"), "", "busy", "unknown",
	  "another process", "check" },
	{ AFTER_FIRST_READING("3", "held_mib=600,speed=0.4"), "--quick", "busy", "unknown",
	  "another process", "check" },
	/* Nothing can tell whether there is one. */
	{ "3:utilization=-1;3:held_mib=-1;3:processes=-1;3:speed=0.4", "--quick", "copy", "unknown",
	  "another process", "copy" },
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
