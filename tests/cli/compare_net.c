/* gpusol compare on made-up reports of gpusol net. Each node has two GPUs, and GPU 0 is sound. */
#include "experiments/sweep/net.h"
#include "support/fleet.h"
#include "support/harness.h"

/*
 * "ab=12" is what a measured with b on GPU 1; the other direction is healthy unless it is given
 * too. Instead of a rate, "x" is wrong data, "t" a timeout, and "-" that they never met.
 */
static const struct {
	const char *sessions;
	const char *silent;   /* hosts that send no report */
	const char *verdicts; /* of a, b and so on, by their first letters */
	const char *words;
} fleets[] = {
	{ "ab=48 cd=47 ac=46 bd=48", "", "pppp", "" },
	{ "ab=12 cd=48 ac=12 bd=48", "", "fppp",
	  "fail (net port mlx5_1:1) on a, GPU 1 What: with b port" },
	{ "ba=12 cd=48 ca=12 bd=48", "", "fppp",
	  "it gets 12 GB/s by rc_mlx5; it does well with no partner" },
	{ "ab=40 cd=48 ac=40 bd=48", "", "wppp", "" },
	{ "ab=12 ac=12 bc=48", "", "fpp", "" },
	{ "ab=12 cd=48", "", "uupp", "another partner would tell" },
	{ "ab=12", "", "uu", "another partner would tell" },
	{ "ab=12 cd=48 ac=48 bd=48", "", "wwpp", "the switches and cables between them" },
	{ "ab=12 bc=12 cd=48 de=48 ef=48 fa=12", "", "ffpppp", "" },
	{ "ab=12 bc=12 cd=12 de=48 ef=48 fa=12", "", "fufppp", "test this one with another" },
	{ "ba=x cd=48 ca=x bd=48", "", "fppp", "wrong data arrived" },
	{ "ab=x cd=48 ac=48 bd=48", "", "ffpp", "wrong data arrived" },
	{ "ba=t cd=48 ca=t bd=48", "", "fppp", "could not be measured" },
	{ "ab=t cd=48 ac=48 bd=48", "", "uupp", "" },
	{ "ba=- cd=48 ca=- bd=48", "a", "uppp", "" },
	{ "ab=48 cd=48 ca=t bd=48", "a", "uppp", "" },
	{ "ab=48 cd=48", "", "ppppu", "no report has a measurement with this node" },
};

static json_t *change;

static void add_row(json_t *report, char peer, int gpu, const char *outcome)
{
	json_auto_t *row = json_deep_copy(parse_json(
		"{'path': 'net', 'memory': 'gpu', 'threads': 1, 'batch': 16, 'bytes': 4194304, "
		"'method': 'put', 'transport': 'rc_mlx5', 'reason': 'why'}"));

	put_number(row, "gpu", gpu);
	put_textf(row, "nic", "mlx5_%d:1", gpu);
	put_textf(row, "peer_host", "%c", peer);
	put_flag(row, "connected", *outcome != '-');
	put_number(row, "peer_gpu", *outcome == '-' ? NAN : (double)gpu);
	put_text(row, "peer_nic", *outcome == '-' ? NULL : get_text(row, "nic"));
	put_number(row, "payload_gbps", strtod(outcome, NULL));
	put_text(row, "status",
		 *outcome == 'x'          ? "corrupt"
		 : strchr("t-", *outcome) ? "timeout"
					  : "ok");
	json_object_update(row, change);
	table_append(report_table(report, &net_table), row);
}

static void save(const json_t *model, char host, const char *sessions, const char *day)
{
	json_auto_t *report = report_as_host(model, (char[]){ host, '\0' });
	autofree char *path = xasprintf("%c-%s.json", host, day);

	put_text(report, "subcommand", "net");
	put_textf(report, "started", "2020-01-%sT00:00:00Z", day);
	for (const char *at = sessions; (at = strchr(at, '=')); at++) {
		bool calls = at[-2] == host;
		char peer = at[calls ? -1 : -2];

		if (!calls && at[-1] != host)
			continue;
		add_row(report, peer, 0, at[1] == '-' ? "-" : "48");
		add_row(report, peer, 1, calls || at[1] == '-' ? at + 1 : "48");
	}
	ck_assert_int_eq(json_dump_file(report, path, 0), 0);
}

