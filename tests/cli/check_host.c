/* What check records of the host, its kernel's log and the fabric, in made-up trees of sysfs. */
#include "support/verdicts.h"

/*
 * GPU 0 and a port are behind one switch, and GPU 1 has a root port of its own. "acs BRIDGE BITS"
 * gives a bridge an ACS capability, second in its list. "aer ADDRESS" logs an error.
 */
#define HOST                                                                                       \
	"d=sys/bus/pci/devices ib=sys/class/infiniband/mlx5_0; mkdir -p $d $ib/ports/1 dev proc; " \
	"add() { p=sys/devices/pci0000:90; for a; do p=$p/0000:$a; mkdir -p $p; "                  \
	"echo 0x10de >$p/vendor; ln -sfn $PWD/$p $d; done; }; "                                    \
	"add 90:01.0 91:00.0 92:00.0 a0:00.0; add 90:01.0 91:00.0 92:01.0 b0:00.0; "               \
	"add 90:02.0 a1:00.0; ln -s $PWD/$d/0000:b0:00.0 $ib/device; "                             \
	"for a in $d/*; do echo 4 >$a/numa_node; done; "                                           \
	"acs() { { head -c 256 /dev/zero; printf "                                                 \
	"'\\1\\0\\201\\20....\\15\\0\\1\\0\\37\\0\\'$2'\\0'; } "                                   \
	">$d/0000:$1/config; }; acs 90:01.0 35; acs 90:02.0 35; acs 92:00.0 1; acs 92:01.0 0; "    \
	"iommu() { mkdir $d/0000:$1/iommu_group; echo $2 >$d/0000:$1/iommu_group/type; }; "        \
	"aer() { echo \"3,1,5,-;x 0000:$1: PCIe Bus Error: severity=Corrected\" >>dev/kmsg; }; "   \
	"export HWLOC_FSROOT=$PWD HWLOC_COMPONENTS=xml,stop "                                      \
	"HWLOC_XMLFILE=$SOURCE/tests/data/two-sockets.xml; "
#define CHECK "gpusol check --quick --json"
#define XID(pci) "[ 5.0] NVRM: Xid (PCI:0000:" pci "): 79, gone"

static const struct {
	const char *fake;
	const char *change;
	const char *node;
} hosts[] = {
	{ "", "echo 'flags : fpu' >proc/cpuinfo",
	  "{'iommu': 'off', 'virtual_machine': false, 'acs_bridges': [], 'imex_channels': 0, "
	  "'gpudirect_rdma': 'dma-buf', 'kernel_log': null}" },
	{ "1:dma_buf=0",
	  "echo 'flags : fpu hypervisor' >proc/cpuinfo; acs 92:00.0 4; acs 92:01.0 10; "
	  "iommu a0:00.0 identity; iommu a1:00.0 DMA-FQ",
	  "{'iommu': 'translated', 'virtual_machine': true, 'gpudirect_rdma': 'none', "
	  "'acs_bridges': ['0000:92:00.0', '0000:92:01.0']}" },
	{ "dma_buf=-1",
	  "truncate -s 64 $d/0000:92:01.0/config; iommu a0:00.0 identity; "
	  "c=dev/nvidia-caps-imex-channels; "
	  "m=sys/module/nvidia_peermem; mkdir -p $m $c; touch $m/version $c/channel0; ln -s no "
	  "$c/channel1",
	  "{'iommu': 'passthrough', 'virtual_machine': null, 'acs_bridges': null, "
	  "'gpudirect_rdma': 'peermem', 'imex_channels': 1}" },
	{ "",
	  "iommu a0:00.0 identity; iommu a1:00.0 unmanaged; echo '5,0,0,-;Linux version 6' "
	  ">dev/kmsg",
	  "{'iommu': null, 'kernel_log_error': null, 'kernel_log_wrapped': false}" },
	{ "", "aer a0:00.0; rm -r sys",
	  "{'kernel_log_error': 'this kernel has none of the GPUs on its PCI bus', 'iommu': "
	  "null}" },
};

START_TEST(the_hosts_settings_are_recorded)
{
	autofree char *fake = xasprintf(SMALL_GPU "gpus=2;%s", hosts[_i].fake);
	struct result run = shell(fake, HOST "%s; " CHECK, hosts[_i].change);
	const json_t *row = the_row(run.report, "node", hosts[_i].node);

	ck_assert(!get(row, "kernel_log") != !get(row, "kernel_log_error"));
}
END_TEST

