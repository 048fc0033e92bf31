/* gpusol copy on a healthy fake GPU, and on GPUs and drivers of other kinds. */
#include "support/harness.h"

#define BEST_COPY "{'op': 'copy', 'requested': 'ptx', 'src_offset': 0}"

START_TEST(the_default_run_has_every_row_and_a_verdict)
{
	struct result run = shell("", "gpusol --json");

	assert_status(run, 0);
	ck_assert_str_eq(run.err, "");
	ck_assert_uint_eq(count_rows(run.report, "copy", "{'status': 'ok'}"), 9);

	const json_t *driver = the_row(run.report, "copy", "{'method': 'driver', 'src_offset': 0}");
	const json_t *read = the_row(run.report, "copy", "{'op': 'read'}");
	const json_t *odd = the_row(run.report, "copy", "{'requested': 'ptx', 'src_offset': 1}");

	assert_near(driver, "traffic_gbps", 0.89 * 4814.3, 0.1);
	assert_near(driver, "payload_gbps", 0.89 * 4814.3 / 2, 0.1);
	assert_near(driver, "pct_of_peak", 89, 0.01);
	ck_assert_uint_eq(json_array_size(get(driver, "samples_us")), 9);
	assert_near(read, "payload_gbps", get_number(read, "traffic_gbps"), 1e-9);
	assert_near(read, "pct_of_peak", 96, 0.01);
	assert_near(the_row(run.report, "copy", "{'op': 'write'}"), "pct_of_peak", 97.5, 0.01);
	assert_near(the_row(run.report, "copy", "{'method': 'graph'}"), "vs_driver", 57.0 / 89,
		    0.001);
	assert_near(odd, "vs_driver", 90.0 / 56, 0.001);
	assert_contains(notes_of(run.report), "That is healthy.");
	assert_contains(notes_of(run.report), "buffers are 1 MiB each instead of 4 GiB");
}
END_TEST

START_TEST(the_search_finds_each_cards_own_winner)
{
	struct result run =
		shell("gpus=2;0:winner=tile16_keep;1:winner=tile16x4;1:winner_threads=1024",
		      "gpusol -m ptx --json");

	assert_status(run, 0);
	the_row(run.report, "copy",
		"{'gpu': 0, 'method': 'ptx:tile16_keep', 'block_threads': 256}");
	the_row(run.report, "copy", "{'gpu': 1, 'method': 'ptx:tile16x4', 'block_threads': 1024}");
}
END_TEST

START_TEST(the_paced_kernel_gives_the_best_copy_and_no_other_rate)
{
	const char *fake = "winner=paced16k;winner_threads=1";
	struct result copy = shell(fake, "gpusol -m ptx --json");
	struct result memory = shell(fake, "gpusol memory --json");
	struct result occupancy = shell(fake, "gpusol occupancy --json");

	assert_near(the_row(copy.report, "copy", "{'method': 'ptx:paced16k'}"), "pct_of_peak", 90.9,
		    0.01);
	assert_status(memory, 0);
	assert_status(occupancy, 0);
	ck_assert(!strstr(memory.out, "paced") && !strstr(occupancy.out, "paced"));
}
END_TEST

START_TEST(the_paced_kernel_needs_a_peak)
{
	struct result run = shell("integrated=1", "gpusol --json -m ptx,ptx:paced16k");

	ck_assert(row_is_ok(the_row(run.report, "copy", BEST_COPY)));
	assert_contains(
		get_text(the_row(run.report, "copy", "{'method': 'ptx:paced16k'}"), "reason"),
		"needs the memory's clock");
}
END_TEST

START_TEST(no_rate_gains_from_lines_that_another_kernel_left_in_l2)
{
	struct result run =
		shell("winner=tile16_keep;kept_speed=1.02", "gpusol --json -m ptx,driver");

	assert_near(the_row(run.report, "copy", "{'method': 'ptx:tile16_keep'}"), "pct_of_peak",
		    90.9, 0.01);
	assert_near(the_row(run.report, "copy", "{'method': 'driver', 'src_offset': 0}"),
		    "pct_of_peak", 89, 0.01);
	assert_near(the_row(run.report, "copy", "{'op': 'read'}"), "pct_of_peak", 96, 0.01);
}
END_TEST

