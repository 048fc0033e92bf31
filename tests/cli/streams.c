/* The scenarios of gpusol streams, their trace, and their faults. */
#include "support/harness.h"

#define STREAMS "gpusol streams --only streams --json "
/* An upload, a kernel and a download take 0.1 ms each, whatever other threads are doing. */
#define EVEN "pinned_gbps=0.1;duplex_share=1;pageable_gbps=0.025;"
#define EVEN_JOBS STREAMS "-s 10000 --kernel-ms 0.1 --jobs 6 "

static const json_t *scenario(struct result run, const char *name)
{
	autofree char *match = xasprintf("{'scenario': '%s'}", name);

	return the_row(run.report, "streams", match);
}

START_TEST(the_default_run_has_both_tables_and_advice)
{
	struct result run = shell("memory=1100000;duplex_share=1", "gpusol streams --json");

	assert_status(run, 0);
	ck_assert_str_eq(run.err, "");
	ck_assert_uint_eq(count_rows(run.report, "streams", "{'status': 'ok', 'threads': 3}"), 7);
	ck_assert_uint_eq(count_rows(run.report, "blocking", "{'status': 'ok'}"), 48);
	assert_contains(notes_of(run.report), "jobs are 256 KiB instead of 16 MiB");
	assert_contains(notes_of(run.report), "sharing the legacy stream: jobs take 3.00 times");
}
END_TEST

START_TEST(each_scenario_takes_the_time_that_its_streams_allow)
{
	struct result run = shell(EVEN, EVEN_JOBS);

	assert_status(run, 0);
	assert_near(scenario(run, "legacy"), "elapsed_ms", 6 * 0.3, 1e-3);
	assert_near(scenario(run, "legacy"), "speedup", 1, 1e-9);
	assert_near(scenario(run, "per-thread"), "speedup", 3, 1e-3);
	assert_near(scenario(run, "explicit"), "speedup", 3, 1e-3);
	assert_near(scenario(run, "pool"), "speedup", 3, 1e-3);
	assert_near(scenario(run, "pageable"), "elapsed_ms", 2 * 0.9, 1e-3);
	assert_near(scenario(run, "pageable"), "upload_alone_ms", 0.4, 1e-3);
	assert_near(scenario(run, "pageable"), "kernel_alone_ms", 0.1, 1e-3);
	ck_assert_uint_eq(json_array_size(get(scenario(run, "alloc"), "samples_us")), 5);
}
END_TEST

START_TEST(stray_kernels_take_turns)
{
	struct result run = shell("", STREAMS "-s 16 --kernel-ms 1 --jobs 6 --stray-pct 100%%");

	assert_near(scenario(run, "per-thread"), "elapsed_ms", 2, 0.01);
	assert_near(scenario(run, "stray-legacy"), "elapsed_ms", 6, 0.01);
	assert_near(scenario(run, "stray-legacy"), "stray_jobs", 6, 1e-9);
}
END_TEST

/* Thread 0 does U K D U K D, and thread 1 the same one stage later. */
START_TEST(overlap_is_read_from_the_timeline)
{
	struct result run = shell(EVEN "wake_us=100", EVEN_JOBS "--threads 2 --jobs 4");

	assert_near(scenario(run, "per-thread"), "timeline_ms", 0.7, 1e-3);
	assert_near(scenario(run, "per-thread"), "overlap_pct", 100.0 * 5 / 7, 0.1);
	assert_near(scenario(run, "per-thread"), "duplex_pct", 100.0 / 7, 0.1);
	assert_near(scenario(run, "legacy"), "overlap_pct", 0, 0.1);
}
END_TEST

START_TEST(lists_give_each_workload_its_own_baseline)
{
	struct result run = shell("gpus=2", STREAMS "-s 1,4099 --threads 1,5");

	assert_status(run, 0);
	ck_assert_uint_eq(count_rows(run.report, "streams", "{'status': 'ok'}"), 56);
	assert_near(the_row(run.report, "streams",
			    "{'gpu': 1, 'bytes': 1, 'threads': 1, 'scenario': 'explicit'}"),
		    "speedup", 1, 1e-3);
	assert_near(the_row(run.report, "streams",
			    "{'gpu': 1, 'bytes': 4099, 'jobs': 25, 'scenario': 'explicit'}"),
		    "speedup", 5, 1e-3);
}
END_TEST

START_TEST(no_more_threads_use_the_gpu_than_are_allowed)
{
	struct result run = shell("most_threads=2", STREAMS "-s 32K --threads 8 --concurrent 2");

	assert_status(run, 0);
	ck_assert_uint_eq(count_rows(run.report, "streams", "{'concurrent': 2, 'status': 'ok'}"),
			  7);
}
END_TEST

static const char *const pool_calls[] = { "cuMemAllocAsync", "cuMemFreeAsync" };

