/* gpusol sweep. Its clock is the host's, so the fake's rates mean nothing and are not tested. */
#include "support/harness.h"

#define SWEEP "gpusol sweep --json "
#define ONE_POINT SWEEP "-s 4K --batch 8 "

static const char *reason_of(struct result run, const char *match)
{
	return get_text(the_row(run.report, "sweep", match), "reason");
}

START_TEST(every_method_has_a_row_and_a_model)
{
	struct result run = shell("", SWEEP "-s 4K,1M --batch 1");

	assert_status(run, 0);
	ck_assert_str_eq(run.err, "");
	ck_assert_uint_eq(count_rows(run.report, "sweep", "{'status': 'ok', 'path': 'local'}"), 10);
	ck_assert_uint_eq(count_rows(run.report, "model", "{'points': 2}"), 5);
	ck_assert_uint_eq(count_rows(run.report, "winner", "{'from_bytes': 4096}"), 1);
	json_each(row, report_rows(run.report, "sweep")) {
		double us = get_number(row, "bytes") / get_number(row, "payload_gbps") / 1e3;

		assert_near(row, "latency_us", us, us / 1000);
		ck_assert_double_ge(get_number(row, "p99_us"), get_number(row, "latency_us"));
	}
	assert_contains(notes_of(run.report), "The fastest on the path local");
}
END_TEST

START_TEST(the_default_plan_keeps_a_batch_within_a_gibibyte)
{
	struct result run = shell("used=4150000", SWEEP "-m driver");

	ck_assert_uint_eq(count_rows(run.report, "sweep", "{'batch': 1}"), 15);
	ck_assert_uint_eq(count_rows(run.report, "sweep", "{'batch': 32}"), 14);
	ck_assert_uint_eq(count_rows(run.report, "sweep", "{'batch': 1024}"), 9);
}
END_TEST

static const char *const paths[] = {
	"local", "h2d", "d2h", "peer --peer 1", "ipc", "ipc --peer 1"
};

START_TEST(odd_blocks_arrive_on_every_path_from_several_threads)
{
	struct result run = shell("gpus=2",
				  SWEEP "-g 0 -s 4099 --batch 3 --threads 2 --path %s "
					"-m driver,graph,batch,ptx:list,ptx:resident,ptx:tile16",
				  paths[_i]);

	assert_status(run, 0);
	ck_assert_uint_eq(count_rows(run.report, "sweep", "{'status': 'ok', 'threads': 2}"), 6);
	ck_assert_uint_eq(count_rows(run.report, "sweep", "{'peer': 1}"),
			  strchr(paths[_i], '1') ? 6 : 0);
}
END_TEST

START_TEST(a_load_runs_beside_the_copies_only_if_asked_for)
{
	struct result run = shell("trace=lib_*",
				  ONE_POINT "-m driver,lib --path h2d --threads 1,2 --under-load");

	assert_status(run, 0);
	ck_assert_uint_eq(count_rows(run.report, "sweep", "{'status': 'ok', 'load': 'products'}"),
			  4);
	/* The fake's streams do not slow each other. */
	json_each(row, report_rows(run.report, "sweep"))
		assert_near(row, "load_slowdown", 1, 0.01);
	ck_assert_str_eq(shell(NULL, "sort -u calls").out, "0 lib_host_list\n");
	run = shell("", ONE_POINT "-m driver");
	ck_assert_uint_eq(count_rows(run.report, "sweep", "{'load': null, 'load_slowdown': null}"),
			  1);
}
END_TEST

START_TEST(wrong_data_is_found_on_every_path)
{
	struct result run = shell("gpus=2;corrupt=list;idle=resident;overrun=cuGraphLaunch",
				  ONE_POINT "-g 0 --path %s", paths[_i]);

	assert_status(run, 1);
	ck_assert_uint_eq(
		count_rows(run.report, "sweep", "{'status': 'corrupt', 'payload_gbps': null}"), 3);
	ck_assert_uint_eq(count_rows(run.report, "sweep", "{'status': 'ok'}"), 2);
	assert_contains(reason_of(run, "{'method': 'ptx:list'}"), "the first at offset 1000");
	assert_contains(notes_of(run.report), "wrong bytes arrived");
}
END_TEST

START_TEST(gpus_send_to_each_other_in_a_ring)
{
	struct result run = shell("gpus=3;2:peer_access=0", ONE_POINT "--path peer -m ptx:list");

	the_row(run.report, "sweep", "{'gpu': 0, 'peer': 1, 'status': 'ok'}");
	the_row(run.report, "sweep", "{'gpu': 1, 'peer': 2, 'status': 'ok'}");
	assert_contains(reason_of(run, "{'gpu': 2, 'peer': 0}"), "no peer access");

	run = shell("", ONE_POINT "--path peer -m driver");
	assert_status(run, 3);
	assert_contains(run.err, "no second GPU");
}
END_TEST

static const char *const shortages[] = { "", "memory=1e9;largest_allocation=3e6" };

START_TEST(a_point_that_does_not_fit_is_skipped)
{
	struct result run =
		shell(shortages[_i], SWEEP "-s 4K,4M,1024T --batch 1,1M -m driver --path d2h,ipc");

	assert_status(run, 0);
	ck_assert_uint_eq(count_rows(run.report, "sweep", "{'status': 'ok'}"), 2);
	ck_assert_uint_eq(count_rows(run.report, "sweep", "{'status': 'skipped'}"), 10);
	assert_contains(reason_of(run, "{'path': 'ipc', 'batch': 1, 'bytes': 4194304}"),
			"does not fit");
}
END_TEST

