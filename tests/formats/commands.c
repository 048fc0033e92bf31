/* What the commands show people: the answer first, in few lines, and no failure hidden. */
#include "formats/samples.h"
#include "judge/rules/rule.h"
#include "support/verdicts.h"

#define assert_starts(text, start)                                                                 \
	ck_assert_msg(!strncmp(text, start, strlen(start)), "not '%s': %.3000s", start, text)

#define assert_fits(text, lines) ck_assert_msg(occurrences(text, "\n") <= (lines), "%.3500s", text)

START_TEST(eight_healthy_gpus_fit_24_lines)
{
	const char *out =
		shell(SMALL_GPU "gpus=8;5:speed=0.99", "gpusol check --host-name n1 -o r.json").out;
	const char *all = shell("", "gpusol report --details r.json").out;

	assert_fits(out, 24);
	assert_starts(out,
		      "Verdict: pass; 8 GPUs pass. (n1)\nTested:     Xids, whole memory, ECC, ");
	assert_contains(out, "  burn-in (there was no --duration).\n");
	assert_contains(out, "\nGPUs 0-7: NVIDIA H200\n");
	assert_contains(out, " 89.1-90.0% ");
	ck_assert_uint_eq(occurrences(all, "\n  Peak "), 8);
	ck_assert_uint_eq(occurrences(all, " like-memory "), 8);
	assert_contains(all, "Between GPUs");
}
END_TEST

START_TEST(a_quick_check_claims_no_more_than_it_tested)
{
	const char *out = shell(SMALL_GPU "gpus=3;1:processes=1", "gpusol check --quick").out;

	assert_contains(
		out, "\nTested:     Xids, ECC, memory rates, clocks, heat, host link, NVLinks.\n");
	assert_contains(out, "burn-in, peers, all-reduce (a quick check\n");
	assert_contains(out, "host link, NVLinks (GPU 1: no verdict).\n");
}
END_TEST

START_TEST(the_symptoms_of_a_cause_are_one_finding)
{
	const char *out = shell(SMALL_GPU "gpus=4;3:load_mhz=2400", "gpusol check --quick").out;

	assert_contains(
		out, "\n\nGPU 3 (0000:a3:00.0): fail\nWhat:   copy gets 67.5% of the rated peak\n"
		     "        read gets ");
	assert_contains(out, "\nLimit:  copy at least 80%, read at least 85%, ");
	assert_contains(out, "\nCause:  low clock (the memory runs at 2400 MHz");
	ck_assert_uint_eq(occurrences(out, "\nNext:   "), 1);
	ck_assert_uint_eq(occurrences(out, "\nRepeat: gpusol "), 1);
	assert_contains(out, "\n0-2  pass ");
}
END_TEST

START_TEST(gpus_share_a_finding_and_keep_their_own_figures)
{
	const char *out =
		shell(SMALL_GPU "gpus=3;1:wrong_sm=7;2:wrong_sm=9", "gpusol check -o r.json").out;
	const char *notes = notes_of(shell("", "cat r.json").report);

	assert_contains(out, "\nGPUs 1-2: fail\nWhat:   GPU 1: SM 7 gave");
	assert_contains(out, "\n        GPU 2: SM 9 gave");
	ck_assert_uint_eq(occurrences(out, "\nCause: "), 1);
	ck_assert_uint_eq(occurrences(notes, "Cause: bad SM"), 1);
	assert_lacks(out, "no result for slow-sm");
}
END_TEST

START_TEST(every_item_has_a_meaning)
{
	for (const struct rule *rule = rules; rule->name; rule++)
		ck_assert_msg(rule->meaning, "the rule %s has no meaning", rule->name);
}
END_TEST

static const char *const long_runs[][3] = {
	{ "gpus=1", "occupancy", "The knee is at" },
	{ "gpus=8;6:speed=0.9", "occupancy -m ptx:tile4,ptx:tile16", "GPU 6: The knee is at" },
	{ "gpus=8", "sweep -s 4K:32K -m driver,batch --batch 1,2,4",
	  "The fastest on the path local" },
	{ "gpus=1", "sweep -s 4K:16K -m driver,graph,batch --batch 1,2,4,8 --threads 1,2,3,4",
	  "The fastest on the path local" },
};

START_TEST(a_long_run_is_summed_up_in_60_lines)
{
	const char *out = shell(long_runs[_i][0], "gpusol %s -o r.json", long_runs[_i][1]).out;
	const json_t *rows =
		get(json_array_get(get(shell("", "cat r.json").report, "tables"), 0), "rows");

	assert_fits(out, 60);
	ck_assert_ptr_nonnull(
		memmem(out, strcspn(out, "\n"), long_runs[_i][2], strlen(long_runs[_i][2])));
	assert_contains(out, "--details");
	ck_assert_uint_gt(json_array_size(rows), 60);
	ck_assert_uint_gt(occurrences(shell("", "gpusol report --details r.json").out, "\n"),
			  json_array_size(rows));
}
END_TEST