START_TEST(a_failing_call_costs_only_its_scenario)
{
	autofree char *fake = xasprintf("fail=%s", pool_calls[_i]);
	struct result run = shell(fake, EVEN_JOBS);

	assert_status(run, 3);
	assert_contains(get_text(scenario(run, "pool"), "reason"), pool_calls[_i]);
	ck_assert_uint_eq(count_rows(run.report, "streams", "{'status': 'ok'}"), 6);
}
END_TEST

/* One more job is one more cuMemFree in each of the six rounds of alloc, and nowhere else. */
START_TEST(allocations_follow_the_jobs)
{
	struct result run = shell("trace=cuMemFree_v2;pools=0",
				  "for n in 6 7; do " EVEN_JOBS "--jobs $n >/dev/null; "
				  "mv calls $n; done; echo $(($(wc -l <7) - $(wc -l <6)))");

	ck_assert_str_eq(run.out, "6\n");
}
END_TEST

START_TEST(a_driver_without_pools_skips_that_scenario)
{
	struct result run = shell("pools=0", EVEN_JOBS);

	assert_status(run, 0);
	assert_text(scenario(run, "pool"), "status", "skipped");
	assert_contains(get_text(scenario(run, "pool"), "reason"),
			"no stream-ordered memory pools");
	assert_null(scenario(run, "pool"), "speedup");
	ck_assert_uint_eq(count_rows(run.report, "streams", "{'status': 'ok'}"), 6);
}
END_TEST

/* The failure comes in the warm-up of a round or among its timed jobs, with threads in the queue.
 */
START_TEST(an_error_in_one_thread_ends_the_others)
{
	autofree char *fake = xasprintf("fail_work=%d", 10 + 10 * _i);
	struct result run = shell(fake, EVEN_JOBS "--threads 4 --concurrent 1");
	const json_t *row = scenario(run, "per-thread");

	assert_status(run, 3);
	assert_text(row, "status", "error");
	assert_contains(get_text(row, "reason"), "Async gave");
	assert_null(row, "elapsed_ms");
	ck_assert_uint_eq(count_rows(run.report, "streams", "{'status': 'ok'}"), 6);
}
END_TEST

static const struct {
	const char *fake;
	const char *reason;
} corruptions[] = {
	{ "corrupt=cuMemcpyHtoD*;corrupt_offset=9000", "1 wrong byte in the destination" },
	{ "corrupt=cuMemcpyDtoH*;corrupt_offset=9999", "the first at offset 9999" },
	{ "idle=invert_and_hold", ": 10000 wrong bytes" },
	{ "idle=cuMemcpyHtoD*", "wrong bytes in the destination" },
	{ "idle=cuMemcpyDtoH*", "10000 wrong bytes" },
	{ "overrun=cuMemcpyDtoH*", "written outside the destination" },
};

START_TEST(wrong_data_has_no_time)
{
	struct result run = shell(corruptions[_i].fake, EVEN_JOBS);

	assert_status(run, 1);
	ck_assert_uint_eq(
		count_rows(run.report, "streams", "{'status': 'corrupt', 'elapsed_ms': null}"), 7);
	assert_contains(get_text(scenario(run, "pool"), "reason"), corruptions[_i].reason);
	assert_contains(notes_of(run.report), "do not trust this GPU");
}
END_TEST

START_TEST(a_crash_costs_one_row_and_keeps_the_trace)
{
	struct result run = shell("crash=cuMemAllocAsync", EVEN_JOBS "--trace t.json");

	assert_status(run, 3);
	assert_text(scenario(run, "pool"), "status", "error");
	assert_text(scenario(run, "pageable"), "status", "ok");
	ck_assert_str_eq(shell("", "grep -o process_name t.json | wc -l").out, "6\n");
}
END_TEST

/* Each step has the whole timeout. The first four jobs are those that run alone. */
START_TEST(the_round_for_the_timeline_is_a_step_of_its_own)
{
	struct result run =
		shell("then_at=cuMemcpyHtoD*;then_count=5;then=crash=invert_and_hold", EVEN_JOBS);

	assert_contains(get_text(scenario(run, "legacy"), "reason"),
			"while recording the timeline of scenario legacy");
}
END_TEST

START_TEST(what_does_not_fit_is_skipped)
{
	struct result run = shell("", STREAMS "-s 2M");

	assert_status(run, 3);
	assert_contains(get_text(scenario(run, "alloc"), "reason"), "lower --size or --threads");
	run = shell("memory=1e15", STREAMS "-s 102400G");
	assert_contains(get_text(scenario(run, "alloc"), "reason"), "lower --size or --jobs");
}
END_TEST

