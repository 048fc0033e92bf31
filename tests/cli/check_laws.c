/* What holds for every node: tried on seeded random ones, faulty and healthy. */
#include "judge/findings/check.h"
#include "support/fleet.h"
#include "support/verdicts.h"

/* Each is given to one GPU. */
static const char *const faults[] = {
	"speed=0.6",
	"speed=0.945",
	"ecc_errors=3",
	"remap_failed=1",
	"remap_pending=1",
	"throttle=0x40",
	"load_mhz=2619",
	"sm_mhz=490",
	"temperature=94",
	"sms=114",
	"ecc=0",
	"nvlinks=17",
	"pcie_width=4",
	"pcie_generation=3",
	"pinned_gbps=30",
	"corrupt=cuMemcpyDtoHAsync_v2",
	"stuck=2",
	"slow=2",
	"peer_gbps=90",
	"peer_corrupt.0=*",
	"peer_access=0",
	"driver_efficiency=0.5",
	"processes=1",
	"fail=nvmlDeviceGetClockInfo;error=15",
	"fail=cuMemcpyHtoD*;error=214",
	"wrong_sm=77",
	"slow_sm=5",
	"compute_speed=0.8",
	"xid=79",
	"recovery=1",
	"fabric=2",
	"nvlink_errors=40",
	"power_limit=500000",
	"memory_temperature=99",
	"remapped_rows=50",
	"sram_exceeded=1",
	"then_at=nvmlDeviceGetPcieReplayCounter;then_count=2;then=replays=9",
	"then_at=nvmlDeviceGetPcieReplayCounter;then_count=2;then=throttle=0x20",
};

#define HEALTHY_NODES 3
#define NODES (ARRAY_SIZE(faults) + HEALTHY_NODES)

/* Node N has fault N on a GPU other than the first, and perhaps another fault besides. */
static json_t *make_node(size_t number, bool second_fault)
{
	uint64_t seed = number;
	int gpus = 2 + (int)random_below(&seed, 2);
	const char *first = number < ARRAY_SIZE(faults) ? faults[number] : "speed=1";
	const char *second = second_fault && number < ARRAY_SIZE(faults) && random_below(&seed, 2)
				     ? faults[random_below(&seed, ARRAY_SIZE(faults))]
				     : "replays=0";
	autofree char *fake = xasprintf(SMALL_GPU "gpus=%d;0:%s;%d:%s", gpus, second,
					1 + (int)random_below(&seed, (uint64_t)gpus - 1), first);
	struct result run = shell(fake, "gpusol check --json -o saved.json");

	ck_assert_msg(has_text(run.report, "verdict", "pass") == (number >= ARRAY_SIZE(faults)),
		      "%s: %s", fake, notes_of(run.report));
	return json_deep_copy(run.report);
}

static const char *judge(json_t *report)
{
	struct error err = { 0 };

	ck_assert_msg(check_judge(report, &err) >= 0, "%s", err.text);
	return get_text(report, "verdict");
}

/* A fault must also keep its exit status from being 0. */
static void assert_no_pass(json_t *report, bool failed, const char *where, const char *key)
{
	scoped(judgement_free) struct judgement judgement = { .purpose = FOR_CHECK };

	engine_judge_report(&judgement, report, &(struct error){ 0 });
	if (judgement.verdict <= (failed ? VERDICT_WARN : VERDICT_PASS))
		ck_abort_msg("it passes without %s of %s", key, where);
}

static void take_out_members(json_t *report, bool failed, json_t *object, const char *where)
{
	json_auto_t *whole = json_copy(object);
	const char *key;
	json_t *value;

	json_object_foreach(whole, key, value) {
		if (json_is_null(value))
			continue;
		json_object_del(object, key);
		assert_no_pass(report, failed, where, key);
		json_object_set(object, key, value);
	}
}

static void take_out_items(json_t *report, bool failed, json_t *array, const char *where)
{
	for (size_t i = 0; i < json_array_size(array); i++) {
		json_auto_t *item = json_incref(json_array_get(array, i));

		json_array_remove(array, i);
		assert_no_pass(report, failed, where, "an item");
		json_array_insert(array, i, item);
		take_out_members(report, failed, item, where);
	}
}

