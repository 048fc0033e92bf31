/* Whole nodes as the field has them, and the verdict that each deserves. */
#include "support/verdicts.h"

#define B200 "name=NVIDIA B200;major=10;sms=148;nvlink_version=7;peer_gbps=760;"
#define H200 "name=NVIDIA H200;"
#define GRACE "name=NVIDIA GH200 480GB;c2c=1;nvlinks=0;pinned_gbps=300;"
#define NVL "name=NVIDIA H100 NVL;nvlinks=12;"
#define L40S "name=NVIDIA L40S;major=8;minor=9;sms=142;nvlinks=-1;peer_gbps=40;"
#define GB200                                                                                      \
	"name=NVIDIA GB200;major=10;sms=152;nvlink_version=7;peer_gbps=760;c2c=1;pinned_gbps=200;"
#define GB10                                                                                       \
	"name=NVIDIA "                                                                             \
	"GB10;major=12;minor=1;sms=48;integrated=1;nvlinks=0;max_sm_mhz=3003;memory=1400000;"
#define PRO_6000 "name=NVIDIA RTX PRO 6000 Blackwell Server Edition;major=12;sms=188;nvlinks=0;"
#define AT_THE_CAP "throttle=4;milliwatts=690e3;sm_mhz=1400;"
#define PCIE(n) "pcie_generation=" n ";pcie_max_generation=" n ";pcie_card_generation=" n
/* Half of a DGX-1: the links to the other half are down, and the pairs have one or two. */
#define HALF_MESH                                                                                  \
	"gpus=4;name=Tesla "                                                                       \
	"V100-SXM2-16GB;major=7;sms=80;peer_gbps=45;0:nvlinks=4;1:nvlinks=4;2:nvlinks=5;3:"        \
	"nvlinks=5;"                                                                               \
	"0:nvlink_peers=1233;1:nvlink_peers=0223;2:nvlink_peers=01133;3:nvlink_peers=00122;"       \
	"0:peer_gbps.1=22;1:peer_gbps.0=22;0:peer_gbps.2=22;2:peer_gbps.0=22;1:peer_gbps.3=22;3:"  \
	"peer_gbps.1=22;"

