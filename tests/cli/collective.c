/* gpusol collective, and the part of gpusol check that it shares, against the fake NCCL. */
#include "support/verdicts.h"

#define COLLECTIVE "gpusol collective --json "
#define ROWS(run, match) count_rows((run).report, "collective", match)

START_TEST(all_four_are_verified_and_have_the_bus_rates_of_nccl_tests)
{
	struct result run = shell("gpus=6;allreduce_gbps=300", COLLECTIVE "-s 1G,96K,1");
	const json_t *sum =
		the_row(run.report, "collective", "{'op': 'all_reduce', 'bytes': 98304}");
	const json_t *swap = the_row(run.report, "collective", "{'op': 'alltoall', 'bytes': 96}");

	ck_assert_uint_eq(ROWS(run, "{'status': 'ok', 'ranks': 6, 'nodes': 1, 'gpu': null, "
				    "'gpus': [0, 1, 2, 3, 4, 5], 'nccl_version': '2.28.9'}"),
			  8);
	ck_assert_uint_eq(ROWS(run, "{'reason': 'it does not fit in memory'}"), 4);
	assert_near(sum, "busbw_gbps", 300, 0.1);
	assert_near(sum, "algbw_gbps", 180, 0.1);
	assert_near(sum, "time_us", 98304 / 180e3, 1e-3);
	assert_near(swap, "busbw_gbps", 300, 0.1);
	assert_near(swap, "algbw_gbps", 360, 0.1);
}
END_TEST

/* One row matches. With a failure of its own, no other rank has a row. */
static const struct {
	const char *fake, *options, *row, *words;
} cases[] = {
	{ "gpus=5", "", "{'transport': 'nvlink', 'nvls': true}", "" },
	{ "gpus=5;allreduce_gbps=368", "", "{'transport': 'nvlink', 'nvls': false}", "" },
	{ "gpus=2", "--network", "{'transport': 'rdma-gpudirect', 'forced_network': true}", "" },
	{ "gpus=1", "--self", "{'transport': 'sockets', 'ranks': 2, 'self': true}", "" },
	{ "gpus=2;nccl=0", "", "{'status': 'skipped', 'gpu': null}", "set GPUSOL_NCCL" },
	{ "gpus=3;2:nccl_wrong=1", "", "{'error_source': 'data', 'gpu': 2}", "4 wrong bytes" },
	{ "gpus=3;1:idle=ncclAllReduce", "", "{'status': 'corrupt', 'gpu': 1}", "4096 wrong" },
	{ "gpus=3;1:idle=summands_check", "", "{'status': 'corrupt', 'gpu': 1}", "misses" },
	{ "gpus=3;1:nccl_hang=1", "--timeout 2", "{'status': 'timeout', 'gpu': 1}", "no answer" },
	{ "gpus=3;1:nccl_stall=1", "--timeout 2", "{'status': 'timeout', 'gpu': null}", "finish" },
	{ "gpus=3;2:crash=ncclCommInitRank", "", "{'status': 'error', 'gpu': 2}", "signal 9" },
	{ "gpus=2;fail=ncclAllReduce;error=2", "", "{'gpu': null}", "the fake's fault" },
};

START_TEST(nccl_is_named_by_its_file_or_its_directory)
{
	const char *const command = "mkdir -p lib && ln -sf $BUILD/tests/fake/libnccl.so.2 lib && "
				    "GPUSOL_NCCL=%s " COLLECTIVE "--op all_reduce -s 4K";

	assert_status(shell("gpus=2", command, "lib/libnccl.so.2"), 0);
	assert_status(shell("gpus=2", command, "lib"), 0);
	assert_status(shell("gpus=2", command, "lib/other"), 3);
}
END_TEST

START_TEST(a_row_says_what_was_used_or_who_failed)
{
	struct result run =
		shell(cases[_i].fake, COLLECTIVE "--op all_reduce -s 4K %s", cases[_i].options);

	ck_assert_uint_eq(ROWS(run, "{}"), 1);
	assert_contains(get_text(the_row(run.report, "collective", cases[_i].row), "reason"),
			cases[_i].words);
	ck_assert_int_eq(run.status == 0, !*cases[_i].words);
}
END_TEST

START_TEST(wrong_data_is_caught_in_every_operation_and_a_death_keeps_the_rows)
{
	struct result run = shell("gpus=2;1:nccl_wrong=1;0:crash=ncclGroupEnd", COLLECTIVE
				  "-s 4K --op all_gather,reduce_scatter,alltoall,all_reduce");

	assert_status(run, 1);
	ck_assert_uint_eq(ROWS(run, "{'status': 'corrupt', 'gpu': 1, 'busbw_gbps': null}"), 2);
	the_row(run.report, "collective", "{'op': 'alltoall', 'status': 'error', 'gpu': 0}");
	ck_assert_uint_eq(ROWS(run, "{}"), 3);
	assert_status(shell("gpus=2;1:nccl_wrong=1", COLLECTIVE "-s 4K --op alltoall"), 1);
}
END_TEST

