#include "logs/formats.h"

#include <math.h>

/* clang-format off */
#define FIRST(text, what) { .name = (text), .field = (what), .is_first = true }
#define PLAIN(text, what) { .name = (text), .field = (what) }
#define TIME(text) { .name = (text), .field = FIELD_MICROSECONDS, .unit = "the time " text }
#define RATE(text, scale, meaning) \
	{ .name = (text), .field = FIELD_RATE, .bytes = (scale), .unit = (meaning) }

#define IN_GB "in GB/s of 10^9 bytes"
#define IN_MIB "in MB/s of 2^20 bytes (MiB/s)"

static const struct heading nixlbench[] = {
	FIRST("Block Size (B)", FIELD_BYTES),
	PLAIN("Batch Size", FIELD_BATCH),
	RATE("B/W (GB/Sec)", 1e9, "B/W " IN_GB),
	{ 0 },
};

/* The header's second line: a time, a rate and a message rate, each lately and overall. */
static const struct heading ucx[] = {
	FIRST("Stage iterations", FIELD_NONE),
	FIRST("Test iterations", FIELD_NONE),
	FIRST("iterations", FIELD_NONE),
	PLAIN("overall", FIELD_MESSAGE_TIME),
	RATE("overall", 0x1p20, "the overall bandwidth " IN_MIB),
	PLAIN("overall", FIELD_MESSAGE_RATE),
	{ 0 },
};

static const struct heading ucx_csv[] = {
	FIRST("iterations", FIELD_NONE),
	PLAIN("overall_lat", FIELD_MESSAGE_TIME),
	RATE("overall_bw", 0x1p20, "overall_bw " IN_MIB),
	PLAIN("overall_mr", FIELD_MESSAGE_RATE),
	{ 0 },
};

static const struct heading perftest_bw[] = {
	FIRST("#bytes", FIELD_BYTES),
	PLAIN("#iterations", FIELD_NONE),
	PLAIN("BW peak[MB/sec]", FIELD_NONE),
	PLAIN("BW peak[MiB/sec]", FIELD_NONE),
	PLAIN("BW peak[Gb/sec]", FIELD_NONE),
	RATE("BW average[MB/sec]", 0x1p20, "BW average " IN_MIB),
	RATE("BW average[MiB/sec]", 0x1p20, "BW average in MiB/s of 2^20 bytes"),
	RATE("BW average[Gb/sec]", 1e9 / 8, "BW average in Gb/s of 10^9 bits"),
	{ 0 },
};

static const struct heading perftest_lat[] = {
	FIRST("#bytes", FIELD_BYTES),
	PLAIN("#iterations", FIELD_NONE),
	TIME("t_typical[usec]"),
	TIME("t_avg[usec]"),
	{ 0 },
};

/*
 * The rates of small sizes are printed as 0.00, so the time is read, unless it is only the CPU's.
 * The columns come again for the run in place.
 */
static const struct heading nccl[] = {
	FIRST("size", FIELD_BYTES),
	PLAIN("type", FIELD_WORD),
	{ .name = "time", .field = FIELD_MICROSECONDS,
	  .unit = "the out-of-place time in us, as busbw " IN_GB },
	{ .name = "cputime", .field = FIELD_NONE, .unit = "the out-of-place busbw " IN_GB },
	{ .name = "algbw", .field = FIELD_RATE, .bytes = 1e9 },
	{ .name = "busbw", .field = FIELD_BUS_RATE, .bytes = 1e9 },
	PLAIN("time", FIELD_NONE),
	PLAIN("algbw", FIELD_NONE),
	PLAIN("busbw", FIELD_NONE),
	PLAIN("#wrong", FIELD_WRONG),
	PLAIN("#wrong", FIELD_WRONG),
	{ 0 },
};

static const struct heading osu[] = {
	FIRST("Size", FIELD_BYTES),
	RATE("Bandwidth (MB/s)", 1e6, "Bandwidth in MB/s of 10^6 bytes"),
	RATE("Bi-Bandwidth (MB/s)", 1e6, "Bi-Bandwidth in MB/s of 10^6 bytes"),
	PLAIN("Validation", FIELD_WRONG),
	{ 0 },
};

static const struct heading osu_latency[] = {
	FIRST("Size", FIELD_BYTES),
	TIME("Latency (us)"),
	TIME("Avg Latency (us)"),
	PLAIN("Validation", FIELD_WRONG),
	{ 0 },
};

static const struct heading osu_pairs[] = {
	FIRST("Size", FIELD_BYTES),
	RATE("MB/s", 1e6, "MB/s of 10^6 bytes, of all pairs together"),
	PLAIN("Validation", FIELD_WRONG),
	{ 0 },
};

static const struct heading bandwidth_test[] = {
	FIRST("Transfer Size (Bytes)", FIELD_BYTES),
	RATE("Bandwidth(GB/s)", 1e9, "Bandwidth " IN_GB),
	RATE("Bandwidth(MB/s)", 1024e3, "Bandwidth in MB/s of 1,024,000 bytes"),
	{ 0 },
};

static const struct heading bandwidth_test_csv[] = {
	{ .name = "Bandwidth GB/s", .field = FIELD_RATE, .is_first = true, .bytes = 1e9,
	  .unit = "Bandwidth " IN_GB },
	{ .name = "Bandwidth MB/s", .field = FIELD_RATE, .is_first = true, .bytes = 1024e3,
	  .unit = "Bandwidth in MB/s of 1,024,000 bytes" },
	PLAIN("Time s", FIELD_NONE),
	PLAIN("Size bytes", FIELD_BYTES),
	{ 0 },
};

