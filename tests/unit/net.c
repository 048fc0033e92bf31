/* The parts of gpusol net that need no network. */
#include <poll.h>

#include "experiments/sweep/lending.h"
#include "experiments/sweep/net_ports.h"
#include "measure/transport.h"
#include "process/seal.h"
#include "run/ranks.h"
#include "support/harness.h"

static const struct {
	const char *text;
	const char *formatted; /* NULL if it is refused */
} addresses[] = {
	{ "node1:7000", "node1:7000" },
	{ " 10.0.0.1:0\r\n", "10.0.0.1:0" },
	{ "[fd00::1]:65535", "[fd00::1]:65535" },
	{ "fd00::1:7000", NULL },
	{ "[]:1", NULL },
	{ "a b:1", NULL },
	{ "a:", NULL },
	{ "a:-1", NULL },
	{ "a:1x", NULL },
	{ "a:18446744073709551617", NULL },
	{ "", NULL },
};

START_TEST(an_address_is_read_or_refused)
{
	struct error err = { 0 };
	struct address address;
	int result = address_parse(addresses[_i].text, &address, &err);

	ck_assert_int_eq(result, addresses[_i].formatted ? 0 : -1);
	if (result == 0)
		ck_assert_int_eq(strcmp(address_format(&address).text, addresses[_i].formatted), 0);
}
END_TEST

#define PUT "{proto|init} put from cuda/GPU0 length 4096 "
#define GUESS " 12.9 MB/s 0.59 us"

static const struct {
	const char *text;
	const char *name;
	const char *device;
	enum staging staging;
} requests[] = {
	{ PUT "zero-copy cuda_ipc/cuda" GUESS, "cuda_ipc", "cuda", STAGING_NONE },
	{ PUT "software emulation tcp/lo" GUESS, "tcp", "lo", STAGING_HOST },
	{ PUT "software emulation rc_mlx5/mlx5_0:1", "rc_mlx5", "mlx5_0:1", STAGING_HOST },
	{ PUT "zero-copy 50% on rc_mlx5/mlx5_0:1/path0 and 50% on rc_mlx5/mlx5_1:1" GUESS,
	  "rc_mlx5", "mlx5_0:1,mlx5_1:1", STAGING_NONE },
	{ PUT "cuda_copy/cuda, zero-copy, frag host dc_mlx5/mlx5_2:1" GUESS, "dc_mlx5", "mlx5_2:1",
	  STAGING_HOST },
	{ PUT "short rc_verbs/mlx5_0:1" GUESS, "rc_verbs", "mlx5_0:1", STAGING_UNKNOWN },
	{ "flags:0x0 <no debug info>", "", "", STAGING_UNKNOWN },
};

START_TEST(a_request_names_its_transport)
{
	struct transport transport = transport_of_request(requests[_i].text);

	ck_assert_str_eq(transport.name, requests[_i].name);
	ck_assert_str_eq(transport.device, requests[_i].device);
	ck_assert_int_eq(transport_staging(&transport), requests[_i].staging);
	assert_lacks(transport.protocol, "12.9");
}
END_TEST

START_TEST(an_endpoint_tells_only_what_its_lanes_share)
{
	struct transport one =
		transport_of_endpoint("#  lane[0]:  0:tcp/eth0.100.0 md[0] -> md[0]/tcp");
	struct transport two = transport_of_endpoint("#  lane[0]:  2:rc_mlx5/mlx5_0:1.0 md[2]\n"
						     "#  lane[1]: 13:ud_mlx5/mlx5_0:1.0 md[2]\n");

	ck_assert_str_eq(one.name, "tcp");
	ck_assert_str_eq(one.device, "eth0.100");
	ck_assert_str_eq(two.name, "");
	ck_assert_str_eq(two.device, "mlx5_0:1");
}
END_TEST

START_TEST(every_rank_meets_every_other_once_and_two_soon)
{
	const unsigned count = 2 + (unsigned)_i;

	for (unsigned rank = 0; rank < count; rank++) {
		uint64_t met = UINT64_C(1) << rank;

		for (unsigned round = 0; round < rounds_possible(count); round++) {
			unsigned partner = round_partner(count, round, rank);

			ck_assert_uint_eq(round_partner(count, round, partner), rank);
			met |= UINT64_C(1) << partner;
			if (round + 1 == rounds_needed(count))
				ck_assert_int_ge(__builtin_popcountll(met), count > 2 ? 3 : 2);
		}
		ck_assert_uint_eq(met, (UINT64_C(1) << count) - 1);
	}
}
END_TEST

#define PORT(name, pci, gbit, state)                                                               \
	"{'name': '" name "', 'port': 1, 'pci': '" pci "', 'rate_gbit': " #gbit                    \
	", 'state': '" state "'}"

/* Two GPUs are on the second socket, and one on the first. */
static const struct {
	const char *ports;
	const char *chosen;
	const char *remark;
} machines[] = {
	{ "", "- - - ", "" },
	{ PORT("a", "0000:a1:00.0", 100, "ACTIVE") "," PORT("b", "0000:11:00.1", 400, "ACTIVE"),
	  "b a a ", "" },
	{ PORT("a", "", 400, "ACTIVE") "," PORT("b", "", 25, "ACTIVE") "," PORT("c", "", 400,
										"ACTIVE"),
	  "a c a ", "" },
	{ PORT("a", "0000:a1:00.0", 400, "ACTIVE") "," PORT("b", "0000:11:00.1", 400, "DOWN"),
	  "a a a ", "b:1, is not active" },
};