static const struct node {
	const char *fake;
	const char *options;
	const char *verdicts; /* the first letter of each GPU's */
	const char *words;    /* in the findings */
} nodes[] = {
	/* Healthy ones. */
	{ "gpus=3;" B200, "", "ppp", "" },
	{ "gpus=3;nvlink_version=7;" H200, "", "ppp", "" },
	{ "gpus=3;nvlinks=-1;" H200, "", "ppp", "" },
	{ "nvlinks=0;" H200, "--quick", "p", "" },
	{ HALF_MESH, "", "pppp", "" },
	{ NVL "gpus=3;peer_gbps=40;0:peer_gbps.1=250;1:peer_gbps.0=250;0:nvlink_peers=111111111111;"
	      "1:nvlink_peers=000000000000;2:nvlinks=0;speed=0.76",
	  "", "ppp", "" },
	{ "name=NVIDIA H20;sms=78;speed=0.92;driver_efficiency=0.52", "--quick", "p", "" },
	{ L40S "clock_khz=9001000;load_mhz=8641", "--quick", "p", "" },
	{ L40S "gpus=2;0:speed=0.9;1:ecc=0", "--quick", "pw", "ECC is off" },
	{ "name=NVIDIA L4;major=8;minor=9;sms=58;throttle=4;milliwatts=70e3;sm_mhz=900", "--quick",
	  "p", "" },
	{ GRACE "held_mib=40000", "", "p", "" },
	{ "integrated=1;memory=1400000;held_mib=9000", "", "p", "" },
	{ "gpus=2;1:mig=1;1:sms=16;1:speed=0.8", "--quick", "pp", "" },
	{ "gpus=4;" H200, "--gpu 1,2", "pp", "" },

	{ "gpus=2;nvlinks=6;0:nvlink_peers=111111;1:nvlink_peers=000000;" H200, "--quick", "pp",
	  "" },
	{ "gpus=3;1:speed=1.012;2:speed=0.988", "--quick", "ppp", "" },
	{ "gpus=8;nvlinks=-1;" H200, "", "pppppppp", "" },
	{ H200 "clock_khz=3199000", "--quick", "p", "" },
	/* The slowest hosts that have been published as healthy. */
	{ "name=Tesla V100-PCIE-16GB;major=7;sms=80;pinned_gbps=9;" PCIE("3"), "--quick --strict",
	  "p", "" },
	{ "name=NVIDIA A100-SXM4-80GB;major=8;sms=108;pinned_gbps=21;" PCIE("4"),
	  "--quick --strict", "p", "" },
	{ "name=RTX 4090;major=8;minor=9;pinned_gbps=23.9;" PCIE("4"), "--quick --strict", "p",
	  "" },

	/* NVLink. */
	{ "gpus=4;nvlinks=6;0:nvlink_peers=112233;1:nvlink_peers=002233;2:nvlink_peers=001133;"
	  "3:nvlink_peers=001122;" H200,
	  "--quick", "ffff", "its model has 18" },
	{ "gpus=8;3:nvlinks=0;" H200, "--quick --gpu 3", "f", "its model has 18" },
	{ "gpus=3;2:nvlinks=-1", "--quick", "ppu", "does not tell of its NVLinks" },
	{ "gpus=2;1:nvlinks=10;" BETWEEN_ROUNDS("1", "nvlinks=18"), "--quick", "pu",
	  "for a part of the run" },
	{ "gpus=2;name=Other;" AFTER_FIRST_READING("1", "nvlinks=9"), "--quick --gpu 1", "f",
	  "earlier in the run it had 18" },
	{ "gpus=8;nvlinks=-1;peer_gbps=40;" H200, "", "uuuuuuuu", "no transfer to a peer shows" },
	{ "gpus=2;nvlinks=-1;peer_gbps=2;" H200, "", "ww", "of its ceiling of 63 GB/s" },
	{ "gpus=3;peer_gbps=5", "", "fff", "of its ceiling" },
	{ "gpus=2;1:fail=cuCtxEnablePeerAccess;1:error=2", "", "uu", "no peer access" },
	{ "gpus=2;1:fail=cuMemcpyPeer*;1:error=220", "--limit peer=off", "pf", "uncorrectable" },
	{ "gpus=4;3:nvlinks=17;3:peer_gbps=349", "", "pppf", "17 of its NVLinks" },
	{ "gpus=4;3:nvlinks=0", "--quick", "pppf", "0 of its NVLinks" },
	{ "gpus=2;1:nvlinks=6;peer_gbps=120", "", "pf", "NVLinks" },
	{ "gpus=4;3:nvlinks=17;" H200, "--quick --gpu 3", "f", "its model has 18" },
	{ "gpus=3;nvlinks=13;" H200, "--quick", "fff", "its model has 18" },
	{ "gpus=2;nvlinks=0;" H200, "--quick", "ww", "NVLinks" },
	{ "gpus=8;nvlinks=0;" H200, "--quick", "ffffffff", "NVLinks" },
	{ "gpus=2;" AFTER_FIRST_READING("1", "nvlinks=17"), "--quick", "pf", "NVLinks" },
	{ NVL "gpus=2;nvlinks=11;0:nvlink_peers=11111111111;1:nvlink_peers=00000000000", "--quick",
	  "ff", "NVLinks" },
	{ "gpus=3;peer_access=0", "", "fff", "no peer access" },
	{ "gpus=3;peer_gbps=190", "", "www", "of its ceiling" },

	/* The card itself. */
	{ "gpus=2;1:ecc_errors=12", "--quick", "pf", "12 uncorrectable ECC errors" },
	{ "gpus=2;1:ecc_errors=12;1:processes=1", "--quick", "pf", "ECC" },
	{ "gpus=3;0:ecc=0", "--quick", "wpp", "ECC is off" },
	{ "name=Other;gpus=3;1:sms=114", "--quick", "pwp", "114 SMs" },
	{ H200 "sms=114", "--quick", "w", "114 SMs" },
	{ "gpus=2;1:temperature=94", "--quick", "pw", "94 C" },
	{ "gpus=3;2:speed=0.85;2:ecc=0;2:sms=140;" B200, "--quick", "ppf", "below other GPUs" },
	{ B200 "speed=0.74", "--quick", "w", "66.6%" },
	{ "gpus=2;0:sm_mhz=490", "--quick", "fp", "490 MHz" },
	{ "gpus=3;0:sm_mhz=1400", "--quick", "wpp", "1400 MHz" },
	{ "gpus=2;1:throttle=4;1:milliwatts=150e3;1:sm_mhz=900", "--quick", "pw", "150 W" },

	{ "gpus=3;2:throttle=4;2:milliwatts=360e3;2:sm_mhz=620", "--quick", "ppw", "620 MHz" },
	{ "gpus=3;2:throttle=4;2:milliwatts=350e3;2:sm_mhz=1250", "--quick", "ppw", "power cap" },
	{ "gpus=3;2:throttle=4;2:milliwatts=690e3;2:sm_mhz=1400", "--quick", "ppp", "" },
	{ "throttle=4;milliwatts=360e3;sm_mhz=650", "--quick", "w", "650 MHz" },
	{ H200 "clock_khz=2000000", "--quick", "f", "where 3201 MHz is rated" },
	{ "gpus=4;speed=0.8;3:speed=1;" B200, "--quick", "fffp", "below the best GPU" },
	{ "gpus=2;1:fail=nvmlDeviceGetTotalEcc*;1:error=4", "--quick", "pu",
	  "ecc_uncorrected is missing" },
	{ "mig=1;fail=nvmlDeviceGetTotalEcc*;error=4", "--quick", "p", "" },

	/* What the driver says of it. */
	{ "gpus=2;1:xid=79", "--quick", "pf", "Xid 79 came during the run: the GPU has fallen" },
	{ "xid=31", "--quick", "p", "" },
	{ "xid=999", "--quick", "w", "Xid 999" },
	{ "xid=-1", "--quick", "p", "" },
	{ "gpus=2;1:fail=nvmlDeviceRegisterEvents;1:error=4", "--quick", "pu",
	  "xids_watched is missing" },
	{ "mig=1;fail=nvmlDeviceRegisterEvents;error=4", "--quick", "p", "" },
	{ "gpus=2;0:recovery=1", "--quick", "fp", "needs a reset" },
	{ "recovery=1;fail=cuDevicePrimaryCtxRetain*;error=46", "--quick", "f", "needs a reset" },
	{ "compute_mode=2;fail=cuDevicePrimaryCtxRetain*;error=46", "--quick", "u",
	  "prohibited mode" },
	{ "gpus=2;fabric=3", "--quick", "pp", "" },
	{ "gpus=2;fabric=3;1:fabric=2", "--quick", "pf", "still in progress" },
	{ "fabric=3;fabric_status=999", "--quick", "f", "NVML error 999" },
	{ "gpus=2;1:nvlink_errors=40", "--quick", "pw", "NVLink errors rose by 40" },
	{ "power_limit=500000", "--quick", "w", "500 W, and the default 700 W" },
	{ "power_limit=500000", "--quick --limit power-limit=500", "p", "" },
	{ "memory_temperature=96", "--quick", "w", "memory is at 96 C" },
	{ "remapped_rows=3", "--quick", "p", "" },
	{ "remapped_rows=3;spent_banks=1", "--quick", "w", "no spare row" },
	{ "retired_pages=40;remap_pending=-1;remap_failed=-1", "--quick", "w", "40 pages" },
	{ "gpus=2;1:sram_exceeded=1", "--quick", "pf", "SRAM errors exceed" },
	{ "unrepairable=1;tpc_repair=1", "--quick", "f", "cannot be repaired" },
	{ "gpus=3;1:channel_repair=1;2:tpc_repair=1", "--quick", "pww", "TPC is pending" },
	{ "fail=nvmlDeviceGetSramEcc*;error=4", "--quick --strict", "p", "" },
	{ "sram_exceeded=-1;tpc_repair=-1;unrepairable=-1", "--quick", "p", "go by: repair" },
	{ "ecc_corrected=9000", "--quick", "p", "" },
	{ BETWEEN_ROUNDS("0", "ecc_corrected=9000"), "--quick", "w", "rose by 9000" },
	{ "confidential=1;pinned_gbps=4", "--quick --strict", "p", "" },
	{ "gpus=2;1:fail=nvmlDeviceGetFieldValues;1:error=999", "--quick", "pu", "NVML error 999" },
	{ "gpus=2;1:hang=nvmlDeviceGetSerial", "--quick --timeout 2", "pu", "nvmlDeviceGetSerial" },

	/* Every GPU alike is slow. */
	{ "gpus=2;sm_mhz=1250", "--quick", "ww", "1250 MHz" },
	{ "gpus=2;name=Other;sm_mhz=500", "--quick", "ff", "500 MHz" },
	{ "gpus=2;compute_speed=0.3;" B200, "", "ff", "of the peak at its clock" },
	{ "name=Other;compute_speed=0.33", "", "f", "of the peak at its clock" },
	{ "gpus=3;peer_gbps=240", "", "www", "53% of its ceiling" },
	{ "gpus=3;" B200 "peer_gbps=250", "", "fff", "28% of its ceiling" },
	{ "gpus=3;peer_gbps=240", "--limit peer=off", "ppp", "" },
	{ L40S "gpus=2;peer_gbps=9.9;" PCIE("4"), "", "ww", "ACS" },
	{ "gpus=2;pinned_gbps=6", "--quick", "ff", "upload gets 6.0 GB/s" },
	{ "gpus=4;" GB200, "--quick --strict", "pppp", "" },
	{ "gpus=4;" GB200 "nvlinks=0", "--quick", "ffff", "its model has 18" },
	{ PRO_6000 "speed=0.735", "--quick", "w", "copy gets 66" },
	{ GB10 "sm_mhz=2411", "--strict", "p", "" },
	{ GB10 "sm_mhz=513", "--quick", "f", "513 MHz" },

	/* No fault, though it looks like one. */
	{ "name=NVIDIA B300 SXM6 AC;major=10;minor=3;sms=148;pcie_card_generation=6",
	  "--quick --strict", "p", "" },
	{ AT_THE_CAP "speed=0.86", "--quick", "w", "Cause: power cap" },
	{ AT_THE_CAP "sm_mhz=380", "--quick", "w", "Cause: power cap" },

	/* A burn-in must load the GPU. */
	{ "milliwatts=120e3", "--duration 0.2", "u", "drew 120 W" },
	{ "milliwatts=120e3;power_limit=125e3", "--duration 0.2", "w", "limit is 125 W" },
	{ "throttle=4;milliwatts=420e3;sm_mhz=1500", "--duration 0.2", "w", "drew 420 W" },
	{ AT_THE_CAP, "--duration 0.2 --strict", "p", "" },

	/* Broken is not busy. */
	{ "gpus=2;1:fail=cuDevicePrimaryCtxRetain;1:error=999", "--quick", "pf", "refuses" },
	{ "fail=cuDevicePrimaryCtxRetain;error=46", "--quick", "f", "without a licence" },
	{ "fail=cuDevicePrimaryCtxRetain;error=999;nvml=0", "--quick", "u", "(999)" },
	{ "fail=cuDevicePrimaryCtxRetain;error=807", "--quick", "u", "MPS" },
	{ "gpus=2;1:fail=cuLaunchKernel;1:error=719", "--quick", "pf", "faulted twice" },
	{ "gpus=2;1:fail=cuLaunchKernel;1:error=226", "--quick", "pf", "faulted twice" },
	{ "fail=cuLaunchKernel;error=702", "--quick", "u", "watchdog" },
	{ "xid=109", "--quick", "f", "Xid 109" },
	{ "xid=149", "--quick", "f", "an NVLink error" },
	{ "xid=145", "--quick", "w", "an NVLink error" },
	{ "gpus=2;1:nvlink_errors=40;" B200, "--quick", "pw", "NVLink errors rose by 40" },

	/* A fault that comes between the rounds. */
	{ BETWEEN_ROUNDS("0", "speed=0.86"), "--quick", "f", "copy gets 77.4%" },
	{ BETWEEN_ROUNDS("0", "speed=0.5"), "--quick", "f", "copy gets 45.0%" },
	{ BETWEEN_ROUNDS("0", "pcie_width=4"), "--quick", "u", "fell during the run" },

	/* A dead GPU. */
	{ "gpus=3;1:fail=nvmlDevice*;1:error=15", "--quick", "pfp", "off the bus" },
	{ "gpus=2;1:fail=nvmlDevice*;1:error=16;1:processes=1", "--quick", "pf", "needs a reset" },
	{ "gpus=2;1:fail=cuMemcpy*;1:error=220", "--quick", "pf", "NVLink error" },
	{ "gpus=2;1:hang=cuMemcpy*", "--quick --timeout 2", "pf", "hung twice" },
	{ "gpus=2;1:hang=cuDevicePrimaryCtxRetain", "--quick --timeout 2", "pf", "hung twice" },

	{ "gpus=2;1:hang=cuMemcpy*", "--quick --timeout 10 --deadline 25", "pf", "hung twice" },

	/* What hangs costs only its own verdict. */
	{ "gpus=3;1:hang=nvmlDeviceGetTotalEccErrors", "--quick --timeout 2", "pup",
	  "from nvmlDeviceGetTotalEccErrors" },
	{ "gpus=2;1:hang=nvmlDeviceGetClockInfo", "--quick --timeout 2", "pu",
	  "nvmlDeviceGetClockInfo" },
	{ "gpus=2;0:hang=cuDeviceGet", "--quick --timeout 2", "up", "asking CUDA about GPU 0" },
	{ "gpus=3;1:hang=cuMemcpy*", "--quick --deadline 12", "pup", "no answer" },
	{ "gpus=4;2:hang=cuCtxEnablePeerAccess", "--timeout 2", "ppfp", "hung twice" },
	{ "gpus=3;1:peer_hang.2=stride16x4", "--timeout 2", "pup", "no answer" },
	{ "gpus=3;0:hang=cuMemcpyPeerAsync", "--timeout 2", "fpp", "hung twice" },

	/* The host link. */
	{ "pinned_gbps=30", "--quick", "w", "Cause: host" },
	{ "gpus=3;pinned_gbps=30", "--quick", "www", "Cause: host" },
	{ "gpus=3;1:pinned_gbps=30", "--quick", "pfp", "upload" },
	{ "pinned_gbps=30", "--quick --limit upload=60", "f", "upload" },
	{ "fail=cuMemHostRegister*;error=801;pinned_gbps=5.26", "--quick", "w", "Cause: host" },
	{ GRACE "pinned_gbps=5", "--quick", "f", "upload gets 5.0 GB/s" },
	{ "gpus=2;pcie_width=8", "--quick", "ww", "x8" },
	{ "gpus=2;1:pcie_width=8", "--quick", "pf", "x8" },
	{ "pcie_width=4", "--quick", "f", "x4" },
	{ H200 "pcie_width=1;pcie_max_width=1", "--quick", "w", "the card can do x16" },
	{ "gpus=4;pinned_gbps=3;3:pinned_gbps=54", "--quick", "fffp", "upload" },
	{ "gpus=2;1:pcie_width=1;1:pcie_max_width=1", "--quick", "pf", "x1" },
	{ "gpus=2;1:pcie_width=8;1:pcie_max_width=8;1:pinned_gbps=2", "--quick", "pf", "upload" },
	{ "pinned_gbps=30;" BETWEEN_ROUNDS("0", "replays=1"), "--quick", "w", "rose by 1" },
	{ "pinned_gbps=30;" BETWEEN_ROUNDS("0", "replays=500"), "--quick", "f", "link errors" },
};

