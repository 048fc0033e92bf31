/* Locality, and where workers are put. */
#include <errno.h>
#include <sched.h>
#include <sys/syscall.h>

#include "support/harness.h"

#define XML "$SOURCE/tests/data/two-sockets.xml"

/* A sysfs with one GPU, and the topology of XML, which does not have that GPU. */
#define SYSFS(address, node)                                                                       \
	"d=sys/bus/pci/devices/" address "; mkdir -p $d; echo " node " >$d/numa_node; "            \
	"echo 0x10de >$d/vendor; echo 0x030200 >$d/class; "                                        \
	"echo '16.0 GT/s PCIe' >$d/max_link_speed; echo 8 >$d/max_link_width; "                    \
	"export HWLOC_FSROOT=$PWD HWLOC_XMLFILE=" XML " HWLOC_COMPONENTS=xml,stop; "

static const json_t *binding_of(struct result run, int gpu)
{
	assert_status(run, 0);
	return get(report_gpu(run.report, gpu), "binding");
}

/* The highest CPU that the test may use. */
static int last_cpu(void)
{
	cpu_set_t set;
	int last = 0;

	sched_getaffinity(0, sizeof(set), &set);
	for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++)
		last = CPU_ISSET(cpu, &set) ? (int)cpu : last;
	return last;
}

START_TEST(the_tree_leads_from_node_to_gpu)
{
	struct result run = shell("gpus=0", "gpusol topo -i " XML);

	assert_status(run, 0);
	assert_contains(run.out, "NUMA node 4\n"
				 "`-host bridge 0000:90\n"
				 "  `-bridge 0000:90:01.0\n"
				 "    |-GPU 0000:a0:00.0   4-7                 4\n"
				 "    `-GPU 0000:a1:00.0   4-7                 6\n");
	assert_lacks(run.out, "0000:11:00.1");
}
END_TEST

static const struct {
	const char *options;
	const char *row;
} choices[] = {
	{ "", "{'pci': '0000:11:00.0', 'cpus': '0-3', 'numa_nodes': [0], 'pin_cpu': 1, "
	      "'pin_local': true}" },
	{ "", "{'pci': '0000:f0:00.0', 'cpus': null, 'numa_nodes': null, 'pin_local': null}" },
	{ "--cpus 2-3",
	  "{'pci': '0000:a0:00.0', 'pin_cpu': 3, 'pin_local': false, 'pin_shared': true}" },
	{ "--cpus 3,7 -g a1:00.0", "{'pin_cpu': 7, 'pin_local': true, 'pin_shared': false}" },
	{ "--numa-node 0 -g 1", "{'pci': '0000:a0:00.0', 'pin_cpu': 1, 'pin_local': false}" },
	{ "--no-pin -g 0", "{'pin_cpu': null}" },
};

START_TEST(each_gpu_gets_its_cpu)
{
	struct result run =
		shell("gpus=0", "gpusol topo --json -i " XML " %s", choices[_i].options);

	assert_status(run, 0);
	the_row(run.report, "topo", choices[_i].row);
}
END_TEST

START_TEST(only_host_memory_counts)
{
	struct result run = shell("gpus=0", "gpusol topo --json -i " XML);

	ck_assert_uint_eq(count_rows(run.report, "numa", "{}"), 2);
	the_row(run.report, "topo", "{'pci': '0000:a0:00.0', 'numa_nodes': [4]}");
	ck_assert_int_eq(shell("gpus=0", "gpusol topo --numa-node 255 -i " XML).status, 2);
}
END_TEST

START_TEST(gpus_are_matched_by_address_not_by_order)
{
	struct result run = shell("gpus=2;0:pci=0000:A1:00.0;1:pci=0000:11:00.0;1:vbios=second",
				  "HWLOC_XMLFILE=" XML " gpusol info --json");

	the_row(run.report, "info", "{'gpu': 0, 'cpus': '4-7'}");
	the_row(run.report, "info", "{'gpu': 1, 'cpus': '0-3', 'vbios': 'second'}");
}
END_TEST

START_TEST(a_wide_pci_domain_is_found_in_sysfs)
{
	struct result run =
		shell("nvml=0;pci=10000:01:00.0", SYSFS("10000:01:00.0", "4") "gpusol info --json");

	the_row(run.report, "info",
		"{'cpus': '4-7', 'numa_nodes': [4], 'pcie_max_link': 'Gen4 x8'}");
	the_row(shell("", SYSFS("10000:01:00.0", "4") "gpusol topo --json").report, "topo",
		"{'pci': '10000:01:00.0', 'cpus': '4-7'}");
}
END_TEST

START_TEST(node_minus_one_is_not_node_zero)
{
	struct result run = shell("", SYSFS("0000:a0:00.0", "-1") "gpusol info --json");

	the_row(run.report, "info", "{'cpus': null, 'numa_nodes': null}");
	assert_contains(notes_of(run.report), "Locality unknown");
}
END_TEST

START_TEST(a_worker_stays_inside_the_allowed_set)
{
	struct result run = shell("gpus=2", "taskset -c %d gpusol --json -m graph", last_cpu());

	for (int gpu = 0; gpu < 2; gpu++) {
		ck_assert_int_eq(strtol(get_text(binding_of(run, gpu), "cpus"), NULL, 10),
				 last_cpu());
		ck_assert(get_flag(binding_of(run, gpu), "shared"));
	}
}
END_TEST

START_TEST(the_binding_is_read_back)
{
	struct result pinned = shell("", "gpusol --json -m graph --cpus %d", last_cpu());
	struct result unpinned = shell("", "gpusol --json -m graph --no-pin");
	struct result allowed =
		shell("", "awk '/^Cpus_allowed_list/ { printf $2 }' /proc/self/status");
	autofree char *cpu = xasprintf("%d", last_cpu());

	assert_text(binding_of(pinned, 0), "cpus", cpu);
	assert_text(binding_of(unpinned, 0), "cpus", allowed.out);
}
END_TEST

START_TEST(a_container_that_refuses_is_not_fatal_and_not_silent)
{
	refuse_system_call(SYS_set_mempolicy, EPERM);
	refuse_system_call(SYS_get_mempolicy, EPERM);

	struct result run = shell("", "gpusol --json -m graph --numa-node 0");

	assert_text(binding_of(run, 0), "memory_policy", "unverified");
	assert_near(binding_of(run, 0), "asked_node", 0, 1e-9);
	assert_contains(notes_of(run.report), "cannot take memory from NUMA node 0");
}
END_TEST

const struct test tests[] = {
	TEST(the_tree_leads_from_node_to_gpu),
	TEST_EACH(each_gpu_gets_its_cpu, choices),
	TEST(only_host_memory_counts),
	TEST(gpus_are_matched_by_address_not_by_order),
	TEST(a_wide_pci_domain_is_found_in_sysfs),
	TEST(node_minus_one_is_not_node_zero),
	TEST(a_worker_stays_inside_the_allowed_set),
	TEST(the_binding_is_read_back),
	TEST(a_container_that_refuses_is_not_fatal_and_not_silent),
	{ 0 },
};
