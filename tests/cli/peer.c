/* gpusol peer: the matrix of large machines, its routes, and pairs that fail among others. */
#include "support/harness.h"

#define QUICK "gpusol peer --json -s 64K -m driver --direction push --no-latency "
#define ONE_WAY QUICK "--no-duplex "

static const json_t *cell(struct result run, int gpu, int peer)
{
	autofree char *match = xasprintf("{'gpu': %d, 'peer': %d, 'duplex': false}", gpu, peer);

	return the_row(run.report, "peer", match);
}

static int count_calls(const char *name)
{
	return (int)strtol(shell("", "grep -c ' %s$' calls", name).out, NULL, 10);
}

START_TEST(the_default_run_has_every_row)
{
	struct result run = shell("gpus=2;1:latency_ns=900", "gpusol peer --json");

	assert_status(run, 0);
	ck_assert_str_eq(run.err, "");
	ck_assert_uint_eq(count_rows(run.report, "peer", "{}"), 16);
	ck_assert_uint_eq(count_rows(run.report, "peer",
				     "{'gpu': 1, 'peer': 0, 'status': 'ok', 'route': 'nvlink', "
				     "'nvlinks': 18, 'ceiling_gbps': 450, 'enabled': true}"),
			  8);
	json_each(row, report_rows(run.report, "peer")) {
		assert_near(row, "payload_gbps", get_flag(row, "duplex") ? 0.8 * 370 : 370, 0.1);
		assert_near(row, "pct_of_peak", get_number(row, "payload_gbps") / 4.5, 0.01);
	}
	assert_near(the_row(run.report, "peer_latency", "{'gpu': 1}"), "latency_ns", 900, 1);
	assert_contains(notes_of(run.report), "NVLink x18, 2 pairs reach 370.0 GB/s one way");
}
END_TEST

/* What each cell of the machine below must be. */
static void assert_cell(const json_t *row, int gpu, int peer, int last)
{
	bool cut = (gpu == 4 && peer == 5) || (gpu == 5 && peer == 4);
	double gbps = cut ? 0.02 : gpu == 1 && peer == last ? 0.05 : 0.1;

	if (gpu == last && peer == 2) {
		assert_text(row, "status", "corrupt");
	} else if (gpu == 3 && peer == 0) {
		assert_text(row, "status", "timeout");
	} else {
		assert_text(row, "route", cut ? "staged" : "nvlink");
		assert_near(row, "payload_gbps", gbps, 1e-5);
	}
}

/* The rates are low so that each sample needs few transfers. */
START_TEST(a_large_machine_gives_the_right_matrix)
{
	const int count = 8 << _i;
	autofree char *fake = xasprintf(
		"gpus=%d;0:pci=0000:11:00.0;peer_gbps=0.1;staged_gbps=0.02;most_peers=8;"
		"1:peer_gbps.%d=0.05;%d:peer_corrupt.2=*;3:peer_hang.0=*;4:peer_access.5=0;"
		"trace=@(cuDevicePrimaryCtxRetain|cuMemAlloc_v2)",
		count, count - 1, count - 1);
	struct result run = shell(fake, "HWLOC_XMLFILE=$SOURCE/tests/data/two-sockets.xml " QUICK
					"--timeout 3");

	assert_status(run, 1);
	ck_assert(get_flag(run.report, "complete"));
	ck_assert_uint_eq(count_rows(run.report, "peer", "{}"), (size_t)(2 * count * (count - 1)));
	for (int gpu = 0; gpu < count; gpu++)
		for (int peer = 0; peer < count; peer++)
			if (gpu != peer)
				assert_cell(cell(run, gpu, peer), gpu, peer, count - 1);
	ck_assert_uint_eq(count_rows(run.report, "peer", "{'status': 'timeout'}"), 1);
	ck_assert_uint_eq(count_rows(run.report, "peer", "{'status': 'corrupt'}"), 2);
	ck_assert_uint_eq(count_rows(run.report, "peer", "{'status': 'skipped'}"), 2);

	autofree char *wrong = xasprintf("by GPU %d with GPU 2 gave wrong data", count - 1);
	autofree char *slow = xasprintf("GPU 1 to GPU %d is ", count - 1);

	assert_contains(notes_of(run.report), wrong);
	assert_contains(notes_of(run.report), slow);
	assert_contains(notes_of(run.report), "No peer access: pairs 4-5, 5-4.");
	/* By each GPU's own worker, and by the two that ran the relay. */
	ck_assert_int_le(count_calls("cuDevicePrimaryCtxRetain"), 3L * count);
	ck_assert_int_le(count_calls("cuMemAlloc_v2"), 9L * count);
}
END_TEST