START_TEST(a_node_gets_the_verdict_that_it_deserves)
{
	const struct node *node = &nodes[_i];
	autofree char *fake = xasprintf(SMALL_GPU "%s", node->fake);
	struct result run = shell(fake, "gpusol check --json %s", node->options);
	char verdicts[16] = "";

	json_each(gpu, get(run.report, "gpus"))
		verdicts[gpu_index] = *get_text(gpu, "verdict");
	ck_assert_msg(!strcmp(verdicts, node->verdicts), "%s: %s: %.2000s", node->fake, verdicts,
		      strstr(notes_of(run.report), "Verdict"));
	assert_contains(notes_of(run.report), node->words);
	assert_status(run, strchr(verdicts, 'f') ? 1 : strchr(verdicts, 'u') ? 3 : 0);
}
END_TEST

START_TEST(a_driver_that_does_not_start_fails_where_gpus_are_expected)
{
	struct result run = shell("fail=cuInit;error=802", "gpusol check --json --expect-gpus 8");

	assert_status(run, 1);
	assert_contains(get_text(item_of(run.report, -1, "gpus"), "evidence"), "Fabric Manager");
	assert_status(shell("fail=cuInit;error=807", "gpusol check --expect-gpus 8"), 3);
	assert_status(shell("fail=cuInit;error=101",
			    "CUDA_VISIBLE_DEVICES=0,0 gpusol check --expect-gpus 8"),
		      3);
}
END_TEST

