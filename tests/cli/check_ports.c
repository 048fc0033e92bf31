/* The network ports, in made-up trees of sysfs. */
#include "support/verdicts.h"

/* "port N FILE TEXT" writes an attribute of a port. Four adapters start out healthy. */
#define PORTS                                                                                      \
	"ib=sys/class/infiniband; port() { echo \"$3\" >$ib/mlx5_$1/ports/1/$2; }; "               \
	"for n in 0 1 2 3; do mkdir -p $ib/mlx5_$n/ports/1/counters; "                             \
	"echo MT4129 >$ib/mlx5_$n/hca_type; echo 28.41.1000 >$ib/mlx5_$n/fw_ver; "                 \
	"port $n state '4: ACTIVE'; port $n phys_state '5: LinkUp'; "                              \
	"port $n rate '400 Gb/sec (4X NDR)'; port $n link_layer InfiniBand; "                      \
	"port $n counters/symbol_error 7; port $n counters/link_downed 0; done; "                  \
	"export HWLOC_FSROOT=$PWD HWLOC_COMPONENTS=xml,stop "                                      \
	"HWLOC_XMLFILE=$SOURCE/tests/data/two-sockets.xml; "
#define UNCABLED "port 2 state '1: DOWN'; port 2 phys_state '2: Polling'; port 2 rate '10 Gb/sec'"
#define FIFTH "cp -r $ib/mlx5_0 $ib/mlx5_4; "
#define CHECK "gpusol check --quick --json --limit gpus=off"

static const struct {
	const char *change;
	const char *options;
	const char *verdict;
	const char *words;
} machines[] = {
	{ ":", "--expect-nics 4", "pass", "" },
	{ "rm -r sys", "", "pass", "" },
	{ "rm -r sys", "--expect-nics 1", "fail", "0 network ports are active" },
	{ UNCABLED, "", "pass", "" },
	{ UNCABLED, "--expect-nics 4", "fail", "3 network ports are active" },
	{ UNCABLED "; port 2 counters/link_downed 1", "", "warn", "mlx5_2/1 is DOWN, and was up" },
	{ UNCABLED "; port 2 phys_state '3: Disabled'", "", "pass", "" },
	{ UNCABLED "; port 2 phys_state '3: Disabled'; port 2 counters/link_downed 7", "", "warn",
	  "was up" },
	{ "port 1 state '1: DOWN'", "", "fail", "mlx5_1/1 is DOWN" },
	{ "port 1 state '2: INIT'", "", "fail", "mlx5_1/1 is INIT" },
	{ "for n in 0 1 2 3; do port $n state '2: INIT'; done", "", "warn", "none of its kind" },
	{ "port 3 rate '100 Gb/sec (1X NDR)'", "", "fail", "mlx5_3/1 runs at 100 Gb/s" },
	{ "port 3 rate '200 Gb/sec (4X HDR)'", "", "warn", "mlx5_3/1 runs at 200 Gb/s" },
	{ "port 3 rate '25 Gb/sec'; port 3 link_layer Ethernet", "", "pass", "" },
	/* Only rails make up the count, unless more are expected than there can be. */
	{ UNCABLED ";" FIFTH "echo storage >$ib/mlx5_4/board_id; for n in 0 1 2 3; do echo rail "
		   ">$ib/mlx5_$n/board_id; done",
	  "--expect-nics 4", "fail", "3 network ports are active" },
	{ UNCABLED ";" FIFTH "port 4 link_layer Ethernet", "--expect-nics 4", "fail", "4 rails" },
	{ UNCABLED ";" FIFTH
		   "mkdir $ib/mlx5_4/device; printf '\\202\\0SMDL=SW_MNG' >$ib/mlx5_4/device/vpd",
	  "--expect-nics 4", "fail", "1 other port" },
	{ FIFTH "port 4 link_layer Ethernet", "--expect-nics 5", "pass", "" },
	{ "port 1 counters/symbol_error 65535", "", "unknown", "stuck at its maximum" },
	{ "port 1 counters/link_downed 255", "", "warn", "link_downed of port mlx5_1/1" },
	{ "port 1 counters/excessive_buffer_overrun_errors 15", "", "warn", "stuck" },
	{ "port 1 counters/symbol_error 255", "", "pass", "" },
	/* Odd files. */
	{ "port 0 counters/link_downed 25; port 1 counters/symbol_error 'N/A (no PMA)'; "
	  "port 2 rate ''; rm $ib/mlx5_3/fw_ver; touch $ib/stray; mkdir $ib/empty",
	  "", "pass", "" },
	{ "rm $ib/mlx5_0/ports/1/rate; mkfifo $ib/mlx5_0/ports/1/rate", "", "pass", "" },
	{ "printf '<b>\\377' >$ib/mlx5_0/fw_ver", "", "pass", "" },
	{ "port 3 rate '100 Gb/sec'; : >$ib/mlx5_3/hca_type", "", "unknown",
	  "mlx5_3/1 runs at 100 Gb/s" },
	{ "port 3 state '2: INIT'; echo N/A >$ib/mlx5_3/hca_type", "", "unknown",
	  "mlx5_3/1 is INIT" },
	{ "port 3 rate '25 Gb/sec'; : >$ib/mlx5_3/hca_type; port 1 rate '100 Gb/sec'", "", "fail",
	  "mlx5_1/1 runs at 100 Gb/s" },
	{ "port 0 state ''", "--expect-nics 4", "unknown", "the state of 1 cannot be read" },
};

