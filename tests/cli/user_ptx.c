/* Kernels from nvcc and Triton, which the fake driver runs instruction by instruction. */
#include "support/users_kernels.h"

/* A wrong guess at a launch starts millions of threads, which are slow under a sanitizer. */
#define PATIENTLY "gpusol --timeout 200 "
#define GPUSOL PATIENTLY "--json -s 256K -m driver "
#define COPIES " --ptx $SOURCE/tests/data/users/copies.ptx"

START_TEST(the_launch_is_worked_out)
{
	struct result run = shell("", GPUSOL "--ptx $SOURCE/tests/data/users/%s.ptx --kernel '%s'",
				  users_copies[_i].file, users_copies[_i].name);

	assert_status(run, 0);
	assert_understood(run.report, &users_copies[_i]);
}
END_TEST

START_TEST(a_bug_is_not_taken_for_a_convention)
{
	struct result run = shell("sms=7", GPUSOL "--ptx $SOURCE/tests/data/users/bugs.ptx");

	assert_status(run, 1);
	assert_bugs_caught(run.report);
}
END_TEST

static const struct {
	const char *fake, *kernel, *advice;
} causes[] = {
	{ "knee_bytes=32768", "one_float",
	  "4-byte loads keep 8 KiB in flight an SM and this GPU needs 32 KiB; with 16-byte loads "
	  "(float4 or int4) the same copy gets 90% (ptx:tile16)" },
	{ "", "one_float", "this GPU needs 16 KiB" },
	{ "knee_bytes=8192", "one_float", "Nothing holds it back" },
	{ "", "vectorised", "Nothing holds it back" },
	{ "", "chunked", "not coalesced" },
	{ "", "staged", "With 40 KiB of shared memory a block, occupancy is 31%" },
	{ "", "looped<int4>",
	  "grid-stride loop is the cost: a plain one with 16-byte loads gets 81%" },
	{ "l2=1048576", "one_float", "fits in or near L2" },
};

START_TEST(the_advice_names_the_cause)
{
	struct result run =
		shell(causes[_i].fake, GPUSOL COPIES " --kernel '%s'", causes[_i].kernel);

	assert_status(run, 0);
	assert_contains(get_text(the_row(run.report, "kernel", "{}"), "advice"), causes[_i].advice);
	assert_contains(notes_of(run.report), causes[_i].advice);
}
END_TEST

START_TEST(what_is_no_copy_is_named_and_left_out)
{
	struct result run = shell("", PATIENTLY "-s 64K -m ptx:one_float" COPIES);

	assert_status(run, 0);
	assert_contains(run.out, "ptx:mem::looped<double>");
	assert_lacks(run.out, "_Z");
	assert_contains(run.out, "Not measured");
	assert_lacks(run.out, "ptx:fill");
	assert_lacks(run.out, "ptx:add");
}
END_TEST

START_TEST(ragged_ends_go_to_our_own_kernel)
{
	struct result run = shell("", PATIENTLY "--json -s 200007 -m driver" COPIES
						" --ptx $SOURCE/tests/data/users/triton_copy.ptx");

	assert_status(run, 0);
	ck_assert_uint_eq(count_rows(run.report, "copy", "{'status': 'ok'}"), 13);
}
END_TEST

START_TEST(but_never_so_much_that_the_rate_would_be_ours)
{
	struct result run = shell("", "gpusol --json -s 100 -m driver --kernel unchecked" COPIES);

	assert_contains(get_text(labelled(run.report, "copy", "unchecked"), "reason"),
			"needs a size that is a multiple of");
}
END_TEST

START_TEST(an_offset_that_it_cannot_load_from_is_skipped)
{
	struct result run = shell("", GPUSOL COPIES " --kernel one_float,one_byte --src-offset 1");

	assert_text(the_row(run.report, "copy", "{'label': 'ptx:one_byte'}"), "status", "ok");
	assert_contains(get_text(the_row(run.report, "copy", "{'status': 'skipped'}"), "reason"),
			"one_float needs offsets that are multiples of 4");
}
END_TEST

START_TEST(a_hang_costs_one_row)
{
	struct result run =
		shell("hang=one_byte", GPUSOL COPIES " --kernel one_byte,vectorised --timeout 3");

	assert_text(the_row(run.report, "copy", "{'label': 'ptx:one_byte'}"), "status", "timeout");
	assert_text(the_row(run.report, "copy", "{'label': 'ptx:vectorised'}"), "status", "ok");
	ck_assert_uint_eq(count_rows(run.report, "kernel", "{}"), 2);
}
END_TEST

START_TEST(a_stated_launch_is_obeyed)
{
	struct result right =
		shell("", GPUSOL COPIES " --kernel strided "
					"--launch 'args=src,dst,1,count element=4 threads=64'");
	struct result wrong =
		shell("", GPUSOL COPIES " --kernel strided --launch args=src,dst,2,count");

	assert_status(right, 0);
	assert_contains(get_text(the_row(right.report, "kernel", "{}"), "launch"),
			"64 threads for each 256 B");
	assert_status(wrong, 1);
	assert_contains(notes_of(wrong.report), "your kernel");
	ck_assert_ptr_null(strstr(notes_of(wrong.report), "out of service"));
	ck_assert_ptr_null(strstr(notes_of(wrong.report), "trust"));
}
END_TEST

static const struct {
	const char *options, *message;
} mistakes[] = {
	{ "--kernel none", "no copy kernel is named 'none'" },
	{ "--kernel fill", "fill does not plainly read one buffer and write another" },
	{ "--kernel add", "add uses more than two buffers" },
	{ "-m ptx:looped", "may be mem::looped<double> or mem::looped<int4>" },
	{ "--kernel one_float --launch args=dst,count", "must have a dst and a src" },
	{ "--kernel one_float --launch args=dst,count,src", "if it has 64 bits" },
	{ "--kernel one_float --launch args=dst,src,count,0", "more arguments" },
	{ "--launch colour=red", "not a setting" },
};

START_TEST(a_mistake_is_named)
{
	struct result run = shell("", "gpusol" COPIES " %s", mistakes[_i].options);

	assert_status(run, 2);
	assert_contains(run.err, mistakes[_i].message);
}
END_TEST

START_TEST(other_commands_take_such_kernels_too)
{
	static const char *const commands[][2] = { { "occupancy", "-s 64K" },
						   { "sweep", "-s 4K --batch 4 --threads 1" },
						   { "host", "-s 64K" } };
	struct result run =
		shell("", "gpusol %s %s --json -m ptx:vectorised --kernel vectorised" COPIES,
		      commands[_i][0], commands[_i][1]);

	assert_status(run, 0);
	ck_assert_uint_gt(count_rows(run.report, commands[_i][0],
				     "{'method': 'ptx:_Z10vectorisedPKfPfj', 'status': 'ok'}"),
			  0);
}
END_TEST

const struct test tests[] = {
	TEST_EACH(the_launch_is_worked_out, users_copies),
	TEST(a_bug_is_not_taken_for_a_convention),
	TEST_EACH(the_advice_names_the_cause, causes),
	TEST(what_is_no_copy_is_named_and_left_out),
	TEST(ragged_ends_go_to_our_own_kernel),
	TEST(but_never_so_much_that_the_rate_would_be_ours),
	TEST(an_offset_that_it_cannot_load_from_is_skipped),
	TEST(a_hang_costs_one_row),
	TEST(a_stated_launch_is_obeyed),
	TEST_EACH(a_mistake_is_named, mistakes),
	TEST_ROUNDS(other_commands_take_such_kernels_too, 3),
	{ 0 },
};