static const struct {
	int error;
	int status;
} starts[] = { { 802, 1 }, { 803, 1 }, { 999, 1 }, { 3, 1 }, { 100, 3 },
	       { 804, 3 }, { 805, 3 }, { 304, 3 }, { 34, 3 } };

START_TEST(a_driver_that_cannot_start_fails_but_a_process_without_a_gpu_does_not)
{
	autofree char *fake = xasprintf("fail=cuInit;error=%d", starts[_i].error);

	assert_status(shell(fake, "gpusol check --quick"), starts[_i].status);
}
END_TEST

START_TEST(peers_without_access_are_not_called_tested)
{
	struct result run =
		shell(SMALL_GPU "gpus=2;name=Other;nvlinks=0;peer_access=0", "gpusol check --json");

	assert_status(run, 0);
	assert_contains(notes_of(run.report), "peers (there is no peer access)");
}
END_TEST

START_TEST(a_repeat_keeps_what_the_verdict_rested_on)
{
	shell(SMALL_GPU, "gpusol check --quick -o \"it's.json\"");

	const json_t *report = shell(SMALL_GPU "speed=0.99",
				     "gpusol check --quick --json --baseline \"it's.json\" "
				     "--limit baseline-memory=0.5,copy=95 --expect-gpus 2")
				       .report;

	json_each(row, report_rows(report, "check"))
		if (get(row, "repeat"))
			assert_status(shell(SMALL_GPU "speed=0.99", "%s", get_text(row, "repeat")),
				      1);
	ck_assert_uint_eq(count_rows(report, "check", "{'verdict': 'fail'}"), 3);
}
END_TEST