/* To the decoder, a member that is null and one that is not there are the same. */
START_TEST(taking_out_any_fact_never_turns_a_fault_into_a_pass)
{
	json_auto_t *report = make_node((size_t)_i, false);
	bool failed = !has_text(report, "verdict", "warn");

	ck_assert(!has_text(report, "verdict", "unknown") || strstr(faults[_i], "processes"));
	take_out_members(report, failed, report, "the report");
	take_out_members(report, failed, get(report, "host"), "the host");
	take_out_items(report, failed, get(report, "gpus"), "gpus");
	take_out_items(report, failed, get(report, "tables"), "tables");
	json_each(table, get(report, "tables"))
		if (get(table, "row_count"))
			take_out_items(report, failed, get(table, "rows"), get_text(table, "name"));
}
END_TEST

static json_t *rows_without(const json_t *report, const struct rule *waived)
{
	json_t *rows = json_array();

	json_each(row, report_rows(report, "check")) {
		const struct rule *rule = rule_named(get_text(row, "item"));

		if (rule != waived && !(rule->follows && rule_named(rule->follows) == waived))
			json_array_append(rows, row);
	}
	return rows;
}

/* Turning "busy" off is no mere waiver: it says that the GPUs were idle. */
static void assert_waivers_stay_in_their_cells(const json_t *report)
{
	for (const struct rule *rule = rules; rule->name; rule++) {
		if (rule->freedom == FIXED || !strcmp(rule->name, "busy"))
			continue;

		json_auto_t *waived = json_deep_copy(report);
		json_auto_t *before = rows_without(report, rule);

		json_array_append_new(get(get(waived, "criteria"), "limits"),
				      json_sprintf("%s=off", rule->name));
		judge(waived);
		ck_assert_msg(json_equal(before, report_rows(waived, "check")), "%s", rule->name);
	}
}

static void shuffle(json_t *array, uint64_t *seed)
{
	for (size_t left = json_array_size(array); left > 1; left--) {
		size_t pick = random_below(seed, left);

		json_array_append(array, json_array_get(array, pick));
		json_array_remove(array, pick);
	}
}

static void assert_order_changes_nothing(const json_t *report, uint64_t seed)
{
	json_auto_t *shuffled = json_deep_copy(report);

	shuffle(get(shuffled, "gpus"), &seed);
	shuffle(get(shuffled, "tables"), &seed);
	judge(shuffled);
	ck_assert_uint_eq(count_rows(shuffled, "check", "{}"), count_rows(report, "check", "{}"));
	json_each(row, report_rows(report, "check"))
		assert_text(item_of(shuffled, get(row, "gpu") ? (int)get_number(row, "gpu") : -1,
				    get_text(row, "item")),
			    "verdict", get_text(row, "verdict"));
}

START_TEST(a_verdict_depends_on_the_evidence_alone)
{
	json_auto_t *report = make_node((size_t)_i, true);
	const char *verdict = get_text(report, "verdict");

	assert_text(shell("", "gpusol check --from saved.json --json").report, "verdict", verdict);
	assert_text(shell("", "gpusol compare saved.json --json").report, "verdict", verdict);
	assert_waivers_stay_in_their_cells(report);
	assert_order_changes_nothing(report, (uint64_t)_i);
}
END_TEST

