/* gpusol check on eight GPUs: one has a fault, and the other seven must pass. */
#include "support/verdicts.h"

#define FAULTY 3

static const struct fault {
	const char *fake;
	const char *options;
	const char *item;
	const char *verdict;
	const char *cause;
} faults[] = {
	/* Its rates and clocks. */
	{ "3:speed=0.63", "--quick", "copy", "fail", "slow memory" },
	{ "3:speed=0.955", "--quick", "read", "warn", "slow memory" },
	{ "3:speed=0.975", "--quick", "like-memory", "warn", "slow memory" },
	{ "3:speed=0.945", "--quick", "like-memory", "fail", "slow memory" },
	{ "3:driver_efficiency=0.68", "--quick", "driver-copy", "warn", "driver" },
	{ "3:load_mhz=3090", "--quick", "memory-clock", "warn", "low clock" },
	{ "3:load_mhz=2619", "--quick", "memory-clock", "fail", "low clock" },
	{ "3:throttle=0x40;3:temperature=92", "--quick", "slowdown", "fail", "heat" },
	{ "3:throttle=0x88;3:speed=0.5", "--quick", "write", "fail", "power brake" },
	{ BETWEEN_ROUNDS("3", "throttle=0x20"), "--quick", "slowdown", "warn", "heat" },
	{ "3:throttle=4;3:sm_mhz=1500;3:speed=0.945", "--quick", "like-memory", "warn",
	  "power cap" },
	{ "3:slow=2", "", "region", "fail", "slow memory" },

	/* Wrong data, errors in its memory, or it cannot be tested. */
	{ "3:stuck=4", "", "data", "fail", "bad memory" },
	{ "3:corrupt=cuMemcpyDtoDAsync_v2", "--quick", "data", "fail", "bad memory" },
	{ "3:corrupt=cuMemcpyHtoDAsync_v2", "--quick", "data", "fail", "link errors" },
	{ BETWEEN_ROUNDS("3", "ecc_errors=2"), "--quick", "ecc", "fail", "bad memory" },
	{ "3:fail=cuMemcpyDtoDAsync_v2;error=214", "--quick", "ecc", "fail", "bad memory" },
	{ "3:remap_failed=1", "--quick", "row-remap", "fail", "bad memory" },
	{ "3:remap_pending=1", "--quick", "row-remap", "warn", "pending remap" },
	{ "3:fail=cuMemAlloc_v2;error=2", "", "tested", "unknown", "not tested" },
	{ "3:fail=cuDevicePrimaryCtxRetain;error=46", "--quick", "responding", "fail", "dead GPU" },
	{ BETWEEN_ROUNDS("3", "crash=cuEventElapsedTime"), "--quick", "tested", "unknown",
	  "not tested" },
	{ "3:fail=nvmlDeviceGetTotalEccErrors;error=999", "--quick", "sensors", "unknown",
	  "no sensors" },
	{ "3:fail=nvmlDeviceGetClockInfo;error=999", "--quick", "sensors", "unknown",
	  "no sensors" },
	{ "3:fail=nvmlDeviceGetCurrentClocksEventReasons;error=999", "--quick", "sensors",
	  "unknown", "no sensors" },

	/* Its host link. */
	{ "3:pcie_generation=3", "--quick", "pcie-speed", "fail", "slow link" },
	{ "3:pcie_width=8", "--quick", "pcie-width", "fail", "narrow link" },
	{ "3:pcie_generation=4;3:pcie_max_generation=4", "--quick", "pcie-speed", "warn", "slot" },
	{ BETWEEN_ROUNDS("3", "replays=40"), "--quick", "pcie-replays", "warn", "link errors" },
	{ "3:pinned_gbps=43", "--quick", "upload", "warn", "host" },
	{ "3:pinned_gbps=30", "--quick", "download", "fail", "host" },
	{ "3:pinned_gbps=39", "--quick", "like-link", "fail", "host" },

	/* Its links to its peers. */
	{ "3:peer_corrupt.5=*", "", "peer", "fail", "peer path" },
	/* Only a kernel's reads come back empty. */
	{ "3:peer_idle.5=stride16x4", "", "peer", "fail", "peer path" },
	{ "peer_corrupt.3=*", "--limit peer=off", "data", "fail", "peer path" },
	{ "peer_corrupt.3=*;3:then_at=nvmlDeviceGetPcieReplayCounter;then_count=3;then=utilization="
	  "90",
	  "", "data", "fail", "peer path" },
	{ "3:peer_hang.5=*", "--timeout 5", "peer", "fail", "peer path" },
	{ "3:peer_gbps.5=90", "", "peer", "fail", "peer link" },
	{ "3:peer_access=0", "", "peer", "fail", "peer link" },
	/* The others see it too, and must not be blamed. */
	{ "3:nvlinks=12;3:peer_gbps=245;peer_gbps.3=245", "", "peer", "fail", "peer link" },
	{ "3:peer_ruin.5=stride16x4", "", "peer", "unknown", "not tested" },

	/* Another process has it, and slows it. */
	{ "3:processes=1;3:speed=0.4", "", "busy", "unknown", "another process" },
	/* From a container, the process itself cannot be seen. */
	{ "3:held_mib=9000;3:speed=0.4", "--quick", "busy", "unknown", "another process" },
	{ "3:utilization=100;3:speed=0.4", "--quick", "busy", "unknown", "another process" },
	/* It comes in mid-run. */
	{ AFTER_FIRST_READING("3", "processes=1,speed=0.4"), "", "busy", "unknown",
	  "another process" },
	{ AFTER_FIRST_READING("3", "held_mib=600,speed=0.4"), "--quick", "busy", "unknown",
	  "another process" },
	/* Nothing can tell whether there is one. */
	{ "3:utilization=-1;3:held_mib=-1;3:processes=-1;3:speed=0.4", "--quick", "copy", "unknown",
	  "another process" },
};

