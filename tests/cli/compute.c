/* gpusol compute, and the arithmetic and the burn-in of gpusol check. */
#include <stdio.h>

#include "support/verdicts.h"

/* The two tries before it take twelve runs. */
#define IN_BURN_IN "then_at=bf16_wgmma;then_count=17;"
#define LATE_IN_BURN_IN "then_at=nvmlDeviceGetCurrentClocksEventReasons;then_count=22;"
#define A100 "name=NVIDIA A100-SXM4-80GB;major=8;sms=108;"
#define L40S "name=NVIDIA L40S;major=8;minor=9;sms=142;"

static const struct {
	const char *fake;
	const char *options;
	const char *rows; /* each kind, its instruction, and "%" if it has a share of the peak */
} cards[] = {
	{ "", "", "fp64 fma%,fp32 fma%,bf16 wgmma%,fp8 wgmma%," },
	{ "", "--no-wgmma --kind FP8,fp16", "fp16 wmma,fp8 mma.sync," },
	{ "cuda=11080", "", "fp64 fma%,fp32 fma%,bf16 mma.sync,fp8 ," },
	{ "name=NVIDIA H20;sms=78", "", "fp64 fma,fp32 fma%,bf16 wgmma,fp8 wgmma," },
	{ "major=10", "", "fp64 fma%,fp32 fma%,bf16 mma.sync,fp8 mma.sync," },
	{ A100, "", "fp64 fma%,fp32 fma%,bf16 mma.sync%," },
	{ "major=7", "", "fp64 fma%,fp32 fma%,fp16 wmma%," },
	{ "major=6", "", "fp64 fma%,fp32 fma%," },
};

START_TEST(a_card_is_tested_in_the_kinds_that_it_has)
{
	struct result run = shell(cards[_i].fake, "gpusol compute --json %s", cards[_i].options);
	char rows[256] = "";

	assert_status(run, 0);
	json_each(row, report_rows(run.report, "compute"))
		snprintf(rows + strlen(rows), sizeof(rows) - strlen(rows), "%s %s%s,",
			 get_text(row, "kind"), get_text(row, "instruction"),
			 get(row, "pct_of_peak") ? "%" : "");
	ck_assert_str_eq(rows, cards[_i].rows);
}
END_TEST

START_TEST(the_share_is_of_the_peak_at_the_measured_clock)
{
	const json_t *row =
		the_row(shell("sm_mhz=1500;milliwatts=690e3", "gpusol compute --json").report,
			"compute", "{'kind': 'bf16', 'sms': 132, 'watts': 690}");

	assert_near(row, "sm_clock_mhz", 1500, 0.1);
	assert_near(row, "tflops", 0.99 * 4096 * 132 * 1500e-6, 0.1);
	assert_near(row, "pct_of_peak", 99, 0.01);
}
END_TEST

START_TEST(a_wrong_result_has_no_rate_and_names_its_sm)
{
	struct result run = shell("wrong_sm=77;wrong_run=4", "gpusol compute --json");
	const json_t *row =
		the_row(run.report, "compute", "{'status': 'corrupt', 'wrong_sms': [77]}");

	assert_status(run, 1);
	assert_null(row, "tflops");
	assert_contains(get_text(row, "reason"), "SM 77 gave a wrong fp64 result in 1 of");
}
END_TEST

static const char *const faults[] = { "fail=nvmlDevice*;error=15", "recovery=1", "ecc_errors=2",
				      "remap_failed=1", "fail=cuLaunch*;error=214" };

START_TEST(a_gpu_that_a_check_would_fail_is_a_fault)
{
	assert_status(shell(faults[_i], "gpusol compute --kind fp32 -o saved.json"), 1);
	assert_status(shell("", "gpusol compare saved.json"), 1);
}
END_TEST

