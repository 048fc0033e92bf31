/* gpusol explain, on whole runs: how they ended, who took part, and matrices. */
#include "support/harness.h"

/* "ranks NODES GPUS [CARD]" lists them, and "row BYTES BUSBW" is one of $n ranks' all-reduce. */
#define TOOLS                                                                                      \
	"start() { echo \"# Collective test starting: ${1:-all_reduce}_perf\"; }; "                \
	"ranks() { n=$(($1 * $2)); for r in $(seq 0 $((n - 1))); do echo \"#  Rank $r Group 0 "    \
	"Pid ${pid:-7} on n$((r / $2)) device $((r % $2)) [0x1b] NVIDIA ${3:-H200}\"; done; }; "   \
	"head_() { echo '# size count type redop root time algbw busbw #wrong time algbw busbw "   \
	"#wrong'; }; "                                                                             \
	"row() { awk -v s=$1 -v b=$2 -v f=${f:-2} -v n=$n 'BEGIN { a = b * n / f / (n - 1); "      \
	"r = sprintf(\"%.1f %.2f %.2f 0\", s / a / 1e3, a, b); print s, 1, \"float sum -1\", r, "  \
	"r "                                                                                       \
	"}'; }; "                                                                                  \
	"rows() { head_; row 2000000000 $1; row 8000000000 $1; }; "                                \
	"end() { echo '# Out of bounds values : 0 OK'; }; "                                        \
	"info() { echo \"n0:7:9 [0] NCCL INFO $1\"; }; "                                           \
	"run() { start; ranks $1 $2; [ -z \"$4\" ] || info \"$4\"; rows $3; end; }; "
#define ONE_RANK "head_; echo 2000000000 1 float sum -1 1000 2000 0.00 0 1 9 0.00 0; end"
#define UPLOADS                                                                                    \
	"printf 'Running host_to_device_memcpy_ce.\\nmemcpy CE CPU(row) -> GPU(column) "           \
	"bandwidth (GB/s)\\n  0  1  2\\n0  "
#define PAIRS(state) "printf 'Unidirectional P2P=" state " Bandwidth Matrix (GB/s)\\nD\\\\D 0 1\\n"

