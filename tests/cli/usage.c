/* The command line. */
#include "support/harness.h"

static const struct {
	const char *command;
	const char *cause;
} mistakes[] = {
	{ "gpusol cpoy", "no command 'cpoy'" },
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
	{ "gpusol --ptx $BUILD/gpusol", "not PTX text" },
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
	struct result run =
		shell("gpus=0", "gpusol --help && gpusol topo --help && gpusol --version");

	assert_status(run, 0);
	assert_contains(run.out, "occupancy");
	assert_contains(run.out, "tile16_keep");
	assert_contains(run.out, "Usage: gpusol topo");
	assert_contains(run.out, PACKAGE_STRING);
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
	TEST(info_has_the_facts_and_makes_no_context),
	{ 0 },
};
