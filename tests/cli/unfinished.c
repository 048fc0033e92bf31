/* What a burn-in leaves when it is killed. */
#include "support/verdicts.h"

/* Its windows take a second each. */
#define BURN_IN "gpusol check --duration 120 "
/* The two tries before the burn-in take twelve runs. */
#define LATE_FAULT "1:then_at=bf16_wgmma;1:then_count=17;1:then=wrong_sm=77"

/* Every reading of the file on the way must find a whole report, marked incomplete. */
static struct result kill_when(const char *fake, const char *options, const char *sign)
{
	return shell(fake,
		     BURN_IN "%s -o r.json & p=$!; "
			     "until grep -qs '%s' seen; do sleep 0.1; kill -0 $p || exit 9; "
			     "cp r.json seen 2>/dev/null || continue; "
			     "gpusol report --json seen >/dev/null && "
			     "! grep -q '^ *.complete.: true' seen || break; done; "
			     "kill -KILL $p; wait $p; cat seen",
		     options, sign);
}

START_TEST(a_killed_burn_in_leaves_its_files)
{
	struct result run =
		kill_when(SMALL_GPU "gpus=2", "-o r.html -o /dev/stdout", "\"time_s\": 2");

	ck_assert(json_is_false(get(run.report, "complete")));
	assert_text(run.report, "verdict", "unknown");
	ck_assert_uint_gt(count_rows(run.report, "burn_in", "{'status': 'ok'}"), 0);
	ck_assert_uint_eq(count_rows(run.report, "check", "{'verdict': 'fail'}"), 0);
	assert_status(shell("", "gpusol check --from r.json"), 3);
	assert_status(shell("", "gpusol compare r.json"), 3);
	assert_contains(shell("", "grep incomplete r.html").out, "still going");
}
END_TEST

START_TEST(a_killed_burn_in_keeps_its_fault)
{
	struct result run = kill_when(SMALL_GPU "gpus=2;" LATE_FAULT, "", "SM 77");

	ck_assert(json_is_false(get(run.report, "complete")));
	assert_text(run.report, "verdict", "fail");
	assert_status(shell("", "gpusol check --from r.json"), 1);
}
END_TEST

START_TEST(a_finished_burn_in_shows_no_trace_of_it)
{
	struct result run =
		shell(SMALL_GPU, "mkfifo pipe; cat pipe >got & "
				 "gpusol check --duration 1 -o r.json -o pipe >/dev/null && "
				 "wait && cmp r.json got && ! ls .gpusol-* && cat got");

	assert_status(run, 0);
	assert_text(run.report, "verdict", "pass");
	assert_lacks(run.out, "still going");
}
END_TEST

START_TEST(a_wrong_request_leaves_the_older_file)
{
	assert_status(shell("", "echo old >r.json; " BURN_IN "--gpu 9 -o r.json"), 2);
	ck_assert_str_eq(shell("", "cat r.json").out, "old\n");
}
END_TEST

START_TEST(a_full_disk_does_not_end_the_run)
{
	struct result run = shell(
		SMALL_GPU, "(ulimit -f 1; gpusol check --duration 1 --brief -o r.json) | cat");

	assert_contains(run.err, "the run goes on");
	assert_contains(run.out, "pass");
}
END_TEST

const struct test tests[] = {
	TEST(a_killed_burn_in_leaves_its_files),       TEST(a_killed_burn_in_keeps_its_fault),
	TEST(a_finished_burn_in_shows_no_trace_of_it), TEST(a_wrong_request_leaves_the_older_file),
	TEST(a_full_disk_does_not_end_the_run),        { 0 },
};
