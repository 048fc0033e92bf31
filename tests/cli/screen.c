/* The screen for silent faults, and the burn-in's loads, swings and progress. */
#include "measure/screen.h"

#include "base/text.h"
#include "support/verdicts.h"

#define B200 "name=NVIDIA B200;major=10;"
/* So few SMs that the matrices of cuBLAS are small. */
#define ROOM_FOR_CUBLAS "sms=1;memory=7500000;"

static const json_t *screen_of(const char *fake, int status)
{
	struct result run = shell(fake, "gpusol compute --kind fp32 --duration 0.01 --json");

	assert_status(run, status);
	return the_row(run.report, "screen", "{'gpu': 0}");
}

static struct result burn_in(const char *fake, const char *options)
{
	autofree char *small = xasprintf(SMALL_GPU "%s", fake);

	return shell(small, "gpusol check --json --duration 0.05 %s", options);
}

/* The fake gives what a real GPU did, so this holds the CPU's arithmetic to that. */
START_TEST(hopper_is_tested_in_every_kind_and_agrees_with_the_cpu)
{
	const json_t *row = screen_of("", 0);
	autofree char *text = json_dumps(row, JSON_INDENT(8));

	assert_text(row, "status", "ok");
	assert_near(row, "kinds", (double)screen_kind_count, 0.1);
	assert_near(row, "sms", 132, 0.1);
	ck_assert_uint_eq(json_object_size(get(row, "digests")), screen_kind_count);
	ck_assert_uint_eq(json_object_size(get(row, "not_tested")), 0);
	ck_assert_uint_lt(strlen(text), 6000);
}
END_TEST

static const char *const lacks[][4] = {
	{ "major=8", "cvt.e4m3", "needs sm_89", "mma.tf32" },
	{ B200, "wgmma.bf16", "needs sm_90a", "stmatrix" },
	{ "major=6", "dp4a", "needs sm_70", "fma.f16" },
	{ "cuda=12020", "mma.e4m3", "the driver refused it", "wgmma.e4m3" },
};

START_TEST(a_kind_that_a_card_or_driver_lacks_does_not_stop_the_rest)
{
	const json_t *row = screen_of(lacks[_i][0], 0);

	assert_text(get(row, "not_tested"), lacks[_i][1], lacks[_i][2]);
	ck_assert(!get(get(row, "digests"), lacks[_i][1]));
	ck_assert(get(get(row, "digests"), lacks[_i][3]));
}
END_TEST

static const char *const faults[][3] = {
	{ "screen_sm=77", "SM 77 differs from the other SMs in fma.f32", "[77]" },
	{ "screen_sm=131;screen_kind=*.tf32",
	  "SM 131 differs from the other SMs in cvt.rna.tf32, mma.tf32, cvt.tf32, wgmma.tf32",
	  "[131]" },
	{ "screen_sm=0;screen_kind=*",
	  "SM 0 differs from the other SMs in add.f32, mul.f32, fma.f32, div.f32, rcp.f32, "
	  "sqrt.f32 and more",
	  "[0]" },
	{ "screen_sm=5;fail=screen_sm80;error=1", "SM 5 differs from the other SMs in fma.f32",
	  "[5]" },
	{ "screen_alike=div.f64", "every SM differs from the CPU in div.f64", "[]" },
};

START_TEST(a_wrong_result_names_its_sm_and_kind)
{
	struct result run =
		shell(faults[_i][0], "gpusol compute --kind fp32 --duration 0.01 --json");
	const json_t *row = the_row(run.report, "screen",
				    "{'status': 'corrupt', 'error_source': 'arithmetic'}");

	assert_text(row, "reason", faults[_i][1]);
	ck_assert(same_value(get(row, "wrong_sms"), parse_json(faults[_i][2])));
}
END_TEST

START_TEST(digests_can_be_compared_where_the_work_is_the_same)
{
	const json_t *usual = screen_of("", 0);
	const json_t *odd = screen_of("screen_alike=ex2.f32", 0);

	assert_text(odd, "work", get_text(usual, "work"));
	array_each(kind, screen_kinds, screen_kind_count)
		ck_assert(has_text(get(odd, "digests"), kind->name,
				   get_text(get(usual, "digests"), kind->name)) ==
			  (strcmp(kind->name, "ex2.f32") != 0));
	ck_assert_str_ne(get_text(screen_of("cuda=12080", 0), "work"), get_text(usual, "work"));
}
END_TEST

#define ODD "screen_alike=ex2.f32"

