/* Fleets that are made from one report of the fake driver, with a fault put in. */
#include "support/fleet.h"
#include "support/verdicts.h"

#define HOSTS 6
#define COPY "gpusol -m driver --src-offset 0 --json"
#define PEER "gpusol peer -m driver --json"
#define FOUR "gpus=4"
#define WRONG_PAIR "gpus=3;1:peer_corrupt.2=*"

static json_t *fleet;

/* Hosts n0, n1 and so on. */
static void make_fleet(const char *fake, const char *command, int hosts)
{
	struct result run = shell(fake, "%s", command);

	assert_status(run, 0);
	fleet = fleet ? fleet : parse_json("[]");
	for (int i = 0; i < hosts; i++) {
		autofree char *name = xasprintf("n%zu", json_array_size(fleet));

		json_array_append_new(fleet, report_as_host(run.report, name));
	}
}

static json_t *host(size_t number)
{
	return json_array_get(fleet, number);
}

static void scale(size_t number, int gpu, double factor)
{
	report_scale(host(number), (struct target){ .gpu = gpu }, factor);
}

/* Makes a host's report an earlier one of n0. */
static void make_earlier(size_t number)
{
	put_text(get(host(number), "host"), "name", "n0");
	put_text(host(number), "started", "2020-01-01T03:00:00.5+05:30");
	put_text(host(0), "started", "2020-01-01T00:00:00Z");
}

static struct result compare(const char *arguments)
{
	ck_assert_int_eq(json_dump_file(fleet, "fleet", 0), 0);
	return shell("", "gpusol compare fleet %s", arguments);
}

START_TEST(a_healthy_fleet_passes)
{
	make_fleet(FOUR, COPY, HOSTS);
	scale(2, 1, 0.985);

	struct result run = compare("--json");

	assert_status(run, 0);
	assert_text(run.report, "verdict", "pass");
	ck_assert_uint_eq(count_rows(run.report, "compare", "{'verdict': 'pass'}"), 24);
	assert_near(the_row(run.report, "compare", "{'host': 'n2', 'gpu': 1}"), "deviation_pct",
		    -1.5, 0.01);
	ck_assert_str_eq(compare("--bad-hosts").out, "");
}
END_TEST

START_TEST(a_gpu_a_node_and_a_slot_are_told_apart)
{
	make_fleet(FOUR, COPY, HOSTS);
	for (size_t i = 0; i < HOSTS; i++)
		scale(i, 3, 0.93);
	scale(1, 0, 0.9);
	scale(2, EVERY_GPU, 0.92);
	scale(4, 3, 0.5);
	scale(5, 1, 0.97);

	struct result run = compare("--json");

	assert_status(run, 1);
	the_row(run.report, "findings",
		"{'scope': 'gpu', 'host': 'n1', 'gpu': 0, 'verdict': 'fail'}");
	the_row(run.report, "findings", "{'scope': 'node', 'host': 'n2', 'gpu': null}");
	the_row(run.report, "findings", "{'scope': 'slot', 'host': null, 'gpu': 3}");
	the_row(run.report, "findings", "{'scope': 'gpu', 'host': 'n4', 'gpu': 3}");
	the_row(run.report, "findings", "{'scope': 'gpu', 'host': 'n5', 'verdict': 'warn'}");
	ck_assert_str_eq(compare("--bad-hosts").out, "n[1-2,4]\n");
	ck_assert_str_eq(compare("--bad-hosts --strict").out, "n[1-2,4-5]\n");
	ck_assert_str_eq(compare("--bad-hosts=warn").out, "n[0,3,5]\n");
	ck_assert_str_eq(compare("--bad-hosts --limit like-memory=30").out, "n4\n");
}
END_TEST

START_TEST(half_of_a_fleet_cannot_hide_by_being_slow_together)
{
	size_t hosts = _i ? 20 : 2;

	make_fleet("", COPY, (int)hosts);
	for (size_t i = 0; i < hosts / 2; i++)
		scale(i, EVERY_GPU, 0.9);
	ck_assert_str_eq(compare("--bad-hosts").out, _i ? "n[0-9]\n" : "n0\n");
	scale(hosts - 1, EVERY_GPU, 0.9);
	if (_i)
		ck_assert_str_eq(compare("--bad-hosts").out, "n[0-9,19]\n");
}
END_TEST