START_TEST(the_order_of_files_changes_nothing)
{
	json_auto_t *fleet = json_array();
	json_auto_t *first = NULL;
	uint64_t seed = (uint64_t)_i;

	for (int i = 0; i < 6; i++) {
		json_auto_t *report = make_node(random_below(&seed, NODES), false);

		put_textf(report, "started", "2020-01-0%dT00:00:00Z",
			  1 + (int)random_below(&seed, 2));
		put_integer(report, "started_us", 0);
		json_array_append_new(fleet,
				      report_as_host(report, i % 3 ? i % 3 == 1 ? "b" : "c" : "a"));
	}
	for (int i = 0; i < 5; i++) {
		shuffle(fleet, &seed);
		ck_assert_int_eq(json_dump_file(fleet, "fleet", 0), 0);

		const json_t *report = shell("", "gpusol compare fleet --json").report;

		first = first ? first : json_deep_copy(report);
		ck_assert(json_equal(report_rows(first, "hosts"), report_rows(report, "hosts")));
		ck_assert_uint_eq(count_rows(first, "compare", "{'verdict': 'fail'}"),
				  count_rows(report, "compare", "{'verdict': 'fail'}"));
	}
}
END_TEST

/* The names as drivers give them, with the lowest copy that is known of a healthy one. */
static const struct {
	const char *name;
	int minor;
	double copy_pct;
} cards[] = {
	{ "Tesla V100-SXM2-32GB", 0, 84.9 },
	{ "Tesla V100-PCIE-16GB", 0, 84.9 },
	{ "Tesla T4", 5, 74.9 },
	{ "NVIDIA A10", 6, 78.2 },
	{ "NVIDIA A100-SXM4-80GB", 0, 76.7 },
	{ "NVIDIA A100 80GB PCIe", 0, 78.8 },
	{ "NVIDIA A800-SXM4-80GB", 0, 76.8 },
	{ "NVIDIA A800 80GB PCIe", 0, 76.8 },
	{ "NVIDIA L4", 9, 78.3 },
	{ "NVIDIA L40S", 9, 81 },
	{ "NVIDIA H100 80GB HBM3", 0, 90 },
	{ "NVIDIA H100 PCIe", 0, 80.4 },
	{ "NVIDIA H100 NVL", 0, 67.7 },
	{ "NVIDIA H800", 0, 76.4 },
	{ "NVIDIA H20", 0, 82.5 },
	{ "NVIDIA H200", 0, 90 },
	{ "NVIDIA H200 NVL", 0, 61.3 },
	{ "NVIDIA GH200 480GB", 0, 70.6 },
	{ "NVIDIA B200", 0, 70.8 },
	{ "NVIDIA GB200", 0, 72.1 },
	{ "NVIDIA B300 SXM6 AC", 3, 78.5 },
	{ "NVIDIA GB300", 3, 83.6 },
	{ "NVIDIA RTX PRO 6000 Blackwell Server Edition", 0, 76.8 },
	{ "NVIDIA GB10", 1, 90 },
};

START_TEST(a_healthy_node_of_every_profile_passes)
{
	const struct profile *profile = profile_at((unsigned)_i);
	autofree char *fake =
		xasprintf(SMALL_GPU "gpus=2;name=%s;major=%g;minor=%d;sms=%g;speed=%"
				    "g;nvlinks=%g;peer_gbps=%g;c2c=%d;pinned_gbps=%g;"
				    "integrated=%d;memory=%d",
			  cards[_i].name, profile->major, cards[_i].minor, profile->sms,
			  cards[_i].copy_pct / 90, profile->nvlinks,
			  fmax(0.8 * profile->nvlinks * profile->nvlink_gbps, 40),
			  profile->c2c_gbps > 0, fmax(0.66 * profile->c2c_gbps, 54),
			  profile->integrated, profile->integrated ? 1400000 : 700000);
	struct result run = shell(fake, "gpusol check --json --strict");

	ck_assert_ptr_null(profile_at(ARRAY_SIZE(cards)));
	assert_text(report_gpu(run.report, 0), "profile", profile->name);
	ck_assert_msg(has_text(run.report, "verdict", "pass"), "%s", notes_of(run.report));
}
END_TEST

const struct test tests[] = {
	TEST_EACH(taking_out_any_fact_never_turns_a_fault_into_a_pass, faults),
	TEST_ROUNDS(a_verdict_depends_on_the_evidence_alone, NODES),
	TEST_ROUNDS(the_order_of_files_changes_nothing, 3),
	TEST_EACH(a_healthy_node_of_every_profile_passes, cards),
	{ 0 },
};