START_TEST(kernel_reads_that_deliver_nothing_cost_only_their_rows)
{
	struct result run = shell("gpus=3;nvlinks=0;peer_gbps=40;2:peer_idle.0=stride16",
				  ONE_WAY "--direction pull -m ptx:stride16");
	const json_t *row =
		the_row(run.report, "peer", "{'status': 'corrupt', 'direction': 'pull'}");

	assert_status(run, 1);
	ck_assert_uint_eq(count_rows(run.report, "peer", "{'status': 'ok'}"), 22);
	assert_near(row, "gpu", 2, 1e-9);
	assert_near(row, "peer", 0, 1e-9);
	assert_contains(get_text(row, "reason"),
			"65536 wrong bytes in the destination, the first at offset 0");
	assert_contains(get_text(row, "reason"), "IOMMU, or ACS");
	assert_null(row, "payload_gbps");
}
END_TEST

START_TEST(many_ruined_contexts_in_a_row_cost_no_other_pair)
{
	struct result run = shell("gpus=3;0:peer_ruin.1=*;1:peer_ruin.0=*",
				  ONE_WAY "--direction pull -m graph,ptx:stride16");

	assert_status(run, 3);
	ck_assert_uint_eq(count_rows(run.report, "peer", "{'status': 'error'}"), 12);
	ck_assert_uint_eq(count_rows(run.report, "peer", "{'status': 'ok'}"), 24);
	ck_assert(get_flag(run.report, "complete"));
}
END_TEST

static const struct {
	const char *fake;
	size_t errors;
} absentees[] = {
	{ "gpus=4;0:fail=cuDevicePrimaryCtxRetain;error=46", 1 },
	/* Only the relay runs kernels. */
	{ "gpus=4;0:crash=write*", 1 },
	{ "gpus=4;0:largest_allocation=9999", 0 },
};

START_TEST(a_gpu_that_cannot_work_costs_only_its_own_pairs)
{
	struct result run = shell(absentees[_i].fake, ONE_WAY);

	assert_status(run, 3);
	ck_assert_uint_eq(count_rows(run.report, "peer", "{'status': 'ok'}"), 6);
	ck_assert_uint_eq(count_rows(run.report, "peer", "{'status': 'error'}"),
			  absentees[_i].errors);
	assert_contains(get_text(cell(run, 3, 0), "reason"), "GPU 0 takes no part");
}
END_TEST

