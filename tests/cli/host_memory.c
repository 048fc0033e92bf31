/* gpusol host: where its pages go, on NUMA machines and in containers, and when pinning fails. */
#include <errno.h>
#include <sys/syscall.h>

#include "support/harness.h"

#define UPLOADS "gpusol host --json -m driver --direction h2d --no-latency "
#define QUICK UPLOADS "--memory pinned -s 256K "

/* Nodes 0 and 4 have host memory. The fake's GPU 0 is on node 4 unless it is told otherwise. */
#define TWO_NODES "HWLOC_XMLFILE=$SOURCE/tests/data/two-sockets.xml "
#define FAKE_NUMA "ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 LD_PRELOAD=libcuda.so.1 "

static bool kernel_has_numa(void)
{
	return shell("", "grep -q N0= /proc/self/numa_maps").status == 0;
}

START_TEST(every_host_node_is_measured_and_proved)
{
	struct result run =
		shell("node=4;remote_gbps=27", TWO_NODES FAKE_NUMA "gpusol host --json");

	assert_status(run, 0);
	ck_assert_uint_eq(count_rows(run.report, "host", "{}"), 20);
	ck_assert_uint_eq(count_rows(run.report, "host",
				     "{'numa_node': 4, 'observed_node': 4, 'local': true, "
				     "'placement': 'verified'}"),
			  10);
	ck_assert_uint_eq(count_rows(run.report, "host",
				     "{'numa_node': 0, 'observed_node': 0, 'local': false, "
				     "'placement': 'verified'}"),
			  10);
	the_row(run.report, "host_latency", "{'numa_node': 0, 'local': false, 'status': 'ok'}");
	assert_contains(notes_of(run.report), "node 0 gets only 50% of what node 4 does");
	assert_contains(notes_of(run.report), "The pages were found on");
}
END_TEST

START_TEST(together_each_gpu_uses_its_own_node)
{
	struct result run =
		shell("gpus=3;0:pci=0000:11:00.0;2:pci=0000:f0:00.0", TWO_NODES FAKE_NUMA QUICK);

	assert_status(run, 0);
	the_row(run.report, "host", "{'gpu': 0, 'together': true, 'numa_node': 0, 'local': true}");
	the_row(run.report, "host", "{'gpu': 1, 'together': true, 'numa_node': 4, 'local': true}");
	the_row(run.report, "host", "{'gpu': 2, 'together': true, 'numa_node': null}");
	ck_assert_uint_eq(count_rows(run.report, "host", "{'gpu': 2, 'local': null}"), 3);
}
END_TEST

START_TEST(the_user_can_choose_the_node)
{
	struct result run = shell("", TWO_NODES FAKE_NUMA QUICK "--numa-node 0");

	assert_status(run, 0);
	assert_near(the_row(run.report, "host", "{}"), "observed_node", 0, 1e-9);
}
END_TEST

START_TEST(pages_that_went_elsewhere_are_not_passed_off)
{
	struct result run = shell("full_node=4", TWO_NODES FAKE_NUMA QUICK);

	assert_status(run, 0);
	the_row(run.report, "host",
		"{'numa_node': 4, 'observed_node': 0, 'placement': 'misplaced', 'local': false, "
		"'status': 'ok'}");
	assert_contains(notes_of(run.report), "Only 0% of the pages for NUMA node 4 are there");
	assert_lacks(notes_of(run.report), "The pages were found on");
}
END_TEST

START_TEST(a_container_falls_back_on_first_touch_and_the_map)
{
	const char *placement = kernel_has_numa() ? "verified" : "unverified";

	refuse_system_call(SYS_mbind, EPERM);
	refuse_system_call(SYS_set_mempolicy, EPERM);
	refuse_system_call(SYS_get_mempolicy, EPERM);
	refuse_system_call(SYS_move_pages, EPERM);

	struct result run = shell("", QUICK "--numa-node 0");

	assert_status(run, 0);
	assert_text(the_row(run.report, "host", "{'status': 'ok'}"), "placement", placement);
	assert_contains(notes_of(run.report), "placed by first touch: cannot bind");
}
END_TEST

START_TEST(a_kernel_that_only_claims_success_proves_nothing)
{
	refuse_system_call(SYS_mbind, 0);
	refuse_system_call(SYS_move_pages, 0);

	struct result run = shell("", TWO_NODES QUICK "--numa-node 4");

	assert_status(run, 0);
	the_row(run.report, "host",
		"{'numa_node': 4, 'observed_node': null, 'placement': 'unverified', 'local': "
		"null}");
	assert_contains(notes_of(run.report), "placement of host memory is unverified");
}
END_TEST

START_TEST(the_drivers_own_pages_serve_where_ours_cannot_be_pinned)
{
	struct result run = shell("fail=cuMemHostRegister_v2;error=801", QUICK);

	assert_status(run, 0);
	assert_near(the_row(run.report, "host", "{}"), "payload_gbps", 54, 0.01);
	assert_contains(notes_of(run.report),
			"comes from cuMemHostAlloc, because cuMemHostRegister");
}
END_TEST

START_TEST(buffers_shrink_to_what_can_be_pinned)
{
	struct result run = shell("memory=3e6;most_pinned=6e5", UPLOADS "--memory pinned");

	assert_status(run, 0);
	the_row(run.report, "host", "{'bytes': 524288, 'status': 'ok'}");
	assert_contains(notes_of(run.report), "its buffers are 512 KiB, not 2 MiB");
}
END_TEST

START_TEST(pageable_rows_survive_without_pinned_memory)
{
	struct result run = shell("most_pinned=0", UPLOADS);

	the_row(run.report, "host", "{'memory': 'pageable', 'status': 'ok'}");
	assert_contains(get_text(the_row(run.report, "host", "{'memory': 'pinned'}"), "reason"),
			"no room for buffers of 256 KiB");
	assert_status(shell("most_pinned=0", QUICK), 3);
}
END_TEST

/* Two buffers and their guards, however many nodes and cases there are. */
START_TEST(only_two_buffers_are_pinned_at_a_time)
{
	struct result run = shell("gpus=2;most_pinned=2113536",
				  TWO_NODES FAKE_NUMA "gpusol host --json -m driver");

	assert_status(run, 0);
	ck_assert_uint_eq(count_rows(run.report, "host", "{'bytes': 1048576, 'status': 'ok'}"), 32);
	assert_lacks(notes_of(run.report), "cuMemHostAlloc");
}
END_TEST

const struct test tests[] = {
	TEST(every_host_node_is_measured_and_proved),
	TEST(together_each_gpu_uses_its_own_node),
	TEST(the_user_can_choose_the_node),
	TEST(pages_that_went_elsewhere_are_not_passed_off),
	TEST(a_container_falls_back_on_first_touch_and_the_map),
	TEST(a_kernel_that_only_claims_success_proves_nothing),
	TEST(the_drivers_own_pages_serve_where_ours_cannot_be_pinned),
	TEST(buffers_shrink_to_what_can_be_pinned),
	TEST(pageable_rows_survive_without_pinned_memory),
	TEST(only_two_buffers_are_pinned_at_a_time),
	{ 0 },
};
