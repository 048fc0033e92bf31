/* gpusol check: healthy nodes, its options, and evidence that is missing or arrives late. */
#include "support/verdicts.h"

#define QUICK "gpusol check --quick --json "
#define FULL "gpusol check --json "
#define TWO_SOCKETS "HWLOC_XMLFILE=$SOURCE/tests/data/two-sockets.xml "
#define FAKE_NUMA "ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 LD_PRELOAD=libcuda.so.1 "

START_TEST(a_healthy_node_passes_every_item)
{
	struct result run =
		shell(SMALL_GPU "gpus=8", "gpusol check --json --strict --expect-gpus 8");

	assert_status(run, 0);
	ck_assert_str_eq(run.err, "");
	assert_text(run.report, "verdict", "pass");
	ck_assert_uint_eq(count_rows(run.report, "check", "{'verdict': 'pass'}"),
			  count_rows(run.report, "check", "{}"));
	ck_assert_uint_eq(count_rows(run.report, "not_judged", "{'gpu': 7}"), 14);
	the_row(run.report, "not_judged", "{'gpu': 7, 'item': 'burn-in-link'}");
	the_row(run.report, "not_judged", "{'gpu': 7, 'item': 'baseline-link'}");
	ck_assert_uint_eq(count_rows(run.report, "peer", "{'status': 'ok'}"), 56 * 3UL);
	assert_near(item_of(run.report, 7, "copy"), "value", 90, 0.01);
	assert_near(item_of(run.report, 7, "copy"), "limit", 87, 0.01);
	assert_contains(notes_of(run.report), "Verdict: pass; 8 GPUs pass.");
}
END_TEST

/* What each row holds is true of GPU 0's item, and the node has the same verdict. */
static const struct {
	const char *fake;
	const char *command;
	const char *item;
	const char *verdict;
	const char *cause;
} cases[] = {
	/* The last run's load is still in the utilisation. */
	{ "utilization=100;then_at=nvmlDeviceGetMemoryInfo_v2;then_count=4;then=utilization=0",
	  QUICK, "busy", "pass", "" },
	{ "throttle=4;replays=9", QUICK, "pcie-replays", "pass", "" },
	{ "held_mib=400;processes=1", QUICK "--limit busy=1024", "busy", "pass", "" },
	{ "major=8;speed=0.75", QUICK, "copy", "pass", "" },
	{ "major=8;speed=0.7", QUICK, "copy", "fail", "slow memory" },
	{ "mig=1;speed=0.75", QUICK, "copy", "pass", "" },
	{ "pcie_width=8", QUICK "--limit pcie-width=8", "upload", "pass", "" },
	{ "pcie_width=4", QUICK "--limit pcie-width=8", "pcie-width", "fail", "narrow link" },
	{ "pinned_gbps=43", QUICK "--strict", "upload", "fail", "host" },
	{ "remap_pending=1", QUICK "--strict", "row-remap", "fail", "pending remap" },
	{ "nvml=0", QUICK, "sensors", "unknown", "no sensors" },
	{ "most_pinned=0", QUICK, "upload", "unknown", "not tested" },
	{ "l2=65536", QUICK, "copy", "unknown", "not tested" },
	{ "largest_allocation=40000", "gpusol check --json", "data", "unknown", "not tested" },
	/* The second round never comes. */
	{ "speed=0.5;" BETWEEN_ROUNDS("0", "fail=cuMemAlloc_v2"), QUICK, "copy", "unknown",
	  "not tested" },
	/* A sensor is lost between the rounds. */
	{ "throttle=0x40;" BETWEEN_ROUNDS("0", "throttle=-1"), QUICK, "slowdown", "unknown",
	  "not tested" },
	{ "load_mhz=2860;" BETWEEN_ROUNDS("0", "load_mhz=-1"),
	  QUICK "--limit copy=off,read=off,write=off", "memory-clock", "unknown", "not tested" },
	{ "node=4;remote_gbps=27", TWO_SOCKETS FAKE_NUMA QUICK "--numa-node 0 --limit gpus=off",
	  "upload", "unknown", "remote memory" },
	{ "gpus=2;0:pinned_gbps=27;1:processes=1", QUICK, "upload", "unknown", "shared uplink" },
	{ "gpus=4;0:uplink=a;1:uplink=a", QUICK, "uplink", "warn", "shared uplink" },
	{ "gpus=4;uplink=a;2:uplink=b;3:uplink=b", QUICK, "uplink", "pass", "" },
	{ "gpus=3;exclusive=1", "gpusol check --json", "peer", "pass", "" },
	{ "gpus=4;0:pcie_width=8;0:pcie_max_width=8", QUICK, "pcie-width", "warn", "slot" },
	{ "gpus=2;peer_gbps=200", FULL, "peer-rate", "warn", "peer link" },
	{ "gpus=2;peer_gbps=200", FULL "--strict", "peer-rate", "fail", "peer link" },
	{ "remap_failed=1;fail=cuDevicePrimaryCtxRetain*", QUICK, "row-remap", "fail",
	  "bad memory" },
	{ "remap_failed=1;processes=1", QUICK, "row-remap", "fail", "bad memory" },
	{ "gpus=2;0:name=Other;0:speed=0.97", QUICK, "copy", "pass", "" },
};

