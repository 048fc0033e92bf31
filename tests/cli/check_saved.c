/* gpusol check with saved reports: --from, --baseline and --limit. */
#include "judge/findings/check.h"
#include "support/verdicts.h"

#define NO_DRIVER "fail=cuInit"

static void save(const char *fake, const char *command)
{
	autofree char *settings = xasprintf(SMALL_GPU "%s", fake);

	assert_contains(shell(settings, "%s --json -o saved.json", command).out, "\"tables\"");
}

START_TEST(judging_again_changes_nothing)
{
	save("gpus=2;1:speed=0.5", "gpusol check --limit upload=99:1 --expect-gpus 2");

	struct result run =
		shell(NO_DRIVER, "gpusol check --from - --json <saved.json >again.json; "
				 "test $? = 1 && cmp saved.json again.json");

	assert_status(run, 0);
}
END_TEST

START_TEST(other_limits_give_other_verdicts)
{
	static const struct {
		const char *options;
		int status;
		const char *line;
	} rounds[] = {
		{ "", 0, "warn: GPU 0 (0000:a0:00.0): host: upload gets 43.0 GB/s" },
		{ "--strict", 1, "fail: GPU 0" },
		{ "--limit upload=60,download=off", 0, "pass: 1 GPU passes (" },
		{ "--limit 'Upload = 70%'", 1, "(limit 70%)" },
		{ "--limit copy=95:91", 1, "copy gets 90.0% of the rated peak (limit 91%)" },
		{ "--limit copy=95 --limit copy=default", 0, "warn" },
		{ "--limit pcie-width=x8,pcie-speed=Gen4", 0, "warn" },
		{ "--limit pcie-speed=gen6", 1, "(limit Gen6)" },
		{ "--limit driver_copy=1.2x", 0, "driver" },
		{ "--expect-gpus 8", 1, "fail: node: missing GPU: CUDA shows 1 GPU (limit 8)" },
	};

	save("pinned_gbps=43", "gpusol check --quick");
	for (size_t i = 0; i < ARRAY_SIZE(rounds); i++) {
		struct result run = shell(NO_DRIVER, "gpusol check --from saved.json --brief %s",
					  rounds[i].options);

		assert_status(run, rounds[i].status);
		assert_contains(run.out, rounds[i].line);
		ck_assert_ptr_eq(strchr(run.out, '\n') + 1, strchr(run.out, '\0'));
	}
}
END_TEST

static const struct {
	const char *then;
	const char *fake;
	const char *item;
	const char *verdict;
} baselines[] = {
	{ "gpusol check", "speed=0.99", "baseline-memory", "pass" },
	{ "gpusol check", "speed=0.975", "baseline-memory", "warn" },
	{ "gpusol copy", "speed=0.945", "baseline-memory", "fail" },
	{ "gpusol check", "pinned_gbps=50", "baseline-link", "pass" },
	{ "gpusol check", "pinned_gbps=39", "baseline-link", "fail" },
	{ "gpusol check", "sm_mhz=1600", "baseline-clock", "warn" },
	{ "gpusol check", "name=Other", "baseline-memory", "unknown" },
};

START_TEST(a_baseline_holds_the_rates_and_is_kept_in_the_report)
{
	autofree char *fake = xasprintf(SMALL_GPU "%s", baselines[_i].fake);

	save("", baselines[_i].then);

	struct result run =
		shell(fake, "gpusol check --quick --baseline saved.json -o new.json >&2; "
			    "rm saved.json; gpusol check --from new.json --json");

	assert_text(item_of(run.report, 0, baselines[_i].item), "verdict", baselines[_i].verdict);
	assert_text(run.report, "verdict", baselines[_i].verdict);
}
END_TEST

START_TEST(a_baseline_holds_the_arithmetic)
{
	save("", "gpusol check");

	struct result run =
		shell(SMALL_GPU "compute_speed=0.93", "gpusol check --json --baseline saved.json");

	assert_text(item_of(run.report, 0, "baseline-compute"), "verdict", "fail");
}
END_TEST

START_TEST(a_baseline_holds_the_best_pair)
{
	save("gpus=2", "gpusol check");

	struct result run = shell(SMALL_GPU "gpus=2;peer_access=0",
				  "gpusol check --json --baseline saved.json");
	struct result other =
		shell(SMALL_GPU "name=Other", "gpusol check --json --baseline saved.json");

	assert_status(run, 1);
	assert_text(item_of(run.report, 1, "baseline-link"), "cause", "peer link");
	assert_text(item_of(other.report, 0, "baseline-memory"), "cause", "unlike baseline");
}
END_TEST

START_TEST(a_report_of_version_0_2_passes_and_serves_as_a_baseline)
{
	const char *old = "$SOURCE/tests/data/check-0.2.0.json";
	struct result run = shell("", "gpusol check --json --from %s --baseline %s", old, old);

	assert_status(run, 0);
	assert_text(run.report, "verdict", "pass");
	assert_text(item_of(run.report, 0, "baseline-memory"), "verdict", "pass");
	assert_text(item_of(run.report, 0, "sm-clock"), "verdict", "pass");
	the_row(run.report, "not_judged", "{'item': 'nvlinks'}");
	assert_status(shell("", "gpusol compare %s", old), 0);
}
END_TEST