START_TEST(each_gpu_gets_the_nearest_active_port)
{
	autofree char *xml = xasprintf("%s/tests/data/two-sockets.xml", getenv("SOURCE"));
	autofree char *text = xasprintf(
		"{'notes': [], 'tables': [{'name': 'nic', 'rows': [%s]}], 'gpus': ["
		"{'index': 0, 'pci': '0000:11:00.0'}, {'index': 1, 'pci': '0000:a0:00.0'}, "
		"{'index': 2, 'pci': '0000:a0:00.0'}]}",
		machines[_i].ports);
	scoped(machine_free) struct machine machine = { 0 };
	json_t *report = parse_json(text);
	struct error err = { 0 };
	char chosen[16] = "";

	ck_assert_int_eq(machine_load(&machine, xml, &err), 0);

	json_auto_t *ports = net_nearest_ports(report, &machine);

	json_each(port, ports)
		snprintf(chosen + 2 * port_index, 3, "%s ",
			 json_is_null(port) ? "-" : get_text(port, "name"));
	ck_assert_str_eq(chosen, machines[_i].chosen);
	assert_contains(notes_of(report), machines[_i].remark);
	ck_assert(!*notes_of(report) == !*machines[_i].remark);
}
END_TEST

/* Five like ports of 200 Gb/s. A Gen5 link has room for two, and a Gen4 link for one. */
START_TEST(a_gpu_gets_as_many_rails_as_its_link_can_fill)
{
	json_t *report = parse_json(
		"{'notes': [], 'gpus': [{'pcie_max_generation': 5, 'pcie_max_width': 16}, "
		"{'pcie_max_generation': 4, 'pcie_max_width': 16}], 'tables': [{'name': 'nic', "
		"'rows': []}]}");
	const struct machine unasked = { 0 };

	for (int i = 0; i < 5; i++)
		json_array_append_new(report_rows(report, "nic"),
				      json_pack("{sssisiss}", "name", "a", "port", i, "rate_gbit",
						200, "state", "ACTIVE"));

	json_auto_t *rails = net_rails(report, &unasked);

	ck_assert_uint_eq(json_array_size(json_array_get(rails, 0)), 2);
	ck_assert_uint_eq(json_array_size(json_array_get(rails, 1)), 1);
	ck_assert_double_eq(net_rails_gbit(report, &unasked), 600);
}
END_TEST

static int wait_for(void *context, int fd, short events, struct error *err)
{
	(void)context, (void)err;
	return poll(&(struct pollfd){ .fd = fd, .events = events }, 1, -1) - 1;
}

START_TEST(a_connection_that_came_before_the_seal_must_be_the_peers)
{
	struct error err = { 0 };
	const int listener = tcp_listen(&(struct address){ .host = "127.0.0.1" }, &err);
	const struct address address = tcp_address(listener, true);

	ck_assert_int_ge(tcp_connect(&address, wait_for, NULL, &err), 0);
	wait_for(NULL, listener, POLLIN, &err);
	ck_assert_int_ge(tcp_accept(listener), 0);

	json_auto_t *own = seal_ports(&err);

	ck_assert_int_eq(seal_check(own, &err), 0);
	ck_assert_int_eq(seal_check(parse_json("{}"), &err), -1);
	assert_contains(err.text, "is not the peer");
}
END_TEST

static int open_nothing(const json_t *request, json_t *answer, struct error *err)
{
	(void)request, (void)answer, (void)err;
	return 0;
}

static int share_nothing(const struct buffer *pool, json_t *answer, struct error *err)
{
	(void)pool, (void)answer, (void)err;
	return 0;
}

START_TEST(a_lender_touches_nothing_beyond_its_pool_or_out_of_turn)
{
	static const char *const talk[][2] = {
		{ "{'type': 'load', 'bytes': 1}", "error" },
		{ "{'type': 'lend', 'bytes': 100}", "error" },
		{ "{'type': 'open'}", "ok" },
		{ "{'type': 'open'}", "error" },
		{ "{'type': 'lend', 'bytes': 1125899906842624}", "skipped" },
		{ "{'type': 'lend', 'bytes': 2088960}", "ok" },
		{ "{'type': 'lend', 'bytes': 100}", "error" },
		{ "{'type': 'load', 'bytes': 2088960}", "ok" },
		{ "{'type': 'load', 'bytes': 2088961}", "error" },
		{ "{'type': 'bye'}", "ok" },
	};
	struct gpu none = { 0 };
	struct lender lender = {
		.gpu = &none, .open = open_nothing, .share = share_nothing, .lends_once = true
	};

	for (size_t i = 0; i < ARRAY_SIZE(talk); i++) {
		json_auto_t *answer = lender_answer(&lender, parse_json(talk[i][0]));

		assert_text(answer, "status", talk[i][1]);
		if (!strcmp(talk[i][1], "error"))
			assert_contains(get_text(answer, "reason"), "beyond the test buffer");
	}
	buffer_free(&lender.pool);
}
END_TEST

const struct test tests[] = {
	TEST_EACH(an_address_is_read_or_refused, addresses),
	TEST_EACH(a_request_names_its_transport, requests),
	TEST(an_endpoint_tells_only_what_its_lanes_share),
	TEST_ROUNDS(every_rank_meets_every_other_once_and_two_soon, 12),
	TEST_EACH(each_gpu_gets_the_nearest_active_port, machines),
	TEST(a_gpu_gets_as_many_rails_as_its_link_can_fill),
	TEST(a_connection_that_came_before_the_seal_must_be_the_peers),
	TEST(a_lender_touches_nothing_beyond_its_pool_or_out_of_turn),
	{ 0 },
};