START_TEST(a_node_gets_the_verdict_of_its_ports)
{
	struct result run = shell(SMALL_GPU, PORTS "%s; " CHECK " %s", machines[_i].change,
				  machines[_i].options);

	ck_assert_msg(has_text(run.report, "verdict", machines[_i].verdict), "%s%s", run.err,
		      notes_of(run.report));
	assert_contains(notes_of(run.report), machines[_i].words);
	assert_text(report_gpu(run.report, 0), "verdict", "pass");
}
END_TEST

/* The counter rises while a call hangs, which is between the two readings. */
START_TEST(only_errors_that_rise_during_the_run_count)
{
	struct result run = shell(SMALL_GPU "hang=cuMemHostAlloc", PORTS
				  "mkdir $ib/mlx5_2/ports/1/hw_counters; roce() { port 2 "
				  "hw_counters/packet_seq_err $1; "
				  "port 2 hw_counters/np_cnp_sent $2; }; roce 4 50; " CHECK
				  " --timeout 2 & until test -s hung; do sleep 0.02; "
				  "done; port 1 counters/symbol_error 19; roce 7 90; wait $!");
	const json_t *row = item_of(run.report, -1, "nic-errors");

	assert_text(row, "verdict", "warn");
	assert_text(row, "finding", "the errors of port mlx5_1/1 rose by 12: symbol_error");
	assert_text(item_of(run.report, -1, "nic-retries"), "verdict", "warn");
	row = the_row(run.report, "nic",
		      "{'new_errors': 0, 'new_retries': 3, 'retrying': 'packet_seq_err'}");
	assert_near(get(row, "counters"), "np_cnp_sent", 90, 0.5);
	ck_assert(has_word(the_row(run.report, "nic", "{'new_errors': 12}"), "absent",
			   "new_retries"));
}
END_TEST

START_TEST(info_and_topo_show_a_port_with_its_link_and_its_gpu)
{
	static const char *const commands[] = { "info", "topo" };

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		struct result run = shell(
			"pci=0000:a0:00.0",
			PORTS "d=sys/bus/pci/devices/0000:a0:00.0; mkdir -p $d; "
			      "echo 32.0 GT/s PCIe >$d/current_link_speed; "
			      "echo 8 >$d/current_link_width; ln -sfn $PWD/$d $ib/mlx5_0/device; "
			      "gpusol %s --json -g 0000:a0:00.0",
			commands[i]);

		the_row(run.report, "nic",
			"{'name': 'mlx5_0', 'port': 1, 'state': 'ACTIVE', 'rate_gbit': 400, "
			"'link_layer': 'InfiniBand', 'firmware': '28.41.1000', "
			"'pcie_link': 'Gen5 x8'}");
		ck_assert_uint_eq(
			json_array_size(
				get(the_row(run.report, "nic", "{'name': 'mlx5_0'}"), "gpus")),
			1);
	}
}
END_TEST

START_TEST(compare_lists_the_nodes_whose_firmware_or_power_limit_differs)
{
	shell(SMALL_GPU,
	      PORTS CHECK " | sed 's/\"name\": \"'$(uname -n)'\"/\"name\": \"n1\"/' >1.json");
	shell(SMALL_GPU "uuid=1;power_limit=690000;vbios=96.00.00.01",
	      PORTS "echo 28.39.2048 >$ib/mlx5_0/fw_ver; " CHECK " >2.json");

	struct result run = shell("", "gpusol compare 1.json 2.json --json");

	assert_status(run, 0);
	the_row(run.report, "differences",
		"{'property': 'power_limit', 'setting': '700 W', 'hostlist': 'n1'}");
	the_row(run.report, "differences", "{'property': 'vbios', 'setting': '96.00.00.01'}");
	the_row(run.report, "differences",
		"{'property': 'nic_firmware', 'setting': '28.39.2048 28.41.1000'}");
}
END_TEST

#define ALL_AT_100 "for n in 0 1 2 3; do port $n rate '100 Gb/sec'; done; "

START_TEST(ports_are_held_to_the_fleet_and_to_the_baseline)
{
	shell(SMALL_GPU, PORTS CHECK " --host-name n1 >1.json; " CHECK " --host-name n2 >2.json");
	assert_status(shell(SMALL_GPU, PORTS ALL_AT_100 CHECK " --host-name n3 >3.json"), 0);
	ck_assert_str_eq(shell("", "gpusol compare --bad-hosts [123].json").out, "n3\n");
	assert_contains(
		notes_of(shell("", "gpusol check --json --from 3.json --baseline 1.json").report),
		"runs at 100 Gb/s, where the baseline has 400");
	assert_text(item_of(shell(SMALL_GPU, PORTS UNCABLED "; " CHECK " --baseline 1.json").report,
			    -1, "nics"),
		    "verdict", "fail");
}
END_TEST

const struct test tests[] = {
	TEST_EACH(a_node_gets_the_verdict_of_its_ports, machines),
	TEST(ports_are_held_to_the_fleet_and_to_the_baseline),
	TEST(only_errors_that_rise_during_the_run_count),
	TEST(info_and_topo_show_a_port_with_its_link_and_its_gpu),
	TEST(compare_lists_the_nodes_whose_firmware_or_power_limit_differs),
	{ 0 },
};