static int status_for(const char *verdict)
{
	return !strcmp(verdict, "fail") ? 1 : !strcmp(verdict, "unknown") ? 3 : 0;
}

START_TEST(a_fault_is_found_on_its_gpu_alone_and_can_be_repeated)
{
	const struct fault *fault = &faults[_i];
	autofree char *fake = xasprintf(SMALL_GPU "gpus=8;%s", fault->fake);
	struct result run = shell(fake, "gpusol check --json %s", fault->options);

	ck_assert_msg(run.report, "%s: %s", fault->fake, run.err);
	ck_assert_uint_eq(json_array_size(get(run.report, "gpus")), 8);
	json_each(gpu, get(run.report, "gpus"))
		ck_assert_msg(
			has_text(gpu, "verdict", gpu_index == FAULTY ? fault->verdict : "pass"),
			"%s: GPU %zu: %s: %.2000s", fault->fake, gpu_index,
			get_text(gpu, "verdict"), strstr(notes_of(run.report), "Verdict"));

	const json_t *row = item_of(run.report, FAULTY, fault->item);

	assert_status(run, status_for(fault->verdict));
	assert_text(run.report, "verdict", fault->verdict);
	assert_text(row, "verdict", fault->verdict);
	assert_text(row, "cause", fault->cause);
	assert_text(the_row(run.report, "overview", "{'gpu': 3}"), "cause", fault->cause);
	ck_assert(get(row, "finding") && get(row, "evidence") && get(row, "advice"));
	if (strcmp(fault->verdict, "unknown") == 0)
		return;
	run = shell(fake, "%s --json --timeout 5", get_text(row, "repeat"));
	assert_status(run, 1);
	assert_text(item_of(run.report, FAULTY, fault->item), "verdict", "fail");
}
END_TEST

const struct test tests[] = {
	TEST_EACH(a_fault_is_found_on_its_gpu_alone_and_can_be_repeated, faults),
	{ 0 },
};
