/* Real devices and real machines, from public test data that is not part of the project. */
#include <unistd.h>

#include "support/harness.h"

const char *skip_reason(void)
{
	autofree char *path = xasprintf("%s/devices.tsv", getenv("PUBLIC"));

	return access(path, R_OK) == 0 ? NULL : "no public test data; set GPUSOL_TEST_DATA";
}

/* The lines of a table, without its comments and its heading. The caller frees them. */
static char *lines_of(const char *file)
{
	return xstrdup(shell("", "grep -v '^#' \"$PUBLIC/%s\" | tail -n +2", file).out);
}

static bool next_line(char **rest, char **fields, size_t count)
{
	char *line = strsep(rest, "\n");

	for (size_t i = 0; i < count; i++)
		fields[i] = strsep(&line, "\t");
	return fields[count - 1] != NULL;
}

START_TEST(the_peak_of_each_device)
{
	autofree char *lines = lines_of("devices.tsv");
	char *rest = lines;
	char *field[8];
	size_t count = 0;

	for (; next_line(&rest, field, ARRAY_SIZE(field)); count++) {
		autofree char *fake = xasprintf("clock_khz=%s;bus_bits=%s;integrated=%s", field[3],
						field[4], field[6]);
		const json_t *gpu = report_gpu(shell(fake, "gpusol info --json").report, 0);

		if (!strcmp(field[7], "unknown"))
			assert_null(gpu, "peak_gbps");
		else
			assert_near(gpu, "peak_gbps", strtod(field[7], NULL), 0.051);
	}
	ck_assert_uint_gt(count, 20);
}
END_TEST

START_TEST(the_locality_of_each_gpu)
{
	autofree char *lines = lines_of("topologies/expected.tsv");
	char *rest = lines;
	char *field[4];
	size_t count = 0;

	for (; next_line(&rest, field, ARRAY_SIZE(field)); count++) {
		autofree char *match = xasprintf(
			"{'pci': '%s', 'cpus': '%s', 'numa_nodes': [%s], 'pin_local': true}",
			field[1], field[2], field[3]);

		the_row(shell("", "gpusol topo --json -i \"$PUBLIC/topologies/%s\" -g %s", field[0],
			      field[1])
				.report,
			"topo", match);
	}
	ck_assert_uint_gt(count, 40);
}
END_TEST

static const struct {
	const char *file;
	size_t gpus;
	size_t sharing;
} machines[] = {
	{ "aws-p4d-8xa100.xml", 8, 0 },     { "aws-p5-8xh100.xml", 8, 0 },
	{ "dgx2-16xv100.xml", 16, 16 },     { "epyc-turin-nps4-4xh200.xml", 4, 0 },
	{ "grace-gh200-no-pci.xml", 0, 0 },
};

START_TEST(every_gpu_is_found_and_pinned_nearby)
{
	struct result run =
		shell("", "gpusol topo --json -i \"$PUBLIC/topologies/%s\"", machines[_i].file);

	assert_status(run, 0);
	ck_assert_uint_eq(count_rows(run.report, "topo", "{}"), machines[_i].gpus);
	ck_assert_uint_eq(count_rows(run.report, "topo", "{'pin_local': true}"), machines[_i].gpus);
	ck_assert_uint_eq(count_rows(run.report, "topo", "{'pin_shared': true}"),
			  machines[_i].sharing);
}
END_TEST

const struct test tests[] = {
	TEST(the_peak_of_each_device),
	TEST(the_locality_of_each_gpu),
	TEST_EACH(every_gpu_is_found_and_pinned_nearby, machines),
	{ 0 },
};