START_TEST(a_baseline_knows_the_gpus_and_the_links_that_there_were)
{
	const char *again = "gpusol check --quick --baseline two.json";

	assert_status(
		shell(SMALL_GPU "gpus=3;name=Other;nvlinks=12", "gpusol check --quick -o two.json"),
		0);
	assert_status(shell(SMALL_GPU "gpus=3;name=Other;nvlinks=12;uuid=1", "%s", again), 0);
	assert_status(shell(SMALL_GPU "gpus=3;name=Other;nvlinks=6;uuid=1", "%s", again), 1);
	assert_status(shell(SMALL_GPU "gpus=3;name=Other;nvlinks=-1", "%s", again), 3);
	assert_status(shell(SMALL_GPU "gpus=2;name=Other;nvlinks=12", "%s", again), 3);
	assert_status(shell(SMALL_GPU "gpus=2;name=Other;nvlinks=12", "%s --expect-gpus 2", again),
		      0);
}
END_TEST

static const char *const hangs[] = { "gpus=4;hang=cuInit", "gpus=4;hang=nvmlDevice*",
				     "gpus=4;hang=cuMem*" };

/* Without the deadline, the hour of the timeout would outlast this test's own. */
START_TEST(the_deadline_ends_a_run_in_which_everything_hangs)
{
	struct result run = shell(hangs[_i], "gpusol check --json --timeout 1h --deadline 2");

	assert_status(run, 3);
	assert_contains(notes_of(run.report), "the deadline came");
}
END_TEST