static size_t count_spans(const json_t *trace, int process, int lane, const char *name)
{
	size_t count = 0;
	double end = 0;

	json_each(event, get(trace, "traceEvents")) {
		if (!has_text(event, "ph", "X") || get_number(event, "pid") != process ||
		    get_number(event, "tid") != lane)
			continue;
		if (lane > 1)
			ck_assert_double_ge(get_number(event, "ts"), end - 1e-6);
		end = get_number(event, "ts") + get_number(event, "dur");
		count += has_text(event, "name", name);
	}
	return count;
}

START_TEST(the_trace_has_a_lane_for_each_stream)
{
	struct result run = shell(EVEN "gpus=2", EVEN_JOBS "--stray-pct 30 --trace t.json");
	struct result file = shell("", "cat t.json");
	const json_t *first = json_array_get(get(file.report, "traceEvents"), 2);

	assert_status(run, 0);
	assert_lacks(run.out, "\"ph\"");
	assert_contains(file.out, "\"stray-legacy (GPU 1, size 10000 B, threads 3)\"");
	assert_contains(file.out, "\"stream of thread 2\"");
	assert_near(first, "dur", 100, 0.01);
	ck_assert_uint_eq(count_spans(file.report, 1, 1, "upload"), 6);
	for (int lane = 2; lane <= 4; lane++)
		ck_assert_uint_eq(count_spans(file.report, 2, lane, "download"), 2);
	ck_assert_uint_eq(count_spans(file.report, 4, 1, "kernel"), 2);
	ck_assert_uint_eq(count_spans(file.report, 4, 1, "upload"), 0);
	ck_assert_uint_eq(count_spans(file.report, 14, 2, "kernel"), 2);
}
END_TEST

START_TEST(a_trace_that_cannot_be_saved_loses_nothing)
{
	struct result run = shell("", EVEN_JOBS "--trace /dev/full");

	assert_status(run, 2);
	assert_contains(run.err, "/dev/full");
	ck_assert_uint_eq(count_rows(run.report, "streams", "{'status': 'ok'}"), 7);

	write_file("t.json", "older");
	run = shell("jit=0", EVEN_JOBS "--trace t.json");
	assert_status(run, 3);
	assert_contains(run.err, "t.json was not written");
	ck_assert_str_eq(shell("", "cat t.json").out, "older");
}
END_TEST

static const struct {
	const char *arguments;
	const char *message;
} mistakes[] = {
	{ "--threads 0", "--threads" },
	{ "--threads 1-4", "'1-4' is not a count" },
	{ "--threads 257", "at most 256" },
	{ "--threads 4 --jobs 3", "too few" },
	{ "--jobs 4097", "from 1 to 4096" },
	{ "--concurrent 0", "--concurrent" },
	{ "--kernel-ms 1001", "more than 1000" },
	{ "--stray-pct 101", "more than 100" },
	{ "--behind-size 4K", "no larger than" },
	{ "--only both", "neither" },
	{ "--trace missing/t.json", "missing/t.json" },
	{ "--trace -", "takes a file" },
	{ "--trace t.json -o t.json", "both name" },
	{ "--trace t.json -o ./t.json", "both name" },
	{ "--trace $(touch t.json; ln -s t.json link; echo link) -o $PWD/t.json", "both name" },
	{ "--trace $(ln -s t.json link; echo link) -o t.json", "both name" },
	{ "--trace t.json --only blocking", "nothing for --trace" },
};

START_TEST(a_mistake_is_named_before_the_driver_starts)
{
	struct result run = shell("crash=cuInit", "gpusol streams %s", mistakes[_i].arguments);

	assert_status(run, 2);
	assert_contains(run.err, mistakes[_i].message);
	ck_assert_str_eq(run.out, "");
}
END_TEST

const struct test tests[] = {
	TEST(the_default_run_has_both_tables_and_advice),
	TEST(each_scenario_takes_the_time_that_its_streams_allow),
	TEST(stray_kernels_take_turns),
	TEST(overlap_is_read_from_the_timeline),
	TEST(lists_give_each_workload_its_own_baseline),
	TEST(no_more_threads_use_the_gpu_than_are_allowed),
	TEST_EACH(a_failing_call_costs_only_its_scenario, pool_calls),
	TEST(allocations_follow_the_jobs),
	TEST(a_driver_without_pools_skips_that_scenario),
	TEST_ROUNDS(an_error_in_one_thread_ends_the_others, 3),
	TEST_EACH(wrong_data_has_no_time, corruptions),
	TEST(a_crash_costs_one_row_and_keeps_the_trace),
	TEST(the_round_for_the_timeline_is_a_step_of_its_own),
	TEST(what_does_not_fit_is_skipped),
	TEST(the_trace_has_a_lane_for_each_stream),
	TEST(a_trace_that_cannot_be_saved_loses_nothing),
	TEST_EACH(a_mistake_is_named_before_the_driver_starts, mistakes),
	{ 0 },
};
