/* A user's kernels on a real GPU: a right one is measured, and each wrong one is caught. */
#include "support/hardware.h"

const char *skip_reason(void)
{
	return hardware_missing();
}

static const struct {
	const char *edit; /* of plain.ptx, by sed */
	int exit_status;
	const char *status;
	const char *reason;
} edits[] = {
	{ "s/$/\\r/; 1s/^/\\xef\\xbb\\xbf/", 0, "ok", "" },
	{ "s/^LOOP:/sub.u64 %bytes, %bytes, 1; &/", 1, "corrupt",
	  "1 wrong byte in the destination, the first at offset 1048575" },
	{ "s/^LOOP:/add.u64 %bytes, %bytes, 32; &/", 1, "corrupt", "outside the destination" },
	{ "s/^LOOP:/mov.u64 %dst, 0; &/", 3, "error", "CUDA_ERROR_ILLEGAL_ADDRESS" },
};

START_TEST(a_kernel_gets_what_it_deserves)
{
	struct result run = shell(NULL,
				  "sed '%s' $SOURCE/tests/data/plain.ptx >my.ptx && "
				  "gpusol -g 0 -s 1M -m ptx:bytewise,driver --ptx my.ptx --json",
				  edits[_i].edit);

	assert_status(run, edits[_i].exit_status);

	const json_t *row = the_row(run.report, "copy", "{'method': 'ptx:bytewise'}");

	assert_text(row, "status", edits[_i].status);
	assert_contains(get_text(row, "reason"), edits[_i].reason);
	ck_assert(!get(row, "payload_gbps") == !row_is_ok(row));
	ck_assert_uint_eq(count_rows(run.report, "copy", "{'method': 'driver', 'status': 'ok'}"),
			  2);
}
END_TEST

START_TEST(a_syntax_error_comes_with_the_compilers_log)
{
	struct result run = shell(NULL, "sed s/bra/jump/ $SOURCE/tests/data/plain.ptx >my.ptx && "
					"gpusol -g 0 --ptx my.ptx");

	assert_status(run, 2);
	assert_contains(run.err, "my.ptx");
	assert_contains(run.err, "line 29");
}
END_TEST

const struct test tests[] = {
	TEST_EACH(a_kernel_gets_what_it_deserves, edits),
	TEST(a_syntax_error_comes_with_the_compilers_log),
	{ 0 },
};
