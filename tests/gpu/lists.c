/* The methods that take a list of blocks, on a real GPU, with the host as the judge. */
#include <inttypes.h>

#include "measure/contents.h"
#include "measure/method.h"
#include "support/hardware.h"

#define POOL_BYTES (4 * MIB)

static const struct method *const methods[] = { &method_list, &method_resident, &method_batch,
						&method_graph };

const char *skip_reason(void)
{
	return hardware_missing();
}

struct bench {
	struct buffer src;
	struct buffer dst;
	struct transfer transfer;
	struct pattern pattern;
};

static void bench_open(struct bench *bench, const struct method *method, uint64_t bytes)
{
	struct gpu *gpu = hardware_open();
	struct error err = { 0 };

	bench->pattern = pattern_new();
	bench->transfer = (struct transfer){
		.gpu = gpu,
		.src.buffer = &bench->src,
		.dst.buffer = &bench->dst,
		.means.method = method,
	};
	assert_works(buffer_alloc(&bench->src, gpu, bytes, &err));
	assert_works(buffer_alloc(&bench->dst, gpu, bytes, &err));
	assert_works(contents_fill(bench->transfer.src, bytes, bench->pattern, &err));
}

/* Submits `lists` batches in turn. False if the method cannot run here, as under a profiler. */
static bool submit(struct transfer transfer, const struct block *blocks, size_t lists)
{
	scoped(flight_close) struct flight flight = { 0 };
	struct error err = { 0 };

	transfer.blocks = blocks;
	if (flight_open(&flight, &transfer, (struct pattern){ 0 }, transfer.gpu->stream, &err) ==
	    0) {
		int result = flight_begin(&flight, &err);

		for (size_t i = 0; i < lists && result == 0; i++) {
			transfer.blocks = &blocks[i * transfer.batch];
			result = flight_submit(&flight, &err) < 0 ? -1 : flight_wait(&flight, &err);
		}
		flight_end(&flight);
	}
	if (strstr(err.text, "CUDA_LAUNCH_BLOCKING") || strstr(err.text, "R570"))
		return false;
	ck_assert_msg(err.status == STATUS_OK, "%s", err.text);
	return true;
}

/* Blocks come from anywhere, and land with gaps between them that must stay as they were. */
static void move_blocks(struct bench *bench, uint64_t bytes, size_t batch, size_t lists, bool alike)
{
	const struct gpu *gpu = bench->transfer.gpu;
	const uint64_t span = batch * lists * (bytes + 48);
	autofree struct block *blocks = xcalloc(batch * lists, sizeof(*blocks));
	autofree char *expected = xcalloc(span, 1);
	autofree char *found = xcalloc(span, 1);
	struct error err = { 0 };
	uint64_t seed = bytes;

	pattern_fill(pattern_new(), expected, span);
	assert_works(gpu_upload(gpu, bench->dst.address, expected, span, &err));
	for (size_t i = 0; i < batch * lists; i++) {
		int64_t dst = (int64_t)(i * (bytes + 48) + random_below(&seed, 32));
		int64_t src = (int64_t)random_below(&seed, POOL_BYTES - bytes - 16);

		blocks[i] =
			(struct block){ .dst = dst, .src = alike ? src / 16 * 16 + dst % 16 : src };
		pattern_fill(pattern_after(bench->pattern, blocks[i].src), expected + dst, bytes);
	}
	bench->transfer.bytes = bytes;
	bench->transfer.batch = batch;
	if (!submit(bench->transfer, blocks, lists))
		return;
	assert_works(gpu_download(gpu, found, bench->dst.address, span, &err));
	ck_assert_msg(!memcmp(found, expected, span), "%s, %zu x %" PRIu64 " bytes",
		      bench->transfer.means.method->name, batch, bytes);
}

START_TEST(odd_sizes_batches_and_addresses)
{
	static const uint64_t sizes[] = { 1, 15, 16, 17, 511, 4095, 4096, 4097, 12301, 1000003 };
	static const size_t batches[] = { 1, 2, 9, 257, 70001 };
	const size_t most =
		methods[_i] == &method_list || methods[_i] == &method_resident ? 70001 : 9;
	struct bench bench;

	bench_open(&bench, methods[_i], POOL_BYTES);
	for (size_t size = 0; size < ARRAY_SIZE(sizes); size++) {
		for (size_t i = 0; i < ARRAY_SIZE(batches) && batches[i] <= most; i++) {
			size_t lists = POOL_BYTES / batches[i] / (sizes[size] + 48);

			for (int alike = 0; alike < 2 && lists; alike++)
				move_blocks(&bench, sizes[size], batches[i], lists < 3 ? lists : 3,
					    alike);
		}
	}
	/* More orders than the mailbox has turns. */
	move_blocks(&bench, 100, 9, 600, true);
}
END_TEST

/* GPUSOL_TEST_SMALL=1 shrinks it, for a sanitizer. */
START_TEST(a_block_of_more_than_four_gibibytes)
{
	const uint64_t bytes = (getenv("GPUSOL_TEST_SMALL") ? 4 * MIB : 4 * GIB) + 3 * MIB + 77;
	const struct block blocks[] = { { (int64_t)bytes, (int64_t)bytes }, { 0, 0 } };
	struct tally tally = TALLY_CLEAN;
	struct error err = { 0 };
	struct bench bench;

	bench_open(&bench, methods[_i], 2 * bytes);
	bench.transfer.bytes = bytes;
	bench.transfer.batch = 2;
	if (!submit(bench.transfer, blocks, 1))
		return;
	assert_works(contents_check(bench.transfer.dst, 2 * bytes, bench.pattern, &tally, &err));
	ck_assert_uint_eq(tally.wrong_bytes, 0);
}
END_TEST

START_TEST(a_resident_kernel_that_is_left_alone_ends)
{
	scoped(flight_close) struct flight flight = { 0 };
	struct error err = { 0 };
	struct bench bench;

	bench_open(&bench, &method_resident, POOL_BYTES);
	bench.transfer.bytes = POOL_BYTES;
	bench.transfer.batch = 1;
	bench.transfer.blocks = &(const struct block){ 0 };
	assert_works(
		flight_open(&flight, &bench.transfer, bench.pattern, bench.src.gpu->stream, &err));
	if (flight_begin(&flight, &err) == 0) {
		assert_works(CU(&err, cuStreamSynchronize(flight.stream)));
		assert_works(flight_submit(&flight, &err));
		flight_wait(&flight, &err);
		assert_contains(err.text, "deadline");
	}
	flight_end(&flight);
	flight_close(&flight);
	ck_assert_int_eq(err.status, STATUS_SKIPPED);
}
END_TEST

const struct test tests[] = {
	TEST_EACH(odd_sizes_batches_and_addresses, methods),
	TEST_ROUNDS(a_block_of_more_than_four_gibibytes, 2),
	TEST(a_resident_kernel_that_is_left_alone_ends),
	{ 0 },
};