START_TEST(the_deadline_keeps_what_was_finished)
{
	struct result run =
		shell(SMALL_GPU "corrupt=cuMemcpyHtoD*;" BETWEEN_ROUNDS("0", "hang=cuMemAlloc*"),
		      "gpusol check --quick --json --deadline 5");

	assert_status(run, 1);
	the_row(run.report, "copy", "{'op': 'read', 'status': 'ok'}");
	assert_contains(get_text(item_of(run.report, 0, "tested"), "evidence"),
			"the deadline came while allocating");
}
END_TEST

/* The stop lasts longer than the timeout. The hang ends only with it, when the worker is killed. */
START_TEST(time_spent_stopped_is_no_timeout)
{
	struct result run =
		shell(SMALL_GPU "hang=cuMemHostAlloc",
		      "gpusol check --quick --json --timeout 3 & until test -s hung; do sleep "
		      "0.02; done; "
		      "kill -STOP $!; sleep 3.5; kill -CONT $!; sleep 0.3; kill $!; wait $!");

	assert_contains(notes_of(run.report), "SIGTERM");
	assert_lacks(run.out, "no answer");
}
END_TEST

START_TEST(the_fake_driver_refuses_a_key_that_it_does_not_know)
{
	static const char *const typos[] = { "sped=0.5", "1:speed", "then=sped=1",
					     "peer_gbps.x=1" };

	for (size_t i = 0; i < ARRAY_SIZE(typos); i++) {
		struct result run = shell(typos[i], "gpusol check --quick");

		assert_status(run, 3);
		assert_contains(run.err, "FAKE: ");
	}
}
END_TEST