START_TEST(events_are_matched_to_the_gpus_and_ports)
{
	struct result run = shell(SMALL_GPU "gpus=2",
				  HOST "aer 91:00.0; aer a1:00.0; aer 92:01.0; aer 17:00.0; printf "
				       "'" XID("a1:00") "\n" XID("c0:00") "' >>dev/kmsg; " CHECK);

	ck_assert_uint_eq(count_rows(run.report, "kernel_log", "{}"), 5);
	the_row(run.report, "kernel_log", "{'event': 'aer', 'pci': '0000:91:00.0', 'gpus': [0]}");
	the_row(run.report, "kernel_log", "{'event': 'aer', 'pci': '0000:a1:00.0', 'gpus': [1]}");
	the_row(run.report, "kernel_log", "{'event': 'aer', 'pci': '0000:92:01.0', 'gpus': null}");
	the_row(run.report, "kernel_log", "{'event': 'xid', 'pci': '0000:a1:00.0', 'gpus': [1]}");
	the_row(run.report, "kernel_log", "{'event': 'xid', 'pci': '0000:c0:00.0', 'gpus': null}");
}
END_TEST

START_TEST(a_piped_log_is_kept_though_the_driver_does_not_start)
{
	struct result run = shell("fail=cuInit;error=999",
				  HOST "echo '" XID("c0:00") "' | " CHECK " --kernel-log -");

	the_row(run.report, "kernel_log", "{'code': 79, 'first': '5.0 s after boot'}");
	the_row(run.report, "node", "{'kernel_log': '-', 'kernel_log_wrapped': true}");
}
END_TEST

static const struct {
	const char *command;
	const char *words;
} refusals[] = {
	{ CHECK " --kernel-log log", "cannot read log: No such file" },
	{ CHECK " --kernel-log .", "Is a directory" },
	{ "echo '" XID("a0:00") "' | gzip | " CHECK " --kernel-log -", "compressed with gzip" },
	{ CHECK " --kernel-log $BUILD/gpusol", "is binary" },
	{ "yes 'Nov  3 10:00:00 n1 sshd[7]: x' | " CHECK " --kernel-log -", "has no line" },
	{ "echo '-- No entries --' >log; " CHECK " --kernel-log log", "log has no line" },
	{ "printf '[ 0.0] Command line: ro\n[ 0.0] Linux version 6' | " CHECK " --kernel-log -",
	  "newest line first" },
	{ "touch log; " CHECK " --kernel-log log -o log", "would replace the input" },
	{ "gpusol check --from old.json --kernel-log log", "cannot go with --from" },
};

START_TEST(a_wrong_log_is_refused_before_the_driver_starts)
{
	struct result run = shell("hang=cuInit", "%s", refusals[_i].command);

	assert_status(run, 2);
	assert_contains(run.err, refusals[_i].words);
}
END_TEST

START_TEST(the_fabric_and_the_licence_are_recorded_with_any_driver)
{
	static const char *const gpus[] = {
		"'fabric_health': 170, 'fabric_summary': 1, 'clique': 7, 'vgpu': false, "
		"'licensed': null, "
		"'cluster_uuid': '00000000-0000-0000-0000-0000000000ff', 'nvlinks': 17",
		"'fabric_health': 169, 'fabric_summary': null, 'clique': 7, 'cluster_uuid': null",
		"'fabric_health': null, 'clique': 7, 'vgpu': true, 'licensed': false",
		"'fabric_status': 999, 'clique': null, 'cluster_uuid': null, 'licensed': true",
	};
	struct result run = shell(
		SMALL_GPU
		"gpus=4;clique=7;0:cluster=255;0:nvlinks=17;0:nvlinks_asleep=18;"
		"1:fabric_version=2;1:fabric_health=169;2:fabric_version=1;2:vgpu=1;2:licensed=0;"
		"3:fabric_status=999;3:cluster=1;3:vgpu=1;3:lifetime_ecc=40",
		CHECK);

	for (size_t i = 0; i < ARRAY_SIZE(gpus); i++) {
		autofree char *match =
			xasprintf("{'gpu': %zu, 'moment': 'before', %s}", i, gpus[i]);

		ck_assert(has_word(the_row(run.report, "health", match), "absent",
				   "fabric_health") == (i == 2));
	}
	assert_near(report_gpu(run.report, 3), "lifetime_ecc_uncorrected", 40, 0.5);
}
END_TEST

#define LOGGED(line) "echo '[ 5.0] " line "' >log"
#define ON_GPU_1(xid) LOGGED("NVRM: Xid (PCI:0000:a1:00): " xid)