static const struct {
	const char *edit;
	int status;
} old_edits[] = {
	{ "s/\"slowdown_pct\": 0/\"slowdown_pct\": null/", 3 },
	{ "s/\"pcie_replays\": 1/\"pcie_replays\": null/", 3 },
	{ "s/\"ecc_uncorrected\": 0/\"ecc_uncorrected\": 4/", 1 },
	{ "s/\"sm_clock_mhz\": 1980/\"sm_clock_mhz\": 490/", 1 },
	{ "/\"pcie_replays\": 1/,+2 { s/\"ok\"/\"error\"/; s/null/\"x gave NVML error 15\"/; }",
	  1 },
};

START_TEST(what_a_report_of_version_0_2_holds_is_judged)
{
	assert_status(shell("",
			    "sed '%s' $SOURCE/tests/data/check-0.2.0.json | gpusol check --from -",
			    old_edits[_i].edit),
		      old_edits[_i].status);
}
END_TEST

static const char *verdict_on(json_t *report)
{
	struct error err = { 0 };

	ck_assert_msg(check_judge(report, &err) >= 0, "%s", err.text);
	return get_text(report, "verdict");
}

START_TEST(a_report_that_lacks_evidence_neither_passes_nor_fails)
{
	static const char *const tables[] = { "health", "copy",      "memory",
					      "host",   "host_link", "peer" };
	const json_t *whole = shell(SMALL_GPU "gpus=2", "gpusol check --json").report;

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		json_auto_t *report = json_deep_copy(whole);

		ck_assert_str_eq(verdict_on(report), "pass");
		json_array_clear(report_rows(report, tables[i]));
		ck_assert_msg(!strcmp(verdict_on(report), "unknown"), "without %s", tables[i]);
	}
}
END_TEST

static const struct {
	const char
		*table; /* whose first row is changed; "gpus" for that GPU, NULL for the report */
	const char *change;
	const char *verdict;
} edits[] = {
	{ NULL, "{\"complete\": false}", "unknown" },
	{ "gpus", "{\"memory_bytes\": 7000000}", "unknown" },
	{ "gpus", "{\"rated_gbps\": null}", "unknown" },
	{ "memory", "{\"errors\": 5}", "fail" },
	{ "memory", "{\"errors\": null}", "unknown" },
	{ "memory", "{\"traffic_gbps\": 9000}", "unknown" },
	{ "copy", "{\"traffic_gbps\": 9000}", "unknown" },
	{ "copy", "{\"gpu\": 7}", "unknown" },
	{ "host", "{\"payload_gbps\": 9000}", "unknown" },
};

START_TEST(a_report_that_contradicts_itself_does_not_pass)
{
	json_auto_t *report = json_deep_copy(shell(SMALL_GPU, "gpusol check --json").report);
	json_auto_t *change = json_loads(edits[_i].change, 0, NULL);
	const char *table = edits[_i].table;
	json_t *target = report;

	if (table)
		target = json_array_get(!strcmp(table, "gpus") ? get(report, table)
							       : report_rows(report, table),
					0);
	ck_assert_str_eq(verdict_on(report), "pass");
	ck_assert_int_eq(json_object_update(target, change), 0);
	ck_assert_str_eq(verdict_on(report), edits[_i].verdict);
}
END_TEST

START_TEST(no_row_can_end_in_an_error_unnoticed)
{
	const json_t *whole = shell(SMALL_GPU "gpus=2", "gpusol check --json").report;
	const struct error failure = { .status = STATUS_ERROR, .text = "the worker died" };

	json_each(table, get(whole, "tables")) {
		const char *name = get_text(table, "name");
		const char *expected = strcmp(name, "multicast") ? "unknown" : "warn";

		json_each(row, get(table, "rows")) {
			json_auto_t *report = json_deep_copy(whole);

			if (!get(row, "status"))
				continue;
			row_set_outcome(json_array_get(report_rows(report, name), row_index),
					&failure);
			ck_assert_msg(!strcmp(verdict_on(report), expected), "row %zu of %s",
				      row_index, name);
		}
	}
}
END_TEST

START_TEST(a_report_cannot_put_words_in_the_command)
{
	save("speed=0.5", "gpusol check --quick");

	struct result run =
		shell("", "sed 's/GPU-ab00/$(reboot)/' saved.json | gpusol check --from -");

	assert_contains(run.out, "--gpu 0\n");
}
END_TEST

