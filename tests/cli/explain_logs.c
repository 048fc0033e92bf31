/* gpusol explain, on the output of other tools. The samples are made from exact cost models. */
#include "support/harness.h"

#define LOGS "$SOURCE/tests/data/logs/"

/* Of the first table. NAN is an overhead that one size cannot tell. */
static const struct {
	const char *file;
	const char *link;
	const char *source;
	const char *unit;
	size_t rows; /* of all tables */
	double overhead_us;
	double limit_gbps;
} samples[] = {
	{ "nixlbench-old.log", "400G", "{'tool': 'nixlbench', 'answer': 'slower-path'}", "10^9", 3,
	  20, 3 },
	{ "nixlbench.log", "55", "{'tool': 'nixlbench', 'test': 'WRITE', 'answer': 'healthy'}",
	  "10^9", 6, 12, 46 },
	{ "ucx_perftest.log", "400G", "{'tool': 'ucx_perftest', 'answer': 'healthy'}", "2^20", 3, 4,
	  47 },
	{ "ucx_perftest-csv.log", "47", "{'test': 'put bandwidth'}", "2^20", 1, 4, 47 },
	{ "ib_write_bw.log", "ndr",
	  "{'tool': 'ib_write_bw', 'test': 'mlx5_0', 'answer': 'healthy'}", "2^20", 5, 0.25, 48 },
	{ "ib_read_bw-both.log", "ndr",
	  "{'tool': 'ib_read_bw', 'link_gbps': 100, 'answer': 'healthy'}", "bits", 1, NAN, 95 },
	{ "ib_send_lat.log", "ndr", "{'tool': 'ib_send_lat'}", "t_typical", 5, 2, 48 },
	{ "all_reduce_perf.log", "nvlink4", "{'test': 'all_reduce_perf', 'answer': 'healthy'}",
	  "busbw", 5, 30, 367.5 },
	{ "alltoall_perf-old.log", "nvlink4", "{'tool': 'nccl-tests', 'answer': 'slower-path'}",
	  "busbw", 5, 30, 183.75 },
	{ "osu_bw.log", "400G", "{'tool': 'osu_bw', 'answer': 'slower-path'}", "10^6", 5, 1, 24 },
	{ "osu_bibw.log", "200G", "{'tool': 'osu_bibw', 'answer': 'healthy'}", "10^6", 5, 1, 48 },
	{ "bandwidthTest.log", "pcie4x16", "{'test': 'device to host', 'answer': 'slower-path'}",
	  "10^9", 3, NAN, 25.1 },
	{ "bandwidthTest-old.log", "pcie4x16", "{'test': 'host to device, pageable'}", "1,024,000",
	  4, 8, 6 },
	{ "bandwidthTest-csv.log", "pcie4x16", "{'source': 2, 'test': 'device to host'}", "10^9", 6,
	  3, 25 },
};

START_TEST(each_format_is_read_in_its_own_unit)
{
	struct result run = shell("gpus=0", "gpusol explain --json " LOGS "%s --link %s",
				  samples[_i].file, samples[_i].link);
	const json_t *model = json_array_get(report_rows(run.report, "model"), 0);

	assert_status(run, 0);
	the_row(run.report, "source", samples[_i].source);
	assert_contains(notes_of(run.report), samples[_i].unit);
	assert_lacks(notes_of(run.report), "do not fit");
	ck_assert_uint_eq(count_rows(run.report, "explain", "{}"), samples[_i].rows);
	assert_near(model, "limit_gbps", samples[_i].limit_gbps, samples[_i].limit_gbps / 500);
	if (isnan(samples[_i].overhead_us))
		assert_null(model, "overhead_us");
	else
		assert_near(model, "overhead_us", samples[_i].overhead_us,
			    samples[_i].overhead_us / 50);
}
END_TEST

