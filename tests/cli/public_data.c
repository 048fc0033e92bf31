/* Real devices and real machines, from public test data that is not part of the project. */
#include <unistd.h>

#include "support/verdicts.h"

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

/* From the XML of nvidia-smi to the settings of the fake. Of a repeated tag the first counts. */
static const char to_settings[] =
	"BEGIN { FS = \"[<>]\"; gpu = -1\n"
	"  n = split(\"product_name name 0 serial serial 0 replay_counter replays 1 \" \\\n"
	"    \"current_link_width pcie_width 1 max_link_gen pcie_max_generation 1 \" \\\n"
	"    \"max_link_gen pcie_generation 1 max_link_gen pcie_card_generation 1 \" \\\n"
	"    \"gpu_temp temperature 1 memory_temp memory_temperature 1 \" \\\n"
	"    \"current_power_limit power_limit 1000 default_power_limit default_power_limit 1000 "
	"\" \\\n"
	"    \"dram_correctable ecc_corrected 1 dram_uncorrectable ecc_errors 1 \" \\\n"
	"    \"remapped_row_corr remapped_rows 1 row_remapper_histogram_none spent_banks 1\", w, "
	"\" \") }\n"
	"/<gpu id/ { gpu++ }\n"
	"$2 == \"state\" && $3 == \"Completed\" { printf \"%d:fabric=3;\", gpu }\n"
	"{ for (i = 1; i < n; i += 3) if ($2 == w[i] && !seen[gpu, i]++)\n"
	"  printf \"%d:%s=%s;\", gpu, w[i + 1], !w[i + 2] ? $3 : $3 == \"N/A\" ? -1 : $3 * w[i + "
	"2] }\n"
	"END { printf \"gpus=%d\", gpu + 1 }\n";

static const struct {
	const char *name;
	const char *model;
	const char *verdict;
} captures[] = {
	{ "a100", "major=8;sms=108;nvlinks=12", "pass" },
	{ "b200", "major=10;sms=148", "pass" },
	{ "gb200", "major=10;sms=152;c2c=1;pinned_gbps=190", "pass" },
	{ "h100", "", "pass" },
	/* It has eight lanes of sixteen. */
	{ "l40s", "major=8;minor=9;sms=142;nvlinks=-1", "warn" },
};

START_TEST(a_node_in_service_is_not_drained)
{
	write_file("settings.awk", to_settings);

	autofree char *fake =
		xasprintf(SMALL_GPU "%s;%s", captures[_i].model,
			  shell("", "awk -f settings.awk \"$PUBLIC/captures/nvidia-smi-%s.xml\"",
				captures[_i].name)
				  .out);
	struct result run =
		shell(fake, "while read -r path text; do path=sys/class/infiniband/$path; "
			    "test -d ${path%%/*} || mkdir -p ${path%%/*}; echo \"$text\" >$path; "
			    "done <\"$PUBLIC/captures/sys-class-infiniband.tsv\"; "
			    "HWLOC_FSROOT=$PWD HWLOC_SYNTHETIC=core:8\\ pu:1 gpusol check --quick "
			    "--json --expect-nics 8");

	/* Its narrow counters are full. */
	assert_status(run, 0);
	the_row(run.report, "check", "{'gpu': null, 'verdict': 'warn', 'item': 'nic-errors'}");
	ck_assert_uint_eq(count_rows(run.report, "check", "{'gpu': null, 'verdict': 'warn'}"), 1);
	json_each(gpu, get(run.report, "gpus"))
		assert_text(gpu, "verdict", captures[_i].verdict);
	assert_contains(get_text(report_gpu(run.report, 0), "name"), "NVIDIA");
	ck_assert_uint_eq(count_rows(run.report, "nic", "{}"), 9);
}
END_TEST

static const struct {
	const char *arguments;
	size_t rows;
	double best_gbps;
	double overhead_us; /* of the smallest sizes */
} logs[] = {
	{ "ib_write_bw.log --link 200G", 23, 24.409, 0.35 },
	{ "all_reduce_perf.log --link nvlink3", 32, 235.26, 35 },
	{ "bandwidthTest.log --link pcie3x16", 81, 12.4, 2.7 },
};

START_TEST(the_logs_of_healthy_machines_are_healthy)
{
	struct result run =
		shell("", "gpusol explain --json \"$PUBLIC\"/captures/%s", logs[_i].arguments);

	assert_near(the_row(run.report, "source", "{'answer': 'healthy'}"), "best_gbps",
		    logs[_i].best_gbps, 0.001);
	ck_assert_uint_eq(count_rows(run.report, "explain", "{}"), logs[_i].rows);
	assert_near(json_array_get(report_rows(run.report, "model"), 0), "overhead_us",
		    logs[_i].overhead_us, logs[_i].overhead_us / 10);
}
END_TEST

const struct test tests[] = {
	TEST_EACH(the_logs_of_healthy_machines_are_healthy, logs),
	TEST_EACH(a_node_in_service_is_not_drained, captures),
	TEST(the_peak_of_each_device),
	TEST(the_locality_of_each_gpu),
	TEST_EACH(every_gpu_is_found_and_pinned_nearby, machines),
	{ 0 },
};
