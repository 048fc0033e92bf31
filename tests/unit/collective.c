/* The search for slow nodes, NCCL's log, and whom the replies of ranks point to. */
#include "gpu/nccl.h"
#include "run/halving.h"
#include "run/replies.h"
#include "support/harness.h"

/* The rounds include that of the whole group. */
static const struct {
	unsigned nodes;
	unsigned rounds;
	uint64_t bad; /* a bit for each */
} fleets[] = {
	{ 64, 1, 0 },
	{ 64, 8, UINT64_C(1) << 41 },
	{ 64, 8, 0x8000100000200001 },
	{ 1000, 12, 1 << 20 },
	{ 5, 4, 1 << 1 },
	{ 7, 5, 1 << 6 },
	{ 64, 6, UINT64_MAX },
	{ 3, 1, 1 },
};

START_TEST(slow_nodes_are_found_in_few_rounds_and_fail_with_two_partners)
{
	const uint64_t bad = fleets[_i].bad;
	struct numbers all = { 0 };
	json_auto_t *pairs = json_object();
	unsigned failed_pairs[1000] = { 0 };

	for (uint64_t node = 0; node < fleets[_i].nodes; node++)
		array_append(all.values, all.count, node);

	scoped(halving_free) struct halving halving = halving_start(all);

	do {
		bool busy[1000] = { 0 };

		array_each(subgroup, halving.subgroups, halving.count) {
			const uint64_t *nodes = subgroup->nodes.values;

			subgroup->result = SUBGROUP_PASSED;
			array_each(node, nodes, subgroup->nodes.count) {
				ck_assert(!busy[*node]);
				busy[*node] = true;
				if (*node < 64 && bad >> *node & 1)
					subgroup->result = SUBGROUP_FAILED;
			}
			if (!halving.pair_rounds)
				continue;

			struct short_text pair = short_text("%d %d", (int)nodes[0], (int)nodes[1]);

			ck_assert(!get(pairs, pair.text));
			put_flag(pairs, pair.text, true);
			failed_pairs[nodes[0]] += subgroup->result == SUBGROUP_FAILED;
		}
	} while (halving_next(&halving));
	ck_assert_uint_eq(halving.round, fleets[_i].rounds);
	for (unsigned node = 0; halving.passed.count && node < 64; node++)
		ck_assert_uint_eq(failed_pairs[node], 2 * (bad >> node & 1));
}
END_TEST

#define RING(type) "Pattern 4, crossNic 0, nChannels 1, bw 1.2/1.2, type " type ", sameChannels 1"
#define VIA(way) "Channel 00/0 : 0[0] -> 1[1] " way

static const struct {
	const char *lines[3];
	enum nccl_path path;
	bool nvls;
} logs[] = {
	{ { RING("NVL/PIX"), "NVLS multicast support is available on dev 0" }, .nvls = false },
	{ { RING("NVL/PIX"), VIA("via P2P/CUMEM") }, .path = NCCL_PATH_NVLINK },
	{ { RING("PHB/PIX"), VIA("via P2P/IPC") }, .path = NCCL_PATH_PCIE },
	{ { RING("LOC/PHB"), VIA("via P2P/MNNVL") }, .path = NCCL_PATH_NVLINK },
	{ { VIA("via P2P/CUMEM") }, .path = NCCL_PATH_UNKNOWN },
	{ { VIA("via SHM/direct/direct"), VIA("via P2P/MNNVL") }, .path = NCCL_PATH_SHM },
	{ { VIA("[send] via NET/IB/1(3)/GDRDMA") }, .path = NCCL_PATH_GPUDIRECT },
	{ { VIA("[send] via NET/IB/0"), VIA("[send] via NET/IB/1/GDRDMA") },
	  .path = NCCL_PATH_RDMA },
	{ { VIA("[receive] via NET/Socket/0/Shared") }, .path = NCCL_PATH_SOCKETS },
	{ { "AllReduce: 8 Bytes -> Algo NVLS_TREE proto SIMPLE" }, NCCL_PATH_NVLINK, true },
	{ { "8 Bytes -> Algo 4 proto 2", "8 Bytes -> Algo 1 proto 2" }, NCCL_PATH_NVLINK, false },
};

START_TEST(the_log_gives_the_slowest_path)
{
	struct nccl_log log = { 0 };

	for (const char *const *line = logs[_i].lines; *line; line++) {
		autofree char *whole = xasprintf("n1:7:7 [0] NCCL INFO %s\n", *line);

		nccl_log_take(&log, whole);
	}
	ck_assert_int_eq(log.slowest, logs[_i].path);
	ck_assert_int_eq(log.nvls, logs[_i].nvls);
}
END_TEST

#define SAYS(host, gpu, status) "{'host': '" host "', 'gpu': " #gpu ", 'status': '" status "'},"
#define WAITED "{'host': 'c', 'gpu': 0, 'status': 'timeout', 'witness': true}"

/* Of three ranks. */
static const struct {
	const char *replies, *status, *host;
	double gpu; /* -1 for none */
} groups[] = {
	{ SAYS("a", 0, "ok") "{'status': 'ok'}", "error", "", -1 },
	{ SAYS("a", 0, "timeout") SAYS("a", 1, "timeout") WAITED, "timeout", "a", -1 },
	{ SAYS("a", 0, "timeout") SAYS("b", 0, "timeout") WAITED, "timeout", "", -1 },
	{ SAYS("a", 0, "timeout") SAYS("b", 1, "error") WAITED, "error", "b", 1 },
	{ SAYS("a", 0, "error") SAYS("b", 1, "corrupt") WAITED, "corrupt", "b", 1 },
	{ SAYS("a", 0, "corrupt") SAYS("b", 1, "corrupt") WAITED, "corrupt", "", -1 },
};

START_TEST(a_rank_is_named_only_if_it_stands_alone)
{
	autofree char *text = xasprintf("[%s]", groups[_i].replies);
	json_auto_t *row = json_object();

	replies_put_outcome(parse_json(text), 3, row);
	assert_text(row, "status", groups[_i].status);
	assert_text(row, "host", groups[_i].host);
	ck_assert_double_eq(fmax(get_number(row, "gpu"), -1), groups[_i].gpu);
}
END_TEST

const struct test tests[] = {
	TEST_EACH(slow_nodes_are_found_in_few_rounds_and_fail_with_two_partners, fleets),
	TEST_EACH(the_log_gives_the_slowest_path, logs),
	TEST_EACH(a_rank_is_named_only_if_it_stands_alone, groups),
	{ 0 },
};