START_TEST(an_item_gets_its_verdict)
{
	autofree char *fake = xasprintf(SMALL_GPU "%s", cases[_i].fake);
	struct result run = shell(fake, "%s", cases[_i].command);
	const json_t *row = item_of(run.report, 0, cases[_i].item);

	assert_text(row, "verdict", cases[_i].verdict);
	assert_text(row, "cause", cases[_i].cause);
	ck_assert_msg(has_text(run.report, "verdict", cases[_i].verdict), "%s",
		      notes_of(run.report));
}
END_TEST

START_TEST(one_low_measurement_fails_nothing_and_both_are_kept)
{
	struct result run = shell(
		SMALL_GPU "speed=0.5;pinned_gbps=9;" BETWEEN_ROUNDS("0", "speed=1,pinned_gbps=54"),
		QUICK);

	assert_status(run, 0);
	assert_near(the_row(run.report, "copy", "{'op': 'read', 'attempt': 1}"), "pct_of_peak", 48,
		    0.01);
	assert_near(the_row(run.report, "copy", "{'op': 'read', 'attempt': 2}"), "pct_of_peak", 96,
		    0.01);
	assert_near(the_row(run.report, "host", "{'direction': 'h2d', 'attempt': 1}"),
		    "payload_gbps", 9, 0.01);
}
END_TEST

START_TEST(a_pass_says_what_it_does_not_cover)
{
	struct result run =
		shell(SMALL_GPU "integrated=1;major=8;ecc_errors=-1", QUICK "--limit slowdown=off");
	struct result older = shell(SMALL_GPU "major=8", QUICK);

	assert_status(run, 0);
	assert_contains(notes_of(run.report), "ecc, ecc-lifetime, copy, read, write, memory-clock, "
					      "sm-clock, pcie-speed, pcie-width, "
					      "pcie-replays");
	assert_contains(notes_of(run.report), "Turned off by --limit: slowdown.");
	assert_contains(
		notes_of(run.report),
		"whole memory, arithmetic, silent faults, burn-in, peers, all-reduce (a quick");
	the_row(run.report, "not_judged", "{'item': 'upload'}");
	ck_assert(get_flag(item_of(older.report, 0, "copy"), "uncalibrated"));
}
END_TEST

START_TEST(a_gpu_with_invalid_rates_is_no_reference)
{
	struct result run = shell(SMALL_GPU "gpus=2;1:speed=1.06", QUICK);

	assert_status(run, 3);
	assert_text(report_gpu(run.report, 0), "verdict", "pass");
}
END_TEST

static const struct {
	const char *fake;
	const char *words;
} briefs[] = {
	{ "pinned_gbps=200", "the link carries more than it could" },
	{ "most_pinned=1000", "...; 1 GPU is unknown" },
	{ "pcie_generation=3", "Gen3 (limit Gen5)" },
	{ "pcie_width=8", "x8 (limit x16)" },
	{ "remap_failed=1;processes=1", "a row remap has failed" },
	{ "name=Other", "1 GPU passes; no profile for this card" },
};

