/* Wrong data, errors, crashes, hangs and signals. */
#include <sys/syscall.h>

#include "support/harness.h"

#define AWAIT_HANG "until test -s hung; do sleep 0.02; done; read -r worker _ <hung"
/* A zombie counts as gone: whoever inherits it may be slow to reap. */
#define WORKER_LIVES "grep -qs '^State:.[^Z]' /proc/$worker/status"

static const struct {
	const char *fault;  /* of GPU 1 alone */
	const char *method; /* of the row that it spoils */
	const char *status;
	const char *reason;
	int exit_status;
} faults[] = {
	{ "1:corrupt=cuGraphLaunch", "graph", "corrupt",
	  "1 wrong byte in the destination, the first at offset 1000 (flipped bits "
	  "0x0000000000000004)",
	  1 },
	{ "1:idle=tile4", "ptx:tile4", "corrupt", "1048576 wrong bytes", 1 },
	{ "1:overrun=stride16", "ptx:stride16", "corrupt", "outside the destination", 1 },
	{ "1:idle=read16x4", "ptx:read16x4", "corrupt", "0 wrong bytes where 8 were planted", 1 },
	{ "1:corrupt=write16x4", "ptx:write16x4", "corrupt", "offset 1000", 1 },
	{ "1:fail=cuGraphInstantiateWithFlags", "graph", "error",
	  "cuGraphInstantiateWithFlags gave", 3 },
	{ "1:fail=tile4;error=700", "ptx:tile4", "error", "(700)", 3 },
	{ "1:fail=tile4;error=214", "ptx:tile4", "error", "ECC", 3 },
	{ "1:crash=tile4", "ptx:tile4", "error", "died of signal 9", 3 },
	{ "1:hang=tile4", "ptx:tile4", "timeout",
	  "no answer for 3 s while measuring a copy of 1 MiB by ptx:tile4", 3 },
};

START_TEST(a_fault_costs_only_its_row)
{
	autofree char *fake = xasprintf("gpus=2;%s", faults[_i].fault);
	autofree char *match = xasprintf("{'gpu': 1, 'method': '%s'}", faults[_i].method);
	struct result run =
		shell(fake, "gpusol --json --timeout 3 -m "
			    "graph,ptx:tile4,ptx:stride16,ptx:read16x4,ptx:write16x4,driver");
	const json_t *row = the_row(run.report, "copy", match);

	assert_status(run, faults[_i].exit_status);
	assert_text(row, "status", faults[_i].status);
	assert_contains(get_text(row, "reason"), faults[_i].reason);
	assert_contains(run.err, faults[_i].reason);
	assert_null(row, "payload_gbps");
	ck_assert_uint_eq(count_rows(run.report, "copy", "{'status': 'ok'}"), 13);
	ck_assert(get_flag(run.report, "complete"));
}
END_TEST

static const struct {
	const char *fault;
	const char *reason;
} dead_gpus[] = {
	{ "gpus=3;1:fail=cuDevicePrimaryCtxRetain;error=46;compute_mode=3", "exclusive mode" },
	{ "gpus=3;1:fail=cuDevicePrimaryCtxRetain;error=46", "compute mode allows one" },
	{ "gpus=3;1:fail=cuDevicePrimaryCtxRetain;error=46;recovery=1", "it needs a reset" },
	{ "gpus=3;1:fail=cuDeviceGet", "cuDeviceGet gave" },
	{ "gpus=3;1:fail=cuMemAlloc_v2;error=2", "not enough free memory" },
	{ "gpus=3;1:crash=cuMemGetInfo_v2", "while allocating device memory" },
	{ "gpus=3;1:hang=cuDevicePrimaryCtxRetain", "while creating a context" },
};

START_TEST(a_gpu_that_cannot_start_leaves_the_others)
{
	struct result run = shell(dead_gpus[_i].fault, "gpusol --json --timeout 3 -m graph");

	assert_status(run, 3);
	assert_contains(get_text(the_row(run.report, "copy", "{'gpu': 1}"), "reason"),
			dead_gpus[_i].reason);
	ck_assert_uint_eq(count_rows(run.report, "copy", "{'status': 'ok'}"), 2);
}
END_TEST