static const struct {
	const char *command;
	const char *cause;
} mistakes[] = {
	{ "gpusol check --limit cpy=80", "is none of: gpus busy" },
	{ "gpusol check --limit copy", "not ITEM=VALUE" },
	{ "gpusol check --limit copy=", "has no value" },
	{ "gpusol check --limit copy=87,5", "not ITEM=VALUE" },
	{ "gpusol check --limit copy=4000", "from 0 to 100" },
	{ "gpusol check --limit copy=nan", "from 0 to 100" },
	{ "gpusol check --limit copy=80:87", "fail before it warns" },
	{ "gpusol check --limit data=off", "no limit that can be changed" },
	{ "gpusol check --limit gpus=8", "--expect-gpus" },
	{ "gpusol check --deadline soon", "is not a time" },
	{ "gpusol check --expect-gpus 0", "--expect-gpus" },
	{ "gpusol check --brief --json", "--brief is all" },
	{ "gpusol check --from a.json --quick", "measures nothing" },
	{ "gpusol check --from none.json", "none.json" },
	{ "gpusol check --baseline none.json", "none.json" },
	{ "gpusol info --json | gpusol check --from -", "not from 'gpusol check'" },
	{ "gpusol info --json | gpusol check --baseline -", "is no baseline" },
};

START_TEST(a_mistake_is_named_and_nothing_is_printed)
{
	struct result run = shell("", "%s", mistakes[_i].command);

	assert_status(run, 2);
	assert_contains(run.err, mistakes[_i].cause);
	ck_assert_str_eq(run.out, "");
}
END_TEST

START_TEST(an_unlike_baseline_is_unknown_for_the_links_alone)
{
	save("", "gpusol check --quick");

	struct result run = shell(
		SMALL_GPU "name=Other",
		"gpusol check --quick --json --baseline saved.json --limit baseline-memory=off");

	assert_status(run, 3);
	assert_text(item_of(run.report, 0, "baseline-link"), "cause", "unlike baseline");
}
END_TEST

START_TEST(a_report_without_a_count_does_not_meet_an_expected_one)
{
	save("", "gpusol check --quick");

	struct result run = shell("", "sed s/visible_gpus/other/ saved.json | gpusol check --from "
				      "- --expect-gpus 8 --json");

	assert_status(run, 3);
	assert_text(item_of(run.report, -1, "gpus"), "cause", "bad report");
}
END_TEST

START_TEST(gpus_with_blanked_uuids_are_still_held_to_their_model)
{
	save("gpus=4;1:speed=0.945", "gpusol check --quick");

	struct result run = shell(
		"", "sed 's/GPU-ab[-0-9a-f]*/redacted/' saved.json | gpusol check --from - --json");

	assert_text(report_gpu(run.report, 1), "uuid", "redacted");
	assert_text(item_of(run.report, 1, "like-memory"), "verdict", "fail");
	assert_text(report_gpu(run.report, 0), "verdict", "pass");
}
END_TEST

/* The bridge has either lost its lanes, or never had them. */
START_TEST(accepting_a_narrow_slot_does_not_accept_a_narrower_bridge)
{
	const char *command = "gpusol check --quick --json --limit pcie-width=8";
	json_auto_t *report = json_deep_copy(
		shell(SMALL_GPU "pcie_width=8;pinned_gbps=13", "%s", command).report);
	json_t *bridge =
		parse_json("{\"gpu\": 0, \"bridge\": \"b\", \"port\": \"p\", \"width\": 4}");

	put_number(bridge, "capable_width", _i ? 4 : 16);
	json_array_append(report_rows(report, "host_path"), bridge);
	json_each(link, report_rows(report, "host_link")) {
		put_number(link, "path_width", 4);
		put_number(link, "ceiling_gbps", 15.75);
		put_text(link, "slowest_port", "p");
		put_text(link, "limited_by", _i ? "p" : NULL);
	}
	ck_assert_str_eq(verdict_on(report), "fail");
	assert_near(item_of(report, 0, "pcie-width"), "value", 4, 0.01);
	assert_text(item_of(report, 0, "pcie-width"), "cause", _i ? "slot" : "narrow link");
}
END_TEST

const struct test tests[] = {
	TEST(judging_again_changes_nothing),
	TEST(other_limits_give_other_verdicts),
	TEST_EACH(a_baseline_holds_the_rates_and_is_kept_in_the_report, baselines),
	TEST(a_report_that_lacks_evidence_neither_passes_nor_fails),
	TEST(a_baseline_holds_the_arithmetic),
	TEST(a_baseline_holds_the_best_pair),
	TEST(a_report_of_version_0_2_passes_and_serves_as_a_baseline),
	TEST_EACH(what_a_report_of_version_0_2_holds_is_judged, old_edits),
	TEST_EACH(a_report_that_contradicts_itself_does_not_pass, edits),
	TEST(no_row_can_end_in_an_error_unnoticed),
	TEST(a_report_cannot_put_words_in_the_command),
	TEST_EACH(a_mistake_is_named_and_nothing_is_printed, mistakes),
	TEST(an_unlike_baseline_is_unknown_for_the_links_alone),
	TEST(a_report_without_a_count_does_not_meet_an_expected_one),
	TEST(gpus_with_blanked_uuids_are_still_held_to_their_model),
	TEST_ROUNDS(accepting_a_narrow_slot_does_not_accept_a_narrower_bridge, 2),
	{ 0 },
};
