/* The table "blocking" of gpusol streams. Its clock is the host's, so only long waits are sure. */
#include "support/harness.h"

#define BLOCKING "gpusol streams --only blocking --json --behind-size 16K "

static size_t count(struct result run, const char *match)
{
	return count_rows(run.report, "blocking", match);
}

/* The large copy holds its engine for 4 ms. */
START_TEST(a_copy_waits_for_its_own_engine_only)
{
	struct result run = shell("engines=1;pinned_gbps=0.004096", BLOCKING);

	assert_status(run, 0);
	ck_assert_uint_eq(count(run, "{'status': 'ok', 'bytes': 4096}"), 48);
	ck_assert_uint_eq(count(run, "{'behind': 'idle', 'behind_bytes': null}"), 12);
	json_each(row, report_rows(run.report, "blocking")) {
		bool blocked = has_text(row, "behind", get_text(row, "path")) &&
			       has_text(row, "method", "driver") && !has_text(row, "path", "local");

		ck_assert(blocked == (get_number(row, "latency_us") > 3900));
		ck_assert_double_ge(get_number(row, "p99_us"), get_number(row, "latency_us"));
		ck_assert_uint_ge(get_integer(row, "samples"), 20);
	}
}
END_TEST

/* The large local copy takes 3.8 ms. */
START_TEST(high_priority_gets_past_a_local_copy)
{
	struct result run = shell("engines=1;speed=2e-6", BLOCKING);
	const json_t *normal = the_row(
		run.report, "blocking",
		"{'path': 'local', 'behind': 'local', 'method': 'driver', 'priority': 'normal'}");
	const json_t *high = the_row(
		run.report, "blocking",
		"{'path': 'local', 'behind': 'local', 'method': 'driver', 'priority': 'high'}");

	ck_assert_double_gt(get_number(normal, "latency_us"), 3700);
	ck_assert_double_lt(get_number(high, "latency_us"), 3700);
}
END_TEST

START_TEST(a_sample_counts_only_if_the_large_copy_was_in_flight)
{
	struct result run = shell("synchronous=1", "CUDA_LAUNCH_BLOCKING=1 " BLOCKING);

	assert_status(run, 0);
	ck_assert_uint_eq(count(run, "{'status': 'ok', 'behind': 'idle'}"), 12);
	ck_assert_uint_eq(count(run, "{'status': 'skipped', 'latency_us': null}"), 36);
	assert_contains(run.out, "the large copy was over before");
	assert_contains(notes_of(run.report), "CUDA_LAUNCH_BLOCKING is set");
}
END_TEST

static const struct {
	const char *fake;
	int status;
	const char *rows; /* that the fault affects; it spares all others */
	size_t count;
} faults[] = {
	{ "priorities=0", 0, "{'status': 'skipped', 'priority': 'high'}", 24 },
	{ "jit=0", 0, "{'status': 'skipped', 'method': 'ptx:tile16'}", 24 },
	{ "idle=tile16", 1, "{'status': 'corrupt', 'method': 'ptx:tile16', 'p99_us': null}", 24 },
	{ "corrupt=cuMemcpyDtoD*", 1, "{'status': 'corrupt', 'path': 'local', 'method': 'driver'}",
	  8 },
	{ "fail=cuEventQuery", 3, "{'status': 'error', 'behind_bytes': 16384}", 36 },
	{ "memory=500000", 3, "{'status': 'skipped'}", 48 },
};

START_TEST(a_fault_costs_only_the_rows_that_meet_it)
{
	struct result run = shell(faults[_i].fake, BLOCKING);

	assert_status(run, faults[_i].status);
	ck_assert_uint_eq(count(run, faults[_i].rows), faults[_i].count);
	ck_assert_uint_eq(count(run, "{'status': 'ok'}"), 48 - faults[_i].count);
}
END_TEST

START_TEST(without_pinned_memory_every_row_says_so)
{
	struct result run = shell("fail=cuMemHostAlloc;error=2", "gpusol streams --json");

	assert_status(run, 3);
	assert_contains(run.err, "cuMemHostAlloc");
	ck_assert_uint_eq(count(run, "{'status': 'skipped'}"), 48);
	ck_assert_uint_eq(count_rows(run.report, "streams", "{'status': 'skipped'}"), 7);
}
END_TEST

START_TEST(the_hosts_memory_is_not_exhausted)
{
	struct result run = shell("memory=1e15", BLOCKING "--behind-size 102400G");

	assert_status(run, 3);
	assert_contains(run.err, "a quarter of the host's memory");
}
END_TEST

const struct test tests[] = {
	TEST(a_copy_waits_for_its_own_engine_only),
	TEST(high_priority_gets_past_a_local_copy),
	TEST(a_sample_counts_only_if_the_large_copy_was_in_flight),
	TEST_EACH(a_fault_costs_only_the_rows_that_meet_it, faults),
	TEST(without_pinned_memory_every_row_says_so),
	TEST(the_hosts_memory_is_not_exhausted),
	{ 0 },
};