START_TEST(a_wide_spread_is_no_outlier)
{
	make_fleet("", COPY, 21);
	for (size_t i = 0; i < 21; i++)
		scale(i, EVERY_GPU, 1 - 0.006 * (double)i);

	struct result run = compare("--json");

	assert_status(run, 0);
	assert_text(the_row(run.report, "compare", "{'host': 'n20'}"), "verdict", "warn");
	scale(20, EVERY_GPU, 0.8);
	ck_assert_str_eq(compare("--bad-hosts").out, "n20\n");
}
END_TEST

START_TEST(unlike_gpus_form_groups_of_their_own)
{
	make_fleet("", COPY, 2);
	make_fleet("name=Other;speed=0.5", COPY, 2);

	struct result run = compare("--json");

	assert_status(run, 0);
	ck_assert_uint_eq(count_rows(run.report, "fleet", "{'hosts': 2}"), 2);
}
END_TEST

START_TEST(the_best_kernel_is_like_the_best_kernel_whichever_won)
{
	make_fleet("", "gpusol -m ptx --json", 3);
	json_each(row, report_rows(host(1), "copy"))
		put_text(row, "method", "ptx:another");
	scale(1, EVERY_GPU, 0.9);
	ck_assert_str_eq(compare("--bad-hosts").out, "n1\n");
}
END_TEST

START_TEST(the_better_of_two_tries_counts)
{
	make_fleet("", COPY, 3);

	json_t *rows = report_rows(host(1), "copy");
	json_t *good = json_deep_copy(json_array_get(rows, 0));

	scale(1, EVERY_GPU, 0.5);
	json_array_insert_new(rows, (size_t)_i, good);
	assert_status(compare(""), 0);
}
END_TEST

static const struct {
	const char *fake;
	const char *command;
	int status;
	const char *cause;
} odd_hosts[] = {
	{ FOUR, COPY " -s 512K", 3, "no other host has measured 'copy 512 KiB copy driver'" },
	{ FOUR, "gpusol -m graph --json", 3, "no other host has measured" },
	{ FOUR ";speed=0.5", "gpusol memory --json", 3, "no other host has measured 'memory" },
	{ "gpus=3", COPY, 3, "3 of its GPUs are reported, where other hosts have 4" },
	{ "gpus=0", COPY, 3, "unknown (tested) on n3" },
	{ FOUR ";2:fail=cuMemAlloc*", COPY, 3, "unknown (tested) on n3, GPU 2" },
	{ FOUR ";2:utilization=90;2:speed=0.5", COPY, 3, "another process" },
	{ FOUR ";2:processes=1;2:held_mib=30000;2:speed=0.5", COPY, 3, "another process" },
	{ FOUR, "gpusol info --json", 3, "it has no measurement" },
	{ FOUR ";2:corrupt=cuMemcpy*", COPY, 1, "fail (data) on n3, GPU 2" },
};

START_TEST(a_host_that_was_not_compared_never_passes)
{
	make_fleet(FOUR, COPY, 3);
	json_array_append_new(
		fleet, report_as_host(shell(odd_hosts[_i].fake, "%s", odd_hosts[_i].command).report,
				      "n3"));

	struct result run = compare("--json");

	assert_status(run, odd_hosts[_i].status);
	assert_contains(notes_of(run.report), odd_hosts[_i].cause);
	ck_assert_uint_eq(count_rows(run.report, "hosts", "{'verdict': 'pass'}"), 3);
	ck_assert_str_eq(compare("--bad-hosts").out, odd_hosts[_i].status == 1 ? "n3\n" : "");
	ck_assert_str_eq(compare("--bad-hosts=fail,unknown").out, "n3\n");
}
END_TEST

START_TEST(one_gpu_alone_is_not_a_pass)
{
	make_fleet("", COPY, 1);
	assert_status(compare(""), 3);
}
END_TEST

START_TEST(hosts_that_sent_nothing_are_named)
{
	make_fleet("", COPY, 3);
	put_text(get(host(1), "host"), "name", "N1.example");
	write_file("hosts", "n[0-1,7-9]\r\n");

	struct result run = compare("--expect-hosts hosts --json");

	assert_status(run, 3);
	assert_contains(notes_of(run.report), "on n[7-9] What: no report came");
	assert_contains(notes_of(run.report), "but compared all the same: n2");
	scale(1, EVERY_GPU, 0.5);
	ck_assert_str_eq(compare("--expect-hosts hosts --bad-hosts").out, "n1\n");
}
END_TEST