static const struct {
	const char *fake;
	const char *options;
	const char *item; /* of the last GPU, whose verdict is the node's */
	const char *verdict;
	const char *words;
} nodes[] = {
	{ "wrong_sm=0", "", "arithmetic", "fail", "SM 0 gave a wrong fp64 result in" },
	{ "wrong_sm=9;wrong_run=1", "", "arithmetic", "fail", "1 wrong result in all" },
	{ "wrong_alike=1", "", "arithmetic", "fail", "not the host's" },
	{ "wrong_sm=3;then_at=bf16_wgmma;then=processes=2", "", "arithmetic", "fail", "SM 3" },
	{ "reached_sms=100", "", "arithmetic", "unknown", "32 of its SMs could not be reached" },
	{ "hang=fp8_wgmma", "--timeout 2", "responding", "fail", "hung twice" },
	{ "fail=bf16_wgmma;error=1", "", "arithmetic", "unknown", "" },
	{ L40S "cuda=12020", "", "arithmetic", "pass", "It did not test fp8 (cannot load" },
	{ "slow_sm=5", "", "slow-sm", "fail", "SM 5 takes 100.0% more" },
	{ "slow_sm=5;then_at=fp8_wgmma;then_count=3;then=slow_sm=-1", "", "slow-sm", "pass", "" },
	{ "compute_speed=0.9", "", "compute", "warn", "89.1% of the peak" },
	{ A100 "compute_speed=0.7", "", "compute", "pass", "" },
	{ A100 "compute_speed=0.3", "", "compute", "fail", "29.7% of the peak" },
	{ "name=NVIDIA B200;major=10;sms=148;compute_speed=0.1", "", "compute-fma", "fail",
	  "9.9% of the peak" },
	{ A100 "gpus=2;nvlinks=12;peer_gbps=270;1:compute_speed=0.9", "", "like-compute", "fail",
	  "10.0% below" },
	{ "gpus=2;throttle=4;milliwatts=700e3;sm_mhz=1600;1:sm_mhz=1400", "--duration 1",
	  "compute-clock", "pass", "" },
	{ "gpus=2;throttle=4;milliwatts=700e3;sm_mhz=1600;1:sm_mhz=1100", "", "like-clock", "warn",
	  "31.2% below" },

	/* These come only once the burn-in has begun. */
	{ "gpus=2;1:" IN_BURN_IN "then=compute_speed=0.3", "--duration 2", "burn-in", "fail",
	  "below other GPUs" },
	{ LATE_IN_BURN_IN "then=compute_speed=0.8", "--duration 3", "burn-in", "warn",
	  "work in each clock fell" },
	{ LATE_IN_BURN_IN "then=sm_mhz=1600,throttle=4,milliwatts=700e3", "--duration 3", "burn-in",
	  "pass", "" },
	{ IN_BURN_IN "then=load_mhz=1000", "--duration 3", "memory-clock", "fail",
	  "fell during the burn-in" },
	{ IN_BURN_IN "then=speed=0.5", "--duration 1", "burn-in-memory", "fail",
	  "its copies fell" },
	{ IN_BURN_IN "then=pcie_width=8", "--duration 1", "burn-in-link", "fail",
	  "fell to Gen5 x8" },
	{ IN_BURN_IN "then=pcie_generation=1", "--duration 1", "burn-in-link", "warn",
	  "before that it ran at Gen5 x16" },
	{ "pcie_width=8", "--duration 1 --limit pcie-width=x8", "burn-in-link", "pass", "" },
	{ IN_BURN_IN "then=fail=nvmlDeviceGetCurrPcieLinkWidth,error=999", "--duration 1",
	  "burn-in-link", "unknown", "pcie_width is missing" },
	{ IN_BURN_IN "then=power_limit=400e3", "--duration 1", "power-limit", "warn",
	  "lowered it during the burn-in" },
	{ IN_BURN_IN "then=ecc_errors=1", "--duration 1", "ecc", "fail",
	  "1 of them during the run" },
	{ IN_BURN_IN "then=reached_sms=120", "--duration 3 --limit burn-in=off", "arithmetic",
	  "unknown", "12 of its SMs" },
	{ IN_BURN_IN "then=throttle=0x20", "--duration 1", "slowdown", "fail",
	  "gpusol check --duration 1" },
	{ IN_BURN_IN "then=wrong_sm=77", "--duration 2", "arithmetic", "fail",
	  "gpusol check --duration 2" },
	{ IN_BURN_IN "then=throttle=0x20", "--duration 3", "slowdown", "fail", "heat" },
	{ IN_BURN_IN "then=corrupt=tile16x4", "--duration 2", "data", "fail", "bad memory" },
};

START_TEST(a_check_judges_the_arithmetic)
{
	autofree char *fake = xasprintf(SMALL_GPU "%s", nodes[_i].fake);
	struct result run = shell(fake, "gpusol check --json %s", nodes[_i].options);
	int last = (int)json_array_size(get(run.report, "gpus")) - 1;

	ck_assert_msg(has_text(run.report, "verdict", nodes[_i].verdict), "%s",
		      notes_of(run.report));
	assert_text(item_of(run.report, last, nodes[_i].item), "verdict", nodes[_i].verdict);
	assert_contains(notes_of(run.report), nodes[_i].words);
	if (!strcmp(nodes[_i].item, "arithmetic"))
		assert_lacks(notes_of(run.report), "bad memory");
}
END_TEST