START_TEST(a_fault_outranks_a_failure_to_measure)
{
	struct result run = shell("gpus=2;0:fail=cuStreamCreate;1:corrupt=cuGraphLaunch", "gpusol");

	assert_status(run, 1);
	assert_contains(run.out, "do not trust this GPU");
	assert_lacks(run.out, "healthy");
}
END_TEST

START_TEST(a_checker_that_sees_nothing_passes_nothing)
{
	struct result run = shell("idle=read16x2", "gpusol --json -m driver");

	assert_status(run, 1);
	ck_assert_uint_eq(count_rows(run.report, "copy", "{'status': 'ok'}"), 0);
}
END_TEST

START_TEST(a_broken_pointer_chain_is_a_fault)
{
	struct result run = shell("corrupt=chase", "gpusol occupancy --json -m ptx:tile16");

	assert_status(run, 1);
	the_row(run.report, "latency", "{'status': 'corrupt', 'latency_us': null}");
}
END_TEST

START_TEST(a_skipped_row_is_not_why_a_report_is_incomplete)
{
	struct result run = shell("gpus=2;0:major=7;1:crash=cuDevicePrimaryCtxRetain",
				  "gpusol --method driver,ptx:bulk16k,ptx:paced16k");

	assert_contains(run.out, "skipped");
	assert_contains(run.out, "This report is incomplete. Cause: the worker died");
}
END_TEST

START_TEST(a_gpu_that_always_crashes_is_given_up)
{
	struct result run = shell("crash=write1*", "gpusol --json");

	assert_status(run, 3);
	ck_assert_uint_eq(count_rows(run.report, "copy", "{}"), 3);
	ck_assert(!get_flag(run.report, "complete"));
}
END_TEST

static const struct {
	const char *fake;
	const char *cause;
} dead_drivers[] = {
	{ "gpus=0", "no GPU is visible" },
	{ "fail=cuInit;error=34", "tests/fake/libcuda.so.1 is the CUDA toolkit's stub" },
	{ "fail=cuInit;error=802", "Fabric Manager" },
	{ "fail=cuInit;error=803", "differ in version" },
	{ "fail=cuInit;error=807", "the MPS server takes no new client" },
	{ "crash=cuInit", "died of signal" },
	{ "hang=cuInit", "while starting the driver" },
};

START_TEST(a_driver_that_cannot_start_says_why)
{
	struct result run =
		shell(dead_drivers[_i].fake,
		      "HWLOC_XMLFILE=$SOURCE/tests/data/two-sockets.xml gpusol --json --timeout 3");

	assert_status(run, 3);
	assert_contains(run.err, dead_drivers[_i].cause);
	assert_contains(notes_of(run.report), dead_drivers[_i].cause);
	the_row(run.report, "topo", "{'pci': '0000:a0:00.0'}");
}
END_TEST

START_TEST(a_worker_that_cannot_be_killed_is_left_behind)
{
	refuse_system_call(SYS_kill, 0);

	struct result run = shell("hang=tile4", "gpusol --json --timeout 3");
	const json_t *row = the_row(run.report, "copy", "{'status': 'timeout'}");

	assert_status(run, 3);
	assert_contains(get_text(row, "reason"), "stuck in the driver");
	assert_text(row, "error_source", "stuck");
	ck_assert_uint_eq(count_rows(run.report, "copy", "{'status': 'ok'}"), 2);
}
END_TEST

START_TEST(a_worker_is_not_stuck_if_the_deadline_left_it_no_time_to_die)
{
	refuse_system_call(SYS_kill, 0);

	struct result run = shell("hang=cuDevicePrimaryCtxRetain",
				  "gpusol check --quick --json --timeout 3 --deadline 5.5");

	assert_status(run, 3);
	assert_contains(run.out, "no answer for 3 s");
	assert_lacks(run.out, "stuck");
}
END_TEST

static const struct {
	const char *fake;
	const char *arguments;
} children[] = {
	{ "hang=cuInit", "copy" },
	{ "hang=tile4", "copy" },
	{ "hang=cuIpcGetMemHandle", "sweep --path ipc" },
};

