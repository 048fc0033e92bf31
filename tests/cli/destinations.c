/* The files of --output: their names, their formats, and what they may replace. */
#include "support/verdicts.h"

#define DATA "$SOURCE/tests/data/"
#define FILES                                                                                      \
	"set -e; mkdir d; cp " DATA "plain.ptx k; cp " DATA "two-sockets.xml xml; "                \
	"cp " DATA "logs/osu_bw.log log; echo n1 n2 >hosts; "                                      \
	"for n in n1 n2; do gpusol check --quick --host-name $n -o d/%%h.json >/dev/null; done; "  \
	"cat d/* >all; head -c 999 all >d/cut.json; set +e; "

static const struct {
	const char *command;
	const char *input;
} readers[] = {
	{ "--ptx k", "k" },
	{ "sweep --ptx k", "k" },
	{ "topo -i xml", "xml" },
	{ "topo -i - <xml", "xml" },
	{ "explain log", "log" },
	{ "explain - <log", "log" },
	{ "explain /dev/stdin <log", "log" },
	{ "explain 4K=1 --report all", "all" },
	{ "report --host n2 all", "all" },
	{ "report --host n2 - <all", "all" },
	{ "report --host n2 d", "d/n1.json" },
	{ "check --baseline d/n1.json", "d/n1.json" },
	{ "check --from d/n1.json", "d/n1.json" },
	{ "check --from d/", "d/n2.json" },
	{ "compare all --expect-hosts hosts", "hosts" },
	{ "compare all", "all" },
	{ "compare - <all", "all" },
	{ "compare d", "d/n1.json" },
	{ "compare d", "d/cut.json" },
};

static void assert_refused(const char *command, const char *output, const char *input)
{
	struct result run = shell("trace=cuInit", "rm -f calls; gpusol %s -o %s", command, output);

	assert_status(run, 2);
	assert_contains(run.err, "would replace");
	ck_assert_str_eq(run.out, "");
	assert_status(shell("", "cmp was %s && ! test -e calls", input), 0);
}

START_TEST(no_output_replaces_an_input)
{
	const char *input = readers[_i].input;
	const char *names[] = { input, "./soft", "hard", "%h --host-name soft" };

	assert_status(shell(SMALL_GPU, FILES "i=%s; cp $i was; ln $i hard; ln -s $i soft", input),
		      0);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		assert_refused(readers[_i].command, names[i], input);
}
END_TEST

START_TEST(the_topology_of_the_environment_is_an_input)
{
	assert_status(shell("", "cp " DATA "two-sockets.xml xml; cp xml was"), 0);
	setenv("HWLOC_XMLFILE", "xml", 1);
	assert_refused("info", "xml", "xml");
}
END_TEST

START_TEST(a_comparison_replaces_only_a_comparison)
{
	assert_status(shell(SMALL_GPU, FILES "rm d/cut.json; cp d/n1.json was"), 0);
	assert_refused("compare", "d/*.json", "d/n1.json");
	assert_status(shell("", "for in in d d 'd/*.json'; do "
				"gpusol compare $in -o d/fleet.json -o d/fleet.html || exit; done"),
		      0);
	assert_status(shell("", "cat d/fleet.json >mixed; head -c 999 all >>mixed; cp mixed was"),
		      0);
	assert_refused("compare mixed", "mixed", "mixed");
}
END_TEST

static const struct {
	const char *command;
	const char *cause;
} mistakes[] = {
	{ "gpusol -o r.yaml", "r.yaml is none of: .txt .json .csv .svg .html .prom\n" },
	{ "gpusol -o r.json.gz", "is none of" },
	{ "gpusol -o r.", "is none of" },
	{ "gpusol -o %h.jsn --host-name n7.example", "n7.example.jsn is none of" },
	{ "ln -s r.json r.csv; gpusol -o r.json -o r.csv", "in different formats" },
	{ "ln -s n.json r.csv; gpusol -o r.csv -o %h.json --host-name n", "in different formats" },
	{ "touch a.svg; ln a.svg b; gpusol -o a.svg -o b", "in different formats" },
};

START_TEST(an_output_without_one_format_is_refused_before_the_work)
{
	struct result run = shell("trace=cuInit", "%s", mistakes[_i].command);

	assert_status(run, 2);
	assert_contains(run.err, mistakes[_i].cause);
	assert_status(shell("", "test -z \"$(find . -name calls -o -name '*.json')\""), 0);
}
END_TEST

static const struct {
	const char *options;
	const char *file;
	const char *start;
} names[] = {
	{ "-o r.CSV", "r.CSV", "table," },
	{ "-o r", "r", "{" },
	{ "-o .r", ".r", "{" },
	{ "-o a.csv/r", "a.csv/r", "{" },
	{ "-o r.json -o ./r.json", "r.json", "{" },
	{ "-o %h --host-name n7.example", "n7.example", "{" },
	{ "-o %h --host-name n7.csv", "n7.csv", "{" },
	{ "-o %h.csv --host-name n7.example", "n7.example.csv", "table," },
	{ "-o r.%h --host-name n7", "r.n7", "{" },
	{ "-o %h.%t --host-name n7", "n7.2*Z", "{" },
	{ "-o n7.example --host-name n7.example", "n7.example", "{" },
	{ "-o %%t%x", "%t%x", "{" },
};

