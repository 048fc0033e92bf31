/* gpusol host: the link under load, what its ends can do, and the bridges above it. */
#include "support/harness.h"

#define QUICK "gpusol host --json -m driver --memory pinned --direction h2d --no-latency -s 256K"

/*
 * A sysfs with a root port, a switch and the GPU. Each takes its current GT/s and lanes, and then
 * the most that it can do.
 */
#define SYSFS(root, up, down, gpu)                                                                 \
	"d=$PWD/sys/devices/pci0000:90; mkdir -p sys/bus/pci/devices; "                            \
	"add() { d=$d/$1; mkdir -p $d; ln -s $d sys/bus/pci/devices/; "                            \
	"echo $2 GT/s PCIe >$d/current_link_speed; echo $3 >$d/current_link_width; "               \
	"echo $4 GT/s PCIe >$d/max_link_speed; echo $5 >$d/max_link_width; }; "                    \
	"add 0000:90:01.0 " root "; add 0000:91:00.0 " up "; add 0000:92:08.0 " down "; "          \
	"add 0000:a0:00.0 " gpu "; export HWLOC_FSROOT=$PWD HWLOC_COMPONENTS=xml,stop "            \
	"HWLOC_XMLFILE=$SOURCE/tests/data/two-sockets.xml; "
#define GOOD "32.0 16 32.0 16"

static const struct {
	const char *fake;
	const char *machine;
	const char *link;
	const char *note;
} machines[] = {
	/* The fake's idle link is Gen1. */
	{ "", SYSFS(GOOD, GOOD, GOOD, "2.5 16 32.0 16"),
	  "{'interconnect': 'pcie', 'link': 'Gen5 x16', 'card_link': 'Gen5 x16', "
	  "'slot_link': 'Gen5 x16', 'ceiling_gbps': 63.0154, 'capable_gbps': 63.0154, "
	  "'limited_by': null, 'slowest_port': null}",
	  "86% of the link." },
	{ "pcie_generation=3", "",
	  "{'generation': 3, 'width': 16, 'capable_generation': 5, 'ceiling_gbps': 15.7538, "
	  "'capable_gbps': 63.0154}",
	  "under load the link runs at Gen3, where its ends can do Gen5" },
	{ "pcie_width=8;pcie_max_width=8", SYSFS(GOOD, GOOD, "32.0 8 32.0 8", "32.0 8 32.0 16"),
	  "{'width': 8, 'card_width': 16, 'slot_width': 8, 'capable_gbps': 31.5077, "
	  "'card_gbps': 63.0154, 'limited_by': '0000:92:08.0'}",
	  "port 0000:92:08.0 allows no more; the card can do x16" },
	{ "pcie_generation=4;pcie_max_generation=4", "",
	  "{'card_generation': 5, 'slot_generation': 4, 'limited_by': null}",
	  "the slot allows no more; the card can do Gen5" },
	{ "pinned_gbps=27", SYSFS("16.0 16 16.0 16", "16.0 16 32.0 16", GOOD, GOOD),
	  "{'link': 'Gen5 x16', 'path_link': 'Gen4 x16', 'ceiling_gbps': 31.5077, "
	  "'capable_gbps': 31.5077, 'limited_by': '0000:90:01.0'}",
	  "port 0000:90:01.0 allows no more" },
	{ "pinned_gbps=13", SYSFS("32.0 4 32.0 16", "32.0 4 32.0 16", GOOD, GOOD),
	  "{'path_width': 4, 'slowest_port': '0000:90:01.0', 'capable_gbps': 63.0154, "
	  "'limited_by': null}",
	  "above bridge 0000:91:00.0 runs at x4" },
	/* A hypervisor's bridges. */
	{ "", SYSFS("2.5 1 2.5 1", "2.5 1 2.5 1", "16.0 32 16.0 32", GOOD),
	  "{'path_link': 'Gen5 x16', 'slot_link': null, 'capable_gbps': 63.0154, "
	  "'limited_by': null}",
	  "86% of the link." },
	{ "nvml=0;pinned_gbps=27", SYSFS(GOOD, GOOD, GOOD, "16.0 16 16.0 16"),
	  "{'link': 'Gen4 x16', 'slot_link': 'Gen5 x16', 'capable_link': 'Gen4 x16', "
	  "'limited_by': null}",
	  "86% of the link." },
	{ "nvml=0", SYSFS("Unknown 0 Unknown 255", GOOD, GOOD, "Unknown 0 Unknown 255"),
	  "{'link': null, 'ceiling_gbps': null}", "unknown, so it has no ceiling" },
	{ "pcie_generation=1;pinned_gbps=54", "", "{'link': null, 'ceiling_gbps': null}",
	  "said to be Gen1 x16, but carries more" },
	{ "c2c=1;pinned_gbps=400;pcie_width=1", "",
	  "{'interconnect': 'c2c', 'link': null, 'ceiling_gbps': null}",
	  "400.0 GB/s. The host link is not PCIe" },
	{ "integrated=1", "", "{'interconnect': 'integrated', 'ceiling_gbps': null}", "not PCIe" },
};

START_TEST(the_link_is_described)
{
	struct result run = shell(machines[_i].fake, "%s" QUICK, machines[_i].machine);

	assert_status(run, 0);

	const json_t *link = the_row(run.report, "host_link", machines[_i].link);

	assert_contains(notes_of(run.report), machines[_i].note);
	json_each(row, report_rows(run.report, "host")) {
		ck_assert(row_is_ok(row));
		ck_assert(same_value(get(row, "ceiling_gbps"), get(link, "ceiling_gbps")));
		ck_assert(!get(row, "pct_of_peak") == !get(link, "ceiling_gbps"));
	}
}
END_TEST

START_TEST(each_link_above_the_slot_has_a_row)
{
	struct result run = shell("", SYSFS(GOOD, "2.5 1 32.0 16", GOOD, GOOD) QUICK);

	ck_assert_uint_eq(count_rows(run.report, "host_path", "{}"), 1);
	the_row(run.report, "host_path",
		"{'bridge': '0000:91:00.0', 'port': '0000:90:01.0', 'link': 'Gen1 x1', "
		"'capable_link': 'Gen5 x16', 'ceiling_gbps': 0.25, 'emulated': true}");
}
END_TEST

const struct test tests[] = {
	TEST_EACH(the_link_is_described, machines),
	TEST(each_link_above_the_slot_has_a_row),
	{ 0 },
};