static const struct {
	const char *fake;
	const char *variable;
	const char *method;
	const char *reason;
} obstacles[] = {
	{ "", "CUDA_LAUNCH_BLOCKING=1", "ptx:resident", "CUDA_LAUNCH_BLOCKING" },
	{ "profiler=1", "", "ptx:resident", "profiler" },
	{ "impatient=1", "", "ptx:resident", "deadline" },
	{ "jit=0", "", "ptx:list", "JIT" },
	{ "cuda=12040", "", "batch", "R570" },
};

START_TEST(a_method_that_cannot_run_is_skipped_alone)
{
	struct result run = shell(obstacles[_i].fake, "%s " ONE_POINT "--threads 2,1 -m %s,driver",
				  obstacles[_i].variable, obstacles[_i].method);

	assert_status(run, 0);
	assert_contains(reason_of(run, "{'status': 'skipped', 'threads': 1}"),
			obstacles[_i].reason);
	ck_assert_uint_eq(count_rows(run.report, "sweep", "{'status': 'ok', 'method': 'driver'}"),
			  2);
}
END_TEST

START_TEST(the_older_batch_call_and_the_best_kernel_work)
{
	struct result run = shell("cuda=12080", ONE_POINT "-m batch,ptx");

	ck_assert_uint_eq(count_rows(run.report, "sweep", "{'status': 'ok'}"), 2);
	assert_contains(get_text(the_row(run.report, "sweep", "{'requested': 'ptx'}"), "method"),
			"ptx:");
}
END_TEST

START_TEST(copy_takes_the_list_methods_that_events_can_time)
{
	struct result run = shell("", "gpusol copy --json -m batch,ptx:list,ptx:resident");

	ck_assert_uint_eq(count_rows(run.report, "copy", "{'status': 'ok'}"), 2);
	the_row(run.report, "copy", "{'status': 'skipped', 'method': 'ptx:resident'}");
}
END_TEST

START_TEST(it_is_the_target_that_checks)
{
	struct result run = shell("ipc_private=1", ONE_POINT "--path ipc -m driver");

	assert_status(run, 1);
	assert_contains(reason_of(run, "{'status': 'corrupt'}"), "in the target process");
}
END_TEST

START_TEST(a_dead_target_costs_one_row)
{
	struct result run = shell("ipc_kill=1", ONE_POINT "--path ipc -m driver,ptx:list");

	assert_status(run, 3);
	assert_contains(reason_of(run, "{'status': 'error', 'method': 'driver'}"),
			"the target process died of signal 9");
	the_row(run.report, "sweep", "{'status': 'ok', 'method': 'ptx:list'}");
}
END_TEST

START_TEST(a_dead_initiator_costs_one_row)
{
	struct result run = shell("crash=list", ONE_POINT "--path ipc -m ptx:list,driver");

	assert_status(run, 3);
	assert_contains(reason_of(run, "{'status': 'error', 'method': 'ptx:list'}"),
			"the worker died of signal 9");
	the_row(run.report, "sweep", "{'status': 'ok', 'method': 'driver'}");
}
END_TEST

/* The target hangs, so only the death of its worker can end it. */
START_TEST(a_target_does_not_outlive_its_worker)
{
	struct result run =
		shell("hang=cuIpcGetMemHandle", ONE_POINT
		      "--path ipc -m driver &\n"
		      "until test -s hung; do sleep 0.05; done; read -r pid rest <hung\n"
		      "kill -9 $(cut -d' ' -f4 /proc/$pid/stat); wait\n"
		      "while grep -qs '^State:.[^Z]' /proc/$pid/status; do sleep 0.05; done");

	assert_contains(reason_of(run, "{'status': 'error'}"),
			"while waiting for the target process");
}
END_TEST

static const struct {
	const char *arguments;
	const char *cause;
} mistakes[] = {
	{ "--batch 0", "--batch: '0' must be above zero" },
	{ "--threads 0", "--threads" },
	{ "--threads 1-4", "'1-4' is not a count" },
	{ "--batch 1,many", "'1,many' is not a count" },
	{ "-s 0", "--size" },
	{ "--batch 64:1", "reversed" },
	{ "--threads 257", "the limit is 256" },
	{ "--batch 1M --threads 2", "over all the threads" },
	{ "-s $(seq -s, 200) --batch $(seq -s, 101)", "101000 points" },
	{ "--path network", "none of: local" },
	{ "--peer 0", "--peer needs" },
	{ "--path ipc --peer 1", "no GPU 1" },
	{ "-m ptx:write16", "not a copy" },
};

START_TEST(a_mistake_is_named)
{
	struct result run = shell("", "gpusol sweep %s", mistakes[_i].arguments);

	assert_status(run, 2);
	assert_contains(run.err, mistakes[_i].cause);
	ck_assert_str_eq(run.out, "");
}
END_TEST

const struct test tests[] = {
	TEST(every_method_has_a_row_and_a_model),
	TEST(the_default_plan_keeps_a_batch_within_a_gibibyte),
	TEST_EACH(odd_blocks_arrive_on_every_path_from_several_threads, paths),
	TEST(a_load_runs_beside_the_copies_only_if_asked_for),
	TEST_EACH(wrong_data_is_found_on_every_path, paths),
	TEST(gpus_send_to_each_other_in_a_ring),
	TEST_EACH(a_point_that_does_not_fit_is_skipped, shortages),
	TEST_EACH(a_method_that_cannot_run_is_skipped_alone, obstacles),
	TEST(the_older_batch_call_and_the_best_kernel_work),
	TEST(copy_takes_the_list_methods_that_events_can_time),
	TEST(it_is_the_target_that_checks),
	TEST(a_dead_target_costs_one_row),
	TEST(a_dead_initiator_costs_one_row),
	TEST(a_target_does_not_outlive_its_worker),
	TEST_EACH(a_mistake_is_named, mistakes),
	{ 0 },
};