START_TEST(the_extension_as_typed_gives_the_format)
{
	struct result run = shell("", "mkdir a.csv; gpusol info %s >/dev/null && head -c %zu %s",
				  names[_i].options, strlen(names[_i].start), names[_i].file);

	assert_status(run, 0);
	ck_assert_str_eq(run.out, names[_i].start);
}
END_TEST

START_TEST(a_pipe_gets_json_whatever_its_name)
{
	struct result run = shell("", "mkfifo p.out; gpusol info -o p.out >/dev/null & cat p.out");

	the_row(run.report, "info", "{'gpu': 0}");
}
END_TEST

START_TEST(each_run_has_a_time_of_its_own)
{
	struct result run = shell("", "for n in 1 2 3 4 5; do TZ=XXX-9 gpusol info --host-name n$n "
				      "-o %%t.json -o %%t.csv >/dev/null; done; "
				      "for f in *.json; do test -s ${f%%.json}.csv && "
				      "grep -o '\"n[1-5]\"' $f | head -n 1; done | xargs");

	ck_assert_str_eq(run.out, "n1 n2 n3 n4 n5\n");
	run = shell("", "TZ=XXX-9 gpusol info --json -o n-%%t.json");

	const char *started = get_text(run.report, "started");

	assert_status(shell("", "test -s n-$(date -u -d %s +%%Y%%m%%dT%%H%%M%%S)-%06uZ.json",
			    started, (unsigned)get_integer(run.report, "started_us")),
		      0);
}
END_TEST

START_TEST(a_directory_stands_for_its_reports)
{
	assert_status(shell(SMALL_GPU,
			    FILES "rm d/cut.json; gpusol compare d -o d/fleet.json -o d/f.html"),
		      0);

	struct result run = shell("", "gpusol check --brief --from d");

	assert_status(run, 0);
	ck_assert_str_eq(run.out, "pass: 1 GPU passes (n1)\npass: 1 GPU passes (n2)\n");
	assert_contains(run.err, "d/fleet.json: passing over an earlier comparison");
	assert_contains(run.err, "passing over 1 of its entries");
	assert_status(shell("", "gpusol report --json d | cmp - all"), 0);
	assert_status(shell("", "gpusol report --host n2 d -o r && cmp r d/n2.json"), 0);
	assert_contains(shell("", "gpusol report d -o r").err, "d has several reports");
	assert_contains(shell("", "gpusol info -o d/i.json; gpusol check --from d").err,
			"d/i.json: the report has no \"criteria\"");
	assert_status(shell("", "rm d/[in]*; gpusol report d/fleet.json"), 0);
	assert_status(shell("", "gpusol check --from d"), 2);
	assert_status(shell("", "rm d/*; gpusol check --from d"), 2);
}
END_TEST

START_TEST(a_wildcard_after_the_option_replaces_nothing)
{
	shell(SMALL_GPU, FILES "cp log a.txt; cp log b.txt; cp d/n1.json before");
	assert_status(shell("", "gpusol report -o d/n*.json"), 2);
	assert_contains(shell("", "gpusol explain -o ?.txt").err, "name the inputs first");
	assert_status(shell("", "cmp before d/n1.json && cmp log a.txt"), 0);
	assert_status(shell("", "for i in 1 2; do gpusol report -o n2.json d/n2.json && "
				"gpusol report -o d/n2.html d/n2.json && "
				"gpusol report d/n2.json -o d/n0.json || exit; done"),
		      0);
}
END_TEST

/* In en_US, n10.txt comes before n1.txt. This locale does that too, and needs no package. */
#define MAKE_LOCALE                                                                                \
	"printf '%%s\\n' '<escape_char> /' CHARMAP '<U0000>..<U007F> /x00' 'END CHARMAP' >map; "   \
	"printf '%%s\\n' LC_COLLATE 'order_start forward' '<U0030>' '<U002E>' UNDEFINED "          \
	"order_end 'END LC_COLLATE' | localedef -c -f ./map ./digits; "

START_TEST(a_wildcard_in_the_order_of_a_locale_replaces_nothing)
{
	shell(SMALL_GPU, FILES MAKE_LOCALE "cp log n1.txt; cp log n10.txt");
	assert_contains(shell("", "LOCPATH=$PWD LC_ALL= LC_COLLATE=digits "
				  "bash -c 'gpusol explain -o n1*.txt'")
				.err,
			"n10.txt would replace what looks like an input");
	assert_status(shell("", "cmp log n10.txt"), 0);
}
END_TEST

const struct test tests[] = {
	TEST(a_wildcard_in_the_order_of_a_locale_replaces_nothing),
	TEST(a_wildcard_after_the_option_replaces_nothing),
	TEST_EACH(no_output_replaces_an_input, readers),
	TEST(the_topology_of_the_environment_is_an_input),
	TEST(a_comparison_replaces_only_a_comparison),
	TEST_EACH(an_output_without_one_format_is_refused_before_the_work, mistakes),
	TEST_EACH(the_extension_as_typed_gives_the_format, names),
	TEST(a_pipe_gets_json_whatever_its_name),
	TEST(each_run_has_a_time_of_its_own),
	TEST(a_directory_stands_for_its_reports),
	{ 0 },
};
