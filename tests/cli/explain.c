/* gpusol explain. */
#include "support/harness.h"

static const char *const spellings[] = { "4KiB=0.324 --link 284.98", "--link=284.98GB/s 4096=.324",
					 "'4 k = 0.324 GB/s' --link 284.98" };

START_TEST(one_figure_and_the_link_give_the_overhead)
{
	struct result run = shell("gpus=0", "gpusol explain --json %s", spellings[_i]);
	const json_t *model = the_row(run.report, "model", "{'fit_error_pct': null}");

	assert_status(run, 0);
	assert_near(model, "overhead_us", 12.628, 0.001);
	assert_near(model, "limit_gbps", 284.98, 1e-6);
	assert_near(model, "half_rate_bytes", 3.5986e6, 1e3);
	assert_near(model, "ninety_pct_bytes", 32.388e6, 1e4);
	assert_contains(notes_of(run.report), "12.6 us per transfer, nearly all of it overhead");
	assert_contains(notes_of(run.report), "about 3.6 MB in flight, and 90% about 32 MB");
	assert_contains(notes_of(run.report), "raise the block or the batch");
}
END_TEST

/* 10 us and 100 GB/s, for batches of ten. */
START_TEST(several_figures_need_no_link)
{
	struct result run = shell("", "gpusol explain --json --batch 10 100kB=50 900kB=90 25kB=20");
	const json_t *model = the_row(run.report, "model", "{'batch': 10, 'points': 3}");

	assert_status(run, 0);
	assert_near(model, "overhead_us", 10, 1e-4);
	assert_near(model, "limit_gbps", 100, 1e-3);
	assert_near(the_row(run.report, "explain", "{'bytes': 100000}"), "overhead_pct", 50, 1e-3);
	assert_contains(notes_of(run.report), "12.5 us per batch of 10, 80% of it overhead");
}
END_TEST

static const struct {
	const char *arguments;
	const char *finding;
} findings[] = {
	{ "4K=0.3 1G=24.9 --link 285", "level off at 24.9" },
	{ "1G=280 --link 285", "little to gain" },
	{ "1G=285 --link 285", "little to gain" },
	{ "1G=25 --link 285", "slower than this link" },
	{ "4K=0.4 8K=0.8", "the limit cannot be told" },
	{ "4K=0.4 1M=80", "extrapolated" },
	{ "4K=0.4 64K=0.5 1M=80 64M=20 1G=200", "The fit is off" },
};

START_TEST(overhead_is_not_blamed_for_everything)
{
	struct result run = shell("", "gpusol explain --json %s", findings[_i].arguments);

	assert_status(run, 0);
	assert_contains(notes_of(run.report), findings[_i].finding);
	assert_lacks(notes_of(run.report), "nan");
}
END_TEST

START_TEST(figures_are_set_beside_a_saved_sweep)
{
	struct result run =
		shell("", "gpusol sweep -s 4K,1M --batch 1 -m driver,ptx:list -o s.json "
			  ">/dev/null && gpusol explain 4K=0.5 --report s.json --json");
	const json_t *row = the_row(run.report, "beside", "{'method': 'driver', 'bytes': 4096}");

	assert_status(run, 0);
	assert_near(row, "vs_given", 2 * get_number(row, "payload_gbps"), 1e-3);
	the_row(run.report, "model", "{'method': 'ptx:list', 'path': 'local'}");

	run = shell("", "gpusol explain 700K=9 --link 50 --report - --json <s.json");
	ck_assert_uint_eq(count_rows(run.report, "beside", "{'bytes': 1048576, 'vs_given': null}"),
			  2);
	ck_assert_uint_eq(count_rows(run.report, "model", "{}"), 3);
}
END_TEST

static const struct {
	const char *arguments;
	const char *cause;
} mistakes[] = {
	{ "", "too few points" },
	{ "--link 285", "too few points" },
	{ "4K=0.3", "too few points" },
	{ "4K=0.3 4096=0.4", "too few points" },
	{ "4K=300 --link 285", "above the link's 285 GB/s" },
	{ "4K", "not SIZE=GB/S" },
	{ "0=1 --link 2", "above zero" },
	{ "4Q=1 --link 2", "not a size" },
	{ "4K=0,324 --link 285", "'0,324' is not a rate" },
	{ "4K=1e-300 --link 285", "not a rate" },
	{ "4K=1 --link 400Gb/s", "not a rate in GB/s" },
	{ "4K=1 --link 2 --batch 0", "--batch" },
	{ "4K=1 --report none.json", "none.json" },
	{ "4K=1 --report $SOURCE/tests/data/format-1.json", "no results of gpusol sweep" },
	{ "$(seq -f %g=1 300)", "more than 256" },
};

START_TEST(a_mistake_is_named)
{
	struct result run = shell("", "gpusol explain %s", mistakes[_i].arguments);

	assert_status(run, 2);
	assert_contains(run.err, mistakes[_i].cause);
	ck_assert_str_eq(run.out, "");
}
END_TEST

const struct test tests[] = {
	TEST_EACH(one_figure_and_the_link_give_the_overhead, spellings),
	TEST(several_figures_need_no_link),
	TEST_EACH(overhead_is_not_blamed_for_everything, findings),
	TEST(figures_are_set_beside_a_saved_sweep),
	TEST_EACH(a_mistake_is_named, mistakes),
	{ 0 },
};