START_TEST(any_size_and_offset_is_copied)
{
	uint64_t seed = (uint64_t)_i;
	struct result run = shell("", "gpusol --json -s 1,17,%d --src-offset %d --dst-offset %d",
				  (int)random_below(&seed, 3000) + 18,
				  (int)random_below(&seed, 300), (int)random_below(&seed, 300));

	assert_status(run, 0);
	ck_assert_uint_eq(count_rows(run.report, "copy", "{'status': 'ok'}"),
			  count_rows(run.report, "copy", "{}"));
	ck_assert_uint_eq(count_rows(run.report, "copy", "{'requested': 'ptx'}"), 9);
}
END_TEST

START_TEST(a_kernel_that_needs_alignment_says_so)
{
	struct result run = shell("", "gpusol --json -m ptx:tile16 --src-offset 4");

	assert_status(run, 3);
	assert_contains(get_text(the_row(run.report, "copy", "{'status': 'skipped'}"), "reason"),
			"modulo 16");
}
END_TEST

START_TEST(a_size_near_l2_has_no_share_of_the_peak)
{
	struct result run = shell("l2=1048576;speed=4", "gpusol --json -s 1M -m driver,ptx");

	assert_status(run, 0);
	ck_assert_uint_eq(count_rows(run.report, "copy", "{'cached': true, 'pct_of_peak': null}"),
			  6);
	assert_lacks(notes_of(run.report), "healthy");
}
END_TEST

START_TEST(a_rate_above_the_peak_is_no_result)
{
	struct result run = shell("speed=1.2", "gpusol --json -m driver --src-offset 0");
	const json_t *row =
		the_row(run.report, "copy", "{'status': 'error', 'traffic_gbps': null}");

	assert_status(run, 3);
	assert_contains(get_text(row, "reason"), "invalid measurement");
}
END_TEST

START_TEST(a_low_clock_lowers_the_peak_but_not_the_bar)
{
	struct result run = shell("load_mhz=1600", "gpusol --json -m ptx");
	const json_t *gpu = report_gpu(run.report, 0);

	assert_text(gpu, "clock_source", "measured");
	assert_near(gpu, "peak_gbps", 2406.4, 0.1);
	assert_near(gpu, "rated_gbps", 4814.3, 0.1);
	assert_near(the_row(run.report, "copy", BEST_COPY), "pct_of_peak", 90, 0.01);
	assert_contains(notes_of(run.report), "copy gets 45.0% of the rated peak");
	assert_contains(notes_of(run.report), "runs at 1600 MHz");
}
END_TEST

static const struct {
	const char *fake;
	const char *options;
	const char *said;
	const char *not_said;
} summaries[] = {
	{ "driver_efficiency=0.67", "", "cuMemcpyDtoDAsync gets only 74%", "warn" },
	{ "speed=0.5;utilization=100", "", "100% busy", "healthy" },
	{ "speed=0.5;processes=1", "", "Cause: another process", "healthy" },
	{ "major=8", "", "this card has no profile", "healthy" },
	{ "integrated=1", "", "no peak", "healthy" },
	{ "clock_khz=0", "", "no peak", "healthy" },
	{ "integrated=1", "--peak 9000", "48.1% of the peak", "no peak" },
	{ "mig=1;bus_bits=752", "", "90.0% of the peak", "warn" },
	{ "nvml=0", "", "90.0% of the peak", "warn" },
	{ "", "-s 256K", "A verdict needs", "healthy" },
	{ "largest_allocation=1100000;memory=1e9", "", "1 MiB each", "warn" },
};

START_TEST(the_summary_fits_the_gpu)
{
	struct result run = shell(summaries[_i].fake, "gpusol --json %s", summaries[_i].options);

	assert_status(run, 0);
	assert_contains(notes_of(run.report), summaries[_i].said);
	assert_lacks(notes_of(run.report), summaries[_i].not_said);
}
END_TEST

START_TEST(an_old_driver_loses_only_the_newest_kernels)
{
	const char *command = "gpusol --json -m ptx:bulk4k,ptx:tile16_keep,ptx:tile16";
	struct result r470 = shell("cuda=11040", "%s", command);
	struct result r525 = shell("cuda=12000", "%s", command);
	struct result pascal = shell("major=6", "%s", command);
	const json_t *lost =
		the_row(r470.report, "copy", "{'status': 'skipped', 'method': 'ptx:bulk4k'}");

	assert_status(r470, 0);
	assert_contains(get_text(lost, "reason"), "Unsupported .version; current is 7.4");
	ck_assert_uint_eq(count_rows(r470.report, "copy", "{'status': 'ok'}"), 2);
	ck_assert_uint_eq(count_rows(r525.report, "copy", "{'status': 'ok'}"), 3);
	the_row(pascal.report, "copy", "{'status': 'ok'}");
}
END_TEST

