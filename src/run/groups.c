#include "run/groups.h"

#include <math.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "experiments/health/check.h"
#include "experiments/links/rank.h"
#include "run/halving.h"
#include "run/replies.h"

/* Published rates are for the former. Over PCIe or TCP it would take too long, and gain nothing. */
#define FAST_BYTES (8 * GIB)
#define SLOW_BYTES GIB
#define SHARE_BYTES 16
#define SAMPLE_SECONDS 0.25
#define MOST_REPEATS 100

static const char *const path_names[NCCL_PATH_COUNT] = {
	[NCCL_PATH_NVLINK] = "nvlink", [NCCL_PATH_PCIE] = "pcie",
	[NCCL_PATH_SHM] = "shm",       [NCCL_PATH_GPUDIRECT] = "rdma-gpudirect",
	[NCCL_PATH_RDMA] = "rdma",     [NCCL_PATH_SOCKETS] = "sockets",
};

/* What the groups of a round measure: each operation at each size. */
struct agenda {
	struct cluster *cluster;
	const struct collective_settings *settings;
	struct numbers operations;
	struct numbers sizes; /* rising; a last one of 0 stands for a large one that fits */
	unsigned round;
	uint64_t failed_operation; /* the first that was slow or broke */
};

struct group {
	struct agenda *agenda;
	struct subgroup *subgroup;
	json_t *facts; /* what all of its rows have */
	json_t *row;
	uint64_t ranks, room, large;
	size_t begun; /* of the agenda's cases */
	/* Takes the replies to the order that is out. NULL when the group has ended. */
	void (*next)(struct group *group, const json_t *replies);
};

#define each_node(node, group)                                                                     \
	array_each(number, (group)->subgroup->nodes.values, (group)->subgroup->nodes.count)        \
		for (struct cluster_node * (node) = &(group)->agenda->cluster->nodes[*number];     \
		     (node); (node) = NULL)

/* Takes over the order. */
static void give(struct group *group, json_t *order, void (*next)(struct group *, const json_t *))
{
	uint64_t first = 0;

	each_node(node, group)
	{
		node->order = json_copy(order);
		put_integer(node->order, "first", first);
		first += get_integer(node->facts, "ranks");
	}
	json_decref(order);
	group->next = next;
}

static void ended(struct group *group, const json_t *replies)
{
	(void)replies;
	group->next = NULL;
}

static void stop(struct group *group, const json_t *replies)
{
	(void)replies;
	give(group, channel_message("stop"), ended);
}

static uint64_t operation_of(const struct group *group)
{
	const struct agenda *agenda = group->agenda;

	return agenda->operations
		.values[group->begun ? (group->begun - 1) / agenda->sizes.count : 0];
}

static void add_row(const struct supervision *supervision, const struct table *table, json_t *row)
{
	json_t *saved = report_table(supervision->report, table);

	/* An interrupt or the deadline has its own note, and says nothing of the ranks. */
	if (supervision->err->status == STATUS_OK)
		table_append(saved, row);
	put_integer(saved, "row_count", json_array_size(get(saved, "rows")));
}

static void finish_row(struct group *group)
{
	struct agenda *agenda = group->agenda;
	const enum status status = row_outcome(group->row).status;
	const bool is_largest = group->begun % agenda->sizes.count == 0;

	json_object_update(group->row, group->facts);
	put_text(group->row, "op", operation_names[operation_of(group)]);
	add_row(&agenda->cluster->supervision, &collective_table, group->row);
	if (status == STATUS_SKIPPED || group->subgroup->result == SUBGROUP_FAILED ||
	    (status == STATUS_OK && (!is_largest || group->subgroup->nodes.count < 2)))
		return;
	group->subgroup->result =
		status == STATUS_OK && !agenda->settings->is_slow(
					       agenda->cluster->supervision.report, group->row)
			? SUBGROUP_PASSED
			: SUBGROUP_FAILED;
	agenda->failed_operation = operation_of(group);
}

static void prepared(struct group *group, const json_t *replies);

static void begin_case(struct group *group)
{
	const struct agenda *agenda = group->agenda;

	while (group->begun < agenda->operations.count * agenda->sizes.count) {
		const uint64_t size = agenda->sizes.values[group->begun++ % agenda->sizes.count];
		const uint64_t operation = operation_of(group);
		const uint64_t unit = SHARE_BYTES * (operation == ALL_REDUCE ? 1 : group->ranks);
		const uint64_t bytes = MAX((size ? size : group->large) / unit, 1) * unit;

		/* The usual sizes end at the large one. */
		if (size >= group->large && !agenda->sizes.values[agenda->sizes.count - 1])
			continue;
		json_object_clear(group->row);
		put_integer(group->row, "bytes", bytes);
		if (bytes <= group->room) {
			give(group,
			     json_pack("{sssIsIsI}", "type", "prepare", "op", (json_int_t)operation,
				       "bytes", (json_int_t)bytes, "position",
				       (json_int_t)pattern_new().position),
			     prepared);
			return;
		}
		row_set_outcome(group->row, &(struct error){ STATUS_SKIPPED,
							     .text = "it does not fit in memory" });
		finish_row(group);
	}
	give(group, channel_message("leave"), stop);
}

