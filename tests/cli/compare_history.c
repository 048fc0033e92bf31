/* gpusol compare on several checks of a host: which faults stand, and on whom. */
#include "support/fleet.h"
#include "support/verdicts.h"

#define BAD "gpus=2;1:ecc_errors=3"
#define SICK "gpus=2;1:remap_failed=1"
#define GOOD "gpus=2"
#define MONDAY "2020-01-06T08:00:00Z"
#define TUESDAY "2020-01-07T08:00:00Z"

struct check {
	const char *fake;
	const char *options; /* of a quick check, or a whole command */
	const char *host;
	const char *started;
};

static const struct {
	struct check checks[3];
	int status;
	const char *bad_hosts;
	const char *words;
} histories[] = {
	{ { { SICK, "", "n1", MONDAY }, { GOOD, "", "n1", TUESDAY } }, 0, "", "1 host passes" },
	{ { { SICK, "", "n1", MONDAY }, { GOOD, "", "n1", MONDAY } }, 1, "n1\n", "remap" },
	{ { { SICK, "", "n1", MONDAY }, { SICK, "--limit row-remap=off", "n1", TUESDAY } },
	  1,
	  "n1\n",
	  "remap" },
	{ { { SICK, "", "n1", MONDAY }, { GOOD, "--gpu 0", "n1", TUESDAY } }, 1, "n1\n", "remap" },
	/* These come and go. */
	{ { { BAD, "", "n1", MONDAY }, { GOOD, "check", "n1", TUESDAY } }, 1, "n1\n", "--cleared" },
	{ { { "wrong_sm=7", "check", "n1", MONDAY }, { "", "check", "n1", TUESDAY } },
	  1,
	  "n1\n",
	  "SM 7" },
	{ { { "xid=79", "", "n1", MONDAY }, { "", "check", "n1", TUESDAY } }, 1, "n1\n", "Xid 79" },
	{ { { "xid=63", "", "n1", MONDAY }, { "", "", "n1", TUESDAY } }, 0, "", "1 host passes" },
	{ { { GOOD, "", "n1", MONDAY }, { BAD, "", "n1", TUESDAY } }, 1, "n1\n", "ECC" },
	{ { { BAD, "", "n1", MONDAY }, { GOOD, "", "n1", MONDAY } }, 1, "n1\n", "ECC" },
	{ { { BAD, "", "n1", MONDAY }, { GOOD, "", "n1", "2999-01-01T00:00:00Z" } },
	  1,
	  "n1\n",
	  "future" },
	{ { { BAD, "", "n1", MONDAY }, { BAD, "--limit ecc=off", "n1", TUESDAY } },
	  1,
	  "n1\n",
	  "ECC" },
	{ { { BAD, "", "n1", MONDAY }, { GOOD, "--gpu 0", "n1", TUESDAY } }, 1, "n1\n", "ECC" },
	{ { { GOOD, "--expect-gpus 4", "n1", MONDAY }, { GOOD, "", "n1", TUESDAY } },
	  1,
	  "n1\n",
	  "shows 2" },
	/* A weaker test clears nothing. */
	{ { { BAD, "", "n1", MONDAY }, { GOOD ";1:ecc=0", "", "n1", TUESDAY } },
	  1,
	  "n1\n",
	  "in an earlier run, 3 uncorrectable" },
	{ { { GOOD ";1:speed=0.5", "check", "n1", MONDAY }, { GOOD, "", "n1", TUESDAY } },
	  1,
	  "n1\n",
	  "in an earlier run, 'memory" },
	{ { { BAD, "", "n1", MONDAY }, { BAD, "--limit ecc=100", "n1", TUESDAY } },
	  1,
	  "n1\n",
	  "ECC" },
	{ { { "gpus=3;2:nvlinks=9", "", "n1", MONDAY },
	    { "gpus=3;2:nvlinks=9", "--gpu 2", "n1", TUESDAY } },
	  1,
	  "n1\n",
	  "NVLinks" },
	{ { { "gpus=3;2:nvlinks=9", "", "n1", MONDAY }, { "gpus=3", "--gpu 2", "n1", TUESDAY } },
	  0,
	  "",
	  "" },
	{ { { "gpus=3;speed=0.94;2:speed=1", "--limit copy=off,read=off", "n1", MONDAY },
	    { "gpus=3;speed=0.94", "--gpu 0,1", "n1", TUESDAY } },
	  1,
	  "n1\n",
	  "below" },
	{ { { "stuck=5", "memory", "n1", MONDAY }, { "used=400000", "memory", "n1", TUESDAY } },
	  1,
	  "n1\n",
	  "wrong" },
	{ { { "remap_failed=1", "memory", "n1", MONDAY }, { "", "check", "n1", TUESDAY } },
	  0,
	  "",
	  "" },
	{ { { "gpus=2;1:peer_ruin.0=*", "check", "n1", MONDAY }, { GOOD, "", "n1", TUESDAY } },
	  3,
	  "",
	  "" },
	{ { { "gpus=2;processes=1", "check", "n1", MONDAY }, { GOOD, "", "n1", TUESDAY } },
	  0,
	  "",
	  "" },
	{ { { "fail=cuInit;error=802", "", "n1", MONDAY }, { GOOD, "--gpu 0", "n1", TUESDAY } },
	  3,
	  "",
	  "" },
	{ { { "fail=cuInit;error=802", "--expect-gpus 2", "n1", MONDAY },
	    { GOOD, "", "n1", TUESDAY } },
	  0,
	  "",
	  "" },
	/* What its own run excuses does not drain a host, and what that could not know does. */
	{ { { GOOD, "", "n1", MONDAY },
	    { GOOD ";uuid=1", "", "n2", MONDAY },
	    { GOOD ";uuid=2;0:processes=1;1:pinned_gbps=39", "", "n3", MONDAY } },
	  3,
	  "",
	  "" },
	{ { { GOOD, "", "n1", MONDAY },
	    { GOOD ";uuid=1", "", "n2", MONDAY },
	    { GOOD ";uuid=2;pcie_generation=4;pcie_max_generation=4", "--limit pcie-speed=Gen4",
	      "n3", MONDAY } },
	  0,
	  "",
	  "" },
	{ { { GOOD, "", "n1", MONDAY },
	    { GOOD ";uuid=1", "", "n2", MONDAY },
	    { GOOD ";uuid=2;nvlinks=9", "", "n3", MONDAY } },
	  1,
	  "n3\n",
	  "NVLinks" },
	{ { { GOOD, "", "n1", MONDAY },
	    { GOOD ";uuid=1", "", "n2", MONDAY },
	    { GOOD ";uuid=2;power_limit=600000", "", "n3", MONDAY } },
	  0,
	  "",
	  "its power limit is 600 W" },
	/* One machine under two names, and two machines under one. */
	{ { { SICK, "", "n1", MONDAY }, { GOOD, "", "N1.cluster", TUESDAY } }, 0, "", "in 1 host" },
	{ { { BAD, "", "n1.east", MONDAY }, { GOOD, "", "n1.west", TUESDAY } },
	  1,
	  "n1\n",
	  "in 2 hosts" },
	{ { { BAD, "", "n1", MONDAY }, { GOOD ";uuid=1", "", "n1", TUESDAY } },
	  1,
	  "n1\n",
	  "share a name" },
	{ { { "ecc_errors=3", "", "n1", MONDAY }, { "uuid=1", "", "n1", "2020-01-06T08:00:20Z" } },
	  1,
	  "n1\n",
	  "share a name" },
	/* The card is replaced, taken out, or moved. */
	{ { { BAD, "", "n1", MONDAY }, { GOOD ";1:uuid=1", "", "n1", TUESDAY } },
	  0,
	  "",
	  "abababababab, which was GPU 1, is no longer there. It had failed" },
	{ { { "ecc_errors=3", "", "n1", MONDAY }, { "uuid=1", "", "n1", TUESDAY } },
	  0,
	  "",
	  "Either it was replaced" },
	{ { { BAD, "", "n1", MONDAY }, { "", "", "n1", TUESDAY } }, 3, "", "showed 2 before" },
	{ { { BAD, "", "n1", MONDAY },
	    { GOOD ";1:uuid=1", "", "n1", TUESDAY },
	    { GOOD ";0:uuid=2", "--limit ecc=off", "n2", TUESDAY } },
	  1,
	  "n2\n",
	  "ECC" },
};

