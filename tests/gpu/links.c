/* Host and peer transfers on a real GPU: the right ones are verified, and a wrong one is caught. */
#include "support/hardware.h"

#define SHORT_KERNEL                                                                               \
	"sed 's/^LOOP:/sub.u64 %%bytes, %%bytes, 1; &/' $SOURCE/tests/data/plain.ptx >my.ptx && "

const char *skip_reason(void)
{
	return hardware_missing();
}

static void assert_all_ok(const json_t *report, const char *table)
{
	ck_assert_uint_gt(count_rows(report, table, "{}"), 0);
	json_each(row, report_rows(report, table))
		ck_assert_msg(row_is_ok(row), "%s", get_text(row, "reason"));
}

START_TEST(every_host_transfer_arrives_with_a_ragged_size)
{
	struct result run = shell(NULL, "gpusol host -g 0 -s 4194319 -m driver,graph,ptx --json");

	assert_status(run, 0);
	assert_all_ok(run.report, "host");
	assert_all_ok(run.report, "host_latency");
	ck_assert_uint_eq(count_rows(run.report, "host", "{'placement': 'misplaced'}"), 0);
	the_row(run.report, "host_link", "{'gpu': 0}");
}
END_TEST

START_TEST(a_kernel_that_drops_a_byte_is_caught_in_every_direction)
{
	struct result run =
		shell(NULL, SHORT_KERNEL "gpusol host -g 0 -s 1M -m driver --ptx my.ptx --json");
	size_t rows = count_rows(run.report, "host", "{'requested': 'ptx:bytewise'}");

	assert_status(run, 1);
	ck_assert_uint_ge(rows, 4);
	ck_assert_uint_eq(count_rows(run.report, "host",
				     "{'requested': 'ptx:bytewise', 'status': 'corrupt'}"),
			  rows);
	ck_assert_uint_eq(count_rows(run.report, "host", "{'status': 'corrupt'}"), rows);
}
END_TEST

START_TEST(a_gpu_can_be_its_own_peer)
{
	struct result run = shell(NULL, "gpusol peer -g 0 --self -s 4194319 --json");

	assert_status(run, 0);
	ck_assert_uint_eq(count_rows(run.report, "peer", "{'route': 'self'}"), 8);
	assert_all_ok(run.report, "peer");
	assert_all_ok(run.report, "peer_latency");
}
END_TEST

const struct test tests[] = {
	TEST(every_host_transfer_arrives_with_a_ragged_size),
	TEST(a_kernel_that_drops_a_byte_is_caught_in_every_direction),
	TEST(a_gpu_can_be_its_own_peer),
	{ 0 },
};