/* A mask of 0x11aa says "false" of each ill, and that all is configured. */
static const struct {
	const char *fake;
	const char *change;
	const char *verdict; /* of the node */
	const char *gpu;     /* and of GPU 1 */
	const char *words;
} faults[] = {
	{ "", ON_GPU_1("48, DBE"), "warn", "warn", "Xid 48 (a double-bit ECC error), at 5.0 s" },
	{ "", ON_GPU_1("13, pid=7, name=a, exception"), "pass", "pass", "" },
	{ "", ON_GPU_1("31, pid=7, name=a, MMU fault"), "pass", "pass", "" },
	{ "", ON_GPU_1("149, NETIR Nonfatal XC0 i0 Link 00 (0x1 0x0)"), "pass", "pass", "" },
	{ "", ON_GPU_1("145, RLW Fatal XC1 i0 Link 00 (0x1 0x0)"), "warn", "warn", "Xid 145" },
	{ "", LOGGED("NVRM: Xid (PCI:0000:c0:00): 48, DBE"), "pass", "pass", "" },
	{ "", LOGGED("NVRM: GPU 0000:c0:00.0: GPU has fallen off the bus."), "warn", "pass",
	  "c0:00.0" },
	{ "", LOGGED("nvidia-nvswitch0: SXid (PCI:0000:07:00.0): 20034, Fatal, Link 3 LTSSM"),
	  "warn", "pass", "SXid 20034" },
	{ "", LOGGED("nvidia-nvswitch0: SXid (PCI:0000:07:00.0): 12028, Non-fatal, Link 3 x"),
	  "pass", "pass", "" },
	{ "", LOGGED("pcieport 0000:90:02.0: PCIe Bus Error: severity=Uncorrected (Fatal), type=x"),
	  "warn", "warn", "PCIe error" },
	{ "", LOGGED("pcieport 0000:90:02.0: PCIe Bus Error: severity=Corrected, type=x"), "pass",
	  "pass", "" },
	{ "", ":", "pass", "pass", "kernel log (cannot read" },
	{ "1:lifetime_ecc=40", ":", "warn", "warn", "40 uncorrectable ECC errors in its life" },
	{ "1:lifetime_ecc=2", ":", "pass", "pass", "" },
	{ "fabric_health=4522", ":", "pass", "pass", "" },
	{ "fabric_health=0", ":", "pass", "pass", "" },
	{ "1:fabric_health=4521", ":", "warn", "warn", "bandwidth is degraded" },
	{ "1:fabric_health=4506", ":", "fail", "fail", "routes are unhealthy" },
	{ "1:fabric_health=5546", ":", "fail", "fail", "too few links" },
	{ "1:fabric_summary=2", ":", "fail", "fail", "unhealthy" },
	{ "gpus=3;clique=4;1:clique=5", ":", "fail", "fail", "clique 5, and GPU 2 in 4" },
	{ "cluster=1;name=NVIDIA GB200;major=10;sms=152", ":", NULL, NULL, "no IMEX channel" },
	{ "vgpu=1;licensed=0", ":", "fail", "fail", "without a licence" },
	{ "vgpu=1", ":", "pass", "pass", "" },
	{ "pinned_gbps=20",
	  "iommu a0:00.0 DMA; rm $d/*/numa_node; unset HWLOC_XMLFILE HWLOC_COMPONENTS", "warn",
	  "warn", "Cause: IOMMU" },
	{ "", "iommu a0:00.0 DMA; acs 92:00.0 35", "pass", "pass", "" },
};

START_TEST(what_is_recorded_is_judged)
{
	autofree char *fake = xasprintf(SMALL_GPU "gpus=2;%s", faults[_i].fake);
	struct result run = shell(
		fake, HOST "%s; " CHECK " --limit gpus=off $(test -f log && echo --kernel-log log)",
		faults[_i].change);

	ck_assert_msg(!faults[_i].verdict ||
			      (has_text(run.report, "verdict", faults[_i].verdict) &&
			       has_text(report_gpu(run.report, 1), "verdict", faults[_i].gpu)),
		      "%s%s", run.err, notes_of(run.report));
	assert_contains(notes_of(run.report), faults[_i].words);
}
END_TEST

START_TEST(acs_is_named_where_a_pair_is_slow)
{
	struct result run = shell(SMALL_GPU "gpus=2;nvlinks=0;peer_gbps=5",
				  HOST "acs 92:00.0 35; gpusol check --json");

	assert_text(item_of(run.report, 0, "peer-rate"), "cause", "ACS");
}
END_TEST

START_TEST(a_tray_in_the_wrong_clique_stands_out)
{
	shell(SMALL_GPU "cluster=1;clique=4",
	      "mkdir r; for n in 1 2; do " CHECK " --host-name n$n -o r/$n.json; done");
	assert_text(shell("", "gpusol compare --json r").report, "verdict", "pass");
	shell(SMALL_GPU "cluster=1;clique=5", CHECK " --host-name n3 -o r/3.json");
	ck_assert_str_eq(shell("", "gpusol compare --bad-hosts=warn r").out, "n3\n");
}
END_TEST

const struct test tests[] = {
	TEST_EACH(what_is_recorded_is_judged, faults),
	TEST(acs_is_named_where_a_pair_is_slow),
	TEST(a_tray_in_the_wrong_clique_stands_out),
	TEST_EACH(the_hosts_settings_are_recorded, hosts),
	TEST(events_are_matched_to_the_gpus_and_ports),
	TEST(a_piped_log_is_kept_though_the_driver_does_not_start),
	TEST_EACH(a_wrong_log_is_refused_before_the_driver_starts, refusals),
	TEST(the_fabric_and_the_licence_are_recorded_with_any_driver),
	{ 0 },
};