static const char *const dangerous_names[] = { "ALL", "n[1-999]", "a,b", "x State=DOWN", "-x" };

START_TEST(a_name_cannot_drain_other_hosts)
{
	make_fleet("", COPY, 3);
	put_text(get(host(1), "host"), "name", dangerous_names[_i]);
	scale(1, EVERY_GPU, 0.5);

	struct result run = compare("--bad-hosts");

	assert_status(run, 1);
	ck_assert_str_eq(run.out, "");
	assert_contains(run.err, "is left out");
}
END_TEST

START_TEST(differences_within_a_group_are_shown)
{
	make_fleet(FOUR, COPY, 3);
	put_text(get(host(0), "host"), "driver", "1.0");
	put_text(report_gpu(host(1), 2), "vbios", "old");
	put_flag(report_gpu(host(2), 0), "ecc", false);
	put_text(host(2), "version", "0.0.1");

	struct result run = compare("--json");

	assert_status(run, 0);
	the_row(run.report, "differences", "{'setting': '1.0', 'gpus': 4, 'hostlist': 'n0'}");
	the_row(run.report, "differences", "{'setting': 'old', 'gpus': 1, 'hostlist': 'n1'}");
	the_row(run.report, "differences", "{'setting': 'off', 'property': 'ecc'}");
	the_row(run.report, "differences", "{'setting': '0.0.1', 'property': 'gpusol'}");
	ck_assert_uint_eq(count_rows(run.report, "differences", "{}"), 8);
}
END_TEST

START_TEST(two_reports_of_a_host_are_a_before_and_after)
{
	make_fleet(FOUR, COPY, 2);
	make_earlier(1);
	put_text(get(host(1), "host"), "driver", "1.0");
	scale(1, 0, 0.5);
	scale(1, 1, 1.1);
	scale(1, 2, 1.005);
	scale(1, 3, 1.03);
	put_number(json_array_get(report_rows(host(1), "copy"), 3), "spread_pct", 4);

	struct result run = compare("--json");

	assert_status(run, 1);
	the_row(run.report, "changes", "{'gpu': 0, 'change': 'better', 'verdict': 'pass'}");
	the_row(run.report, "changes", "{'gpu': 1, 'change': 'worse', 'verdict': 'fail'}");
	ck_assert_uint_eq(
		count_rows(run.report, "changes", "{'change': 'same', 'verdict': 'pass'}"), 2);
	ck_assert_uint_eq(count_rows(run.report, "compare", "{'verdict': 'pass'}"), 4);
	assert_contains(notes_of(run.report), "from 1.0 to ");
	assert_contains(notes_of(run.report), "2 within the noise or too small to matter");
	assert_contains(notes_of(run.report), "1 host fails: n0.");
}
END_TEST

START_TEST(a_vanished_gpu_is_unknown)
{
	make_fleet("gpus=3", COPY, 1);
	make_fleet(FOUR, COPY, 1);
	make_earlier(1);
	assert_status(compare(""), 3);
}
END_TEST

/* Seven runs that each lose 1.5% end a tenth down. */
START_TEST(a_slow_decline_is_held_to_the_best_earlier_run)
{
	make_fleet("", COPY, 8);
	for (size_t i = 0; i < 8; i++) {
		put_text(get(host(i), "host"), "name", "n0");
		put_textf(host(i), "started", "2020-01-0%zuT00:00:00Z", i + 1);
		scale(i, EVERY_GPU, pow(0.985, (double)i));
	}

	struct result run = compare("--json");

	assert_status(run, 1);
	assert_contains(notes_of(run.report), "below its best earlier run");
}
END_TEST

static const char *const slow_ones[][3] = {
	{ "compute_speed=0.93", "like-compute", "fail" },
	{ "speed=0.945", "like-memory", "fail" },
	{ "pinned_gbps=48", "like-link", "warn" },
	{ "sm_mhz=1600", "like-clock", "warn" },
};

