/* Printing, saving and reading back. */
#include "support/harness.h"

#define QUICK "gpusol -m driver"

static const char *const commands[] = {
	"copy",
	"info",
	"occupancy -m ptx:tile16",
	"topo -i $SOURCE/tests/data/two-sockets.xml",
};

START_TEST(a_saved_report_renders_as_it_did_live)
{
	struct result run =
		shell("gpus=2;1:corrupt=cuGraphLaunch;launch_us=0.0137",
		      "gpusol %s -o r.json -o r.csv -o r.txt -o r.svg -o r.html -o r.prom >live; "
		      "set -e; cmp live r.txt; "
		      "gpusol report r.json | cmp - live; "
		      "gpusol report -f csv r.json | cmp - r.csv; "
		      "gpusol report -f svg r.json | cmp - r.svg; "
		      "gpusol report -f html r.json | cmp - r.html; "
		      "gpusol report -f prometheus r.json | cmp - r.prom; "
		      "gpusol report --json - <r.json | cmp - r.json; cat live",
		      commands[_i]);

	assert_status(run, 0);
	assert_contains(run.out, "GPU");
}
END_TEST

START_TEST(a_real_report_of_format_1_opens_whole)
{
	struct result run = shell("", "cd $SOURCE/tests/data; gpusol report format-1.json");

	assert_status(run, 0);
	assert_contains(run.out, "Peak 4814.3 GB/s = 2 x 3201 MHz (measured) x 6016 bit / 8");
	assert_contains(run.out, "2130.0   4260.0    88.5%  ##################..");
	assert_contains(run.out, "The best copy (ptx:shift16_keep) reaches 90.3%");
}
END_TEST

START_TEST(the_output_ignores_the_locale)
{
	struct result run = shell(
		"name=B\xc3\xbcro", QUICK
		" -o r.json >live && for l in C de_DE.UTF-8 tr_TR; do "
		"LC_ALL=$l COLUMNS=20 gpusol report r.json | cmp - live || exit; done; cat live");

	assert_status(run, 0);
	assert_contains(run.out, "B\xc3\xbcro");
}
END_TEST

START_TEST(a_devices_name_stays_text)
{
	const char *fake = "name==cmd(\"x\",\033[2J\xff)";

	assert_contains(shell(fake, "gpusol info").out, "=cmd(\"x\",\\x1b[2J\\xff)");
	assert_contains(shell(fake, "gpusol info -f csv").out,
			",\"'=cmd(\"\"x\"\",\\x1b[2J\\xff)\",");
	assert_contains(shell(fake, "gpusol info -f html").out, "=cmd(&#34;x&#34;,\\x1b[2J\\xff)");
	assert_contains(shell(fake, "gpusol info -f prometheus").out,
			"name=\"=cmd(\\\"x\\\",\\\\x1b[2J\\\\xff)\"");
	assert_text(report_gpu(shell(fake, "gpusol info --json").report, 0), "name",
		    "=cmd(\"x\",\\x1b[2J\\xff)");
}
END_TEST

START_TEST(csv_is_one_rectangle)
{
	struct result run = shell(
		"", "gpusol occupancy -m ptx:tile16 -f csv | awk -F, '{ print NF, $1 }' | uniq");
	long fields = strtol(run.out, NULL, 10);
	autofree char *expected = xasprintf("%ld table\n%ld occupancy\n%ld latency\n%ld knee\n",
					    fields, fields, fields, fields);

	ck_assert_str_eq(run.out, expected);
}
END_TEST

static const char *const saves[] = {
	QUICK " -o %h && grep -q format \"$(uname -n)\"",
	QUICK " -o /dev/null && test -c /dev/null",
	"mkfifo pipe; cat pipe >got & " QUICK
	" -o pipe && wait && test -p pipe && grep -q format got",
	"mkdir d; ln -s d/real link; " QUICK " -o link && test -L link && grep -q format d/real",
	"touch r; chmod 640 r; " QUICK " -o r && test $(stat -c %a r) = 640",
	"echo before >log; " QUICK
	" -o /dev/fd/1 >>log && grep -q before log && grep -q format log",
	"echo old >r; (ulimit -f 1; " QUICK
	" -o r >/dev/null); test $? = 2 && grep -qx old r && ! ls .gpusol-*",
	QUICK " -o /dev/full -o r; test $? = 2 && grep -q format r",
	QUICK " -o r >/dev/full; test $? = 2 && grep -q format r",
	QUICK " >&-; test $? = 2",
	"gpusol --help >/dev/full; test $? = 2",
	QUICK " <&- 2>&-",
	"mkfifo pipe; exec 4<>pipe 5>pipe 4<&-; " QUICK " >&5; test $? = 2",
};

START_TEST(saving_loses_nothing_and_hides_nothing)
{
	struct result run = shell("", "%s", saves[_i]);

	assert_status(run, 0);
}
END_TEST

static const struct {
	const char *making;
	const char *cause;
} bad_files[] = {
	{ "true", "No such file" },
	{ "mkdir r", "r has no file named *.json" },
	{ ": >r", "r:1: not a whole JSON report" },
	{ "head -n 20 $SOURCE/tests/data/format-1.json >r", "r:21: not a whole JSON report" },
	{ "echo '{\"name\": 1}' >r", "not a gpusol report" },
	{ "echo '{\"format\": 2, \"version\": \"9.0\"}' >r", "format 2, from gpusol 9.0" },
	{ "echo '{\"format\": 1, \"gpus\": [], \"tables\": [3]}' >r", "not an object" },
	{ "yes [ | head -n 99999 >r", "depth" },
	{ "ln -s /dev/zero r", "larger than the limit" },
};

START_TEST(a_bad_report_is_refused)
{
	struct result run = shell("", "%s; gpusol report r", bad_files[_i].making);

	assert_status(run, 2);
	assert_contains(run.err, bad_files[_i].cause);
}
END_TEST

START_TEST(a_report_from_another_hand_reads_the_same)
{
	struct result run =
		shell("", "r=$SOURCE/tests/data/format-1.json; gpusol report $r >clean; "
			  "sed '1s/^/\\xef\\xbb\\xbf/; s/$/\\r/; s/: 3201,/: 3201.0,/; "
			  "s/\"status\": /\"new\": [{}], &/' $r | gpusol report - | cmp - clean");

	assert_status(run, 0);
}
END_TEST

const struct test tests[] = {
	TEST_EACH(a_saved_report_renders_as_it_did_live, commands),
	TEST(a_real_report_of_format_1_opens_whole),
	TEST(the_output_ignores_the_locale),
	TEST(a_devices_name_stays_text),
	TEST(csv_is_one_rectangle),
	TEST_EACH(saving_loses_nothing_and_hides_nothing, saves),
	TEST_EACH(a_bad_report_is_refused, bad_files),
	TEST(a_report_from_another_hand_reads_the_same),
	{ 0 },
};
