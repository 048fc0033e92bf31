/* The command line. */
#include "support/harness.h"

static const struct {
	const char *command;
	const char *cause;
} mistakes[] = {
	{ "gpusol cpoy", "no command 'cpoy'" },
	{ "gpusol help cpoy", "describes these: copy check" },
	{ "gpusol copy host", "copy takes only options" },
	{ "gpusol --host-name ' '", "--host-name is empty" },
	{ "gpusol --host-name '$(NODE_NAME)'", "not replaced" },
	{ "gpusol --host-name $(printf %0256d 0)", "limit of 255" },
	{ "gpusol --host-name ../n -o %h.json", "has a slash" },
	{ "gpusol --frobnicate", "unrecognized option" },
	{ "gpusol --json info", "the command comes before" },
	{ "gpusol -s 4Q", "--size: '4Q'" },
	{ "gpusol -s 1T", "two buffers of 1 TiB" },
	{ "gpusol --src-offset -1", "--src-offset" },
	{ "gpusol -g 1", "no such GPU" },
	{ "gpusol -g 0-3", "no such GPU" },
	{ "gpusol -g first", "not an index" },
	{ "FAKE=gpus=2 gpusol -g GPU-ab", "more than one" },
	{ "gpusol -m ptx:nothing", "no method 'ptx:nothing'" },
	{ "gpusol -m ptx:chase", "no method" },
	{ "gpusol -f xml", "none of: table json csv" },
	{ "gpusol --timeout 0", "above zero" },
	{ "gpusol --timeout nan", "above zero" },
	{ "gpusol --peak 4814,3", "--peak" },
	{ "gpusol --cpus 60000", "the allowed CPUs are" },
	{ "gpusol --cpus 0 --no-pin", "contradicts" },
	{ "gpusol --numa-node 999", "the allowed nodes" },
	{ "gpusol -o no/such/file", "No such file" },
	{ "gpusol -o .", "Is a directory" },
	{ "gpusol --ptx none.ptx", "cannot read none.ptx" },
	{ "gpusol --ptx /dev/zero", "not a regular file" },
	{ "gpusol --ptx $BUILD/gpusol", "not text in UTF-8" },
	{ "echo text >k.ptx; gpusol --ptx k.ptx", "no .entry" },
	{ "sed s/bytewise/tile4/ $SOURCE/tests/data/plain.ptx >k.ptx; gpusol --ptx k.ptx",
	  "is taken" },
	{ "sed s/bra/?/ $SOURCE/tests/data/plain.ptx >k.ptx; gpusol --ptx k.ptx", "Parsing error" },
	{ "gpusol occupancy -s 1K,2K", "one size" },
	{ "gpusol occupancy -m ptx:write16", "not a copy" },
	{ "gpusol occupancy -m ptx:resident", "ptx:resident is not a copy kernel" },
	{ "gpusol topo -i none.xml", "cannot read none.xml" },
	{ "echo '<a>' >a.xml; gpusol topo -i a.xml", "not a topology" },
	{ "gpusol report", "takes one file" },
	{ "gpusol info --json >r; cat r r | gpusol report -f csv --host $(uname -n) -",
	  "several reports from host" },
	{ "gpusol \"$(printf 'a\\033[2J')\"", "a\\x1b[2J" },
};

START_TEST(a_mistake_is_named_and_nothing_is_printed)
{
	struct result run = shell("", "%s", mistakes[_i].command);

	assert_status(run, 2);
	assert_contains(run.err, mistakes[_i].cause);
	ck_assert_str_eq(run.out, "");
}
END_TEST

static const char *const selections[] = { "1,2", "'2, 1'", "1-2", "gpu-AB01,a2:00.0",
					  "00000000:A1:00.0 -g 2" };

START_TEST(gpus_are_chosen_in_any_spelling)
{
	struct result run = shell("gpus=4", "gpusol info --json -g %s", selections[_i]);

	assert_status(run, 0);
	ck_assert_uint_eq(json_array_size(get(run.report, "gpus")), 2);
	ck_assert(report_gpu(run.report, 1) && report_gpu(run.report, 2));
}
END_TEST

START_TEST(help_lists_commands_and_kernels)
{
	struct result run = shell(
		"gpus=0",
		"gpusol --help && gpusol topo --help && gpusol explain --help && gpusol --version");

	assert_status(run, 0);
	assert_contains(run.out, "occupancy");
	assert_contains(run.out, "tile16_keep");
	assert_contains(run.out, "Usage: gpusol topo");
	assert_contains(run.out, "or:  gpusol explain [OPTION...] SIZE=RATE...");
	assert_contains(run.out, PACKAGE_STRING);
}
END_TEST

static const struct {
	const char *asked;
	const char *same;
} helps[] = {
	{ "-h", "--help" },
	{ "'-?'", "--help" },
	{ "help", "--help" },
	{ "help help", "--help" },
	{ "help -h", "--help" },
	{ "check -h", "check --help" },
	{ "help check", "check --help" },
	{ "-V", "--version" },
};

START_TEST(help_comes_however_it_is_asked_for)
{
	struct result run = shell("gpus=0", "gpusol %s", helps[_i].asked);

	assert_status(run, 0);
	assert_contains(run.out, "gpusol");
	ck_assert_str_eq(run.out, shell("", "gpusol %s", helps[_i].same).out);
}
END_TEST