START_TEST(a_gpu_gets_one_verdict_among_its_siblings_and_among_other_nodes)
{
	autofree char *node = xasprintf(SMALL_GPU "gpus=3;2:%s", slow_ones[_i][0]);
	autofree char *alone = xasprintf(SMALL_GPU "%s", slow_ones[_i][0]);
	const json_t *report = shell(node, "gpusol check --json").report;

	assert_text(item_of(report, 2, slow_ones[_i][1]), "verdict", slow_ones[_i][2]);
	make_fleet(SMALL_GPU, "gpusol check --json", 2);
	make_fleet(alone, "gpusol check --json || true", 1);
	report = compare("--json").report;
	assert_text(the_row(report, "findings", "{'host': 'n2'}"), "verdict", slow_ones[_i][2]);
	ck_assert_uint_eq(count_rows(report, "hosts", "{'verdict': 'pass'}"), 2);
}
END_TEST

START_TEST(what_all_gpus_of_a_node_share_is_the_nodes)
{
	make_fleet(SMALL_GPU "gpus=3;power_limit=500e3;0:ecc=0", "gpusol check --quick --json", 1);

	struct result run = compare("--json");

	the_row(run.report, "compare", "{'metric': 'power-limit', 'gpu': null, 'scope': 'node'}");
	ck_assert_uint_eq(count_rows(run.report, "compare", "{'metric': 'power-limit'}"), 1);
	the_row(run.report, "compare", "{'metric': 'ecc-mode', 'gpu': 0}");
	assert_contains(notes_of(run.report), "warn (power-limit) on n0 What");
}
END_TEST

START_TEST(a_quick_check_is_not_shown_as_a_full_one)
{
	make_fleet(SMALL_GPU, "gpusol check --json", 1);
	make_fleet(SMALL_GPU, "gpusol check --quick --json", 1);

	struct result run = compare("--json -o page.html");

	assert_status(run, 0);
	the_row(run.report, "hosts", "{'host': 'n0', 'tested': 'full', 'partial': false}");
	the_row(run.report, "cards", "{'host': 'n1', 'tested': 'quick', 'partial': true}");
	assert_contains(notes_of(run.report), "1 host passes, but only a quick check: n1.");
	assert_contains(shell("", "cat page.html").out, "<td class=\"soft right\" title=");
}
END_TEST

START_TEST(of_many_silent_hosts_the_tables_list_some_and_the_verdict_all)
{
	make_fleet("", COPY, 2);
	write_file("hosts", "n[0-29999]");

	struct result run = compare("--expect-hosts hosts --json");

	assert_status(run, 3);
	assert_contains(notes_of(run.report), "29998 hosts are unknown: n[2-29999].");
	ck_assert_uint_eq(count_rows(run.report, "hosts", "{}"), 10002);
	ck_assert_str_eq(compare("--expect-hosts hosts --bad-hosts=unknown").out, "n[2-29999]\n");
}
END_TEST

START_TEST(an_earlier_report_does_not_vouch_for_a_gpu_that_ran_nothing)
{
	make_fleet(FOUR, COPY, 2);
	make_earlier(1);
	put_text(json_array_get(report_rows(host(0), "copy"), 2), "status", "skipped");
	assert_status(compare(""), 3);
}
END_TEST

START_TEST(a_broken_file_spoils_the_status_and_nothing_else)
{
	make_fleet("", COPY, 3);
	shell("", "mkdir d; head -c 999 $SOURCE/tests/data/format-1.json >d/cut.json; touch d/log");

	struct result run = compare("d --json");

	assert_status(run, 2);
	assert_contains(run.err, "d/cut.json:46: not a whole JSON report");
	assert_contains(run.err, "passing over 1 of its entries");
	assert_text(run.report, "verdict", "unknown");
	ck_assert_uint_eq(count_rows(run.report, "hosts", "{'verdict': 'pass'}"), 3);
	scale(0, EVERY_GPU, 0.5);
	assert_status(compare("d"), 1);
}
END_TEST

START_TEST(a_saved_comparison_renders_the_same_and_is_not_a_host)
{
	make_fleet(FOUR, COPY, 3);
	assert_status(compare("-o r.json >live && gpusol report r.json | cmp - live"), 0);
	assert_status(compare("r.json"), 0);
}
END_TEST

START_TEST(the_terminal_stays_short_however_much_is_wrong)
{
	make_fleet(FOUR, COPY, 300);
	for (size_t i = 0; i < 300; i++) {
		scale(i, (int)(i % 4), 0.7);
		put_flag(host(i), "complete", i % 2);
	}

	struct result run = compare("| tee all | wc -l; cat all");

	ck_assert_int_lt(strtol(run.out, NULL, 10), 60);
	assert_contains(run.out, "280 more outliers");
	assert_contains(run.out, "300 hosts fail: n[0-299]");
}
END_TEST