static const json_t *two_gpus(void)
{
	return shell("gpus=2", "gpusol info --json").report;
}

START_TEST(each_host_gets_the_verdict_of_its_pairs)
{
	const json_t *model = two_gpus();
	char verdicts[8] = "";

	for (size_t i = 0; i < strlen(fleets[_i].verdicts); i++)
		if (!strchr(fleets[_i].silent, 'a' + (int)i))
			save(model, (char)('a' + i), fleets[_i].sessions, "01");

	struct result run = shell(NULL, "gpusol compare --json *.json");

	json_each(row, report_rows(run.report, "hosts"))
		verdicts[*get_text(row, "host") - 'a'] = *get_text(row, "verdict");
	ck_assert_msg(!strcmp(verdicts, fleets[_i].verdicts), "%s: %s", verdicts,
		      notes_of(run.report));
	assert_contains(notes_of(run.report), fleets[_i].words);
	assert_status(run, strchr(verdicts, 'f') ? 1 : strchr(verdicts, 'u') ? 3 : 0);
}
END_TEST

static const struct {
	const char *change; /* of every row */
	const char *verdict;
	const char *words;
} everywhere[] = {
	{ "{'ceiling_gbps': 50}", "pass", "" },
	{ "{'ceiling_gbps': 50, 'payload_gbps': 30}", "warn", "60% of the port's rate" },
	{ "{'ceiling_gbps': 50, 'payload_gbps': 12}", "fail", "look at what all nodes share" },
	{ "{'staged': true}", "fail", "nvidia_peermem" },
	{ "{'transport': 'tcp'}", "fail", "went by TCP" },
};

START_TEST(a_fleet_that_is_slow_everywhere_does_not_pass_and_is_not_drained)
{
	const json_t *model = two_gpus();

	change = parse_json(everywhere[_i].change);
	for (const char *host = "abcd"; *host; host++)
		save(model, *host, "ab=48 cd=48 ac=48 bd=48", "01");

	struct result run = shell(NULL, "gpusol compare --json *.json");

	assert_text(run.report, "verdict", everywhere[_i].verdict);
	assert_contains(notes_of(run.report), everywhere[_i].words);
	ck_assert_uint_eq(count_rows(run.report, "hosts", "{'verdict': 'fail'}"), 0);
}
END_TEST

START_TEST(wrong_data_outlasts_a_good_run)
{
	const json_t *model = two_gpus();

	for (const char *host = "abcd"; *host; host++) {
		save(model, *host, "ba=x cd=48 ca=x bd=48", "01");
		save(model, *host, "ab=48 cd=48 ac=48 bd=48", "02");
	}
	ck_assert_str_eq(shell(NULL, "gpusol compare --bad-hosts *.json").out, "a\n");
	write_file("cleared", "1650000000002 2020-01-01");
	assert_status(shell(NULL, "gpusol compare --cleared cleared *.json"), 0);
}
END_TEST

START_TEST(the_newest_run_of_a_pair_counts)
{
	const json_t *model = two_gpus();

	for (const char *host = "abcd"; *host; host++) {
		save(model, *host, "ab=12 cd=48 ac=t bd=-", _i ? "01" : "03");
		save(model, *host, "ab=48 cd=48 ac=48 bd=48", "02");
	}

	struct result run = shell(NULL, "gpusol compare --json *.json");

	ck_assert_msg(has_text(run.report, "verdict", "pass") == _i, "%s", notes_of(run.report));
}
END_TEST

const struct test tests[] = {
	TEST_EACH(each_host_gets_the_verdict_of_its_pairs, fleets),
	TEST_EACH(a_fleet_that_is_slow_everywhere_does_not_pass_and_is_not_drained, everywhere),
	TEST(wrong_data_outlasts_a_good_run),
	TEST_ROUNDS(the_newest_run_of_a_pair_counts, 2),
	{ 0 },
};
