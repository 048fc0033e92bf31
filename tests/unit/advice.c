/* The advice of gpusol streams, on figures that are given to it. */
#include "experiments/streams/blocking.h"
#include "experiments/streams/scenarios.h"
#include "judge/summaries/summaries.h"
#include "support/harness.h"

static json_t *new_report(void)
{
	return parse_json("{'gpus': [{'index': 0}], 'tables': [], 'notes': []}");
}

/* A time of 0 is a scenario that was skipped. */
static void add_jobs(json_t *report, int threads, double spread_pct, const double ms[7])
{
	static const char *const names[] = { "legacy", "per-thread", "explicit", "stray-legacy",
					     "alloc",  "pool",       "pageable" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		json_t *row = parse_json("{'gpu': 0, 'bytes': 1024}");

		put_integer(row, "threads", (uint64_t)threads);
		put_text(row, "scenario", names[i]);
		put_text(row, "status", ms[i] > 0 ? "ok" : "skipped");
		put_number(row, "elapsed_ms", ms[i] > 0 ? ms[i] : NAN);
		put_number(row, "spread_pct", spread_pct);
		table_append(report_table(report, &streams_table), row);
	}
}

/* By the driver at normal and at high priority, and then the same by a kernel. */
static void add_waits(json_t *report, const char *path, const char *behind, double spread_pct,
		      const double us[4])
{
	for (size_t i = 0; i < 4; i++) {
		json_t *row = parse_json("{'gpu': 0, 'status': 'ok'}");

		put_text(row, "path", path);
		put_text(row, "behind", behind);
		put_text(row, "method", i / 2 ? "ptx:tile16" : "driver");
		put_text(row, "priority", i % 2 ? "high" : "normal");
		put_number(row, "latency_us", us[i]);
		put_number(row, "spread_pct", spread_pct);
		table_append(report_table(report, &blocking_table), row);
	}
}

static const char *advice(json_t *report)
{
	closing_judge(report, streams_summarise, &(struct error){ 0 });
	return notes_of(report);
}

START_TEST(costs_come_in_order_each_with_its_remedies_and_their_gains)
{
	static const char *const parts[] = {
		"What costs most is calling cudaMalloc and cudaFree for each job",
		"3.00 times as long as with a stream-ordered pool. Call cudaMallocAsync",
		"cudaMemPoolAttrReleaseThreshold",
		"3.30 times as fast with buffers that are kept",
		"RMM's pool_memory_resource",
		"\nNext is using pageable host memory: jobs take 2.50 times",
		"cudaHostAlloc",
		"\nNext is sharing the legacy stream: jobs take 2.00 times",
		"--default-stream per-thread",
		"-DCUDA_API_PER_THREAD_DEFAULT_STREAM",
		"-DCUDF_USE_PER_THREAD_DEFAULT_STREAM=ON",
		"1.60 times as fast with a non-blocking stream",
		"cudaStreamNonBlocking",
	};
	json_t *report = new_report();

	add_jobs(report, 3, 1, (double[]){ 20, 10, 12.5, 10.4, 33, 11, 25 });

	const char *text = advice(report);

	assert_lacks(text, "leaving some launches");
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		assert_contains(text, parts[i]);
		text = strstr(text, parts[i]);
	}
}
END_TEST

START_TEST(a_difference_within_the_spread_gets_no_advice)
{
	json_t *report = new_report();

	add_jobs(report, 3, 35, (double[]){ 20, 10, 10, 20, 20, 10, 20 });
	add_waits(report, "d2h", "idle", 60, (double[]){ 100, 100, 100, 100 });
	add_waits(report, "d2h", "d2h", 60, (double[]){ 300, 300, 100, 100 });
	ck_assert_str_eq(advice(report),
			 "Nothing that was measured differs enough to advise a change.\n");
}
END_TEST

START_TEST(only_a_measured_remedy_is_advised)
{
	json_t *report = new_report();

	add_jobs(report, 3, 1, (double[]){ 0, 10, 10, 10, 20, 0, 10 });

	const char *text = advice(report);

	assert_contains(text, "2.00 times as long as with buffers that are kept");
	assert_lacks(text, "cudaMallocAsync");
	assert_null(the_row(report, "streams", "{'scenario': 'explicit'}"), "speedup");
}
END_TEST

/* Per-thread streams are the lesser change, but here they do not help. */
START_TEST(a_remedy_that_does_not_work_gives_way_to_one_that_does)
{
	json_t *report = new_report();

	add_jobs(report, 3, 1, (double[]){ 20, 20, 10, 20, 20, 20, 20 });
	assert_contains(advice(report), "2.00 times as long as with a non-blocking stream");
	assert_lacks(notes_of(report), "--default-stream");
}
END_TEST

START_TEST(of_several_workloads_the_worst_is_named)
{
	json_t *report = new_report();

	add_jobs(report, 2, 1, (double[]){ 30, 20, 20, 20, 20, 20, 20 });
	add_jobs(report, 4, 1, (double[]){ 40, 10, 10, 10, 10, 10, 10 });
	assert_contains(advice(report), "4.00 times as long as with per-thread default streams "
					"(size 1 KiB, threads 4).");
}
END_TEST

START_TEST(each_wait_gets_the_least_change_that_ends_it)
{
	static const char *const paths[] = { "local", "h2d", "d2h" };
	json_t *report = new_report();

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
		add_waits(report, paths[i], "idle", 5, (double[]){ 10, 10, 10, 10 });
	add_waits(report, "local", "local", 5, (double[]){ 2000, 20, 2000, 16 });
	add_waits(report, "h2d", "h2d", 5, (double[]){ 500, 500, 480, 480 });
	add_waits(report, "d2h", "local", 5, (double[]){ 100, 10, 10, 10 });
	add_waits(report, "d2h", "d2h", 5, (double[]){ 9000, 9000, 30, 28 });

	const char *text = advice(report);

	assert_contains(text,
			"A small local copy takes 2000 us behind a large local copy, 200 times "
			"as long as alone; a high-priority stream cuts that 100-fold, to 20 us. "
			"Create the stream with cudaStreamCreateWithPriority.");
	assert_contains(text, "large upload, 50 times as long as alone; no remedy");
	assert_contains(text, "large download, 900 times as long as alone; a copy kernel cuts that "
			      "300-fold, to 30 us. Launch it in place of cudaMemcpyAsync.\n");
}
END_TEST

START_TEST(a_small_gain_is_neither_advised_nor_denied)
{
	json_t *report = new_report();

	add_waits(report, "h2d", "idle", 1, (double[]){ 10, 10, 10, 10 });
	add_waits(report, "h2d", "h2d", 1, (double[]){ 9000, 9000, 5000, 5000 });
	assert_contains(advice(report),
			"no remedy that was measured shortens that enough to advise it.");
}
END_TEST

const struct test tests[] = {
	TEST(costs_come_in_order_each_with_its_remedies_and_their_gains),
	TEST(a_difference_within_the_spread_gets_no_advice),
	TEST(only_a_measured_remedy_is_advised),
	TEST(a_remedy_that_does_not_work_gives_way_to_one_that_does),
	TEST(of_several_workloads_the_worst_is_named),
	TEST(each_wait_gets_the_least_change_that_ends_it),
	TEST(a_small_gain_is_neither_advised_nor_denied),
	{ 0 },
};