/* Of the nodes n1, n2 and n3, and then their verdicts in a fleet. */
static const char *const fleets[][4] = {
	{ "gpus=3;1:" ODD, "gpus=3", "gpus=3", "fail pass pass" },
	{ "gpus=2;1:" ODD, "gpus=2;cuda=12080", "gpus=2;cuda=12080", "fail pass pass" },
	{ "", ODD, "", "pass fail pass" },
	{ "", ODD ";cuda=12080", "", "pass pass pass" },
	{ "", ODD, "cuda=12080", "unknown unknown pass" },
	{ "", "fail=screen_fp8;error=1", "", "pass unknown pass" },
};

START_TEST(gpus_of_a_model_are_held_to_each_others_digests)
{
	autofree char *verdicts = NULL;

	for (int i = 0; i < 3; i++) {
		autofree char *fake = xasprintf(SMALL_GPU "uuid=%d;%s", i + 1, fleets[_i][i]);

		shell(fake, "gpusol check --json --host-name n%d -o %%h.json", i + 1);
	}

	struct result run = shell("", "gpusol compare --json n?.json");

	for (int i = 1; i <= 3; i++) {
		autofree char *match = xasprintf("{'host': 'n%d'}", i);

		text_add(&verdicts, " ", "%s",
			 get_text(the_row(run.report, "hosts", match), "verdict"));
	}
	ck_assert_str_eq(verdicts, fleets[_i][3]);
}
END_TEST

START_TEST(a_check_names_the_odd_gpu_and_what_it_did_not_test)
{
	struct result run = shell(SMALL_GPU "gpus=3;1:" ODD, "gpusol check --json");

	assert_contains(get_text(the_row(run.report, "check", "{'verdict': 'fail'}"), "finding"),
			"of its model in ex2.f32");
	the_row(run.report, "overview", "{'verdict': 'fail', 'gpu': 1}");
	assert_contains(notes_of(shell(SMALL_GPU "cuda=12020", "gpusol check --json").report),
			"(the driver refused it)");
	assert_status(shell(SMALL_GPU, "gpusol check --json | jq 'del(.tables[] | select(.name == "
				       "\"screen\"))' | gpusol check --from -"),
		      3);
}
END_TEST

START_TEST(a_burn_in_ends_with_a_summary_and_says_if_its_load_was_partial)
{
	struct result run = burn_in(ROOM_FOR_CUBLAS B200 "cublas=0;temperature=61", "");

	the_row(run.report, "check", "{'item': 'burn-in-load', 'verdict': 'warn'}");
	the_row(run.report, "burn_in_summary",
		"{'watts': 400, 'temperature_c': 61, 'sm_clock_mhz': 1980, 'failures': 0}");
	run = burn_in("then_at=screen_fp8;then_count=6;then=screen_sm=9", "");
	the_row(run.report, "burn_in_summary", "{'failures': 3}");
	the_row(run.report, "check", "{'item': 'burn-in-load', 'verdict': 'pass'}");
}
END_TEST

START_TEST(a_screen_that_was_cut_short_has_no_digests)
{
	struct result run = shell(SMALL_GPU "fail=screen_sm80;error=1", "gpusol check --json");

	assert_null(the_row(run.report, "screen", "{'status': 'error'}"), "digests");
	run = shell(SMALL_GPU, "gpusol check --quick --json");
	ck_assert_uint_eq(count_rows(run.report, "screen", "{}"), 0);
}
END_TEST

/* The screen before the burn-in launches that kernel twice. */
START_TEST(a_fault_that_comes_with_the_heat_fails_its_window)
{
	struct result run = burn_in("then_at=screen_fp8;then_count=6;then=screen_sm=9", "");

	assert_status(run, 1);
	the_row(run.report, "screen", "{'status': 'ok'}");
	ck_assert_uint_eq(count_rows(run.report, "burn_in", "{'status': 'ok', 'screens': 1}"), 2);
	ck_assert_uint_eq(count_rows(run.report, "burn_in",
				     "{'error_source': 'arithmetic', 'wrong_sms': [9], 'reason': "
				     "'SM 9 differs from the other SMs in fma.f32'}"),
			  3);
}
END_TEST

static const char *const loads[][3] = {
	{ ROOM_FOR_CUBLAS, "", "{'method': 'ptx', 'partial_load': false" },
	{ ROOM_FOR_CUBLAS, "--method cublas",
	  "{'method': 'cublas', 'partial_load': false, 'tflops': 5" },
	{ ROOM_FOR_CUBLAS B200, "", "{'method': 'cublas', 'partial_load': false" },
	{ ROOM_FOR_CUBLAS B200, "--method ptx", "{'method': 'ptx', 'partial_load': true" },
	{ ROOM_FOR_CUBLAS B200 "cublas=0", "", "{'method': 'ptx', 'partial_load': true" },
	{ B200, "", "{'method': 'ptx', 'partial_load': true" },
	{ "major=12", "", "{'method': 'ptx', 'partial_load': false" },
};