/* Outside Hopper, nothing proves that the host's sums are those of healthy tensor cores. */
START_TEST(tensor_cores_that_agree_with_each_other_do_not_fail_an_untried_card)
{
	assert_status(shell(A100 "wrong_alike=1", "gpusol compute --kind bf16"), 3);
	assert_status(shell(A100 "wrong_alike=1", "gpusol compute --kind fp32"), 1);
	assert_status(shell(A100 "wrong_sm=2", "gpusol compute --kind bf16"), 1);
}
END_TEST

START_TEST(an_interrupted_burn_in_keeps_what_it_found_and_is_no_pass)
{
	const char *command = "gpusol check --duration 24h --json & until test -s hung; do sleep "
			      "0.02; done; kill -HUP $!; wait $!";
	struct result run = shell(SMALL_GPU IN_BURN_IN "then=hang=tile16x4", "%s", command);

	assert_status(run, 3);
	run = shell(SMALL_GPU "wrong_sm=8;wrong_run=1;" IN_BURN_IN "then=hang=tile16x4",
		    "rm hung; %s", command);
	assert_status(run, 1);
	assert_contains(notes_of(run.report), "SM 8");
}
END_TEST

START_TEST(a_faulty_burn_in_tells_of_both_faults_at_their_true_time)
{
	struct result run = shell(SMALL_GPU IN_BURN_IN "then=wrong_sm=77,corrupt=tile16x4",
				  "gpusol check --duration 24h --json");

	assert_text(item_of(run.report, 0, "arithmetic"), "verdict", "fail");
	assert_text(item_of(run.report, 0, "data"), "verdict", "fail");
	json_each(row, report_rows(run.report, "burn_in"))
		ck_assert_double_lt(get_number(row, "time_s"), 720);
}
END_TEST

START_TEST(a_fleet_is_not_drained_for_its_drivers_or_its_clocks)
{
	static const char *const nodes_of_fleet[] = { "", "", "cuda=11080", "sm_mhz=1400",
						      "compute_speed=0.96" };

	for (size_t i = 0; i < ARRAY_SIZE(nodes_of_fleet); i++)
		shell(nodes_of_fleet[i],
		      "gpusol compute --json | sed 's/\"name\": \"'$(uname -n)'\"/\"name\": "
		      "\"n%zu\"/' >%zu.json",
		      i, i);

	struct result run = shell("", "gpusol compare . --bad-hosts=warn,fail");

	assert_status(run, 0);
	ck_assert_str_eq(run.out, "n4\n");
}
END_TEST

START_TEST(a_burn_in_is_drawn_over_time)
{
	struct result run =
		shell(SMALL_GPU "gpus=2", "gpusol check --duration 1 -o page.html --json");
	const char *page = shell("", "cat page.html").out;

	assert_status(run, 0);
	ck_assert_uint_eq(
		count_rows(run.report, "burn_in", "{'status': 'ok', 'watts': 400, 'sms': 132}"),
		10);
	assert_contains(page, "Burn-in");
	assert_contains(page, "TFLOP/s");
}
END_TEST

static const char *const mistakes[][2] = {
	{ "compute --kind int8", "none of" },
	{ "compute --duration 0", "--duration" },
	{ "check --duration 1000h", "30 days" },
	{ "check --duration 1 --quick", "--quick" },
	{ "check --duration 10m --deadline 60", "--deadline" },
	{ "check --limit arithmetic=off", "no limit" },
};

START_TEST(a_mistake_is_named)
{
	struct result run = shell("", "gpusol %s", mistakes[_i][0]);

	assert_status(run, 2);
	assert_contains(run.err, mistakes[_i][1]);
}
END_TEST

const struct test tests[] = {
	TEST_EACH(a_card_is_tested_in_the_kinds_that_it_has, cards),
	TEST(the_share_is_of_the_peak_at_the_measured_clock),
	TEST(a_wrong_result_has_no_rate_and_names_its_sm),
	TEST_EACH(a_gpu_that_a_check_would_fail_is_a_fault, faults),
	TEST_EACH(a_check_judges_the_arithmetic, nodes),
	TEST(tensor_cores_that_agree_with_each_other_do_not_fail_an_untried_card),
	TEST(an_interrupted_burn_in_keeps_what_it_found_and_is_no_pass),
	TEST(a_faulty_burn_in_tells_of_both_faults_at_their_true_time),
	TEST(a_fleet_is_not_drained_for_its_drivers_or_its_clocks),
	TEST(a_burn_in_is_drawn_over_time),
	TEST_EACH(a_mistake_is_named, mistakes),
	{ 0 },
};