START_TEST(a_summary_hides_no_failure)
{
	const char *out = shell("gpus=8;5:corrupt=cuGraphLaunch",
				"gpusol sweep -s 4K:32K -m driver,graph --batch 1,2")
				  .out;

	assert_fits(out, 60);
	assert_starts(out, "8 of 128 measurements failed.");
	assert_contains(out, "GPU 5 (0000:a5:00.0): fail; do not trust this GPU");
	assert_contains(out, "corrupt [1]");
}
END_TEST

START_TEST(a_report_of_0_2_0_keeps_its_rows_and_gains_the_layout)
{
	const char *out = shell("", "gpusol report $SOURCE/tests/data/check-0.2.0.json").out;
	const char *page =
		shell("", "gpusol report -f html $SOURCE/tests/data/check-0.2.0.json").out;

	assert_starts(out, "Verdict: pass; 1 GPU passes.\n");
	assert_contains(out, "  0  pcie-replays  pass ");
	assert_contains(page,
			"<td>copy</td><td></td><td> 87%</td><td class=\"good right\">90.4</td>");
}
END_TEST

START_TEST(a_sign_off_has_its_parts_in_order)
{
	static const char *const parts[] = {
		">fail</b>",
		"GPU sign-off: n&#60;7",
		">Not tested:<",
		">1650000000002<",
		">Copy, of the rated peak</td><td>at least 87%</td><td class=\"good right\">90<",
		"<td class=\"bad right\">45, fail, limit 80<",
		"<h2>For the vendor",
		"<h2>Burn-in",
		"class=\"line curve s1\"",
		"<h2>Between GPUs",
		">370.0</text>",
		"<h2>Not judged",
		">0-1</td><td>baseline-link<",
		">Appendix<",
	};
	const char *page = shell(SMALL_GPU "gpus=2;1:speed=0.5",
				 "gpusol check --duration 0.2 --host-name 'n<7' -f html")
				   .out;

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		assert_contains(page, parts[i]);
		page = strstr(page, parts[i]);
	}
}
END_TEST

START_TEST(a_fleet_shows_every_gpu_and_names_the_worst_card)
{
	shell(SMALL_GPU "gpus=2",
	      "for n in a b; do gpusol check --quick --host-name $n -o %%h.json; done");
	shell(SMALL_GPU "gpus=2;1:speed=0.5;1:serial=77\"><i>",
	      "gpusol check --quick --host-name c -o c.json");

	struct result run = shell("", "echo a,b,c,d >hosts; gpusol compare ?.json --expect-hosts "
				      "hosts --json -o p.html -o p.txt");
	const json_t *worst = json_array_get(report_rows(run.report, "cards"), 0);
	const char *page = shell("", "cat p.html").out;
	const char *out = shell("", "cat p.txt").out;

	ck_assert_ptr_eq(worst, the_row(run.report, "cards", "{'verdict': 'fail'}"));
	ck_assert_ptr_eq(worst, the_row(run.report, "cards", "{'host': 'c', 'gpu': 1}"));
	assert_contains(get_text(worst, "uuid"), "GPU-ab01");
	assert_contains(get_text(worst, "finding"), "copy gets 45.0% of the rated peak");
	the_row(run.report, "cards", "{'host': 'd', 'gpu': null, 'verdict': 'unknown'}");
	ck_assert_uint_eq(occurrences(page, "<td class=\"soft right\" title="), 5);
	ck_assert_uint_eq(occurrences(page, "<td class=\"bad right\" title="), 1);
	assert_contains(page, "<td>77&#34;&#62;&#60;i&#62;</td><td>GPU-ab01");
	assert_lacks(page, "<i>");
	assert_starts(out, "Verdict: fail, for 6 GPUs in 4 hosts.\n");
	ck_assert_uint_eq(occurrences(out, " on c, GPU 1"), 1);
}
END_TEST

const struct test tests[] = {
	TEST(eight_healthy_gpus_fit_24_lines),
	TEST(a_quick_check_claims_no_more_than_it_tested),
	TEST(the_symptoms_of_a_cause_are_one_finding),
	TEST(gpus_share_a_finding_and_keep_their_own_figures),
	TEST(every_item_has_a_meaning),
	TEST_EACH(a_long_run_is_summed_up_in_60_lines, long_runs),
	TEST(a_summary_hides_no_failure),
	TEST(a_report_of_0_2_0_keeps_its_rows_and_gains_the_layout),
	TEST(a_sign_off_has_its_parts_in_order),
	TEST(a_fleet_shows_every_gpu_and_names_the_worst_card),
	{ 0 },
};