static const struct {
	const char *fake, *options, *row;
	size_t rows;
	const char *multicast; /* NULL for no row */
} checks[] = {
	{ "gpus=2", "", "{'status': 'ok', 'bytes': 1048576}", 2,
	  "{'status': 'ok', 'gpus': [0, 1]}" },
	{ "gpus=2", "--quick", "{}", 0, NULL },
	{ "gpus=2;exclusive=1;multicast=0;nccl=0", "", "{'status': 'skipped'}", 1, NULL },
	{ "gpus=2;fail=cuMulticast*;error=401", "", "{'status': 'ok'}", 2, "{'error_code': 401}" },
	{ "gpus=2;crash=cuMulticastBindMem", "", "{'status': 'ok'}", 2, "{'status': 'error'}" },
	{ "gpus=2;1:crash=cuMemAlloc_v2", "", "{'status': 'skipped'}", 1, NULL },
};

START_TEST(check_runs_two_all_reduces_and_binds_a_multicast_group)
{
	struct result run = shell(checks[_i].fake, "gpusol check --json %s", checks[_i].options);

	ck_assert_uint_eq(ROWS(run, "{'op': 'all_reduce'}"), checks[_i].rows);
	ck_assert_uint_eq(ROWS(run, checks[_i].row), checks[_i].rows);
	ck_assert_uint_eq(count_rows(run.report, "multicast", "{}"), checks[_i].multicast != NULL);
	if (checks[_i].multicast)
		ck_assert(!get(the_row(run.report, "multicast", checks[_i].multicast), "gpu"));
}
END_TEST

static const struct {
	const char *fake, *options, *verdict, *words;
} nodes[] = {
	{ "gpus=6;allreduce_gbps=480", "", "pass", "all-reduce" },
	{ "gpus=6;allreduce_gbps=368", "", "warn", "Cause: no NVLS" },
	{ "gpus=4;allreduce_gbps=360", "", "pass", "" },
	{ "gpus=4;allreduce_gbps=150", "", "fail", "all-reduce of 4 GPUs gets 150 GB/s" },
	{ "gpus=2;allreduce_gbps=40", "", "warn", "gets 40 GB/s" },
	{ "gpus=2;allreduce_gbps=300", "--limit all-reduce=320", "fail", "at least 320" },
	{ "gpus=2;1:nccl_wrong=1", "--limit all-reduce=off", "fail", "GPU 1 (" },
	{ "gpus=2;1:nccl_hang=1", "--timeout 2", "fail", "hung on GPU 1" },
	{ "gpus=2;fail=ncclAllReduce;error=2", "", "unknown", "did not finish" },
	{ "gpus=2;fail=ncclAllReduce;error=2", "--limit all-reduce=off", "pass", "" },
	{ "gpus=2;nccl=0", "", "pass", "all-reduce (NCCL is not installed)" },
	{ "gpus=2;nccl=0", "--limit all-reduce=300", "unknown", "NCCL is not installed" },
	{ "gpus=2;fail=cuMulticast*;error=401", "", "warn", "no multicast group" },
};

START_TEST(check_judges_the_all_reduce)
{
	autofree char *fake = xasprintf(SMALL_GPU "%s", nodes[_i].fake);
	struct result run = shell(fake, "gpusol check --json %s", nodes[_i].options);

	ck_assert_msg(has_text(run.report, "verdict", nodes[_i].verdict), "%s",
		      notes_of(run.report));
	assert_contains(notes_of(run.report), nodes[_i].words);
}
END_TEST

/* Node N is 127.0.0.N, with one GPU, one port of 400 Gb/s, and the faults in the file N. */
#define NODES                                                                                      \
	"port=sys/class/infiniband/mlx5_0/ports/1; mkdir -p $port; echo '4: ACTIVE' "              \
	">$port/state; "                                                                           \
	"echo 400 >$port/rate; export GPUSOL_SECRET=s HWLOC_FSROOT=$PWD "                          \
	"HWLOC_COMPONENTS=xml,stop "                                                               \
	"HWLOC_XMLFILE=$SOURCE/tests/data/two-sockets.xml SLURM_JOB_ID=$$ SLURM_STEP_ID=0; "       \
	"node() { n=$1; shift; FAKE=\"l2=512;$(cat $n 2>/dev/null)\" SLURM_NODEID=$((n - "         \
	"1)) " COLLECTIVE "--no-pin -s 4K,8K --host-name 127.0.0.$n \"$@\"; }; "

