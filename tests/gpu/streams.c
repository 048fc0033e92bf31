/* The kernel of a job, and the timeline of jobs, on a real GPU. */
#include "measure/pipeline.h"
#include "measure/verify.h"
#include "support/hardware.h"

const char *skip_reason(void)
{
	return hardware_missing();
}

/* Returns the seconds that the kernel took. */
static double invert(struct gpu *gpu, uint64_t bytes, double seconds)
{
	scoped(buffer_free) struct buffer buffer = { 0 };
	scoped(events_free) struct events events = { 0 };
	struct transfer transfer = { .op = OP_WRITE, .dst.buffer = &buffer, .bytes = bytes };
	struct flight flight = { .transfer = &transfer, .pattern = pattern_new() };
	struct error err = { 0 };
	struct compute compute;

	assert_works(compute_prepare(&compute, gpu, &err));
	assert_works(buffer_alloc(&buffer, gpu, bytes, &err));
	assert_works(events_create(&events, 2, &err));
	/* The poison is the complement, so the kernel must turn it into the pattern. */
	assert_works(verify_poison(&flight, &err));
	assert_works(CU(&err, cuEventRecord(events.items[0], gpu->stream)));
	assert_works(compute_submit(&compute, buffer.address, bytes, seconds, gpu->stream, &err));
	assert_works(CU(&err, cuEventRecord(events.items[1], gpu->stream)));
	assert_works(events_seconds(&events, 0, 1, &seconds, &err));
	assert_works(verify_result(&flight, &err));
	return seconds;
}

START_TEST(every_byte_is_inverted_once_and_no_other)
{
	static const uint64_t sizes[] = { 1, 15, 16, 17, 4095, 4096, 4097, 16 * MIB, 33 * MIB + 7 };
	struct gpu *gpu = hardware_open();
	struct error err = { 0 };
	uint64_t room;

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		invert(gpu, sizes[i], 0);
	assert_works(buffer_room(gpu, 1, &room, &err));
	if (room > 5 * GIB && !getenv("GPUSOL_TEST_SMALL"))
		invert(gpu, 4 * GIB + 4099, 0);
}
END_TEST

/* Another process can only make it longer. The margin is for the coarseness of the GPU's timer. */
START_TEST(the_kernel_lasts_as_long_as_it_is_told)
{
	ck_assert_double_ge(invert(hardware_open(), MIB, 20e-3), 19e-3);
}
END_TEST

START_TEST(nothing_overlaps_on_the_legacy_stream)
{
	const struct scenario legacy = { .streams = STREAM_LEGACY };
	const struct workload workload = {
		.threads = 4, .concurrent = 4, .jobs = 16, .bytes = MIB + 3, .kernel_seconds = 1e-4
	};
	const struct stage_times untrimmed = { { INFINITY, INFINITY, INFINITY } };
	const struct placement unpinned = { .cpu = -1 };
	struct gpu *gpu = hardware_open();
	struct team_site site = { .gpu = gpu, .placement = &unpinned };
	scoped(buffer_free) struct buffer pinned = { 0 };
	scoped(pipeline_close) struct pipeline pipeline = { 0 };
	scoped(timeline_free) struct timeline timeline = { 0 };
	struct error err = { 0 };

	assert_works(buffer_alloc_pinned(&pinned, gpu, workload_host_bytes(&workload), &err));
	assert_works(pipeline_open(&pipeline, site, &legacy, &workload, &pinned, &err));
	assert_works(pipeline_trace(&pipeline, &timeline, &err));
	ck_assert_double_ge(timeline.seconds, workload.jobs * workload.kernel_seconds);
	ck_assert_double_lt(timeline_overlap(&timeline, untrimmed).any_pct, 0.1);
}
END_TEST

const struct test tests[] = {
	TEST(every_byte_is_inverted_once_and_no_other),
	TEST(the_kernel_lasts_as_long_as_it_is_told),
	TEST(nothing_overlaps_on_the_legacy_stream),
	{ 0 },
};
