/* The cost model, and what is concluded from a sweep's rows. */
#include "judge/summaries/cost.h"
#include "experiments/sweep/sweep.h"
#include "judge/summaries/summaries.h"
#include "support/harness.h"

#define SIZES 19

static void lay_line(struct cost_point *points, double overhead, double rate)
{
	for (int i = 0; i < SIZES; i++)
		points[i] = (struct cost_point){ ldexp(4096, i), overhead + ldexp(4096, i) / rate };
}

START_TEST(a_line_is_found_exactly)
{
	uint64_t seed = (uint64_t)_i;
	double overhead = 1e-6 * (double)(1 + random_below(&seed, 100));
	double rate = 1e9 * (double)(1 + random_below(&seed, 3000));
	struct cost_point points[SIZES];

	lay_line(points, overhead, rate);

	struct cost cost = cost_fit(points, SIZES, NAN);
	double ninety = cost_bytes_for(&cost, 0.9);

	ck_assert_double_eq_tol(cost.overhead / overhead, 1, 1e-9);
	ck_assert_double_eq_tol(cost.rate / rate, 1, 1e-9);
	ck_assert_double_eq_tol(cost.error, 0, 1e-9);
	ck_assert_double_eq_tol(ninety / (overhead + ninety / rate) / rate, 0.9, 1e-9);
	ck_assert(!cost.extrapolated);
}
END_TEST

/* 3% of the largest time is sixty times the overhead. */
START_TEST(noise_in_large_sizes_does_not_drown_the_overhead)
{
	struct cost_point points[SIZES];

	lay_line(points, 10e-6, 50e9);
	points[SIZES - 1].seconds *= 1.03;
	points[SIZES - 2].seconds *= 0.97;

	struct cost cost = cost_fit(points, SIZES, NAN);

	ck_assert_double_eq_tol(cost.overhead, 10e-6, 0.05e-6);
	ck_assert_double_eq_tol(cost.rate, 50e9, 0.5e9);
	ck_assert_double_eq_tol(cost.error, 0.03 * sqrt(2.0 / SIZES), 0.001);
}
END_TEST

START_TEST(what_the_points_cannot_tell_is_unknown)
{
	const struct cost_point flat[] = { { 4096, 10.1e-6 },
					   { 8192, 9.9e-6 },
					   { 16384, 10.2e-6 } };
	const struct cost_point same[] = { { 4096, 10e-6 }, { 4096, 11e-6 } };
	const struct cost_point steep[] = { { 1e6, 1e-4 }, { 2e6, 3e-4 } };

	ck_assert_double_nan(cost_fit(flat, 3, NAN).rate);
	ck_assert_double_eq_tol(cost_fit(flat, 3, NAN).overhead, 10.06e-6, 0.05e-6);
	ck_assert_double_nan(cost_fit(same, 2, NAN).overhead);
	ck_assert_double_nan(cost_fit(same, 0, 1e9).overhead);
	ck_assert_double_nan(cost_fit(same, 1, 1e9).error);
	ck_assert_double_eq(cost_fit(steep, 2, NAN).overhead, 0);
	ck_assert_double_gt(cost_fit(steep, 2, NAN).error, 0.1);
}
END_TEST

static json_t *add_row(json_t *report, const char *method, uint64_t bytes, uint64_t batch,
		       double us)
{
	json_t *row = parse_json("{'gpu': 0, 'path': 'local', 'threads': 1, 'status': 'ok'}");

	put_text(row, "requested", method);
	put_text(row, "method", method);
	put_integer(row, "bytes", bytes);
	put_integer(row, "batch", batch);
	put_number(row, "latency_us", us);
	put_number(row, "payload_gbps", (double)(bytes * batch) / us / 1e3);
	return table_append(report_table(report, &sweep_table), row);
}