START_TEST(a_slow_peer_takes_the_blame_for_its_pairs)
{
	make_fleet(FOUR ";nvlinks=18", PEER, 3);
	scale(1, 2, 0.5);
	json_each(row, report_rows(host(2), "peer"))
		if (get_number(row, "gpu") == 0 && get_number(row, "peer") == 3)
			put_number(row, "payload_gbps", 100);

	struct result run = compare("--json");

	the_row(run.report, "findings", "{'host': 'n1', 'gpu': 2, 'verdict': 'fail'}");
	the_row(run.report, "findings", "{'host': 'n2', 'gpu': 0, 'verdict': 'fail'}");
	ck_assert_uint_eq(count_rows(run.report, "findings", "{}"), 2);
	ck_assert(count_rows(run.report, "compare", "{'cause': 'its slowest pair is with GPU 3'}"));
}
END_TEST

START_TEST(hosts_without_nvlink_do_not_vouch_for_each_other)
{
	make_fleet(FOUR ";peer_access=0", PEER, 2);
	make_fleet(FOUR, PEER, 3);
	ck_assert_str_eq(compare("--bad-hosts").out, "n[0-1]\n");
	make_earlier(2);
	ck_assert(count_rows(compare("--json").report, "changes", "{'change': 'worse'}"));
}
END_TEST

/* Only GPUs 0 and 1 have a bridge, so their slowest pairs are the same with and without it. */
START_TEST(a_lost_bridge_does_not_hide_among_slower_pairs)
{
	make_fleet(FOUR, PEER, 3);
	for (size_t i = 0; i < 3; i++) {
		json_each(row, report_rows(host(i), "peer")) {
			if (i && get_number(row, "gpu") + get_number(row, "peer") == 1)
				continue;
			put_text(row, "route", "pcie");
			put_number(row, "payload_gbps", 50);
		}
	}
	ck_assert_str_eq(compare("--bad-hosts").out, "n0\n");
	ck_assert(
		!count_rows(compare("--json").report, "compare", "{'gpu': 2, 'verdict': 'fail'}"));
}
END_TEST

static const struct {
	const char *earlier;
	const char *later;
	const char *option;
	int status;
} rechecks[] = {
	{ "stuck=2", "stuck=2", "--quick", 1 },
	{ "stuck=2", "processes=1", "", 1 },
	{ "stuck=2", "", "", 1 },
	{ "slow=2", "", "--quick", 1 },
	{ "slow=2", "", "", 0 },
	{ "speed=0.6", "", "--quick", 0 },
	{ "slow=2", "slow=2", "--limit region=off", 1 },
	{ WRONG_PAIR, WRONG_PAIR, "--gpu 1", 1 },
	{ WRONG_PAIR, WRONG_PAIR, "--gpu 0,1", 1 },
	{ WRONG_PAIR, "gpus=3", "", 1 },
	{ "gpus=3;1:peer_gbps.2=90", "gpus=3", "--gpu 0,1", 1 },
	{ "gpus=3;1:peer_gbps.2=90", "gpus=3", "", 0 },
};

START_TEST(a_check_clears_only_what_it_tested)
{
	autofree char *later = xasprintf("gpusol check %s --json || true", rechecks[_i].option);

	make_fleet(rechecks[_i].later, later, 1);
	make_fleet(rechecks[_i].earlier, "gpusol check --json || true", 1);
	make_earlier(1);
	assert_status(compare(""), rechecks[_i].status);
}
END_TEST

START_TEST(fewer_sms_under_the_same_name_are_a_warning)
{
	make_fleet(FOUR, COPY, _i ? 2 : 3);
	json_each(gpu, get(host(0), "gpus"))
		put_number(gpu, "sm_count", 1);
	if (_i)
		make_earlier(1);
	ck_assert_str_eq(compare("--bad-hosts=warn").out, "n0\n");
	assert_contains(notes_of(compare("--json").report), "it has 1 SMs");
}
END_TEST

START_TEST(each_finding_has_labels_of_its_own)
{
	make_fleet(FOUR, COPY, 3);
	make_earlier(1);
	scale(0, 1, 0.5);
	scale(0, 2, 0.5);

	struct result run = compare("--format prometheus");

	assert_contains(run.out, "scope=\"change\"");
	ck_assert_ptr_null(strstr(run.out, "duplicate"));
}
END_TEST