START_TEST(the_brief_line_says_what_is_wrong)
{
	autofree char *fake = xasprintf(SMALL_GPU "%s", briefs[_i].fake);

	assert_contains(shell(fake, "gpusol check --quick --brief").out, briefs[_i].words);
}
END_TEST

START_TEST(a_busy_gpu_is_left_alone)
{
	struct result run = shell(SMALL_GPU "gpus=3;1:processes=1;trace=cuDevicePrimaryCtxRetain",
				  "gpusol check --brief; cut -c1 calls | sort -u");

	assert_contains(run.out, "unknown: GPU 1 (0000:a1:00.0)");
	assert_contains(run.out, "\n0\n2\n");
}
END_TEST

static const struct {
	const char *fake;
	const char *command;
	int status;
	const char *cause;
} counts[] = {
	{ "", QUICK "--expect-gpus 2", 1, "missing GPU" },
	{ "gpus=0", QUICK "--expect-gpus 2", 1, "missing GPU" },
	{ "gpus=2", QUICK "--expect-gpus 1", 0, "extra GPU" },
	{ "", "CUDA_VISIBLE_DEVICES=0 " TWO_SOCKETS QUICK "--expect-gpus 2", 3, "hidden GPU" },
	{ "", TWO_SOCKETS QUICK, 0, "missing GPU" },
};

START_TEST(the_gpus_are_counted)
{
	autofree char *fake = xasprintf(SMALL_GPU "%s", counts[_i].fake);
	struct result run = shell(fake, "unset CUDA_VISIBLE_DEVICES; %s", counts[_i].command);

	assert_status(run, counts[_i].status);
	assert_text(item_of(run.report, -1, "gpus"), "cause", counts[_i].cause);
}
END_TEST

START_TEST(a_driver_that_does_not_start_fails_the_node)
{
	struct result run = shell("fail=cuInit;error=802", "gpusol check --brief");

	assert_status(run, 1);
	assert_contains(run.out, "fail: node");
	assert_contains(run.err, "Fabric Manager");
}
END_TEST

START_TEST(an_interrupted_check_is_unknown)
{
	struct result run = shell(SMALL_GPU BETWEEN_ROUNDS("0", "hang=cuMemcpyDtoDAsync_v2"), QUICK
				  "& until test -s hung; do sleep 0.02; done; kill $!; wait $!");

	assert_status(run, 3);
	assert_text(report_gpu(run.report, 0), "verdict", "unknown");
	assert_contains(get_text(item_of(run.report, -1, "tested"), "evidence"), "SIGTERM");
}
END_TEST

static const char *const repeated[] = { "speed=0.5", "driver_efficiency=0.5",
					"pinned_gbps=9;memory=2000000;used=1300000", "pcie_width=8",
					"gpus=2;0:peer_gbps=9" };

START_TEST(the_command_that_repeats_a_case_runs)
{
	autofree char *fake = xasprintf(SMALL_GPU "%s", repeated[_i]);
	struct result run =
		shell(fake, "gpusol check --strict | sed -n 's/^Repeat: //p' | head -1 >again; "
			    "test -s again && sh -e again");

	assert_status(run, 1);
	assert_contains(run.out, "Verdict: fail");
}
END_TEST

const struct test tests[] = {
	TEST(a_healthy_node_passes_every_item),
	TEST_EACH(an_item_gets_its_verdict, cases),
	TEST(one_low_measurement_fails_nothing_and_both_are_kept),
	TEST(a_pass_says_what_it_does_not_cover),
	TEST(a_gpu_with_invalid_rates_is_no_reference),
	TEST_EACH(the_brief_line_says_what_is_wrong, briefs),
	TEST(a_busy_gpu_is_left_alone),
	TEST_EACH(the_gpus_are_counted, counts),
	TEST(a_driver_that_does_not_start_fails_the_node),
	TEST(an_interrupted_check_is_unknown),
	TEST_EACH(the_command_that_repeats_a_case_runs, repeated),
	{ 0 },
};
