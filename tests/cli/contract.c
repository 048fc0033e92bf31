/* --spec: a contract, held against one node, against saved reports and against a fleet. */
#include "support/verdicts.h"

#define CHECK "gpusol check --json --spec c"

static const struct {
	const char *contract;
	const char *fake;
	const char *options;
	const char *verdict;
	const char *found;
} lines[] = {
	{ "gpus = 2", "gpus=2", "--quick", "pass", "2" },
	{ "gpus = 4", "gpus=2", "--quick --expect-gpus 2", "fail", "2" },
	{ "gpus = 1", "gpus=2", "--quick", "warn", "1 are expected" },
	{ "model = h200", "", "--quick", "pass", "NVIDIA H200" },
	{ "model = *H100*", "", "--quick", "fail", "NVIDIA H200" },
	{ "driver = 580.*", "", "--quick", "pass", "580." },
	{ "driver = 570.*", "", "--quick", "fail", "580." },
	{ "vbios = 96.*", "nvml=0", "--quick", "unknown", "not measured" },
	{ "nics = 8", "", "--quick", "fail", "0" },
	{ "nic-rate = 400G", "", "--quick", "unknown", "not measured" },
	{ "burn-in = 0.3", "", "", "pass", "0.3 s" },
	{ "burn-in = 10m", "", "--quick", "unknown", "not measured" },
	{ "limit.copy = 85", "", "--quick", "pass", "90%" },
	{ "limit.copy = 95%", "", "--quick --limit copy=off", "fail", "90%" },
	{ "limit.copy = 0.5 GB/s", "", "--quick", "pass", "GB/s" },
	{ "limit.copy = 4.8 TB/s", "", "--quick", "fail", "GB/s" },
	{ "limit.upload = 60GB/s", "", "--quick", "fail", "54 GB/s" },
	{ "limit.compute = 800 TFLOPS", "", "", "pass", "TFLOP/s" },
	{ "limit.compute = 2 PFLOP/s", "", "", "fail", "TFLOP/s" },
	{ "limit.compute = 90", "", "--quick", "unknown", "not measured" },
	{ "limit.fp16 = 100", "", "", "unknown", "not measured" },
	{ "limit.burn-in = 1 TFLOP/s", "", "", "unknown", "not measured" },
	{ "limit.peer = 400 GB/s", "gpus=2", "", "fail", "370 GB/s" },
	{ "limit.peer = 300 GB/s", "", "", "unknown", "not measured" },
	{ "limit.net-rate = 80", "", "--quick", "unknown", "not measured" },
};

START_TEST(a_line_gets_its_verdict_and_so_does_the_node)
{
	autofree char *fake = xasprintf(SMALL_GPU "%s", lines[_i].fake);

	write_file("c", lines[_i].contract);

	struct result run = shell(fake, CHECK " %s", lines[_i].options);
	const json_t *row = the_row(run.report, "contract", "{}");

	assert_text(row, "verdict", lines[_i].verdict);
	assert_text(run.report, "verdict", lines[_i].verdict);
	assert_contains(get_text(row, "found"), lines[_i].found);
}
END_TEST

START_TEST(a_low_demand_leaves_our_own_floor_in_force)
{
	write_file("c", "limit.copy = 0.001 GB/s");

	struct result run = shell(SMALL_GPU "speed=0.5", CHECK " --quick");

	assert_status(run, 1);
	assert_text(the_row(run.report, "contract", "{}"), "verdict", "pass");
}
END_TEST

static const char *const spellings[] = {
	"printf 'gpus = 1\\nmodel = H200\\nlimit.pcie-width = x16\\n'",
	"printf '\\357\\273\\277GPUS=1\\r\\n\\r\\n\\tModel =\"H200\" # "
	"ours\\r\\nLimit.PCIe_Width=x16'",
	"printf 'gpus\\302\\240= 1\\r\\nmodel = H200\\r\\nlimit.pcie-width = x16' | iconv -f UTF-8 "
	"-t UTF-16",
};

START_TEST(a_file_reads_the_same_however_it_was_saved)
{
	struct result run =
		shell(SMALL_GPU, "%s | gpusol check --quick --json --spec -", spellings[_i]);

	assert_status(run, 0);
	ck_assert(json_equal(get(get(run.report, "criteria"), "contract"),
			     parse_json("['gpus = 1', 'model = H200', 'limit.pcie-width = x16']")));
}
END_TEST

static const struct {
	const char *contract, *message;
} mistakes[] = {
	{ "gpus = 8\n\nmodle = H200",
	  "c:3: a contract has no 'modle'; the nearest name is 'model'" },
	{ "limit.copy = 4,200 GB/s", "has an ambiguous comma" },
	{ "limit.copy = 4200", "from 0 to 100, or end in GB/s" },
	{ "limit.cpy = 80", "the nearest name is 'limit.copy'" },
	{ "upload = 80", "the nearest name is 'limit.upload'" },
	{ "nicrate = 400G", "the nearest name is 'nic-rate'" },
	{ "gpus: 8", "c:1: this is not NAME = VALUE" },
	{ "model =", "c:1: this is not NAME = VALUE" },
	{ "gpus = eight", "c:1: 'eight' is not a whole number" },
	{ "gpus = 8\nGPUs = 4", "c:2: line 1 has set that already" },
	{ "burn-in = 60d", "more than 30 days" },
	{ "nic-rate = 50 GB/s", "in Gb/s, not '50 GB/s'" },
	{ "limit.upload = 400 Gb/s", "not '400 Gb/s'" },
	{ "limit.copy = 4,000 GB/s", "c:1: the limit of copy" },
	{ "limit.data = off", "no limit that can be changed" },
	{ "# nothing", "demands nothing" },
};