/* Each is a filter for all the samples in one file. */
static const char *const pastings[] = {
	"sed 's/$/\\r/'",
	"tr '\\n' '\\r'",
	"sed G",
	"printf '\\357\\273\\277'; cat",
	"sed 's/[0-9][0-9.]*/\\x1b[1;32m&\\x1b[0m/g'",
	"awk '{ printf \"2031-01-02 03:04:%02d.%d %s\\n\", NR % 60, NR, $0 }'",
	"awk '{ print 1925000000 + NR / 8, $0 }' OFMT=%.3f",
	"sed 's/^/ 7: /'",
	"sed 's/^/[rank0]:/'",
	"sed 's/^/[1,0]<stdout>:/; s/ -1/&[1,0]<stdout>:/'",
	"cat -n",
	"sed 's/^/> /'",
	"tr -s ' \\t' ' ' | sed 's/^ //'",
	"sed 's/  / \\xc2\\xa0/g'",
	"sed 'a node1:77:77 [0] NCCL INFO Channel 00 : 0 1 2'",
	"sed 'a 12:30\\nsize mismatch\\nstep 1 2 3 4'",
	"head -c 100000 /dev/zero | tr '\\0' 1; echo; head -c -1",
	"tee again; cat again",
	"sed 's/^/[0] /; s/ -1 /&[0]/'",
	"sed 's/^/[job-7@1,0]<stdout>: /; s/ -1/&[job-7@1,0]<stdout>: /'",
	"sed 's/ -1/&Thu Jan  2 03:04:06 2031<stdout>:/; s/^/Thu Jan  2 03:04:05 2031<stdout>:/'",
	"sed 's/^\\| -1/&Sun Jan 12 03:04:05 2031[1,0]<stdout>:/g'",
	"sed 's/^ *[0-9]/[10:11:12] &/'",
	"sed 's/.*/^[[32m&^[[0m^M/'",
	"sed 's/.*/`&```/'",
	"sed 's/\\t/\\\\t/g; s/.*/  \"&\",/'",
};

START_TEST(a_paste_reads_as_the_clean_log)
{
	struct result clean = shell("", "cat " LOGS "* >all; gpusol explain --json all");
	struct result pasted = shell("", "{ %s; } <all | gpusol explain --json -", pastings[_i]);

	assert_status(pasted, 0);
	ck_assert_uint_eq(count_rows(clean.report, "source", "{}"), 17);
	ck_assert(json_equal(report_rows(clean.report, "explain"),
			     report_rows(pasted.report, "explain")));
}
END_TEST

#define OSU "# Size  Bandwidth (MB/s)\n"
#define NCCL "# size count type redop root time algbw busbw #wrong time algbw busbw #wrong\n"
#define NCCL_OLD "# size count type redop time algbw busbw error time algbw busbw error\n"
#define NCCL_ROW "1000000000 1 float sum -1 5000 200 350 0 5000 200 350 0\n"
#define TEST_OF(name) "# Collective test starting: " name "_perf\n" NCCL
/* On 16 GPUs. */
#define PAIRWISE_84 "9000000000 1 float none -1 100000 90 84.375 0 100000 90 84.375 0\n"
#define PAIRWISE_45 "4800000000 1 float none -1 100000 48 45 0 100000 48 45 0\n"
#define NIXL "Block Size (B)  Batch Size  B/W (GB/Sec)\n"
#define PERFTEST " #bytes  #iterations  BW peak[Gb/sec]  BW average[Gb/sec]  MsgRate[Mpps]\n"
#define UCX                                                                                        \
	"| # iterations | typical | average | overall | average | overall | average | overall |\n"

