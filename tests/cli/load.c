/* Reports as they really arrive. */
#include "support/harness.h"

/* Makes a, b and c, which are the reports of three hosts, and the same in `all`. */
#define THREE                                                                                      \
	"for h in a b c; do "                                                                      \
	"sed \"s/\\\"vm\\\"/\\\"$h\\\"/\" $SOURCE/tests/data/format-1.json >$h; done; "            \
	"cat a b c >all; "

static const char *const arrivals[] = {
	"cat a b c",
	"tr -d '\\n' <all",
	"sed 's/^ *//' all",
	"for h in a b c; do printf '\\357\\273\\277'; sed 's/$/\\r/' $h; done",
	"echo [; cat a; echo ,; cat b; echo ,; cat c; echo ]",
	"sed -i 's/^/ 9: /' a; sed -i 's/^/10: /' b; sed -i 's/^/11: /' c; paste -d '\\n' a b c",
	"for h in a b c; do printf '\\357\\273\\277'; sed \"s/^/$h: /\" $h; done",
	"for h in a b c; do fold -w 13 $h | sed \"s/^/$h.example: /; s/$/\\r/\"; done",
	"printf '%65530s' ''; cat all",
	"for h in a b c; do sed -i \"s|^|[pod/gpusol-$h/check] |\" $h; done; paste -d '\\n' a b c",
	"for h in a b c; do sed \"s|^|[pod/$h/x] 2026-01-31T12:00:00.123456789Z |\" $h; done",
	"sed 's/^/2026-01-31T12:00:00.1+09:00 /' all",
	"sed \"s|^|[pod/$(printf %0253d 0)/$(printf %063d 0)] 2026-01-31T12:00:00Z |\" all",
	"sed '1s/^/gpusol: \"{\\n/; 30s/$/\\ngpusol: }/' all | sed 's|^|[pod/p/c] |; s/$/\\r/'",
};

START_TEST(several_reports_read_as_each_alone)
{
	struct result run = shell("",
				  THREE "for h in a b c; do gpusol report $h; done >each; "
					"(%s) | gpusol report - >got && cmp each got && cat got",
				  arrivals[_i]);

	assert_status(run, 0);
	assert_contains(run.out, "on b,");
}
END_TEST

/* In a key, after a comma, in a number, in a string and just before the end. */
START_TEST(a_report_cut_at_any_byte_spoils_no_other)
{
	struct result run =
		shell("", THREE
		      "cat a c | gpusol report - >whole; for n in 1 5 $(seq 1500 1540) "
		      "$(($(wc -c <b) - 2)); do (cat a; head -c $n b; cat c) >cut; "
		      "gpusol report cut >got 2>why; test $? = 2 && cmp got whole && "
		      "grep -q '^gpusol: cut:[0-9]*: not a whole JSON report' why || exit; done");

	assert_status(run, 0);
}
END_TEST

static const struct {
	const char *making;
	const char *cause;
} flaws[] = {
	{ "cat a; head -n 20 b; cat c", "r:529: not a whole JSON report: it is cut off" },
	{ "cat a; sed '30s/:/;/' b; cat c", "r:538: not a whole JSON report: ':' expected" },
	{ "cat a; echo '{\"format\": 3}'; cat c", "r:509: this is report format 3" },
	{ "cat a; echo '{\"x\": 3}'; cat c", "r:509: not a gpusol report" },
	{ "cat a; tail -n 2 b; cat c", "r:509: not a gpusol report, which is JSON in UTF-8" },
	{ "cat a; tr -d '\\n' <b | cut -c 30-; cat c", "r:509: not a gpusol report" },
	{ "echo [; cat a; echo ,; cat c", "it is cut off" },
	{ "head -n 9 b | sed 's/^/1: /'; sed 's/^/0: /' a c", "r:1: not a whole JSON report" },
	{ "(cat a; tail b | sed 's|^|[pod/b/x] |'; cat c)",
	  "r:509: the start of this report is missing, so give kubectl logs --tail=-1: [pod/b/x]" },
	{ "echo '[pod/b/x] gpusol: no such option'; sed 's|^|[pod/a/x] |' a c",
	  "r:1: a pod gave no report: [pod/b/x] gpusol: no such option" },
	{ "echo '[pod/b/x] exec format error'; sed 's|^|[pod/a/x] |' a c", "exec format error" },
	{ "head -n 9 b | sed 's|^|[pod/b/x] |'; sed 's|^|[pod/a/x] |' a c", "it is cut off" },
};

START_TEST(a_flaw_is_named_and_the_rest_is_shown)
{
	struct result run = shell("", THREE "(%s) >r; gpusol report r", flaws[_i].making);

	assert_status(run, 2);
	assert_contains(run.err, flaws[_i].cause);
	assert_contains(run.out, "on a,");
	assert_lacks(run.out, "on b,");
	assert_contains(run.out, "on c,");
}
END_TEST

static const struct {
	const char *making;
	const char *note;
} asides[] = {
	{ "head -n 9 a; echo 'srun: error: b: task 1: Killed'; tail -n +10 a; cat c",
	  "r:10: not a gpusol report, which is JSON in UTF-8: 'srun: error: b: task 1: Killed'" },
	{ "echo Welcome; echo; echo to; cat a c", "'Welcome', the first of 2 such lines" },
	{ "echo '[me@login ~]$ srun -w \"n[1-2]\" gpusol'; cat a c; printf 'me@login:~$ '",
	  "passed over" },
	{ "tr -d '\\n' <a; echo 'me@login:~$ '; cat c", "r:1: " },
	{ "(cat a; echo gpusol: interrupted) | sed 's/^/0: /'; sed 's/^/1: /' c", "r:509: " },
};

