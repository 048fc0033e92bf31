/* gpusol host: its rows, transfers that share a link, and workers that fail among others. */
#include "support/harness.h"

#define QUICK "gpusol host --json -m driver --memory pinned --no-latency -s 256K "
#define GEN5_X16 63.0154

static const json_t *rate_of(struct result run, int gpu, const char *direction, bool duplex,
			     bool together)
{
	autofree char *match = xasprintf(
		"{'gpu': %d, 'direction': '%s', 'duplex': %s, 'together': %s, 'memory': 'pinned', "
		"'requested': 'driver'}",
		gpu, direction, duplex ? "true" : "false", together ? "true" : "false");

	return the_row(run.report, "host", match);
}

START_TEST(the_default_run_has_every_row)
{
	struct result run = shell("latency_ns=1200", "gpusol host --json");

	assert_status(run, 0);
	ck_assert_str_eq(run.err, "");
	ck_assert_uint_eq(count_rows(run.report, "host", "{}"), 10);
	ck_assert_uint_eq(count_rows(run.report, "host", "{'status': 'ok', 'together': false}"),
			  10);
	ck_assert_uint_eq(count_rows(run.report, "host", "{'requested': 'ptx'}"), 4);

	const json_t *upload = rate_of(run, 0, "h2d", false, false);

	assert_near(upload, "payload_gbps", 54, 0.01);
	assert_near(upload, "traffic_gbps", 54, 0.01);
	assert_near(upload, "ceiling_gbps", GEN5_X16, 0.001);
	assert_near(upload, "pct_of_peak", 100 * 54 / GEN5_X16, 0.01);
	assert_near(the_row(run.report, "host", "{'memory': 'pageable', 'direction': 'd2h'}"),
		    "payload_gbps", 10, 0.01);
	assert_near(the_row(run.report, "host_latency", "{}"), "latency_ns", 1200, 1);
	assert_contains(notes_of(run.report), "uploads reach 54.0 GB/s, 86% of the link.");
	assert_contains(notes_of(run.report), "Pageable memory gets only 19%");
}
END_TEST

START_TEST(every_duplex_sample_is_taken_against_the_other_direction)
{
	struct result run = shell("duplex_share=0.5", QUICK);
	const json_t *upload = rate_of(run, 0, "h2d", true, false);

	assert_status(run, 0);
	ck_assert_uint_ge(json_array_size(get(upload, "samples_us")), 9);
	json_each(sample, get(upload, "samples_us"))
		ck_assert_double_eq_tol(json_number_value(sample), 256 * 1024 / 27e3, 0.001);
	assert_near(rate_of(run, 0, "d2h", true, false), "payload_gbps", 54, 0.01);
	assert_contains(notes_of(run.report), "Both at once get 27.0 up and 54.0 down");
}
END_TEST

START_TEST(a_shared_uplink_shows_only_together)
{
	struct result run = shell("gpus=4;0:uplink=a;1:uplink=a;2:uplink=b", QUICK "--no-duplex");

	assert_status(run, 0);
	for (int gpu = 0; gpu < 4; gpu++) {
		const json_t *together = rate_of(run, gpu, "d2h", false, true);

		assert_near(rate_of(run, gpu, "d2h", false, false), "payload_gbps", 54, 0.01);
		assert_near(together, "vs_alone", gpu < 2 ? 0.5 : 1, 0.001);
		assert_near(together, "spread_pct", 0, 0.01);
	}
	assert_contains(notes_of(run.report), "keeps only 50% of its rate: they share an uplink");
	assert_contains(notes_of(run.report), "it keeps its rate");
}
END_TEST

static const struct {
	const char *fake;
	int status;
	const char *row; /* that GPU 1 has */
} casualties[] = {
	{ "1:fail=cuDevicePrimaryCtxRetain;error=46", 3, "{'gpu': 1, 'status': 'error'}" },
	{ "1:crash=stride16x4", 3, "{'gpu': 1, 'together': true, 'status': 'error'}" },
	{ "1:fail=stride16x4;error=700", 3, "{'gpu': 1, 'together': true, 'status': 'error'}" },
	{ "1:corrupt=stride16x4", 1, "{'gpu': 1, 'together': true, 'status': 'corrupt'}" },
	{ "1:most_pinned=0", 3, "{'gpu': 1, 'together': true, 'status': 'skipped'}" },
};

START_TEST(one_gpu_that_fails_holds_up_no_other)
{
	autofree char *fake = xasprintf("gpus=3;%s", casualties[_i].fake);
	struct result run = shell(fake, QUICK "-m ptx:stride16x4 --direction h2d");

	assert_status(run, casualties[_i].status);
	ck_assert_uint_ge(count_rows(run.report, "host", casualties[_i].row), 1);
	ck_assert_uint_eq(count_rows(run.report, "host", "{'gpu': 0, 'status': 'ok'}"), 4);
	ck_assert_uint_eq(count_rows(run.report, "host", "{'gpu': 2, 'status': 'ok'}"), 4);
}
END_TEST