static const struct {
	const char *log;
	const char *options;
	const char *note;
	size_t rows;
	const char *row;
} cases[] = {
	{ "Block Size (B)  Threads  Avg Lat. (us)  B/W (GB/Sec)  Batch Size\n4096 9 1 2.5 8\n", "",
	  "give --link", 1, "{'batch': 8, 'payload_gbps': 2.5}" },
	{ "Num threads (--num_threads=N)  : 4\n" NIXL "1000 1 0.4\n", "--link 50",
	  "Bound by overhead", 1, "{'latency_us': 10}" },
	/* A batch of one that levels off is no slower path, if a larger batch fills the link. */
	{ NIXL "1048576 1 20\n1048576 8 47\n67108864 1 21\n67108864 8 48\n", "--link 400G",
	  "Healthy", 4, "{'batch': 8, 'pct_of_link': 96}" },
	{ NIXL "4096 1 0.3\n4096 16 1.9\n4096 64 2\n", "--link 400G",
	  "batches have stopped helping", 3, "{'batch': 64}" },
	{ PERFTEST "65536 1000 0.00 176.00 0.3\n", "--link 400G", "A slower path", 1,
	  "{'payload_gbps': 22}" },
	{ PERFTEST "65536 1000 0.00 176.00 0.3\n", "--batch 4", "Undecided", 1, "{'batch': 4}" },
	{ PERFTEST "65536 9 0 392 1\n65536 9 0 80 1\n", "--link 400G", "slowest of each counts", 1,
	  "{'payload_gbps': 10}" },
	{ PERFTEST "65536 9 0 392 1\n" PERFTEST "65536 9 0 80 1\n", "--link 400G",
	  "Of 2 tables: 1 a slower path than the link; 1 healthy.", 2,
	  "{'source': 2, 'payload_gbps': 10}" },
	{ PERFTEST "65536 9 0 392 1\n" PERFTEST "65536 9 0 190 1\n", "--link 200G",
	  "Above the link", 2, "{'pct_of_link': 196}" },
	{ PERFTEST "4096 9 0 80 1\n65536 9 0 39", "", "(1, from line 3 of log)", 1,
	  "{'bytes': 4096}" },
	{ "Send Bidirectional BW Test\n" PERFTEST "65536 9 0 760 1\n" PERFTEST "65536 9 0 392 1\n",
	  "--link 400G", "2 healthy", 2, "{'link_gbps': 50}" },
	{ "Send Bidirectional BW Test\nSend Bidirectional BW Test\n" PERFTEST
	  "65536 9 0 392 1\n" PERFTEST "65536 9 0 384 1\n",
	  "--link 400G", "2 a slower path", 2, "{'pct_of_link': 48}" },
	{ OSU "1 0.00\n1024 900\n# Size  Latency (us)\n2048 1.5\n", "", "rounded to zero", 1,
	  "{'bytes': 1024}" },
	{ OSU "1024 900\nepoch loss\n1 0.5\n", "", "do not fit", 1, "{'bytes': 1024}" },
	{ "# Size  Bi-Bandwidth (MB/s)\n4194304 48000\n", "--link 25", "Healthy", 1,
	  "{'pct_of_link': 96}" },
	{ "# Size  Bandwidth (MB/s)  Validation\n4194304 24000 Fail\n", "--link 25", "Wrong data",
	  1, "{}" },
	{ NCCL "1000000000 1 float sum -1 5000 200 350 0 5000 200 350 7\n", "--link 450",
	  "Wrong data", 1, "{}" },
	{ NCCL "1000000000 1 float sum -1 4000 250 475 N/A 4000 250 475 N/A\n1 2 3 4 5 6 7 8 9 10 "
	       "11 12 13\n",
	  "--link 450", "can exceed with NVLS", 1, "{'latency_us': 4000, 'payload_gbps': 475}" },
	{ NCCL "1000000000 1 float sum -1 5000 200 375 0 5000 200 375 0\n", "--link 400G", "8x400G",
	  1, "{}" },
	{ NCCL "1000000000 1 float sum -1 1000 1000 0.00 0 9 9 0.00 0\n", "--link 450",
	  "crosses no link", 1, "{'pct_of_link': null}" },
	{ NCCL "8 1 float sum -1 35 0.00 0.00 0 35 0 0 0\n8000000 1 float sum -1 160 50 87.5 0 160 "
	       "50 87.5 0\n",
	  "--link 300", "Undecided", 2, "{'bytes': 8, 'latency_us': 35}" },
	{ " Host to Device Bandwidth, 4 Device(s)\n Transfer Size (Bytes) Bandwidth(GB/s)\n "
	  "32000000 100\n",
	  "--link pcie4x16", "79% of 4 times the link", 1, "{}" },
	/* Rows that other output has broken into, and rows that contradict themselves. */
	{ NCCL "1000000 1 float sum -1n1:50:20 [3] NCCL INFO Channel 00/0 : 3[3] -> 4[4] via P2P\n"
	       "50 20 35 0 50 20 35 0\n" NCCL_ROW,
	  "--link 450", "Healthy", 1, "{'payload_gbps': 350}" },
	{ NCCL "1000000 1 float sum -1 50 20 35 0 50 20 35 0123:7:7 [3] NCCL INFO\n" NCCL_ROW,
	  "--link 450", "Healthy", 1, "{'payload_gbps': 350}" },
	{ NCCL "1000000 1 float sum -1 50 20 35 0 step 1 of 2\n" NCCL_ROW, "", "do not fit", 1,
	  "{}" },
	{ NCCL "1000000 1 float sum -1 5 20 35 0 50 20 35 0\n" NCCL_ROW, "", "do not fit", 1,
	  "{}" },
	{ NCCL "1000000 1 float sum -1 500 20 3 0 50 20 35 0\n" NCCL_ROW, "", "do not fit", 1,
	  "{}" },
	{ NCCL "1000000 1 float sum -1 50 20 350 0 50 20 35 0\n" NCCL_ROW, "", "do not fit", 1,
	  "{}" },
	{ "# size count type redop root cputime algbw busbw #wrong cputime algbw busbw #wrong\n"
	  "1000000000 1 float sum -1 9 200 350 0 9 200 350 0\n",
	  "--link 450", "Healthy", 1, "{'latency_us': 5000, 'payload_gbps': 350}" },
	{ NCCL "40000000 1 float sum -1 1000000 0.04 0.07 0 1000000 0.04 0.07 0\n", "", "as busbw",
	  1, "{'payload_gbps': 0.07}" },
	{ NCCL "8 1 float sum -1 40 0.00 0.00 0 40 0.00 0.00 0\n", "--link 450", "as algbw", 1,
	  "{'link_gbps': 450}" },
	{ NCCL_OLD "1000000000 1 float sum 5000 200 350 3e+00 5000 200 350 3e+00\n"
		   "# Out of bounds values : 2 FAILED\n",
	  "--link 450", "Wrong data", 1, "{}" },
	{ NCCL_OLD "1000000000 1 float 2500 400 350 0e+00 2500 400 350 1e+00\n"
		   "# Out of bounds values : 0 OK\n# Avg bus bandwidth : 350 FAILED\n",
	  "--link 450", "Healthy", 1, "{}" },
	{ "# OSU MPI-CUDA Latency Test\n# Size  Avg Latency(us)\n1 2.00\n4000000 100.00\n"
	  "# OSU MPI-CUDA Allreduce Latency Test\n# Size  Avg Latency(us)\n8000000 900.00\n",
	  "", "osu_latency", 2, "{'bytes': 4000000, 'payload_gbps': 40}" },
	{ "# [ pairs: 4 ] [ window size: 64 ]\n# Size  MB/s  Messages/s\n2000000 80000.00 "
	  "40000.00\n",
	  "--link 2x400G", "osu_mbw_mr", 1, "{'pct_of_link': 80, 'latency_us': 100}" },
	{ TEST_OF("alltoall") PAIRWISE_84, "--link 400G", "Healthy", 1, "{'pct_of_link': 90}" },
	{ TEST_OF("alltoall") PAIRWISE_84, "--link 8x400G", "Healthy", 1, "{'pct_of_link': 90}" },
	{ TEST_OF("alltoall") PAIRWISE_45, "--link 8x400G", "A slower path", 1,
	  "{'pct_of_link': 48}" },
	{ TEST_OF("alltoall") PAIRWISE_45, "--link 1x400G", "Healthy", 1, "{'pct_of_link': 90}" },
	{ TEST_OF("alltoall") PAIRWISE_45, "--link 400G", "Give a node's ports", 1, "{}" },
	{ TEST_OF("alltoall") PAIRWISE_84, "--link nvlink4", "A slower path", 1,
	  "{'link_gbps': 450}" },
	{ TEST_OF("alltoall") PAIRWISE_84, "--link 3200Gb/s", "Healthy", 1, "{'pct_of_link': 90}" },
	{ TEST_OF("alltoall") PAIRWISE_84, "--link 400", "Undecided", 1, "{'link_gbps': 400}" },
	{ TEST_OF("sendrecv") "4500000000 1 float sum -1 100000 45 45 0 100000 45 45 0\n",
	  "--link 8x400G", "Healthy", 1, "{'pct_of_link': 90}" },
	{ TEST_OF("all_gather") PAIRWISE_84, "--link 8x400G", "A slower path", 1,
	  "{'link_gbps': 400}" },
	{ NCCL PAIRWISE_84, "--link 8x400G", "does not name its collective", 1, "{}" },
	{ NCCL "30000000 1 float sum -1 25000 1.2 2.1 0 25000 1.2 2.1 0\n", "--link nvlink4",
	  "too long for an overhead", 1, "{}" },
	{ NCCL "40000000 1 float sum -1 800000 0.05 0.09 0 800000 0.05 0.09 0\n"
	       "160000000 1 float sum -1 3200000 0.05 0.09 0 3200000 0.05 0.09 0\n",
	  "--link 1G", "level off at 0.09 GB/s, 72%", 2, "{'bytes': 40000000}" },
	{ "#bytes  #iterations  t_typical[usec]\n2 1000 95.00\n", "--link 400G",
	  "whether the link fills. The latency is 95.0 us at 2 B", 1, "{}" },
	/* Tests of a batch file, named by their size. */
	{ UCX "4096 2000 1 1.000 1.000 3906.25 3906.25 1000000 1000000\n"
	      "65536 500 4 4.000 4.000 15625.00 15625.00 250000 250000\n",
	  "", "2^20", 2, "{'bytes': 65536, 'latency_us': 4}" },
	/* Two threads, a message a second, a ping-pong, and grouped digits. */
	{ UCX "[thread 0] 9 0 9 9 111111 111111 111111 111111\nFinal: 20 10.000 200000.00 200000\n",
	  "", "2^20", 1, "{'bytes': 1048576, 'latency_us': 5}" },
	{ UCX "10 0.000 800000.000 800000.000 1192.09 1192.09 1 1\n", "", "2^20", 1,
	  "{'bytes': 1000000000}" },
	{ UCX "1,000,000 0.9 1.000 1.000 3.81 3.81 500,000 500,000\n", "", "2^20", 1,
	  "{'bytes': 8}" },
};