START_TEST(without_a_jit_the_drivers_copies_are_still_checked)
{
	struct result run = shell("jit=0;corrupt=cuGraphLaunch", "gpusol --json");

	assert_status(run, 1);
	ck_assert_uint_eq(count_rows(run.report, "copy", "{'method': 'driver', 'status': 'ok'}"),
			  2);
	the_row(run.report, "copy", "{'method': 'graph', 'status': 'corrupt'}");
	assert_contains(get_text(the_row(run.report, "copy", BEST_COPY), "reason"),
			"ptxjitcompiler");
}
END_TEST

START_TEST(a_users_kernel_is_measured_beside_ours)
{
	struct result run =
		shell("trace=cuModuleLoad;winner=bytewise",
		      "gpusol --json --ptx $SOURCE/tests/data/plain.ptx && test -s calls");

	assert_status(run, 0);
	the_row(run.report, "copy",
		"{'method': 'ptx:bytewise', 'status': 'ok', 'block_threads': 256}");
	ck_assert_uint_eq(count_rows(run.report, "copy", "{}"), 10);
}
END_TEST

START_TEST(a_size_that_does_not_fit_is_skipped)
{
	struct result some = shell("", "gpusol --json -m graph -s 1M,1T");
	struct result none = shell("used=3000000", "gpusol --json -s 1M");

	assert_status(some, 0);
	the_row(some.report, "copy", "{'status': 'skipped', 'bytes': 1099511627776}");
	assert_status(none, 3);
	assert_contains(none.err, "not enough free memory");
}
END_TEST

START_TEST(occupancy_finds_the_knee)
{
	struct result run = shell("knee_bytes=8192;latency_ns=400", "gpusol occupancy --json");
	const json_t *point =
		the_row(run.report, "occupancy",
			"{'method': 'ptx:tile16', 'block_threads': 128, 'blocks_per_sm': 2}");
	const json_t *knee = the_row(run.report, "knee", "{'method': 'ptx:tile16'}");

	assert_status(run, 0);
	the_row(run.report, "occupancy", "{'method': 'driver', 'vs_driver': 1}");
	assert_near(point, "occupancy_pct", 12.5, 1e-9);
	assert_near(point, "inflight_bytes", 4096, 1e-9);
	assert_near(point, "pct_of_peak", 45, 0.01);
	assert_near(knee, "inflight_bytes", 8192, 1e-9);
	assert_near(knee, "needed_bytes", 0.45 * 4814.3 * 400 / 132, 2);
	assert_near(the_row(run.report, "latency", "{}"), "latency_us", 0.4, 1e-4);
	the_row(run.report, "knee", "{'method': 'ptx:bulk4k'}");
	assert_contains(notes_of(run.report), "The knee is at 8 KiB");
}
END_TEST

const struct test tests[] = {
	TEST(the_default_run_has_every_row_and_a_verdict),
	TEST(the_search_finds_each_cards_own_winner),
	TEST(the_paced_kernel_gives_the_best_copy_and_no_other_rate),
	TEST(the_paced_kernel_needs_a_peak),
	TEST(no_rate_gains_from_lines_that_another_kernel_left_in_l2),
	TEST_ROUNDS(any_size_and_offset_is_copied, 4),
	TEST(a_kernel_that_needs_alignment_says_so),
	TEST(a_size_near_l2_has_no_share_of_the_peak),
	TEST(a_rate_above_the_peak_is_no_result),
	TEST(a_low_clock_lowers_the_peak_but_not_the_bar),
	TEST_EACH(the_summary_fits_the_gpu, summaries),
	TEST(an_old_driver_loses_only_the_newest_kernels),
	TEST(without_a_jit_the_drivers_copies_are_still_checked),
	TEST(a_users_kernel_is_measured_beside_ours),
	TEST(a_size_that_does_not_fit_is_skipped),
	TEST(occupancy_finds_the_knee),
	{ 0 },
};
