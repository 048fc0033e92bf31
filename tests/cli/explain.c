/* gpusol explain. */
#include "support/harness.h"

static const char *const spellings[] = { "4KiB=0.324 --link 284.98",
					 "--link=284.98GB/s 4096=.324",
					 "'4 k = 0.324 GB/s' --link 284.98",
					 "4KiB=324MB/s --link 284980MB/sec",
					 "4KiB=2.592Gb/s --link 2279.84Gbps",
					 "4KiB=12.642us --link 265.408307GiB/s",
					 "'4KiB=12.642 \u00b5s' --link '2.27984 Tbit/s'",
					 "4KiB=0.012642ms --link 284.98GBps" };

START_TEST(one_figure_and_the_link_give_the_overhead)
{
	struct result run = shell("gpus=0", "gpusol explain --json %s", spellings[_i]);
	const json_t *model = the_row(run.report, "model", "{'fit_error_pct': null}");

	assert_status(run, 0);
	assert_near(model, "overhead_us", 12.628, 0.001);
	assert_near(model, "limit_gbps", 284.98, 1e-4);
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

static const struct {
	const char *arguments;
	const char *answer;
	const char *start; /* of the first note */
	const char *has;
	const char *lacks;
} answers[] = {
	{ "1=0.00101 256K=44.3717 1M=73.67519 32M=93.13052 --link 100", "healthy", "Healthy",
	  "93% of the link", "fit is off" },
	{ "32M=12.44 --link 15.75", "healthy", "Healthy",
	  "79% of the link, which is normal for PCIe. A larger block gains nothing", "raise" },
	{ "32M=11000MB/s --link 23000MB/s", "slower-path", "A slower path", "48%", "raise" },
	{ "4K=0.196 8K=0.294 16K=0.452 32K=0.642 --link 400Gb/s", "slower-path", "A slower path",
	  "0.928", "raise" },
	{ "8=0.00 1G=115.37 4G=116.26", "levels-off", "The figures level off",
	  "rounded to zero (1)", "Healthy" },
	{ "4KiB=0.324 --link 285", "overhead", "Bound by overhead",
	  "No PCIe link carries 285 GB/s, and 285 MB/s would", "slower" },
	{ "4KiB=9 --link 285", "overhead", "Bound by overhead", "one size", "MB/s" },
	{ "4K=0.4 --link pcie5x16", "overhead", "Bound by overhead", "Packet headers", "MB/s" },
	{ "4K=0.4 1M=80", "overhead", "Bound by overhead", "extrapolated", "the link" },
	{ "4K=0.4 64K=4 --link 400G", "overhead", "Bound by overhead", "rule out a slower path",
	  "Healthy" },
	{ "32M=11.9 --link pcie3x16", "healthy", "Healthy", "normal for PCIe", "narrow" },
	{ "32M=23.5 --link pcie4x16", "healthy", "Healthy", "normal for PCIe", "narrow" },
	{ "32M=9.7 --link pcie3x16", "undecided", "Undecided", "more than a narrower", "TCP" },
	{ "32M=13.2 --link pcie4x16", "slower-path", "A slower path", "narrow PCIe", "healthy" },
	{ "2=1.9us --link 400G", "overhead", "Bound by overhead", "raise the block:", "batches" },
	{ "1G=23 --link 200", "slower-path", "A slower path", "--link 200G", "MB/s" },
	{ "1G=23 --link 1600Gb/s", "slower-path", "A slower path", "12%", "would match" },
	{ "8G=235 --link 600", "slower-path", "A slower path", "both directions of NVLink3",
	  "bits" },
	/* What is normal for PCIe is not for a network. */
	{ "1G=39.5 --link 400G", "slower-path", "A slower path", "79%", "Healthy" },
	/* The first case, stopped early: it must not be taken for a slower path. */
	{ "1=0.00101 256K=44.3717 --link 100", "undecided", "Undecided", "larger size", "raise" },
	{ "1=0.00101 256K=44.3717 1M=73.67519 --link 100", "overhead", "Bound by overhead", "raise",
	  "slower" },
	{ "2M=14 --link 50", "undecided", "Undecided", "one size", "raise" },
	{ "4K=0.4 4M=20 --link 50", "slower-path", "A slower path", "level off", "raise" },
	{ "32M=10 33M=10.3 --link 50", "slower-path", "A slower path", "too long", "raise" },
	{ "512M=50 1G=82 --link 100", "healthy", "Healthy", "82%", "gains nothing" },
	{ "1M=47 8M=24 64M=48 --link 50", "uneven", "Uneven", "8 MiB gets only 48%", "Healthy" },
	{ "64K=20 1M=48 64M=12 --link 50", "uneven", "Uneven", "falls to 12 GB/s at 64 MiB",
	  "Healthy" },
};

START_TEST(the_first_sentence_says_whether_it_is_normal)
{
	struct result run = shell("", "gpusol explain --json %s", answers[_i].arguments);
	const char *notes = notes_of(run.report);
	const json_t *source = the_row(run.report, "source", "{}");

	assert_status(run, 0);
	assert_text(source, "answer", answers[_i].answer);
	ck_assert_msg(!strncmp(notes, answers[_i].start, strlen(answers[_i].start)), "%s", notes);
	assert_contains(notes, answers[_i].has);
	assert_lacks(notes, answers[_i].lacks);
	json_each(model, report_rows(run.report, "model"))
		ck_assert(!(get_number(model, "limit_gbps") < get_number(source, "best_gbps")));
}
END_TEST

START_TEST(the_fit_is_split_where_the_protocol_changes)
{
	struct result run =
		shell("", "gpusol explain --json 32M=93.13052 1=0.00101 256K=44.3717 1M=73.67519");
	const json_t *large = the_row(run.report, "model", "{'from_bytes': 262144, 'points': 3}");

	assert_near(the_row(run.report, "model", "{'from_bytes': 1}"), "overhead_us", 0.99, 0.01);
	assert_near(large, "overhead_us", 3.1, 0.05);
	assert_near(large, "limit_gbps", 94, 0.2);
}
END_TEST

static const struct {
	const char *name;
	double gbps;
} links[] = {
	{ "pcie5x16", 63.015 }, { "PCIe Gen4 x8", 15.754 }, { "gen3x16", 15.754 },
	{ "pcie-4.0", 31.508 }, { "pcie6x16", 121 },        { "400G", 50 },
	{ "100 GbE", 12.5 },    { "8x400G", 400 },          { "NDR", 50 },
	{ "2x hdr100", 25 },    { "nvlink4", 450 },         { "400", 400 },
	{ "2.5e1", 25 },
};

START_TEST(a_link_has_a_name)
{
	struct result run = shell("", "gpusol explain --json 4K=1 --link '%s'", links[_i].name);

	assert_status(run, 0);
	assert_near(the_row(run.report, "source", "{}"), "link_gbps", links[_i].gbps, 0.001);
}
END_TEST

START_TEST(a_fall_is_not_called_overhead)
{
	struct result run = shell("", "gpusol explain --json 4K=2 1M=48 64M=12 --link 50");

	ck_assert_double_lt(
		get_number(the_row(run.report, "explain", "{'payload_gbps': 12}"), "overhead_pct"),
		1);
}
END_TEST

START_TEST(a_time_is_that_of_the_batch)
{
	struct result run = shell("", "gpusol explain --json 100kB=20us --batch 10 --link 100");

	assert_near(the_row(run.report, "explain", "{}"), "payload_gbps", 50, 1e-6);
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
	{ "4K=300 --link 285", "above the link's 285 GB/s" },
	{ "4K", "not SIZE=GB/S" },
	{ "0=1 --link 2", "above zero" },
	{ "4Q=1 --link 2", "not a size" },
	{ "4K=0,324 --link 285", "'0,324' is not a rate" },
	{ "4K=1e-300 --link 285", "not a rate" },
	{ "4K=1 --link 400gb/s", "in bits or in bytes" },
	{ "4K=1 --link 400GB", "name the link" },
	{ "4K=1 --link pcie9x16", "name the link" },
	{ "4K=1 --link pcie5x3", "name the link" },
	{ "4K=1 --link 12us", "not a rate" },
	{ "4K=-1 --link 2", "not a rate" },
	{ "4K=0us --link 2", "not a rate" },
	{ "4K=1e-30us --link 2", "takes that time" },
	{ "8=0.00 --link 2", "too few points" },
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
	TEST_EACH(the_first_sentence_says_whether_it_is_normal, answers),
	TEST(the_fit_is_split_where_the_protocol_changes),
	TEST_EACH(a_link_has_a_name, links),
	TEST(a_fall_is_not_called_overhead),
	TEST(a_time_is_that_of_the_batch),
	TEST(figures_are_set_beside_a_saved_sweep),
	TEST_EACH(a_mistake_is_named, mistakes),
	{ 0 },
};