START_TEST(regions_are_compared_by_their_median_and_their_size)
{
	make_fleet("", "gpusol memory --size 512K --json", 3);
	make_fleet("", "gpusol memory --size 1M --json", 1);
	put_number(json_array_get(report_rows(host(0), "memory"), 1), "traffic_gbps", 1);
	scale(1, EVERY_GPU, 0.9);
	ck_assert_str_eq(compare("--bad-hosts --limit region=off").out, "n1\n");
	ck_assert_str_eq(compare("--bad-hosts").out, "n[0-1]\n");
	ck_assert_str_eq(compare("--bad-hosts=unknown").out, "n3\n");
}
END_TEST

START_TEST(a_longer_latency_is_the_worse_one)
{
	make_fleet("", "gpusol host -m driver --json", 3);
	put_number(json_array_get(report_rows(host(0), "host_latency"), 0), "latency_ns", 1);
	put_number(json_array_get(report_rows(host(1), "host_latency"), 0), "latency_ns", 9999);
	ck_assert_str_eq(compare("--bad-hosts").out, "n1\n");
}
END_TEST

/* Every host has the same fault, so that only check can see it. */
static const struct {
	const char *fake;
	const char *arguments;
	int status;
	const char *bad_hosts;
} checked[] = {
	{ FOUR, "", 0, "" },
	{ FOUR ";speed=0.6", "", 1, "n[0-2]\n" },
	{ FOUR ";speed=0.6", "--limit copy=off,read=off,write=off,upload=off,download=off", 0, "" },
	{ FOUR ";1:processes=1;1:speed=0.5", "", 3, "" },
	{ FOUR ";1:speed=0.94", "", 1, "" },
};

START_TEST(the_verdicts_of_check_carry_over_unless_a_slot_explains_them)
{
	autofree char *arguments = xasprintf("--bad-hosts %s", checked[_i].arguments);

	make_fleet(checked[_i].fake, "gpusol check --quick --json || true", 3);

	struct result run = compare(arguments);

	assert_status(run, checked[_i].status);
	ck_assert_str_eq(run.out, checked[_i].bad_hosts);
}
END_TEST

static const char *const mistakes[][2] = {
	{ "", "takes files or directories" },
	{ ".", "no file named *.json" },
	{ "missing", "No such file" },
	{ "--bad-hosts=pass r", "none of" },
	{ "--bad-hosts --json r", "--output saves" },
	{ "--limit copy=70 r", "check --from" },
	{ "--expect-hosts missing r", "No such file" },
};

START_TEST(a_mistake_is_named)
{
	struct result run = shell("", "gpusol compare %s", mistakes[_i][0]);

	assert_status(run, 2);
	assert_contains(run.err, mistakes[_i][1]);
}
END_TEST

START_TEST(a_report_that_is_read_twice_is_not_its_own_before)
{
	make_fleet("", COPY, 1);
	assert_status(compare("fleet"), 3);
	make_fleet("", COPY, 1);
	make_earlier(1);
	scale(0, EVERY_GPU, 0.5);
	assert_status(compare("fleet"), 1);
}
END_TEST

START_TEST(a_mig_slice_does_not_vouch_for_another_of_its_card)
{
	make_fleet("mig=1", COPY, 1);
	make_fleet("mig=1;speed=0.5", COPY, 1);
	make_earlier(1);
	assert_status(compare(""), 0);
	put_text(report_gpu(host(1), 0), "uuid", "MIG-other");
	ck_assert_str_eq(compare("--bad-hosts=warn").out, "n0\n");
}
END_TEST

START_TEST(an_ecc_error_in_a_memory_test_fails_its_host)
{
	make_fleet("", "gpusol memory --json", 2);
	make_fleet("then_at=nvmlDeviceGetPcieReplayCounter;then=ecc_errors=2",
		   "gpusol memory --json || true", 1);
	ck_assert_str_eq(compare("--bad-hosts").out, "n2\n");
}
END_TEST

START_TEST(wrong_data_between_peers_cannot_be_turned_off)
{
	make_fleet(WRONG_PAIR, "gpusol check --json || true", 1);
	assert_status(compare("--limit peer=off"), 1);
}
END_TEST

START_TEST(one_report_does_not_stand_for_two_expected_hosts)
{
	make_fleet("", COPY, 2);
	write_file("hosts", "n0.east N0.east n0.west n1 n1.east");
	ck_assert_str_eq(compare("--expect-hosts hosts --bad-hosts=unknown").out, "n0.west\n");
}
END_TEST