START_TEST(a_fault_stands_until_its_card_is_tested_again)
{
	json_auto_t *reports = json_array();

	for (size_t i = 0; i < 3 && histories[_i].checks[i].fake; i++) {
		const struct check *check = &histories[_i].checks[i];
		autofree char *fake = xasprintf(SMALL_GPU "%s", check->fake);
		json_t *report = report_as_host(shell(fake, "gpusol %s%s --json",
						      *check->options > '-' ? "" : "check --quick ",
						      check->options)
							.report,
						check->host);

		put_text(report, "started", check->started);
		put_integer(report, "started_us", 0);
		json_array_append_new(reports, report);
	}
	ck_assert_int_eq(json_dump_file(reports, "reports", 0), 0);

	struct result run = shell("", "gpusol compare reports --json");

	assert_contains(notes_of(run.report), histories[_i].words);
	assert_status(run, histories[_i].status);
	ck_assert_str_eq(shell("", "gpusol compare reports --bad-hosts").out,
			 histories[_i].bad_hosts);
}
END_TEST

static const struct {
	const char *lines;
	const char *reports;
	int status;
	const char *words;
} clearings[] = {
	{ "1650000000002 2020-01-06", "bad good", 0, "1 host passes" },
	{ "\xef\xbb\xbf# RMA 7\r\n\r\n\"1650000000002\",2020-01-06\r\n", "bad good", 0, "" },
	{ "gpu-AB01abab-abab-abab-abab-abababababab\t2020-01-06 # reseated", "bad good", 0, "" },
	{ "1650000000002 2020-01-05", "bad good", 1, "ECC" },
	{ "1650000000001 2020-01-06", "bad good", 1, "ECC" },
	{ "1650000000002 2020-01-06", "bad", 3, "has not been tested since" },
	{ "\n1650000000002 06.01.2020", "bad good", 2, "cleared:2: this is not" },
	{ "1650000000002 2020-02-30", "bad good", 2, "cleared:1:" },
	{ "1650000000002", "bad good", 2, "a date such as" },
};

#define ON_DAY "gpusol check --quick --json | jq '.started = \"%s\"' >%s"

START_TEST(an_operator_clears_a_card_up_to_a_day)
{
	shell(SMALL_GPU BAD, ON_DAY, MONDAY, "bad");
	shell(SMALL_GPU GOOD, ON_DAY, TUESDAY, "good");
	write_file("cleared", clearings[_i].lines);

	struct result run =
		shell("", "gpusol compare --json --cleared cleared %s", clearings[_i].reports);

	assert_status(run, clearings[_i].status);
	assert_contains(run.report ? notes_of(run.report) : run.err, clearings[_i].words);
}
END_TEST

const struct test tests[] = {
	TEST_EACH(a_fault_stands_until_its_card_is_tested_again, histories),
	TEST_EACH(an_operator_clears_a_card_up_to_a_day, clearings),
	{ 0 },
};