START_TEST(cublas_is_the_load_where_our_kernels_fall_short)
{
	autofree char *match = xasprintf("%s, 'status': 'ok'}", loads[_i][2]);

	ck_assert_uint_eq(count_rows(burn_in(loads[_i][0], loads[_i][1]).report, "burn_in", match),
			  5);
}
END_TEST

START_TEST(the_memory_that_cublas_keeps_is_not_taken_for_a_strangers)
{
	struct result run = burn_in(ROOM_FOR_CUBLAS "gpus=2;exclusive=1", "--method cublas");

	assert_status(run, 0);
	ck_assert_uint_eq(count_rows(run.report, "burn_in", "{'status': 'ok'}"), 10);
	ck_assert_uint_eq(count_rows(run.report, "health", "{'moment': 'after'}"), 2);
}
END_TEST

START_TEST(a_wrong_product_by_cublas_fails_without_naming_an_sm)
{
	struct result run = burn_in("sms=3;memory=21000000;then_at=gemm_digest;then=wrong_sm=1",
				    "--method cublas");

	assert_status(run, 1);
	assert_contains(notes_of(run.report), "a product by cuBLAS had a wrong bf16 result");
	ck_assert_uint_eq(count_rows(run.report, "burn_in", "{'wrong_sms': []}"), 5);
}
END_TEST

START_TEST(a_method_that_cannot_be_had_is_no_pass)
{
	struct result run = burn_in(ROOM_FOR_CUBLAS "cublas=0", "--method cublas");

	assert_status(run, 3);
	assert_contains(notes_of(run.report), "no cuBLAS works here");
	assert_status(shell("", "gpusol check --method ptx"), 2);
	assert_status(shell("", "gpusol check --duration 1 --method ptx --method cublas"), 2);
}
END_TEST

START_TEST(the_swings_take_the_last_tenth_and_have_no_watts_that_were_not_measured)
{
	struct result run = burn_in("gpus=2", "--duration 0.5");

	the_row(run.report, "burn_in", "{'gpu': 1, 'time_s': 0.45}");
	ck_assert_uint_eq(count_rows(run.report, "swings",
				     "{'period_s': 0.02, 'status': 'ok', 'temperature_c': 45, "
				     "'low_watts': null, 'high_watts': null}"),
			  2);
	json_each(row, report_rows(run.report, "swings"))
		ck_assert(get_number(row, "cycles") >= 1 && get_number(row, "seconds") >= 0.049);
}
END_TEST

START_TEST(a_terminal_shows_the_condition_of_each_gpu)
{
	struct result run = shell(SMALL_GPU "gpus=2;1:temperature=71",
				  "TERM=xterm script -qc 'gpusol check --duration 0.9' /dev/null");

	assert_contains(run.out, "GPU 0: burning in (1 s left, 400 W, 45 C, 1980 MHz, 0 errors)");
	assert_contains(run.out, " s left, 400 W, 71 C, 1980 MHz, 0 errors)");
}
END_TEST

const struct test tests[] = {
	TEST_EACH(gpus_of_a_model_are_held_to_each_others_digests, fleets),
	TEST(a_check_names_the_odd_gpu_and_what_it_did_not_test),
	TEST(a_burn_in_ends_with_a_summary_and_says_if_its_load_was_partial),
	TEST(hopper_is_tested_in_every_kind_and_agrees_with_the_cpu),
	TEST_EACH(a_kind_that_a_card_or_driver_lacks_does_not_stop_the_rest, lacks),
	TEST_EACH(a_wrong_result_names_its_sm_and_kind, faults),
	TEST(digests_can_be_compared_where_the_work_is_the_same),
	TEST(a_screen_that_was_cut_short_has_no_digests),
	TEST(a_fault_that_comes_with_the_heat_fails_its_window),
	TEST_EACH(cublas_is_the_load_where_our_kernels_fall_short, loads),
	TEST(the_memory_that_cublas_keeps_is_not_taken_for_a_strangers),
	TEST(a_wrong_product_by_cublas_fails_without_naming_an_sm),
	TEST(a_method_that_cannot_be_had_is_no_pass),
	TEST(the_swings_take_the_last_tenth_and_have_no_watts_that_were_not_measured),
	TEST(a_terminal_shows_the_condition_of_each_gpu),
	{ 0 },
};