static const struct {
	const char *log, *link, *verdict, *words;
} runs[] = {
	{ "run 1 8 478", "nvlink4", "pass", "Healthy" },
	{ "run 1 8 478", NULL, "pass", "taken to be that of the NVIDIA H200" },
	{ "run 1 8 365", "nvlink4", "warn", "NVLS" },
	{ "run 1 8 365 'NCCL_NVLS_ENABLE set by environment to 0.'", "nvlink4", "pass", "" },
	{ "run 1 8 365 'NVLS multicast support is not available on dev 0'", NULL, "warn",
	  "not avail" },
	{ "run 1 4 360", "nvlink4", "pass", "" },
	{ "run 1 8 20 'Channel 00 : 0[0] -> 1[1] via SHM/direct/direct'", NULL, "warn",
	  "peer access" },
	{ "run 1 8 478 'Using network Socket'", "nvlink4", "pass", "" },
	{ "start alltoall; ranks 1 4 GB200; f=1; rows 610; end", "nvlink5", "pass", "" },
	{ "start alltoall; ranks 2 8; f=1; rows 84; end", "8x400G", "pass", "" },
	{ "start alltoall; ranks 16 8; f=1; rows 20; end", "8x400G", "warn", "one port for each" },
	{ "run 2 1 48", "8x400G", "pass", "one GPU a node" },
	{ "start; ranks 2 1 A100-SXM4-80GB; rows 23; end", "400G", "pass", "" },
	{ "run 2 2 48", "8x400G", "warn", "fewer GPUs than ports" },
	{ "run 2 8 330", "4x400G", "pass", "tree" },
	{ "run 2 8 185", "4x400G", "pass", "" },
	{ "run 2 8 185 'NCCL_ALGO set by environment to Tree'", "4x400G", "warn", "by a tree" },
	{ "run 2 8 185 'NCCL_ALGO set by environment to ^Tree'", "4x400G", "pass", "" },
	{ "run 4 8 3 'Channel 00/0 : 0[0] -> 8[0] [send] via NET/Socket/0'", "8x400G", "warn",
	  "sockets" },
	{ "run 4 8 40 'Channel 00/0 : 0[0] -> 8[0] [send] via NET/IB/0'", "8x400G", "warn",
	  "GPUDirect" },
	{ "run 4 8 40", NULL, "unknown", "give --link" },
	{ "start; ranks 3 8; head_; row 8000000 20; row 32000000 40; row 128000000 6; end", NULL,
	  "warn", "collapses" },

	{ "start; ranks 1 8; rows 478", "nvlink4", "fail", "cut short" },
	{ "echo '# nThread 1 nGpus 8 minBytes 8 maxBytes 8000000000 step: 4'; n=8; rows 478",
	  "nvlink4", "pass", "" },
	{ "start; ranks 1 8; head_", "nvlink4", "fail", "no result" },
	{ "run 1 8 478; echo 'srun: error: n0: task 3: Segmentation fault'", "nvlink4", "fail",
	  "srun" },
	{ "echo 'slurmstepd: error: no such folder'; run 1 8 478", "nvlink4", "pass", "" },
	{ "start; echo 'n0: Test CUDA failure common.cu:9'; run 1 8 478", "nvlink4", "fail",
	  "1 broken; 1 healthy" },
	{ "start; ranks 1 8; rows 478; echo '9000000000 1 float sum -1n0:7:9 [0] NCCL INFO x'; "
	  "echo 3 2 3 0 3 2 3 17",
	  "nvlink4", "fail", "Wrong data" },
	{ "printf '#bytes #iterations BW peak[Gb/sec] BW average[Gb/sec]\\n65536 9 0 392\\n"
	  " Completion with error at client\\n'",
	  "400G", "fail", "Completion with error" },
	{ "ranks 1 1; pid=8; ranks 1 1; " ONE_RANK, NULL, "fail", "MPI=1" },
	{ "ranks 1 1; " ONE_RANK, "400G", "fail", "only one rank" },
	{ "ranks 1 1; " ONE_RANK, NULL, "unknown", "crosses no link" },
	{ "ranks 1 8; pid=8; ranks 1 8; rows 478; end", "8x400G", "fail", "2 separate jobs" },
	{ "run 1 8 360", "8x400G", "fail", "on one node" },
	{ "run 1 8 478 | jq -Rc '{log: (. + \"\\n\"), stream: \"stdout\", time: \"2031\"}'",
	  "nvlink4", "pass", "478 GB/s" },

	{ UPLOADS "55 55 54\\n'", "pcie5x16", "pass", "nvbandwidth" },
	{ UPLOADS "55 27 54\\n' | sed 's/^/12:00:01 n1 /'", "pcie5x16", "warn", "for GPU 1" },
	{ UPLOADS "55 27 54\\n'", NULL, "warn", "Uneven" },
	{ "echo 'Device 0: NVIDIA H200 (00000000:19:00)'; " UPLOADS "26 26 26\\n'", "nvlink4",
	  "warn", "PCIe" },
	{ UPLOADS "55 55 54\\n'; echo '[CUDA_ERROR_LAUNCH_FAILED] in expression x'", "pcie5x16",
	  "fail", "LAUNCH_FAILED" },
	{ PAIRS("Disabled") "0 900 20\\n1 21 900\\n'; " PAIRS("Enabled") "0 900 26\\n1 26 900\\n'",
	  "pcie4x16", "pass", "" },
	{ PAIRS("Disabled") "0 900 20\\n1 21 900\\n'; " PAIRS("Enabled") "0 900 9\\n1 26 900\\n'",
	  NULL, "warn", "ACS" },
};

START_TEST(a_run_gets_its_verdict)
{
	struct result run =
		shell("", "%s { %s; } >log; gpusol explain --json log %s %s", TOOLS, runs[_i].log,
		      runs[_i].link ? "--link" : "", runs[_i].link ? runs[_i].link : "");

	ck_assert_msg(has_text(run.report, "verdict", runs[_i].verdict), "%s%s", run.err,
		      notes_of(run.report));
	assert_status(run, !strcmp(runs[_i].verdict, "fail"));
	assert_contains(notes_of(run.report), runs[_i].words);
}
END_TEST

START_TEST(a_dead_log_is_named_among_good_ones)
{
	struct result run = shell("",
				  "%s run 1 8 478 >good; : >empty; { start; ranks 1 8; } >hung; "
				  "gpusol explain --json good empty hung",
				  TOOLS);

	assert_status(run, 1);
	the_row(run.report, "source", "{'file': 'good', 'answer': 'healthy'}");
	the_row(run.report, "source", "{'file': 'empty', 'answer': 'broken'}");
	assert_contains(notes_of(run.report), "Table 3 (hung). Broken");
}
END_TEST

static const char *const links[] = { "", "--link efa", "--link 400G" };

START_TEST(one_small_put_is_told_its_cost)
{
	struct result run = shell("", "gpusol explain 4KiB=324MB/s %s", links[_i]);

	assert_status(run, 0);
	assert_contains(run.out, "12.6 us");
	assert_contains(run.out, "batch or enlarge");
	assert_lacks(run.out, "PCIe");
	assert_lacks(run.out, "TCP");
}
END_TEST

const struct test tests[] = {
	TEST_EACH(a_run_gets_its_verdict, runs),
	TEST(a_dead_log_is_named_among_good_ones),
	TEST_EACH(one_small_put_is_told_its_cost, links),
	{ 0 },
};