START_TEST(no_child_holds_a_descriptor_of_the_callers)
{
	struct result run = shell(
		children[_i].fake,
		"touch mine.0; gpusol %s <mine.0 >mine.1 2>mine.2 3>mine.3 9>mine.9 & " AWAIT_HANG
		"; ls -l /proc/$!/fd | grep -c mine; ls -l /proc/$worker/fd >&2; kill $!; wait",
		children[_i].arguments);

	ck_assert_str_eq(run.out, "5\n");
	assert_contains(run.err, "0 -> /dev/null");
	assert_lacks(run.err, "mine");
}
END_TEST

/* More than a pipe holds, and on both streams. */
START_TEST(what_a_child_prints_reaches_standard_error)
{
	struct result run =
		shell(children[_i].fake,
		      "gpusol %s --json 2>said & " AWAIT_HANG
		      "; seq 100000 >/proc/$worker/fd/2; echo last >/proc/$worker/fd/1; "
		      "kill $!; wait; (seq 100000; echo last) >sent; "
		      "grep -v '^gpusol: ' said | cmp - sent",
		      children[_i].arguments);

	assert_status(run, 0);
	ck_assert(run.report);
}
END_TEST

/* While gpusol is stopped, its worker sends two rows and hangs. */
START_TEST(a_signal_keeps_the_rows_that_were_not_yet_read)
{
	struct result run = shell("hang=tile4;trace=cuDevicePrimaryCtxRetain",
				  "gpusol --json & until test -s calls; do sleep 0.005; done; kill "
				  "-STOP $!; " AWAIT_HANG "; kill $!; kill -CONT $!; wait $!");

	assert_status(run, 3);
	ck_assert_uint_eq(count_rows(run.report, "copy", "{'status': 'ok'}"), 2);
}
END_TEST

static const char *const signals[] = { "INT", "TERM" };

START_TEST(a_signal_keeps_the_finished_rows)
{
	struct result run =
		shell("hang=tile4",
		      "gpusol -o saved.json >/dev/null & " AWAIT_HANG "; kill -%s $!; wait $!; "
		      "status=$?; " WORKER_LIVES " && exit 99; cat saved.json; exit $status",
		      signals[_i]);

	assert_status(run, 3);
	assert_contains(run.err, "interrupted by SIG");
	ck_assert(json_is_false(get(run.report, "complete")));
	ck_assert_uint_eq(count_rows(run.report, "copy", "{'status': 'ok'}"), 2);
	assert_contains(shell("", "gpusol report saved.json").out,
			"This report is incomplete. Cause: interrupted by");
}
END_TEST

START_TEST(workers_die_with_the_parent)
{
	struct result run = shell("hang=tile4", "gpusol & " AWAIT_HANG
						"; grep -c libcuda /proc/$!/maps; kill -KILL $!; "
						"while " WORKER_LIVES "; do sleep 0.02; done");

	assert_status(run, 0);
	ck_assert_str_eq(run.out, "0\n");
}
END_TEST

const struct test tests[] = {
	TEST_EACH(a_fault_costs_only_its_row, faults),
	TEST_EACH(a_gpu_that_cannot_start_leaves_the_others, dead_gpus),
	TEST(a_fault_outranks_a_failure_to_measure),
	TEST(a_checker_that_sees_nothing_passes_nothing),
	TEST(a_broken_pointer_chain_is_a_fault),
	TEST(a_skipped_row_is_not_why_a_report_is_incomplete),
	TEST(a_gpu_that_always_crashes_is_given_up),
	TEST_EACH(a_driver_that_cannot_start_says_why, dead_drivers),
	TEST(a_worker_that_cannot_be_killed_is_left_behind),
	TEST(a_worker_is_not_stuck_if_the_deadline_left_it_no_time_to_die),
	TEST_EACH(no_child_holds_a_descriptor_of_the_callers, children),
	TEST_EACH(what_a_child_prints_reaches_standard_error, children),
	TEST(a_signal_keeps_the_rows_that_were_not_yet_read),
	TEST_EACH(a_signal_keeps_the_finished_rows, signals),
	TEST(workers_die_with_the_parent),
	{ 0 },
};
