/* gpusol memory. The fake has 4 MiB, in regions of 512 KiB. */
#include "support/verdicts.h"

#define REGION (512 * 1024)

START_TEST(all_free_memory_is_tested)
{
	struct result run = shell("used=1000000", "gpusol memory --json");
	double tested = 0;

	assert_status(run, 0);
	json_each(row, report_rows(run.report, "memory")) {
		assert_near(row, "offset", tested, 0.5);
		assert_near(row, "errors", 0, 0.5);
		assert_near(row, "pct_of_peak", 90, 0.01);
		tested += get_number(row, "bytes");
	}
	ck_assert_double_gt(tested, 0.9 * (8 * REGION - 1000000));
	assert_contains(notes_of(run.report), "with 0 wrong bytes.");
}
END_TEST

START_TEST(an_integrated_gpu_leaves_its_host_room)
{
	struct result run = shell("integrated=1", "gpusol memory --json");
	double tested = 0;

	assert_status(run, 0);
	json_each(row, report_rows(run.report, "memory"))
		tested += get_number(row, "bytes");
	ck_assert_double_eq_tol(tested / (8 * REGION), 0.45, 0.05);
}
END_TEST

/* A stuck bit agrees with the pattern or with its complement, and never with both. */
START_TEST(a_stuck_bit_is_counted_and_located)
{
	struct result run = shell("stuck=2", "gpusol memory --json");
	const json_t *row = the_row(run.report, "memory", "{'status': 'corrupt'}");
	const json_t *offsets = get(row, "error_offsets");
	double first = json_number_value(json_array_get(offsets, 0));
	double second = json_number_value(json_array_get(offsets, 1));

	assert_status(run, 1);
	assert_near(row, "errors", 2, 0.5);
	assert_text(row, "flipped_bits", "0x0000000000000008");
	assert_null(row, "traffic_gbps");
	ck_assert_uint_eq(json_array_size(offsets), 2);
	ck_assert_double_eq(fmin(first, second), 2 * REGION + 5000);
	ck_assert_double_eq(fmax(first, second), 2 * REGION + 9000);
	assert_contains(run.err, "offset 1053576");
}
END_TEST

START_TEST(two_addresses_that_share_cells_are_found)
{
	struct result run = shell("alias=3", "gpusol memory --json");
	const json_t *row = the_row(run.report, "memory", "{'status': 'corrupt'}");

	assert_status(run, 1);
	assert_near(row, "offset", 2 * REGION, 0.5);
	ck_assert_uint_eq(json_array_size(get(row, "error_offsets")), 8);
}
END_TEST

START_TEST(a_slow_region_shows)
{
	struct result run = shell("slow=3", "gpusol memory --json");

	assert_status(run, 0);
	assert_near(the_row(run.report, "memory", "{'offset': 1572864}"), "pct_of_peak", 45, 0.01);
	assert_contains(notes_of(run.report), "at 1536 KiB, is 50.0% below that.");
	assert_contains(notes_of(run.report), "Limit: region under 10% below");
}
END_TEST

static const struct {
	const char *fake;
	const char *options;
	int status;
	const char *message;
} endings[] = {
	{ "fail=cuMemAlloc_v2;error=2", "", 3, "" },
	{ "used=2500000", "", 3, "much of its memory is untested" },
	{ "used=4150000", "", 3, "no device memory" },
	{ "largest_allocation=150000", "", 3, "the driver gave only" },
	{ AFTER_FIRST_READING("0", "ecc_errors=1"), "", 1, "uncorrectable ECC" },
	{ "fail=read16x2;error=214", "", 1, "uncorrectable ECC" },
	{ "remap_failed=1", "", 1, "a row remap has failed" },
	{ "remap_pending=1", "", 0, "" },
	{ "throttle=0x40", "--duration 0.1", 1, "hw-thermal" },
	{ "throttle=4;sm_mhz=1500", "--duration 0.1", 0, "" },
	{ "fail=nvmlDevice*;error=15", "", 1, "lost" },
	{ "nvml=0", "", 0, "" },
	{ "", "--size 1K", 2, "64 KiB or more" },
	{ "", "--duration 0", 2, "above zero" },
	{ "", "--duration 1e9", 2, "30 days" },
};

START_TEST(the_exit_status_tells_how_it_ended)
{
	struct result run = shell(endings[_i].fake, "gpusol memory %s", endings[_i].options);

	assert_status(run, endings[_i].status);
	assert_contains(run.err, endings[_i].message);
}
END_TEST

/* Each window reads the reasons for throttling four times. */
START_TEST(a_soak_shows_the_worst_window_and_the_drift)
{
	struct result run = shell("then_at=nvmlDeviceGetCurrentClocksEventReasons;then_count=12;"
				  "then=speed=0.8,throttle=0x20,temperature=88",
				  "gpusol memory --json --duration 0.1");
	const json_t *last = the_row(run.report, "soak", "{'time_s': 0.1}");
	const json_t *drift = the_row(run.report, "drift", "{}");

	assert_status(run, 1);
	ck_assert_uint_eq(count_rows(run.report, "soak", "{'memory_clock_mhz': 3201}"), 5);
	assert_near(last, "pct_of_peak", 72, 0.01);
	assert_text(last, "throttle", "sw-thermal");
	assert_near(drift, "drift_pct", -20, 0.01);
	assert_near(drift, "worst_gbps", get_number(last, "traffic_gbps"), 0.5);
	assert_near(drift, "temperature_c", 88, 0.5);
	assert_near(drift, "slowed_windows", 2, 0.5);
}
END_TEST

START_TEST(a_soak_checks_its_copies)
{
	struct result run =
		shell("then_at=nvmlDeviceGetCurrentClocksEventReasons;then=corrupt=!(write*|cu*)",
		      "gpusol memory --json --duration 0.1");

	assert_status(run, 1);
	ck_assert_uint_eq(count_rows(run.report, "soak", "{'status': 'corrupt'}"), 4);
	assert_contains(notes_of(run.report), "do not trust");
}
END_TEST

START_TEST(copy_names_the_power_cap)
{
	struct result run = shell("throttle=4;sm_mhz=1500;speed=0.95", "gpusol --json");

	assert_contains(notes_of(run.report), "Cause: power cap");
	assert_lacks(notes_of(run.report), "fail");
}
END_TEST

const struct test tests[] = {
	TEST(all_free_memory_is_tested),
	TEST(an_integrated_gpu_leaves_its_host_room),
	TEST(a_stuck_bit_is_counted_and_located),
	TEST(two_addresses_that_share_cells_are_found),
	TEST(a_slow_region_shows),
	TEST_EACH(the_exit_status_tells_how_it_ended, endings),
	TEST(a_soak_shows_the_worst_window_and_the_drift),
	TEST(a_soak_checks_its_copies),
	TEST(copy_names_the_power_cap),
	{ 0 },
};