static void timed(struct group *group, const json_t *replies);

static void order_run(struct group *group, int repeats)
{
	put_number(group->row, "repeats", repeats);
	give(group, json_pack("{sssi}", "type", "run", "repeats", repeats), timed);
}

static void prepared(struct group *group, const json_t *replies)
{
	(void)replies;
	order_run(group, 1);
}

/* The bus rate is that of nccl-tests: what each rank sends, if the ranks form a ring. */
static void timed(struct group *group, const json_t *replies)
{
	const double seconds = replies_most(replies, "seconds");
	const double repeats = fmin(SAMPLE_SECONDS / seconds, MOST_REPEATS);
	const double gbps = get_number(group->row, "bytes") / seconds / 1e9;
	const double passes = operation_of(group) == ALL_REDUCE ? 2 : 1;

	if (get_integer(group->row, "repeats") == 1 && repeats >= 2) {
		order_run(group, (int)repeats);
		return;
	}
	put_number(group->row, "time_us", seconds * 1e6);
	put_number(group->row, "algbw_gbps", gbps);
	put_number(group->row, "busbw_gbps", gbps * passes * (1 - 1 / (double)group->ranks));
	finish_row(group);
	begin_case(group);
}

static void joined(struct group *group, const json_t *replies)
{
	const struct cluster_settings *settings = &group->agenda->settings->cluster;
	const bool is_fast = group->subgroup->nodes.count > 1
				     ? get(group->facts, "rail_gbit") != NULL
				     : !settings->self && !settings->network &&
					       replies_most(replies, "ring") == NCCL_PATH_NVLINK;
	const struct sizes large = { .usual = is_fast ? FAST_BYTES : SLOW_BYTES, .least = 1 };

	group->room = (uint64_t)replies_least(replies, "room") / (settings->self ? 2 : 1);
	group->large = sizes_within(large, group->room);
	begin_case(group);
}

static void started(struct group *group, const json_t *replies)
{
	const json_t *first = json_array_get(replies, 0);

	put_text(group->facts, "nccl_version", get_text(first, "nccl_version"));
	give(group, json_pack("{sssO?}", "type", "join", "id", get(first, "id")), joined);
}

static void start(struct group *group)
{
	const struct cluster *cluster = group->agenda->cluster;
	const struct cluster_settings *settings = cluster->settings;
	json_t *facts = group->facts = json_object();
	double rail_gbit = NAN;

	each_node(node, group)
	{
		group->ranks += get_integer(node->facts, "ranks");
		rail_gbit = fmin(rail_gbit, get_number(node->facts, "rail_gbit"));
		if (*node->address.host)
			add_word(facts, "hosts", node->address.host);
		if (node == cluster->nodes)
			json_object_set(facts, "gpus",
					get(json_array_get(cluster->tasks, 0), "gpus"));
	}
	if (get(facts, "hosts"))
		put_integer(facts, "round", group->agenda->round);
	put_integer(facts, "nodes", group->subgroup->nodes.count);
	put_count(facts, "ranks", group->ranks);
	put_number(facts, "rail_gbit", rail_gbit);
	put_flag(facts, "forced_network", settings->network);
	put_flag(facts, "self", settings->self);
	group->row = json_object();
	give(group,
	     json_pack("{sssIsbsb}", "type", "start", "ranks", (json_int_t)group->ranks, "network",
		       settings->network, "self", settings->self),
	     started);
}

/* Wrong data leaves the ranks able to go on. Nothing else does. */
static void advance(struct group *group)
{
	json_auto_t *replies = json_array();

	each_node(node, group) json_array_extend(replies, node->replies);
	replies_put_outcome(replies, group->ranks, group->row);

	const double path = replies_most(replies, "path");

	if (path > NCCL_PATH_UNKNOWN && path < NCCL_PATH_COUNT) {
		put_text(group->row, "transport", path_names[(int)path]);
		put_flag(group->row, "nvls", replies_most(replies, "nvls") > 0);
	}
	if (row_is_ok(group->row) || group->next == stop || group->next == ended) {
		group->next(group, replies);
		return;
	}
	finish_row(group);
	if (!replies_are_in_step(replies, group->ranks))
		stop(group, replies);
	else
		begin_case(group);
}

static void run_round(struct agenda *agenda, struct subgroup *subgroups, size_t count)
{
	autofree struct group *groups = xcalloc(count, sizeof(*groups));

	for (size_t i = 0; i < count; i++) {
		groups[i] = (struct group){ .agenda = agenda, .subgroup = &subgroups[i] };
		start(&groups[i]);
	}
	for (bool busy = true; busy;) {
		cluster_ask(agenda->cluster);
		busy = false;
		array_each(group, groups, count) {
			if (group->next && agenda->cluster->supervision.err->status == STATUS_OK) {
				advance(group);
				busy |= group->next != NULL;
			}
		}
	}
	array_each(group, groups, count) {
		json_decref(group->facts);
		json_decref(group->row);
	}
}