/* The lines cross at 12 MB. The sizes come in falling order, as a user may give them. */
START_TEST(the_crossover_is_found)
{
	json_auto_t *report = report_new((char *[]){ NULL });

	for (uint64_t bytes = GIB; bytes >= 4096; bytes /= 2) {
		add_row(report, "driver", bytes, 1, 10 + (double)bytes / 2e6);
		add_row(report, "ptx:resident", bytes, 1, 4 + (double)bytes / 1e6);
	}
	sweep_summarise(report, NULL);
	ck_assert_uint_eq(count_rows(report, "winner", "{}"), 2);
	assert_near(the_row(report, "winner",
			    "{'method': 'ptx:resident', 'from_bytes': 4096, 'to_bytes': 8388608}"),
		    "most_lead", 2.5, 0.01);
	the_row(report, "winner", "{'method': 'driver', 'from_bytes': 16777216}");
	assert_near(the_row(report, "model", "{'method': 'driver', 'batch': 1}"), "half_rate_bytes",
		    20e6, 1e3);
	assert_near(the_row(report, "sweep", "{'method': 'ptx:resident', 'bytes': 4096}"),
		    "vs_driver", 2.5, 0.01);
}
END_TEST

START_TEST(a_tie_makes_no_crossover_and_one_size_is_fitted_along_the_batch)
{
	json_auto_t *tie = report_new((char *[]){ NULL });
	json_auto_t *batches = report_new((char *[]){ NULL });

	for (uint64_t i = 0; i < 16; i++) {
		add_row(tie, "driver", 4096U << i, 1, 10);
		add_row(tie, "batch", 4096U << i, 1, i % 2 ? 9.9 : 10.1);
		add_row(batches, "ptx:list", 4096, 1U << i, 10 + (double)(4096U << i) / 1e6);
	}
	sweep_summarise(tie, NULL);
	sweep_summarise(batches, NULL);
	the_row(tie, "winner", "{}");
	assert_near(the_row(batches, "model", "{'bytes': 4096, 'batch': null}"), "limit_gbps", 1000,
		    0.1);
}
END_TEST

START_TEST(a_sweep_gives_no_limit_that_is_far_off_or_above_the_peak)
{
	json_auto_t *report = report_new((char *[]){ NULL });

	for (uint64_t bytes = MIB; bytes <= 8 * MIB; bytes *= 2) {
		add_row(report, "driver", bytes, 32, 300 + (double)bytes * 32 / 2e6);
		put_number(add_row(report, "graph", bytes, 32, 30 + (double)bytes * 32 / 3e6),
			   "ceiling_gbps", 2407);
	}
	sweep_summarise(report, NULL);
	ck_assert_uint_eq(
		count_rows(report, "model", "{'limit_gbps': null, 'half_rate_bytes': null}"), 2);
	assert_near(the_row(report, "model", "{'method': 'driver'}"), "overhead_us", 300, 0.1);
}
END_TEST

START_TEST(the_summary_says_when_a_rate_is_that_of_the_cache)
{
	json_auto_t *report = report_new((char *[]){ NULL });

	add_row(report, "driver", 4096, 1, 10);
	put_flag(add_row(report, "driver", 1000000, 32, 10), "cached", true);
	sweep_summarise(report, NULL);
	assert_contains(notes_of(report), "at 3200 GB/s (cached).");
	assert_contains(notes_of(report), "at 0.4096 GB/s, gets");
}
END_TEST

const struct test tests[] = {
	TEST_ROUNDS(a_line_is_found_exactly, 10),
	TEST(noise_in_large_sizes_does_not_drown_the_overhead),
	TEST(what_the_points_cannot_tell_is_unknown),
	TEST(the_crossover_is_found),
	TEST(a_tie_makes_no_crossover_and_one_size_is_fitted_along_the_batch),
	TEST(a_sweep_gives_no_limit_that_is_far_off_or_above_the_peak),
	TEST(the_summary_says_when_a_rate_is_that_of_the_cache),
	{ 0 },
};