static const struct {
	const char *fake;
	const char *row;
} routes[] = {
	{ "nvlinks=3;0:nvlink_peers=121;1:nvlink_peers=002;nvlink_version=2;peer_gbps=45",
	  "{'route': 'nvlink', 'nvlinks': 2, 'ceiling_gbps': 50}" },
	{ "1:nvlinks=16", "{'nvlinks': 16, 'ceiling_gbps': 400}" },
	{ "nvlink_version=7", "{'ceiling_gbps': 450}" },
	{ "major=10;nvlink_version=5", "{'ceiling_gbps': 900}" },
	{ "nvlinks=-1", "{'route': 'direct', 'ceiling_gbps': null}" },
	{ "major=13;nvlink_version=8",
	  "{'route': 'nvlink', 'ceiling_gbps': null, 'pct_of_peak': null}" },
	{ "nvlinks=1;nvlink_peers=2;1:pcie_max_generation=4;peer_gbps=25",
	  "{'route': 'pcie', 'nvlinks': null, 'junction': 'switch', 'ceiling_gbps': 31.5077}" },
	{ "nvlinks=0;0:pci=0000:11:00.0;peer_gbps=25", "{'route': 'pcie', 'junction': 'system'}" },
	{ "nvml=0", "{'route': 'direct', 'ceiling_gbps': null}" },
	{ "1:peer_access=0",
	  "{'route': 'staged', 'advertised': false, 'enabled': false, 'payload_gbps': 20}" },
	{ "1:fail=cuCtxEnablePeerAccess;error=217",
	  "{'route': 'staged', 'advertised': true, 'enabled': false, 'payload_gbps': 20, "
	  "'ceiling_gbps': null}" },
};

START_TEST(the_route_is_named)
{
	autofree char *fake = xasprintf("gpus=3;%s", routes[_i].fake);
	struct result run =
		shell(fake, "HWLOC_XMLFILE=$SOURCE/tests/data/two-sockets.xml " ONE_WAY "-g 0,1");

	assert_status(run, 0);
	ck_assert_uint_eq(count_rows(run.report, "peer", routes[_i].row), 2);
}
END_TEST

START_TEST(a_rate_above_the_route_is_no_result)
{
	struct result run = shell("gpus=2;0:peer_gbps=500", ONE_WAY);

	assert_status(run, 3);
	assert_contains(get_text(cell(run, 0, 1), "reason"), "invalid measurement");
	assert_null(cell(run, 0, 1), "payload_gbps");
}
END_TEST

START_TEST(exclusive_mode_is_no_obstacle)
{
	struct result run = shell("gpus=3;exclusive=1", ONE_WAY);

	assert_status(run, 0);
	ck_assert_uint_eq(count_rows(run.report, "peer", "{'status': 'ok'}"), 6);
}
END_TEST

START_TEST(all_cells_shrink_to_the_fullest_gpu)
{
	struct result run = shell("gpus=3;2:used=3e6", "gpusol peer --json -m driver --no-duplex");

	assert_status(run, 0);
	ck_assert_uint_eq(count_rows(run.report, "peer", "{'bytes': 524288, 'status': 'ok'}"), 12);
}
END_TEST

START_TEST(one_gpu_is_no_pair_unless_with_itself)
{
	struct result alone = shell("", "gpusol peer");
	struct result self = shell("memory=8e6;trace=cuCtxCreate_v2", "gpusol peer --self --json");

	assert_status(alone, 3);
	assert_contains(alone.err, "there is no pair");
	assert_status(self, 0);
	ck_assert_uint_eq(count_rows(self.report, "peer", "{}"), 8);
	ck_assert_uint_eq(count_rows(self.report, "peer", "{'route': 'self', 'status': 'ok'}"), 8);
	the_row(self.report, "peer_latency", "{'peer': 0, 'status': 'ok'}");
	ck_assert_int_eq(count_calls("cuCtxCreate_v2"), 1);
}
END_TEST

const struct test tests[] = {
	TEST(the_default_run_has_every_row),
	TEST_ROUNDS(a_large_machine_gives_the_right_matrix, 2),
	TEST(kernel_reads_that_deliver_nothing_cost_only_their_rows),
	TEST(many_ruined_contexts_in_a_row_cost_no_other_pair),
	TEST_EACH(a_gpu_that_cannot_work_costs_only_its_own_pairs, absentees),
	TEST_EACH(the_route_is_named, routes),
	TEST(a_rate_above_the_route_is_no_result),
	TEST(exclusive_mode_is_no_obstacle),
	TEST(all_cells_shrink_to_the_fullest_gpu),
	TEST(one_gpu_is_no_pair_unless_with_itself),
	{ 0 },
};