/* A node that never came is a group of its own, which fails at once. The rest go on without it. */
static struct numbers call_roll(struct agenda *agenda)
{
	struct numbers present = { 0 };

	for (uint64_t i = 0; i < agenda->cluster->count; i++)
		if (agenda->cluster->nodes[i].absent.status == STATUS_OK)
			array_append(present.values, present.count, i);
		else
			run_round(agenda, &(struct subgroup){ .nodes = { &i, 1 } }, 1);
	return present;
}

static int compare_sizes(const void *left, const void *right)
{
	return ORDER(*(const uint64_t *)left, *(const uint64_t *)right);
}

static void search(struct agenda *agenda)
{
	const struct cluster *cluster = agenda->cluster;
	scoped(halving_free) struct halving halving = halving_start(call_roll(agenda));
	uint64_t operation;

	if (halving.subgroups->nodes.count < 2 && json_array_size(cluster->tasks) < 2) {
		error_set(cluster->supervision.err, STATUS_SKIPPED,
			  "a collective needs two GPUs; --self runs two ranks on one");
		return;
	}
	run_round(agenda, halving.subgroups, halving.count);
	operation = agenda->failed_operation;
	agenda->operations = (struct numbers){ &operation, 1 };
	agenda->sizes = (struct numbers){ &agenda->sizes.values[agenda->sizes.count - 1], 1 };
	while (cluster->supervision.err->status == STATUS_OK && halving_next(&halving)) {
		agenda->round = halving.round;
		run_round(agenda, halving.subgroups, halving.count);
	}
	agenda->operations = (struct numbers){ 0 };
}

int groups_conduct(const struct setup *setup)
{
	const struct collective_settings *settings = setup->plan->settings;
	uint64_t usual[] = { 4 * KIB, 64 * KIB, MIB, 16 * MIB, 256 * MIB, 0 };
	scoped(cluster_close) struct cluster cluster = { 0 };
	struct agenda agenda = { .cluster = &cluster,
				 .settings = settings,
				 .operations = settings->operations,
				 .sizes = setup->plan->sizes };

	if (agenda.sizes.count)
		qsort(agenda.sizes.values, agenda.sizes.count, sizeof(uint64_t), compare_sizes);
	else
		agenda.sizes = (struct numbers){ usual, ARRAY_SIZE(usual) };
	cluster_open(&cluster, setup, &settings->cluster);
	if (cluster.count)
		search(&agenda);
	return setup->supervision->err->status == STATUS_OK ? 0 : -1;
}

/* One worker opens all the GPUs, after the ranks have left them. */
static void try_multicast(struct cluster *cluster)
{
	json_auto_t *order = channel_message("multicast");

	while (json_array_remove(cluster->tasks, 1) == 0)
		continue;

	json_auto_t *replies = cluster_obey(cluster, order);
	json_t *row = json_array_get(replies, 0);

	if (!row || (row_is_ok(row) && !get(row, "bytes")))
		return;
	if (!get(row, "gpus"))
		json_object_set(row, "gpus", get(json_array_get(cluster->tasks, 0), "gpus"));
	add_row(&cluster->supervision, &multicast_table, row);
}

/* A GPU that has hung would only make the others wait, and one in use is not ours to load. */
static bool all_are_fit(const struct setup *setup)
{
	size_t finished = 0;

	json_each(task, setup->tasks)
		if (json_array_size(get(task, "lost")))
			return false;
	json_each(row, report_rows(setup->supervision->report, "health"))
		finished += has_text(row, "moment", "after-peers");
	return finished > 1 && finished == json_array_size(setup->tasks);
}

int groups_conduct_check(const struct setup *setup)
{
	const struct check_plan *plan = setup->plan->settings;
	const struct collective_settings settings = { 0 };
	scoped(cluster_close) struct cluster cluster = { 0 };
	struct agenda agenda = { .cluster = &cluster,
				 .settings = &settings,
				 .operations = { (uint64_t[]){ ALL_REDUCE, ALL_REDUCE }, 2 },
				 .sizes = { (uint64_t[]){ 0 }, 1 } };

	if (run_side_by_side(setup) < 0)
		return -1;
	if (plan->quick || json_array_size(get(setup->supervision->report, "gpus")) < 2)
		return 0;
	if (!all_are_fit(setup)) {
		json_auto_t *row = json_pack("{ss}", "op", operation_names[ALL_REDUCE]);

		row_set_outcome(row, &(struct error){ STATUS_SKIPPED,
						      .text = "a GPU is busy, or did not get "
							      "through its own tests" });
		add_row(setup->supervision, &collective_table, row);
		return 0;
	}
	cluster_open(&cluster, setup, &settings.cluster);
	run_round(&agenda, &(struct subgroup){ .nodes = { (uint64_t[]){ 0 }, 1 } }, 1);
	if (setup->supervision->err->status == STATUS_OK)
		try_multicast(&cluster);
	return setup->supervision->err->status == STATUS_OK ? 0 : -1;
}