START_TEST(a_mistake_is_named_before_any_work)
{
	write_file("c", mistakes[_i].contract);
	for (const char *const *command = KEYS(CHECK, "gpusol compare --spec c ."); *command;
	     command++) {
		struct result run = shell("", "%s", *command);

		assert_status(run, 2);
		assert_contains(run.err, mistakes[_i].message);
	}
}
END_TEST

START_TEST(a_saved_report_keeps_its_contract_until_it_gets_another)
{
	write_file("c", "model = H100");
	write_file("d", "burn-in = 1h");
	assert_status(shell(SMALL_GPU, CHECK " --quick -o r.json"), 1);
	assert_status(shell("", "gpusol check --from r.json"), 1);
	assert_status(shell("", "gpusol compare r.json"), 1);
	assert_status(shell("", "gpusol check --from r.json --spec d"), 3);
	assert_status(shell("", "gpusol check --from r.json --spec d -o d"), 2);
	assert_contains(shell("", "gpusol report r.json").out, "--spec 'c'");
}
END_TEST

START_TEST(any_run_of_a_card_can_meet_a_demand)
{
	write_file("c", "burn-in = 0.3\ngpus = 1");
	write_file("hosts", "n[1-3]");
	shell(SMALL_GPU, "mkdir r; gpusol check --duration 0.3 --host-name n1 -o r/a.json; "
			 "gpusol check --quick --host-name n1 -o r/b.json");
	assert_status(shell("", "gpusol compare --spec c r"), 0);
	shell(SMALL_GPU, "gpusol check --duration 0.1 --host-name n2 -o r/c.json");

	struct result run = shell("", "gpusol compare --json --spec c --expect-hosts hosts r");

	assert_status(run, 3);
	the_row(run.report, "contract",
		"{'term': 'burn-in', 'verdict': 'unknown', 'hostlist': 'n[2-3]'}");
	the_row(run.report, "contract", "{'term': 'gpus', 'hostlist': 'n3'}");
}
END_TEST

START_TEST(the_contract_in_contrib_can_be_read)
{
	shell(SMALL_GPU, "gpusol check --quick -o r.json");

	struct result run =
		shell("", "gpusol check --json --from r.json --spec $SOURCE/contrib/hgx-h200.spec");

	the_row(run.report, "contract", "{'term': 'gpus', 'verdict': 'fail'}");
	the_row(run.report, "contract", "{'term': 'model', 'verdict': 'pass'}");
}
END_TEST

START_TEST(the_page_leads_from_each_tile_to_its_host_and_lists_what_goes_back)
{
	shell(SMALL_GPU "gpus=2;1:ecc_errors=3",
	      "mkdir r; gpusol check --quick --json --host-name '=n<1' | "
	      "sed 's/\"started\": .*/\"started\": \"2020-01-06T08:00:00Z\",/' >r/a.json; "
	      "gpusol check --quick --host-name '=n<1' -o r/b.json");
	shell(SMALL_GPU "gpus=2", "gpusol check --quick --host-name n2 --expect-gpus 4 -o r/c.json;"
				  "gpusol check --quick --host-name n3 -o r/d.json");
	assert_status(shell("", "gpusol compare r -o f.html --returns back.csv"), 1);

	const char *list = shell("", "cat back.csv").out;
	const char *page = shell("", "cat f.html").out;
	const char *card = strstr(page, "<h2>=n&#60;1");

	assert_contains(list, "\nreturns,card,'=n<1,1,1650000000002,\"PCI 0000:a1:00.0, module 2\","
			      "2020-01-06T08:00:00Z,bad memory,");
	assert_contains(list, "\nreturns,node,n2,");
	assert_lacks(list, "n3");
	assert_contains(page, "<a href=\"#h2\">pass</a>");
	assert_lacks(page, "=n<1");
	ck_assert(strstr(page, "class=\"tiles") < strstr(page, "To send back"));
	ck_assert(strstr(page, "To send back") < strstr(page, "<h2>Findings"));
	ck_assert(strstr(card, "Take the GPU out of service"));
	ck_assert(strstr(card, "Take the GPU out of service") < strstr(card, "</div>"));
	assert_contains(strstr(page, "id=\"h2\""), "a quick check leaves it out");
}
END_TEST

const struct test tests[] = {
	TEST_EACH(a_line_gets_its_verdict_and_so_does_the_node, lines),
	TEST(a_low_demand_leaves_our_own_floor_in_force),
	TEST_EACH(a_file_reads_the_same_however_it_was_saved, spellings),
	TEST_EACH(a_mistake_is_named_before_any_work, mistakes),
	TEST(a_saved_report_keeps_its_contract_until_it_gets_another),
	TEST(any_run_of_a_card_can_meet_a_demand),
	TEST(the_contract_in_contrib_can_be_read),
	TEST(the_page_leads_from_each_tile_to_its_host_and_lists_what_goes_back),
	{ 0 },
};