static const struct clue perftest_bw_clues[] = {
	{ "RDMA_Write", .tool = "ib_write_bw" },
	{ "RDMA_Read", .tool = "ib_read_bw" },
	{ "Send ", .tool = "ib_send_bw" },
	{ "Atomic ", .tool = "ib_atomic_bw" },
	{ "Bidirectional", .detail = "both directions", .both_ways = true },
	{ 0 },
};

static const struct clue perftest_lat_clues[] = {
	{ "RDMA_Write", .tool = "ib_write_lat" },
	{ "RDMA_Read", .tool = "ib_read_lat" },
	{ "Send ", .tool = "ib_send_lat" },
	{ "Atomic ", .tool = "ib_atomic_lat" },
	{ 0 },
};

static const struct clue nccl_clues[] = {
	{ " alltoall", .is_pairwise = true },
	{ " sendrecv", .is_pairwise = true },
	{ " scatter", .is_pairwise = true },
	{ " gather", .is_pairwise = true },
	{ " hypercube", .is_pairwise = true },
	{ 0 },
};

static const struct clue osu_clues[] = {
	{ "Bi-", .tool = "osu_bibw", .detail = "both directions", .both_ways = true },
	{ 0 },
};

static const struct clue bandwidth_test_clues[] = {
	{ "Host to Device", .detail = "host to device" },
	{ "-H2D", .detail = "host to device" },
	{ "Device to Host", .detail = "device to host" },
	{ "-D2H", .detail = "device to host" },
	{ "Device to Device", .detail = "device to device", .is_local = true },
	{ "-D2D", .detail = "device to device", .is_local = true },
	{ "PAGEABLE", .detail = "pageable" },
	{ "-Paged", .detail = "pageable" },
	{ 0 },
};
/* clang-format on */

/*
 * A row may have a label before its eight numbers, even one that is a number, and the protocol
 * after them. The final row of several threads has only the overall columns.
 */
static void mend_ucx(struct words *row)
{
	const bool is_final = words_spell(row, 0, "Final");
	size_t count = 1;

	while (!isnan(words_number(row, count)))
		count++;
	row->count = count;
	if (count == 9 || isnan(words_number(row, 0)))
		words_splice(row, 0, 1, 0, NULL);
	if (!is_final || row->count != 4)
		return;
	words_splice(row, 3, 0, 1, "0");
	words_splice(row, 2, 0, 1, "0");
	words_splice(row, 1, 0, 2, "0");
}

/* clang-format off */
#define UCX \
	.tool = "ucx_perftest", .is_running = true, .mend = mend_ucx, \
	.titles = { "| Test:", "Message size:" }, .detail = "| Test:", .bytes = "Message size:"
#define BANDWIDTH_TEST \
	.tool = "bandwidthTest", .clues = bandwidth_test_clues, .full_bytes = 8 * MIB

const struct log_format log_formats[LOG_FORMAT_COUNT] = {
	{ .tool = "nixlbench", .header = "Block Size (B)", .headings = nixlbench, .is_spaced = true,
	  .titles = { "--op_type=[", "--num_threads=N" }, .detail = "--op_type=[",
	  .threads = "--num_threads=N" },
	{ UCX, .header = "# iterations", .headings = ucx },
	{ UCX, .header = "overall_bw", .headings = ucx_csv, .at_commas = true },
	{ .tool = "perftest", .header = "BW average", .headings = perftest_bw, .is_spaced = true,
	  .titles = { "BW Test", "Dual-port" }, .clues = perftest_bw_clues,
	  .detail = "Dual-port", .full_bytes = 64 * KIB },
	{ .tool = "perftest", .header = "[usec]", .headings = perftest_lat, .is_spaced = true,
	  .titles = { "Latency Test", "Dual-port" }, .clues = perftest_lat_clues,
	  .detail = "Dual-port", .is_latency = true },
	{ .tool = "nccl-tests", .header = "busbw", .headings = nccl, .is_ragged = true,
	  .blank = "redop", .titles = { "Collective test starting:" }, .clues = nccl_clues,
	  .detail = "Collective test starting:", .check = "Out of bounds values",
	  .full_bytes = 512 * MIB },
	{ BANDWIDTH_TEST, .header = "Transfer Size", .headings = bandwidth_test, .is_spaced = true,
	  .titles = { "Device(s)", "Memory Transfers" }, .devices = "Bandwidth," },
	{ BANDWIDTH_TEST, .header = "bandwidthTest-", .headings = bandwidth_test_csv,
	  .at_commas = true, .is_inline = true, .titles = { "bandwidthTest-" },
	  .devices = "NumDevsUsed" },
	{ .tool = "osu_bw", .header = "Bandwidth", .headings = osu, .is_spaced = true,
	  .titles = { "# OSU ", "Send Buffer on", "Bi-Bandwidth" }, .clues = osu_clues,
	  .detail = "Send Buffer on", .full_bytes = MIB },
	/* OSU's collectives have the same header. */
	{ .tool = "osu_latency", .header = "Latency", .headings = osu_latency, .is_spaced = true,
	  .titles = { "MPI Latency Test", "MPI-CUDA Latency Test" }, .is_titled = true,
	  .is_latency = true },
	{ .tool = "osu_mbw_mr", .header = "Messages/s", .headings = osu_pairs, .is_spaced = true,
	  .titles = { "[ pairs:" }, .threads = "[ pairs:", .full_bytes = MIB },
};
/* clang-format on */

const char log_tools[] = "nixlbench, ucx_perftest, ib_write_bw and the rest of perftest, "
			 "nccl-tests, osu_bw, osu_bibw, osu_mbw_mr, osu_latency, bandwidthTest, "
			 "nvbandwidth and p2pBandwidthLatencyTest";
