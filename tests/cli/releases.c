/* Real reports of each release. */
#include "support/harness.h"

static const char *const reports[] = { "format-1.json", "check-0.2.0.json", "check-0.3.0.json",
				       "check-0.4.0.json" };

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the report */
static void assert_holds(const json_t *whole, json_t *part, const char *where)
{
	const char *key;
	json_t *value;

	ck_assert_uint_ge(json_array_size(whole), json_array_size(part));
	json_object_foreach(part, key, value)
		assert_holds(json_object_get(whole, key), value, key);
	json_each(item, part)
		assert_holds(json_array_get(whole, item_index), item, where);
	if (!json_is_object(part) && !json_is_array(part))
		ck_assert_msg(json_equal(whole, part), "%s has changed", where);
}

START_TEST(a_migration_loses_nothing_and_happens_once)
{
	autofree char *path = xasprintf("$SOURCE/tests/data/%s", reports[_i]);
	struct result run = shell("", "gpusol report --json %s | tee once", path);

	json_auto_t *saved = json_deep_copy(shell("", "cat %s", path).report);

	assert_holds(run.report, saved, "the report");
	ck_assert(get(run.report, "subcommand"));
	assert_status(shell("", "gpusol report --json once | cmp - once"), 0);
	assert_status(shell("", "gpusol report %s -o r.csv -o r.html -o r.svg -o r.prom", path), 0);
}
END_TEST

START_TEST(a_finding_of_0_2_0_gains_its_lines)
{
	const char *out =
		shell("",
		      "sed 's/Verdict: pass; 1 GPU passes./Slow. Cause: heat (92 C). Next: Cool "
		      "it. "
		      "Repeat: gpusol info/' $SOURCE/tests/data/check-0.2.0.json | gpusol report -")
			.out;

	assert_contains(out, "Slow\nCause:  heat (92 C).\nNext:   Cool it.\nRepeat: gpusol info");
}
END_TEST

const struct test tests[] = {
	TEST_EACH(a_migration_loses_nothing_and_happens_once, reports),
	TEST(a_finding_of_0_2_0_gains_its_lines),
	{ 0 },
};