START_TEST(a_table_is_judged_by_what_it_says)
{
	write_file("log", cases[_i].log);

	struct result run = shell("", "gpusol explain --json log %s", cases[_i].options);

	assert_status(run, !strcmp(cases[_i].note, "Wrong data"));
	assert_contains(notes_of(run.report), cases[_i].note);
	ck_assert_uint_eq(count_rows(run.report, "explain", "{}"), cases[_i].rows);
	the_row(run.report, "explain", cases[_i].row);
}
END_TEST

START_TEST(files_and_figures_can_be_mixed)
{
	struct result run = shell(
		"", "cp " LOGS
		    "osu_bw.log n=2.log; gpusol explain --json n=2.log 1G=24 - --link 200G <" LOGS
		    "osu_bibw.log");

	assert_contains(notes_of(run.report), "Of 3 tables: 3 healthy.");
	the_row(run.report, "source", "{'file': 'n=2.log', 'line': 4}");
}
END_TEST

START_TEST(what_is_beyond_the_limits_is_said_to_be_unread)
{
	struct result run = shell("", "seq 1100 | sed 's|^|"
				      "# Size Bandwidth (MB/s)\\n8 |' | gpusol explain --json -");

	ck_assert_uint_eq(count_rows(run.report, "source", "{}"), 1024);
	assert_contains(notes_of(run.report),
			"Nothing from line 2050 of standard input on was read");
}
END_TEST