START_TEST(other_text_among_reports_is_only_a_note)
{
	static const char *const commands[] = { "report", "compare --json", "check --from" };

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		struct result clean = shell("", THREE "cat a c >r; gpusol %s r", commands[i]);
		struct result run =
			shell("", "(%s) >r; gpusol %s r", asides[_i].making, commands[i]);

		assert_status(run, clean.status);
		assert_contains(run.err, asides[_i].note);
		if (run.report)
			ck_assert(get_flag(run.report, "complete"));
		else
			ck_assert_str_eq(run.out, clean.out);
	}
}
END_TEST

static const char *const no_reports[] = {
	"true",
	"yes | head -n 5000000",
	"yes '\"a\": 1,' | head -n 1000000",
	"yes '{}' | head -n 50",
	"yes '{}' | head -n 3000000",
	"cat $SOURCE/src/main.c",
	"seq -f '[pod/p%g/c] exec format error' 3",
};

START_TEST(text_without_a_report_gets_one_message)
{
	struct result report = shell("", "(%s) >r; gpusol report r", no_reports[_i]);
	struct result compare = shell("", "gpusol compare r");

	assert_status(report, 2);
	assert_status(compare, 2);
	ck_assert_str_eq(compare.err, report.err);
	assert_contains(report.err, "gpusol: r:");
	ck_assert_str_eq(strchr(report.err, '\n'), "\n");
}
END_TEST

START_TEST(one_hosts_figures_never_get_anothers_name)
{
	struct result run = shell("", THREE "(cat c; head -n 60 a; head -n 60 b; tail -n +61 a; "
					    "tail -n +61 b) | gpusol report -");

	assert_status(run, 2);
	assert_contains(run.err, "give srun --label");
	assert_contains(run.out, "on c,");
	assert_lacks(run.out, "on b,");
}
END_TEST

static const struct {
	const char *making;
	const char *cause;
} endless[] = {
	{ "yes '[pod/a/b] gpusol: '$(printf %060000d 0)", "larger than the limit of 128 MiB" },
	{ "yes '{}'", "giving up after 100 flaws" },
	{ "seq -f '%.0f: {' 99999", "limit of 65536 labels" },
	{ "echo '{\"a\": \"'; cat /dev/zero", "larger than the limit of 128 MiB" },
};

START_TEST(endless_input_is_refused)
{
	struct result run = shell("", "(%s) | gpusol report -", endless[_i].making);

	assert_status(run, 2);
	assert_contains(run.err, endless[_i].cause);
}
END_TEST

static const struct {
	const char *making;
	const char *remedy;
} packed[] = {
	{ "gzip <a >r; gpusol report r", "r is compressed with gzip: pipe it through zcat" },
	{ "gzip <a | gpusol compare -", "zcat" },
	{ "gzip <a >r; gpusol check --baseline r", "zcat" },
	{ "gzip <a >r; gpusol topo --input r", "zcat" },
	{ "printf '\\3757zXZ\\0' | gpusol check --from -", "xzcat" },
	{ "iconv -t UTF-16 a | gpusol report -", "iconv -f UTF-16" },
};

START_TEST(a_packed_file_is_named_with_its_remedy)
{
	struct result run = shell("", THREE "%s", packed[_i].making);

	assert_status(run, 2);
	assert_contains(run.err, packed[_i].remedy);
}
END_TEST

/* As the comparison of a large fleet is. */
START_TEST(a_report_may_be_larger_than_other_input)
{
	struct result run =
		shell("", "(sed '$d' $SOURCE/tests/data/format-1.json; echo ', \"more\": ['; "
			  "yes \"\\\"$(printf %%065000d 0)\\\",\" | head -n 2100; echo '0]}') | "
			  "gpusol report -");

	assert_status(run, 0);
	assert_contains(run.out, "GB/s");
}
END_TEST

START_TEST(a_file_takes_one_report_which_host_picks)
{
	struct result run = shell("", THREE "echo old >r; gpusol report -o r all");

	assert_status(run, 2);
	assert_contains(run.err, "--host");
	assert_status(shell("", "grep -qx old r"), 0);
	assert_status(
		shell("", "gpusol report --host b -o r all && gpusol report --json b | cmp - r"),
		0);
	assert_contains(shell("", "gpusol report --host d all").err, "no report from host d");
}
END_TEST

const struct test tests[] = {
	TEST_EACH(several_reports_read_as_each_alone, arrivals),
	TEST(a_report_cut_at_any_byte_spoils_no_other),
	TEST_EACH(a_flaw_is_named_and_the_rest_is_shown, flaws),
	TEST_EACH(other_text_among_reports_is_only_a_note, asides),
	TEST_EACH(text_without_a_report_gets_one_message, no_reports),
	TEST(one_hosts_figures_never_get_anothers_name),
	TEST_EACH(endless_input_is_refused, endless),
	TEST_EACH(a_packed_file_is_named_with_its_remedy, packed),
	TEST(a_report_may_be_larger_than_other_input),
	TEST(a_file_takes_one_report_which_host_picks),
	{ 0 },
};