START_TEST(under_srun_a_slow_group_is_halved_until_one_node_is_left)
{
	struct result run = shell(
		"", NODES
		"export SLURM_STEP_NODELIST='127.0.0.[1-8]' SLURM_NTASKS=8; "
		"echo allreduce_gbps=9 >6; for n in 2 3 4 5 6 7 8; do node $n >$n.json & done; "
		"node 1 -o 1.json; wait; for f in table svg html csv prometheus; do "
		"gpusol report -f $f 1.json >/dev/null || exit; done; cat 8.json >&2");

	assert_status(run, 0);
	ck_assert_uint_eq(ROWS(run, "{'round': 0, 'nodes': 8, 'rail_gbit': 400, 'status': 'ok'}"),
			  8);
	ck_assert_uint_eq(ROWS(run, "{'op': 'all_reduce', 'bytes': 8192}"), 1 + 4 * 2);
	ck_assert_uint_eq(ROWS(run, "{}"), 8 + 4 * 2);
	assert_near(the_row(run.report, "collective",
			    "{'round': 3, 'hosts': ['127.0.0.6', '127.0.0.2']}"),
		    "busbw_gbps", 9, 0.01);
	assert_near(the_row(run.report, "collective",
			    "{'round': 4, 'hosts': ['127.0.0.5', '127.0.0.2']}"),
		    "busbw_gbps", 380, 0.1);
	assert_contains(run.err, "took part in the run of 127.0.0.1");
	assert_contains(notes_of(run.report),
			"with 127.0.0.6, the all_reduce of 2 ranks gets 9 GB/s");
	the_row(shell("", "gpusol compare --json ?.json").report, "hosts",
		"{'verdict': 'fail', 'host': '127.0.0.6'}");
	ck_assert_uint_eq(count_rows(shell("", "gpusol compare --json ?.json").report, "hosts",
				     "{'verdict': 'pass'}"),
			  7);
}
END_TEST

START_TEST(listed_hosts_go_on_without_one_that_never_comes_and_name_one_that_dies)
{
	struct result run =
		shell("", NODES
		      "set -- --hosts '127.0.0.[1-6]' --port $((20000 + $$ %% 9000)) "
		      "--timeout 3 --op all_reduce; echo crash=ncclAllReduce >5; "
		      "for n in 2 4 5 6; do node $n \"$@\" >/dev/null & done; node 1 \"$@\"; wait");

	the_row(run.report, "collective",
		"{'status': 'error', 'hosts': ['127.0.0.3'], 'host': '127.0.0.3'}");
	the_row(run.report, "collective",
		"{'round': 0, 'nodes': 5, 'host': '127.0.0.5', 'gpu': 0}");
	ck_assert_uint_eq(ROWS(run, "{'nodes': 2, 'status': 'error', 'host': '127.0.0.5'}"), 2);
	ck_assert_uint_eq(ROWS(run, "{'nodes': 2, 'status': 'ok'}"), 5);
}
END_TEST

static const struct {
	const char *options;
	int status;
	const char *words;
} mistakes[] = {
	{ "", 3, "needs two GPUs" },
	{ "--op broadcast", 2, "none of: all_reduce" },
	{ "--self --network", 2, "--self is for one node" },
	{ "--hosts 'n[1-2]' --host-name n3", 2, "must name this node, n3, once" },
	{ "--hosts 'n[1-2]' --host-name n1.example", 2, "set GPUSOL_SECRET" },
	{ "--hosts 'n[1-1001]' --host-name n1", 2, "the limit is 1000 nodes" },
};

START_TEST(a_mistake_is_named)
{
	struct result run =
		shell("", "unset GPUSOL_SECRET; " COLLECTIVE "%s", mistakes[_i].options);

	assert_status(run, mistakes[_i].status);
	assert_contains(run.err, mistakes[_i].words);
}
END_TEST

const struct test tests[] = {
	TEST(all_four_are_verified_and_have_the_bus_rates_of_nccl_tests),
	TEST(nccl_is_named_by_its_file_or_its_directory),
	TEST_EACH(a_row_says_what_was_used_or_who_failed, cases),
	TEST(wrong_data_is_caught_in_every_operation_and_a_death_keeps_the_rows),
	TEST_EACH(check_runs_two_all_reduces_and_binds_a_multicast_group, checks),
	TEST_EACH(check_judges_the_all_reduce, nodes),
	TEST(under_srun_a_slow_group_is_halved_until_one_node_is_left),
	TEST(listed_hosts_go_on_without_one_that_never_comes_and_name_one_that_dies),
	TEST_EACH(a_mistake_is_named, mistakes),
	{ 0 },
};