static const struct {
	const char *fake;
	const char *arguments;
	int status;
} leftovers[] = {
	{ "utilization=90", "", 0 },
	{ "utilization=90;speed=0.5", "--strict", 3 },
	{ "utilization=90;speed=0.5", "--limit busy=off", 1 },
	{ "utilization=90;held_mib=100", "", 3 },
	{ "utilization=90;held_mib=-1", "", 3 },
	{ "utilization=90;processes=-1", "", 3 },
};

START_TEST(the_load_of_a_run_that_has_ended_is_not_another_process)
{
	make_fleet(leftovers[_i].fake, COPY, 1);
	make_fleet("", COPY, 1);
	make_earlier(1);
	assert_status(compare(leftovers[_i].arguments), leftovers[_i].status);
}
END_TEST

START_TEST(a_run_that_may_have_been_disturbed_hides_no_fall)
{
	make_fleet("speed=0.5", COPY, 1);
	make_fleet("", COPY, 1);
	make_fleet("utilization=90;speed=0.5", COPY, 1);
	make_earlier(1);
	make_earlier(2);
	assert_status(compare(""), 1);
}
END_TEST

const struct test tests[] = {
	TEST(a_healthy_fleet_passes),
	TEST(a_gpu_a_node_and_a_slot_are_told_apart),
	TEST_ROUNDS(half_of_a_fleet_cannot_hide_by_being_slow_together, 2),
	TEST(a_wide_spread_is_no_outlier),
	TEST(unlike_gpus_form_groups_of_their_own),
	TEST(the_best_kernel_is_like_the_best_kernel_whichever_won),
	TEST_ROUNDS(the_better_of_two_tries_counts, 2),
	TEST_EACH(a_host_that_was_not_compared_never_passes, odd_hosts),
	TEST(one_gpu_alone_is_not_a_pass),
	TEST(hosts_that_sent_nothing_are_named),
	TEST_EACH(a_name_cannot_drain_other_hosts, dangerous_names),
	TEST(differences_within_a_group_are_shown),
	TEST(two_reports_of_a_host_are_a_before_and_after),
	TEST(a_vanished_gpu_is_unknown),
	TEST(a_slow_decline_is_held_to_the_best_earlier_run),
	TEST_EACH(a_gpu_gets_one_verdict_among_its_siblings_and_among_other_nodes, slow_ones),
	TEST(what_all_gpus_of_a_node_share_is_the_nodes),
	TEST(a_quick_check_is_not_shown_as_a_full_one),
	TEST(of_many_silent_hosts_the_tables_list_some_and_the_verdict_all),
	TEST(an_earlier_report_does_not_vouch_for_a_gpu_that_ran_nothing),
	TEST(a_broken_file_spoils_the_status_and_nothing_else),
	TEST(a_saved_comparison_renders_the_same_and_is_not_a_host),
	TEST(the_terminal_stays_short_however_much_is_wrong),
	TEST(a_slow_peer_takes_the_blame_for_its_pairs),
	TEST(hosts_without_nvlink_do_not_vouch_for_each_other),
	TEST(a_lost_bridge_does_not_hide_among_slower_pairs),
	TEST_EACH(a_check_clears_only_what_it_tested, rechecks),
	TEST_ROUNDS(fewer_sms_under_the_same_name_are_a_warning, 2),
	TEST(each_finding_has_labels_of_its_own),
	TEST(regions_are_compared_by_their_median_and_their_size),
	TEST(a_longer_latency_is_the_worse_one),
	TEST_EACH(the_verdicts_of_check_carry_over_unless_a_slot_explains_them, checked),
	TEST_EACH(a_mistake_is_named, mistakes),
	TEST(a_report_that_is_read_twice_is_not_its_own_before),
	TEST(a_mig_slice_does_not_vouch_for_another_of_its_card),
	TEST(an_ecc_error_in_a_memory_test_fails_its_host),
	TEST(wrong_data_between_peers_cannot_be_turned_off),
	TEST(one_report_does_not_stand_for_two_expected_hosts),
	TEST_EACH(the_load_of_a_run_that_has_ended_is_not_another_process, leftovers),
	TEST(a_run_that_may_have_been_disturbed_hides_no_fall),
	{ 0 },
};