static const char *const reporters[] = { "info", "topo", "check --quick", "explain 4K=1 1M=20",
					 "compare $SOURCE/tests/data/format-1.json" };

START_TEST(the_host_name_is_in_the_report_and_the_file_name)
{
	struct result run = shell(
		"",
		"gpusol %s -o %%h.json --host-name 'n7.example\r' >/dev/null; cat n7.example.json",
		reporters[_i]);

	assert_status(run, 0);
	assert_text(get(run.report, "host"), "name", "n7.example");
}
END_TEST

START_TEST(a_saved_report_keeps_its_host_name)
{
	struct result run = shell("", "gpusol report --host-name n7 -o %%h.json "
				      "$SOURCE/tests/data/format-1.json >/dev/null && cat n7.json");

	assert_text(get(run.report, "host"), "name", "vm");
	assert_contains(run.err, "keeps its own host name");
}
END_TEST

/* What is done as asked, though something else may have been meant. */
static const struct {
	const char *options;
	const char *remark;
} remarks[] = {
	{ "-s 1,5M", "gpusol: --size: a comma separates sizes, so '1,5M' is read as 1 byte and 5M; "
		     "for a fraction, write 1.5M\n" },
	{ "-s 4K,2,25MiB",
	  "gpusol: --size: a comma separates sizes, so '2,25MiB' is read as 2 bytes "
	  "and 25MiB; for a fraction, write 2.25MiB\n" },
	{ "-s 8,64,1K -s '1, 5M' -s 512,4K -s 1K,5M -s 1,2", "" },
	{ "-s 1K -o r.JSON -o r.csv -o ./r -o .r -o /dev/null", "" },
};

START_TEST(a_likely_slip_gets_one_remark)
{
	struct result run = shell("", "gpusol -m driver %s", remarks[_i].options);

	assert_status(run, 0);
	ck_assert_str_eq(run.err, remarks[_i].remark);
}
END_TEST

static const char *const formats[] = { "table", "csv", "svg", "html", "prometheus" };

START_TEST(a_name_cannot_turn_the_text_around)
{
	struct result run = shell("",
				  "sed 's/\"vm\"/\"a\\\\u202eb\"/; s/H[12]00/&\\\\u2066/' "
				  "$SOURCE/tests/data/format-1.json >r; "
				  "gpusol report -f %s r && gpusol compare -f %s r",
				  formats[_i], formats[_i]);

	assert_contains(run.out, "xe2\\");
	assert_lacks(run.out, "\xe2\x80");
	assert_lacks(run.out, "\xe2\x81");
}
END_TEST

START_TEST(an_empty_variable_of_hwloc_is_unset)
{
	struct result run =
		shell("", "gpusol topo -f csv >plain; "
			  "HWLOC_XMLFILE= HWLOC_FSROOT= HWLOC_SYNTHETIC= gpusol topo -f csv "
			  "<$SOURCE/tests/data/two-sockets.xml | cmp - plain");

	assert_status(run, 0);
	ck_assert_str_eq(run.err, "");
}
END_TEST

static const char *const measurers[] = { "", "info", "check" };

START_TEST(without_a_driver_the_bus_and_the_other_commands_are_shown)
{
	struct result run =
		shell("fail=cuInit;error=802",
		      "HWLOC_XMLFILE=$SOURCE/tests/data/two-sockets.xml gpusol %s", measurers[_i]);

	assert_status(run, strcmp(measurers[_i], "check") ? 3 : 1);
	assert_contains(run.err, "Fabric Manager");
	assert_contains(run.out, "GPU 0000:a1:00.0");
	assert_contains(run.out, "4 NVIDIA GPUs");
	assert_contains(run.out, "'gpusol topo'");
	assert_lacks(run.out, "incomplete");
	assert_lacks(run.out, "Xid");
}
END_TEST

START_TEST(info_has_the_facts_and_makes_no_context)
{
	struct result run = shell("trace=cuDevicePrimaryCtxRetain;gpus=2;1:mig=1",
				  "gpusol info --json && ! test -e calls");
	const json_t *row = the_row(run.report, "info", "{'gpu': 0}");

	assert_status(run, 0);
	assert_text(row, "uuid", "GPU-ab00abab-abab-abab-abab-abababababab");
	assert_text(row, "driver", "580.0.0");
	assert_text(row, "pcie_max_link", "Gen5 x16");
	assert_near(row, "peak_gbps", 4814.3, 0.05);
	assert_text(report_gpu(run.report, 0), "clock_source", "rated");
	assert_contains(get_text(report_gpu(run.report, 1), "uuid"), "MIG-cd01");
}
END_TEST

const struct test tests[] = {
	TEST_EACH(a_mistake_is_named_and_nothing_is_printed, mistakes),
	TEST_EACH(gpus_are_chosen_in_any_spelling, selections),
	TEST(help_lists_commands_and_kernels),
	TEST_EACH(help_comes_however_it_is_asked_for, helps),
	TEST_EACH(the_host_name_is_in_the_report_and_the_file_name, reporters),
	TEST(a_saved_report_keeps_its_host_name),
	TEST_EACH(a_likely_slip_gets_one_remark, remarks),
	TEST_EACH(a_name_cannot_turn_the_text_around, formats),
	TEST(an_empty_variable_of_hwloc_is_unset),
	TEST_EACH(without_a_driver_the_bus_and_the_other_commands_are_shown, measurers),
	TEST(info_has_the_facts_and_makes_no_context),
	{ 0 },
};