START_TEST(a_gpu_that_is_given_up_releases_the_others)
{
	struct result run = shell("gpus=2;1:crash=stride16x4", QUICK "-m ptx:stride16x4");

	assert_status(run, 3);
	ck_assert_uint_eq(count_rows(run.report, "host", "{'gpu': 0, 'status': 'ok'}"), 16);
	ck_assert_uint_eq(count_rows(run.report, "host", "{'gpu': 1, 'status': 'error'}"), 3);
	assert_contains(notes_of(run.report), "one worker after another failed");
}
END_TEST

START_TEST(each_direction_and_method_is_verified_on_its_own)
{
	struct result run =
		shell("corrupt=cuMemcpyDtoHAsync_v2;corrupt_offset=6000", QUICK "-m ptx:stride16");
	const json_t *download = rate_of(run, 0, "d2h", true, false);

	assert_status(run, 1);
	ck_assert_uint_eq(count_rows(run.report, "host", "{'status': 'corrupt'}"), 2);
	ck_assert_uint_eq(count_rows(run.report, "host", "{'status': 'ok'}"), 6);
	assert_contains(get_text(download, "reason"), "1 wrong byte");
	assert_contains(get_text(download, "reason"), "offset 6000");
	assert_null(download, "payload_gbps");
	assert_contains(notes_of(run.report), "1 wrong byte crossed the host link");
}
END_TEST

START_TEST(what_cannot_overlap_is_not_called_duplex)
{
	struct result blocking = shell("", "CUDA_LAUNCH_BLOCKING=1 " QUICK);
	struct result tiled = shell("", QUICK "-m ptx:tile16");

	assert_status(blocking, 0);
	assert_contains(get_text(rate_of(blocking, 0, "d2h", true, false), "reason"),
			"CUDA_LAUNCH_BLOCKING");
	ck_assert_uint_eq(
		count_rows(tiled.report, "host",
			   "{'method': 'ptx:tile16', 'duplex': true, 'status': 'skipped'}"),
		2);
}
END_TEST

START_TEST(a_kernel_keeps_its_only_block_size_in_duplex)
{
	struct result run =
		shell("", "sed 's|^.visible|// gpusol: threads=64\\n&|' "
			  "$SOURCE/tests/data/plain.ptx >my.ptx && " QUICK "--ptx my.ptx");

	assert_status(run, 0);
	ck_assert_uint_eq(count_rows(run.report, "host",
				     "{'method': 'ptx:bytewise', 'duplex': true, 'status': 'ok'}"),
			  2);
}
END_TEST

START_TEST(sizes_that_do_not_fit_are_skipped)
{
	struct result run = shell("", QUICK "-s 1001,1G --direction ' D2H'");

	assert_status(run, 0);
	ck_assert_uint_eq(count_rows(run.report, "host", "{'direction': 'd2h'}"), 3);
	the_row(run.report, "host", "{'bytes': 1001, 'status': 'ok'}");
	the_row(run.report, "host", "{'bytes': 1073741824, 'status': 'skipped'}");
}
END_TEST

static const struct {
	const char *options;
	const char *message;
} mistakes[] = {
	{ "host --direction up", "'up' is neither h2d nor d2h" },
	{ "host --memory managed", "'managed' is neither pinned nor pageable" },
	{ "host --memory pageable -m ptx", "only the method driver" },
	{ "host -m ptx:read16x2", "is a read kernel" },
	{ "host -s 1T", "can never fit" },
	{ "peer --direction h2d", "neither push nor pull" },
	{ "peer --self -s 1T", "can never fit" },
};

START_TEST(a_mistake_is_named)
{
	struct result run = shell("", "gpusol %s", mistakes[_i].options);

	assert_status(run, 2);
	assert_contains(run.err, mistakes[_i].message);
}
END_TEST

const struct test tests[] = {
	TEST(the_default_run_has_every_row),
	TEST(every_duplex_sample_is_taken_against_the_other_direction),
	TEST(a_shared_uplink_shows_only_together),
	TEST_EACH(one_gpu_that_fails_holds_up_no_other, casualties),
	TEST(a_gpu_that_is_given_up_releases_the_others),
	TEST(each_direction_and_method_is_verified_on_its_own),
	TEST(what_cannot_overlap_is_not_called_duplex),
	TEST(a_kernel_keeps_its_only_block_size_in_duplex),
	TEST(sizes_that_do_not_fit_are_skipped),
	TEST_EACH(a_mistake_is_named, mistakes),
	{ 0 },
};