START_TEST(a_failed_gpu_gets_a_record_for_the_vendor)
{
	static const char *const parts[] = {
		"1650000000077",    "692-2G520-0200-000",  "G520.0200.00.05",
		"value 3, limit 1", "uncorrectable ECC 3", "gpusol check --quick --gpu GPU-"
	};
	const char *terminal =
		shell(SMALL_GPU "gpus=2;1:ecc_errors=3;1:serial=1650000000077<i>",
		      "gpusol check --quick -o page.html -o saved.json | tr -s ' \n' ' '")
			.out;
	const char *page = shell("", "cat page.html").out;

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		assert_contains(terminal, parts[i]);
		assert_contains(page, parts[i]);
	}
	assert_lacks(page, "77<i>");
	ck_assert_uint_eq(count_rows(shell("", "gpusol check --from saved.json --json").report,
				     "record", "{}"),
			  1);
	assert_lacks(shell("", "gpusol check --from saved.json --limit ecc=off").out, "vendor");
}
END_TEST

START_TEST(a_card_without_a_profile_says_so_in_every_format)
{
	static const char *const formats[][2] = {
		{ "table", "no profile" }, { "json", "\"profile_figures\": \"none\"" },
		{ "csv", "no profile" },   { "svg", "no profile" },
		{ "html", "no profile" },  { "prometheus", "figures=\"none\"" },
	};

	shell(SMALL_GPU "name=Other", "gpusol check --quick -o saved.json");
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		assert_contains(
			shell("", "gpusol report -f %s saved.json | tr '\n' ' '", formats[i][0])
				.out,
			formats[i][1]);
	the_row(shell(B200, "gpusol info --json").report, "info",
		"{'profile': 'B200', 'profile_figures': 'published'}");
	the_row(shell(H200, "gpusol info --json").report, "info",
		"{'profile': 'H200 SXM', 'profile_figures': 'ours'}");
}
END_TEST

const struct test tests[] = {
	TEST_EACH(a_node_gets_the_verdict_that_it_deserves, nodes),
	TEST(a_driver_that_does_not_start_fails_where_gpus_are_expected),
	TEST_EACH(a_driver_that_cannot_start_fails_but_a_process_without_a_gpu_does_not, starts),
	TEST(peers_without_access_are_not_called_tested),
	TEST(a_repeat_keeps_what_the_verdict_rested_on),
	TEST(a_baseline_knows_the_gpus_and_the_links_that_there_were),
	TEST_EACH(the_deadline_ends_a_run_in_which_everything_hangs, hangs),
	TEST(the_deadline_keeps_what_was_finished),
	TEST(time_spent_stopped_is_no_timeout),
	TEST(the_fake_driver_refuses_a_key_that_it_does_not_know),
	TEST(a_failed_gpu_gets_a_record_for_the_vendor),
	TEST(a_card_without_a_profile_says_so_in_every_format),
	{ 0 },
};