static const struct {
	const char *command;
	const char *cause;
} mistakes[] = {
	{ "echo 4096 1.5 | gpusol explain -", "nixlbench, ucx_perftest, ib_write_bw" },
	{ "gpusol explain - </dev/null", "nccl-tests, osu_bw, osu_bibw, osu_mbw_mr, osu_latency" },
	{ "gzip <" LOGS "osu_bw.log | gpusol explain -", "pipe it through zcat" },
	{ "gpusol explain $BUILD/gpusol", "has no table" },
	{ "gpusol explain " LOGS "osu_bw.log /dev/null", "/dev/null has no table" },
	{ "gpusol explain .", "Is a directory" },
	{ "gpusol explain none.log", "cannot read none.log" },
	{ "tr . , <" LOGS "osu_bw.log | gpusol explain -", "line 4: no row fits" },
	{ "printf '" OSU "1 0.00' | gpusol explain -", "a rate of zero" },
	{ "gpusol explain " LOGS "osu_bw.log --link 100G", "above the link's 12.5 GB/s" },
	{ "truncate -s 2G log; gpusol explain log", "limit of 1 GiB" },
	{ "{ echo '" OSU "'; seq -f '%g 1' 17000; } | gpusol explain -", "more than 16384" },
	{ "cp " LOGS "osu_bw.log a.txt; gpusol explain a.txt -o ./a.txt",
	  "would replace the input" },
	{ "gpusol explain - --report -", "both" },
};

START_TEST(a_mistake_is_named)
{
	struct result run = shell("", "%s", mistakes[_i].command);

	assert_status(run, 2);
	assert_contains(run.err, mistakes[_i].cause);
	ck_assert_str_eq(run.out, "");
}
END_TEST

const struct test tests[] = {
	TEST_EACH(each_format_is_read_in_its_own_unit, samples),
	TEST_EACH(a_paste_reads_as_the_clean_log, pastings),
	TEST_EACH(a_table_is_judged_by_what_it_says, cases),
	TEST(files_and_figures_can_be_mixed),
	TEST(what_is_beyond_the_limits_is_said_to_be_unread),
	TEST_EACH(a_mistake_is_named, mistakes),
	{ 0 },
};
